/* The lightest 1-tree over all pairs of vertices. Only its weight is a bound on every tour. */
#pragma once

#include "compute/problems/tsp/nearest.h"

enum { WM_NEAR_EDGES = 6 };

typedef struct {
    wm_nearest *nearest;
    const int64_t *penalty;
    int64_t bound;
    wm_edge *edges; /* the spanning tree's, and then the hub's; the fixed ones are left out */
    int edge_count;

    wm_near (*near)[WM_NEAR_EDGES]; /* each vertex's lightest edges, but for the hub's */
    int8_t *near_count;

    /* Boruvka's components, of every round: the graph's parts, and then those that they were merged into. */
    struct wm_component {
        int64_t lightest; /* of the edges that leave it */
        int32_t parent;
    } * components;
    int64_t heaviest_spoke; /* of those in `edges` */

    int64_t *unseen; /* working memory */
    wm_edge *way_out;
    int32_t *sets;
} wm_full_tree;

wm_status wm_full_tree_open(wm_full_tree *tree, wm_nearest *nearest, wm_arena *arena, wm_error *err);

/* `penalty` must last as long as the tree is used. */
wm_status wm_full_tree_build(wm_full_tree *tree, wm_run *run, const int64_t *penalty, wm_error *err);

/* How much heavier the lightest 1-tree that has this edge is: its alpha-nearness. */
static inline int64_t wm_full_tree_alpha(const wm_full_tree *tree, wm_edge edge)
{
    const wm_graph *graph = tree->nearest->graph;
    const int64_t weight = edge.cost + tree->penalty[edge.u] + tree->penalty[edge.v];
    if (edge.v == graph->hub)
        return WM_MAX(weight - tree->heaviest_spoke, 0);
    /* The heaviest edge on a path of the tree is the heaviest on the way up to the ends' first common component. */
    int64_t replaced = INT64_MIN;
    for (int a = graph->part[edge.u], b = graph->part[edge.v]; a != b;) {
        const struct wm_component from = tree->components[a], to = tree->components[b];
        replaced = WM_MAX(replaced, WM_MAX(from.lightest, to.lightest));
        a = from.parent;
        b = to.parent;
    }
    return weight - replaced;
}
