/* The Held-Karp lower bound of a whole instance, by subgradient ascent on 1-trees. The heuristic and the proof start
 * from the penalties and the candidate edges that it leaves. */
#pragma once

#include "compute/problems/tsp/bound/candidates.h"
#include "compute/problems/tsp/bound/subgradient.h"
#include "compute/problems/tsp/progress.h"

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

    /* Working memory. The ascent's is on the run's device. */
    wm_bound_schedule schedule;
    int64_t *best_penalty;
    wm_edge *edges; /* of the sparse graph; the first `cluster_edges` join clusters, and stay in it */
    int cluster_edges;
    wm_tree_link *links;
    wm_dual *duals;
    int32_t *remote_clusters;
    wm_subgradient ascent;
} wm_bound_finder;

wm_status wm_bound_open(wm_bound_finder *finder, wm_run *run, wm_nearest *nearest, wm_error *err);

/* Starts afresh, in the graph's present costs. */
wm_status wm_bound_start(wm_bound_finder *finder, wm_tsp_progress *progress, double effort, wm_error *err);

/* Goes on from the start or from a checkpoint, and raises the progress's bound as it goes. It offers checkpoints. */
wm_status wm_bound_raise(wm_bound_finder *finder, wm_tsp_progress *progress, wm_error *err);

/* For a checkpoint: the first lists what the heuristic reads, and the second what an unfinished ascent also needs. */
void wm_bound_list_findings(wm_bound_finder *finder, wm_state_pass *pass);
void wm_bound_list_ascent(wm_bound_finder *finder, wm_state_pass *pass);
