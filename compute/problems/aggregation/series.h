/* The table `series`: the curves in long form, with a row for each set and time. */
#pragma once

#include "compute/core/field.h"
#include "compute/problems/aggregation/constants.h"
#include "compute/problems/aggregation/output.h"
#include "compute/run/run.h"

/* Every column that it can have. */
extern const wm_field wm_series_columns[];
enum { WM_CURVE_COLUMNS = 5 }; /* the rest are constants that may be swept */

/* The times and the curves must be in `out`. The table is a view of them, so it adds no memory for each row. */
wm_status wm_series_write(wm_run *run, const wm_constants *constants, const wm_value *monomer,
                          wm_aggregation_output *out, wm_error *err);
