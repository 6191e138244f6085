/* The formulas for one cell. They are macros because they serve doubles and vectors of doubles alike. The order of
 * operations is a promise: with contraction off, every device gives the same bits. */
#pragma once

typedef enum {
    WM_STENCIL_LAPLACE, /* the mean of the four neighbours; only the walls are held */
    WM_STENCIL_POISSON, /* the same, with a source or with held cells inside */
    WM_STENCIL_VISCOUS, /* stream function p and vorticity z */
} wm_stencil;

#define WM_LAPLACE(up, down, left, right) (0.25 * ((((up) + (down)) + (left)) + (right)))
#define WM_POISSON(up, down, left, right, b) (0.25 * (((((up) + (down)) + (left)) + (right)) + (b)))

/* `p` and `z` are each four values: in the row before, the row after, to the left and to the right. */
#define WM_VISCOUS_P(p, z_here) (0.25 * (((((p)[0] + (p)[1]) + (p)[2]) + (p)[3]) - (z_here)))
#define WM_VISCOUS_Z(p, z, advection)             \
    (WM_LAPLACE((z)[0], (z)[1], (z)[2], (z)[3]) - \
     (advection) * (((p)[1] - (p)[0]) * ((z)[3] - (z)[2]) - ((p)[3] - (p)[2]) * ((z)[1] - (z)[0])))

/* Thom's formula for z on a wall at rest. */
#define WM_WALL_VORTICITY(p_inside, p_wall) (2 * ((p_inside) - (p_wall)))
