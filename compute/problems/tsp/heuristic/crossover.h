/* Partition crossover (Whitley, Hains and Howe): the best of two tours, region by region.
 *
 * The edges that only one of the tours has fall into connected components. Within a component, one tour's edges can
 * replace the other's and leave every vertex with two. That is done wherever it shortens the tour and leaves one cycle.
 */
#pragma once

#include "compute/problems/tsp/graph.h"

typedef struct {
    const wm_graph *graph;
    int32_t (*own)[2], (*other)[2]; /* each vertex's two neighbours in each tour */
    int32_t *members;               /* of one component */
    bool *seen;
} wm_crossover;

wm_status wm_crossover_open(wm_crossover *crossover, const wm_graph *graph, wm_arena *arena, wm_error *err);

/* Improves the tour `cycle` with parts of `donor`. It never makes it longer. */
void wm_crossover_improve(const wm_crossover *crossover, wm_run *run, int32_t *cycle, const int32_t *donor);
