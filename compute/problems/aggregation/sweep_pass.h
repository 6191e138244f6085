/* One pass over the sets of a sweep, on either device. */
#pragma once

#include "compute/problems/aggregation/sweep.h"
#include "compute/run/checkpoint.h"

/* How much of a sweep is done, counting sets that were solved before the present pass over it. */
typedef struct {
    int64_t sets, finished, steps;
    wm_progress shown;     /* the last report */
    const wm_state *stage; /* the innermost that is open: a checkpoint of a later one holds it too */
} wm_sweep_progress;

/* Makes `stage` the innermost, and restores it if the run is resuming. Its `outer` is filled in. */
wm_status wm_sweep_open_stage(wm_run *run, wm_sweep_progress *progress, wm_state stage, wm_error *err);

/* Starts the progress of so many sets, as the outermost stage. */
wm_status wm_sweep_begin(wm_run *run, wm_sweep_progress *progress, int64_t sets, wm_error *err);

/* For a loop on the host over very many sets or rows, each of about so many `values`: yields now and then. */
static inline wm_status wm_sweep_yield(wm_run *run, size_t index, size_t values, wm_error *err)
{
    const size_t size = WM_MAX(values, 256), period = 1 << 20;
    return index * size / period != (index + 1) * size / period ? wm_run_yield(run, err) : WM_OK;
}

/* Each of these, but for wm_sweep_list_results, takes a job whose pointers are the host's. */

/* Notes the sums and the extent of the first `given` elements of the start. `lengths` must be N. */
void wm_sweep_describe_start(wm_sweep *job, int given);

/* Points the job at new curves, half times and truncations for its sets. */
wm_status wm_sweep_make_curves(wm_run *run, wm_sweep *job, wm_error *err);

/* Lists the curves and the distributions of all `sets`, with wm_state_host or wm_state_memory. */
void wm_sweep_list_results(wm_state_pass *pass, const wm_sweep *job, int64_t sets,
                           void (*list)(wm_state_pass *, void *, size_t));

/* One pass on the run's device, until each set has finished or is parked. `has_rows` says that the distributions hold
 * something already. */
wm_status wm_sweep_integrate(wm_run *run, const wm_sweep *host, bool has_rows, wm_sweep_progress *progress,
                             wm_error *err);
