/* A group's own frame, in which both devices sum its field in float32: from the group's middle, and in units of its
 * size. What float32 would spoil, a source very far off or a pair very close, is left to float64. */
#pragma once

#include "compute/problems/nbody/cells.h"

/* Squares of distances, in the frame's unit. The fifth power of the furthest must leave room for small masses. */
#define WM_FURTHEST 1e10F
#define WM_NEAREST_PAIR 0x1p-18F

typedef struct {
    double middle[WM_AXES], per_unit, softening_squared;
    float scaled_softening;
} wm_group_frame;

typedef struct {
    float x[WM_AXES], mass;
} wm_framed_point;

typedef struct {
    float x[WM_AXES], mass, q[WM_TERMS];
} wm_framed_cell;

/* The unit is no less than the group's radius, or the softening. */
WM_SHARED wm_group_frame wm_frame_of(const wm_tree_cell *group, double softening_squared)
{
    wm_group_frame frame;
    double half[WM_AXES];
    WM_UNROLL
    for (int axis = 0; axis < WM_AXES; axis++) {
        half[axis] = group->bounds.high[axis] / 2 - group->bounds.low[axis] / 2;
        frame.middle[axis] = group->bounds.low[axis] + half[axis];
    }
    const double unit = sqrt(WM_MAX(wm_squared(half), softening_squared));
    frame.per_unit = unit > 0 ? 1 / unit : 1;
    frame.softening_squared = softening_squared;
    frame.scaled_softening = (float)(softening_squared * frame.per_unit * frame.per_unit);
    return frame;
}

/* Returns the square of its distance from the middle. */
WM_SHARED float wm_frame_place(const wm_group_frame *frame, const double *x, float *placed)
{
    WM_UNROLL
    for (int axis = 0; axis < WM_AXES; axis++)
        placed[axis] = (float)((x[axis] - frame->middle[axis]) * frame->per_unit);
    return placed[0] * placed[0] + placed[1] * placed[1] + placed[2] * placed[2];
}

/* These return whether float32 will do. */
WM_SHARED bool wm_frame_point(const wm_group_frame *frame, const wm_point_mass *body, wm_framed_point *point)
{
    point->mass = (float)body->mass;
    return wm_frame_place(frame, body->x, point->x) < WM_FURTHEST;
}

/* Its radius is less than its distance from any target, so one that is not tiny is not very close. */
WM_SHARED bool wm_frame_cell(const wm_group_frame *frame, const wm_tree_cell *cell, wm_framed_cell *framed)
{
    const float radius = (float)(cell->radius * frame->per_unit),
                distance = wm_frame_place(frame, cell->whole.x, framed->x);
    framed->mass = (float)cell->whole.mass;
    WM_CELL_TERMS(float, framed->q, cell, radius);
    return distance < WM_FURTHEST && (radius * radius > WM_NEAREST_PAIR || distance > 4);
}

/* One part of a field that was summed in the frame, in the system's units. */
WM_SHARED double wm_frame_leave(const wm_group_frame *frame, int part, float sum)
{
    return sum * frame->per_unit * (part == WM_DEPTH ? 1 : frame->per_unit);
}
