/* One trial: a Lin-Kernighan move, or a kick and the moves that repair it. A move is a chain of steps, each of which is
 * a sequential 5-opt move, as in Helsgaun's LKH. Read it from the end: run_trial, repair, lin_kernighan, and then the
 * including file's best_step, which searches with `extend` and `consider_move`.
 *
 * It is written for a team (compute/routing/team_cpu.h). The including file has defined the team, and
 * claim(counter, count), which adds atomically among all teams and gives every member the old value. */
#pragma once

#include "compute/problems/tsp/heuristic/trial_tour.h"

enum { CHOICE_BITS = 5 }; /* a choice says which neighbour is joined, and which of that one's two edges is cut */

/* Where a move starts: its first cut is between `fixed_end` and the vertex at `at`, which follows it in direction
 * `way`. */
typedef struct {
    int fixed_end, at, way;
    int64_t least_closing; /* no edge back to the fixed end is likely to weigh less */
} origin;

/* A sequential move that is not yet closed. Its free end, `free_end`, would be joined to the fixed end to close it.
 * Places count along the tour from the origin, and a cut has the number of the place before it. */
typedef struct {
    int64_t gain; /* with the edge back to the fixed end left out */
    int32_t free_end, free_end_place;
    int32_t cuts[WM_MOST_CUTS - 2]; /* but for the first, and for the last of a full move */
    uint32_t choices;
    int32_t type;
} partial_move;

/* The result of a search from one origin: a move that shortens the tour, or else the best 5-opt move to go on from. */
typedef struct {
    int64_t gain; /* with that edge, if `closed` */
    bool closed;  /* it shortens the tour; if not, it is a full move that leaves one cycle, to go on from */
    int32_t type;
    uint32_t choices;
} step;

TEAM_FUNCTION const wm_near *neighbours_of(const trial *t, int vertex)
{
    return t->round->neighbours + (size_t)vertex * WM_MOST_NEIGHBOURS;
}

TEAM_FUNCTION int from_origin(const trial *t, const origin *o, place p)
{
    const int ahead = (p.at - o->at) * o->way;
    return ahead + (ahead < 0 ? t->vertices : 0);
}

/* Whether the tour lacks the edge from the partial move's free end to this place. */
TEAM_FUNCTION bool is_new_edge(const trial *t, const partial_move *p, int to)
{
    const int apart = to > p->free_end_place ? to - p->free_end_place : p->free_end_place - to;
    return (apart != 1) & (apart != t->vertices - 1);
}

/* Adds the edge from the free end to its neighbour number `choice`, which is at `to`, and cuts the tour edge `ahead` of
 * or behind that. The move has `cuts` cuts so far. Returns false if that edge is cut already, or if the move could then
 * never leave one cycle. */
TEAM_FUNCTION bool extend(const trial *t, const origin *o, const partial_move *p, int cuts, int choice, place to,
                          int ahead, partial_move *next)
{
    const wm_move_type *move_types = t->round->move_types;
    const int at = from_origin(t, o, to), cut = at - 1 + ahead;
    int rank = 0, taken = (cut < 0) | (cut == t->vertices - 1);
    WM_UNROLL
    for (int i = 0; i < WM_MOST_CUTS - 2; i++) {
        rank += (i < cuts - 1) & (p->cuts[i] < cut);
        taken |= (i < cuts - 1) & (p->cuts[i] == cut);
        next->cuts[i] = i < cuts - 1 ? p->cuts[i] : cut;
    }
    next->type = wm_move_type_child(move_types + p->type, rank, ahead);
    if (taken | (move_types[next->type].cycles > WM_MOST_CUTS - cuts))
        return false;
    const tour_edge edge = edge_from(t, to, ahead ? o->way : -o->way);
    next->gain = p->gain - neighbours_of(t, p->free_end)[choice].weight + edge.weight;
    next->free_end = edge.vertex;
    next->free_end_place = at - 1 + 2 * ahead;
    next->choices = p->choices | (uint32_t)(2 * choice + ahead) << CHOICE_BITS * (cuts - 1);
    return true;
}

TEAM_FUNCTION bool may_go_on(const trial *t, const partial_move *p)
{
    return p->gain > neighbours_of(t, p->free_end)->weight;
}

/* Makes the partial move, which has `cuts`, the `best` step if it shortens the tour, or is better to go on from. */
TEAM_FUNCTION void consider_move(const trial *t, const origin *o, const partial_move *p, int cuts, step *best)
{
    if (cuts < WM_MOST_CUTS && t->round->move_types[p->type].cycles != 1)
        return;
    const int64_t gain = p->gain > o->least_closing ? p->gain - weigh(t->round, p->free_end, o->fixed_end) : 0;
    if (gain > 0 || (cuts == WM_MOST_CUTS && p->gain > best->gain && may_go_on(t, p))) {
        const step better = {gain > 0 ? gain : p->gain, gain > 0, p->type, p->choices};
        *best = better;
    }
}

/* Searches the ways to extend `p`, which has one cut, to at most five. Each device defines it. The functions above are
 * for one member of the team alone, so on a GPU each lane can follow a different partial move. */
TEAM_FUNCTION step best_step(const trial *t, const origin *o, const partial_move *p);

enum { REPAIR_STEPS = 10, DESCENT_STEPS = 50 }; /* the most in a chain */

/* A random kick's cuts are up to KICK_WALK steps apart, on a walk among each vertex's first WALKED_NEIGHBOURS
 * neighbours. */
enum { KICK_WALK = 100, WALKED_NEIGHBOURS = 5 };

/* The step's vertices, found again from its choices. */
TEAM_FUNCTION void list_ends(const trial *t, const origin *o, int free_end, step s, int32_t *ends)
{
    ends[0] = o->fixed_end;
    ends[1] = free_end;
    for (int cut = 1; cut < t->round->move_types[s.type].cuts; cut++) {
        const int choice = (int)(s.choices >> CHOICE_BITS * (cut - 1) & ((1 << CHOICE_BITS) - 1));
        const int to = ends[2 * cut] = neighbours_of(t, free_end)[choice / 2].vertex;
        free_end = ends[2 * cut + 1] = edge_from(t, locate(t, to), choice % 2 ? o->way : -o->way).vertex;
    }
}

TEAM_FUNCTION void unlock_links(trial *t)
{
    FOR_SHARE (rank, t->count)
        t->pieces[rank].state = t->pieces[rank].state == LOCKED ? (uint8_t)FRESH : t->pieces[rank].state;
    team_sync();
}

/* Removes the edge that leaves `fixed_end` in the direction `way`, and chains steps until one shortens the tour.
 * Returns the gain; or 0, with the tour as it was. */
TEAM_FUNCTION int64_t lin_kernighan(trial *t, int fixed_end, int way, int most_steps)
{
    const tour_edge first = edge_from(t, locate(t, fixed_end), way);
    partial_move p = {first.weight, first.vertex};
    keep_pieces(t);
    for (int steps = 1; has_room(t) && may_go_on(t, &p); steps++) {
        const int at = locate(t, p.free_end).at;
        const origin o = {fixed_end, at, wm_wrapped(at - locate(t, fixed_end).at, t->vertices) == 1 ? 1 : -1,
                          neighbours_of(t, fixed_end)->weight};
        const step s = best_step(t, &o, &p);
        if (!s.type || (!s.closed && steps == most_steps))
            break;
        int32_t ends[2 * WM_MOST_CUTS] = {0};
        list_ends(t, &o, p.free_end, s, ends);
        make_move(t, t->round->move_types + s.type, ends, o.way, true);
        if (s.closed) {
            unlock_links(t);
            return s.gain;
        }
        p.gain = s.gain;
        p.free_end = ends[2 * WM_MOST_CUTS - 1];
    }
    go_back(t);
    return 0;
}

/* Repairs a kick. It starts a move from each end of each fresh link, and of the links that those moves add. It stops
 * when none is left, or when the gain is 0, which nearly always means that the kick has been undone. Returns the new
 * `gain`. */
TEAM_FUNCTION int64_t repair(trial *t, int64_t gain)
{
    while (gain != 0 && has_room(t)) {
        int64_t first = MOST_PIECES;
        FOR_SHARE (i, t->count)
            first = t->pieces[i].state == FRESH ? WM_MIN(first, i) : first;
        const int rank = (int)team_min(first);
        if (rank == MOST_PIECES)
            break;
        const int tail = t->round->tour.vertex[t->pieces[rank].last];
        const int head = t->round->tour.vertex[t->pieces[wm_wrapped(rank + 1, t->count)].first];
        team_sync();
        if (team_leads())
            t->pieces[rank].state = TRIED;
        team_sync();
        int64_t gained = 0;
        for (int way = 1; way >= -1 && !gained; way -= 2)
            gained = lin_kernighan(t, way > 0 ? tail : head, way, REPAIR_STEPS);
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
            const int pick = wm_random_below(random, WALKED_NEIGHBOURS);
            const wm_near *choice = neighbours_of(t, vertex) + pick;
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

/* Makes a double bridge: the 4-opt move that reverses no segment, and that no sequential move can undo. Returns its
 * gain. */
TEAM_FUNCTION int64_t kick(trial *t, int number)
{
    const wm_move_type bridge = {.cuts = 4, .segments = {{7, 0, true}, {5, 6, true}, {3, 4, true}, {1, 2, true}}};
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
TEAM_FUNCTION wm_added_edge edge_after(const trial *t, int rank)
{
    const piece *tail = t->pieces + rank, *head = t->pieces + wm_wrapped(rank + 1, t->count);
    const wm_added_edge added = {tail->link,
                                 {wm_wrapped(2 * tail->last - (tail->step < 0), 2 * t->vertices),
                                  wm_wrapped(2 * head->first - (head->step > 0), 2 * t->vertices)},
                                 {t->round->tour.vertex[tail->last], t->round->tour.vertex[head->first]}};
    return added;
}

TEAM_FUNCTION void report_improvement(const trial *t, int number, int64_t gain)
{
    const wm_round *round = t->round;
    int64_t own = 0;
    FOR_SHARE (rank, t->count) {
        const wm_added_edge added = edge_after(t, rank);
        own += added.ends[0] / 2 != added.ends[1] / 2;
    }
    const int count = (int)team_sum(own);
    if (count == 0)
        return;
    const wm_improvement improvement = {gain, number, claim(&round->counts->added_edges, count), 0};
    wm_improvement *slot = round->improvements + claim(&round->counts->improvements, 1);
    if (team_leads())
        *slot = improvement;
    team_sync();
    FOR_SHARE (rank, t->count) {
        const wm_added_edge added = edge_after(t, rank);
        if (added.ends[0] / 2 != added.ends[1] / 2)
            round->added_edges[improvement.first_added + team_add(&slot->added_count, 1)] = added;
    }
}

TEAM_FUNCTION void run_trial(const wm_round *round, int number, int team, piece_memory *memory)
{
    trial t = {round, memory, round->owners + (size_t)team * round->owner_pitch, round->space.vertices};
    start_pieces(&t);
    int64_t gain = 0;
    if (round->kind == WM_DESCENT) {
        for (int way = 1; way >= -1 && !gain; way -= 2)
            gain = lin_kernighan(&t, round->starts[number], way, DESCENT_STEPS);
    } else {
        gain = repair(&t, kick(&t, number));
    }
    if (gain >= 0)
        report_improvement(&t, number, gain);
    drop_names(&t, 1);
}
