/* From real distances, symmetric or not, to the whole symmetric costs that the search works on, and back. */
#include "compute/problems/tsp/search.h"

#include <math.h>
#include <string.h>

static const double EXACT_BELOW = 1e12;

static uint64_t gcd(uint64_t a, uint64_t b)
{
    while (b) {
        const uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* The greatest whole number that divides `factor` times every distance up to `longest`, or 0 if some are not whole. */
static uint64_t common_divisor(const wm_cities *cities, double longest, double factor)
{
    uint64_t divisor = 0;
    for (int from = 0; from < cities->count; from++) {
        for (int to = 0; to < cities->count; to++) {
            const double scaled = cities->distance[from][to] * factor;
            if (cities->distance[from][to] > longest)
                continue;
            if (fabs(scaled - rint(scaled)) > 1e-15 * scaled)
                return 0;
            divisor = gcd((uint64_t)rint(scaled), divisor);
        }
    }
    return divisor;
}

/* A length of which every distance is a multiple, or 0. Knowing one lets the search prune a whole step below the
 * incumbent; without that, instances full of ties, such as prices in cents, would never end. */
static long double find_step(const wm_cities *cities, double longest)
{
    double factor = 1;
    for (int decimals = 0; decimals <= 15 && longest * factor < EXACT_BELOW; decimals++) {
        const uint64_t divisor = common_divisor(cities, longest, factor);
        if (divisor)
            return (long double)divisor / factor;
        factor *= 10;
    }
    return 0;
}

static bool are_twins(const wm_cities *cities, int a, int b)
{
    const double(*d)[WM_MOST_CITIES] = cities->distance;
    for (int other = 0; other < cities->count; other++)
        if (other != a && other != b && (d[a][other] != d[b][other] || d[other][a] != d[other][b]))
            return false;
    return d[a][b] == d[b][a];
}

static void mark_twins(const wm_cities *cities, wm_graph *graph)
{
    for (int vertex = 0; vertex < graph->vertices; vertex++) {
        int first = 0;
        while (!are_twins(cities, first, vertex % cities->count))
            first++;
        graph->twin[vertex] = (int8_t)first;
    }
}

static void add_edge(wm_graph *graph, wm_node *root, int u, int v, int64_t cost)
{
    graph->edges[u][v] = cost << WM_EDGE_BITS | v << 6 | u;
    graph->edges[v][u] = cost << WM_EDGE_BITS | u << 6 | v;
    root->allowed[u] |= (wm_vertex_set)1 << v;
    root->allowed[v] |= (wm_vertex_set)1 << u;
}

/* Takes from each way out, then from each way in, the cost that all its edges have in common. */
static void reduce_costs(const wm_graph *graph, wm_node *root)
{
    for (int v = graph->vertices; v-- > 0;) {
        int64_t least = INT64_MAX;
        for (int u = 0; u < graph->vertices; u++)
            if ((root->allowed[v] & ~root->forced[v]) >> u & 1)
                least = WM_MIN(least, (graph->edges[v][u] >> WM_EDGE_BITS) + root->penalty[u]);
        root->penalty[v] = -least;
    }
}

int64_t wm_graph_build(const wm_cities *cities, const wm_tour *tour, wm_graph *graph, wm_node *root, long double *scale)
{
    const int n = cities->count, way_out = cities->symmetric ? 0 : n;
    const double length = wm_tour_length(cities, tour);
    const long double step = find_step(cities, length), unit_length = step > 0 ? step : 1;
    const long double unit = ldexpl(1, WM_COST_BITS - 2 - ilogbl(length / unit_length));
    memset(graph, 0, sizeof *graph);
    *root = (wm_node){.share = 1};
    graph->cities = n;
    graph->vertices = n + way_out;
    graph->unit = step > 0 ? (int64_t)unit : 0;
    *scale = unit / unit_length;
    mark_twins(cities, graph);

    for (int from = 0; from < n; from++) {
        for (int to = 0; to < n; to++) {
            const double distance = cities->distance[from][to];
            if (from != to && distance <= length)
                add_edge(graph, root, from + way_out, to,
                         (int64_t)((step > 0 ? rintl(distance / step) : distance) * unit));
        }
        if (way_out) {
            add_edge(graph, root, from, from + way_out, 0);
            root->forced[from] = (wm_vertex_set)1 << (from + way_out);
            root->forced[from + way_out] = (wm_vertex_set)1 << from;
        }
    }
    if (way_out)
        reduce_costs(graph, root);

    int64_t cost = 0;
    for (int i = 0; i < n; i++)
        cost += graph->edges[tour->order[i] + way_out][tour->order[(i + 1) % n]] >> WM_EDGE_BITS;
    return cost;
}

wm_tour wm_graph_tour(const wm_graph *graph, const wm_vertex_set *neighbours)
{
    const int way_out = graph->vertices - graph->cities;
    wm_tour tour = {{0}};
    wm_vertex_set visited = 1;
    for (int i = 1; i < graph->cities; i++) {
        tour.order[i] = __builtin_ctzll(neighbours[tour.order[i - 1] + way_out] & ~visited);
        visited |= (wm_vertex_set)1 << tour.order[i];
    }
    return tour;
}
