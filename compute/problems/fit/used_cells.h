/* Trims the table `data`, as its reader left it (WM_TIME_AXIS), to what was measured and is to be fitted. */
#pragma once

#include "compute/core/reading.h"

/* `observe` and `curves` are NULL if the request lacks them. Afterwards each column of `data` has a name of its own,
 * every time is finite, NaN is a missing cell, and `lines` has each row's number for messages. Each name in `curves`
 * is then that of one column. The reading's report has all that was left out. */
wm_status wm_fit_keep_used_cells(wm_reading *data, const char *observe, wm_reading *curves, wm_arena *arena,
                                 wm_error *err);
