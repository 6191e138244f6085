/* Choosing the scale of the costs, and reading bounds back from it. */
#pragma once

#include "compute/problems/tsp/graph.h"

/* For routes no longer than `reference`. */
wm_cost_scale wm_cost_scale_for(const wm_cities *cities, double reference);

/* The length that a cost stands for, near enough to show. */
double wm_cost_scale_length(const wm_cost_scale *scale, int64_t cost);

/* As an incumbent, this lets a search find any route up to the reference. */
int64_t wm_cost_scale_ceiling(const wm_cost_scale *scale);

/* No route that costs at least `cost` is shorter than this. */
double wm_cost_scale_bound(const wm_cost_scale *scale, int64_t cost);

/* Whether a proof in these costs, of a route of this length, would be as accurate as is promised. */
bool wm_cost_scale_can_prove(const wm_cost_scale *scale, const wm_cities *cities, double length);

/* Whether a bound comes near enough to a length to prove it least. */
bool wm_bound_proves(double bound, double length);
