/* The search's team on the CPU: one thread, with Prim's keys in vectors. */
#include "compute/cpu/simd.h"
#include "compute/problems/tsp/search.h"

#define TEAM_FUNCTION static inline
#define FOR_OWN_NODES(v, count) for (int v = 0; (v) < (count); (v)++)
#define NO_EDGE INT64_MAX
#define team_leads() true
#define team_sync() ((void)0)
#define team_sum(x) (x)
#define team_min(x) (x)
#define count_of(set) __builtin_popcountll(set)
#define first_of(set) __builtin_ctzll(set)

/* For each vertex, the lightest edge to it from the tree so far. */
typedef struct {
    int vectors;
    wm_ivec key[WM_VERTEX_SLOTS / WM_LANES], penalty[WM_VERTEX_SLOTS / WM_LANES];
} reach;

WM_INLINE void reach_start(reach *r, const int64_t *penalty, int vertices)
{
    r->vectors = WM_CEIL_DIV(vertices, WM_LANES);
    for (ptrdiff_t i = 0; i < r->vectors; i++) {
        r->key[i] = (wm_ivec){0} + NO_EDGE;
        r->penalty[i] = WM_IVEC_AT(penalty + i * WM_LANES) * (1 << WM_EDGE_BITS);
    }
}

WM_INLINE void reach_extend(reach *r, const int64_t *edges, int64_t penalty, wm_vertex_set to)
{
    for (ptrdiff_t i = 0; i < r->vectors; i++, to >>= WM_LANES) {
        const wm_ivec weight = WM_IVEC_AT(edges + i * WM_LANES) + r->penalty[i] + penalty * (1 << WM_EDGE_BITS);
        r->key[i] = wm_ivec_min_where(to, r->key[i], weight);
    }
}

WM_INLINE int64_t reach_least(const reach *r, wm_vertex_set among)
{
    wm_ivec least = (wm_ivec){0} + NO_EDGE;
    for (int i = 0; i < r->vectors; i++, among >>= WM_LANES)
        least = wm_ivec_min_where(among, least, r->key[i]);
    return wm_ivec_least(least);
}

#include "compute/problems/tsp/branch.h"

static void search(const wm_graph *graph, wm_node *stack, int budget, wm_findings *findings)
{
    _Alignas(WM_ALIGNMENT) wm_metric_row metric[WM_MOST_VERTICES];
    workspace w = {.metric = metric};
    search_task(graph, &w, stack, stack, budget, findings->incumbent, findings);
}

const wm_search_code WM_SIMD_NAME(wm_search) = {search};
