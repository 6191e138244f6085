/* The integration of a sweep that has no N. */
#pragma once

#include "compute/problems/aggregation/estimate.h"
#include "compute/problems/aggregation/sweep_pass.h"

/* Integrates the job's sets, taking memory as their filaments grow. It sets `distributions`, and `lengths` to the N
 * that they came to. The job's curves must be made, and its pointers must be the host's. */
wm_status wm_rounds_integrate(wm_run *run, wm_sweep *job, const wm_outline *outline, wm_sweep_progress *progress,
                              wm_error *err);
