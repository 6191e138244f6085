/* The bound, the heuristic and the search, in turn, on an instance that is too large for the table. */
#pragma once

#include "compute/problems/tsp/plan.h"
#include "compute/problems/tsp/watch.h"

/* `route` holds a route to beat, or a length of INFINITY. Coordinates must be in the order of wm_kd_order. If the run
 * is resuming, this restores the innermost stage of its checkpoint. */
wm_status wm_solver_run(wm_watch *watch, const wm_cities *cities, wm_plan plan, wm_tsp_route *route, wm_error *err);
