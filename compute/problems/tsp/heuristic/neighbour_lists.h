/* The neighbour lists: the edges that a move may add at each vertex.
 *
 * Most are the vertex's candidates of least alpha-nearness. In a clustered instance those all lie in its own cluster,
 * so they could never change the order of the clusters. The ends of the tour's long edges, which are where it enters
 * and leaves clusters, therefore get further neighbours, and the lists are made again as the tour changes. */
#pragma once

#include "compute/problems/tsp/bound/bound.h"
#include "compute/problems/tsp/heuristic/round.h"

/* Fills WM_MOST_NEIGHBOURS for each vertex, to suit the tour `cycle`, and sets `ends_long_edge` for each. Returns the
 * total cost of the long edges. */
double wm_neighbour_lists_fill(wm_run *run, const wm_bound_finder *bound, const int32_t *cycle, wm_near *neighbours,
                               bool *ends_long_edge);

/* Chooses WM_KICK_CUTS vertices for each kick, among ends of long edges that lie near each other. The tour must have a
 * long edge. `scratch` has a place for each vertex. */
void wm_aim_kicks(const wm_bound_finder *bound, const bool *ends_long_edge, int kicks, uint64_t *random,
                  int32_t *scratch, int32_t *vertices);
