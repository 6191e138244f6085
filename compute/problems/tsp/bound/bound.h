/* The Held-Karp bound of a whole instance, and the penalties and candidate edges that come of seeking it. */
#pragma once

#include "compute/problems/tsp/bound/candidates.h"
#include "compute/problems/tsp/bound/climb.h"
#include "compute/problems/tsp/watch.h"

typedef struct {
    int64_t *penalty;
    wm_full_tree tree; /* at those penalties; it holds the bound */
    wm_candidates candidates;
    int32_t *assigned; /* for a matrix: as wm_assignment_penalties gives it */

    /* Working memory. The climb's is on the run's device. */
    int64_t *best_penalty;
    wm_edge *edges; /* of the sparse graph, starting with the bridges between clusters, which stay in it */
    int bridges;
    wm_tree_link *links;
    wm_mover *movers;
    int32_t *islands;
    wm_climb climb;
} wm_bound_finder;

wm_status wm_bound_open(wm_bound_finder *finder, wm_run *run, wm_nearest *nearest, wm_error *err);

/* Starts afresh, in the graph's present costs, and raises the watch's bound as it goes. */
wm_status wm_bound_raise(wm_bound_finder *finder, wm_watch *watch, double effort, wm_error *err);
