#pragma once

#include "compute/problems/scan/segments.h"

/* The host holds the values, offsets and results of `s`, which has no tiles yet. A reduction must not be reversed. */
wm_status wm_segments_run(wm_run *run, wm_segments s, wm_error *err);
