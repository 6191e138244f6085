/* What one group of bodies feels, on the CPU: lists of cells and of point masses, which are summed whenever they fill.
 *
 * A vector has a target in each lane, so no sum depends on its width. */
#pragma once

#include "compute/cpu/simd.h"
#include "compute/problems/nbody/build.h"
#include "compute/problems/nbody/distant.h"

enum { FLOAT_LANES = 2 * WM_LANES, LIST_LENGTH = 384 };

typedef float floats __attribute__((vector_size(4 * FLOAT_LANES)));
typedef int32_t ints __attribute__((vector_size(4 * FLOAT_LANES)));

typedef struct {
    const wm_point_mass *targets;
    int count;
    wm_group_frame frame;
    floats x[WM_AXES][WM_GROUP_BODIES / FLOAT_LANES];
    double field[WM_GROUP_BODIES][WM_FIELD_PARTS];
    wm_distant_field distant;

    int cell_count, point_count;
    wm_framed_cell cells[LIST_LENGTH];
    wm_framed_point points[LIST_LENGTH];
    const wm_point_mass *sources[LIST_LENGTH]; /* the points, exactly */
} lists;

/* Exactly rounded: the processors' quick estimates differ between makers. */
WM_INLINE floats inverse_root(floats squared)
{
#if WM_LANES == 8
    return 1 / _mm512_sqrt_ps(squared);
#elif WM_LANES == 4
    return 1 / _mm256_sqrt_ps(squared);
#elif defined(__aarch64__)
    return 1 / vsqrtq_f32(squared);
#else
    return 1 / _mm_sqrt_ps(squared);
#endif
}

WM_INLINE floats gap_to(const lists *l, int vector, const float *source, floats *d)
{
    floats squared = (floats){0} + l->frame.scaled_softening;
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
        l->field[target][part] += wm_frame_leave(&l->frame, part, sums[part][target % FLOAT_LANES]);
}

static void sum_cells(lists *l)
{
    for (int vector = 0; vector * FLOAT_LANES < l->count; vector++) {
        floats sums[WM_FIELD_PARTS] = {0}, d[WM_AXES];
        for (const wm_framed_cell *cell = l->cells; cell < l->cells + l->cell_count; cell++) {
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
            close |= (squared < WM_NEAREST_PAIR) & counted;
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
                    wm_add_point(l->sources[j]->x, l->sources[j]->mass, l->targets[i].x, l->frame.softening_squared,
                                 l->field[i]);
        }
    }
    l->point_count = 0;
}

static void sum_points(lists *l)
{
    sum_points_as(l, false);
}

WM_INLINE void list_point(lists *l, const wm_point_mass *source)
{
    l->sources[l->point_count] = source;
    if (!wm_frame_point(&l->frame, source, &l->points[l->point_count])) {
        wm_add_point(source->x, source->mass, l->frame.middle, l->frame.softening_squared, l->distant.field);
        wm_distant_add_tide(&l->distant, &l->frame, source);
    } else if (++l->point_count == LIST_LENGTH) {
        sum_points(l);
    }
}

static void add_unframed_cell(lists *l, const wm_tree_cell *cell)
{
    if (wm_is_distant(&l->frame, cell->whole.x)) {
        wm_add_cell(cell, l->frame.middle, l->frame.softening_squared, l->distant.field);
        wm_distant_add_tide(&l->distant, &l->frame, &cell->whole);
        return;
    }
    for (int i = 0; i < l->count; i++)
        wm_add_cell(cell, l->targets[i].x, l->frame.softening_squared, l->field[i]);
}

WM_INLINE void list_cell(lists *l, const wm_tree_cell *cell)
{
    if (!wm_frame_cell(&l->frame, cell, &l->cells[l->cell_count]))
        add_unframed_cell(l, cell);
    else if (++l->cell_count == LIST_LENGTH)
        sum_cells(l);
}

static void finish_lists(lists *l)
{
    sum_points(l);
    sum_cells(l);
    for (int i = 0; l->distant.field[WM_DEPTH] != 0 && i < l->count; i++)
        wm_distant_add_to(&l->distant, &l->frame, l->targets[i].x, l->field[i]);
}

/* Starts a group's field with that of its own bodies. */
static void start_lists(lists *l, const wm_tree_cell *group, const wm_point_mass *bodies, double softening_squared)
{
    l->frame = wm_frame_of(group, softening_squared);
    l->targets = bodies + group->first;
    l->count = group->count;
    for (int i = 0; i < WM_ROUND_UP(l->count, FLOAT_LANES); i++) {
        l->sources[i] = &l->targets[WM_MIN(i, l->count - 1)];
        wm_frame_point(&l->frame, l->sources[i], &l->points[i]);
        for (int axis = 0; axis < WM_AXES; axis++)
            l->x[axis][i / FLOAT_LANES][i % FLOAT_LANES] = l->points[i].x[axis];
        for (int part = 0; part < WM_FIELD_PARTS; part++)
            l->field[i][part] = 0;
    }
    l->distant = (wm_distant_field){0};
    l->cell_count = 0;
    l->point_count = l->count;
    sum_points_as(l, true);
}
