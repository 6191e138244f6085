#include "compute/problems/tsp/heuristic/improve.h"

#include "compute/problems/tsp/cost_scale.h"
#include "compute/problems/tsp/heuristic/neighbour_lists.h"

#include <stdlib.h>
#include <string.h>

/* Trials in one round cannot see each other's moves, so a round covers a small share of the vertices, and few of them
 * clash. Its width, the count of its trials, never depends on the count of threads. */
enum { LEAST_WIDTH = 8, MOST_NARROW_WIDTH = 256, VERTICES_FOR_A_TRIAL = 32, MOST_OWNER_BYTES = 128 << 20 };

/* In a GPU's wider rounds more trials clash, so it makes up to this many times the kicks, for tours as short. */
enum { MOST_KICKS_EACH = 4 };

enum { MOST_AIMED_ROUNDS = 4 };

static wm_status open_cycle(wm_cycle *cycle, wm_run *run, int vertices, wm_error *err)
{
    WM_TRY_RUN_ALLOC(run, cycle->vertex, vertices, err);
    WM_TRY_RUN_ALLOC(run, cycle->position, vertices, err);
    WM_TRY_RUN_ALLOC(run, cycle->leg, vertices, err);
    return WM_OK;
}

static wm_status open_round(wm_improver *imp, wm_run *run, wm_error *err)
{
    wm_round *round = &imp->round;
    wm_space *space = &round->space;
    const size_t n = (size_t)space->cities, vertices = (size_t)space->vertices, width = (size_t)imp->width;
    wm_move_type *move_types;
    WM_TRY_ALLOC(&run->arena, move_types, WM_MOVE_TYPES, err);
    wm_move_types_list(move_types);
    round->move_types = wm_run_put(run, move_types, WM_MOVE_TYPES * sizeof *move_types, err);
    if (space->matrix)
        space->matrix = wm_run_put(run, space->matrix, n * n * sizeof *space->matrix, err);
    else
        space->places = wm_run_put(run, space->places, n * sizeof *space->places, err);
    round->owner_pitch = WM_ROUND_UP(vertices, 2 * WM_ALIGNMENT);
    round->teams = wm_run_concurrency(run, (int)WM_MIN(width, MOST_OWNER_BYTES / round->owner_pitch));
    round->owners = wm_run_zeros(run, (size_t)round->teams, round->owner_pitch, err);
    round->improvements = wm_run_mirror(run, imp->improvements, width * sizeof *imp->improvements, err);
    round->added_edges = wm_run_mirror(run, imp->added_edges, width * WM_MOST_PIECES * sizeof *imp->added_edges, err);
    round->neighbours =
        wm_run_mirror(run, imp->neighbours, vertices * WM_MOST_NEIGHBOURS * sizeof *imp->neighbours, err);
    if (!round->move_types || !(space->matrix || space->places) || !round->owners || !round->improvements ||
        !round->added_edges || !round->neighbours)
        return err->status;
    WM_TRY_RUN_ALLOC(run, round->penalty, vertices, err);
    WM_TRY_RUN_ALLOC(run, round->counts, 1, err);
    WM_TRY_RUN_ALLOC(run, imp->starts, width * WM_KICK_CUTS, err);
    round->starts = imp->starts;
    WM_TRY_RUN_ALLOC(run, imp->stretches, vertices, err);
    WM_TRY(open_cycle(&round->tour, run, space->vertices, err));
    return open_cycle(&imp->spare, run, space->vertices, err);
}

static int narrow_width(int vertices)
{
    return WM_MAX(WM_MIN(vertices / VERTICES_FOR_A_TRIAL, MOST_NARROW_WIDTH), LEAST_WIDTH);
}

static int widening(int vertices, int widened_trials)
{
    return WM_MAX(WM_MIN(vertices / VERTICES_FOR_A_TRIAL, widened_trials / narrow_width(vertices)), 1);
}

void wm_improver_add_bytes(int vertices, wm_cost *cost)
{
    const double width = narrow_width(vertices) * widening(vertices, WM_GPU_ROUND_TRIALS);
    cost->host_bytes +=
        WM_MOVE_TYPES * sizeof(wm_move_type) +
        width * (sizeof(wm_improvement) + WM_MOST_PIECES * sizeof(wm_added_edge) + 2 * WM_KICK_CUTS * sizeof(int32_t));
    cost->device_bytes += fmin(width * (vertices + 2 * WM_ALIGNMENT), MOST_OWNER_BYTES);
}

wm_status wm_improver_open(wm_improver *imp, wm_run *run, const wm_graph *graph, uint64_t seed, wm_error *err)
{
    const int vertices = graph->space.vertices;
    *imp = (wm_improver){.graph = graph, .round.space = graph->space, .random = seed};
    imp->ops = WM_OPS(run, *WM_SIMD_PICK(run->simd, wm_round_cpu), wm_round_cuda);
    const int factor = widening(vertices, imp->ops->widened_trials);
    imp->width = narrow_width(vertices) * factor;
    imp->kicks_each = WM_MIN(factor, MOST_KICKS_EACH);
    WM_TRY_ALLOC(&run->arena, imp->improvements, imp->width, err);
    WM_TRY_ALLOC(&run->arena, imp->added_edges, imp->width * WM_MOST_PIECES, err);
    WM_TRY_ALLOC(&run->arena, imp->drawn, imp->width * WM_KICK_CUTS, err);
    WM_TRY_ALLOC(&run->arena, imp->queue, vertices, err);
    WM_TRY_ALLOC(&run->arena, imp->queued, vertices, err);
    WM_TRY_ALLOC(&run->arena, imp->neighbours, vertices * WM_MOST_NEIGHBOURS, err);
    WM_TRY_ALLOC(&run->arena, imp->legs, vertices, err);
    WM_TRY(wm_splicer_open(&imp->splicer, vertices, &run->arena, err));
    return open_round(imp, run, err);
}

static wm_status send_tour(wm_improver *imp, wm_run *run, const wm_bound_finder *bound, const int32_t *cycle,
                           wm_error *err)
{
    const wm_graph *graph = imp->graph;
    const size_t vertices = (size_t)graph->space.vertices;
    wm_round *round = &imp->round;
    round->space.scale = graph->space.scale;
    imp->cost = 0;
    for (size_t i = 0; i < vertices; i++) {
        const int u = cycle[i], v = cycle[(i + 1) % vertices];
        const bool fixed = wm_graph_is_fixed(graph, u, v);
        imp->legs[i] = fixed ? WM_FIXED_LEG : wm_leg_weight(&graph->space, bound->penalty, u, v);
        imp->cost += fixed ? 0 : imp->legs[i] - bound->penalty[u] - bound->penalty[v];
    }
    imp->long_share =
        wm_neighbour_lists_fill(run, bound, cycle, imp->neighbours, imp->queued) / (double)WM_MAX(imp->cost, 1);
    WM_TRY(wm_run_copy_in(run, (wm_near *)round->neighbours, imp->neighbours,
                          vertices * WM_MOST_NEIGHBOURS * sizeof *imp->neighbours, err));
    WM_TRY(wm_run_copy_in(run, (int64_t *)round->penalty, bound->penalty, vertices * sizeof *bound->penalty, err));
    WM_TRY(wm_run_copy_in(run, round->tour.vertex, cycle, vertices * sizeof *cycle, err));
    WM_TRY(wm_run_copy_in(run, round->tour.leg, imp->legs, vertices * sizeof *imp->legs, err));
    const wm_stretch whole = {0, 1, 0, (int)vertices, imp->legs[vertices - 1]};
    imp->splicer.stretches[0] = whole;
    imp->splicer.stretch_count = 1;
    return WM_OK;
}

/* Makes the splicer's stretches the tour. */
static wm_status rewrite(wm_improver *imp, wm_run *run, wm_error *err)
{
    const wm_splicer *s = &imp->splicer;
    const wm_rewrite asked = {imp->round.tour, imp->spare, s->vertices, s->stretch_count, imp->stretches};
    WM_TRY(wm_run_copy_in(run, imp->stretches, s->stretches, (size_t)s->stretch_count * sizeof *s->stretches, err));
    imp->round.tour = asked.to;
    imp->spare = asked.from;
    return imp->ops->rewrite(run, &asked, err);
}

static int compare_gains(const void *a, const void *b)
{
    const wm_improvement *x = a, *y = b;
    return x->gain != y->gain ? (x->gain < y->gain) - (x->gain > y->gain) : x->trial - y->trial;
}

static double shown_length(const wm_improver *imp)
{
    return imp->cost < WM_TOP_COST ? wm_cost_scale_length(&imp->round.space.scale, imp->cost) : INFINITY;
}

/* Runs the round that is set up, and applies as many of its improvements as fit together. It leaves all `found` of them
 * sorted by gain. */
static wm_status run_round(wm_improver *imp, wm_tsp_progress *progress, int *found, wm_error *err)
{
    wm_run *run = progress->run;
    wm_round *round = &imp->round;
    wm_round_counts counts = {0};
    WM_TRY(wm_run_copy_in(run, round->counts, &counts, sizeof counts, err));
    WM_TRY(imp->ops->run_trials(run, round, err));
    WM_TRY(wm_run_copy_out(run, &counts, round->counts, sizeof counts, err));
    *found = counts.improvements;
    if (counts.improvements > 0) {
        WM_TRY(wm_run_copy_out(run, imp->improvements, round->improvements,
                               (size_t)counts.improvements * sizeof *imp->improvements, err));
        WM_TRY(wm_run_copy_out(run, imp->added_edges, round->added_edges,
                               (size_t)counts.added_edges * sizeof *imp->added_edges, err));
        qsort(imp->improvements, (size_t)counts.improvements, sizeof *imp->improvements, compare_gains);
        imp->cost -=
            wm_splice(&imp->splicer, imp->improvements, WM_MIN(counts.improvements, WM_MOST_SPLICED), imp->added_edges);
        WM_TRY(rewrite(imp, run, err));
    }
    progress->length = fmin(progress->length, shown_length(imp));
    return WM_OK;
}

static void enqueue(wm_improver *imp, int vertex)
{
    if (!imp->queued[vertex])
        imp->queue[imp->waiting++] = vertex;
    imp->queued[vertex] = true;
}

/* One round of descents, from vertices drawn at random from the queue, since those lie far apart and their moves seldom
 * clash. The ends of each added edge go back into the queue, as with don't-look bits. */
static wm_status descend_once(wm_improver *imp, wm_tsp_progress *progress, wm_error *err)
{
    wm_round *round = &imp->round;
    round->kind = WM_DESCENT;
    round->trials = WM_MIN(imp->waiting, imp->width);
    for (int i = 0; i < round->trials; i++) {
        const int at = wm_random_below(&imp->random, imp->waiting);
        imp->drawn[i] = imp->queue[at];
        imp->queue[at] = imp->queue[--imp->waiting];
        imp->queued[imp->drawn[i]] = false;
    }
    int found = 0;
    WM_TRY(wm_run_copy_in(progress->run, imp->starts, imp->drawn, (size_t)round->trials * sizeof *imp->drawn, err));
    WM_TRY(run_round(imp, progress, &found, err));

    const int before = imp->waiting;
    for (int i = 0; i < found; i++) {
        const wm_improvement *improvement = imp->improvements + i;
        enqueue(imp, imp->drawn[improvement->trial]);
        for (int end = 0; i < WM_MOST_SPLICED && imp->splicer.taken[i] && end < 2 * improvement->added_count; end++)
            enqueue(imp, imp->added_edges[improvement->first_added + end / 2].vertices[end % 2]);
    }
    qsort(imp->queue + before, (size_t)(imp->waiting - before), sizeof *imp->queue, wm_indices_compare);
    return WM_OK;
}

static wm_status start_descent(wm_improver *imp, wm_tsp_progress *progress, const wm_bound_finder *bound,
                               const int32_t *cycle, bool from_all, wm_error *err)
{
    WM_TRY(send_tour(imp, progress->run, bound, cycle, err));
    WM_TRY(rewrite(imp, progress->run, err));
    progress->length = fmin(progress->length, shown_length(imp));
    imp->waiting = 0;
    for (int v = 0; v <= imp->graph->hub; v++) {
        imp->queued[v] |= from_all;
        if (imp->queued[v])
            imp->queue[imp->waiting++] = v;
    }
    return WM_OK;
}

wm_status wm_improver_start(wm_improver *imp, wm_tsp_progress *progress, const wm_bound_finder *bound,
                            const int32_t *cycle, wm_error *err)
{
    imp->cost_before = INT64_MAX;
    return start_descent(imp, progress, bound, cycle, true, err);
}

/* The long edges change with the tour, so the neighbour lists are made again, and the descent goes on from those edges'
 * ends, until that gains under 0.05%. */
wm_status wm_improver_descend(wm_improver *imp, wm_tsp_progress *progress, const wm_bound_finder *bound, int32_t *cycle,
                              wm_error *err)
{
    for (;;) {
        while (imp->waiting > 0 && !wm_tsp_may_stop(progress, shown_length(imp))) {
            WM_TRY(descend_once(imp, progress, err));
            WM_TRY(wm_tsp_checkpoint(progress, err));
        }
        WM_TRY(wm_improver_fetch(imp, progress->run, cycle, err));
        if (imp->cost_before - imp->cost <= imp->cost / 2000 || wm_tsp_may_stop(progress, shown_length(imp)))
            return WM_OK;
        imp->cost_before = imp->cost;
        WM_TRY(start_descent(imp, progress, bound, cycle, false, err));
    }
}

wm_status wm_improver_kick_long_edges(wm_improver *imp, wm_tsp_progress *progress, const wm_bound_finder *bound,
                                      int32_t *cycle, wm_error *err)
{
    wm_run *run = progress->run;
    wm_round *round = &imp->round;
    const size_t vertices = (size_t)round->space.vertices;
    WM_TRY(send_tour(imp, run, bound, cycle, err));
    WM_TRY(rewrite(imp, run, err));
    int left = 0;
    for (size_t v = 0; v < vertices; v++)
        left += imp->queued[v] * imp->kicks_each;
    left = WM_MIN(left, MOST_AIMED_ROUNDS * imp->width);
    round->kind = WM_AIMED_KICK;
    for (; left > 0 && !wm_tsp_may_stop(progress, shown_length(imp)); left -= imp->width) {
        int found = 0;
        round->trials = WM_MIN(left, imp->width);
        wm_aim_kicks(bound, imp->queued, round->trials, &imp->random, imp->queue, imp->drawn);
        const size_t bytes = (size_t)round->trials * WM_KICK_CUTS * sizeof *imp->drawn;
        WM_TRY(wm_run_copy_in(run, imp->starts, imp->drawn, bytes, err));
        WM_TRY(run_round(imp, progress, &found, err));
        WM_TRY(wm_tsp_report(progress, err));
    }
    memset(imp->queued, 0, vertices * sizeof *imp->queued);
    return wm_improver_fetch(imp, run, cycle, err);
}

void wm_improver_plan_kicks(wm_improver *imp, const wm_tsp_progress *progress, double kicks, double fraction)
{
    imp->kicks = (struct wm_kicks){floor(kicks * imp->kicks_each), progress->fraction, fraction};
}

wm_status wm_improver_kick(wm_improver *imp, wm_tsp_progress *progress, wm_error *err)
{
    struct wm_kicks *k = &imp->kicks;
    imp->round.kind = WM_RANDOM_KICK;
    while ((double)k->made < k->all && !wm_tsp_may_stop(progress, shown_length(imp))) {
        int found = 0;
        imp->round.trials = (int)fmin(k->all - (double)k->made, imp->width);
        imp->round.seed = wm_random_next(&imp->random);
        progress->fraction = k->first_fraction + (k->last_fraction - k->first_fraction) * (double)k->made / k->all;
        WM_TRY(run_round(imp, progress, &found, err));
        k->made += imp->width;
        WM_TRY(wm_tsp_checkpoint(progress, err));
    }
    return WM_OK;
}

void wm_improver_list(wm_improver *imp, wm_state_pass *pass)
{
    wm_round *round = &imp->round;
    const size_t vertices = (size_t)round->space.vertices;
    WM_STATE_VALUE(pass, imp->cost);
    WM_STATE_VALUE(pass, imp->cost_before);
    WM_STATE_VALUE(pass, imp->long_share);
    WM_STATE_VALUE(pass, imp->kicks);
    WM_STATE_VALUE(pass, imp->waiting);
    WM_STATE_VALUE(pass, round->space.scale);
    wm_state_host(pass, imp->queue, (size_t)imp->waiting * sizeof *imp->queue);
    wm_state_host(pass, imp->queued, vertices * sizeof *imp->queued);
    wm_state_memory(pass, round->tour.vertex, vertices * sizeof *round->tour.vertex);
    wm_state_memory(pass, round->tour.position, vertices * sizeof *round->tour.position);
    wm_state_memory(pass, round->tour.leg, vertices * sizeof *round->tour.leg);
    wm_state_memory(pass, (int64_t *)round->penalty, vertices * sizeof *round->penalty);
    wm_state_memory(pass, (wm_near *)round->neighbours, vertices * WM_MOST_NEIGHBOURS * sizeof *round->neighbours);
}

wm_status wm_improver_fetch(const wm_improver *imp, wm_run *run, int32_t *cycle, wm_error *err)
{
    return wm_run_copy_out(run, cycle, imp->round.tour.vertex, (size_t)imp->graph->space.vertices * sizeof *cycle, err);
}
