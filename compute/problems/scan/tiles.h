#pragma once

#include "compute/problems/scan/segments.h"

/* The host holds the values and offsets of `s`, which has no tiles yet. Its results are those that wm_run_result gave
 * for the array `results`. A reduction must not be reversed. */
wm_status wm_segments_run(wm_run *run, wm_segments s, const wm_array *results, wm_error *err);
