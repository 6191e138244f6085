#include "compute/problems/tsp/bound/movers.h"

#include "compute/problems/tsp/sets.h"

#include <stdlib.h>

/* How far from the rest a branch must lie, in its own vertices' mean stride, to be a cluster; and to be an island. */
static const double CLUSTER_APART = 0.2, ISLAND_APART = 0.7;

/* A node of the tree's hierarchy by single linkage: a part, or two nodes that an edge joins. */
typedef struct {
    int64_t height; /* the weight of that edge */
    double strides; /* of its vertices, added up */
    int32_t size, parent;
    int32_t cluster, island; /* the least movers that hold it */
} branch;

/* How much a vertex's lightest edges differ, which neither a toll nor a constant added to every edge can change. */
static double spread_at(const wm_full_tree *tree, int v)
{
    const wm_near *near = tree->near[v];
    int last = tree->near_count[v] - 1;
    while (last > 0 && near[last].weight - near[0].weight > WM_TOP_COST / 2)
        last--;
    return last > 0 ? (double)(near[last].weight - near[0].weight) : 0;
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Ties can make a spread nothing, and penalties can make it vast, so each is drawn towards a typical one. */
static void set_strides(const wm_full_tree *tree, wm_mover *movers)
{
    enum { SAMPLE = 255 };
    const wm_graph *graph = tree->nearest->graph;
    float sample[SAMPLE];
    int sampled = 0;
    for (int v = 0; v <= graph->hub; v++) {
        movers[v] = (wm_mover){tree->penalty[v], (float)spread_at(tree, v), 0, WM_NO_CLUSTER};
        if (movers[v].stride > 0 && (int64_t)sampled * (graph->hub + 1) <= (int64_t)v * SAMPLE)
            sample[sampled++] = movers[v].stride;
    }
    qsort(sample, (size_t)sampled, sizeof *sample, compare_floats);
    const float typical = sampled ? sample[sampled / 2] : (float)WM_MAX(graph->space.scale.unit, 1);
    for (int v = 0; v < graph->hub; v++)
        movers[v].stride = fminf(movers[v].stride, 1000 * typical) * 0.8F + typical * 0.2F;
}

/* Kruskal's order. Returns the count of branches; each comes before its parent. */
static int link_branches(const wm_full_tree *tree, wm_edge *sorted, int32_t *sets, branch *branches)
{
    const wm_graph *graph = tree->nearest->graph;
    const int joins = graph->parts - 1;
    for (int i = 0; i < joins; i++) {
        sorted[i] = tree->edges[i];
        sorted[i].cost += tree->penalty[sorted[i].u] + tree->penalty[sorted[i].v];
    }
    qsort(sorted, (size_t)joins, sizeof *sorted, wm_edges_compare);
    wm_sets_start(sets, graph->parts + joins);
    for (int i = 0, next = graph->parts; i < joins; i++, next++) {
        const int a = wm_sets_find(sets, graph->part[sorted[i].u]), b = wm_sets_find(sets, graph->part[sorted[i].v]);
        branches[next] =
            (branch){sorted[i].cost, branches[a].strides + branches[b].strides, branches[a].size + branches[b].size,
                     .cluster = WM_NO_CLUSTER, .island = WM_NO_CLUSTER};
        sets[a] = sets[b] = branches[a].parent = branches[b].parent = next;
    }
    return graph->parts + joins;
}

wm_status wm_movers_choose(const wm_full_tree *tree, wm_mover *movers, int *count, int32_t *islands, wm_arena *arena,
                           wm_error *err)
{
    const wm_graph *graph = tree->nearest->graph;
    wm_edge *sorted;
    int32_t *sets;
    branch *branches;
    WM_TRY_ALLOC(arena, sorted, graph->parts, err);
    WM_TRY_ALLOC(arena, sets, 2 * graph->parts, err);
    WM_TRY_ALLOC(arena, branches, 2 * graph->parts, err);
    set_strides(tree, movers);
    for (int part = 0; part < graph->parts; part++)
        branches[part] = (branch){0};
    for (int v = 0; v < graph->hub; v++) {
        branches[graph->part[v]].strides += movers[v].stride;
        branches[graph->part[v]].size++;
    }

    *count = graph->space.vertices;
    for (int i = link_branches(tree, sorted, sets, branches) - 2; i >= 0; i--) {
        branch *own = branches + i;
        const branch *parent = branches + own->parent;
        const double apart = i < graph->parts ? 0 : (double)(parent->height - own->height);
        own->cluster = parent->cluster;
        if (apart > CLUSTER_APART * own->strides / own->size) {
            movers[*count] = (wm_mover){0, (float)(apart / 2), 0, parent->cluster};
            own->cluster = (*count)++;
        }
        own->island = apart > ISLAND_APART * own->strides / own->size ? own->cluster : parent->island;
    }
    for (int v = 0; v < graph->hub; v++) {
        movers[v].cluster = branches[graph->part[v]].cluster;
        islands[v] = branches[graph->part[v]].island;
    }
    return WM_OK;
}
