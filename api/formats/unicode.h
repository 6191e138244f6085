/* Text in the encodings that Windows programs save. */
#pragma once

#include "compute/core/memory.h"

/* Turns UTF-16, in either byte order and with or without a mark, into UTF-8 in `arena`. Leaves other text alone. */
wm_status wm_unicode_to_utf8(wm_span *text, wm_arena *arena, wm_error *err);

/* A copy as clean UTF-8, with bytes that are not UTF-8 read as Windows-1252, and control characters as spaces.
 * With `quoted`, each pair of double quotes becomes one. NULL if memory runs out. */
const char *wm_unicode_label(wm_span text, bool quoted, wm_arena *arena, wm_error *err);
