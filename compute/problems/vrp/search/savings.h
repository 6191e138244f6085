/* A first plan by Clarke and Wright's savings, for a large day where only the loads limit a route. It is far better
 * there than insertion, whose routes are neither full nor compact. */
#pragma once

#include "compute/problems/vrp/search/solution.h"

bool wm_savings_suit(const wm_day *day);

/* The solution must serve no stop yet. If the vehicles are too few, the shortest routes' stops stay unserved. */
wm_status wm_build_by_savings(wm_run *run, const wm_vrp_instance *instance, wm_solution *solution, wm_error *err);

double wm_savings_bytes(const wm_day *day);
