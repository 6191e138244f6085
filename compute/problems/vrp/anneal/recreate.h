/* The second half of a trial: puts the waiting stops back one by one, each where it costs least. */
#pragma once

#include "compute/problems/vrp/anneal/pair_offers.h"
#include "compute/problems/vrp/anneal/queue.h"

/* After so many offers for one stop or shipment have proved illegal, each route gets only one more chance. */
enum { FREE_ATTEMPTS = 4 };

/* One insertion in so many passes over the best offer, which Christiaens and Vanden Berghe call a blink. */
enum { BLINK_EVERY = 30 };

typedef enum { PLACED, NOT_PLACED, GIVEN_UP } placing;

/* Settles a draft that has gained stops. False if it is illegal. */
TEAM_FUNCTION bool confirm(trial *t, route *r, bool is_complete)
{
    return settle(t, r) && !(t->checks_exactly && is_complete && drive_exactly(t, r).cost == INFINITY);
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

/* Whether the trial will be rejected if it pays so much more. That assumes that no insertion lowers the cost, as one
 * that replaces a forbidden way does. */
TEAM_FUNCTION bool exceeds_allowance(const trial *t, float cost)
{
    const bool may_mend = USES(t, WM_USES_MATRIX) && t->round->tables.has_forbidden_ways;
    return t->shortfall == 0 && t->change + cost > t->allowance && !may_mend;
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
        if (attempt > FREE_ATTEMPTS && exceeds_allowance(t, refused.cost))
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

TEAM_FUNCTION placing place_stop(trial *t, int row, uint64_t slots, bool blinks)
{
    const offer none = {-INFINITY, 0};
    if (t->checks_exactly || USES(t, WM_USES_BREAKS))
        return place_stop_after(t, row, slots, blinks ? cheapest_offer(t, row, slots, NULL) : none, true);
    const offer best = cheapest_offer(t, row, slots, NULL);
    if (best.cost > worth_of(t, site_of(t, row)))
        return NOT_PLACED;
    if (blinks)
        return place_stop_after(t, row, slots, best, true);
    if (exceeds_allowance(t, best.cost))
        return GIVEN_UP;
    route *r = put_in(t, slot_of(best.spot), position_of(best.spot), row);
    if (r && settle(t, r))
        return PLACED;
    t->was_misjudged = r != NULL;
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
        if (attempt > FREE_ATTEMPTS && exceeds_allowance(t, best.cost))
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

/* How many stops at the head of the queue are served even at a loss. */
TEAM_FUNCTION int choose_eager_count(trial *t)
{
    if (!t->round->annealing.has_prizes)
        return 0;
    const int draw = random_below(t, 4);
    return t->opens_route || t->round->annealing.is_building ? 1 + draw : draw < 3 ? (1 << draw) - 1 : MOST_WAITING;
}

/* False as soon as the trial is sure to be rejected. */
TEAM_FUNCTION bool recreate(trial *t)
{
    form_queue(t);
    const int blink_at = t->round->annealing.is_building ? -1 : random_below(t, BLINK_EVERY);
    const int eager_count = choose_eager_count(t);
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
            BY_LEADER ()
                t->own->waiting[t->left_count] = next;
            t->left_count++;
        }
        if (t->shortfall > 0 || exceeds_allowance(t, 0))
            return false;
    }
    return !is_rejected(t);
}
