/* Growing a sequential move one cut at a time. The including file has defined the team. These functions are for one
 * member alone, so each may follow a different path. */
#pragma once

#include "compute/problems/tsp/local/pieces.h"

enum { CHOICE_BITS = 5 }; /* a vertex's choice, and which of that one's two edges is cut */

/* Where a move starts: its first cut is between `anchor` and the vertex at `at`, which follows it in direction `way`.
 */
typedef struct {
    int anchor, at, way;
    int64_t least_closing; /* no edge back to the anchor is likely to weigh less */
} origin;

/* Places count from the origin, and a cut has the number of the place before it. */
typedef struct {
    int64_t gain; /* with the edge back to the anchor left out */
    int32_t tip, tip_place;
    int32_t cuts[WM_MOST_CUTS - 2]; /* but for the first, and for the last of a full move */
    uint32_t choices;
    int32_t shape;
} path;

/* The best that a search of the paths from one origin came to. */
typedef struct {
    int64_t gain; /* with that edge, if `closed` */
    bool closed;  /* it shortens the tour; if not, it is a full move that leaves one cycle, to go on from */
    int32_t shape;
    uint32_t choices;
} step;

TEAM_FUNCTION const wm_near *choices_of(const trial *t, int vertex)
{
    return t->round->choices + (size_t)vertex * WM_CHOICES_EACH;
}

TEAM_FUNCTION int from_origin(const trial *t, const origin *o, place p)
{
    const int ahead = (p.at - o->at) * o->way;
    return ahead + (ahead < 0 ? t->vertices : 0);
}

/* Whether the tour lacks the edge from the path's tip to this place. */
TEAM_FUNCTION bool is_new_edge(const trial *t, const path *p, int to)
{
    const int apart = to > p->tip_place ? to - p->tip_place : p->tip_place - to;
    return (apart != 1) & (apart != t->vertices - 1);
}

/* Adds the tip's `choice`, which leads to `to`, and cuts the edge there that is `ahead` or behind. The path has `cuts`
 * cuts so far. Returns false if that edge is cut already, or the move could then never leave one cycle. */
TEAM_FUNCTION bool extend(const trial *t, const origin *o, const path *p, int cuts, int choice, place to, int ahead,
                          path *next)
{
    const wm_shape *shapes = t->round->shapes;
    const int at = from_origin(t, o, to), cut = at - 1 + ahead;
    int rank = 0, taken = (cut < 0) | (cut == t->vertices - 1);
    WM_UNROLL
    for (int i = 0; i < WM_MOST_CUTS - 2; i++) {
        rank += (i < cuts - 1) & (p->cuts[i] < cut);
        taken |= (i < cuts - 1) & (p->cuts[i] == cut);
        next->cuts[i] = i < cuts - 1 ? p->cuts[i] : cut;
    }
    next->shape = wm_shape_child(shapes + p->shape, rank, ahead);
    if (taken | (shapes[next->shape].cycles > WM_MOST_CUTS - cuts))
        return false;
    const tour_edge edge = edge_from(t, to, ahead ? o->way : -o->way);
    next->gain = p->gain - choices_of(t, p->tip)[choice].weight + edge.weight;
    next->tip = edge.vertex;
    next->tip_place = at - 1 + 2 * ahead;
    next->choices = p->choices | (uint32_t)(2 * choice + ahead) << CHOICE_BITS * (cuts - 1);
    return true;
}

TEAM_FUNCTION bool may_go_on(const trial *t, const path *p)
{
    return p->gain > choices_of(t, p->tip)->weight;
}

/* Makes the path, which has `cuts`, the `best` step if it shortens the tour, or is better to go on from. */
TEAM_FUNCTION void consider_path(const trial *t, const origin *o, const path *p, int cuts, step *best)
{
    if (cuts < WM_MOST_CUTS && t->round->shapes[p->shape].cycles != 1)
        return;
    const int64_t gain = p->gain > o->least_closing ? p->gain - weigh(t->round, p->tip, o->anchor) : 0;
    if (gain > 0 || (cuts == WM_MOST_CUTS && p->gain > best->gain && may_go_on(t, p))) {
        const step better = {gain > 0 ? gain : p->gain, gain > 0, p->shape, p->choices};
        *best = better;
    }
}
