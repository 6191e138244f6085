/* The passes of a step in time. transient.c chooses their weights. */
#pragma once

#include "compute/problems/conduction/passes.h"

WM_SHARED_INLINE void start_in_time(const wm_part_pass *a, wm_place at, wm_totals *totals)
{
    const wm_part *part = &a->part;
    const int cell = wm_cell_index(part, at), medium = wm_medium_at(part, cell);
    part->solved[cell] = wm_is_solid(part, medium);
    part->values[cell] = part->solved[cell] ? wm_number_at(a->initial, cell) - a->offset : part->amounts[medium];
    part->rates[cell] = 0;
}

/* Only differences are weighted, so a cell that has not changed gives exactly 0. */
WM_SHARED_INLINE double wm_weigh_past(const wm_part_pass *a, int polynomial, int cell, double base)
{
    double sum = 0;
    for (int step = 0; step < a->past_count; step++)
        sum += a->weights[polynomial][step] * (a->past[step][cell] - base);
    return sum;
}

/* Extrapolates the values by the first polynomial. The second gives the rates that go with them. */
WM_SHARED_INLINE void predict(const wm_part_pass *a, wm_place at, wm_totals *totals)
{
    const wm_part *part = &a->part;
    const int cell = wm_cell_index(part, at);
    if (!part->solved[cell]) {
        part->values[cell] = part->amounts[wm_medium_at(part, cell)];
        return;
    }
    const double latest = a->past[0][cell], value = latest + wm_weigh_past(a, 0, cell, latest);
    part->values[cell] = value;
    part->rates[cell] = wm_weigh_past(a, 1, cell, value);
}

/* The polynomials give the step's error at three orders, of which the first is its own. This finds the largest of each
 * in WM_LARGEST and after. It also finds the range, the flows, and two bounds on what the error can do to those. */
WM_SHARED_INLINE void judge(const wm_part_pass *a, wm_place at, wm_totals *totals)
{
    const wm_part *part = &a->part;
    const int cell = wm_cell_index(part, at);
    if (!part->solved[cell])
        return;
    const double value = part->values[cell] + wm_correction_at(a, at);
    double errors[3];
    WM_UNROLL
    for (int i = 0; i < 3; i++) {
        errors[i] = fabs(wm_weigh_past(a, i, cell, value));
        wm_note_most(totals, WM_LARGEST + i, errors[i]);
    }
    wm_note_value(totals, value);
    totals->sums[WM_STORED_ERROR] += a->shift * wm_capacity_at(part, cell) * errors[0];
    if (a->cells.tie[wm_cell_slot(&a->cells, at)] == 0)
        return;
    WM_UNROLL
    for (int i = 0; i < 6; i++) {
        const wm_face face = wm_face_of(part, at, cell, i);
        if (!wm_is_solid(part, face.medium)) {
            const double beyond = part->amounts[face.medium];
            wm_note_flow(totals, face.conductance * (beyond - value), beyond);
            totals->sums[WM_TIED_ERROR] += face.conductance * errors[0];
        }
    }
}

/* Interpolates a sample of the history by the first polynomial, and finds its range. */
WM_SHARED_INLINE void sample(const wm_part_pass *a, wm_place at, wm_totals *totals)
{
    const wm_part *part = &a->part;
    const int cell = wm_cell_index(part, at), medium = wm_medium_at(part, cell);
    if (wm_is_solid(part, medium)) {
        const double latest = a->past[0][cell], value = latest + wm_weigh_past(a, 0, cell, latest);
        a->out[cell] = value + a->offset;
        wm_note_value(totals, value);
    } else {
        a->out[cell] = a->shown[medium];
        wm_note_value(totals, a->shown[medium] - a->offset);
    }
}
