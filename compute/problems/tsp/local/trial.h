/* One trial of Lin and Kernighan's search, in Helsgaun's steps of five cuts, for a team.
 *
 * The including file has defined the team, best_step(t, origin, path), and claim(counter, count), which adds atomically
 * among all teams and gives every member what was there. */
#pragma once

#include "compute/problems/tsp/local/paths.h"

enum { REPAIR_STEPS = 10, DESCENT_STEPS = 50 }; /* the most in a chain */

/* A kick's cuts are up to so many steps apart, along the lightest few choices. Walks this long repay their cost. */
enum { KICK_WALK = 100, WALKED_CHOICES = 5 };

/* The step's vertices, found again from its choices. */
TEAM_FUNCTION void list_ends(const trial *t, const origin *o, int tip, step s, int32_t *ends)
{
    ends[0] = o->anchor;
    ends[1] = tip;
    for (int cut = 1; cut < t->round->shapes[s.shape].cuts; cut++) {
        const int choice = (int)(s.choices >> CHOICE_BITS * (cut - 1) & ((1 << CHOICE_BITS) - 1));
        const int to = ends[2 * cut] = choices_of(t, tip)[choice / 2].vertex;
        tip = ends[2 * cut + 1] = edge_from(t, locate(t, to), choice % 2 ? o->way : -o->way).vertex;
    }
}

TEAM_FUNCTION void unlock_links(trial *t)
{
    FOR_SHARE(rank, t->count)
    t->pieces[rank].state = t->pieces[rank].state == LOCKED ? (uint8_t)FRESH : t->pieces[rank].state;
    team_sync();
}

/* Removes the edge that leaves `anchor` in the direction `way`, and chains steps until one shortens the tour. Returns
 * the gain; or 0, with the tour as it was. */
TEAM_FUNCTION int64_t chain(trial *t, int anchor, int way, int most_steps)
{
    const tour_edge first = edge_from(t, locate(t, anchor), way);
    path p = {first.weight, first.vertex};
    keep_pieces(t);
    for (int steps = 1; has_room(t) && may_go_on(t, &p); steps++) {
        const int at = locate(t, p.tip).at;
        const origin o = {anchor, at, wm_wrapped(at - locate(t, anchor).at, t->vertices) == 1 ? 1 : -1,
                          choices_of(t, anchor)->weight};
        const step s = best_step(t, &o, &p);
        if (!s.shape || (!s.closed && steps == most_steps))
            break;
        int32_t ends[2 * WM_MOST_CUTS] = {0};
        list_ends(t, &o, p.tip, s, ends);
        make_move(t, t->round->shapes + s.shape, ends, o.way, true);
        if (s.closed) {
            unlock_links(t);
            return s.gain;
        }
        p.gain = s.gain;
        p.tip = ends[2 * WM_MOST_CUTS - 1];
    }
    go_back(t);
    return 0;
}

/* Tries each fresh link from both ends, and those that this adds, until none is left or the tour is as long as the
 * frozen one, which most often means that it is the frozen one. Returns the new `gain`. */
TEAM_FUNCTION int64_t settle(trial *t, int64_t gain)
{
    while (gain != 0 && has_room(t)) {
        int64_t first = MOST_PIECES;
        FOR_SHARE(i, t->count)
        first = t->pieces[i].state == FRESH ? WM_MIN(first, i) : first;
        const int rank = (int)team_min(first);
        if (rank == MOST_PIECES)
            break;
        const int tail = t->round->tour.vertex[t->pieces[rank].last];
        const int head = t->round->tour.vertex[t->pieces[wm_wrapped(rank + 1, t->count)].first];
        team_sync();
        if (team_leads())
            t->pieces[rank].state = SETTLED;
        team_sync();
        int64_t gained = 0;
        for (int way = 1; way >= -1 && !gained; way -= 2)
            gained = chain(t, way > 0 ? tail : head, way, REPAIR_STEPS);
        gain += gained;
    }
    return gain;
}

/* The position of a removable leg at the vertex, or -1. */
TEAM_FUNCTION int free_leg_at(const trial *t, int vertex, int behind)
{
    const wm_cycle *tour = &t->round->tour;
    const int position = tour->position[vertex], first = wm_wrapped(position - behind, t->vertices);
    const int second = wm_wrapped(position - !behind, t->vertices);
    return tour->leg[first] != WM_FIXED_LEG ? first : tour->leg[second] != WM_FIXED_LEG ? second : -1;
}

/* Adds a leg to the `count` that are in order of position, unless it is -1 or among them. Returns the new count. */
TEAM_FUNCTION int add_leg(int *legs, int count, int leg)
{
    bool known = leg < 0;
    for (int i = 0; i < count; i++)
        known |= legs[i] == leg;
    if (known)
        return count;
    int at = count;
    for (; at > 0 && legs[at - 1] > leg; at--)
        legs[at] = legs[at - 1];
    legs[at] = leg;
    return count + 1;
}

/* Four legs along a random walk. Returns false if the walk found too few. */
TEAM_FUNCTION bool pick_legs(const trial *t, uint64_t *random, int *legs)
{
    int vertex = wm_random_below(random, t->vertices), count = 0;
    const int strides = 1 + wm_random_below(random, KICK_WALK);
    for (int tries = 0; count < WM_KICK_CUTS && tries < 16; tries++) {
        for (int i = 0; i < strides; i++) {
            const int pick = wm_random_below(random, WALKED_CHOICES);
            const wm_near *choice = choices_of(t, vertex) + pick;
            const int beside = wm_wrapped(t->round->tour.position[vertex] + (pick % 2 ? 1 : -1), t->vertices);
            vertex = choice->weight == WM_UNWANTED ? t->round->tour.vertex[beside] : choice->vertex;
        }
        count = add_leg(legs, count, free_leg_at(t, vertex, wm_random_below(random, 2)));
    }
    return count == WM_KICK_CUTS;
}

/* The longer leg at each of four vertices, or the other if that one is taken. Returns false if they are too few. */
TEAM_FUNCTION bool pick_long_legs(const trial *t, const int32_t *vertices, int *legs)
{
    const wm_cycle *tour = &t->round->tour;
    int count = 0;
    for (int i = 0; i < WM_KICK_CUTS; i++) {
        const int position = tour->position[vertices[i]], before = count;
        const int behind = tour->leg[wm_wrapped(position - 1, t->vertices)] > tour->leg[position];
        count = add_leg(legs, count, free_leg_at(t, vertices[i], behind));
        if (count == before)
            count = add_leg(legs, count, free_leg_at(t, vertices[i], !behind));
    }
    return count == WM_KICK_CUTS;
}

/* A double bridge, which no sequential move undoes at once, and which turns nothing round. Returns its gain. */
TEAM_FUNCTION int64_t kick(trial *t, int number)
{
    const wm_shape bridge = {.cuts = 4, .segments = {{7, 0, true}, {5, 6, true}, {3, 4, true}, {1, 2, true}}};
    const wm_cycle *tour = &t->round->tour;
    uint64_t seed = t->round->seed + (uint64_t)number, random = wm_random_next(&seed);
    int legs[WM_KICK_CUTS] = {0};
    if (t->round->kind == WM_AIMED_KICK ? !pick_long_legs(t, t->round->starts + number * WM_KICK_CUTS, legs)
                                        : !pick_legs(t, &random, legs))
        return 0;
    int32_t ends[2 * WM_KICK_CUTS];
    int64_t gain = 0;
    for (int i = 0; i < WM_KICK_CUTS; i++) {
        ends[2 * i] = tour->vertex[legs[i]];
        ends[2 * i + 1] = tour->vertex[wm_wrapped(legs[i] + 1, t->vertices)];
        gain += tour->leg[legs[i]];
    }
    gain -= make_move(t, &bridge, ends, 1, false);
    unlock_links(t);
    return gain;
}

/* The link after a piece. It is a leg of the frozen tour if its ends are the two of one leg. */
TEAM_FUNCTION wm_join join_after(const trial *t, int rank)
{
    const piece *tail = t->pieces + rank, *head = t->pieces + wm_wrapped(rank + 1, t->count);
    const wm_join join = {tail->link,
                          {wm_wrapped(2 * tail->last - (tail->step < 0), 2 * t->vertices),
                           wm_wrapped(2 * head->first - (head->step > 0), 2 * t->vertices)},
                          {t->round->tour.vertex[tail->last], t->round->tour.vertex[head->first]}};
    return join;
}

TEAM_FUNCTION void report_win(const trial *t, int number, int64_t gain)
{
    const wm_round *round = t->round;
    int64_t own = 0;
    FOR_SHARE(rank, t->count)
    {
        const wm_join join = join_after(t, rank);
        own += join.ends[0] / 2 != join.ends[1] / 2;
    }
    const int count = (int)team_sum(own);
    if (count == 0)
        return;
    const wm_winner winner = {gain, number, claim(&round->counts->joins, count), 0};
    wm_winner *slot = round->winners + claim(&round->counts->winners, 1);
    if (team_leads())
        *slot = winner;
    team_sync();
    FOR_SHARE(rank, t->count)
    {
        const wm_join join = join_after(t, rank);
        if (join.ends[0] / 2 != join.ends[1] / 2)
            round->joins[winner.first_join + team_add(&slot->join_count, 1)] = join;
    }
}

TEAM_FUNCTION void run_trial(const wm_round *round, int number, int team, piece_memory *memory)
{
    trial t = {round, memory, round->owners + (size_t)team * round->owner_pitch, round->space.vertices};
    start_pieces(&t);
    int64_t gain = 0;
    if (round->kind == WM_DESCENT) {
        for (int way = 1; way >= -1 && !gain; way -= 2)
            gain = chain(&t, round->starts[number], way, DESCENT_STEPS);
    } else {
        gain = settle(&t, kick(&t, number));
    }
    if (gain >= 0)
        report_win(&t, number, gain);
    drop_names(&t, 1);
}
