/* Solving a request that has been checked, and estimating that beforehand. */
#pragma once

#include "compute/problems/conduction/fields.h"
#include "compute/run/run.h"

/* `check` leaves `tolerance` set; and `t_end` and `samples` set in a job in time, and `t_end` absent in any other. */
void wm_conduction_estimate(const wm_conduction_input *in, wm_cost *cost);

wm_status wm_conduction_solve(wm_run *run, const void *input, void *output, wm_error *err);
