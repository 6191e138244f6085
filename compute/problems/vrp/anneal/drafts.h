/* Makes a trial's drafts, and changes them. */
#pragma once

#include "compute/problems/vrp/anneal/measure.h"

/* Copies at most a vector of cells: their rows, places and legs. `measure` renews the other columns. */
TEAM_FUNCTION void copy_lanes(const trial *t, int to, int from, int count)
{
    const wm_vrp_round *round = t->round;
    const unsigned uses = USES(t, WM_USES_ANYTHING);
    store_ints(round->cell_rows + to, load_ints(round->cell_rows + from, count), count);
    WM_UNROLL
    for (int column = WM_LEG; column <= WM_TRAVEL; column++)
        if (wm_uses_column(uses, column))
            store_floats(round->columns[column] + to, load_floats(round->columns[column] + from, count), count);
}

/* To other cells, or to earlier ones of the same route. It may spoil WM_SPARE_CELLS more. */
TEAM_FUNCTION void copy_cells(const trial *t, int to, int from, int count)
{
    for (int done = 0; done < count; done += LANES)
        copy_lanes(t, to + done, from + done, count - done);
    team_sync();
}

/* The same to later cells of the same route. */
TEAM_FUNCTION void copy_cells_up(const trial *t, int to, int from, int count)
{
    for (int done = (count - 1) / LANES * LANES; done >= 0; done -= LANES)
        copy_lanes(t, to + done, from + done, count - done);
    team_sync();
}

/* Cells for a draft that starts with so many stops, or -1 if the pool has run out. */
TEAM_FUNCTION int take_cells(trial *t, int count)
{
    const int first = t->top;
    t->top += count + 2 + t->removed + WM_SPARE_CELLS;
    return t->top <= t->pool + wm_pool_cells(t->group.count) ? first : -1;
}

/* Begins a draft of a slot's route, whose cells the caller must fill. NULL if there is no room for one. */
TEAM_FUNCTION route *begin_draft(trial *t, int slot)
{
    const route *current = t->shared->routes + slot;
    const int index = t->draft_count, first = take_cells(t, current->count);
    if (index == MOST_DRAFTS || first < 0)
        return NULL;
    route *draft = t->own->drafts + index;
    BY_LEADER () {
        *draft = *current;
        draft->first = first;
        t->own->slot_of_draft[index] = (uint8_t)slot;
        t->own->draft_of_slot[slot] = (uint8_t)index;
    }
    t->draft_count++;
    t->drafted |= only(slot);
    if (current->count == 0) { /* its next twin takes over as the empty one of that type */
        EACH_SLOT (twin, t->twins) {
            if (t->shared->routes[twin].type == current->type) {
                t->twins &= ~only((int)twin);
                break;
            }
        }
    }
    return draft;
}

/* Measures a draft that has changed, and counts the change in its cost. False, with nothing counted, if it is illegal.
 */
TEAM_FUNCTION bool settle(trial *t, route *r)
{
    const double before = r->cost;
    BY_LEADER ()
        measure(t, r);
    if (r->cost == INFINITY) {
        BY_LEADER ()
            r->cost = before;
        return false;
    }
    t->change += r->cost - before;
    return true;
}

/* Finds the leg across a gap whose two sides are new to each other, and returns its length. */
TEAM_FUNCTION float join(const trial *t, const route *r, int gap, int row_before, int cell_after)
{
    const ways w = ways_at(t, row_before, cell_after, 1);
    const bool is_free = r->count == 0 || (gap == r->count && is_open(t, r));
    const float distance = is_free ? 0 : first_lane(w.from), time = is_free ? 0 : first_lane(w.time_from);
    BY_LEADER ()
        set_leg(t, r, gap, distance, time);
    return distance;
}

/* Fills in the rest of the cells of a route that has only its type and its stops' rows. The legs are left. */
TEAM_FUNCTION void fill_cells(const trial *t, const route *r)
{
    const wm_vehicle *vehicle = vehicle_of(t, r);
    const int end = vehicle->end == WM_NO_STOP ? vehicle->start : vehicle->end;
    team_sync();
    FOR_SHARE (position, r->count + 2)
        set_cell(t, r, position, position == 0 ? vehicle->start : position > r->count ? end : rows_of(t, r)[position]);
    team_sync();
}

/* For a draft whose stops or vehicle have changed at a stroke. False if it is now illegal. */
TEAM_SUBROUTINE bool rebuild(trial *t, route *r)
{
    BY_LEADER ()
        add_up_loads(t, r);
    if (r->room[0] < 0)
        return false;
    for (int position = 1; USES(t, WM_USES_LIMITS) && position <= r->count; position++)
        if (!wm_has_skills(&t->round->model, r->type, site_of(t, rows_of(t, r)[position])->skills))
            return false;
    fill_cells(t, r);
    for (int gap = 0; gap <= r->count; gap++)
        join(t, r, gap, rows_of(t, r)[gap], r->first + gap + 1);
    BY_LEADER ()
        add_up_legs(t, r);
    return settle(t, r);
}

/* Puts a stop into a gap of a slot's route, which it drafts if need be. The caller then settles it. NULL if there is no
 * room for the draft. */
TEAM_FUNCTION route *put_in(trial *t, int slot, int gap, int row)
{
    route *r = route_in(t, slot);
    const int from = r->first, count = r->count;
    const ways w = ways_at(t, row, from + gap, 2);
    const bool is_last_of_open = gap == count && is_open(t, r);
    const float in = first_lane(w.to), in_time = first_lane(w.time_to), across = column_of(t, r, WM_LEG)[gap];
    const float out = is_last_of_open ? 0 : first_lane(next_lane(w.from));
    const float out_time = is_last_of_open ? 0 : first_lane(next_lane(w.time_from));
    if (!(t->drafted >> slot & 1)) {
        r = begin_draft(t, slot);
        if (!r)
            return NULL;
        copy_cells(t, r->first, from, gap + 1);
    }
    copy_cells_up(t, r->first + gap + 2, from + gap + 1, count + 1 - gap);
    BY_LEADER () {
        set_cell(t, r, gap + 1, row);
        set_leg(t, r, gap, in, in_time);
        set_leg(t, r, gap + 1, out, out_time);
        r->count++;
        r->distance += in + out - across;
        count_load(t, r, row, 1);
    }
    return r;
}

/* Takes a stop off a draft again. The caller then settles it. */
TEAM_SUBROUTINE void take_out(const trial *t, route *r, int row)
{
    const int position = find_back(t, r, row, r->count), cell = r->first + position;
    copy_cells(t, cell, cell + 1, r->count + 1 - position);
    BY_LEADER () {
        r->count--;
        count_load(t, r, row, -1);
    }
    join(t, r, position - 1, rows_of(t, r)[position - 1], cell);
    BY_LEADER ()
        add_up_legs(t, r);
}

/* Forgets the drafts made since `earlier`, a copy of the trial. They must be as the group has them. */
TEAM_FUNCTION void drop_drafts_since(trial *t, const trial *earlier)
{
    t->top = earlier->top;
    t->draft_count = earlier->draft_count;
    t->drafted = earlier->drafted;
    t->twins = earlier->twins;
}
