/* Poisson's equation by conjugate gradients round a multigrid cycle: any size, any mask, any insulated sides. */
#pragma once

#include "compute/grid/poisson_ops.h"
#include "compute/grid/relax.h"

/* The problem's `stencil` is ignored, and a NULL start is zeros. The goal's `reference` must be 0. Some cell must be
 * held. `insulated` is a sum of WM_TOP and the like. */
wm_status wm_multigrid(wm_run *run, const wm_relax_problem *problem, unsigned insulated, wm_relax_goal goal,
                       wm_relax_outcome *outcome, wm_error *err);

/* Beside the start, the source, the mask and the answer. */
double wm_multigrid_bytes(size_t rows, size_t columns);
