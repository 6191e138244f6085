/* JSON in. The reader is strict where cJSON is lax, and puts numbers straight into arrays: as a tree they would take up
 * to 40 times their text. cJSON decodes the strings. */
#pragma once

#include "compute/core/field.h"

typedef struct {
    const char *begin, *at, *end;
    wm_arena *arena;
    size_t members; /* read so far */
} wm_json;

wm_json wm_json_open(wm_span text, wm_arena *arena);

/* Moves to the value of the top-level object's next member. `name` is NULL once the object has ended. */
wm_status wm_json_member(wm_json *json, const char **name, wm_error *err);

/* Reads one value meant for `field`. `null` and `{}` leave the reading absent. */
wm_status wm_json_value(wm_json *json, const wm_field *field, wm_reading *reading, wm_error *err);

/* Fails unless only white space is left. */
wm_status wm_json_close(wm_json *json, wm_error *err);
