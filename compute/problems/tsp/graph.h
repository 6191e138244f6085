/* Every instance as a symmetric closed tour with integer costs, some of whose edges are fixed (must be in the tour).
 *
 * With symmetric distances there is a vertex for each stop. Otherwise each stop becomes two vertices joined by a fixed
 * edge (Jonker and Volgenant's transformation): the stop's own number is its way in, and that plus `way_out` is its way
 * out. A path's given ends have fixed edges to the dummy stop.
 *
 * A 1-tree is a spanning tree of all vertices but one, and two edges at that one. We call that special vertex the hub,
 * and its edges spokes. It is the last vertex. A penalty is Held and Karp's pi: a number added to each edge at a
 * vertex. */
#pragma once

#include "compute/problems/tsp/cities.h"

/* A key packs an edge's weight above its number, so that one comparison orders edges with no ties. These limits keep a
 * weight, which is a cost plus two penalties, within the key's upper bits. */
enum { WM_EDGE_BITS = 20, WM_MOST_EDGES = 1 << WM_EDGE_BITS };
#define WM_TOP_COST ((int64_t)1 << 42)
#define WM_LEAST_PENALTY (1 - WM_TOP_COST)
#define WM_MOST_PENALTY (WM_TOP_COST / 2 - 1)

/* Turns distances into costs, rounding down, so that a bound on costs is one on distances. It serves routes up to a
 * `reference` length, which cost less than WM_TOP_COST. A forbidden edge, or one longer than that, costs WM_TOP_COST.
 */
typedef struct {
    double reference;
    double step;  /* a length of which every distance is a multiple, or 0 */
    int64_t unit; /* its cost, or 0 */
    double limit, boost, factor, half;
} wm_cost_scale;

typedef struct {
    int32_t u, v; /* u is the lesser, so the hub is always v */
    int64_t cost;
} wm_edge;

/* An edge as one of its ends sees it. Its weight is its cost plus the penalties of both ends. */
typedef struct {
    int64_t weight;
    int32_t vertex;
} wm_near;

#define WM_UNWANTED (INT64_MAX / 4) /* as a penalty, it hides a vertex from searches; as a weight, it means no edge */

/* What a kernel needs to measure any edge. */
typedef struct {
    int cities, vertices;
    int way_out;          /* 0 with symmetric distances */
    const double *matrix; /* or NULL */
    const wm_point *places;
    wm_metric metric;
    wm_cost_scale scale;
} wm_space;

typedef struct {
    wm_space space;
    const wm_cities *cities;
    const double *transposed; /* of an asymmetric matrix */
    int hub;
    int fixed_count;
    wm_edge *fixed;
    int8_t *need;  /* for each vertex, 2 less its fixed edges */
    int32_t *part; /* for each vertex, its component under the fixed edges that are not at the hub; from 0 */
    int parts;     /* the hub is in none */
} wm_graph;

WM_SHARED int64_t wm_scaled_cost(const wm_cost_scale *scale, double distance)
{
    if (!(distance < scale->limit))
        return WM_TOP_COST;
    return (int64_t)(distance * scale->boost * scale->factor + scale->half) * WM_MAX(scale->unit, 1);
}

/* The cost of an edge that is not fixed. With asymmetric distances it must join a way in to a way out. On the globe it
 * is only near the cost that wm_graph_cost gives, so it may guide a search for tours, but never a bound. */
WM_SHARED int64_t wm_space_cost(const wm_space *space, int u, int v)
{
    const int from = WM_MAX(u, v) - space->way_out, to = WM_MIN(u, v);
    if (from == space->cities || to == space->cities)
        return 0;
    if (space->matrix)
        return wm_scaled_cost(&space->scale, space->matrix[(size_t)from * (size_t)space->cities + (size_t)to]);
    const wm_point a = space->places[u], b = space->places[v];
    const double distance = wm_metric_reach(space->metric, a.x - b.x, a.y - b.y, a.z - b.z);
    return wm_scaled_cost(&space->scale, wm_metric_round(space->metric, distance));
}

/* The lower bound from which a node cannot hold a tour that is usefully shorter than the incumbent, the best one known.
 */
WM_SHARED int64_t wm_cutoff(int64_t unit, int64_t incumbent)
{
    return unit ? incumbent - unit + 1 : incumbent - (incumbent >> 32);
}

WM_SHARED int64_t wm_penalty_within_range(int64_t penalty)
{
    return WM_MAX(WM_MIN(penalty, WM_MOST_PENALTY), WM_LEAST_PENALTY);
}

static inline wm_edge wm_edge_of(int a, int b, int64_t cost)
{
    const wm_edge edge = {WM_MIN(a, b), WM_MAX(a, b), cost};
    return edge;
}

/* For qsort: vertices or positions; and edges by cost, and then by their ends. */
int wm_indices_compare(const void *a, const void *b);
int wm_edges_compare(const void *a, const void *b);

/* For at least 5 cities. The graph has no scale of costs until it is given one. */
wm_status wm_graph_open(wm_graph *graph, const wm_cities *cities, wm_arena *arena, wm_error *err);

/* Whether a tour may have an edge between u and v that is not a fixed one. */
bool wm_graph_may_join(const wm_graph *graph, int u, int v);

/* The true cost of such an edge. */
int64_t wm_graph_cost(const wm_graph *graph, int u, int v);

/* The cities in a route's order as a cycle of vertices, and back. */
void wm_graph_cycle_of(const wm_graph *graph, const int32_t *order, int32_t *cycle);
void wm_graph_order_of(const wm_graph *graph, const int32_t *cycle, int32_t *order);

/* The cycle that `edges` form, one for each vertex. `neighbours` has room for two for each vertex. */
void wm_graph_trace(const wm_graph *graph, const wm_edge *edges, int32_t *neighbours, int32_t *cycle);

bool wm_graph_is_fixed(const wm_graph *graph, int u, int v);
