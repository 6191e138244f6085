/* Warnings for arrays that were sent to `poisson` and make no difference to its answer. */
#pragma once

#include "compute/grid/relax.h"

/* The problem has a strip, and every strip makes this call. `insulated` is a sum of WM_TOP and the like. */
wm_status wm_poisson_warn_of_unused(wm_run *run, const wm_relax_problem *problem, unsigned insulated,
                                    const wm_relax_outcome *outcome, wm_error *err);
