/* The cells of a binary tree over bodies, and their formulas, for both devices. Each builds its own tree.
 *
 * A cell is a run of the sorted bodies, with the tight box round them. Bodies at one point are split by number, so
 * every leaf is small, and a cell of them acts as one point mass. */
#pragma once

#include "compute/problems/nbody/bodies.h"

enum { WM_MOMENTS = 6 };

typedef struct {
    double low[WM_AXES], high[WM_AXES];
} wm_bounds;

typedef struct {
    wm_point_mass whole;      /* its mass, at the centre of that; if it has none, at its box's first corner */
    double radius;            /* no body is further than this from the centre */
    float spread[WM_MOMENTS]; /* second moments over mass times radius squared: xx, yy, zz, xy, yz, zx */
    float leeway;             /* it is far if its radius is under this, times theta, times its distance from a group */
    int first, count;
    int child; /* the first of two, or 0 for a leaf */
    wm_bounds bounds;
} wm_tree_cell;

WM_SHARED wm_bounds wm_no_bounds(void)
{
    const wm_bounds none = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    return none;
}

WM_SHARED void wm_bounds_add(wm_bounds *b, const double *low, const double *high)
{
    WM_UNROLL
    for (int axis = 0; axis < WM_AXES; axis++) {
        b->low[axis] = WM_MIN(b->low[axis], low[axis]);
        b->high[axis] = WM_MAX(b->high[axis], high[axis]);
    }
}

WM_SHARED double wm_squared(const double *d)
{
    return d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
}

/* A cell's parts: the bodies of a leaf, or else its two children. */
WM_SHARED wm_point_mass wm_cell_part(const wm_tree_cell *cell, const wm_tree_cell *cells, const wm_point_mass *bodies,
                                     int i)
{
    return cell->child ? cells[cell->child + i].whole : bodies[cell->first + i];
}

/* Measured from the box's corner, so that bodies at one point have their centre exactly there. */
WM_SHARED void wm_cell_weigh(wm_tree_cell *cell, const wm_tree_cell *cells, const wm_point_mass *bodies, int parts)
{
    wm_bounds bounds = wm_no_bounds();
    double mass = 0, moment[WM_AXES] = {0};
    for (int i = 0; i < parts; i++) {
        if (cell->child)
            wm_bounds_add(&bounds, cells[cell->child + i].bounds.low, cells[cell->child + i].bounds.high);
        else
            wm_bounds_add(&bounds, bodies[cell->first + i].x, bodies[cell->first + i].x);
    }
    for (int i = 0; i < parts; i++) {
        const wm_point_mass part = wm_cell_part(cell, cells, bodies, i);
        mass += part.mass;
        WM_UNROLL
        for (int axis = 0; axis < WM_AXES; axis++)
            moment[axis] += part.mass * (part.x[axis] - bounds.low[axis]);
    }
    WM_UNROLL
    for (int axis = 0; axis < WM_AXES; axis++)
        cell->whole.x[axis] = bounds.low[axis] + (mass > 0 ? moment[axis] / mass : 0);
    cell->whole.mass = mass;
    cell->bounds = bounds;
}

/* The higher moments of round cells mostly cancel. Those of flat ones, as in a disc, are large and all err the same
 * way. */
WM_SHARED float wm_cell_leeway(const float *s)
{
    const float flat = 0.47F, round = 0.8F, round_from = 0.15F, mean = (s[0] + s[1] + s[2]) / 3;
    const float volume =
        s[0] * (s[1] * s[2] - s[4] * s[4]) - s[3] * (s[3] * s[2] - s[4] * s[5]) + s[5] * (s[3] * s[4] - s[1] * s[5]);
    const float enough = round_from * mean * mean * mean;
    return volume >= enough ? round : volume <= 0 ? flat : flat + (round - flat) * volume / enough;
}

/* Fills a cell whose run and children are set, after those children. */
WM_SHARED void wm_cell_summarise(wm_tree_cell *cells, int index, const wm_point_mass *bodies)
{
    wm_tree_cell cell = cells[index];
    const int parts = cell.child ? 2 : cell.count;
    wm_cell_weigh(&cell, cells, bodies, parts);
    double moments[WM_MOMENTS] = {0}, reach = 0, corner[WM_AXES];
    for (int i = 0; i < parts; i++) {
        const wm_point_mass part = wm_cell_part(&cell, cells, bodies, i);
        const double d[] = {part.x[0] - cell.whole.x[0], part.x[1] - cell.whole.x[1], part.x[2] - cell.whole.x[2]};
        const double own = cell.child ? cells[cell.child + i].radius : 0;
        WM_UNROLL
        for (int k = 0; k < WM_MOMENTS; k++)
            moments[k] += part.mass * (d[k % 3] * d[(k + k / 3) % 3] +
                                       (cell.child ? own * own * cells[cell.child + i].spread[k] : 0));
        if (part.mass > 0)
            reach = WM_MAX(reach, sqrt(wm_squared(d)) + own);
    }
    WM_UNROLL
    for (int axis = 0; axis < WM_AXES; axis++)
        corner[axis] = WM_MAX(cell.whole.x[axis] - cell.bounds.low[axis], cell.bounds.high[axis] - cell.whole.x[axis]);
    cell.radius = WM_MIN(reach, sqrt(wm_squared(corner)));
    const double size = cell.whole.mass * cell.radius * cell.radius;
    WM_UNROLL
    for (int k = 0; k < WM_MOMENTS; k++)
        cell.spread[k] = size > 0 ? (float)(moments[k] / size) : 0;
    cell.leeway = wm_cell_leeway(cell.spread);
    cells[index] = cell;
}

/* The error grows faster than the promised square of theta, so a large one is trimmed.
 *
 * Most bodies are further from a cell than their group's box is, and the promised error counts on that. A heap at one
 * point is not, and all of it shares one error. */
WM_SHARED double wm_group_theta(const wm_tree_cell *group, double theta)
{
    const wm_bounds *b = &group->bounds;
    theta *= 1 - theta * theta / 8;
    return b->low[0] == b->high[0] && b->low[1] == b->high[1] && b->low[2] == b->high[2] ? theta / 2 : theta;
}

/* Whether a cell may stand for its bodies, for every body of a group. One that holds any of the group never may. */
WM_SHARED bool wm_cell_is_far(const wm_tree_cell *cell, const wm_tree_cell *group, double theta)
{
    double gap[WM_AXES];
    WM_UNROLL
    for (int axis = 0; axis < WM_AXES; axis++) {
        const double outside =
            WM_MAX(group->bounds.low[axis] - cell->whole.x[axis], cell->whole.x[axis] - group->bounds.high[axis]);
        gap[axis] = (outside + fabs(outside)) * (theta * cell->leeway / 2); /* 0 within, with no branch */
    }
    const bool apart =
        WM_MAX(cell->first, group->first) >= WM_MIN(cell->first + cell->count, group->first + group->count);
    return (int)apart & (cell->radius * cell->radius <= wm_squared(gap));
}

/* A cell's second moments as WM_ADD_CELL takes them: times three, and then half the trace of that. */
enum { WM_TRACE = WM_MOMENTS, WM_TERMS };

#define WM_CELL_TERMS(type, q, cell, radius)                                                     \
    do {                                                                                         \
        WM_UNROLL                                                                                \
        for (int k_ = 0; k_ < WM_MOMENTS; k_++)                                                  \
            (q)[k_] = (cell)->spread[k_] * (3 * (type)(cell)->whole.mass * (radius) * (radius)); \
        (q)[WM_TRACE] = ((q)[0] + (q)[1] + (q)[2]) / 2;                                          \
    } while (0)

#define WM_DOT(x, y, z, d) WM_MUL_ADD(z, (d)[2], WM_MUL_ADD(y, (d)[1], (x) * (d)[0]))

/* For doubles, floats and vectors of floats: adds the field of a cell, to second order, which holds with softening too.
 * `d` leads to its centre, and `inverse` is 1 / r. */
#define WM_ADD_CELL(type, field, d, inverse, mass, q)                                                              \
    do {                                                                                                           \
        const type square_ = (inverse) * (inverse), cube_ = square_ * (inverse);                                   \
        const type qx_ = WM_DOT((q)[0], (q)[3], (q)[5], d), qy_ = WM_DOT((q)[3], (q)[1], (q)[4], d);               \
        const type qz_ = WM_DOT((q)[5], (q)[4], (q)[2], d), along_ = WM_DOT(qx_, qy_, qz_, d) * square_;           \
        const type second_ = WM_MUL_ADD(1.5F, along_, -(q)[WM_TRACE]), inward_ = -cube_ * square_;                 \
        const type outward_ = cube_ * WM_MUL_ADD(square_, second_ + along_, mass);                                 \
        (field)[0] = WM_MUL_ADD(outward_, (d)[0], WM_MUL_ADD(inward_, qx_, (field)[0]));                           \
        (field)[1] = WM_MUL_ADD(outward_, (d)[1], WM_MUL_ADD(inward_, qy_, (field)[1]));                           \
        (field)[2] = WM_MUL_ADD(outward_, (d)[2], WM_MUL_ADD(inward_, qz_, (field)[2]));                           \
        (field)[WM_DEPTH] = WM_MUL_ADD(inverse, WM_MUL_ADD(1.0F / 3, square_ * second_, mass), (field)[WM_DEPTH]); \
    } while (0)

/* It works in units of the cell's distance, whose fifth power could overflow. */
WM_SHARED void wm_add_cell(const wm_tree_cell *cell, const double *x, double softening_squared, double *field)
{
    const double d[] = {cell->whole.x[0] - x[0], cell->whole.x[1] - x[1], cell->whole.x[2] - x[2]};
    const double inverse = wm_inverse_distance(wm_squared(d) + softening_squared), radius = cell->radius * inverse;
    const double direction[] = {d[0] * inverse, d[1] * inverse, d[2] * inverse};
    double q[WM_TERMS], scaled[WM_FIELD_PARTS] = {0};
    WM_CELL_TERMS(double, q, cell, radius);
    WM_ADD_CELL(double, scaled, direction, 1.0, cell->whole.mass, q);
    WM_UNROLL
    for (int part = 0; part < WM_FIELD_PARTS; part++)
        field[part] += scaled[part] * inverse * (part == WM_DEPTH ? 1 : inverse);
}

/* For each body: the most cells that it can need, itself sorted, and its number. */
enum { WM_TREE_BYTES = 2 * sizeof(wm_tree_cell) + 2 * (sizeof(wm_point_mass) + sizeof(int)) + sizeof(int) };
