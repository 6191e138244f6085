/* The first tour, by greedy matching. */
#pragma once

#include "compute/problems/tsp/bound/bound.h"

/* Adds edges that leave a set of paths: the assignment's if it has few short cycles, then candidates in order of
 * alpha-nearness, and then edges between the paths' nearest ends. `cycle` receives the vertices. Unless `random` is
 * NULL, those last edges are chosen with noise, so that each call joins the clusters in another order. */
wm_status wm_greedy_cycle(wm_run *run, const wm_bound_finder *bound, uint64_t *random, int32_t *cycle, wm_error *err);
