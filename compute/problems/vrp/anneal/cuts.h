/* Chooses the stops that a trial takes off the routes: strings of them, from the routes that pass near a random stop.
 * This follows Christiaens and Vanden Berghe, "Slack induction by string removals for vehicle routing problems" (2020).
 */
#pragma once

#include "compute/problems/vrp/anneal/trial.h"

enum {
    MEAN_REMOVED = 10,
    LONGEST_STRING = 10,
    MOST_SPARED = 4,    /* in the middle of a split string, unless that is all the route's other stops */
    LONG_ROUTE = 60,    /* from which it may give several strings */
    STRINGS_APART = 3,  /* at least, in such a route */
    MOST_TAKEN_UP = 12, /* of the unserved shipments; three times as many to open a route */
    LONGEST_DROPPED_ROUTE = 32,
};

/* Keeps the cuts in order. They may overlap. A trial that needs too many is given up later. */
TEAM_FUNCTION void add_cut(trial *t, int32_t from, int count)
{
    cut *cuts = t->own->cuts;
    int at = t->cut_count++;
    t->removed += count;
    if (at >= MOST_CUTS)
        return;
    BY_LEADER () {
        for (; at > 0 && cuts[at - 1].from > from; at--)
            cuts[at] = cuts[at - 1];
        cuts[at].from = from;
        cuts[at].to = from + count;
    }
}

/* Whether a cut comes within `margin` positions of the spot. */
TEAM_FUNCTION bool is_cut(const trial *t, int32_t spot, int margin)
{
    bool found = false;
    for (int i = 0; i < WM_MIN(t->cut_count, MOST_CUTS); i++)
        found |= (spot >= t->own->cuts[i].from - margin) & (spot < t->own->cuts[i].to + margin);
    return found;
}

/* Cuts stops in a row, and the rest of their shipments. Some trials leave the rest where a stop has no followers. */
TEAM_FUNCTION void cut_run(trial *t, int32_t from, int count, bool frees_leaves)
{
    add_cut(t, from, count);
    const int32_t *rows = rows_of(t, t->shared->routes + slot_of(from)) + position_of(from);
    for (int i = 0; USES(t, WM_USES_SHIPMENTS) && i < count && t->cut_count <= MOST_CUTS; i++) {
        const wm_site *site = site_of(t, rows[i]);
        if (frees_leaves && site->followers == 0)
            continue;
        for (int row = site->root; row != WM_NO_STOP; row = site_of(t, row)->next_in_shipment)
            if (!is_cut(t, *spot_of(t, row), 0))
                add_cut(t, *spot_of(t, row), 1);
    }
}

/* Cuts a string of up to `longest` stops round a spot. Half the time it is split, and spares some in its middle. */
TEAM_FUNCTION void cut_string(trial *t, int32_t spot, float longest, bool frees_leaves)
{
    const int position = position_of(spot), count = t->shared->routes[slot_of(spot)].count;
    const int length = 1 + (int)(random_share(t) * WM_MIN(longest, (float)count));
    int spared = 0;
    if (length > 1 && length < count && one_time_in(t, 2))
        spared = one_time_in(t, 5) ? count - length : 1 + random_below(t, WM_MIN(count - length, MOST_SPARED));
    const int span = length + spared, lowest = WM_MAX(position - span + 1, 1),
              highest = WM_MIN(position, count - span + 1);
    const int32_t from = spot_at(slot_of(spot), lowest + random_below(t, highest - lowest + 1));
    const int head = spared ? 1 + random_below(t, length - 1) : length;
    cut_run(t, from, head, frees_leaves);
    if (spared)
        cut_run(t, from + head + spared, length - head, frees_leaves);
}

TEAM_FUNCTION void add_waiting(trial *t, int row, int slot)
{
    const int at = t->waiting_count++;
    if (at < MOST_WAITING)
        BY_LEADER () {
            t->own->waiting[at].row = row;
            t->own->waiting[at].slot = slot;
        }
}

/* Gives an unserved shipment another chance. */
TEAM_FUNCTION void take_up(trial *t, int root)
{
    for (int i = 0; i < t->waiting_count; i++)
        if (t->own->waiting[i].row == root)
            return;
    add_waiting(t, root, ANY_SLOT);
    count_unserved(t, root, -1);
    for (int row = root; row != WM_NO_STOP; row = site_of(t, row)->next_in_shipment)
        t->removed++;
}

TEAM_FUNCTION int random_stop(trial *t)
{
    return t->round->order[t->group.first + random_below(t, t->group.count)];
}

/* Where the trial begins, and how many unserved shipments it may take up round there. */
typedef struct {
    int row, most_taken_up;
} seed;

TEAM_FUNCTION seed choose_seed(trial *t)
{
    const wm_annealing *annealing = &t->round->annealing;
    seed s = {random_stop(t), 0};
    if (t->shared->unserved_count == 0)
        return s;
    const int root = t->round->unserved[t->group.first + random_below(t, t->shared->unserved_count)];
    const bool tries_root = site_of(t, root)->required && one_time_in(t, 2);
    if (tries_root)
        take_up(t, root);
    t->opens_route = annealing->has_prizes && t->shared->empty && one_time_in(t, 20);
    if (t->opens_route || (tries_root && annealing->raises_urgency && one_time_in(t, 2)))
        s.row = root;
    s.most_taken_up = (1 + random_below(t, MOST_TAKEN_UP)) * (t->opens_route ? 3 : 1);
    return s;
}

/* Goes through the seed's neighbours, nearest first. If none of them is on a route, a string comes from anywhere. */
TEAM_FUNCTION void choose_cuts(trial *t)
{
    const wm_vrp_round *round = t->round;
    const seed s = choose_seed(t);
    float longest = WM_MIN((float)LONGEST_STRING, round->annealing.mean_stops);
    int strings = t->opens_route ? 1 : 1 + (int)(random_share(t) * (4 * MEAN_REMOVED / (1 + longest) - 1));
    const bool frees_leaves = USES(t, WM_USES_SHIPMENTS) && random_share(t) * round->annealing.mean_shipment >= 1.5F;
    if (USES(t, WM_USES_SHIPMENTS) && !frees_leaves)
        longest /= round->annealing.mean_shipment;
    bool drops_route = round->annealing.drops_routes && one_time_in(t, 32);
    const int each = round->tables.neighbours_each;
    const int32_t *neighbours = round->tables.neighbours + (size_t)s.row * (size_t)each;
    uint64_t ruined = 0;
    for (int i = -1; (strings > 0 || t->opens_route) && i < each + !(ruined || t->opens_route); i++) {
        const int row = i < 0 ? s.row : i < each ? neighbours[i] : random_stop(t);
        if ((unsigned)(round->rank[row] - t->group.first) >= (unsigned)t->group.count) /* it is in another group */
            continue;
        const int32_t spot = *spot_of(t, row);
        const int slot = slot_of(spot);
        if (slot == UNSERVED) {
            if (t->waiting_count < s.most_taken_up)
                take_up(t, site_of(t, row)->root);
            continue;
        }
        const int count = t->shared->routes[slot].count;
        if (strings == 0 || (ruined >> slot & 1 && (count < LONG_ROUTE || is_cut(t, spot, STRINGS_APART))))
            continue;
        if (drops_route && count <= LONGEST_DROPPED_ROUTE)
            add_cut(t, spot_at(slot, 1), count);
        else
            cut_string(t, spot, longest, frees_leaves);
        drops_route = false;
        ruined |= only(slot);
        strings--;
    }
}
