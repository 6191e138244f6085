/* The edges that a move may add at each vertex. */
#pragma once

#include "compute/problems/tsp/bound/bound.h"
#include "compute/problems/tsp/local/round.h"

/* Fills WM_CHOICES_EACH for each vertex, to suit the tour `cycle`, and sets `is_gate` where the tour leaves a cluster.
 */
void wm_choices_list(wm_run *run, const wm_bound_finder *bound, const int32_t *cycle, wm_near *choices, bool *is_gate);
