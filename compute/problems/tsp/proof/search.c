#include "compute/problems/tsp/proof/search.h"

#include "compute/problems/tsp/cost_scale.h"
#include "compute/problems/tsp/twins.h"

#include <string.h>

/* How wide a device's rounds are. A round's width, its count of tasks, never depends on the count of threads. */
typedef struct wm_search_widths {
    int most, most_for_a_vertex;
    int most_thorough; /* once every node ascends by dilation */
    int round_edges;   /* over all its tasks: a round narrows on a large graph, so that it ends soon */
    bool lists_links;  /* a task's workspace has the lists of the CPU's spanning tree */
} widths;

static const widths CPU_WIDTHS = {64, 64, 16, 1 << 17, true}, GPU_WIDTHS = {2048, 12, 2048, 1 << 21, false};

enum { MOST_POOL_BYTES = 256 << 20, SLOTS_FOR_A_VERTEX = 128 };

/* Dilation takes the square of the vertices at each step. It is for the root of a small graph, and for every node of a
 * smaller one that plain steps have failed to settle. */
enum { MOST_DILATED_AT_ROOT = 256, MOST_DILATED = 64, ROOT_LOOKAHEAD = 30, NODE_STEPS = 50 };
static const double PLAIN_WORK = 2e7;

/* A round with only its sizes, at their largest. */
static wm_search_round largest_round(const wm_cities *cities, int most_edges)
{
    const int stops = wm_cities_stops(cities), pairs = cities->symmetric ? stops * (stops - 1) / 2 : stops * stops;
    return (wm_search_round){.edge_count = WM_MIN(pairs, most_edges),
                             .vertices = cities->symmetric ? stops : 2 * stops,
                             .way_out = cities->symmetric ? 0 : stops};
}

static int widest(const wm_search_round *r, const widths *w)
{
    return WM_MIN(w->most_for_a_vertex * r->vertices, w->most);
}

static int width_of(const wm_search_round *r, const widths *w)
{
    return WM_MAX(WM_MIN(w->round_edges / (r->edge_count + 1), widest(r, w)), 2);
}

static size_t pool_bytes(const wm_search_round *r)
{
    return WM_MIN((size_t)MOST_POOL_BYTES, SLOTS_FOR_A_VERTEX * (size_t)r->vertices * wm_node_bytes(r));
}

static size_t metric_count(const wm_search_round *r, int teams)
{
    const size_t square = (size_t)r->vertices * (size_t)r->vertices;
    return r->vertices > MOST_DILATED_AT_ROOT ? 0 : r->vertices > MOST_DILATED ? square : (size_t)teams * square;
}

/* Fewer edges make a workspace smaller but a round wider, so this bounds each range of edges, down to a tour's. */
static size_t most_workspace_bytes(wm_search_round r, const widths *w)
{
    size_t most = 0;
    do {
        const size_t each = wm_workspace_bytes(&r, w->lists_links);
        r.edge_count -= WM_CEIL_DIV(r.edge_count, 8);
        most = WM_MAX(most, (size_t)width_of(&r, w) * each);
    } while (r.edge_count >= r.vertices);
    return most;
}

void wm_search_add_bytes(const wm_cities *cities, int most_edges, wm_cost *cost)
{
    const wm_search_round r = largest_round(cities, most_edges);
    const int teams = WM_MAX(widest(&r, &GPU_WIDTHS), widest(&r, &CPU_WIDTHS));
    const size_t on_gpu = most_workspace_bytes(r, &GPU_WIDTHS), on_cpu = most_workspace_bytes(r, &CPU_WIDTHS);
    const size_t vertices = (size_t)r.vertices, edge_bytes = (size_t)r.edge_count * sizeof(wm_edge);
    const size_t task_bytes = sizeof(wm_task_order) + sizeof(wm_open_node) + sizeof(wm_outcome);
    cost->host_bytes += (double)(SLOTS_FOR_A_VERTEX * vertices * (sizeof(wm_open_node) + sizeof(int32_t)) + edge_bytes +
                                 wm_node_bytes(&r) + (size_t)teams * task_bytes);
    cost->device_bytes += (double)(pool_bytes(&r) + WM_MAX(on_gpu, on_cpu) + metric_count(&r, teams) * sizeof(double) +
                                   edge_bytes + (size_t)teams * (vertices * sizeof(int32_t) + task_bytes));
}

wm_status wm_search_open(wm_search *s, wm_run *run, const wm_graph *graph, int most_edges, wm_error *err)
{
    wm_arena *arena = &run->arena;
    *s = (wm_search){.graph = graph,
                     .ops = WM_OPS(run, *WM_SIMD_PICK(run->simd, wm_search_cpu), wm_search_cuda),
                     .widths = WM_OPS(run, CPU_WIDTHS, GPU_WIDTHS),
                     .round = largest_round(graph->cities, most_edges)};
    s->most_edges = s->round.edge_count;
    const int vertices = s->round.vertices, width = widest(&s->round, s->widths);
    const size_t metrics = metric_count(&s->round, wm_run_concurrency(run, width));
    WM_TRY_ALLOC(arena, s->edges, s->round.edge_count, err);
    WM_TRY_ALLOC(arena, s->root, wm_node_bytes(&s->round), err);
    WM_TRY_ALLOC(arena, s->tour_edges, vertices, err);
    WM_TRY_ALLOC(arena, s->tour, vertices, err);
    WM_TRY_ALLOC(arena, s->neighbours, 2 * vertices, err);
    WM_TRY_ALLOC(arena, s->orders, width, err);
    WM_TRY_ALLOC(arena, s->taken, width, err);
    WM_TRY_ALLOC(arena, s->outcomes, width, err);
    WM_TRY(wm_frontier_open(&s->frontier, SLOTS_FOR_A_VERTEX * vertices, arena, err));
    WM_TRY_RUN_ALLOC(run, s->round.edges, s->round.edge_count, err);
    WM_TRY_RUN_ALLOC(run, s->round.orders, width, err);
    WM_TRY_RUN_ALLOC(run, s->round.outcomes, width, err);
    WM_TRY_RUN_ALLOC(run, s->round.tours, width * vertices, err);
    if (metrics > 0)
        WM_TRY_RUN_ALLOC(run, s->round.metrics, metrics, err);
    return wm_twins_find(run, graph->cities, &s->twin, err);
}

/* The fixed edges, and then each other one that a 1-tree below the cutoff can have. Returns false if there are too
 * many. */
static bool list_edges(wm_search *s, wm_run *run, const wm_full_tree *tree)
{
    const wm_graph *graph = s->graph;
    const int64_t slack = wm_cutoff(s->round.unit, s->round.incumbent) - tree->bound;
    const int way_out = graph->space.way_out;
    int count = graph->fixed_count;
    memcpy(s->edges, graph->fixed, (size_t)count * sizeof *s->edges);
    for (int v = way_out; v <= graph->hub; v++) {
        for (int u = 0; u < (way_out ? way_out : v); u++) {
            if (!wm_graph_may_join(graph, u, v))
                continue;
            const wm_edge edge = {u, v, wm_graph_cost(graph, u, v)};
            if (edge.cost == WM_TOP_COST || wm_full_tree_alpha(tree, edge) >= slack)
                continue;
            if (count >= s->most_edges)
                return false;
            s->edges[count++] = edge;
        }
        if (!wm_loop_goes_on(run, (size_t)v))
            return false;
    }
    s->round.edge_count = count;
    return true;
}

static void write_root(wm_search *s, const int64_t *penalty)
{
    const wm_graph *graph = s->graph;
    const wm_node root = wm_node_in(&s->round, s->root);
    const int stops = wm_cities_stops(graph->cities);
    memset(s->root, 0, wm_node_bytes(&s->round));
    memset(root.states, WM_FORCED, (size_t)graph->fixed_count);
    for (int v = 0; v <= graph->hub; v++) {
        const int stop = v % stops;
        root.penalty[v] = penalty[v];
        root.twin_class[v] = (int16_t)(stop < graph->cities->count ? v - stop + s->twin[stop] : WM_NO_TWIN);
    }
}

/* A search may start many times, with any number of edges, so its first start makes room for the largest. */
static wm_status make_room(wm_search *s, wm_run *run, wm_error *err)
{
    if (s->round.pool)
        return WM_OK;
    wm_search_round largest = s->round;
    largest.edge_count = s->most_edges;
    s->workspace_bytes = most_workspace_bytes(largest, s->widths);
    WM_TRY_RUN_ALLOC(run, s->round.workspaces, s->workspace_bytes, err);
    WM_TRY_RUN_ALLOC(run, s->round.pool, pool_bytes(&largest), err);
    return WM_OK;
}

/* Readies the device for rounds on the edges that are listed. */
static wm_status send_edges(wm_search *s, wm_run *run, wm_error *err)
{
    wm_search_round *r = &s->round;
    WM_TRY(make_room(s, run, err));
    const int workspaces = (int)(s->workspace_bytes / wm_workspace_bytes(r, s->widths->lists_links));
    s->width = width_of(r, s->widths);
    r->teams = wm_run_concurrency(run, WM_MIN(s->width, workspaces));
    if (r->edge_count == 0)
        return WM_OK;
    return wm_run_copy_in(run, (wm_edge *)r->edges, s->edges, (size_t)r->edge_count * sizeof *s->edges, err);
}

wm_status wm_search_start(wm_search *s, wm_tsp_progress *progress, const wm_full_tree *tree, int64_t incumbent,
                          wm_error *err)
{
    wm_run *run = progress->run;
    wm_search_round *r = &s->round;
    r->unit = s->graph->space.scale.unit;
    r->incumbent = incumbent;
    s->state = WM_SEARCH_ENDED;
    if (tree->bound >= wm_cutoff(r->unit, incumbent))
        return WM_OK;
    s->state = WM_SEARCH_TOO_LARGE;
    if (!list_edges(s, run, tree))
        return wm_tsp_report(progress, err);

    WM_TRY(send_edges(s, run, err));
    write_root(s, tree->penalty);
    WM_TRY(wm_run_copy_in(run, r->pool, s->root, wm_node_bytes(r), err));
    wm_frontier_reset(&s->frontier, (int)(pool_bytes(r) / wm_node_bytes(r)));
    wm_frontier_push(&s->frontier, (wm_open_node){tree->bound, wm_frontier_take_slot(&s->frontier), 0}, false);
    s->closed = 0;
    s->dilates_root = r->vertices <= MOST_DILATED_AT_ROOT;
    s->thorough_from = s->work + PLAIN_WORK;
    s->state = WM_SEARCH_UNDER_WAY;
    return WM_OK;
}

static bool is_worth_searching(wm_search *s, wm_open_node node)
{
    if (node.bound < wm_cutoff(s->round.unit, s->round.incumbent))
        return true;
    wm_frontier_free_slot(&s->frontier, node.slot);
    s->closed += ldexp(1, -node.depth);
    return false;
}

/* How long the r-algorithm persists at a node. A deep tree suggests that bounds were given up too soon, so it grows
 * with depth. */
static float lookahead_for(const wm_search *s, int depth)
{
    if (depth == 0)
        return s->dilates_root ? ROOT_LOOKAHEAD : 0;
    return s->round.vertices <= MOST_DILATED && s->work >= s->thorough_from ? (float)fmin(ldexp(10, depth), 1e4) : 0;
}

/* As the pool fills, rounds narrow to one dive, which needs at most a slot for each vertex. */
static void order_tasks(wm_search *s)
{
    wm_frontier *frontier = &s->frontier;
    wm_search_round *r = &s->round;
    const int width = lookahead_for(s, 1) > 0 ? WM_MIN(s->width, s->widths->most_thorough) : s->width;
    const int room = wm_frontier_room(frontier), most = WM_MIN(width, WM_MAX(room - r->vertices, room > 0));
    for (r->tasks = 0; r->tasks < most && wm_frontier_size(frontier) > 0;) {
        const wm_open_node node = wm_frontier_pop(frontier);
        if (!is_worth_searching(s, node))
            continue;
        s->taken[r->tasks] = node;
        s->orders[r->tasks++] =
            (wm_task_order){{node.slot, wm_frontier_take_slot(frontier)}, NODE_STEPS, lookahead_for(s, node.depth)};
    }
}

static wm_status fetch_tour(wm_search *s, wm_run *run, int task, int32_t *cycle, wm_error *err)
{
    const size_t vertices = (size_t)s->round.vertices;
    WM_TRY(wm_run_copy_out(run, s->tour, s->round.tours + (size_t)task * vertices, vertices * sizeof *s->tour, err));
    for (size_t i = 0; i < vertices; i++)
        s->tour_edges[i] = s->edges[s->tour[i]];
    wm_graph_trace(s->graph, s->tour_edges, s->neighbours, cycle);
    return WM_OK;
}

/* Puts the round's children in the frontier. The first task's better child is searched next, depth first, since such
 * dives find tours. Until there is a tour, all are. */
static void requeue(wm_search *s, bool has_tour)
{
    for (int task = s->round.tasks; task-- > 0;) {
        const int64_t *bounds = s->outcomes[task].bounds;
        const int better = bounds[1] <= bounds[0] || !has_tour;
        for (int i = 0; i < 2; i++) {
            const int side = i ? better : !better;
            const wm_open_node child = {WM_MAX(bounds[side], s->taken[task].bound), s->orders[task].slots[side],
                                        s->taken[task].depth + 1};
            if (is_worth_searching(s, child))
                wm_frontier_push(&s->frontier, child, !has_tour || (task == 0 && side == better));
        }
    }
}

wm_status wm_search_step(wm_search *s, wm_tsp_progress *progress, int32_t *cycle, bool *found, wm_error *err)
{
    wm_run *run = progress->run;
    wm_search_round *r = &s->round;
    order_tasks(s);
    if (r->tasks > 0) {
        WM_TRY(wm_run_copy_in(run, (wm_task_order *)r->orders, s->orders, (size_t)r->tasks * sizeof *s->orders, err));
        WM_TRY(s->ops->run_tasks(run, r, err));
        WM_TRY(wm_run_copy_out(run, s->outcomes, r->outcomes, (size_t)r->tasks * sizeof *s->outcomes, err));
    }
    int best = -1;
    for (int task = 0; task < r->tasks; task++) {
        best = s->outcomes[task].incumbent < r->incumbent ? task : best;
        r->incumbent = WM_MIN(r->incumbent, s->outcomes[task].incumbent);
        s->work += (double)s->outcomes[task].work;
    }
    s->nodes += r->tasks;
    *found = best >= 0;
    if (*found)
        WM_TRY(fetch_tour(s, run, best, cycle, err));
    requeue(s, *found || progress->length < INFINITY);

    const int64_t least = WM_MIN(wm_frontier_least_bound(&s->frontier), wm_cutoff(r->unit, r->incumbent));
    progress->bound = fmax(progress->bound, wm_cost_scale_bound(&s->graph->space.scale, least));
    s->state = wm_frontier_size(&s->frontier) == 0 ? WM_SEARCH_ENDED : r->tasks ? s->state : WM_SEARCH_TOO_LARGE;
    return WM_OK;
}

wm_status wm_search_list(wm_search *s, wm_state_pass *pass, wm_error *err)
{
    wm_search_round *r = &s->round;
    WM_STATE_VALUE(pass, s->state);
    WM_STATE_VALUE(pass, s->nodes);
    WM_STATE_VALUE(pass, s->work);
    if (s->state != WM_SEARCH_UNDER_WAY)
        return WM_OK;
    WM_STATE_VALUE(pass, s->closed);
    WM_STATE_VALUE(pass, s->dilates_root);
    WM_STATE_VALUE(pass, s->thorough_from);
    WM_STATE_VALUE(pass, r->unit);
    WM_STATE_VALUE(pass, r->incumbent);
    WM_STATE_VALUE(pass, r->edge_count);
    wm_state_host(pass, s->edges, (size_t)r->edge_count * sizeof *s->edges);
    if (pass->purpose == WM_STATE_RESTORE)
        WM_TRY(send_edges(s, pass->run, err));
    wm_frontier_list(&s->frontier, pass);
    wm_state_memory(pass, r->pool, (size_t)s->frontier.used * wm_node_bytes(r));
    return WM_OK;
}
