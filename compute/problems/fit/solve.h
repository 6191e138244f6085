#pragma once

#include "compute/problems/fit/trials.h"

/* Checks the tables against each other. The problem points into the input and the arena. */
wm_status wm_fit_problem_of(wm_fit_problem *problem, const wm_fit_input *in, wm_arena *arena, wm_error *err);

/* All but what the input itself takes. */
void wm_fit_add_cost(const wm_fit_problem *problem, wm_cost *cost);

wm_status wm_fit_solve(wm_run *run, const void *input, void *output, wm_error *err);
