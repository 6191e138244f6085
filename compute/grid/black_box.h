/* Dendy's black-box multigrid, one quad at a time. Interpolation is made from the operator, and each coarse operator is
 * the Galerkin product, so held cells, thin plates and odd sizes need no special case. `fine` means the first level,
 * whose five-point operator is not stored: on an insulated side its equations are halved, which keeps it symmetric. */
#pragma once

#include "compute/grid/poisson_ops.h"

#include <math.h>

/* The share of a whole cell that lies in the grid, across its rows or across its columns. */
WM_QUAD_FUNCTION float wm_row_share(const wm_grid_position *s, int y)
{
    return s->may_be_at_edge && (2 * s->y + y == 0 || 2 * s->y + y == s->rows - 1) ? 0.5F : 1;
}

WM_QUAD_FUNCTION float wm_column_share(const wm_grid_position *s, int x)
{
    return s->may_be_at_edge && (2 * s->x + x == 0 || 2 * s->x + x == s->columns - 1) ? 0.5F : 1;
}

WM_QUAD_FUNCTION float wm_if_free(const wm_grid_position *s, int y, int x, float value)
{
    return WM_FIELD_AT(s, WM_MG_INVERSE, y, x) != 0 ? value : 0;
}

WM_QUAD_FUNCTION float wm_diagonal(const wm_grid_position *s, bool fine, int y, int x)
{
    return fine ? wm_if_free(s, y, x, 4 * wm_row_share(s, y) * wm_column_share(s, x))
                : WM_FIELD_AT(s, WM_MG_STENCIL, y, x);
}

/* Between the cell (y, x) and the one (dy, dx) from it. */
WM_QUAD_FUNCTION float wm_coupling(const wm_grid_position *s, bool fine, int y, int x, int dy, int dx)
{
    const int which = 3 * dy + dx;
    if (fine)
        return dy && dx ? 0
                        : wm_if_free(s, y, x,
                                     wm_if_free(s, y + dy, x + dx, dy ? wm_column_share(s, x) : wm_row_share(s, y)));
    return which > 0 ? WM_FIELD_AT(s, WM_MG_STENCIL + 4 * which, y, x)
                     : WM_FIELD_AT(s, WM_MG_STENCIL - 4 * which, y + dy, x + dx);
}

#define WM_EACH_NEIGHBOUR(dy, dx)    \
    WM_UNROLL                        \
    for (int dy = -1; dy <= 1; dy++) \
        WM_UNROLL                    \
    for (int dx = -1; dx <= 1; dx++)

/* The right side plus the neighbours' terms. X is 0 wherever there is no free cell. */
WM_QUAD_FUNCTION float wm_inflow(const wm_grid_position *s, bool fine, int y, int x)
{
    float sum = WM_FIELD_AT(s, WM_MG_B, y, x);
    if (fine)
        return sum + (wm_row_share(s, y) * (WM_FIELD_AT(s, WM_MG_X, y, x - 1) + WM_FIELD_AT(s, WM_MG_X, y, x + 1)) +
                      wm_column_share(s, x) * (WM_FIELD_AT(s, WM_MG_X, y - 1, x) + WM_FIELD_AT(s, WM_MG_X, y + 1, x)));
    WM_EACH_NEIGHBOUR (dy, dx)
        if (dy || dx)
            sum += wm_coupling(s, false, y, x, dy, dx) * WM_FIELD_AT(s, WM_MG_X, y + dy, x + dx);
    return sum;
}

WM_QUAD_FUNCTION void wm_smooth(const wm_grid_position *s, bool fine, int y, int x)
{
    WM_FIELD_AT(s, WM_MG_X, y, x) = WM_FIELD_AT(s, WM_MG_INVERSE, y, x) * wm_inflow(s, fine, y, x);
}

/* It means nothing where there is no free cell; the weight there is 0. */
WM_QUAD_FUNCTION float wm_defect(const wm_grid_position *s, bool fine, int y, int x)
{
    const float diagonal = fine ? 4 * wm_row_share(s, y) * wm_column_share(s, x) : wm_diagonal(s, false, y, x);
    return wm_inflow(s, fine, y, x) - diagonal * WM_FIELD_AT(s, WM_MG_X, y, x);
}

/* A cell between two coarse ones takes from them as its stencil says, once that is summed across their line. */
WM_QUAD_FUNCTION void wm_weigh_cell(const wm_grid_position *s, bool fine, int y, int x)
{
    const float diagonal = wm_diagonal(s, fine, y, x);
    float along[3] = {0, 0, 0};
    WM_EACH_NEIGHBOUR (dy, dx)
        if ((dy || dx) && !(fine && dy && dx))
            along[1 + (y ? dy : dx)] += wm_coupling(s, fine, y, x, dy, dx);
    const float centre = diagonal - along[1], share = 1 / (centre > 1e-3F * diagonal ? centre : INFINITY);
    WM_PLANE(s, WM_MG_WEIGHTS + 2 * y, 0, 0) = along[0] * share;
    WM_PLANE(s, WM_MG_WEIGHTS + 2 * y + 1, 0, 0) = along[2] * share;
}

/* How much of the coarse cell at quad (qy, qx) goes to the cell (dy, dx) from it. The weights of a quad's last cell are
 * needed only to make the next operator, and lie meanwhile in X. */
WM_QUAD_FUNCTION float wm_basis(const wm_grid_position *s, int qy, int qx, int dy, int dx)
{
    if (!dy && !dx)
        return wm_if_free(s, 2 * qy, 2 * qx, 1);
    const int plane = dy && dx ? WM_MG_X + 2 * (dy < 0) + (dx < 0) : WM_MG_WEIGHTS + (dy ? 2 + (dy < 0) : dx < 0);
    return WM_PLANE(s, plane, qy - (dy < 0), qx - (dx < 0));
}

/* The last cell's own equation, with no right side. */
WM_QUAD_FUNCTION void wm_weigh_corners(const wm_grid_position *s, bool fine)
{
    WM_EACH_CELL (qy, qx) {
        const int dy = 2 * qy - 1, dx = 2 * qx - 1;
        const float sides = wm_coupling(s, fine, 1, 1, dy, 0) * wm_basis(s, qy, qx, 0, -dx) +
                            wm_coupling(s, fine, 1, 1, 0, dx) * wm_basis(s, qy, qx, -dy, 0);
        WM_PLANE(s, WM_MG_X + 2 * qy + qx, 0, 0) =
            WM_FIELD_AT(s, WM_MG_INVERSE, 1, 1) * (fine ? sides : sides + wm_coupling(s, false, 1, 1, dy, dx));
    }
}

/* Where the five entries of a coarse stencil wait for the next level to take them. */
WM_QUAD_FUNCTION int wm_galerkin_plane(int which)
{
    return which < 4 ? WM_MG_B + which : WM_MG_LINK;
}

WM_QUAD_FUNCTION void wm_galerkin(const wm_grid_position *s, bool fine)
{
    float image[5][5] = {{0}}; /* the operator applied to this quad's coarse cell */
    WM_EACH_NEIGHBOUR (y, x) {
        const float value = wm_basis(s, 0, 0, y, x);
        WM_EACH_NEIGHBOUR (dy, dx)
            if (!(fine && dy && dx))
                image[2 + y + dy][2 + x + dx] +=
                    value * (dy || dx ? -wm_coupling(s, fine, y, x, dy, dx) : wm_diagonal(s, fine, y, x));
    }
    WM_UNROLL
    for (int which = 0; which < 5; which++) {
        const int qy = (which + 1) / 3, qx = which - 3 * qy;
        float entry = 0;
        WM_EACH_NEIGHBOUR (dy, dx)
            if (2 * qy + dy <= 2 && 2 * qx + dx >= -2 && 2 * qx + dx <= 2)
                entry += image[2 + 2 * qy + dy][2 + 2 * qx + dx] * wm_basis(s, qy, qx, dy, dx);
        WM_PLANE(s, wm_galerkin_plane(which), 0, 0) = which ? -entry : entry;
    }
}

WM_QUAD_FUNCTION void wm_take_coarse_stencil(const wm_grid_position *s)
{
    WM_EACH_CELL (y, x) {
        WM_UNROLL
        for (int which = 0; which < 5; which++)
            WM_FIELD_AT(s, WM_MG_STENCIL + 4 * which, y, x) = WM_FINER(s, wm_galerkin_plane(which), y, x);
        const float diagonal = WM_FINER(s, wm_galerkin_plane(0), y, x);
        WM_FIELD_AT(s, WM_MG_INVERSE, y, x) = 1 / (diagonal > 1e-20F ? diagonal : INFINITY);
    }
}

/* Smoothing ends with the quads' last cells, and on the first level with their first too, so those have no defect. */
WM_QUAD_FUNCTION void wm_restrict(const wm_grid_position *s, bool fine)
{
    float sum = fine ? 0 : wm_if_free(s, 0, 0, wm_defect(s, false, 0, 0));
    WM_EACH_NEIGHBOUR (y, x)
        if (!y != !x)
            sum += wm_basis(s, 0, 0, y, x) * wm_defect(s, fine, y, x);
    WM_PLANE(s, WM_MG_LINK, 0, 0) = sum;
}

/* Smoothing then starts with the last cells, whatever they hold. */
WM_QUAD_FUNCTION void wm_prolong(const wm_grid_position *s)
{
    const float own = WM_PLANE(s, WM_MG_LINK, 0, 0);
    WM_FIELD_AT(s, WM_MG_X, 0, 0) += wm_if_free(s, 0, 0, own);
    WM_FIELD_AT(s, WM_MG_X, 0, 1) +=
        wm_basis(s, 0, 0, 0, 1) * own + wm_basis(s, 0, 1, 0, -1) * WM_PLANE(s, WM_MG_LINK, 0, 1);
    WM_FIELD_AT(s, WM_MG_X, 1, 0) +=
        wm_basis(s, 0, 0, 1, 0) * own + wm_basis(s, 1, 0, -1, 0) * WM_PLANE(s, WM_MG_LINK, 1, 0);
}
