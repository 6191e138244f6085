/* The five-point Laplacian, as a stencil for Jacobi relaxation. */
#pragma once

#include "compute/grid/stencil.h"

/* The first holds only the walls. The second also takes a source, and held cells inside. */
extern const wm_relax_stencil wm_laplace_stencil, wm_poisson_stencil;

#define WM_SUM_OF_FOUR(around) ((((around)[0] + (around)[1]) + (around)[2]) + (around)[3])

#define WM_LAPLACE_FIELDS 1
#define WM_LAPLACE_NEXT(next, here, around, parameter) ((next)[0] = 0.25 * WM_SUM_OF_FOUR((around)[0]))
#define WM_LAPLACE_TAKES_LOAD 1
#define WM_LAPLACE_LOADED(around, load) (0.25 * (WM_SUM_OF_FOUR(around) + (load)))
