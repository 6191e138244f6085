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

/* The past values less some base. Only such differences are weighted, so a cell that has not changed gives exactly 0.
 */
typedef struct {
    double of[WM_PAST_STEPS];
} wm_past_changes;

WM_SHARED_INLINE wm_past_changes wm_changes_from(const wm_part_pass *a, int cell, double base)
{
    wm_past_changes changes;
    WM_UNROLL
    for (int step = 0; step < WM_PAST_STEPS; step++)
        changes.of[step] = a->past[step][cell] - base;
    return changes;
}

WM_SHARED_INLINE double wm_weigh_changes(const double *weights, wm_past_changes changes)
{
    const double *d = changes.of;
    return (weights[0] * d[0] + weights[1] * d[1] + weights[2] * d[2]) +
           (weights[3] * d[3] + weights[4] * d[4] + weights[5] * d[5]);
}

/* Extrapolates the values by the first polynomial. The second gives the rates that would go with the latest values. */
WM_SHARED_INLINE void predict(const wm_part_pass *a, wm_place at, wm_totals *totals)
{
    const wm_part *part = &a->part;
    const int cell = wm_cell_index(part, at);
    if (!part->solved[cell]) {
        part->values[cell] = part->amounts[wm_medium_at(part, cell)];
        return;
    }
    const double latest = a->past[0][cell];
    const wm_past_changes changes = wm_changes_from(a, cell, latest);
    const double value = latest + wm_weigh_changes(a->weights[0], changes);
    part->values[cell] = value;
    part->rates[cell] = wm_weigh_changes(a->weights[1], changes) + a->shift * (value - latest);
}

/* Adds the correction to the values. The polynomials then give the step's error at three orders, of which the first is
 * its own. This finds the largest of each in WM_LARGEST and after. It also finds the range, the flows, and two bounds
 * on what the error can do to those. */
WM_SHARED_INLINE void judge(const wm_part_pass *a, wm_place at, wm_totals *totals)
{
    const wm_part *part = &a->part;
    const int cell = wm_cell_index(part, at);
    if (!part->solved[cell])
        return;
    const double value = part->values[cell] + wm_correction_at(a, at);
    const wm_past_changes changes = wm_changes_from(a, cell, value);
    part->values[cell] = value;
    double errors[3];
    WM_UNROLL
    for (int i = 0; i < 3; i++) {
        errors[i] = fabs(wm_weigh_changes(a->weights[i], changes));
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
        const double latest = a->past[0][cell],
                     value = latest + wm_weigh_changes(a->weights[0], wm_changes_from(a, cell, latest));
        a->out[cell] = value + a->offset;
        wm_note_value(totals, value);
    } else {
        a->out[cell] = a->shown[medium];
        wm_note_value(totals, a->shown[medium] - a->offset);
    }
}
