/* JSON in. The reader is strict where cJSON is lax, and puts numbers straight into arrays: as a tree they would take up
 * to 40 times their text. cJSON decodes the strings. */
#pragma once

#include "compute/core/field.h"
#include "compute/core/interrupt.h"

typedef struct {
    const char *begin, *at, *end;
    wm_arena *arena;
    wm_poller *poller; /* may be NULL */
} wm_json;

wm_json wm_json_open(wm_span text, wm_poller *poller, wm_arena *arena);

/* The first character of what comes next, or 0 at the end. */
char wm_json_peek(wm_json *json);

/* Moves to the value of an object's next member. `count` is of the members so far, and starts at 0. The name's data is
 * NULL once the object has ended. */
wm_status wm_json_member(wm_json *json, size_t *count, wm_span *name, wm_error *err);

/* Likewise moves to a list's next item, or sets `*more` to false. */
wm_status wm_json_item(wm_json *json, size_t *count, bool *more, wm_error *err);

/* A string's contents, which point into the text unless they had escapes. */
wm_status wm_json_string(wm_json *json, wm_span *text, wm_error *err);

/* Passes over one value of any kind, which must be well formed. `text` (may be NULL) is the value as it was written. */
wm_status wm_json_skip(wm_json *json, wm_span *text, wm_error *err);

/* Reads one value meant for `field`, other than a table. `null` and `{}` leave the reading absent. */
wm_status wm_json_value(wm_json *json, const wm_field *field, wm_reading *reading, wm_error *err);

/* Fails unless only white space is left. */
wm_status wm_json_close(wm_json *json, wm_error *err);
