/* What steers the trials of a round: the temperature, and costs that stand in for what a group cannot see. */
#pragma once

#include "compute/problems/vrp/search/solution.h"

/* The settings that are the same in every round. */
wm_annealing wm_annealing_for(const wm_vrp_instance *instance);

/* Sets the others but `seed`, `is_building` and `raises_urgency`, for when `fraction` of the budget is spent. */
void wm_guide_round(const wm_vrp_instance *instance, const wm_solution *plan, double fraction, wm_annealing *annealing);
