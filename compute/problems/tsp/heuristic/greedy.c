#include "compute/problems/tsp/heuristic/greedy.h"

#include "compute/problems/tsp/disjoint_sets.h"
#include "compute/routing/random.h"

#include <stdlib.h>

enum { OFFERS_EACH = 4 };

typedef struct {
    int64_t alpha, weight;
    int32_t u, v;
} offer;

typedef struct {
    const wm_graph *graph;
    wm_edge *edges;
    offer *offers;
    int edge_count, offer_count;
    int32_t *sets;
    int8_t *degree;
    uint64_t *random; /* or NULL */
} paths;

static bool may_take(paths *p, int u, int v)
{
    return p->degree[u] < 2 && p->degree[v] < 2 && wm_sets_find(p->sets, u) != wm_sets_find(p->sets, v);
}

static void take(paths *p, int u, int v)
{
    p->edges[p->edge_count++] = wm_edge_of(u, v, 0);
    p->degree[u]++;
    p->degree[v]++;
    const int set = wm_sets_find(p->sets, v);
    p->sets[wm_sets_find(p->sets, u)] = set;
}

static int compare_offers(const void *a, const void *b)
{
    const offer *x = a, *y = b;
    if (x->alpha != y->alpha)
        return x->alpha < y->alpha ? -1 : 1;
    if (x->weight != y->weight)
        return x->weight < y->weight ? -1 : 1;
    return x->u != y->u ? x->u - y->u : x->v - y->v;
}

static void take_offers(paths *p)
{
    qsort(p->offers, (size_t)p->offer_count, sizeof *p->offers, compare_offers);
    for (const offer *o = p->offers; o < p->offers + p->offer_count; o++)
        if (may_take(p, o->u, o->v))
            take(p, o->u, o->v);
    p->offer_count = 0;
}

/* The hub comes first, since no search for near vertices finds it later. */
static void join_hub(paths *p, const int64_t *penalty)
{
    const int hub = p->graph->hub;
    while (p->degree[hub] < 2) {
        wm_near best = {INT64_MAX, 0};
        for (int v = 0; v < hub; v++) {
            if (!wm_graph_may_join(p->graph, v, hub) || !may_take(p, v, hub))
                continue;
            const int64_t weight = wm_graph_cost(p->graph, v, hub) + penalty[v];
            best = weight < best.weight ? (wm_near){weight, v} : best;
        }
        take(p, best.vertex, hub);
    }
}

/* An assignment of long cycles is nearly a tour. One of many short cycles, as nearly symmetric distances give, is not.
 */
static void take_assignment(paths *p, const int32_t *next)
{
    const int way_out = p->graph->space.way_out;
    int in_pairs = 0;
    for (int stop = 0; stop < way_out; stop++)
        in_pairs += next[stop] != WM_ANY_CITY && next[next[stop]] == stop;
    for (int stop = 0; stop < way_out && in_pairs < way_out / 8; stop++)
        if (next[stop] != WM_ANY_CITY && may_take(p, stop + way_out, next[stop]))
            take(p, stop + way_out, next[stop]);
}

static void offer_candidates(paths *p, const wm_bound_finder *bound)
{
    const wm_candidate_list *lists = bound->candidates.lists;
    for (int v = 0; v < p->graph->hub; v++)
        for (const wm_candidate *c = lists[v].items; c < lists[v].items + WM_MIN(lists[v].count, OFFERS_EACH); c++)
            if (v < c->vertex)
                p->offers[p->offer_count++] =
                    (offer){c->alpha, c->cost + bound->penalty[v] + bound->penalty[c->vertex], v, c->vertex};
}

/* A random share of the edge's cost. */
static int64_t noise(const paths *p, int u, int v)
{
    enum { LEVELS = 1024 };
    return p->random ? wm_graph_cost(p->graph, u, v) * wm_random_below(p->random, LEVELS) / LEVELS : 0;
}

static void offer_ends(paths *p, wm_run *run, wm_nearest *nearest, const int64_t *penalty)
{
    for (int v = 0; v <= p->graph->hub; v++) {
        nearest->penalty[v] = p->degree[v] < 2 ? penalty[v] : WM_UNWANTED;
        nearest->label[v] = wm_sets_find(p->sets, v);
    }
    wm_nearest_refresh(nearest);
    for (int v = 0; v < p->graph->hub && wm_loop_goes_on(run, (size_t)v); v++) {
        wm_near found[OFFERS_EACH];
        for (int i = wm_nearest_find(nearest, v, INT64_MAX, OFFERS_EACH, found); i-- > 0;)
            p->offers[p->offer_count++] =
                (offer){0, found[i].weight + noise(p, v, found[i].vertex), v, found[i].vertex};
    }
}

static wm_status build(wm_run *run, const wm_bound_finder *bound, uint64_t *random, int32_t *cycle, wm_error *err)
{
    const wm_graph *graph = bound->tree.nearest->graph;
    const int vertices = graph->space.vertices;
    paths p = {graph, .random = random};
    WM_TRY_ALLOC(&run->arena, p.edges, vertices, err);
    WM_TRY_ALLOC(&run->arena, p.offers, OFFERS_EACH * vertices, err);
    WM_TRY_ALLOC(&run->arena, p.sets, 2 * vertices, err);
    WM_TRY_ALLOC(&run->arena, p.degree, vertices, err);
    wm_sets_start(p.sets, vertices);
    for (int v = 0; v < vertices; v++)
        p.degree[v] = 0;
    for (int i = 0; i < graph->fixed_count; i++)
        take(&p, graph->fixed[i].u, graph->fixed[i].v);
    join_hub(&p, bound->penalty);
    take_assignment(&p, bound->assigned);
    offer_candidates(&p, bound);
    take_offers(&p);
    while (p.edge_count < vertices - 1) {
        WM_TRY(wm_run_yield(run, err));
        offer_ends(&p, run, bound->tree.nearest, bound->penalty);
        take_offers(&p);
    }
    int ends[2] = {0};
    for (int v = 0, found = 0; found < 2; v++)
        if (p.degree[v] < 2)
            ends[found++] = v;
    take(&p, ends[0], ends[1]);
    wm_graph_trace(graph, p.edges, p.sets, cycle);
    return WM_OK;
}

wm_status wm_greedy_cycle(wm_run *run, const wm_bound_finder *bound, uint64_t *random, int32_t *cycle, wm_error *err)
{
    const wm_run_mark mark = wm_run_take_mark(run);
    return wm_run_release(run, mark, build(run, bound, random, cycle, err), err);
}
