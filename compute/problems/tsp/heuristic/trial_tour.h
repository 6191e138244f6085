/* A trial's private tour, for a team. It is a short list of pieces, each a run of the frozen tour, forwards or
 * backwards. So a move takes time in proportion to the pieces and not to the cities, and to undo it is to go back to an
 * earlier list.
 *
 * To find a vertex, its frozen position gives the `name` of its piece, which never changes when pieces are reordered,
 * and the name gives the piece's `rank` in the list. A link is the edge from one piece to the next.
 *
 * The including file has defined the team, MOST_PIECES, and team_fill(bytes, value, count). */
#pragma once

#include "compute/problems/tsp/heuristic/round.h"

/* FRESH: yet to be tried as the start of a move. LOCKED: added by the present move, which may not remove it */
enum link_state { TRIED, FRESH, LOCKED };

typedef struct {
    int64_t link;                /* the weight from its last vertex to the next piece */
    int32_t first, last, offset; /* its frozen positions, and that of its first vertex in this tour */
    int8_t step;                 /* from `first` towards `last` */
    uint8_t name, state;
} piece;

/* What a team's members share. */
typedef struct {
    piece lists[3][MOST_PIECES];
    uint8_t rank[MOST_PIECES]; /* of each name, in the present list */
    struct {
        int32_t low, count;
        uint8_t from;
    } named[MOST_PIECES]; /* the positions that each name took from another */
} piece_memory;

/* Each member has its own copy. */
typedef struct {
    const wm_round *round;
    piece_memory *memory;
    uint8_t *owner; /* for each frozen position, its piece's name */
    int vertices;
    piece *pieces, *kept; /* the present list, and one to go back to */
    int count, kept_count;
} trial;

typedef struct {
    int position, rank;
    int at; /* in the trial's tour */
} place;

typedef struct {
    int64_t weight; /* WM_FIXED_LEG if it may not be removed */
    int vertex;
} tour_edge;

TEAM_FUNCTION int64_t weigh(const wm_round *round, int u, int v)
{
    return wm_leg_weight(&round->space, round->penalty, u, v);
}

TEAM_FUNCTION place locate(const trial *t, int vertex)
{
    const int position = t->round->tour.position[vertex], rank = t->memory->rank[t->owner[position]];
    const piece *p = t->pieces + rank;
    const place found = {position, rank, p->offset + (position - p->first) * p->step};
    return found;
}

/* The edge that leaves a place in the direction `way`, which is 1 or -1. */
TEAM_FUNCTION tour_edge edge_from(const trial *t, place from, int way)
{
    const wm_cycle *tour = &t->round->tour;
    const piece *p = t->pieces + from.rank;
    tour_edge edge;
    if (from.position != (way > 0 ? p->last : p->first)) {
        const int next = from.position + way * p->step;
        edge.weight = tour->leg[WM_MIN(from.position, next)];
        edge.vertex = tour->vertex[next];
        return edge;
    }
    const piece *beyond = t->pieces + wm_wrapped(from.rank + way, t->count), *linking = way > 0 ? p : beyond;
    edge.weight = linking->state == LOCKED ? WM_FIXED_LEG : linking->link;
    edge.vertex = tour->vertex[way > 0 ? beyond->first : beyond->last];
    return edge;
}

TEAM_FUNCTION void rank_pieces(const trial *t)
{
    team_sync();
    FOR_SHARE (rank, t->count)
        t->memory->rank[t->pieces[rank].name] = (uint8_t)rank;
    team_sync();
}

TEAM_FUNCTION void keep_pieces(trial *t)
{
    t->kept = t->pieces;
    t->kept_count = t->count;
}

TEAM_FUNCTION void start_pieces(trial *t)
{
    const piece whole = {t->round->tour.leg[t->vertices - 1], 0, t->vertices - 1, 0, 1, 0, TRIED};
    t->pieces = t->memory->lists[0];
    t->count = 1;
    if (team_leads())
        t->pieces[0] = whole;
    keep_pieces(t);
    rank_pieces(t);
}

TEAM_FUNCTION void drop_names(trial *t, int count)
{
    for (; t->count > count; t->count--) {
        team_sync();
        team_fill(t->owner + t->memory->named[t->count - 1].low, t->memory->named[t->count - 1].from,
                  t->memory->named[t->count - 1].count);
    }
    team_sync();
}

TEAM_FUNCTION void go_back(trial *t)
{
    if (t->pieces == t->kept)
        return;
    drop_names(t, t->kept_count);
    t->pieces = t->kept;
    rank_pieces(t);
}

/* Copies the part of the tour from one place to another, going in the direction `way`, so that it starts at `offset`.
 * Returns the count of its pieces. */
TEAM_FUNCTION int copy_segment(const trial *t, place from, place to, int way, int offset, piece *out)
{
    const bool goes_round = from.rank == to.rank && (to.at - from.at) * way < 0;
    const int count = 1 + (goes_round ? t->count : wm_wrapped((to.rank - from.rank) * way, t->count));
    FOR_SHARE (i, count) {
        const int rank = wm_wrapped(from.rank + i * way, t->count);
        const piece old = t->pieces[rank], *linking = t->pieces + wm_wrapped(rank - (way < 0), t->count);
        const int first = i == 0 ? from.position : way > 0 ? old.first : old.last;
        const int at = old.offset + (first - old.first) * old.step;
        const piece copy = {linking->link,
                            first,
                            i == count - 1 ? to.position
                            : way > 0      ? old.last
                                           : old.first,
                            offset + wm_wrapped((at - from.at) * way, t->vertices),
                            (int8_t)(old.step * way),
                            old.name,
                            linking->state};
        out[i] = copy;
    }
    return count;
}

/* Of the parts that a piece was cut into, the one with its middle keeps its name, so the fewest positions are renamed.
 */
TEAM_FUNCTION void name_part(const trial *t, piece *part, int *names)
{
    const int from = part->name, low = WM_MIN(part->first, part->last), high = WM_MAX(part->first, part->last);
    const piece *whole = t->pieces + t->memory->rank[from];
    const int middle = (whole->first + whole->last) / 2;
    if (low <= middle && middle <= high)
        return;
    const int name = (*names)++;
    team_fill(t->owner + low, (uint8_t)name, high - low + 1);
    team_sync();
    if (team_leads()) {
        part->name = (uint8_t)name;
        t->memory->named[name].low = low;
        t->memory->named[name].count = high - low + 1;
        t->memory->named[name].from = (uint8_t)from;
    }
}

TEAM_FUNCTION bool has_room(const trial *t)
{
    return t->count + WM_MOST_CUTS <= MOST_PIECES;
}

/* Cuts the tour between the pairs of `ends`, and joins its segments as the type says, seen in the direction `way`. The
 * new links are locked, but for one at the vertex ends[0] if the move is `open`. Returns their weight. */
TEAM_FUNCTION int64_t make_move(trial *t, const wm_move_type *type, const int32_t *ends, int way, bool open)
{
    piece *out = t->memory->lists[0];
    while (out == t->pieces || out == t->kept)
        out += MOST_PIECES;
    int64_t added = 0;
    int bounds[WM_MOST_CUTS + 1] = {0};
    for (int s = 0, offset = 0; s < type->cuts; s++) {
        const int tail = type->segments[s].to, head = type->segments[s + 1 < type->cuts ? s + 1 : 0].from;
        const int along = type->segments[s].forwards ? way : -way;
        const place from = locate(t, ends[type->segments[s].from]), to = locate(t, ends[tail]);
        const int64_t link = weigh(t->round, ends[tail], ends[head]);
        bounds[s + 1] = bounds[s] + copy_segment(t, from, to, along, offset, out + bounds[s]);
        offset += wm_wrapped((to.at - from.at) * along, t->vertices) + 1;
        added += link;
        team_sync();
        if (team_leads()) {
            out[bounds[s + 1] - 1].link = link;
            out[bounds[s + 1] - 1].state = open && (tail == 0 || head == 0) ? FRESH : LOCKED;
        }
    }
    team_sync();
    int names = t->count;
    for (int s = 0; s < type->cuts; s++) {
        name_part(t, out + bounds[s], &names);
        if (bounds[s + 1] - 1 > bounds[s])
            name_part(t, out + bounds[s + 1] - 1, &names);
    }
    t->pieces = out;
    t->count = names;
    rank_pieces(t);
    return added;
}
