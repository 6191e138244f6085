/* Each of poisson_ops.h's operations on one quad. The answer u is float64, in the caller's own layout, and its residual
 * is always the true one. All else is float32, scaled by a power of two. */
#pragma once

#include "compute/grid/black_box.h"

typedef wm_poisson_grids wm_grid_context;
#define WM_GRID_OPS WM_POISSON_OPS

WM_QUAD_FUNCTION void wm_mask(const wm_poisson_grids *g, const wm_grid_position *s, bool has_fixed)
{
    WM_EACH_CELL (y, x) {
        const int row = 2 * s->y + y, column = 2 * s->x + x;
        const unsigned sides = (row == 0) * WM_TOP | (row == s->rows - 1) * WM_BOTTOM | (column == 0) * WM_LEFT |
                               (column == s->columns - 1) * WM_RIGHT;
        const bool is_free = wm_grid_has(s, y, x) && !(s->may_be_at_edge && (sides & ~g->insulated)) &&
                             !(has_fixed && g->fixed[wm_grid_offset(s, y, x)]);
        WM_FIELD_AT(s, WM_MG_INVERSE, y, x) = is_free ? 0.25F / (wm_row_share(s, y) * wm_column_share(s, x)) : 0;
    }
}

/* The cell (dy, dx) from (y, x), mirrored at the sides; or with `blank`, 0 if that is free. */
WM_QUAD_FUNCTION double wm_neighbour(const wm_poisson_grids *g, const wm_grid_position *s, int y, int x, int dy, int dx,
                                     bool blank)
{
    const int row = 2 * s->y + y + dy, column = 2 * s->x + x + dx;
    const bool outside = s->may_be_at_edge && (row < 0 || row == s->rows || column < 0 || column == s->columns);
    const double value = g->u[outside ? wm_grid_offset(s, y - dy, x - dx) : wm_grid_offset(s, y + dy, x + dx)];
    if (!blank)
        return value;
    return (outside ? wm_if_free(s, y - dy, x - dx, 1) : wm_if_free(s, y + dy, x + dx, 1)) != 0 ? 0 : value;
}

/* Scaled by the position's factor. It is summed as differences, which are exact where u is smooth. */
WM_QUAD_FUNCTION double wm_residual(const wm_poisson_grids *g, const wm_grid_position *s, int y, int x, bool blank)
{
    if (!wm_grid_has(s, y, x))
        return 0;
    const double own = blank ? 0 : wm_neighbour(g, s, y, x, 0, 0, false);
    const double flow =
        ((wm_neighbour(g, s, y, x, -1, 0, blank) - own) + (wm_neighbour(g, s, y, x, 1, 0, blank) - own)) +
        ((wm_neighbour(g, s, y, x, 0, -1, blank) - own) + (wm_neighbour(g, s, y, x, 0, 1, blank) - own));
    const double r = s->factor * (flow + g->source_factor * g->source[wm_grid_offset(s, y, x)]);
    return WM_FIELD_AT(s, WM_MG_INVERSE, y, x) != 0 ? r : 0;
}

/* With `keeps`, the residual becomes the right side of a cycle, and the black cells take their first step from 0. */
WM_QUAD_FUNCTION double wm_residuals(const wm_poisson_grids *g, const wm_grid_position *s, bool blank, bool keeps)
{
    double sum = 0;
    WM_EACH_CELL (y, x) {
        const double r = wm_residual(g, s, y, x, blank);
        const float b = wm_row_share(s, y) * wm_column_share(s, x) * (float)r;
        sum += r * r;
        if (keeps)
            WM_FIELD_AT(s, WM_MG_B, y, x) = b;
        if (keeps && y != x)
            WM_FIELD_AT(s, WM_MG_X, y, x) = WM_FIELD_AT(s, WM_MG_INVERSE, y, x) * b;
    }
    return sum;
}

/* Held cells keep their bits. */
WM_QUAD_FUNCTION void wm_move(const wm_poisson_grids *g, const wm_grid_position *s, bool to_zero)
{
    WM_EACH_CELL (y, x) {
        if (!wm_grid_has(s, y, x))
            continue;
        double *u = g->u + wm_grid_offset(s, y, x);
        const double old = *u, moved = to_zero ? 0 : old + s->factor * WM_FIELD_AT(s, WM_MG_DIRECTION, y, x);
        *u = WM_FIELD_AT(s, WM_MG_INVERSE, y, x) != 0 ? moved : old;
    }
}

WM_QUAD_FUNCTION float wm_dot(const wm_grid_position *s, int field)
{
    float sum = 0;
    WM_EACH_CELL (y, x)
        sum += WM_FIELD_AT(s, WM_MG_B, y, x) * WM_FIELD_AT(s, field, y, x);
    return sum;
}

/* The direction's p A p, as a sum of squares, which cannot cancel. */
WM_QUAD_FUNCTION float wm_energy(const wm_grid_position *s)
{
    float sum = 0;
    WM_EACH_CELL (y, x) {
        const float own = WM_FIELD_AT(s, WM_MG_DIRECTION, y, x);
        const float east = WM_FIELD_AT(s, WM_MG_DIRECTION, y, x + 1) - own,
                    south = WM_FIELD_AT(s, WM_MG_DIRECTION, y + 1, x) - own;
        sum += (wm_grid_has(s, y, x + 1) ? wm_row_share(s, y) * east * east : 0) +
               (wm_grid_has(s, y + 1, x) ? wm_column_share(s, x) * south * south : 0);
    }
    return sum;
}

WM_QUAD_FUNCTION void wm_transfer(const wm_grid_position *s, bool loading)
{
    WM_EACH_CELL (y, x) {
        if (loading) {
            WM_FIELD_AT(s, WM_MG_B, y, x) = WM_FINER(s, WM_MG_LINK, y, x);
            WM_FIELD_AT(s, WM_MG_X, y, x) = 0;
        } else {
            WM_FINER(s, WM_MG_LINK, y, x) = WM_FIELD_AT(s, WM_MG_X, y, x);
        }
    }
}

WM_SHARED unsigned wm_grid_traits(int op)
{
    if (op == WM_MG_DOT || op == WM_MG_SLOPE)
        return WM_SUMMING;
    if (op == WM_MG_MEASURE || op == WM_MG_MEASURE_BLANK || op == WM_MG_RESIDUAL || op == WM_MG_ENERGY)
        return WM_SUMMING | WM_EDGED;
    return op == WM_MG_TURN || (op >= WM_MG_COLOUR_0 && op <= WM_MG_RESTRICT) || op == WM_MG_PROLONG ? 0 : WM_EDGED;
}

WM_QUAD_FUNCTION double wm_grid_apply(int op, const wm_hierarchy *h, const wm_grid_position *s)
{
    const wm_poisson_grids *g = (const wm_poisson_grids *)h;
    switch (op) {
    case WM_MG_MEASURE:
    case WM_MG_MEASURE_BLANK:
    case WM_MG_RESIDUAL:
        return wm_residuals(g, s, op == WM_MG_MEASURE_BLANK, op == WM_MG_RESIDUAL);
    case WM_MG_DOT:
    case WM_MG_SLOPE:
        return wm_dot(s, op == WM_MG_DOT ? WM_MG_X : WM_MG_DIRECTION);
    case WM_MG_ENERGY:
        return wm_energy(s);
    case WM_MG_MASK:
    case WM_MG_MASK_FIXED:
        wm_mask(g, s, op == WM_MG_MASK_FIXED);
        break;
    case WM_MG_BLANK:
    case WM_MG_ADVANCE:
        wm_move(g, s, op == WM_MG_BLANK);
        break;
    case WM_MG_TURN:
        WM_EACH_CELL (y, x)
            WM_FIELD_AT(s, WM_MG_DIRECTION, y, x) =
                WM_FIELD_AT(s, WM_MG_X, y, x) + (float)s->factor * WM_FIELD_AT(s, WM_MG_DIRECTION, y, x);
        break;
    case WM_MG_RED:
    case WM_MG_BLACK:
        wm_smooth(s, true, 0, op == WM_MG_BLACK);
        wm_smooth(s, true, 1, op == WM_MG_RED);
        break;
    case WM_MG_WEIGH_FINE:
    case WM_MG_WEIGH:
        wm_weigh_cell(s, op == WM_MG_WEIGH_FINE, 0, 1);
        wm_weigh_cell(s, op == WM_MG_WEIGH_FINE, 1, 0);
        break;
    case WM_MG_CORNERS_FINE:
    case WM_MG_CORNERS:
        wm_weigh_corners(s, op == WM_MG_CORNERS_FINE);
        break;
    case WM_MG_GALERKIN_FINE:
    case WM_MG_GALERKIN:
        wm_galerkin(s, op == WM_MG_GALERKIN_FINE);
        break;
    case WM_MG_ADOPT:
        wm_take_coarse_stencil(s);
        break;
    case WM_MG_LOAD:
    case WM_MG_STORE:
        wm_transfer(s, op == WM_MG_LOAD);
        break;
    case WM_MG_RESTRICT_FINE:
    case WM_MG_RESTRICT:
        wm_restrict(s, op == WM_MG_RESTRICT_FINE);
        break;
    case WM_MG_PROLONG:
        wm_prolong(s);
        break;
    default:
        wm_smooth(s, false, (op - WM_MG_COLOUR_0) / 2, (op - WM_MG_COLOUR_0) % 2);
    }
    return 0;
}

/* No operation is WM_WHOLE. */
WM_QUAD_FUNCTION void wm_grid_whole(const wm_hierarchy *h, int level)
{
}
