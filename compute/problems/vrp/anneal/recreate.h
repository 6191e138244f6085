/* The second half of a trial: puts the waiting stops back one by one, each where it costs least. */
#pragma once

#include "compute/problems/vrp/anneal/pair_offers.h"

/* After so many offers for one stop or shipment have proved illegal, each route gets only one more chance. */
enum { FREE_ATTEMPTS = 4 };

typedef enum { PLACED, NOT_PLACED, GIVEN_UP } placing;

TEAM_FUNCTION int32_t bits_of(float x)
{
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

/* Sorts `waiting` into `queue`: at random, heaviest first, farthest or nearest first, or by their windows. */
TEAM_FUNCTION void form_queue(trial *t)
{
    enum { RANDOM = 4, HEAVY = RANDOM + 4, FAR = HEAVY + 2, NEAR = FAR + 1, NARROW = NEAR + 2, EARLY, LATE };
    enum { LIGHT = -1, PROFITABLE = -2 }; /* which do best where there is no room for all */
    const bool is_short_of_room = t->shared->unserved_count > 0 && random_below(t, 4) == 0;
    const int order = t->round->annealing.has_prizes && (t->opens_route || random_share(t) < PAR(10)) ? PROFITABLE : is_short_of_room ? LIGHT : random_below(t, USES(t, WM_USES_TIMES) ? LATE : NEAR);
    const int count = t->waiting_count;
    const uint32_t salt = (uint32_t)wm_random_next(&t->random) | 1;
    const bool puts_required_first = t->round->annealing.has_prizes && salt & 2;
    team_memory *own = t->own;
    team_sync();
    FOR_SHARE(i, count)
    {
        const int row = own->waiting[i].row;
        const wm_site *site = site_of(t, row);
        const uint32_t mixed = (uint32_t)row * salt;
        const int32_t weight = bits_of(site->load[0] + (USES(t, WM_USES_PICKUPS) ? site->pickup[0] : 0));
        const int32_t key = order == PROFITABLE ? INT32_MAX - bits_of(site->prize) + (salt & 4 ? (weight - bits_of(1)) / 2 : 0) : order == LIGHT ? weight : order < RANDOM   ? (int32_t)((mixed ^ mixed >> 15) * 0x9E3779B1U >> 1)
                            : order < HEAVY  ? INT32_MAX - weight
                            : order < FAR    ? INT32_MAX - bits_of(site->remoteness)
                            : order < NEAR   ? bits_of(site->remoteness)
                            : order < NARROW ? bits_of(site->latest - site->earliest)
                            : order < EARLY  ? bits_of(WM_MAX(site->earliest, 0))
                                             : INT32_MAX - bits_of(WM_MAX(site->latest, 0));
        const int32_t late = puts_required_first && site->required == 0 ? 1 << 30 : 0;
        own->keys[i] = late | ((key & INT32_MAX) >> 1 & -MOST_WAITING) | i;
    }
    team_sync();
    for (int at = 0; at < count; at += LANES) { /* each one's rank is the number of lower keys */
        const ints keys = load_ints(own->keys + at, count - at);
        ints ranks = all_ints(0);
        for (int i = 0; i < count; i++)
            ranks += (keys > own->keys[i]) & 1;
        store_ints(own->ranks + at, ranks, count - at);
    }
    team_sync();
    FOR_SHARE(i, count)
    own->queue[own->ranks[i]] = own->waiting[i];
    team_sync();
}

/* Settles a draft that has gained stops. False if it is illegal. */
TEAM_FUNCTION bool confirm(trial *t, route *r, bool is_complete)
{
    return settle(t, r) && !(t->is_careful && is_complete && drive_exactly(t, r).cost == INFINITY);
}

/* After an insertion that proved illegal, whose stops have been taken out again. */
TEAM_FUNCTION bool go_back(trial *t, route *r, const trial *earlier)
{
    if (t->draft_count == earlier->draft_count)
        return settle(t, r);
    drop_drafts_since(t, earlier);
    t->change = earlier->change;
    return true;
}

TEAM_FUNCTION bool is_too_dear(const trial *t, float cost)
{
    return t->shortfall == 0 && t->change + cost > t->allowance;
}

/* The most that serving a stop or shipment may cost. */
TEAM_FUNCTION float worth_of(const trial *t, const wm_site *site)
{
    return site->required || t->is_eager || site->after != WM_NO_STOP ? WM_NO_WAY * 1e8F : site->prize;
}

/* The slow way to place a stop: tries the offers that rank after `refused`, in turn. `is_complete` says that the route
 * will then lack none of its shipment. */
TEAM_SUBROUTINE placing place_stop_after(trial *t, int row, uint64_t slots, offer refused, bool is_complete)
{
    for (int attempt = 0; slots; attempt++) {
        refused = cheapest_offer(t, row, slots, &refused);
        if (refused.cost > worth_of(t, site_of(t, row)))
            return NOT_PLACED;
        if (attempt > FREE_ATTEMPTS && is_too_dear(t, refused.cost))
            return GIVEN_UP;
        if (attempt >= FREE_ATTEMPTS)
            slots &= ~only(slot_of(refused.spot));
        const trial earlier = *t;
        route *r = put_in(t, slot_of(refused.spot), position_of(refused.spot), row);
        if (!r)
            return GIVEN_UP;
        if (confirm(t, r, is_complete))
            return PLACED;
        take_out(t, r, row);
        if (!go_back(t, r, &earlier))
            return GIVEN_UP;
    }
    return NOT_PLACED;
}

/* If it `blinks`, it passes over the best offer. */
TEAM_FUNCTION placing place_stop(trial *t, int row, uint64_t slots, bool blinks)
{
    const offer none = {-INFINITY, 0};
    if (t->is_careful || USES(t, WM_USES_BREAKS))
        return place_stop_after(t, row, slots, blinks ? cheapest_offer(t, row, slots, NULL) : none, true);
    const offer best = cheapest_offer(t, row, slots, NULL);
    if (best.cost > worth_of(t, site_of(t, row)))
        return NOT_PLACED;
    if (blinks)
        return place_stop_after(t, row, slots, best, true);
    if (is_too_dear(t, best.cost))
        return GIVEN_UP;
    route *r = put_in(t, slot_of(best.spot), position_of(best.spot), row);
    if (r && settle(t, r))
        return PLACED;
    t->is_unsure = r != NULL;
    return GIVEN_UP;
}

/* The root and its first follower choose the route, and the others then find their places on it. */
TEAM_SUBROUTINE placing place_shipment(trial *t, int root, uint64_t slots, bool blinks)
{
    const int second = site_of(t, root)->next_in_shipment, third = site_of(t, second)->next_in_shipment;
    const offer none = {-INFINITY, 0};
    pair_offer best = {-INFINITY, 0, 0};
    for (int attempt = 0; slots; attempt++) {
        best = cheapest_pair_offer(t, root, second, slots, best);
        if (best.cost > worth_of(t, site_of(t, root)))
            return NOT_PLACED;
        if (attempt > FREE_ATTEMPTS && is_too_dear(t, best.cost))
            return GIVEN_UP;
        if (blinks && attempt == 0)
            continue;
        const trial earlier = *t;
        const int slot = slot_of(best.spot);
        route *r = put_in(t, slot, position_of(best.spot), root);
        if (!r)
            return GIVEN_UP;
        put_in(t, slot, best.second_gap + 1, second);
        placing outcome = confirm(t, r, third == WM_NO_STOP) ? PLACED : NOT_PLACED;
        int next = third;
        while (outcome == PLACED && next != WM_NO_STOP) {
            const int later = site_of(t, next)->next_in_shipment;
            outcome = place_stop_after(t, next, only(slot), none, later == WM_NO_STOP);
            next = outcome == PLACED ? later : next;
        }
        if (outcome != NOT_PLACED)
            return outcome;
        if (attempt >= FREE_ATTEMPTS || third != WM_NO_STOP) /* it is the route that a large shipment does not suit */
            slots &= ~only(slot);
        for (int row = root; row != next; row = site_of(t, row)->next_in_shipment)
            take_out(t, r, row);
        if (!go_back(t, r, &earlier))
            return GIVEN_UP;
    }
    return NOT_PLACED;
}

/* False as soon as the trial is sure to be rejected, which assumes that no insertion lowers the cost. */
TEAM_FUNCTION bool recreate(trial *t)
{
    form_queue(t);
    const int blink_at = t->round->annealing.is_building ? -1 : random_below(t, (int)PAR(8));
    const int eagerness = t->round->annealing.has_prizes ? random_below(t, 4) : 0;
    const int eager_count = t->round->annealing.is_building ? 1 : t->opens_route ? 1 + eagerness : eagerness == 0 ? 0 : eagerness == 1 ? 1 : eagerness == 2 ? 3 : (int)PAR(11);
    for (int i = 0; i < t->waiting_count; i++) {
        t->is_eager = i < eager_count;
        const waiting_stop next = t->own->queue[i];
        const wm_site *site = site_of(t, next.row);
        const bool is_tied = USES(t, WM_USES_SHIPMENTS) && next.slot != ANY_SLOT;
        const uint64_t wanted = t->opens_route && i == 0 ? t->shared->empty : ~(uint64_t)0;
        const uint64_t slots = is_tied ? only(next.slot) : slots_with_room(t, site->load[0]) & wanted;
        const placing outcome = USES(t, WM_USES_SHIPMENTS) && !is_tied && site->followers > 0
                                    ? place_shipment(t, next.row, slots, i == blink_at)
                                    : place_stop(t, next.row, slots, i == blink_at);
        if (outcome == GIVEN_UP || (outcome == NOT_PLACED && is_tied))
            return false;
        if (outcome == NOT_PLACED) {
            count_unserved(t, next.row, 1);
            BY_LEADER(t->own->waiting[t->left_count] = next);
            t->left_count++;
        }
        if (is_doomed(t))
            return false;
    }
    return true;
}
