/* Single values as people type them. */
#pragma once

#include "compute/core/text.h"

#include <string.h>

/* Whether all of `text` is one number. It may have a plus sign, and may be `inf` or `nan`. */
bool wm_word_number(wm_span text, double *number);

/* true, false, 1 or 0, in any letter case. */
bool wm_word_boolean(wm_span text, bool *boolean);

/* Whether `text` is one of the ways that programs write a cell with no finite value, and if so which value. */
bool wm_word_missing(wm_span text, double *number);

/* Whether `text` is one of the words, in any letter case. NULL ends the list. */
bool wm_word_is_among(wm_span text, const char *const *words);

/* `text` without a leading UTF-8 byte order mark. */
wm_span wm_skip_mark(wm_span text);

bool wm_is_one_line(wm_span text);

/* How many bytes at its start are ASCII. It runs at the speed of memory. */
size_t wm_ascii_length(wm_span text);

/* Byte for byte. */
static inline bool wm_span_equals(wm_span a, wm_span b)
{
    return a.size == b.size &&
           (a.size == 0 || (a.data[a.size - 1] == b.data[a.size - 1] && memcmp(a.data, b.data, a.size) == 0));
}
