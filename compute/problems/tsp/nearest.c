#include "compute/problems/tsp/nearest.h"

enum { MIXED = -1, MOST_LEVELS = 32, ANY_DIRECTION = -1, MATRIX_DIRECTIONS = 5 };

/* What a search needs to know of a k-d tree node's vertices, to skip them all. */
typedef struct wm_nearest_summary {
    int64_t least_penalty;
    int32_t label; /* of all its wanted vertices, or MIXED */
} summary;

typedef struct {
    const wm_nearest *nearest;
    const wm_space *space;
    int vertex, label, direction;
    int64_t penalty, below;
    double at[3];
    int count, most;
    wm_near *found;
} query;

wm_status wm_nearest_open(wm_nearest *nearest, const wm_graph *graph, wm_arena *arena, wm_error *err)
{
    *nearest = (wm_nearest){graph, .directions = MATRIX_DIRECTIONS};
    WM_TRY_ALLOC(arena, nearest->penalty, graph->space.vertices, err);
    WM_TRY_ALLOC(arena, nearest->label, graph->space.vertices, err);
    if (graph->space.matrix)
        return WM_OK;
    WM_TRY(wm_kd_build(graph->space.places, graph->space.cities, &nearest->nodes, arena, err));
    WM_TRY_ALLOC(arena, nearest->summaries, wm_kd_node_count(graph->space.cities), err);
    const wm_kd_box *all = &nearest->nodes[1].box;
    nearest->directions = all->high[2] > all->low[2] ? 8 : 4;
    return WM_OK;
}

static void take_in(summary *n, int64_t penalty, int label)
{
    if (penalty == WM_UNWANTED)
        return;
    n->label = n->least_penalty == WM_UNWANTED || n->label == label ? label : MIXED;
    n->least_penalty = WM_MIN(n->least_penalty, penalty);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the count's logarithm
static void summarise(wm_nearest *nearest, size_t index)
{
    const wm_kd_node *n = nearest->nodes + index;
    summary *own = nearest->summaries + index;
    own->least_penalty = WM_UNWANTED;
    for (int v = n->begin; wm_kd_is_leaf(n) && v < n->end; v++)
        take_in(own, nearest->penalty[v], nearest->label[v]);
    for (size_t half = 2 * index; !wm_kd_is_leaf(n) && half <= 2 * index + 1; half++) {
        summarise(nearest, half);
        take_in(own, nearest->summaries[half].least_penalty, nearest->summaries[half].label);
    }
}

void wm_nearest_refresh(wm_nearest *nearest)
{
    nearest->penalty[nearest->graph->hub] = WM_UNWANTED;
    if (nearest->nodes)
        summarise(nearest, 1);
}

static inline void offer(query *q, int v, int64_t cost)
{
    const int64_t weight = cost + q->penalty + q->nearest->penalty[v];
    if (weight >= q->below || q->nearest->label[v] == q->label)
        return;
    int at = q->count < q->most ? q->count++ : q->most - 1;
    for (; at > 0 && q->found[at - 1].weight > weight; at--)
        q->found[at] = q->found[at - 1];
    q->found[at] = (wm_near){weight, v};
    q->below = q->count < q->most ? q->below : q->found[q->most - 1].weight;
}

static const double *row_of(const query *q, int stop)
{
    const bool inwards = q->vertex < q->space->way_out;
    return (inwards ? q->nearest->graph->transposed : q->space->matrix) + (size_t)stop * (size_t)q->space->cities;
}

/* The query's stop, and the vertex of stop 0 that it may be joined to. */
static int stop_of(const query *q, int *first)
{
    const int way_out = q->space->way_out;
    *first = q->vertex < way_out ? way_out : 0;
    return q->vertex < way_out ? q->vertex : q->vertex - way_out;
}

/* It starts after the vertex's own stop and goes round, so that among ties each vertex finds different ones. */
static void read_row(query *q)
{
    const wm_cost_scale scale = q->space->scale;
    int first;
    const int n = q->space->cities, stop = stop_of(q, &first);
    const double *row = row_of(q, stop);
    for (int other = stop + 1; other < n; other++)
        offer(q, first + other, wm_scaled_cost(&scale, row[other]));
    for (int other = 0; other < stop; other++)
        offer(q, first + other, stop == n ? 0 : wm_scaled_cost(&scale, row[other]));
    if (q->space->way_out > n && stop < n)
        offer(q, first + n, 0);
}

/* Stands in for quadrants in a matrix, which has no directions. It takes the nearest cities in turn, but skips any that
 * is nearer to one already taken than to the query's city, since it lies behind that one. */
static void read_row_around(query *q)
{
    int first;
    const int n = q->space->cities, stop = stop_of(q, &first);
    const double *row = row_of(q, stop), *screens[MATRIX_DIRECTIONS];
    for (; q->count < MATRIX_DIRECTIONS && stop < n; q->count++) {
        double least = WM_FORBIDDEN_FROM;
        int best = -1;
        for (int other = 0; other < n; other++) {
            if (!(row[other] < least))
                continue;
            bool hidden = other == stop || q->nearest->label[first + other] == q->label ||
                          q->nearest->penalty[first + other] == WM_UNWANTED;
            for (int i = 0; i < q->count && !hidden; i++)
                hidden = q->found[i].vertex == first + other || screens[i][other] < row[other];
            best = hidden ? best : other;
            least = hidden ? least : row[other];
        }
        if (best < 0)
            return;
        screens[q->count] = row_of(q, best);
        q->found[q->count] = (wm_near){wm_scaled_cost(&q->space->scale, least), first + best};
    }
}

static inline int64_t cost_at_least(const query *q, double x, double y, double z)
{
    return wm_scaled_cost(&q->space->scale, wm_metric_at_least(q->space->metric, x, y, z));
}

static void read_leaf(query *q, const wm_kd_node *n)
{
    for (int v = n->begin; v < n->end; v++) {
        const wm_point p = q->space->places[v];
        const double x = p.x - q->at[0], y = p.y - q->at[1], z = p.z - q->at[2];
        if (q->direction != ANY_DIRECTION && q->direction != ((x < 0) | (y < 0) << 1 | (z < 0) << 2))
            continue;
        const int64_t cost = cost_at_least(q, x, y, z);
        if (!wm_metric_on_globe(q->space->metric))
            offer(q, v, cost);
        else if (cost + q->penalty + q->nearest->penalty[v] < q->below && q->nearest->label[v] != q->label)
            offer(q, v, wm_graph_cost(q->nearest->graph, q->vertex, v));
    }
}

/* A lower bound on the weight of the edges into this node that the query wants. */
static inline int64_t weight_at_least(const query *q, int index)
{
    const wm_kd_node *n = q->nearest->nodes + index;
    const summary *inside = q->nearest->summaries + index;
    double gap[3];
    bool wanted = inside->label != q->label;
    WM_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const double before = n->box.low[axis] - q->at[axis], after = q->at[axis] - n->box.high[axis];
        gap[axis] = WM_MAX(WM_MAX(before, after), 0);
        if (q->direction != ANY_DIRECTION)
            wanted &= q->direction >> axis & 1 ? before < 0 : after <= 0;
    }
    return wanted ? cost_at_least(q, gap[0], gap[1], gap[2]) + q->penalty + inside->least_penalty : INT64_MAX;
}

/* From the vertex's own leaf outwards, so that the first edges found rule most boxes out. */
static void search_tree(query *q)
{
    const wm_kd_node *nodes = q->nearest->nodes;
    wm_near stack[2 * MOST_LEVELS];
    int depth = 0, index = 1;
    while (!wm_kd_is_leaf(nodes + index)) {
        index = 2 * index + (q->vertex >= nodes[2 * index].end);
        stack[depth++] = (wm_near){weight_at_least(q, index ^ 1), index ^ 1};
    }
    read_leaf(q, nodes + index);
    while (depth > 0) {
        const wm_near top = stack[--depth];
        if (top.weight >= q->below)
            continue;
        if (wm_kd_is_leaf(nodes + top.vertex)) {
            read_leaf(q, nodes + top.vertex);
            continue;
        }
        const wm_near low = {weight_at_least(q, 2 * top.vertex), 2 * top.vertex};
        const wm_near high = {weight_at_least(q, low.vertex + 1), low.vertex + 1};
        stack[depth++] = low.weight <= high.weight ? high : low;
        stack[depth++] = low.weight <= high.weight ? low : high;
    }
}

static query query_at(const wm_nearest *nearest, int vertex, int64_t below, int most, wm_near *found)
{
    const wm_space *space = &nearest->graph->space;
    const wm_point p = nearest->nodes && vertex < space->cities ? space->places[vertex] : (wm_point){0};
    return (query){.nearest = nearest,
                   .space = space,
                   .vertex = vertex,
                   .label = nearest->label[vertex],
                   .direction = ANY_DIRECTION,
                   .penalty = nearest->penalty[vertex],
                   .below = WM_MIN(below, WM_UNWANTED / 2),
                   .at = {p.x, p.y, p.z},
                   .most = most,
                   .found = found};
}

int wm_nearest_find(const wm_nearest *nearest, int vertex, int64_t below, int most, wm_near *found)
{
    if (nearest->penalty[vertex] == WM_UNWANTED)
        return 0;
    query q = query_at(nearest, vertex, below, most, found);
    if (nearest->nodes)
        search_tree(&q);
    else
        read_row(&q);
    return q.count;
}

int wm_nearest_around(const wm_nearest *nearest, int vertex, wm_near *found)
{
    if (nearest->penalty[vertex] == WM_UNWANTED)
        return 0;
    int count = 0;
    for (int direction = 0; direction < (nearest->nodes ? nearest->directions : 1); direction++) {
        query q = query_at(nearest, vertex, INT64_MAX, 1, found + count);
        q.direction = direction;
        if (nearest->nodes)
            search_tree(&q);
        else
            read_row_around(&q);
        count += q.count;
    }
    return count;
}

double wm_nearest_s(const wm_nearest *nearest)
{
    return nearest->nodes ? 7e-7 : 2e-9 * nearest->graph->space.cities;
}

/* Points on a circle, say, make the k-d tree far slower than usual, so a large loop is always sliced by the clock. */
wm_status wm_nearest_loop(const wm_nearest *nearest, wm_run *run, double vertex_s, wm_task *task, void *context,
                          wm_error *err)
{
    const size_t vertices = (size_t)nearest->graph->space.vertices, batches = WM_CEIL_DIV(vertices, WM_VERTEX_BATCH);
    const double work_s = batches > (size_t)run->max_threads + 16 ? INFINITY : (double)vertices * vertex_s;
    return wm_run_loop(run, run->max_threads, (wm_loop){task, context, batches, work_s}, err);
}
