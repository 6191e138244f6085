/* The first tour. */
#pragma once

#include "compute/problems/tsp/bound/bound.h"

/* Takes the assignment if it suits, and the likeliest candidates, that leave paths, and then joins the paths' ends.
 * `cycle` receives the vertices. */
wm_status wm_greedy_cycle(wm_run *run, const wm_bound_finder *bound, int32_t *cycle, wm_error *err);
