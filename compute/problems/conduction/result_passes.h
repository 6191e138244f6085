/* The passes that make the outputs. They keep a value and its last correction apart, and so find the flow through a
 * good conductor even where the drop across it is below the value's rounding. */
#pragma once

#include "compute/problems/conduction/passes.h"

/* Into a solved cell, through one face. */
WM_SHARED_INLINE double wm_flow_through(const wm_part_pass *a, wm_place at, int cell, int number, wm_face face)
{
    const wm_part *part = &a->part;
    if (!wm_is_solid(part, face.medium))
        return face.conductance * ((part->amounts[face.medium] - part->values[cell]) - wm_correction_at(a, at)) +
               wm_given_flow(part, cell, face);
    const int axis = number / 2, size = part->size.along[axis];
    wm_place beside = at;
    beside.along[axis] = (at.along[axis] + (number % 2 ? 1 : size - 1)) % size;
    return face.conductance *
           ((part->values[face.cell] - part->values[cell]) + (wm_correction_at(a, beside) - wm_correction_at(a, at)));
}

WM_SHARED_INLINE void find_flux(const wm_part_pass *a, wm_place at, wm_totals *totals)
{
    const wm_part *part = &a->part;
    const int cell = wm_cell_index(part, at);
    WM_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        if (a->flux_places[axis] < 0)
            continue;
        double flows[2] = {0, 0};
        WM_UNROLL
        for (int end = 0; end < 2; end++)
            if (part->solved[cell])
                flows[end] = wm_flow_through(a, at, cell, 2 * axis + end, wm_face_of(part, at, cell, 2 * axis + end));
        a->out[(size_t)a->flux_places[axis] * wm_place_count(part->size) + (size_t)cell] =
            (flows[0] - flows[1]) / (2 * part->areas[axis]);
    }
}

/* Turns a cell's value into the one that is shown, and tallies it and its flows. */
WM_SHARED_INLINE void wm_finish_cell(const wm_part_pass *a, wm_place at, wm_medium_tally *tallies)
{
    const wm_part *part = &a->part;
    const int cell = wm_cell_index(part, at), medium = wm_medium_at(part, cell);
    if (!part->solved[cell]) {
        a->out[cell] = wm_is_solid(part, medium) ? 0 : a->shown[medium];
        return;
    }
    const bool is_plain = wm_is_inside(part, at) && a->cells.tie[wm_cell_slot(&a->cells, at)] == 0;
    WM_UNROLL
    for (int i = 0; i < 6; i++) {
        if (is_plain)
            break;
        const wm_face face = wm_face_of(part, at, cell, i);
        if (wm_is_solid(part, face.medium))
            continue;
        tallies[face.medium].sum += wm_flow_through(a, at, cell, i, face);
        tallies[face.medium].cells++;
    }
    const double value = part->values[cell] + wm_correction_at(a, at), shown = value + a->offset;
    wm_medium_tally *own = tallies + medium;
    own->least = WM_MIN(own->least, shown);
    own->most = WM_MAX(own->most, shown);
    own->sum += value;
    own->cells++;
    a->out[cell] = shown;
}

/* Each strip has tallies of its own, which the host adds up in order. `out` may be the values. */
WM_SHARED_INLINE void finish_strip(const wm_part_pass *a, wm_place strip, wm_totals *totals)
{
    wm_medium_tally *tallies = a->tallies + (size_t)strip.along[0] * (size_t)a->medium_count;
    const wm_medium_tally none = {0, 0, INFINITY, -INFINITY};
    for (int medium = 0; medium < a->medium_count; medium++)
        tallies[medium] = none;
    const wm_place size = a->part.size;
    const size_t first = (size_t)strip.along[0] * (size_t)a->strip_cells;
    wm_place at = wm_place_of(size, (unsigned)first);
    for (int left = a->strip_cells; left > 0 && at.along[2] < size.along[2]; left--) {
        wm_finish_cell(a, at, tallies);
        if (++at.along[0] < size.along[0])
            continue;
        at.along[0] = 0;
        at.along[1] = at.along[1] + 1 < size.along[1] ? at.along[1] + 1 : 0;
        at.along[2] += at.along[1] == 0;
    }
}
