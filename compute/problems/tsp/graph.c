#include "compute/problems/tsp/graph.h"

#include <string.h>

int wm_indices_compare(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

int wm_edges_compare(const void *a, const void *b)
{
    const wm_edge *x = a, *y = b;
    return x->cost != y->cost ? (x->cost > y->cost) - (x->cost < y->cost) : x->u != y->u ? x->u - y->u : x->v - y->v;
}

static wm_status place_cities(wm_graph *graph, wm_arena *arena, wm_error *err)
{
    const wm_cities *cities = graph->cities;
    wm_point *places;
    WM_TRY_ALLOC(arena, places, cities->count, err);
    for (int i = 0; i < cities->count; i++)
        places[i] = wm_metric_place(cities->metric, cities->written[i]);
    graph->space.places = places;
    return WM_OK;
}

static wm_status transpose(wm_graph *graph, wm_arena *arena, wm_error *err)
{
    enum { TILE = 32 };
    const size_t n = (size_t)graph->cities->count;
    double *transposed;
    WM_TRY_ALLOC(arena, transposed, n * n, err);
    for (size_t top = 0; top < n && wm_loop_goes_on(graph->cities->run, top); top += TILE)
        for (size_t column = 0; column < n; column++)
            for (size_t row = top; row < WM_MIN(top + TILE, n); row++)
                transposed[column * n + row] = graph->cities->matrix[row * n + column];
    graph->transposed = transposed;
    return WM_OK;
}

static void fix(wm_graph *graph, int u, int v)
{
    graph->fixed[graph->fixed_count++] = wm_edge_of(u, v, 0);
    graph->need[u]--;
    graph->need[v]--;
}

/* Off the hub, only a stop's two halves are joined, and the dummy's way in to a path's last city. */
static void fix_edges(wm_graph *graph)
{
    const wm_cities *cities = graph->cities;
    const int stops = wm_cities_stops(cities), way_out = graph->space.way_out, dummy = cities->count;
    memset(graph->need, 2, (size_t)graph->space.vertices);
    for (int stop = 0; stop < way_out; stop++)
        fix(graph, stop, stop + way_out);
    if (cities->start != WM_ANY_CITY)
        fix(graph, dummy + way_out, cities->start);
    if (cities->end != WM_ANY_CITY)
        fix(graph, cities->end + way_out, dummy);

    for (int v = 0; v < graph->hub; v++)
        graph->part[v] = v % stops;
    graph->parts = way_out && cities->end == WM_ANY_CITY ? stops : stops - 1;
    if (way_out && cities->end != WM_ANY_CITY)
        graph->part[dummy] = cities->end;
    graph->part[graph->hub] = graph->parts;
}

wm_status wm_graph_open(wm_graph *graph, const wm_cities *cities, wm_arena *arena, wm_error *err)
{
    const int stops = wm_cities_stops(cities), way_out = cities->symmetric ? 0 : stops, vertices = stops + way_out;
    *graph = (wm_graph){.space = {cities->count, vertices, way_out, cities->matrix, .metric = cities->metric},
                        .cities = cities,
                        .hub = vertices - 1};
    WM_TRY_ALLOC(arena, graph->fixed, way_out + 2, err);
    WM_TRY_ALLOC(arena, graph->need, vertices, err);
    WM_TRY_ALLOC(arena, graph->part, vertices, err);
    fix_edges(graph);
    if (!cities->matrix)
        return place_cities(graph, arena, err);
    return cities->symmetric ? WM_OK : transpose(graph, arena, err);
}

bool wm_graph_is_fixed(const wm_graph *graph, int u, int v)
{
    const wm_cities *cities = graph->cities;
    const int from = WM_MAX(u, v) - graph->space.way_out, to = WM_MIN(u, v), dummy = cities->count;
    if (cities->symmetric)
        return from == dummy && (to == cities->start || to == cities->end);
    return from == to || (from == dummy && to == cities->start) || (to == dummy && from == cities->end);
}

bool wm_graph_may_join(const wm_graph *graph, int u, int v)
{
    const int way_out = graph->space.way_out;
    return u != v && (!way_out || (u < way_out) != (v < way_out)) && graph->need[u] && graph->need[v] &&
           graph->part[u] != graph->part[v] && !wm_graph_is_fixed(graph, u, v);
}

int64_t wm_graph_cost(const wm_graph *graph, int u, int v)
{
    const wm_space *space = &graph->space;
    if (space->matrix || !wm_metric_on_globe(space->metric) || WM_MAX(u, v) == space->cities)
        return wm_space_cost(space, u, v);
    return wm_scaled_cost(&space->scale, wm_cities_leg(graph->cities, WM_MIN(u, v), WM_MAX(u, v)));
}

void wm_graph_cycle_of(const wm_graph *graph, const int32_t *order, int32_t *cycle)
{
    for (int i = 0; i < wm_cities_stops(graph->cities); i++) {
        const int stop = i < graph->cities->count ? order[i] : i;
        *cycle++ = stop;
        if (graph->space.way_out)
            *cycle++ = stop + graph->space.way_out;
    }
}

/* It starts after the hub, which for a path is the dummy. */
void wm_graph_order_of(const wm_graph *graph, const int32_t *cycle, int32_t *order)
{
    const wm_cities *cities = graph->cities;
    const int vertices = graph->space.vertices;
    int at = 0;
    while (cycle[at] != graph->hub)
        at++;
    const int after = cycle[(at + 1) % vertices], before = cycle[(at + vertices - 1) % vertices];
    const bool backwards = cities->symmetric ? after == cities->end || before == cities->start
                                             : after == graph->hub - graph->space.way_out;
    for (int i = 0; i < vertices; i++) {
        at = (at + (backwards ? vertices - 1 : 1)) % vertices;
        if (cycle[at] < cities->count)
            *order++ = cycle[at];
    }
}

void wm_graph_trace(const wm_graph *graph, const wm_edge *edges, int32_t *neighbours, int32_t *cycle)
{
    const int vertices = graph->space.vertices;
    memset(neighbours, -1, 2 * (size_t)vertices * sizeof *neighbours);
    for (const wm_edge *e = edges; e < edges + vertices; e++) {
        neighbours[2 * e->u + (neighbours[2 * e->u] >= 0)] = e->v;
        neighbours[2 * e->v + (neighbours[2 * e->v] >= 0)] = e->u;
    }
    for (int i = 0, at = 0, last = WM_MAX(neighbours[0], neighbours[1]); i < vertices; i++) {
        const int next = neighbours[2 * at] + neighbours[2 * at + 1] - last;
        cycle[i] = last = at;
        at = next;
    }
}
