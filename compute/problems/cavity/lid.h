/* The lid-driven cavity on a grid of n by n cells. */
#pragma once

#include "compute/grid/relax.h"

/* The outcome's fields are p and z, with the walls; the goal's `reference` is ignored. So is its `accuracy`: Newton's
 * steps remove smooth errors with rough ones, so a small residual hides no large error. */
wm_status wm_lid(wm_run *run, int n, double reynolds, wm_relax_goal goal, wm_relax_outcome *outcome, wm_error *err);

/* Adds to `cost` the memory that it takes beside those two fields. */
void wm_lid_add_bytes(int n, double reynolds, wm_cost *cost);
