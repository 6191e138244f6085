/* Whether the results of a sum of integers fit int64. Both devices add modulo 2^64, so a result that fits is exact
 * whatever its partial sums were, and only the others are wrong. */
#pragma once

#include "compute/problems/scan/segments.h"

/* Fails with WM_DIVERGED at the first result that does not fit. `s` is the host's, after its last pass. */
wm_status wm_segments_check_fit(wm_run *run, const wm_segments *s, wm_error *err);
