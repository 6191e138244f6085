/* The search's hot loop: what it would cost to put a stop into each gap of each route. Each rule adds a test. */
#pragma once

#include "compute/problems/vrp/anneal/drafts.h"

/* What goes into one gap: a stop, or two in a row. */
typedef struct {
    int first_row, last_row;
    float earliest, latest;  /* for its beginning */
    float service, distance; /* from then to its end */
} visit;

TEAM_FUNCTION visit visit_to(const trial *t, int row)
{
    const wm_site *site = site_of(t, row);
    const visit v = {row, row, site->earliest, site->latest, site->service, 0};
    return v;
}

/* For a vector of gaps, less its last lane: each gap needs the cell after it too. */
enum { GAPS_AT_ONCE = LANES - 1 };

typedef struct {
    ints is_legal;
    floats cost, detour;
    floats added; /* to the route's busy time */

    /* As times of leaving the start with no waiting: the stops after the gap will be as if it left at `push`, and the
     * visit is in time if it leaves by `leave_by`. */
    floats push, leave_by;
} offers;

/* What a longer duration costs. */
TEAM_FUNCTION floats cost_of_lasting(const trial *t, const route *r, floats duration)
{
    const wm_annealing *a = &t->round->annealing;
    const floats excess = lanes_max(duration - a->long_from, all_floats(0.0F));
    const float excess_before = r->count ? WM_MAX(r->duration - a->long_from, 0) : 0;
    return vehicle_of(t, r)->time_cost * (duration - r->duration) +
           a->long_weight * (excess - excess_before) * (excess + excess_before);
}

/* For the gaps from `gap` to `last`. They are exact where no detour is a shortcut and there is no break. Otherwise
 * `measure` has the last word. */
TEAM_FUNCTION offers offers_at(const trial *t, const route *r, const visit *v, int gap, int last)
{
    const wm_vehicle *vehicle = vehicle_of(t, r);
    const int count = last + 1 - gap;
    const ints gaps = lane_numbers() + gap;
    const ways in = ways_at(t, v->first_row, r->first + gap, count + 1);
    const ways out = v->last_row == v->first_row ? in : ways_at(t, v->last_row, r->first + gap, count + 1);
    floats onward = next_lane(out.from);
    floats onward_time = USES(t, WM_USES_MATRIX) ? next_lane(out.time_from) : onward * t->round->tables.pace;
    if (is_open(t, r)) {
        onward = choose_floats(gaps == r->count, all_floats(0.0F), onward);
        onward_time = choose_floats(gaps == r->count, all_floats(0.0F), onward_time);
    }
    const floats legs = load_floats(column_of(t, r, WM_LEG) + gap, count);
    offers o;
    o.detour = in.to + onward - legs;
    if (USES(t, WM_USES_SHIPMENTS))
        o.detour += v->distance;
    o.cost = distance_cost_of(t, r) * o.detour + (r->count ? 0 : vehicle->fixed_cost);
    o.is_legal = lane_numbers() < WM_MIN(count, (int)GAPS_AT_ONCE);
    o.added = o.push = o.leave_by = all_floats(0.0F);
    if (USES(t, WM_USES_MATRIX | WM_USES_LIMITS))
        o.is_legal &= o.detour <= vehicle->max_distance - r->distance;
    if (!USES(t, WM_USES_TIMES))
        return o;

    const floats deadline = load_floats(column_of(t, r, WM_DEADLINE) + gap, count);
    const floats arrival = load_floats(column_of(t, r, WM_DEPARTURE) + gap, count) + in.time_to;
    const floats begin = lanes_max(arrival, all_floats(v->earliest));
    const floats begin_by = lanes_min(deadline - (onward_time + v->service), all_floats(v->latest));
    o.is_legal &= begin <= begin_by;
    if (!USES(t, WM_USES_DURATIONS | WM_USES_SHIPMENTS))
        return o;

    const floats busy = load_floats(column_of(t, r, WM_BUSY) + gap, count);
    const floats across =
        USES(t, WM_USES_MATRIX) ? load_floats(column_of(t, r, WM_TRAVEL) + gap, count) : legs * t->round->tables.pace;
    o.added = in.time_to + v->service + onward_time - across;
    o.push = begin + (v->service + onward_time - across - busy);
    o.leave_by = begin_by - (in.time_to + busy);
    if (!USES(t, WM_USES_DURATIONS))
        return o;

    const floats end = lanes_max(o.push + r->busy, all_floats(r->end));
    floats duration = lanes_max(o.added + (r->busy + r->rest), end - lanes_min(o.leave_by, all_floats(r->leave_by)));
    if (USES(t, WM_USES_BREAKS))
        duration = lanes_max(duration, all_floats(r->duration));
    o.is_legal &= duration <= vehicle->max_duration;
    o.cost += cost_of_lasting(t, r, duration);
    return o;
}

typedef struct {
    int first, last;
} gap_range;

/* The last gap, from `gap` on, up to which the route has room for more of a kind of load. */
TEAM_FUNCTION int room_until(const trial *t, const route *r, int kind, float more, int gap)
{
    if (more <= r->least_room[kind])
        return r->count;
    const float most = vehicle_of(t, r)->capacity[kind] - more;
    for (; gap <= r->count; gap += LANES) {
        const int count = r->count + 1 - gap;
        const floats aboard = load_floats(column_of(t, r, WM_ABOARD + kind) + gap, count);
        const uint32_t full = lane_bits((aboard > most) & (lane_numbers() < count));
        if (full)
            return gap + (int)lowest_bit(full) - 1;
    }
    return r->count;
}

/* The first gap from which it has room for that to the end. */
TEAM_FUNCTION int room_from(const trial *t, const route *r, int kind, float more)
{
    if (more <= r->least_room[kind])
        return 0;
    const float most = vehicle_of(t, r)->capacity[kind] - more, *aboard = column_of(t, r, WM_ABOARD + kind);
    int gap = r->count;
    while (gap >= 0 && aboard[gap] <= most)
        gap--;
    return gap + 1;
}

/* The gaps in which the route could take a stop, as far as its skills and its loads go. The stop's load comes aboard at
 * the position `source`. There is none if `last` is below `first`. */
TEAM_FUNCTION gap_range gaps_for(const trial *t, const route *r, const wm_site *site, int source)
{
    gap_range range = {source, r->count};
    if (USES(t, WM_USES_LIMITS) &&
        (r->count >= vehicle_of(t, r)->max_stops || !wm_has_skills(&t->round->model, r->type, site->skills)))
        range.last = -1;
    for (int kind = 0; kind < LOAD_KINDS(t) && range.first <= range.last; kind++) {
        if (USES(t, WM_USES_PICKUPS)) {
            const int first = room_from(t, r, kind, site->pickup[kind]);
            const int last = room_until(t, r, kind, site->load[kind], source);
            range.first = WM_MAX(range.first, first);
            range.last = WM_MIN(range.last, last);
        } else if (kind > 0 && site->load[kind] > r->room[kind]) { /* `slots_with_room` saw to the first kind */
            range.last = -1;
        }
    }
    return range;
}

/* The slots that are worth trying for a stop whose load comes from the start. */
TEAM_FUNCTION uint64_t slots_with_room(const trial *t, float load)
{
    uint64_t slots = 0;
    for (int slot = 0; slot < t->group.slots && t->draft_count < MOST_DRAFTS; slot += LANES)
        slots |= (uint64_t)lane_bits(load_floats(t->shared->room + slot, LANES) >= load) << slot;
    slots &= ~(t->drafted | t->twins);
    for (int i = 0; i < t->draft_count; i++)
        slots |= (uint64_t)(t->own->drafts[i].room[0] >= load) << t->own->slot_of_draft[i];
    return slots;
}

/* Offers rank by their cost, and then by their spot. */
typedef struct {
    float cost; /* INFINITY if there is none */
    int32_t spot;
} offer;

/* Each lane's best so far. Gaps must be put to it in order. */
typedef struct {
    floats costs;
    ints spots;
} best_offers;

TEAM_FUNCTION best_offers no_offers(void)
{
    const best_offers none = {all_floats(INFINITY), all_ints(0)};
    return none;
}

/* Only offers that rank after `refused` count, if that is not NULL. */
TEAM_FUNCTION void keep_better(best_offers *best, const offers *o, int32_t first_spot, const offer *refused)
{
    const ints spots = lane_numbers() + first_spot;
    ints is_better = o->is_legal & (o->cost < best->costs);
    if (refused)
        is_better &= (o->cost > refused->cost) | ((o->cost == refused->cost) & (spots > refused->spot));
    best->costs = choose_floats(is_better, o->cost, best->costs);
    best->spots = choose_ints(is_better, spots, best->spots);
}

TEAM_FUNCTION offer best_of(const best_offers *best)
{
    const floats least = least_float(best->costs);
    const ints spot = least_int(choose_ints(best->costs == least, best->spots, all_ints(INT32_MAX)));
    const offer found = {first_lane(least), first_lane(spot)};
    return found;
}

/* Whether the times alone rule out every gap of this vector. Departures and deadlines only rise along a route. */
TEAM_FUNCTION bool is_too_early(const trial *t, const route *r, const visit *v, int gap, int last)
{
    return USES(t, WM_USES_TIMES) && column_of(t, r, WM_DEADLINE)[WM_MIN(gap + GAPS_AT_ONCE - 1, last)] < v->earliest;
}

/* The same for it and all later ones. */
TEAM_FUNCTION bool is_too_late(const trial *t, const route *r, const visit *v, int gap)
{
    return USES(t, WM_USES_TIMES) && column_of(t, r, WM_DEPARTURE)[gap] > v->latest;
}

TEAM_FUNCTION offer cheapest_offer(const trial *t, int row, uint64_t slots, const offer *refused)
{
    const wm_site *site = site_of(t, row);
    const visit v = visit_to(t, row);
    best_offers best = no_offers();
    EACH_SLOT (slot, slots) {
        const route *r = route_in(t, (int)slot);
        const bool follows = USES(t, WM_USES_SHIPMENTS) && site->after != WM_NO_STOP;
        const gap_range range = gaps_for(t, r, site, follows ? find_back(t, r, site->after, r->count) : 0);
        for (int gap = range.first; gap <= range.last && !is_too_late(t, r, &v, gap); gap += GAPS_AT_ONCE) {
            if (is_too_early(t, r, &v, gap, range.last))
                continue;
            const offers o = offers_at(t, r, &v, gap, range.last);
            keep_better(&best, &o, spot_at((int)slot, gap), refused);
        }
    }
    return best_of(&best);
}
