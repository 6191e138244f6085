/* A trial's state. Like the headers that follow it, this is written for a team (compute/routing/team_cpu.h) with lanes
 * (lanes_cpu.h), and is compiled for the features in COMPILED_USES.
 *
 * A trial reads its group's routes and never changes them. It works on drafts, which are its own copies of the few
 * routes that it touches. So a rejected trial has nothing to undo, and several teams can make trials at once. */
#pragma once

#include "compute/routing/random.h"

#include <string.h>

/* Every member of the team has its own copy of a `trial`. What they share, only the leader writes. */
#define BY_LEADER()                                                  \
    for (int once = (team_sync(), 1); once; once = (team_sync(), 0)) \
        if (team_leads())

#define USES(t, feature) ((t)->round->model.uses & COMPILED_USES & (feature))
#define LOAD_KINDS(t) (USES(t, WM_USES_MORE_LOADS) ? WM_LOAD_KINDS : 1)
#define EACH_SLOT(slot, set)                                                                            \
    for (uint64_t slot##_left = (set), slot = 0; slot##_left && (slot = lowest_bit(slot##_left), true); \
         slot##_left &= slot##_left - 1)

enum { MOST_DRAFTS = 16, MOST_CUTS = 96, MOST_WAITING = 64 };

/* A spot is a slot and a position in its route. Gap k of a route lies between its positions k and k + 1. */
enum { POSITION_BITS = 24, UNSERVED = WM_GROUP_SLOTS, ANY_SLOT = -1 };

TEAM_FUNCTION int32_t spot_at(int slot, int position)
{
    return slot << POSITION_BITS | position;
}

TEAM_FUNCTION int slot_of(int32_t spot)
{
    return spot >> POSITION_BITS;
}

TEAM_FUNCTION int position_of(int32_t spot)
{
    return spot & ((1 << POSITION_BITS) - 1);
}

TEAM_FUNCTION uint64_t only(int slot)
{
    return (uint64_t)1 << slot;
}

typedef struct {
    int32_t first; /* cell, which is the start's */
    int32_t count; /* of stops */
    int32_t type, break_after;
    float room[WM_LOAD_KINDS];       /* on leaving the start */
    float least_room[WM_LOAD_KINDS]; /* anywhere along it; only with pickups */
    float distance;
    float busy, end, leave_by; /* with no break: as in wm_drive */
    float duration, rest;      /* with its break; `rest` is how long that takes if it is after leaving */
    double cost;
} route;

/* What the teams of a group share. It changes only when a trial is accepted. */
typedef struct {
    route routes[WM_GROUP_SLOTS];
    float room[WM_GROUP_SLOTS]; /* the routes' own for the first kind of load, side by side */
    uint64_t empty;
    uint64_t twins;     /* empty slots of the same type as an earlier empty one, which need not be tried */
    int pool, top;      /* the first cell of the pool that holds the routes, and its first free one */
    int unserved_count; /* of shipments, whose roots are listed */
} group_memory;

typedef struct {
    int32_t from, to; /* spots; `to` is the first that stays */
} cut;

/* A stop, or a shipment's root, that is off the routes and wants a place. */
typedef struct {
    int32_t row;
    int32_t slot; /* ANY_SLOT, or where the rest of its shipment is */
} waiting_stop;

typedef struct {
    route drafts[MOST_DRAFTS];
    wm_slot driven[MOST_DRAFTS]; /* their exact figures, once the trial has been judged */
    uint8_t slot_of_draft[MOST_DRAFTS], draft_of_slot[WM_GROUP_SLOTS];
    cut cuts[MOST_CUTS];
    waiting_stop waiting[MOST_WAITING], queue[MOST_WAITING];
    int32_t gaps[MOST_WAITING];                      /* the spots that the cuts left in the drafts */
    int32_t keys[MOST_WAITING], ranks[MOST_WAITING]; /* for sorting */
} team_memory;

typedef struct {
    const wm_vrp_round *round;
    wm_vrp_group group;
    uint64_t seed;
    group_memory *shared;
    team_memory *own;
    int pool; /* the first cell for this team's drafts */

    uint64_t random;
    bool checks_exactly; /* each insertion is driven exactly */
    bool was_misjudged;  /* it failed on a route that its offers had taken for legal */
    bool opens_route;    /* for optional stops: the first of the queue takes an empty vehicle, if there is one */
    bool is_eager;       /* the next optional stop is served even at a loss, in the hope that its neighbours repay it */
    int top, draft_count, cut_count;
    int waiting_count, left_count; /* `waiting` is sorted into `queue`, and then lists those that found no place */
    int removed;                   /* no more stops than this are off the routes */
    uint64_t drafted, changed, twins;

    /* Against the group's plan, with nothing counted for the stops that wait. The first is of the required stops that
     * are unserved, each with its urgency, and outweighs the second. */
    int64_t shortfall;
    double change;
    double allowance; /* the most `change` that is accepted */
} trial;

TEAM_FUNCTION int random_below(trial *t, int count)
{
    return wm_random_below(&t->random, count);
}

/* From 0 to just under 1. */
TEAM_FUNCTION float random_share(trial *t)
{
    return (float)random_below(t, 1 << 24) * 0x1p-24F;
}

TEAM_FUNCTION bool one_time_in(trial *t, int times)
{
    return random_below(t, times) == 0;
}

TEAM_FUNCTION int32_t bits_of(float x)
{
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

TEAM_FUNCTION const wm_site *site_of(const trial *t, int row)
{
    return t->round->tables.sites + row;
}

TEAM_FUNCTION const wm_vehicle *vehicle_of(const trial *t, const route *r)
{
    return t->round->tables.vehicles + r->type;
}

TEAM_FUNCTION int32_t *rows_of(const trial *t, const route *r)
{
    return t->round->cell_rows + r->first;
}

TEAM_FUNCTION float *column_of(const trial *t, const route *r, int column)
{
    return t->round->columns[column] + r->first;
}

/* A stop's spot in the group's plan. For an unserved root, the position is its place in the list of those. */
TEAM_FUNCTION int32_t *spot_of(const trial *t, int row)
{
    return t->round->whereabouts + t->round->rank[row];
}

/* The trial's own version of a slot's route. */
TEAM_FUNCTION route *route_in(const trial *t, int slot)
{
    route *draft = t->own->drafts + t->own->draft_of_slot[slot] % MOST_DRAFTS;
    return t->drafted >> slot & 1 ? draft : t->shared->routes + slot;
}

TEAM_FUNCTION bool is_rejected(const trial *t)
{
    return t->shortfall > 0 || (t->shortfall == 0 && t->change > t->allowance);
}

/* Counts a shipment as unserved, or with a `sign` of -1 as no longer so. */
TEAM_FUNCTION void count_unserved(trial *t, int root, int sign)
{
    t->shortfall += (int64_t)sign * site_of(t, root)->required * (1 + (int64_t)t->round->urgency[root]);
    t->change += (float)sign * site_of(t, root)->prize;
}
