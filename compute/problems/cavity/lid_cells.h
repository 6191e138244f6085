/* Each of lid_ops.h's operations on one quad. The flow is float64; Newton's corrections are found in float32. */
#pragma once

#include "compute/problems/cavity/lid_cycle.h"

typedef wm_lid_grids wm_grid_context;
#define WM_GRID_OPS WM_LID_OPS

/* The weights of four coarse points, from `*first` on, at a fine one: cubic, and one-sided beside a wall. */
WM_QUAD_FUNCTION void wm_lid_cubic(int fine, int coarse_points, int *first, double *weights)
{
    *first = WM_MIN(WM_MAX(fine / 2 - 1, 0), coarse_points - 4);
    const double t = fine / 2.0 - *first;
    weights[0] = (1 - t) * (2 - t) * (3 - t) * (1.0 / 6);
    weights[1] = t * (2 - t) * (3 - t) * 0.5;
    weights[2] = t * (t - 1) * (3 - t) * 0.5;
    weights[3] = t * (t - 1) * (t - 2) * (1.0 / 6);
}

/* The flow from that of the next level. */
WM_QUAD_FUNCTION void wm_lid_refine(const wm_lid_grids *g, const wm_grid_position *s)
{
    const int points = wm_quads(s->columns);
    WM_EACH_CELL (y, x) {
        int row = 0, column = 0;
        double down[4], across[4], p = 0, z = 0;
        if (!wm_grid_has(s, y, x))
            continue;
        wm_lid_cubic(2 * s->y + y, points, &row, down);
        wm_lid_cubic(2 * s->x + x, points, &column, across);
        WM_UNROLL
        for (int i = 0; i < 16; i++) {
            const ptrdiff_t place = (ptrdiff_t)(row + i / 4) * points + column + i % 4;
            p += down[i / 4] * across[i % 4] * g->p[s->level + 1][place];
            z += down[i / 4] * across[i % 4] * g->z[s->level + 1][place];
        }
        g->p[s->level][wm_grid_offset(s, y, x)] = wm_lid_is_inner(s, y, x) ? 2 * p : 0;
        g->z[s->level][wm_grid_offset(s, y, x)] = z / 2;
    }
}

/* Thom's formula. The corners stay 0. */
WM_QUAD_FUNCTION void wm_lid_walls(const wm_lid_grids *g, const wm_grid_position *s)
{
    WM_EACH_CELL (y, x) {
        if (!wm_grid_has(s, y, x) || wm_lid_is_inner(s, y, x))
            continue;
        const int row = 2 * s->y + y, column = 2 * s->x + x;
        const int dy = (row == 0) - (row == s->rows - 1), dx = (column == 0) - (column == s->columns - 1);
        g->z[s->level][wm_grid_offset(s, y, x)] =
            dy && dx ? 0 : 2 * g->p[s->level][wm_grid_offset(s, y + dy, x + dx)] + (dy < 0 ? 2 : 0);
    }
}

WM_QUAD_FUNCTION void wm_lid_copy(const wm_lid_grids *g, const wm_grid_position *s, bool saving)
{
    WM_EACH_CELL (y, x) {
        if (!wm_grid_has(s, y, x))
            continue;
        const ptrdiff_t place = wm_grid_offset(s, y, x);
        double *p = g->p[s->level] + place, *z = g->z[s->level] + place, *saved = g->saved + 2 * place;
        *(saving ? saved : p) = *(saving ? p : saved);
        *(saving ? saved + 1 : z) = *(saving ? z : saved + 1);
    }
}

/* The position's factor is R. Writes the right side of Newton's equations; or with `linearises`, their coefficients. */
WM_QUAD_FUNCTION double wm_lid_equations(const wm_lid_grids *g, const wm_grid_position *s, bool linearises)
{
    const ptrdiff_t north = s->columns;
    double sum = 0;
    WM_EACH_CELL (y, x) {
        double of_p = 0, of_z = 0;
        float flow[4] = {0, 0, 0, 0};
        if (wm_lid_is_inner(s, y, x)) {
            const double *p = g->p[s->level] + wm_grid_offset(s, y, x), *z = g->z[s->level] + wm_grid_offset(s, y, x);
            const double r = s->factor / 4, u = r * (p[north] - p[-north]), v = r * (p[-1] - p[1]);
            const double along_x = z[1] - z[-1], along_y = z[north] - z[-north];
            of_p = ((p[-1] - p[0]) + (p[1] - p[0])) + ((p[-north] - p[0]) + (p[north] - p[0])) - z[0];
            of_z = ((z[-1] - z[0]) + (z[1] - z[0])) + ((z[-north] - z[0]) + (z[north] - z[0])) -
                   (u * along_x + v * along_y);
            flow[0] = (float)u;
            flow[1] = (float)v;
            flow[2] = (float)(r * along_x);
            flow[3] = (float)(r * along_y);
        }
        if (linearises) {
            wm_lid_set_flow(s, y, x, flow);
            continue;
        }
        WM_FIELD_AT(s, WM_LID_B, y, x) = (float)-of_p;
        WM_FIELD_AT(s, WM_LID_B + 4, y, x) = (float)-of_z;
        sum += of_p * of_p + of_z * of_z;
    }
    return sum;
}

/* This quad in a vector of GMRES's basis, or in its image under the cycle. They have no ring. */
WM_QUAD_FUNCTION float *wm_lid_vector(const wm_lid_grids *g, const wm_grid_position *s, int index, bool image)
{
    return g->krylov + ((ptrdiff_t)(2 * index + image) * wm_quads(s->rows) + s->y) * WM_LID_VECTOR * s->pitch + s->x;
}

#define WM_EACH_PART(part) \
    WM_UNROLL              \
    for (int part = 0; part < WM_LID_VECTOR; part++)

/* The newest vector of the basis is B until it is taken. */
WM_QUAD_FUNCTION float wm_lid_krylov(int op, const wm_lid_grids *g, const wm_grid_position *s)
{
    float *vector = wm_lid_vector(g, s, s->index, op == WM_LID_MULTIPLY), sum = 0;
    WM_EACH_PART (part) {
        float *b = &WM_PLANE(s, WM_LID_B + part, 0, 0), *v = vector + part * s->pitch;
        if (op == WM_LID_TAKE) {
            *v = *b *= (float)s->factor;
            WM_PLANE(s, WM_LID_X + part, 0, 0) = 0;
        } else if (op == WM_LID_MULTIPLY) {
            *v = WM_PLANE(s, WM_LID_X + part, 0, 0);
            *b = wm_lid_if_inner(s, part / 2 % 2, part % 2, wm_lid_product(s, part / 4, part / 2 % 2, part % 2, true));
        } else if (op == WM_LID_SUBTRACT) {
            *b -= (float)s->factor * *v;
        } else {
            sum += *b * (op == WM_LID_DOT ? *v : *b);
        }
    }
    return sum;
}

WM_QUAD_FUNCTION void wm_lid_update(const wm_lid_grids *g, const wm_grid_position *s)
{
    const float *image = wm_lid_vector(g, s, s->index, true);
    WM_EACH_CELL (y, x) {
        if (!wm_lid_is_inner(s, y, x))
            continue;
        g->p[s->level][wm_grid_offset(s, y, x)] += s->factor * image[(2 * y + x) * s->pitch];
        g->z[s->level][wm_grid_offset(s, y, x)] += s->factor * image[(4 + 2 * y + x) * s->pitch];
    }
}

WM_SHARED unsigned wm_grid_traits(int op)
{
    const bool sums = op == WM_LID_RESIDUAL || op == WM_LID_DOT || op == WM_LID_NORM;
    return op == WM_LID_DIRECT ? WM_WHOLE : (op < WM_LID_DIRECT ? WM_EDGED : 0) | (sums ? WM_SUMMING : 0);
}

WM_QUAD_FUNCTION double wm_grid_apply(int op, const wm_hierarchy *h, const wm_grid_position *s)
{
    const wm_lid_grids *g = (const wm_lid_grids *)h;
    switch (op) {
    case WM_LID_RESIDUAL:
    case WM_LID_LINEARISE:
        return wm_lid_equations(g, s, op == WM_LID_LINEARISE);
    case WM_LID_REFINE:
        wm_lid_refine(g, s);
        break;
    case WM_LID_WALLS:
        wm_lid_walls(g, s);
        break;
    case WM_LID_SAVE:
    case WM_LID_RESTORE:
        wm_lid_copy(g, s, op == WM_LID_SAVE);
        break;
    case WM_LID_UPDATE:
        wm_lid_update(g, s);
        break;
    case WM_LID_AVERAGE:
        wm_lid_average(s);
        break;
    case WM_LID_ADOPT:
        wm_lid_adopt(s);
        break;
    case WM_LID_LOAD:
        wm_lid_load(s);
        break;
    case WM_LID_STORE:
        wm_lid_store(s);
        break;
    case WM_LID_RED:
    case WM_LID_BLACK:
        wm_lid_smooth(s, 0, op == WM_LID_BLACK);
        wm_lid_smooth(s, 1, op == WM_LID_RED);
        break;
    case WM_LID_FIND_DEFECT:
        wm_lid_find_defect(s);
        break;
    case WM_LID_RESTRICT:
        wm_lid_restrict(s);
        break;
    case WM_LID_PROLONG:
        wm_lid_prolong(s);
        break;
    case WM_LID_DIRECT:
        break;
    default:
        return wm_lid_krylov(op, g, s);
    }
    return 0;
}
