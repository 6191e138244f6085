/* A part as the passes over its cells see it, in float64. Its axes are the network's, which may not be the user's; its
 * arrays keep the user's order. Values are measured from an offset, so that a large one costs no digits. */
#pragma once

#include "compute/grid/network/network.h"
#include "compute/problems/conduction/conditions.h"

/* A side or a material. The sides come first, in the order of the network's axes. */
typedef struct {
    double resistance[3]; /* from a face across each axis to where the value is; infinite if nothing crosses */
    double capacity;      /* of a cell */
    wm_medium_kind kind;
} wm_cell_medium;

/* A number for each cell: from an array if there is one, and else the same for all. */
typedef struct {
    const void *data;
    bool is_float32;
    double number;
} wm_cell_numbers;

typedef struct {
    wm_place size;
    int strides[3];
    bool wraps[3];

    /* The cells that are on no side: along each axis, so many from the first. An axis of size 1 through whose sides
     * nothing is given has its one cell, and a stride of 0. */
    struct {
        int first, count, stride;
    } inside[3];

    double volume, areas[3], half_steps[3]; /* the last is half a cell's length, over its area */

    const wm_cell_medium *media;
    const double *amounts; /* of each medium just now: a solid's source, a side's flux, or a value less the offset */
    uint16_t *medium_of;   /* each cell. If it is NULL, all are the medium after the sides, and these three serve */
    wm_cell_numbers conductivity, source, capacity;

    const double *pairs; /* with few materials: the conductances between them, by wm_pair_index; else NULL */

    uint8_t *solved;
    double *values;
    double *rates; /* in time: how fast the values change, by the stepper's formula */
} wm_part;

/* What lies beyond one face of a cell. */
typedef struct {
    double conductance;
    int medium;
    int cell; /* the cell's own index if the medium is a side */
} wm_face;

WM_SHARED_INLINE double wm_number_at(wm_cell_numbers numbers, int cell)
{
    return !numbers.data        ? numbers.number
           : numbers.is_float32 ? ((const float *)numbers.data)[cell]
                                : ((const double *)numbers.data)[cell];
}

WM_SHARED_INLINE int wm_cell_index(const wm_part *part, wm_place at)
{
    return at.along[0] * part->strides[0] + at.along[1] * part->strides[1] + at.along[2] * part->strides[2];
}

WM_SHARED_INLINE int wm_medium_at(const wm_part *part, int cell)
{
    return part->medium_of ? (int)part->medium_of[cell] : (int)WM_PART_SIDES;
}

WM_SHARED_INLINE bool wm_is_solid(const wm_part *part, int medium)
{
    return part->media[medium].kind == WM_SOLID;
}

WM_SHARED_INLINE double wm_resistance_at(const wm_part *part, int cell, int axis)
{
    return part->medium_of ? part->media[part->medium_of[cell]].resistance[axis]
                           : part->half_steps[axis] / fabs(wm_number_at(part->conductivity, cell));
}

WM_SHARED_INLINE bool wm_conducts(const wm_part *part, int cell)
{
    if (!part->medium_of)
        return wm_number_at(part->conductivity, cell) > 0;
    const double *resistance = part->media[part->medium_of[cell]].resistance;
    return resistance[0] < INFINITY || resistance[1] < INFINITY || resistance[2] < INFINITY;
}

WM_SHARED_INLINE double wm_capacity_at(const wm_part *part, int cell)
{
    return part->medium_of ? part->media[part->medium_of[cell]].capacity
                           : part->volume * wm_number_at(part->capacity, cell);
}

/* What a solid cell makes. One number for the whole part passes over the cells that do not conduct. */
WM_SHARED_INLINE double wm_source_at(const wm_part *part, int cell)
{
    if (part->medium_of)
        return part->volume * part->amounts[part->medium_of[cell]];
    return part->source.data || wm_conducts(part, cell) ? part->volume * wm_number_at(part->source, cell) : 0;
}

enum { WM_MOST_PAIRED = 16 }; /* media, the sides included */

WM_SHARED_INLINE int wm_pair_index(int medium, int other, int axis)
{
    return (medium * 3 + axis) * WM_MOST_PAIRED + other;
}

/* It has the same bits from both sides. */
WM_SHARED_INLINE double wm_conductance_between(const wm_part *part, int cell, int other, int axis)
{
    if (part->medium_of)
        return 1 / (wm_resistance_at(part, cell, axis) + wm_resistance_at(part, other, axis));
    const double a = wm_number_at(part->conductivity, cell), b = wm_number_at(part->conductivity, other);
    const double least = WM_MIN(a, b), most = WM_MAX(a, b);
    return least > 0 ? least * (most / ((least + most) * part->half_steps[axis])) : 0;
}

WM_SHARED_INLINE bool wm_is_inside(const wm_part *part, wm_place at)
{
    bool is_inside = true;
    WM_UNROLL
    for (int axis = 0; axis < 3; axis++)
        is_inside &= (unsigned)(at.along[axis] - part->inside[axis].first) < (unsigned)part->inside[axis].count;
    return is_inside;
}

/* Faces are numbered as the sides are: the low one and then the high one on each axis. The cell must be solid. */
WM_SHARED_INLINE wm_face wm_face_of(const wm_part *part, wm_place at, int cell, int face)
{
    const int axis = face / 2, last = part->size.along[axis] - 1,
              step = face % 2 ? part->strides[axis] : -part->strides[axis];
    const bool is_edge = at.along[axis] == (face % 2 ? last : 0);
    wm_face beyond = {0, face, cell};
    if (!is_edge || part->wraps[axis]) {
        beyond.cell = is_edge ? cell - last * step : cell + step;
        beyond.medium = wm_medium_at(part, beyond.cell);
        beyond.conductance = wm_conductance_between(part, cell, beyond.cell, axis);
    } else if (part->media[face].resistance[axis] < INFINITY) {
        beyond.conductance = 1 / (wm_resistance_at(part, cell, axis) + part->media[face].resistance[axis]);
    }
    return beyond;
}

/* Held and fluid cells keep their values in `values` too. */
WM_SHARED_INLINE double wm_value_beyond(const wm_part *part, wm_face face)
{
    return face.medium < WM_PART_SIDES ? part->amounts[face.medium] : part->values[face.cell];
}

/* What comes in through the face if it is on a side with a given flux. */
WM_SHARED_INLINE double wm_given_flow(const wm_part *part, int cell, wm_face face)
{
    const bool is_given = face.medium < WM_PART_SIDES && part->media[face.medium].kind == WM_FLUX;
    return is_given && wm_conducts(part, cell) ? part->areas[face.medium / 2] * part->amounts[face.medium] : 0;
}
