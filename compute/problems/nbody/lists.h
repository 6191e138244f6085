/* What one group of bodies feels, on the CPU: lists of cells and of point masses, which are summed whenever they fill.
 *
 * A vector has a target in each lane, so no sum depends on its width. Sums are in float32, from the group's middle and
 * in units of its size. What float32 would spoil, a source very far off or a pair very close, is summed in float64. */
#pragma once

#include "compute/cpu/simd.h"
#include "compute/problems/nbody/build.h"

enum { FLOAT_LANES = 2 * WM_LANES, LIST_LENGTH = 384 };

typedef float floats __attribute__((vector_size(4 * FLOAT_LANES)));
typedef int32_t ints __attribute__((vector_size(4 * FLOAT_LANES)));

/* Squares of distances, in the group's unit. The fifth power of the furthest must leave room for small masses. */
static const float FURTHEST = 1e10F, NEAREST = 0x1p-18F;

typedef struct {
    float x[WM_AXES], mass, q[WM_TERMS];
} listed_cell;

typedef struct {
    float x[WM_AXES], mass;
} listed_point;

typedef struct {
    const wm_body *targets;
    int count;
    double middle[WM_AXES], per_unit, softening_squared;
    float scaled_softening;
    floats x[WM_AXES][WM_GROUP_BODIES / FLOAT_LANES];
    double field[WM_GROUP_BODIES][WM_FIELD_PARTS];

    int cell_count, point_count;
    listed_cell cells[LIST_LENGTH];
    listed_point points[LIST_LENGTH];
    const wm_body *sources[LIST_LENGTH]; /* the points, exactly */
} lists;

/* Exactly rounded: the processors' quick estimates differ between makers. */
WM_INLINE floats inverse_root(floats squared)
{
#if WM_LANES == 8
    return 1 / _mm512_sqrt_ps(squared);
#elif WM_LANES == 4
    return 1 / _mm256_sqrt_ps(squared);
#else
    return 1 / _mm_sqrt_ps(squared);
#endif
}

WM_INLINE floats gap_to(const lists *l, int vector, const float *source, floats *d)
{
    floats squared = (floats){0} + l->scaled_softening;
    WM_UNROLL
    for (int axis = 0; axis < WM_AXES; axis++) {
        d[axis] = source[axis] - l->x[axis][vector];
        squared += d[axis] * d[axis];
    }
    return squared;
}

WM_INLINE void take_lane(lists *l, int target, const floats *sums)
{
    for (int part = 0; part < WM_FIELD_PARTS; part++)
        l->field[target][part] += sums[part][target % FLOAT_LANES] * l->per_unit * (part == WM_DEPTH ? 1 : l->per_unit);
}

static void sum_cells(lists *l)
{
    for (int vector = 0; vector * FLOAT_LANES < l->count; vector++) {
        floats sums[WM_FIELD_PARTS] = {0}, d[WM_AXES];
        for (const listed_cell *cell = l->cells; cell < l->cells + l->cell_count; cell++) {
            const floats inverse = inverse_root(gap_to(l, vector, cell->x, d));
            WM_ADD_CELL(floats, sums, d, inverse, cell->mass, cell->q);
        }
        for (int i = vector * FLOAT_LANES; i < WM_MIN((vector + 1) * FLOAT_LANES, l->count); i++)
            take_lane(l, i, sums);
    }
    l->cell_count = 0;
}

/* If `own`, the points are the targets, and each skips itself. */
WM_INLINE void sum_points_as(lists *l, bool own)
{
    for (int vector = 0; vector * FLOAT_LANES < l->count; vector++) {
        floats sums[WM_FIELD_PARTS] = {0}, d[WM_AXES];
        ints targets, close = {0};
        for (int lane = 0; lane < FLOAT_LANES; lane++)
            targets[lane] = vector * FLOAT_LANES + lane;
        for (int j = 0; j < l->point_count; j++) {
            const floats squared = gap_to(l, vector, l->points[j].x, d);
            const ints counted = own ? targets != j : (ints){0} - 1;
            const floats inverse = (floats)((ints)inverse_root(squared) & counted);
            const floats depth = l->points[j].mass * inverse, pull = depth * (inverse * inverse);
            close |= (squared < NEAREST) & counted;
            WM_UNROLL
            for (int axis = 0; axis < WM_AXES; axis++)
                sums[axis] += pull * d[axis];
            sums[WM_DEPTH] += depth;
        }
        for (int i = vector * FLOAT_LANES; i < WM_MIN((vector + 1) * FLOAT_LANES, l->count); i++) {
            if (!close[i % FLOAT_LANES])
                take_lane(l, i, sums);
            for (int j = 0; close[i % FLOAT_LANES] && j < l->point_count; j++)
                if (!own || j != i)
                    wm_add_point(l->sources[j]->x, l->sources[j]->mass, l->targets[i].x, l->softening_squared,
                                 l->field[i]);
        }
    }
    l->point_count = 0;
}

static void sum_points(lists *l)
{
    sum_points_as(l, false);
}

/* Returns the square of its distance from the middle. */
WM_INLINE float place(const lists *l, const double *x, float *placed)
{
    WM_UNROLL
    for (int axis = 0; axis < WM_AXES; axis++)
        placed[axis] = (float)((x[axis] - l->middle[axis]) * l->per_unit);
    return placed[0] * placed[0] + placed[1] * placed[1] + placed[2] * placed[2];
}

WM_INLINE void list_point(lists *l, const wm_body *source)
{
    listed_point *point = &l->points[l->point_count];
    point->mass = (float)source->mass;
    l->sources[l->point_count] = source;
    if (place(l, source->x, point->x) < FURTHEST)
        l->point_count++;
    else
        for (int i = 0; i < l->count; i++)
            wm_add_point(source->x, source->mass, l->targets[i].x, l->softening_squared, l->field[i]);
    if (l->point_count == LIST_LENGTH)
        sum_points(l);
}

/* Its radius is less than its distance from any target, so one that is not tiny is not very close. */
WM_INLINE void list_cell(lists *l, const wm_cell *cell)
{
    listed_cell *listed = &l->cells[l->cell_count];
    const float radius = (float)(cell->radius * l->per_unit), distance = place(l, cell->whole.x, listed->x);
    listed->mass = (float)cell->whole.mass;
    WM_CELL_TERMS(float, listed->q, cell, radius);
    if (distance < FURTHEST && (radius * radius > NEAREST || distance > 4))
        l->cell_count++;
    else
        for (int i = 0; i < l->count; i++)
            wm_add_cell(cell, l->targets[i].x, l->softening_squared, l->field[i]);
    if (l->cell_count == LIST_LENGTH)
        sum_cells(l);
}

/* Starts a group's field with that of its own bodies. The unit is no less than its radius, or the softening. */
static void start_lists(lists *l, const wm_cell *group, const wm_body *bodies, double softening_squared)
{
    double half[WM_AXES];
    for (int axis = 0; axis < WM_AXES; axis++) {
        half[axis] = group->bounds.high[axis] / 2 - group->bounds.low[axis] / 2;
        l->middle[axis] = group->bounds.low[axis] + half[axis];
    }
    const double unit = sqrt(WM_MAX(wm_squared(half), softening_squared));
    l->targets = bodies + group->first;
    l->count = group->count;
    l->per_unit = unit > 0 ? 1 / unit : 1;
    l->softening_squared = softening_squared;
    l->scaled_softening = (float)(softening_squared * l->per_unit * l->per_unit);
    for (int i = 0; i < WM_ROUND_UP(l->count, FLOAT_LANES); i++) {
        l->sources[i] = &l->targets[WM_MIN(i, l->count - 1)];
        l->points[i].mass = (float)l->sources[i]->mass;
        place(l, l->sources[i]->x, l->points[i].x);
        for (int axis = 0; axis < WM_AXES; axis++)
            l->x[axis][i / FLOAT_LANES][i % FLOAT_LANES] = l->points[i].x[axis];
        for (int part = 0; part < WM_FIELD_PARTS; part++)
            l->field[i][part] = 0;
    }
    l->cell_count = 0;
    l->point_count = l->count;
    sum_points_as(l, true);
}
