/* The passes that make a network of a part, and keep its residual exact. */
#pragma once

#include "compute/problems/conduction/passes.h"

WM_SHARED_INLINE int wm_material_of(const wm_part_pass *a, int cell)
{
    const int64_t label = a->image.dtype == WM_UINT8   ? (int64_t)((const uint8_t *)a->image.data)[cell]
                          : a->image.dtype == WM_INT32 ? (int64_t)((const int32_t *)a->image.data)[cell]
                                                       : (int64_t)((const uint32_t *)a->image.data)[cell];
    int first = 0;
    for (int count = a->label_count; count > 1; count -= count / 2)
        first += a->labels[first + count / 2] <= label ? count / 2 : 0;
    return a->by_label[first];
}

/* Finds each cell's medium, and the sizes of things. */
WM_SHARED_INLINE void survey(const wm_part_pass *a, wm_place at, wm_totals *totals)
{
    const wm_part *part = &a->part;
    const int cell = wm_cell_index(part, at);
    if (part->medium_of)
        part->medium_of[cell] = (uint16_t)(WM_PART_SIDES + wm_material_of(a, cell));
    if (!wm_is_solid(part, wm_medium_at(part, cell)))
        return;
    WM_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const double conductance = part->medium_of ? 1 / wm_resistance_at(part, cell, axis)
                                                   : wm_number_at(part->conductivity, cell) / part->half_steps[axis];
        totals->sums[axis] += conductance;
        wm_note_most(totals, WM_MOST_CONDUCTANCE, conductance);
    }
    if (part->rates) {
        totals->sums[WM_ALL_CAPACITY] += wm_capacity_at(part, cell);
        wm_note_most(totals, WM_MOST_CAPACITY, wm_capacity_at(part, cell));
        wm_note_value(totals, wm_number_at(a->initial, cell));
    }
}

/* A cell's marks tell what it touches. A boundary's are its medium's number beside that number's complement, so those
 * of two boundaries together have a bit in both halves. */
enum { WM_MARK_BITS = 15, WM_MARK_MASK = (1 << WM_MARK_BITS) - 1, WM_SUPPLY_MARK = 1 << (2 * WM_MARK_BITS) };

WM_SHARED_INLINE uint32_t wm_boundary_mark(int medium)
{
    return medium > WM_MARK_MASK ? WM_SUPPLY_MARK - 1 : (uint32_t)(medium | (~medium & WM_MARK_MASK) << WM_MARK_BITS);
}

WM_SHARED_INLINE float wm_in_network(double number, double per_unit)
{
    const float scaled = (float)(number * per_unit);
    return WM_MAX(scaled, number > 0 ? WM_WEAKEST_LINK : 0);
}

/* Gives the network a cell's links, tie, capacity and marks. It finds the values that the part is tied to. */
WM_SHARED_INLINE void connect_cell(const wm_part_pass *a, wm_place at, wm_totals *totals)
{
    const wm_part *part = &a->part;
    const int cell = wm_cell_index(part, at), slot = wm_cell_slot(&a->cells, at);
    if (!wm_is_solid(part, wm_medium_at(part, cell)))
        return;
    const double per_unit = a->per_conductance;
    uint32_t marks = wm_source_at(part, cell) != 0 ? WM_SUPPLY_MARK : 0;
    double tie = 0;
    totals->sums[WM_ALL_SUPPLY] += fabs(wm_source_at(part, cell));
    WM_UNROLL
    for (int i = 0; i < 6; i++) {
        const wm_face face = wm_face_of(part, at, cell, i);
        if (wm_is_solid(part, face.medium)) {
            if (i % 2 == 1)
                wm_cell_set_link(&a->cells, at, i / 2, wm_in_network(face.conductance, per_unit));
        } else if (face.conductance > 0) {
            tie += face.conductance;
            marks |= wm_boundary_mark(face.medium);
            totals->sums[WM_ALL_TIES] += face.conductance;
            totals->sums[WM_TIED_VALUES] += face.conductance * per_unit * part->amounts[face.medium];
            wm_note_value(totals, part->amounts[face.medium]);
        } else if (wm_given_flow(part, cell, face) != 0) {
            marks |= WM_SUPPLY_MARK;
            totals->sums[WM_ALL_SUPPLY] += fabs(wm_given_flow(part, cell, face));
        }
    }
    a->cells.tie[slot] = wm_in_network(tie, per_unit);
    wm_cell_marks(&a->cells)[slot] = marks;
    if (a->cells.capacity)
        a->cells.capacity[slot] = wm_in_network(wm_capacity_at(part, cell), a->per_capacity);
}

/* Once the marks have spread. A connected part that has one boundary and no supply starts at its exact answer. This
 * counts the solved cells, and finds the first of those that have a supply and nowhere to lose it, negated. */
WM_SHARED_INLINE void start_steady(const wm_part_pass *a, wm_place at, wm_totals *totals)
{
    const wm_part *part = &a->part;
    const int cell = wm_cell_index(part, at), medium = wm_medium_at(part, cell);
    const uint32_t marks = wm_cell_marks(&a->cells)[wm_cell_slot(&a->cells, at)], boundary = marks & WM_MARK_MASK;
    const bool is_solved = (marks & ~(uint32_t)WM_SUPPLY_MARK) != 0;
    part->solved[cell] = is_solved;
    part->values[cell] = !wm_is_solid(part, medium)                 ? part->amounts[medium]
                         : marks == wm_boundary_mark((int)boundary) ? part->amounts[boundary]
                                                                    : 0;
    totals->sums[0] += is_solved;
    if (marks == WM_SUPPLY_MARK)
        wm_note_most(totals, WM_LARGEST, -cell);
}

/* For a cell that is inside and has no tie, as most are. */
WM_SHARED_INLINE double wm_plain_inflow(const wm_part *part, int cell, double value, bool has_pairs)
{
    double flows[6] = {0};
    WM_UNROLL
    for (int i = 0; i < 6; i++) {
        const int axis = i / 2, other = i % 2 ? cell + part->inside[axis].stride : cell - part->inside[axis].stride;
        if (has_pairs)
            flows[i] = part->pairs[wm_pair_index(part->medium_of[cell], part->medium_of[other], axis)];
        else if (other != cell)
            flows[i] = wm_conductance_between(part, cell, other, axis);
        flows[i] *= part->values[other] - value;
    }
    return (flows[0] + flows[1]) + (flows[2] + flows[3]) + (flows[4] + flows[5]);
}

WM_SHARED_INLINE double wm_any_inflow(const wm_part *part, wm_place at, int cell, double value, wm_totals *totals)
{
    double sum = 0;
    WM_UNROLL
    for (int i = 0; i < 6; i++) {
        const wm_face face = wm_face_of(part, at, cell, i);
        const double beyond = wm_value_beyond(part, face), flow = face.conductance * (beyond - value);
        sum += flow;
        if (!wm_is_solid(part, face.medium)) {
            sum += wm_given_flow(part, cell, face);
            wm_note_flow(totals, flow, beyond);
        }
    }
    return sum;
}

/* Gives the network the residual: what flows into each cell, less what it stores. It finds the largest, the range of
 * the values, and the flows. In time that range is over the solids alone. */
WM_SHARED_INLINE void balance(const wm_part_pass *a, wm_place at, wm_totals *totals)
{
    const wm_part *part = &a->part;
    const int cell = wm_cell_index(part, at), slot = wm_cell_slot(&a->cells, at);
    const double value = part->values[cell];
    if (!part->solved[cell]) {
        if (!part->rates && !wm_is_solid(part, wm_medium_at(part, cell)))
            wm_note_value(totals, value);
        return;
    }
    double net = wm_source_at(part, cell);
    if (!wm_is_inside(part, at) || a->cells.tie[slot] > 0)
        net += wm_any_inflow(part, at, cell, value, totals);
    else if (part->pairs)
        net += wm_plain_inflow(part, cell, value, true);
    else
        net += wm_plain_inflow(part, cell, value, false);
    if (part->rates)
        net -= wm_capacity_at(part, cell) * part->rates[cell];
    net *= a->per_conductance;
    a->cells.residual[slot] = (float)(net * a->per_value);
    wm_note_most(totals, WM_LARGEST, net == net ? fabs(net) : INFINITY);
    wm_note_value(totals, value);
}

/* Adds the network's correction to the values. */
WM_SHARED_INLINE void absorb(const wm_part_pass *a, wm_place at, wm_totals *totals)
{
    const wm_part *part = &a->part;
    const int cell = wm_cell_index(part, at);
    const double before = part->values[cell], after = before + wm_correction_at(a, at);
    part->values[cell] = after;
    if (part->rates)
        part->rates[cell] += a->shift * (after - before);
}
