/* The cheapest two gaps for a stop and one that must follow it on the same route. */
#pragma once

#include "compute/problems/vrp/anneal/offers.h"

/* These rank by cost, then by the first stop's spot, and then by the second's gap. Both gaps are of the route as it is,
 * so they are equal if the stops go in a row. */
typedef struct {
    float cost; /* INFINITY if there is none */
    int32_t spot, second_gap;
} pair_offer;

TEAM_FUNCTION bool ranks_before(pair_offer a, pair_offer b)
{
    return a.cost != b.cost ? a.cost < b.cost : a.spot != b.spot ? a.spot < b.spot : a.second_gap < b.second_gap;
}

/* What each gap of a route offers one of the two stops on its own. */
typedef struct {
    float *cost, *detour, *added, *time; /* `time` is the first stop's push, and the second's leave_by */
} gap_notes;

TEAM_FUNCTION gap_notes notes_for(const trial *t, bool is_second)
{
    const size_t pitch = (size_t)wm_pool_cells(t->group.count) / 2;
    float *first = t->round->pair_notes + (size_t)t->pool * WM_PAIR_NOTES + is_second * 4 * pitch;
    const gap_notes notes = {first, first + pitch, first + 2 * pitch, first + 3 * pitch};
    return notes;
}

/* Returns the least cost. */
TEAM_FUNCTION float note_offers(const trial *t, const route *r, int row, gap_range range, bool is_second)
{
    const gap_notes notes = notes_for(t, is_second);
    const visit v = visit_to(t, row);
    floats least = all_floats(INFINITY);
    for (int gap = range.first; gap <= range.last; gap += GAPS_AT_ONCE) {
        const offers o = offers_at(t, r, &v, gap, range.last);
        const floats cost = choose_floats(o.is_legal, o.cost, all_floats(INFINITY));
        const int count = WM_MIN(range.last + 1 - gap, (int)GAPS_AT_ONCE);
        least = lanes_min(least, cost);
        store_floats(notes.cost + gap, cost, count);
        store_floats(notes.detour + gap, o.detour, count);
        store_floats(notes.added + gap, o.added, count);
        store_floats(notes.time + gap, is_second ? o.leave_by : o.push, count);
        (void)count;
    }
    team_sync();
    return first_lane(least_float(least));
}

/* The two stops as one visit. It has no window if the second cannot be reached in time. */
TEAM_FUNCTION visit visit_to_both(const trial *t, int first, int second)
{
    const wm_way way = wm_way_between(&t->round->model, first, second);
    const wm_site *a = site_of(t, first), *b = site_of(t, second);
    const float lead = a->service + (float)WM_MIN(way.time, WM_NO_WAY);
    const float wait = WM_MAX(b->earliest - lead - a->latest, 0), unhurried = WM_MIN(b->earliest - lead, a->latest);
    const visit v = {first,
                     second,
                     WM_MAX(a->earliest, unhurried),
                     WM_MIN(a->latest, b->latest - lead),
                     lead + wait + b->service,
                     (float)WM_MIN(way.distance, WM_NO_WAY)};
    return v;
}

/* The last gap at which the second stop can be, if the first is at `gap`: until then its load is aboard. */
TEAM_FUNCTION int carried_until(const trial *t, const route *r, const visit *both, int gap)
{
    int last = r->count;
    for (int kind = 0; kind < LOAD_KINDS(t); kind++) {
        const float load = site_of(t, both->first_row)->pickup[kind] + site_of(t, both->last_row)->load[kind];
        const int until = room_until(t, r, kind, load, gap);
        last = WM_MIN(last, until);
    }
    return last;
}

/* Tries the second stop in each gap from after the first's to `last`. */
TEAM_FUNCTION void try_apart(const trial *t, const route *r, int32_t spot, int from, int last, pair_offer refused,
                             pair_offer *best)
{
    const gap_notes a = notes_for(t, false), b = notes_for(t, true);
    const wm_vehicle *vehicle = vehicle_of(t, r);
    const int first_gap = position_of(spot);
    const float detour_left = vehicle->max_distance - r->distance - a.detour[first_gap];
    const float time_left =
        USES(t, WM_USES_DURATIONS) ? vehicle->max_duration - r->busy - r->rest - a.added[first_gap] : 0;
    const offer floor = {refused.cost, spot < refused.spot ? INT32_MAX : spot > refused.spot ? -1 : refused.second_gap};
    best_offers found = no_offers();
    for (int gap = from; gap <= last; gap += LANES) {
        const int count = last + 1 - gap;
        offers o;
        o.cost = load_floats(b.cost + gap, count) + a.cost[first_gap];
        o.is_legal = (lane_numbers() < count) & (load_floats(b.time + gap, count) >= a.time[first_gap]) &
                     (load_floats(b.detour + gap, count) <= detour_left);
        if (USES(t, WM_USES_DURATIONS))
            o.is_legal &= load_floats(b.added + gap, count) <= time_left;
        keep_better(&found, &o, gap, &floor);
    }
    const offer second = best_of(&found);
    const pair_offer pair = {second.cost, spot, second.spot};
    if (pair.cost < INFINITY && ranks_before(pair, *best))
        *best = pair;
}

TEAM_FUNCTION void try_in_a_row(const trial *t, int slot, const visit *both, gap_range range, pair_offer refused,
                                pair_offer *best)
{
    const route *r = route_in(t, slot);
    const offer floor = {refused.cost, refused.spot};
    best_offers found = no_offers();
    for (int gap = range.first; gap <= range.last; gap += GAPS_AT_ONCE) {
        offers o = offers_at(t, r, both, gap, range.last);
        for (int kind = 0; kind < LOAD_KINDS(t); kind++) {
            const float load = site_of(t, both->first_row)->pickup[kind] + site_of(t, both->last_row)->load[kind];
            const floats aboard = load_floats(column_of(t, r, WM_ABOARD + kind) + gap, range.last + 1 - gap);
            o.is_legal &= aboard <= vehicle_of(t, r)->capacity[kind] - load;
        }
        keep_better(&found, &o, spot_at(slot, gap), &floor);
    }
    const offer least = best_of(&found);
    const pair_offer pair = {least.cost, least.spot, position_of(least.spot)};
    if (pair.cost < INFINITY && ranks_before(pair, *best))
        *best = pair;
}

/* Only offers that rank after `refused` count. Two stops cost no less than either alone, which rules most routes out.
 */
TEAM_SUBROUTINE pair_offer cheapest_pair_offer(const trial *t, int first, int second, uint64_t slots,
                                               pair_offer refused)
{
    const visit both = visit_to_both(t, first, second);
    const float *first_costs = notes_for(t, false).cost;
    pair_offer best = {INFINITY, 0, 0};
    EACH_SLOT (slot, slots) {
        const route *r = route_in(t, (int)slot);
        const gap_range firsts = gaps_for(t, r, site_of(t, first), 0);
        gap_range seconds = {firsts.first, r->count};
        for (int kind = 0; kind < LOAD_KINDS(t); kind++) {
            const int from = room_from(t, r, kind, site_of(t, first)->pickup[kind] + site_of(t, second)->pickup[kind]);
            seconds.first = WM_MAX(seconds.first, from);
        }
        if (firsts.first > firsts.last || seconds.first > seconds.last ||
            !wm_has_skills(&t->round->model, r->type, site_of(t, second)->skills) ||
            r->count + 2 > vehicle_of(t, r)->max_stops)
            continue;
        float least_second = INFINITY;
        if (r->count > 0) {
            if (note_offers(t, r, first, firsts, false) >= best.cost)
                continue;
            least_second = note_offers(t, r, second, seconds, true);
            if (least_second >= best.cost)
                continue;
        }
        const gap_range together = {seconds.first, firsts.last};
        try_in_a_row(t, (int)slot, &both, together, refused, &best);
        for (int gap = firsts.first; gap <= firsts.last && gap < r->count; gap++) {
            if (first_costs[gap] + least_second < best.cost)
                try_apart(t, r, spot_at((int)slot, gap), WM_MAX(gap + 1, seconds.first),
                          carried_until(t, r, &both, gap), refused, &best);
        }
    }
    return best;
}
