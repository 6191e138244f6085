/* The V-cycle on the lid-driven cavity's Jacobian, one quad at a time. Each point's p and z are smoothed together. */
#pragma once

#include "compute/problems/cavity/lid_ops.h"

#include <math.h>

/* The share of the added diffusion that the coarsest grid keeps. It is solved and not smoothed, so it needs far less.
 */
#define WM_LID_COARSEST_DAMPING 0.25F

#define WM_LID_P(s, y, x) WM_FIELD_AT(s, WM_LID_X, y, x)
#define WM_LID_Z(s, y, x) WM_FIELD_AT(s, WM_LID_X + 4, y, x)

WM_QUAD_FUNCTION bool wm_lid_is_inner(const wm_grid_position *s, int y, int x)
{
    const int row = 2 * s->y + y, column = 2 * s->x + x;
    return !s->may_be_at_edge || (row > 0 && row < s->rows - 1 && column > 0 && column < s->columns - 1);
}

WM_QUAD_FUNCTION float wm_lid_if_inner(const wm_grid_position *s, int y, int x, float value)
{
    return WM_FIELD_AT(s, WM_LID_INVERSE, y, x) != 0 ? value : 0;
}

/* `flow` is U, V, GX and GY. */
WM_QUAD_FUNCTION void wm_lid_set_flow(const wm_grid_position *s, int y, int x, const float *flow)
{
    const int row = 2 * s->y + y, column = 2 * s->x + x;
    const float west = column == 1 ? 2 : 0, east = column == s->columns - 2 ? 2 : 0;
    const float south = row == 1 ? 2 : 0, north = row == s->rows - 2 ? 2 : 0, walls = (west + east) + (south + north);
    const float carried = flow[0] * (west - east) + flow[1] * (south - north),
                speed = (s->is_last ? WM_LID_COARSEST_DAMPING : 1) * (fabsf(flow[0]) + fabsf(flow[1]));
    const float diffusion = speed > 1 ? speed : 1, fold = diffusion * walls + carried;
    WM_UNROLL
    for (int i = 0; i < 4; i++)
        WM_FIELD_AT(s, WM_LID_U + 4 * i, y, x) = wm_lid_is_inner(s, y, x) ? flow[i] : 0;
    WM_FIELD_AT(s, WM_LID_DIFFUSION, y, x) = diffusion;
    WM_FIELD_AT(s, WM_LID_FOLD, y, x) = fold;
    WM_FIELD_AT(s, WM_LID_TRUE_FOLD, y, x) = walls + carried;
    WM_FIELD_AT(s, WM_LID_INVERSE, y, x) = wm_lid_is_inner(s, y, x) ? 1 / (16 * diffusion + fold) : 0;
}

/* The terms of the z equation that the flow carries. */
WM_QUAD_FUNCTION float wm_lid_carried(const wm_grid_position *s, int y, int x)
{
    return (WM_FIELD_AT(s, WM_LID_U, y, x) * (WM_LID_Z(s, y, x - 1) - WM_LID_Z(s, y, x + 1)) +
            WM_FIELD_AT(s, WM_LID_V, y, x) * (WM_LID_Z(s, y - 1, x) - WM_LID_Z(s, y + 1, x))) +
           (WM_FIELD_AT(s, WM_LID_GX, y, x) * (WM_LID_P(s, y - 1, x) - WM_LID_P(s, y + 1, x)) +
            WM_FIELD_AT(s, WM_LID_GY, y, x) * (WM_LID_P(s, y, x + 1) - WM_LID_P(s, y, x - 1)));
}

WM_QUAD_FUNCTION float wm_lid_around(const wm_grid_position *s, int field, int y, int x)
{
    return (WM_FIELD_AT(s, field, y, x - 1) + WM_FIELD_AT(s, field, y, x + 1)) +
           (WM_FIELD_AT(s, field, y - 1, x) + WM_FIELD_AT(s, field, y + 1, x));
}

/* By differences, which are exact where the field is smooth. */
WM_QUAD_FUNCTION float wm_lid_laplacian(const wm_grid_position *s, int field, int y, int x)
{
    const float own = WM_FIELD_AT(s, field, y, x);
    return ((WM_FIELD_AT(s, field, y, x - 1) - own) + (WM_FIELD_AT(s, field, y, x + 1) - own)) +
           ((WM_FIELD_AT(s, field, y - 1, x) - own) + (WM_FIELD_AT(s, field, y + 1, x) - own));
}

/* The Jacobian times X, for the p equation (`which` 0) or the z equation; the true one, or the cycle's. */
WM_QUAD_FUNCTION float wm_lid_product(const wm_grid_position *s, int which, int y, int x, bool is_true)
{
    const float spread = wm_lid_laplacian(s, WM_LID_X + 4 * which, y, x);
    if (which == 0)
        return spread - WM_LID_Z(s, y, x);
    const float folded = WM_FIELD_AT(s, is_true ? WM_LID_TRUE_FOLD : WM_LID_FOLD, y, x) * WM_LID_P(s, y, x);
    return (is_true ? spread : WM_FIELD_AT(s, WM_LID_DIFFUSION, y, x) * spread) + (wm_lid_carried(s, y, x) + folded);
}

WM_QUAD_FUNCTION void wm_lid_smooth(const wm_grid_position *s, int y, int x)
{
    const float diffusion = WM_FIELD_AT(s, WM_LID_DIFFUSION, y, x);
    const float of_p = wm_lid_around(s, WM_LID_X, y, x) - WM_FIELD_AT(s, WM_LID_B, y, x);
    const float of_z = diffusion * wm_lid_around(s, WM_LID_X + 4, y, x) +
                       (wm_lid_carried(s, y, x) - WM_FIELD_AT(s, WM_LID_B + 4, y, x));
    const float inverse = WM_FIELD_AT(s, WM_LID_INVERSE, y, x);
    WM_LID_P(s, y, x) = (4 * diffusion * of_p - of_z) * inverse;
    WM_LID_Z(s, y, x) = (4 * of_z + WM_FIELD_AT(s, WM_LID_FOLD, y, x) * of_p) * inverse;
}

/* Smoothing ends with the black cells, so only the red have a defect. */
WM_QUAD_FUNCTION void wm_lid_find_defect(const wm_grid_position *s)
{
    WM_EACH_CELL (which, red)
        WM_PLANE(s, WM_LID_DEFECT + 2 * which + red, 0, 0) = wm_lid_if_inner(
            s, red, red, WM_FIELD_AT(s, WM_LID_B + 4 * which, red, red) - wm_lid_product(s, which, red, red, false));
}

/* Full weighting. In the next level's units the p equation is twice as large, and the z equation eight times. */
WM_QUAD_FUNCTION void wm_lid_restrict(const wm_grid_position *s)
{
    WM_UNROLL
    for (int which = 0; which < 2; which++) {
        const int first = WM_LID_DEFECT + 2 * which, last = first + 1;
        const float corners = (WM_PLANE(s, last, 0, 0) + WM_PLANE(s, last, 0, -1)) +
                              (WM_PLANE(s, last, -1, 0) + WM_PLANE(s, last, -1, -1));
        WM_PLANE(s, WM_LID_LINK + which, 0, 0) = (which ? 0.5F : 0.125F) * (4 * WM_PLANE(s, first, 0, 0) + corners);
    }
}

/* The same for the flow: U and V double, and GX and GY grow eightfold. */
WM_QUAD_FUNCTION void wm_lid_average(const wm_grid_position *s)
{
    WM_UNROLL
    for (int i = 0; i < 4; i++) {
        const int field = WM_LID_U + 4 * i;
        const float corners = (WM_FIELD_AT(s, field, -1, -1) + WM_FIELD_AT(s, field, -1, 1)) +
                              (WM_FIELD_AT(s, field, 1, -1) + WM_FIELD_AT(s, field, 1, 1));
        WM_PLANE(s, WM_LID_LINK + i, 0, 0) =
            (i < 2 ? 0.125F : 0.5F) * (4 * WM_FIELD_AT(s, field, 0, 0) + 2 * wm_lid_around(s, field, 0, 0) + corners);
    }
}

WM_QUAD_FUNCTION void wm_lid_adopt(const wm_grid_position *s)
{
    WM_EACH_CELL (y, x) {
        const float flow[4] = {WM_FINER(s, WM_LID_LINK, y, x), WM_FINER(s, WM_LID_LINK + 1, y, x),
                               WM_FINER(s, WM_LID_LINK + 2, y, x), WM_FINER(s, WM_LID_LINK + 3, y, x)};
        wm_lid_set_flow(s, y, x, flow);
    }
}

WM_QUAD_FUNCTION void wm_lid_load(const wm_grid_position *s)
{
    WM_EACH_CELL (y, x) {
        WM_FIELD_AT(s, WM_LID_B, y, x) = WM_FINER(s, WM_LID_LINK, y, x);
        WM_FIELD_AT(s, WM_LID_B + 4, y, x) = WM_FINER(s, WM_LID_LINK + 1, y, x);
        WM_LID_P(s, y, x) = WM_LID_Z(s, y, x) = 0;
    }
}

/* In the finer level's units. A wall has just one neighbour that is not 0, and its z is needed for interpolation. */
WM_QUAD_FUNCTION void wm_lid_store(const wm_grid_position *s)
{
    WM_EACH_CELL (y, x) {
        WM_FINER(s, WM_LID_LINK, y, x) = 2 * WM_LID_P(s, y, x);
        WM_FINER(s, WM_LID_LINK + 1, y, x) =
            wm_lid_is_inner(s, y, x) ? 0.5F * WM_LID_Z(s, y, x) : wm_lid_around(s, WM_LID_X, y, x);
    }
}

/* Bilinear, and only to the black cells, since smoothing then starts with the red, whatever they hold. */
WM_QUAD_FUNCTION void wm_lid_prolong(const wm_grid_position *s)
{
    WM_EACH_CELL (which, y)
        WM_FIELD_AT(s, WM_LID_X + 4 * which, y, 1 - y) += wm_lid_if_inner(
            s, y, 1 - y, 0.5F * (WM_PLANE(s, WM_LID_LINK + which, 0, 0) + WM_PLANE(s, WM_LID_LINK + which, y, 1 - y)));
}
