/* Jacobi relaxation of one or two fields on a rectangle whose outermost cells, the walls, are held. */
#pragma once

#include "compute/grid/relax_problem.h"

wm_status wm_relax(wm_run *run, const wm_relax_problem *problem, wm_relax_goal goal, wm_relax_outcome *outcome,
                   wm_error *err);

/* A norm is kept in a long double for its range alone: it is a double times a power of two. A long double has more
 * digits on Arm than on x86-64, so this divides two norms with the rounding of a double. */
double wm_norm_ratio(long double norm, long double reference);

/* Fills in the times of `cost`, and leaves its bytes. */
void wm_relax_estimate(const wm_relax_stencil *stencil, size_t rows, size_t columns, wm_relax_goal goal, wm_cost *cost);

/* The most memory that it takes beside two arrays for each field, on any device. The CPU's is the larger. */
double wm_relax_scratch_bytes(const wm_relax_stencil *stencil, size_t rows, size_t columns);
