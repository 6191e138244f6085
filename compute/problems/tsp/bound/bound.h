/* The Held-Karp bound of a whole instance, and the penalties and candidate edges that come of seeking it. */
#pragma once

#include "compute/problems/tsp/bound/candidates.h"
#include "compute/problems/tsp/bound/climb.h"
#include "compute/problems/tsp/watch.h"

/* Where the ascent is in its phases. */
typedef struct {
    int phases_left, spare_phases, phase_steps;
    int64_t first_bound;
    bool in_phase;
    int steps_left; /* of that phase */
    float rate;     /* at its start */
} wm_bound_schedule;

typedef struct {
    int64_t *penalty;
    wm_full_tree tree; /* at those penalties; it holds the bound */
    wm_candidates candidates;
    int32_t *assigned; /* for a matrix: as wm_assignment_penalties gives it */

    /* Working memory. The climb's is on the run's device. */
    wm_bound_schedule schedule;
    int64_t *best_penalty;
    wm_edge *edges; /* of the sparse graph, starting with the bridges between clusters, which stay in it */
    int bridges;
    wm_tree_link *links;
    wm_mover *movers;
    int32_t *islands;
    wm_climb climb;
} wm_bound_finder;

wm_status wm_bound_open(wm_bound_finder *finder, wm_run *run, wm_nearest *nearest, wm_error *err);

/* Starts afresh, in the graph's present costs. */
wm_status wm_bound_start(wm_bound_finder *finder, wm_watch *watch, double effort, wm_error *err);

/* Goes on from the start or from a checkpoint, and raises the watch's bound as it goes. It offers checkpoints. */
wm_status wm_bound_raise(wm_bound_finder *finder, wm_watch *watch, wm_error *err);

/* List, for a checkpoint, what the making of tours reads; and what else the raising needs while it is under way. */
void wm_bound_list_findings(wm_bound_finder *finder, wm_state_pass *pass);
void wm_bound_list_ascent(wm_bound_finder *finder, wm_state_pass *pass);
