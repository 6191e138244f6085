/* The order in which a trial puts its waiting stops back. */
#pragma once

#include "compute/problems/vrp/anneal/trial.h"

/* Each order is named for the stops that it puts first. A random number picks the first order whose value it does not
 * exceed, so the gaps between the values are the orders' weights. */
enum {
    ANY_STOP = 4,
    HEAVIEST = ANY_STOP + 4,
    FARTHEST = HEAVIEST + 2,
    NEAREST = FARTHEST + 1,
    NARROWEST_WINDOW = NEAREST + 2,
    EARLIEST_OPENING,
    LATEST_CLOSING,

    /* For when there is no room for all. */
    LIGHTEST,
    HIGHEST_PRIZE,
};

TEAM_FUNCTION int choose_order(trial *t)
{
    if (t->round->annealing.has_prizes && (t->opens_route || one_time_in(t, 4)))
        return HIGHEST_PRIZE;
    if (t->shared->unserved_count > 0 && one_time_in(t, 4))
        return LIGHTEST;
    return 1 + random_below(t, USES(t, WM_USES_TIMES) ? LATEST_CLOSING : NEAREST);
}

/* The lowest goes first. A float's bits rank as it does, and are roughly its logarithm. */
TEAM_FUNCTION uint32_t key_of(const trial *t, int row, int order, uint32_t salt)
{
    const wm_site *site = site_of(t, row);
    const uint32_t mixed = (uint32_t)row * salt;
    const uint32_t weight = (uint32_t)bits_of(site->load[0] + (USES(t, WM_USES_PICKUPS) ? site->pickup[0] : 0));
    return order <= ANY_STOP           ? (mixed ^ mixed >> 15) * 0x9E3779B1U
           : order <= HEAVIEST         ? ~weight
           : order <= FARTHEST         ? ~(uint32_t)bits_of(site->remoteness)
           : order <= NEAREST          ? (uint32_t)bits_of(site->remoteness)
           : order <= NARROWEST_WINDOW ? (uint32_t)bits_of(site->latest - site->earliest)
           : order == EARLIEST_OPENING ? (uint32_t)bits_of(WM_MAX(site->earliest, 0))
           : order == LATEST_CLOSING   ? ~(uint32_t)bits_of(WM_MAX(site->latest, 0))
           : order == LIGHTEST         ? weight
                                       : INT32_MAX - (uint32_t)bits_of(site->prize) + (salt & 4 ? weight / 2 : 0);
}

/* Sorts `waiting` into `queue`. Half the time, optional stops go last. */
TEAM_FUNCTION void form_queue(trial *t)
{
    const int order = choose_order(t), count = t->waiting_count;
    const uint32_t salt = (uint32_t)wm_random_next(&t->random) | 1;
    const bool puts_required_first = t->round->annealing.has_prizes && salt & 2;
    team_memory *own = t->own;
    team_sync();
    FOR_SHARE (i, count) {
        const int row = own->waiting[i].row;
        const int32_t last = puts_required_first && site_of(t, row)->required == 0 ? 1 << 30 : 0;
        own->keys[i] = last | ((int32_t)(key_of(t, row, order, salt) >> 2) & -MOST_WAITING) | i; /* no two are equal */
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
    FOR_SHARE (i, count)
        own->queue[own->ranks[i]] = own->waiting[i];
    team_sync();
}
