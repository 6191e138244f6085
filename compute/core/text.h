/* Small jobs on text that came from a user. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Bytes that someone else owns, with no terminator. */
typedef struct {
    const char *data;
    size_t size;
} wm_span;

typedef struct {
    const char *const *items;
    size_t count;
} wm_texts;

wm_span wm_span_of(const char *text);
wm_span wm_span_from(wm_span span, size_t offset);
wm_span wm_span_trim(wm_span span);
bool wm_span_starts(wm_span span, const char *prefix);
bool wm_span_is(wm_span span, const char *word); /* in any letter case */

/* Returns what precedes the first `separator` in `rest` (or all of it), and moves `rest` past both. */
wm_span wm_span_split(wm_span *rest, char separator);

/* The arguments for "%.*s", cut to a length that suits an error message. */
#define WM_QUOTE(span) (int)((span).size < 60 ? (span).size : 60), (span).data

/* The length of the well-formed UTF-8 character that begins `span`, or 0. */
size_t wm_utf8_length(wm_span span);

/* Replaces control characters and broken UTF-8 with '?'. */
void wm_text_clean(char *text);

/* Copies what fits, and always terminates. */
void wm_text_copy(char *to, size_t capacity, const char *from);

/* Edits needed to turn one name into the other, ignoring case. Only the first 63 bytes count. */
size_t wm_text_distance(const char *a, const char *b);
