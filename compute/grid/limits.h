/* What a request's `tolerance` and `max_iterations` ask of an iterative solver, and what the job makes of how the
 * solver ended: a success, a success with the warning `not_converged`, or a failure. */
#pragma once

#include "compute/grid/relax.h"

typedef struct {
    wm_value tolerance, max_iterations;
} wm_iteration_limits;

/* A `max_iterations` that the request did not give is ignored: a job stored by release 0.1.0 holds that release's cap.
 * The goal's accuracy is `error_per_tolerance` times the tolerance. */
wm_relax_goal wm_limits_goal(wm_iteration_limits limits, double error_per_tolerance);

/* Sets `converged`, and warns if a limit that the request gave is why it is false. A solver that stalled fails the job,
 * with `advice` on what to try. */
wm_status wm_limits_judge(wm_run *run, wm_iteration_limits limits, const wm_relax_outcome *outcome, const char *advice,
                          wm_value *converged, wm_error *err);
