/* A guess at how long a set's filaments will become, for a request that gives no N. It decides the job's estimated time
 * and how much room is tried first. The answer's accuracy never rests on it. */
#pragma once

#include "compute/problems/aggregation/sweep.h"

/* From 2 to the largest N, and meant to be generous by a small factor. The job's start must be described. */
int wm_guess_reach(const wm_sweep *job, const wm_set *set, double t_end);
