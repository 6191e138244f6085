/* The pass on the host that comes first when a request keeps no distributions. */
#pragma once

#include "compute/problems/aggregation/sweep_pass.h"

/* Solves the sets whose curves can be had from their moments, closed or open, and leaves the others in the job. */
wm_status wm_sweep_solve_moments(wm_run *run, wm_sweep *job, wm_sweep_progress *progress, wm_error *err);
