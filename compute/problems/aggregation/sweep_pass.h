/* One pass over the sets of a sweep, on either device. */
#pragma once

#include "compute/problems/aggregation/sweep.h"

/* How much of a sweep is done, counting sets that were solved before the present pass over it. */
typedef struct {
    int64_t sets, finished, steps;
    wm_progress shown; /* the last report */
} wm_sweep_progress;

/* Each of these takes a job whose pointers are the host's. */

/* Notes the sums and the extent of the first `given` elements of the start. `lengths` must be N. */
void wm_sweep_describe_start(wm_sweep *job, int given);

/* Points the job at new curves, half times and truncations for its sets. */
wm_status wm_sweep_make_curves(wm_run *run, wm_sweep *job, wm_error *err);

/* Solves the sets whose moments close, and leaves the others in the job. */
wm_status wm_sweep_solve_closed(wm_run *run, wm_sweep *job, wm_sweep_progress *progress, wm_error *err);

/* One pass on the run's device, until each set has finished or is parked. `resumes` says that the distributions hold
 * something already. */
wm_status wm_sweep_integrate(wm_run *run, const wm_sweep *host, bool resumes, wm_sweep_progress *progress,
                             wm_error *err);
