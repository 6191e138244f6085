/* First penalties for a matrix, from the duals of the assignment problem. They take out whatever a city charges for
 * every way in or out, and with asymmetric distances they alone often give a close bound. */
#pragma once

#include "compute/problems/tsp/graph.h"

wm_status wm_assignment_penalties(wm_run *run, const wm_graph *graph, int64_t *penalty, wm_error *err);
