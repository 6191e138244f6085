/* The outputs. */
#pragma once

#include "compute/problems/fit/uncertainty.h"

/* All but `legend`, `fitted` and `smooth`. */
wm_status wm_fit_write_estimates(wm_run *run, const wm_fit_uncertainty *uncertainty, wm_fit_output *out, wm_error *err);

/* Leaves `legend` absent unless there are a few curves, whose names do not give their conditions. */
wm_status wm_fit_write_legend(wm_run *run, const wm_fit_data *data, wm_texts conditions, wm_value *legend,
                              wm_error *err);

/* A row for each point whose value in `fitted` is finite. It overwrites those. */
wm_status wm_fit_write_points(wm_run *run, const wm_fit_problem *problem, double *fitted, bool with_observed,
                              wm_value *table, wm_error *err);

/* Changes the data into points for `smooth`: each curve's own times, and more between them. */
wm_status wm_fit_fill_in_times(wm_fit_problem *problem, wm_arena *arena, wm_error *err);

/* How many times and points that makes at most. */
wm_fit_data wm_fit_filled_in_counts(const wm_fit_problem *problem);
