#include "compute/problems/tsp/bound/candidates.h"

typedef struct {
    wm_candidates *candidates;
    const wm_nearest *nearest;
    const wm_full_tree *tree;
} job;

wm_status wm_candidates_open(wm_candidates *candidates, int vertices, wm_arena *arena, wm_error *err)
{
    WM_TRY_ALLOC(arena, candidates->lists, vertices, err);
    WM_TRY_ALLOC(arena, candidates->spare, vertices, err);
    return WM_OK;
}

static int batch_end(const job *j, size_t batch)
{
    return WM_MIN((int)(batch + 1) * WM_VERTEX_BATCH, j->nearest->graph->space.vertices);
}

static void look_around(void *context, size_t batch, int thread)
{
    const job *j = context;
    for (int v = (int)batch * WM_VERTEX_BATCH; v < batch_end(j, batch); v++) {
        wm_candidate_list *list = j->candidates->lists + v;
        wm_near found[WM_MOST_DIRECTIONS];
        list->count = wm_nearest_around(j->nearest, v, found);
        for (int i = 0; i < list->count; i++)
            list->items[i] = (wm_candidate){.cost = found[i].weight, .vertex = found[i].vertex};
    }
}

wm_status wm_candidates_start(wm_candidates *candidates, wm_run *run, wm_nearest *nearest, wm_error *err)
{
    for (int v = 0; v < nearest->graph->space.vertices; v++) {
        nearest->penalty[v] = nearest->graph->need[v] ? 0 : WM_UNWANTED;
        nearest->label[v] = nearest->graph->part[v];
    }
    wm_nearest_refresh(nearest);
    return wm_nearest_loop(nearest, run, nearest->directions * wm_nearest_s(nearest), look_around,
                           &(job){candidates, nearest}, err);
}

static bool is_among(const wm_candidate_list *list, int count, int vertex)
{
    bool found = false;
    for (int i = 0; i < WM_MIN(count, list->count); i++)
        found |= list->items[i].vertex == vertex;
    return found;
}

static bool precedes(const wm_candidate *a, const wm_candidate *b)
{
    return a->alpha < b->alpha || (a->alpha == b->alpha && a->cost < b->cost);
}

static void insert(wm_candidate_list *list, wm_candidate item)
{
    if (list->count == WM_KEPT_CANDIDATES && !precedes(&item, list->items + list->count - 1))
        return;
    int at = list->count < WM_KEPT_CANDIDATES ? list->count++ : list->count - 1;
    for (; at > 0 && precedes(&item, list->items + at - 1); at--)
        list->items[at] = list->items[at - 1];
    list->items[at] = item;
}

static void consider(const wm_full_tree *tree, wm_candidate_list *list, int own, int other, int64_t cost)
{
    if (!is_among(list, list->count, other))
        insert(list, (wm_candidate){wm_full_tree_alpha(tree, wm_edge_of(own, other, cost)), cost, other});
}

static void rank_own_edges(void *context, size_t batch, int thread)
{
    const job *j = context;
    const wm_full_tree *tree = j->tree;
    const wm_graph *graph = j->nearest->graph;
    for (int v = (int)batch * WM_VERTEX_BATCH; v < batch_end(j, batch); v++) {
        const wm_candidate_list *old = j->candidates->lists + v;
        wm_candidate_list *list = j->candidates->spare + v;
        for (int i = 0; i < old->count; i++)
            consider(tree, list, v, old->items[i].vertex, old->items[i].cost);
        for (const wm_near *edge = tree->near[v]; edge < tree->near[v] + tree->near_count[v]; edge++)
            consider(tree, list, v, edge->vertex, edge->weight - tree->penalty[v] - tree->penalty[edge->vertex]);
        if (wm_graph_may_join(graph, v, graph->hub))
            consider(tree, list, v, graph->hub, wm_graph_cost(graph, v, graph->hub));
    }
}

wm_status wm_candidates_rank(wm_candidates *candidates, wm_run *run, const wm_full_tree *tree, wm_error *err)
{
    const wm_graph *graph = tree->nearest->graph;
    wm_candidate_list *lists = candidates->spare;
    for (int v = 0; v <= graph->hub; v++)
        lists[v].count = 0;
    for (const wm_edge *e = tree->edges; e < tree->edges + tree->edge_count; e++) {
        insert(lists + e->u, (wm_candidate){WM_TREE_ALPHA, e->cost, e->v});
        insert(lists + e->v, (wm_candidate){WM_TREE_ALPHA, e->cost, e->u});
    }
    WM_TRY(wm_nearest_loop(tree->nearest, run, 4e-7, rank_own_edges, &(job){candidates, tree->nearest, tree}, err));

    /* An edge that one end has found is offered to the other. */
    for (int v = 0; v <= graph->hub; v++)
        for (const wm_candidate *c = lists[v].items; c < lists[v].items + lists[v].count; c++)
            if (!is_among(lists + c->vertex, WM_KEPT_CANDIDATES, v))
                insert(lists + c->vertex, (wm_candidate){c->alpha, c->cost, v});
    candidates->spare = candidates->lists;
    candidates->lists = lists;
    return WM_OK;
}

int wm_candidates_edges(const wm_candidates *candidates, const wm_full_tree *tree, int most, wm_edge *edges)
{
    const wm_candidate_list *lists = candidates->lists;
    int count = 0;
    for (; count < tree->edge_count; count++)
        edges[count] = tree->edges[count];
    for (int v = 0; v <= tree->nearest->graph->hub; v++)
        for (const wm_candidate *c = lists[v].items; c < lists[v].items + WM_MIN(lists[v].count, most); c++)
            if (c->alpha != WM_TREE_ALPHA && (v < c->vertex || !is_among(lists + c->vertex, most, v)))
                edges[count++] = wm_edge_of(v, c->vertex, c->cost);
    return count;
}
