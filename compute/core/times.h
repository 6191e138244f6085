/* The times at which a problem reports: the fields `t_end` and `samples`, or else the list `times`. */
#pragma once

#include "compute/core/record.h"

/* Requires either `times` or `t_end`. Given the list, it checks that and fills in `t_end` and `samples` from it. */
wm_status wm_times_check(const wm_value *times, wm_value *t_end, wm_value *samples, size_t most, wm_error *err);

/* Copies the list if it was given, and else spaces `count` times evenly, with both ends exact. */
void wm_times_fill(double *to, size_t count, const wm_value *times, double start, double end);
