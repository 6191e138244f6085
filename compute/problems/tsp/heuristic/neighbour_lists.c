#include "compute/problems/tsp/heuristic/neighbour_lists.h"

#include <stdlib.h>

/* An edge is long if it outweighs the lightest candidate at one of its ends by this many of that end's step sizes. */
static const double LONG_EDGE_STEPS = 3;

/* An edge passes a nearer vertex if going by way of that vertex adds at most this share of the distance to it. */
static const double PASSING_DETOUR = 0.1;

enum { KICK_REACH = 8 }; /* a kick's next cut is at one of this many nearest ends of long edges */

typedef struct {
    const wm_bound_finder *bound;
    const wm_graph *graph;
    wm_nearest *nearest;
    wm_near *neighbours;
} lists;

/* Keeps v's list in order of weight. A full list takes no more. */
static void add(const lists *l, int v, int other)
{
    wm_near *list = l->neighbours + (size_t)v * WM_MOST_NEIGHBOURS;
    int at = 0;
    while (at < WM_MOST_NEIGHBOURS && list[at].weight != WM_UNWANTED && list[at].vertex != other)
        at++;
    if (at == WM_MOST_NEIGHBOURS || list[at].weight != WM_UNWANTED)
        return;
    const wm_near added = {wm_leg_weight(&l->graph->space, l->bound->penalty, v, other), other};
    for (; at > 0 && list[at - 1].weight > added.weight; at--)
        list[at] = list[at - 1];
    list[at] = added;
}

/* Where points stand in rows, as drilled holes do, a point's best candidates run along its row, past its neighbours.
 * A tour with such an edge could visit the point that it passes at no cost, so good tours hardly ever need one. */
static bool passes_nearer_candidate(const wm_graph *graph, const wm_candidate_list *list, const wm_candidate *c)
{
    if (graph->space.way_out || c->alpha <= 0)
        return false;
    for (const wm_candidate *via = list->items; via < c; via++) {
        if (via->cost == 0 || via->cost >= c->cost)
            continue;
        const int64_t detour = via->cost + wm_graph_cost(graph, via->vertex, c->vertex) - c->cost;
        if ((double)llabs(detour) <= PASSING_DETOUR * (double)via->cost)
            return true;
    }
    return false;
}

/* An asymmetric move has half as many ways to go on, so it is given more candidates. */
static void list_candidates(const lists *l, int v)
{
    const wm_candidate_list *list = l->bound->candidates.lists + v;
    for (int i = 0; i < WM_MOST_NEIGHBOURS; i++)
        l->neighbours[(size_t)v * WM_MOST_NEIGHBOURS + i] = (wm_near){WM_UNWANTED, 0};
    for (int i = 0, wanted = l->graph->space.way_out ? 7 : 5; i < list->count && wanted > 0; i++) {
        if (passes_nearer_candidate(l->graph, list, list->items + i))
            continue;
        add(l, v, list->items[i].vertex);
        wanted--;
    }
}

static bool is_long_at(const lists *l, int v, int64_t weight)
{
    const int64_t lightest = l->neighbours[(size_t)v * WM_MOST_NEIGHBOURS].weight;
    return (double)(weight - lightest) > LONG_EDGE_STEPS * l->bound->duals[v].step_size;
}

static double mark_long_edges(const lists *l, const int32_t *cycle, bool *ends_long_edge)
{
    const wm_graph *graph = l->graph;
    double cost = 0;
    for (int v = 0; v <= graph->hub; v++)
        ends_long_edge[v] = false;
    for (int i = 0; i <= graph->hub; i++) {
        const int u = cycle[i], v = cycle[i < graph->hub ? i + 1 : 0];
        if (wm_graph_is_fixed(graph, u, v))
            continue;
        const int64_t weight = wm_leg_weight(&graph->space, l->bound->penalty, u, v);
        if (is_long_at(l, u, weight) || is_long_at(l, v, weight)) {
            ends_long_edge[u] = ends_long_edge[v] = true;
            cost += (double)wm_space_cost(&graph->space, u, v);
        }
    }
    return cost;
}

static void search_among_long_ends(const wm_bound_finder *bound, const bool *ends_long_edge)
{
    wm_nearest *nearest = bound->tree.nearest;
    for (int v = 0; v <= nearest->graph->hub; v++) {
        nearest->penalty[v] = ends_long_edge[v] ? bound->penalty[v] : WM_UNWANTED;
        nearest->label[v] = nearest->graph->part[v];
    }
    wm_nearest_refresh(nearest);
}

/* These edges let a move visit the clusters in another order, by the same ways in and out. */
static void join_long_ends(const lists *l, wm_run *run, const bool *ends_long_edge)
{
    search_among_long_ends(l->bound, ends_long_edge);
    for (int v = 0; v < l->graph->hub && wm_loop_goes_on(run, (size_t)v); v++) {
        wm_near found[WM_MOST_NEIGHBOURS];
        const int count = wm_nearest_find(l->nearest, v, INT64_MAX, l->graph->space.way_out ? 5 : 4, found);
        for (int i = 0; i < count; i++)
            add(l, v, found[i].vertex);
    }
}

/* These let a move enter a cluster at a new place. The long edges divide the tour into paths, and each of their ends
 * is joined, both ways, to the nearest vertex of another path in each quadrant. */
static void join_other_paths(const lists *l, wm_run *run, const int32_t *cycle, const bool *ends_long_edge)
{
    const wm_graph *graph = l->graph;
    for (int i = 0, path = 0; i <= graph->hub; i++) {
        path += i > 0 && ends_long_edge[cycle[i - 1]] && ends_long_edge[cycle[i]];
        l->nearest->penalty[cycle[i]] = graph->need[cycle[i]] ? 0 : WM_UNWANTED;
        l->nearest->label[cycle[i]] = path;
    }
    wm_nearest_refresh(l->nearest);
    for (int v = 0; v < graph->hub && wm_loop_goes_on(run, (size_t)v); v++) {
        wm_near found[WM_MOST_DIRECTIONS];
        const int count = ends_long_edge[v] ? wm_nearest_around(l->nearest, v, found) : 0;
        for (int i = 0; i < count; i++) {
            add(l, v, found[i].vertex);
            add(l, found[i].vertex, v);
        }
    }
}

double wm_neighbour_lists_fill(wm_run *run, const wm_bound_finder *bound, const int32_t *cycle, wm_near *neighbours,
                               bool *ends_long_edge)
{
    const lists l = {bound, bound->tree.nearest->graph, bound->tree.nearest, neighbours};
    for (int v = 0; v <= l.graph->hub; v++)
        list_candidates(&l, v);
    const double long_cost = mark_long_edges(&l, cycle, ends_long_edge);
    join_long_ends(&l, run, ends_long_edge);
    if (!l.graph->space.way_out)
        join_other_paths(&l, run, cycle, ends_long_edge);
    return long_cost;
}

void wm_aim_kicks(const wm_bound_finder *bound, const bool *ends_long_edge, int kicks, uint64_t *random,
                  int32_t *scratch, int32_t *vertices)
{
    const wm_nearest *nearest = bound->tree.nearest;
    int ends = 0;
    for (int v = 0; v < nearest->graph->hub; v++)
        if (ends_long_edge[v])
            scratch[ends++] = v;
    search_among_long_ends(bound, ends_long_edge);
    for (int kick = 0; kick < kicks; kick++) {
        int v = scratch[wm_random_below(random, ends)];
        for (int cut = 0; cut < WM_KICK_CUTS; cut++) {
            wm_near found[KICK_REACH];
            const int count = wm_nearest_find(nearest, v, INT64_MAX, KICK_REACH, found);
            *vertices++ = v;
            v = count ? found[wm_random_below(random, count)].vertex : v;
        }
    }
}
