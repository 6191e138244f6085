/* A group's plan: loads it from the round, changes it when a trial is accepted, and writes it back. One team does each.
 */
#pragma once

#include "compute/problems/vrp/anneal/drafts.h"

/* Makes a copy of a route, whose legs are exact, the slot's own. It goes at the top of the pool. */
TEAM_SUBROUTINE void install(const trial *t, int slot, const route *source)
{
    group_memory *g = t->shared;
    route *r = g->routes + slot;
    const int from = source->first, count = source->count, type = source->type, first = g->top;
    copy_cells(t, first, from, count + 2);
    BY_LEADER () {
        g->top += count + 2;
        r->first = first;
        r->count = count;
        r->type = type;
        add_up_legs(t, r);
        add_up_loads(t, r);
        measure(t, r);
        g->room[slot] = r->room[0];
    }
    /* The route has passed the exact test, so only single precision's rounding can make it look illegal. */
    if (r->cost == INFINITY)
        BY_LEADER ()
            r->cost = t->round->slots[t->group.first_slot + slot].cost;
}

TEAM_FUNCTION void note_spots(const trial *t, int slot)
{
    const route *r = t->shared->routes + slot;
    FOR_SHARE (i, r->count)
        *spot_of(t, rows_of(t, r)[i + 1]) = spot_at(slot, i + 1);
    team_sync();
}

/* For one member of the team, as are the next two. */
TEAM_FUNCTION void find_twins(const trial *t)
{
    group_memory *g = t->shared;
    g->empty = g->twins = 0;
    for (int slot = 0; slot < t->group.slots; slot++) {
        if (g->routes[slot].count > 0)
            continue;
        EACH_SLOT (earlier, g->empty & ~g->twins)
            g->twins |= (uint64_t)(g->routes[earlier].type == g->routes[slot].type) << slot;
        g->empty |= only(slot);
    }
}

TEAM_FUNCTION void list_unserved(const trial *t, int root)
{
    const int at = t->shared->unserved_count++;
    t->round->unserved[t->group.first + at] = root;
    for (int row = root; row != WM_NO_STOP; row = site_of(t, row)->next_in_shipment)
        *spot_of(t, row) = spot_at(UNSERVED, at);
}

/* Does nothing if the stop is on a route. */
TEAM_FUNCTION void unlist_unserved(const trial *t, int root)
{
    const int32_t spot = *spot_of(t, root);
    if (slot_of(spot) != UNSERVED)
        return;
    int32_t *list = t->round->unserved + t->group.first;
    const int moved = list[--t->shared->unserved_count];
    list[position_of(spot)] = moved;
    *spot_of(t, moved) = spot;
}

TEAM_SUBROUTINE void load_group(trial *t)
{
    const wm_vrp_round *round = t->round;
    group_memory *g = t->shared;
    route *r = t->own->drafts;
    int next = t->group.first;
    BY_LEADER () {
        g->pool = g->top = t->group.first_cell;
        g->unserved_count = 0;
    }
    FOR_SHARE (slot, WM_GROUP_SLOTS) {
        g->room[slot] = -1;
        t->own->draft_of_slot[slot] = 0;
    }
    for (int slot = 0; slot < t->group.slots; slot++) {
        wm_slot *given = round->slots + t->group.first_slot + slot;
        BY_LEADER () {
            r->first = t->pool;
            r->count = given->count;
            r->type = given->type;
            r->break_after = given->break_after;
            set_leg(t, r, 0, 0, 0);
        }
        FOR_SHARE (i, r->count)
            rows_of(t, r)[i + 1] = round->order[next + i];
        next += r->count;
        fill_cells(t, r);
        const wm_slot driven = drive_exactly(t, r);
        BY_LEADER ()
            *given = driven;
        install(t, slot, r);
        note_spots(t, slot);
    }
    BY_LEADER ()
        find_twins(t);
    for (; next < t->group.first + t->group.count; next++)
        if (site_of(t, round->order[next])->after == WM_NO_STOP)
            BY_LEADER ()
                list_unserved(t, round->order[next]);
}

TEAM_SUBROUTINE void store_group(const trial *t)
{
    const wm_vrp_round *round = t->round;
    int next = t->group.first;
    for (int slot = 0; slot < t->group.slots; slot++) {
        const route *r = t->shared->routes + slot;
        FOR_SHARE (i, r->count)
            round->order[next + i] = rows_of(t, r)[i + 1];
        next += r->count;
    }
    for (int i = 0; i < t->shared->unserved_count && team_leads(); i++)
        for (int row = round->unserved[t->group.first + i]; row != WM_NO_STOP; row = site_of(t, row)->next_in_shipment)
            round->order[next++] = row;
}

/* When the pool is full, the routes that stay are moved to the group's other one. */
TEAM_FUNCTION void make_room(const trial *t)
{
    group_memory *g = t->shared;
    const int cells = wm_pool_cells(t->group.count);
    int needed = WM_SPARE_CELLS;
    EACH_SLOT (slot, t->changed)
        needed += route_in(t, (int)slot)->count + 2;
    if (g->top + needed <= g->pool + cells)
        return;
    BY_LEADER ()
        g->pool = g->top = 2 * t->group.first_cell + cells - g->pool;
    for (int slot = 0; slot < t->group.slots; slot++)
        if (!(t->changed >> slot & 1))
            install(t, slot, g->routes + slot);
}

TEAM_SUBROUTINE void accept(const trial *t)
{
    const team_memory *own = t->own;
    for (int i = 0; i < t->waiting_count && t->shared->unserved_count > 0; i++)
        BY_LEADER ()
            unlist_unserved(t, own->queue[i].row);
    make_room(t);
    bool affects_twins = false;
    EACH_SLOT (slot, t->changed) {
        const int draft = own->draft_of_slot[slot];
        affects_twins |= own->drafts[draft].count == 0 || t->shared->empty >> slot & 1;
        BY_LEADER ()
            t->round->slots[t->group.first_slot + (int)slot] = own->driven[draft];
        install(t, (int)slot, own->drafts + draft);
        note_spots(t, (int)slot);
    }
    BY_LEADER () {
        for (int i = 0; i < t->left_count; i++)
            list_unserved(t, own->waiting[i].row);
    }
    if (affects_twins)
        BY_LEADER ()
            find_twins(t);
}
