/* Decides which columns of the table `data` are measurements, and reports the others as set aside. */
#pragma once

#include "compute/core/reading.h"

/* `observe` and `curves` are NULL if the request lacks them. Sets `is_used` for each column of `data`, and refuses one
 * that is used and damaged. A name in `curves` that stands for a header, as A01 does for A1, is changed to that. */
wm_status wm_fit_choose_columns(wm_reading *data, const char *observe, wm_reading *curves, bool *is_used,
                                wm_arena *arena, wm_error *err);
