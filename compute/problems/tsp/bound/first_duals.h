/* Where the subgradient ascent starts: its first penalties, its clusters and its step sizes. */
#pragma once

#include "compute/problems/tsp/bound/full_tree.h"
#include "compute/problems/tsp/bound/subgradient.h"

/* First penalties for a matrix, from the duals of the assignment problem. They cancel any charge that is the same for
 * every edge into or out of a city, and with asymmetric distances they alone often give a close bound. `next` receives
 * each stop's successor in the assignment, or WM_ANY_CITY where the work was cut short. */
wm_status wm_assignment_penalties(wm_run *run, const wm_graph *graph, int64_t *penalty, int32_t *next, wm_error *err);

/* Finds clusters in a tree at the first penalties, and fills `duals` with a dual variable for each vertex and then for
 * each cluster. It must have room for two for each vertex. `remote_clusters` receives, for each vertex, the smallest
 * cluster that holds it and lies far from all else. */
wm_status wm_duals_choose(const wm_full_tree *tree, wm_dual *duals, int *count, int32_t *remote_clusters,
                          wm_arena *arena, wm_error *err);
