/* Steady viscous flow, as a stencil for Jacobi relaxation. Its fields are the stream function p, and z, which is the
 * vorticity negated. Its parameter, the advection, is the cell Reynolds number over 16. */
#pragma once

#include "compute/grid/laplace.h"

extern const wm_relax_stencil wm_viscous_stencil;

#define WM_VISCOUS_P(p, z_here) (0.25 * (WM_SUM_OF_FOUR(p) - (z_here)))
#define WM_VISCOUS_Z(p, z, advection) \
    (0.25 * WM_SUM_OF_FOUR(z) -       \
     (advection) * (((p)[1] - (p)[0]) * ((z)[3] - (z)[2]) - ((p)[3] - (p)[2]) * ((z)[1] - (z)[0])))

#define WM_VISCOUS_FIELDS 2
#define WM_VISCOUS_NEXT(next, here, around, advection) \
    ((next)[0] = WM_VISCOUS_P((around)[0], (here)[1]), (next)[1] = WM_VISCOUS_Z((around)[0], (around)[1], advection))
#define WM_VISCOUS_TAKES_LOAD 0

/* Thom's formula for z on a wall at rest. */
#define WM_VISCOUS_WALL(p_inside, p_wall) (2 * ((p_inside) - (p_wall)))
