/* The cycle's steps on the finest level. Each reads only its own cells and their neighbours.
 *
 * Wherever values can be large, flows are conductances times differences. So a good conductor that sits at one value
 * has no flows at all, and rounding cannot swamp the weak links that hold it there. */
#pragma once

#include "compute/grid/network/lanes.h"
#include "compute/grid/network/steps.h"

/* The cells of one colour in a row. Each of the other members is a distance in slots from such a cell. */
typedef struct {
    int first; /* its first slot */
    int row;
    int odd; /* 1 if its cells have odd places in the row */
    int up[3], down[3];
    int down_link[3]; /* at an edge that does not wrap, `down` stays in the row, and this leads to a link of 0 */
} wm_cell_run;

WM_SHARED_INLINE wm_cell_run wm_cell_run_at(const wm_cell_level *cells, int colour, int y, int z)
{
    const int other = colour == WM_RED ? cells->half : -cells->half;
    wm_cell_run run;
    run.row = z * cells->extent.along[1] + y;
    run.first = WM_SLICE + colour * cells->half + run.row * cells->pitch;
    run.odd = (colour + y + z) & 1;
    run.up[0] = other + run.odd;
    run.down[0] = run.down_link[0] = other + run.odd - 1;
    WM_UNROLL
    for (int axis = 1; axis < 3; axis++) {
        const int at = axis == 1 ? y : z, last = cells->extent.along[axis] - 1;
        const int step = axis == 1 ? cells->pitch : cells->pitch * cells->extent.along[1];
        const int wrap = cells->wraps[axis] ? last * step : 0;
        run.up[axis] = other + (at < last ? step : -wrap);
        run.down[axis] = other + (at > 0 ? -step : wrap);
        run.down_link[axis] = other + (at > 0 ? -step : last * step);
    }
    return run;
}

/* Some cells of a run, and the way of the grid. `is_plain` promises that it has three axes, no capacities and no wrap
 * on the first, so that a loop can be compiled without those tests. */
typedef struct {
    const wm_cell_sweep *sweep;
    const wm_cell_run *run;
    int index, slot; /* of the first lane, in the run and in the arrays */
    bool is_plain;
} wm_cell_lanes;

/* A number for each of the six links: up and down along each axis in turn. */
typedef struct {
    wm_floats of[6];
} wm_cell_star;

/* The lane that has the run's cell at the wrap of the first axis, or a negative number. */
WM_SHARED_INLINE int wm_wrapping_lane(wm_cell_lanes c)
{
    const wm_cell_level *cells = &c.sweep->cells;
    if (c.is_plain || !cells->wraps[0])
        return -1;
    const int lane = (c.run->odd ? cells->extent.along[0] / 2 - 1 : 0) - c.index;
    return lane < WM_FLOAT_LANES ? lane : -1;
}

WM_SHARED_INLINE wm_cell_star wm_star_links(wm_cell_lanes c)
{
    const wm_cell_level *cells = &c.sweep->cells;
    const wm_floats none = {0};
    wm_cell_star star;
    WM_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const bool is_there = axis != 1 || c.is_plain || cells->links[1];
        star.of[2 * axis] = is_there ? WM_FLOATS_AT(cells->links[axis] + c.slot) : none;
        star.of[2 * axis + 1] = is_there ? WM_FLOATS_AT(cells->links[axis] + c.slot + c.run->down_link[axis]) : none;
    }
    const int lane = wm_wrapping_lane(c);
    if (lane >= 0 && c.run->odd)
        star.of[0] = wm_with_lane(star.of[0], lane, cells->wrap_links[c.run->row]);
    if (c.index == 0 && !c.run->odd) /* the slot before is another row's */
        star.of[1] = wm_with_lane(star.of[1], 0, lane == 0 ? cells->wrap_links[c.run->row] : 0);
    return star;
}

/* The neighbours' values, less `base`. */
WM_SHARED_INLINE wm_cell_star wm_star_values(wm_cell_lanes c, const float *values, wm_floats base)
{
    wm_cell_star star;
    WM_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        star.of[2 * axis] = WM_FLOATS_AT(values + c.slot + c.run->up[axis]);
        star.of[2 * axis + 1] = WM_FLOATS_AT(values + c.slot + c.run->down[axis]);
    }
    const int lane = wm_wrapping_lane(c), pairs = c.sweep->cells.extent.along[0] / 2;
    if (lane >= 0 && c.run->odd)
        star.of[0] = wm_with_lane(star.of[0], lane, values[c.slot + lane + c.run->up[0] - pairs]);
    else if (lane >= 0)
        star.of[1] = wm_with_lane(star.of[1], lane, values[c.slot + lane + c.run->down[0] + pairs]);
    WM_UNROLL
    for (int link = 0; link < 6; link++)
        star.of[link] -= base;
    return star;
}

WM_SHARED_INLINE wm_cell_star wm_star_times(wm_cell_star a, wm_cell_star b)
{
    WM_UNROLL
    for (int link = 0; link < 6; link++)
        a.of[link] *= b.of[link];
    return a;
}

WM_SHARED_INLINE wm_floats wm_star_sum(wm_cell_star a)
{
    return (a.of[0] + a.of[1]) + (a.of[2] + a.of[3]) + (a.of[4] + a.of[5]);
}

/* What flows into the cells from their neighbours, if they are at `own`. */
WM_SHARED_INLINE wm_floats wm_cell_inflow(wm_cell_lanes c, const float *values, wm_floats own)
{
    return wm_star_sum(wm_star_times(wm_star_links(c), wm_star_values(c, values, own)));
}

/* The part of the diagonal that is not links. */
WM_SHARED_INLINE wm_floats wm_cell_ground(wm_cell_lanes c)
{
    const wm_cell_level *cells = &c.sweep->cells;
    const wm_floats tie = WM_FLOATS_AT(cells->tie + c.slot);
    return c.is_plain || !cells->capacity ? tie : tie + c.sweep->shift * WM_FLOATS_AT(cells->capacity + c.slot);
}

/* Each link has one red end, which counts its energy. */
WM_SHARED_INLINE void wm_cell_measure(wm_cell_lanes c, int colour, wm_lane_totals *totals)
{
    const wm_cell_level *cells = &c.sweep->cells;
    const wm_floats r = WM_FLOATS_AT(cells->residual + c.slot), z = WM_FLOATS_AT(cells->estimate + c.slot),
                    p = WM_FLOATS_AT(cells->direction + c.slot), grounded = wm_cell_ground(c) * z;
    wm_floats zaz = grounded * z, zap = grounded * p;
    if (colour == WM_RED) {
        const wm_cell_star drops = wm_star_values(c, cells->estimate, z),
                           flows = wm_star_times(wm_star_links(c), drops);
        zaz += wm_star_sum(wm_star_times(flows, drops));
        zap += wm_star_sum(wm_star_times(flows, wm_star_values(c, cells->direction, p)));
    }
    totals->sums[WM_Z_R] += z * r;
    totals->sums[WM_P_R] += p * r;
    totals->sums[WM_Z_A_Z] += zaz;
    totals->sums[WM_Z_A_P] += zap;
    totals->sums[WM_TIED_Z] += WM_FLOATS_AT(cells->tie + c.slot) * wm_sizes(z);
    totals->most[WM_MOST_Z] = wm_larger(totals->most[WM_MOST_Z], wm_sizes(z));
    totals->most[WM_MOST_P] = wm_larger(totals->most[WM_MOST_P], wm_sizes(p));
}

WM_SHARED bool wm_cell_op_takes(int op, int colour)
{
    if (op == WM_CELLS_BEGIN || op == WM_CELLS_RESIDUAL || op == WM_CELLS_SMOOTH_RED)
        return colour == WM_RED;
    return colour == WM_BLACK || (op != WM_CELLS_PRESMOOTH && op != WM_CELLS_SMOOTH_BLACK);
}

WM_SHARED_INLINE void wm_cell_step(int op, int colour, wm_cell_lanes c, wm_lane_totals *totals)
{
    const wm_cell_level *cells = &c.sweep->cells;
    wm_floats *r = &WM_FLOATS_AT(cells->residual + c.slot), *z = &WM_FLOATS_AT(cells->estimate + c.slot);
    wm_floats *p = &WM_FLOATS_AT(cells->direction + c.slot), *inverse = &WM_FLOATS_AT(cells->inverse + c.slot);
    const wm_floats zero = {0};
    switch (op) {
    case WM_CELLS_INVERT: { /* and finds the largest share of a diagonal that is links, and the largest inverse */
        const wm_floats links = wm_star_sum(wm_star_links(c));
        *inverse = wm_inverse_or_zero(links + wm_cell_ground(c));
        totals->most[0] = wm_larger(totals->most[0], links * *inverse);
        totals->most[1] = wm_larger(totals->most[1], *inverse);
        break;
    }
    case WM_CELLS_TURN: /* to the next direction, and steps along it */
        *p = *z + c.sweep->beta * *p;
        WM_FLOATS_AT(cells->correction + c.slot) += c.sweep->alpha * *p;
        break;
    case WM_CELLS_UPDATE: /* the residual after that step, and then as WM_CELLS_BEGIN */
        *r += c.sweep->alpha * (wm_cell_inflow(c, cells->direction, *p) - wm_cell_ground(c) * *p);
        if (colour == WM_RED)
            *z = *r * *inverse;
        break;
    case WM_CELLS_BEGIN: /* Gauss-Seidel from 0, on the red cells */
        *z = *r * *inverse;
        break;
    case WM_CELLS_PRESMOOTH: /* and on the black */
        *z = (*r + wm_cell_inflow(c, cells->estimate, zero)) * *inverse;
        break;
    case WM_CELLS_RESIDUAL: /* what that leaves in the red cells, in place of their values */
        *z = wm_cell_inflow(c, cells->estimate, zero);
        break;
    case WM_CELLS_PROLONG:
        *z = (colour == WM_RED ? *r * *inverse : *z) + wm_gather(c.sweep->coarse_answer, cells->parent + c.slot);
        break;
    case WM_CELLS_MEASURE:
        wm_cell_measure(c, colour, totals);
        break;
    default:
        *z += (*r + wm_cell_inflow(c, cells->estimate, *z) - wm_cell_ground(c) * *z) * *inverse;
    }
}
