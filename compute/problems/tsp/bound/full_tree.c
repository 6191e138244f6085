/* Boruvka's algorithm. A component's lightest outgoing edge is usually among its vertices' few nearest, which are
 * listed first. A vertex's other edges are searched only if one could be lighter than the component's best so far. */
#include "compute/problems/tsp/bound/full_tree.h"

#include "compute/problems/tsp/disjoint_sets.h"

#include <assert.h>

wm_status wm_full_tree_open(wm_full_tree *tree, wm_nearest *nearest, wm_arena *arena, wm_error *err)
{
    const int vertices = nearest->graph->space.vertices;
    *tree = (wm_full_tree){nearest};
    WM_TRY_ALLOC(arena, tree->edges, vertices, err);
    WM_TRY_ALLOC(arena, tree->near, vertices, err);
    WM_TRY_ALLOC(arena, tree->near_count, vertices, err);
    WM_TRY_ALLOC(arena, tree->components, 2 * vertices, err);
    WM_TRY_ALLOC(arena, tree->unseen, vertices, err);
    WM_TRY_ALLOC(arena, tree->way_out, vertices, err);
    WM_TRY_ALLOC(arena, tree->sets, vertices, err);
    return WM_OK;
}

static void list_near_edges(void *context, size_t batch, int thread)
{
    wm_full_tree *tree = context;
    const int end = WM_MIN((int)(batch + 1) * WM_VERTEX_BATCH, tree->nearest->graph->space.vertices);
    for (int v = (int)batch * WM_VERTEX_BATCH; v < end; v++) {
        const int count = wm_nearest_find(tree->nearest, v, INT64_MAX, WM_NEAR_EDGES, tree->near[v]);
        tree->near_count[v] = (int8_t)count;
        tree->unseen[v] = count == WM_NEAR_EDGES ? tree->near[v][count - 1].weight : INT64_MAX;
    }
}

static void propose(wm_full_tree *tree, struct wm_component *round, int v, wm_near edge)
{
    const int own = tree->nearest->label[v];
    if (edge.weight >= round[own].lightest)
        return;
    round[own].lightest = edge.weight;
    tree->way_out[own] = wm_edge_of(v, edge.vertex, edge.weight - tree->penalty[v] - tree->penalty[edge.vertex]);
}

static void find_ways_out(wm_full_tree *tree, wm_run *run, struct wm_component *round, int count)
{
    const int32_t *label = tree->nearest->label;
    const int hub = tree->nearest->graph->hub;
    bool refreshed = false;
    for (int c = 0; c < count; c++)
        round[c].lightest = INT64_MAX;
    for (int v = 0; v < hub; v++) {
        int i = 0;
        while (i < tree->near_count[v] && label[tree->near[v][i].vertex] == label[v])
            i++;
        if (i < tree->near_count[v])
            propose(tree, round, v, tree->near[v][i]);
    }
    for (int v = 0; v < hub && wm_loop_goes_on(run, (size_t)v); v++) {
        if (tree->unseen[v] >= round[label[v]].lightest)
            continue;
        if (!refreshed)
            wm_nearest_refresh(tree->nearest);
        refreshed = true;
        wm_near edge;
        if (wm_nearest_find(tree->nearest, v, round[label[v]].lightest, 1, &edge))
            propose(tree, round, v, edge);
        tree->unseen[v] = round[label[v]].lightest;
    }
}

/* Where weights tie, the ways out can form a cycle, all of one weight; any edge of it may be left out. Returns the
 * count of the next round's components, which start at `next`. */
static int merge(wm_full_tree *tree, struct wm_component *round, int count, int next)
{
    int32_t *label = tree->nearest->label;
    wm_sets_start(tree->sets, count);
    for (int c = 0; c < count; c++) {
        const wm_edge edge = tree->way_out[c];
        const int a = wm_sets_find(tree->sets, label[edge.u]), b = wm_sets_find(tree->sets, label[edge.v]);
        if (a == b)
            continue;
        tree->sets[WM_MAX(a, b)] = WM_MIN(a, b);
        tree->edges[tree->edge_count++] = edge;
        tree->bound += round[c].lightest;
    }
    int merged = 0;
    for (int c = 0; c < count; c++)
        round[c].parent = tree->sets[c] == c ? next + merged++ : round[tree->sets[c]].parent;
    for (int v = 0; v < tree->nearest->graph->hub; v++)
        label[v] = round[label[v]].parent - next;
    return merged;
}

static void add_spokes(wm_full_tree *tree)
{
    const wm_graph *graph = tree->nearest->graph;
    for (int spoke = 0, taken = -1; spoke < graph->need[graph->hub]; spoke++) {
        wm_near best = {INT64_MAX, -1};
        for (int v = 0; v < graph->hub; v++) {
            if (v == taken || !wm_graph_may_join(graph, v, graph->hub))
                continue;
            const int64_t weight = wm_graph_cost(graph, v, graph->hub) + tree->penalty[v];
            best = weight < best.weight ? (wm_near){weight, v} : best;
        }
        taken = best.vertex;
        assert(taken >= 0);
        tree->edges[tree->edge_count++] = wm_edge_of(taken, graph->hub, best.weight - tree->penalty[taken]);
        tree->heaviest_spoke = best.weight + tree->penalty[graph->hub];
        tree->bound += tree->heaviest_spoke;
    }
}

wm_status wm_full_tree_build(wm_full_tree *tree, wm_run *run, const int64_t *penalty, wm_error *err)
{
    wm_nearest *nearest = tree->nearest;
    const wm_graph *graph = nearest->graph;
    const int vertices = graph->space.vertices;
    tree->penalty = penalty;
    tree->bound = tree->edge_count = 0;
    for (int v = 0; v < vertices; v++) {
        nearest->penalty[v] = graph->need[v] ? penalty[v] : WM_UNWANTED;
        nearest->label[v] = graph->part[v];
        tree->bound -= graph->need[v] * penalty[v];
    }
    wm_nearest_refresh(nearest);
    WM_TRY(wm_nearest_loop(nearest, run, wm_nearest_s(nearest), list_near_edges, tree, err));

    for (int first = 0, count = graph->parts; count > 1 && !wm_run_stopping(run);) {
        struct wm_component *round = tree->components + first;
        find_ways_out(tree, run, round, count);
        first += count;
        count = wm_run_stopping(run) ? 0 : merge(tree, round, count, first);
    }
    if (wm_run_stopping(run))
        return wm_run_check_stop(run, err);
    add_spokes(tree);
    return WM_OK;
}
