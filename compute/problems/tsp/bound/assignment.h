/* First penalties for a matrix, from the duals of the assignment problem. They take out whatever a city charges for
 * every way in or out, and with asymmetric distances they alone often give a close bound. */
#pragma once

#include "compute/problems/tsp/graph.h"

/* `next` receives the stop that each is assigned to, or WM_ANY_CITY where the work was cut short. */
wm_status wm_assignment_penalties(wm_run *run, const wm_graph *graph, int64_t *penalty, int32_t *next, wm_error *err);
