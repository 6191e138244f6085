/* The field of sources that are too far from a group for its float32 frame, on the CPU. Across the group it is linear
 * to one part in 10^10, so it is summed once, at the group's middle, with its gradient. */
#pragma once

#include "compute/problems/nbody/frame.h"

typedef struct {
    double field[WM_FIELD_PARTS];
    double tide[WM_MOMENTS]; /* the acceleration's gradient for each unit of the frame, in the order of the moments */
} wm_distant_field;

static inline bool wm_is_distant(const wm_group_frame *frame, const double *x)
{
    float placed[WM_AXES];
    return !(wm_frame_place(frame, x, placed) < WM_FURTHEST);
}

/* A cell's tide is taken to be that of its whole mass at its centre. */
static inline void wm_distant_add_tide(wm_distant_field *sum, const wm_group_frame *frame, const wm_point_mass *source)
{
    const double *from = source->x, *middle = frame->middle;
    const double d[] = {from[0] - middle[0], from[1] - middle[1], from[2] - middle[2]};
    const double inverse = wm_inverse_distance(wm_squared(d) + frame->softening_squared);
    const double size = source->mass * inverse * inverse * (inverse / frame->per_unit);
    WM_UNROLL
    for (int k = 0; k < WM_MOMENTS; k++)
        sum->tide[k] += size * (3 * (d[k % 3] * inverse) * (d[(k + k / 3) % 3] * inverse) - (k < WM_AXES));
}

/* Adds the sum to the field of a body of the group. */
static inline void wm_distant_add_to(const wm_distant_field *sum, const wm_group_frame *frame, const double *x,
                                     double *field)
{
    double offset[WM_AXES];
    for (int axis = 0; axis < WM_AXES; axis++) {
        field[WM_DEPTH] += sum->field[axis] * (x[axis] - frame->middle[axis]);
        offset[axis] = (x[axis] - frame->middle[axis]) * frame->per_unit;
    }
    field[WM_DEPTH] += sum->field[WM_DEPTH];
    for (int axis = 0; axis < WM_AXES; axis++) {
        const int next = (axis + 1) % WM_AXES, last = (axis + 2) % WM_AXES;
        field[axis] += sum->field[axis] + (sum->tide[axis] * offset[axis] + sum->tide[WM_AXES + axis] * offset[next] +
                                           sum->tide[WM_AXES + last] * offset[last]);
    }
}
