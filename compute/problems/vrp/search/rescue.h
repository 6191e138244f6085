/* Routes for stops that insertions could not serve. Each step of an insertion must leave a legal route, which rules out
 * a shipment that suits only one order, and a stop that forbidden ways allow only in the company of others. */
#pragma once

#include "compute/problems/vrp/search/solution.h"

/* Changes the solution only if it can serve more required stops. Its work is bounded, and the same on any machine.
 * Unless it `may_start_afresh`, it only adds routes. */
wm_status wm_rescue_unserved(wm_run *run, const wm_vrp_instance *instance, wm_solution *solution, bool may_start_afresh,
                             wm_error *err);

double wm_rescue_bytes(const wm_day *day);
