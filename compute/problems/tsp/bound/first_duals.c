#include "compute/problems/tsp/bound/first_duals.h"

#include "compute/problems/tsp/disjoint_sets.h"

#include <stdlib.h>

/* The assignment problem is solved by shortest augmenting paths. Its duals are feasible after every path, so the work
 * can be cut short on a large matrix. */
enum { NONE = WM_ANY_CITY };

static const double MOST_ENTRIES = 2e8; /* read while augmenting */

typedef struct {
    const wm_graph *graph;
    int stops;
    size_t rows_read;         /* while augmenting */
    int64_t *leave, *enter;   /* the duals */
    int32_t *next, *previous; /* the assignment so far */
    int64_t *row, *distance;
    int32_t *through, *columns;
} assignment;

static void read_row(assignment *a, int from)
{
    const wm_cost_scale scale = a->graph->space.scale;
    const wm_cities cities = *a->graph->cities;
    for (int to = 0; to < a->stops; to++)
        a->row[to] = to == from ? WM_TOP_COST : wm_scaled_cost(&scale, wm_cities_leg(&cities, from, to));
}

static void reduce(assignment *a, wm_run *run)
{
    for (int stop = 0; stop < a->stops; stop++) {
        a->enter[stop] = WM_TOP_COST;
        a->next[stop] = a->previous[stop] = NONE;
    }
    for (int from = 0; from < a->stops && wm_loop_goes_on(run, (size_t)from); from++) {
        read_row(a, from);
        int64_t least = WM_TOP_COST;
        for (int to = 0; to < a->stops; to++)
            least = WM_MIN(least, a->row[to]);
        for (int to = 0; to < a->stops; to++)
            a->enter[to] = WM_MIN(a->enter[to], a->row[to] - least);
        a->leave[from] = least;
    }
}

/* Dijkstra's algorithm from a stop that has no next one, to the nearest that has no previous one. `columns` holds those
 * settled, and then the rest. */
static void augment(assignment *a, wm_run *run, int start)
{
    for (int to = 0; to < a->stops; to++) {
        a->distance[to] = INT64_MAX;
        a->columns[to] = to;
    }
    int settled = 0, last = NONE;
    int64_t reached = 0;
    for (int from = start; from != NONE; from = a->previous[last]) {
        wm_loop_goes_on(run, a->rows_read++); /* a path is finished even if the run is stopping */
        read_row(a, from);
        int nearest = settled;
        int64_t least = INT64_MAX;
        for (int i = settled; i < a->stops; i++) {
            const int to = a->columns[i];
            const int64_t distance = reached + a->row[to] - a->leave[from] - a->enter[to];
            a->through[to] = distance < a->distance[to] ? from : a->through[to];
            a->distance[to] = WM_MIN(a->distance[to], distance);
            const int64_t rank = 2 * a->distance[to] + (a->previous[to] != NONE);
            nearest = rank < least ? i : nearest;
            least = WM_MIN(least, rank);
        }
        last = a->columns[nearest];
        a->columns[nearest] = a->columns[settled];
        a->columns[settled++] = last;
        reached = a->distance[last];
    }
    a->leave[start] += reached;
    for (int i = 0; i < settled - 1; i++) {
        const int to = a->columns[i];
        a->enter[to] -= reached - a->distance[to];
        a->leave[a->previous[to]] += reached - a->distance[to];
    }
    while (last != NONE) {
        const int from = a->previous[last] = a->through[last], freed = a->next[from];
        a->next[from] = last;
        last = freed;
    }
}

wm_status wm_assignment_penalties(wm_run *run, const wm_graph *graph, int64_t *penalty, int32_t *next, wm_error *err)
{
    const int stops = wm_cities_stops(graph->cities), way_out = graph->space.way_out;
    assignment a = {graph, stops, .next = next};
    int64_t **wide[] = {&a.leave, &a.enter, &a.row, &a.distance};
    int32_t **narrow[] = {&a.previous, &a.through, &a.columns};
    for (size_t i = 0; i < WM_COUNT(wide); i++)
        WM_TRY_ALLOC(&run->arena, *wide[i], stops, err);
    for (size_t i = 0; i < WM_COUNT(narrow); i++)
        WM_TRY_ALLOC(&run->arena, *narrow[i], stops, err);
    reduce(&a, run);
    for (int start = 0; start < stops && (double)a.rows_read * stops < MOST_ENTRIES && !wm_run_stopping(run); start++)
        augment(&a, run, start);
    if (wm_run_stopping(run))
        return wm_run_check_stop(run, err);

    for (int stop = 0; stop < stops; stop++) {
        const int64_t in = way_out ? a.enter[stop] : (a.enter[stop] + a.leave[stop]) / 2;
        penalty[stop + way_out] = wm_penalty_within_range(-a.leave[stop]);
        penalty[stop] = wm_penalty_within_range(-in);
    }
    return WM_OK;
}

/* A subtree is a cluster if the edge that joins it to the rest outweighs its own heaviest edge by the first of these
 * times its vertices' mean step size. With the second, it is a remote cluster. */
static const double CLUSTER_APART = 0.2, REMOTE_APART = 0.7;

/* A node of the single-linkage dendrogram: a part, or two nodes that a tree edge joins. */
typedef struct {
    int64_t height;    /* the weight of that edge */
    double step_sizes; /* of its vertices, added up */
    int32_t size, parent;
    int32_t cluster, remote_cluster; /* the smallest cluster, and the smallest remote one, that hold it */
} branch;

/* The range of the weights of a vertex's lightest edges. It measures the local scale in a way that a constant added to
 * all of the vertex's edges cannot change. */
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

/* A step size is mostly the vertex's own spread. Ties can make that 0, and huge distances can make it vast, so it is
 * capped and blended with the median. */
static void set_step_sizes(const wm_full_tree *tree, wm_dual *duals)
{
    enum { SAMPLE = 255 };
    const wm_graph *graph = tree->nearest->graph;
    float sample[SAMPLE];
    int sampled = 0;
    for (int v = 0; v <= graph->hub; v++) {
        duals[v] = (wm_dual){tree->penalty[v], (float)spread_at(tree, v), 0, WM_NO_CLUSTER};
        if (duals[v].step_size > 0 && (int64_t)sampled * (graph->hub + 1) <= (int64_t)v * SAMPLE)
            sample[sampled++] = duals[v].step_size;
    }
    qsort(sample, (size_t)sampled, sizeof *sample, compare_floats);
    const float typical = sampled ? sample[sampled / 2] : (float)WM_MAX(graph->space.scale.unit, 1);
    for (int v = 0; v < graph->hub; v++)
        duals[v].step_size = fminf(duals[v].step_size, 1000 * typical) * 0.8F + typical * 0.2F;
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
            (branch){sorted[i].cost, branches[a].step_sizes + branches[b].step_sizes,
                     branches[a].size + branches[b].size, .cluster = WM_NO_CLUSTER, .remote_cluster = WM_NO_CLUSTER};
        sets[a] = sets[b] = branches[a].parent = branches[b].parent = next;
    }
    return graph->parts + joins;
}

wm_status wm_duals_choose(const wm_full_tree *tree, wm_dual *duals, int *count, int32_t *remote_clusters,
                          wm_arena *arena, wm_error *err)
{
    const wm_graph *graph = tree->nearest->graph;
    wm_edge *sorted;
    int32_t *sets;
    branch *branches;
    WM_TRY_ALLOC(arena, sorted, graph->parts, err);
    WM_TRY_ALLOC(arena, sets, 2 * graph->parts, err);
    WM_TRY_ALLOC(arena, branches, 2 * graph->parts, err);
    set_step_sizes(tree, duals);
    for (int part = 0; part < graph->parts; part++)
        branches[part] = (branch){0};
    for (int v = 0; v < graph->hub; v++) {
        branches[graph->part[v]].step_sizes += duals[v].step_size;
        branches[graph->part[v]].size++;
    }

    *count = graph->space.vertices;
    for (int i = link_branches(tree, sorted, sets, branches) - 2; i >= 0; i--) {
        branch *own = branches + i;
        const branch *parent = branches + own->parent;
        const double apart = i < graph->parts ? 0 : (double)(parent->height - own->height);
        own->cluster = parent->cluster;
        if (apart > CLUSTER_APART * own->step_sizes / own->size) {
            duals[*count] = (wm_dual){0, (float)(apart / 2), 0, parent->cluster};
            own->cluster = (*count)++;
        }
        own->remote_cluster =
            apart > REMOTE_APART * own->step_sizes / own->size ? own->cluster : parent->remote_cluster;
    }
    for (int v = 0; v < graph->hub; v++) {
        duals[v].cluster = branches[graph->part[v]].cluster;
        remote_clusters[v] = branches[graph->part[v]].remote_cluster;
    }
    return WM_OK;
}
