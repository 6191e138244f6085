/* Finding a route and a lower bound: merges repeated cities, chooses the method, and estimates time and memory. */
#pragma once

#include "compute/problems/tsp/solver.h"

wm_status wm_route_solve(wm_tsp_progress *progress, const wm_cities *cities, wm_plan plan, wm_tsp_route *route,
                         wm_error *err);

/* Adds to `cost` the most memory that it takes on any device. */
void wm_route_add_bytes(const wm_cities *cities, wm_plan plan, wm_cost *cost);

/* Fills in the times of `cost`. If it will be stopped at `most_s`, they are those of what one thread does by then. */
void wm_route_estimate(const wm_cities *cities, wm_plan plan, double most_s, wm_cost *cost);
