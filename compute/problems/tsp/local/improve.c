#include "compute/problems/tsp/local/improve.h"

#include "compute/problems/tsp/cost_scale.h"
#include "compute/problems/tsp/local/choices.h"

#include <stdlib.h>
#include <string.h>

/* Trials in one round work blind to each other, so a round is a small share of the vertices. Its width never depends on
 * the count of threads. */
enum { LEAST_WIDTH = 8, MOST_NARROW_WIDTH = 256, VERTICES_FOR_A_TRIAL = 32, MOST_OWNER_BYTES = 128 << 20 };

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
    wm_shape *shapes;
    WM_TRY_ALLOC(&run->arena, shapes, WM_SHAPES, err);
    wm_shapes_list(shapes);
    round->shapes = wm_run_put(run, shapes, WM_SHAPES * sizeof *shapes, err);
    if (space->matrix)
        space->matrix = wm_run_put(run, space->matrix, n * n * sizeof *space->matrix, err);
    else
        space->places = wm_run_put(run, space->places, n * sizeof *space->places, err);
    round->owner_pitch = WM_ROUND_UP(vertices, 2 * WM_ALIGNMENT);
    round->teams = wm_run_concurrency(run, (int)WM_MIN(width, MOST_OWNER_BYTES / round->owner_pitch));
    round->owners = wm_run_zeros(run, (size_t)round->teams, round->owner_pitch, err);
    round->winners = wm_run_mirror(run, imp->winners, width * sizeof *imp->winners, err);
    round->joins = wm_run_mirror(run, imp->joins, width * WM_MOST_PIECES * sizeof *imp->joins, err);
    round->choices = wm_run_mirror(run, imp->choices, vertices * WM_CHOICES_EACH * sizeof *imp->choices, err);
    if (!round->shapes || !(space->matrix || space->places) || !round->owners || !round->winners || !round->joins ||
        !round->choices)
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

static int kicks_each(int vertices, int widened_trials)
{
    return WM_MAX(WM_MIN(vertices / VERTICES_FOR_A_TRIAL, widened_trials / narrow_width(vertices)), 1);
}

void wm_improver_add_bytes(int vertices, wm_cost *cost)
{
    const double width = narrow_width(vertices) * kicks_each(vertices, WM_GPU_ROUND_TRIALS);
    cost->host_bytes += WM_SHAPES * sizeof(wm_shape) + width * (sizeof(wm_winner) + WM_MOST_PIECES * sizeof(wm_join) +
                                                                2 * WM_KICK_CUTS * sizeof(int32_t));
    cost->device_bytes += fmin(width * (vertices + 2 * WM_ALIGNMENT), MOST_OWNER_BYTES);
}

wm_status wm_improver_open(wm_improver *imp, wm_run *run, const wm_graph *graph, uint64_t seed, wm_error *err)
{
    const int vertices = graph->space.vertices;
    *imp = (wm_improver){.graph = graph, .round.space = graph->space, .random = seed};
    imp->ops = WM_OPS(run, *WM_SIMD_PICK(run->simd, wm_round_cpu), wm_round_cuda);
    imp->kicks_each = kicks_each(vertices, imp->ops->widened_trials);
    imp->width = narrow_width(vertices) * imp->kicks_each;
    WM_TRY_ALLOC(&run->arena, imp->winners, imp->width, err);
    WM_TRY_ALLOC(&run->arena, imp->joins, imp->width * WM_MOST_PIECES, err);
    WM_TRY_ALLOC(&run->arena, imp->drawn, imp->width * WM_KICK_CUTS, err);
    WM_TRY_ALLOC(&run->arena, imp->queue, vertices, err);
    WM_TRY_ALLOC(&run->arena, imp->queued, vertices, err);
    WM_TRY_ALLOC(&run->arena, imp->choices, vertices * WM_CHOICES_EACH, err);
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
    imp->long_share = wm_choices_list(run, bound, cycle, imp->choices, imp->queued) / (double)WM_MAX(imp->cost, 1);
    WM_TRY(wm_run_copy_in(run, (wm_near *)round->choices, imp->choices,
                          vertices * WM_CHOICES_EACH * sizeof *imp->choices, err));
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

static int compare_winners(const void *a, const void *b)
{
    const wm_winner *x = a, *y = b;
    return x->gain != y->gain ? (x->gain < y->gain) - (x->gain > y->gain) : x->trial - y->trial;
}

static double shown_length(const wm_improver *imp)
{
    return imp->cost < WM_TOP_COST ? wm_cost_scale_length(&imp->round.space.scale, imp->cost) : INFINITY;
}

/* Runs the round that is set up, and takes what it can of its `won` winners, which it leaves sorted. */
static wm_status play_round(wm_improver *imp, wm_watch *watch, int *won, wm_error *err)
{
    wm_run *run = watch->run;
    wm_round *round = &imp->round;
    wm_round_counts counts = {0};
    WM_TRY(wm_run_copy_in(run, round->counts, &counts, sizeof counts, err));
    WM_TRY(imp->ops->run_trials(run, round, err));
    WM_TRY(wm_run_copy_out(run, &counts, round->counts, sizeof counts, err));
    *won = counts.winners;
    if (counts.winners > 0) {
        WM_TRY(wm_run_copy_out(run, imp->winners, round->winners, (size_t)counts.winners * sizeof *imp->winners, err));
        WM_TRY(wm_run_copy_out(run, imp->joins, round->joins, (size_t)counts.joins * sizeof *imp->joins, err));
        qsort(imp->winners, (size_t)counts.winners, sizeof *imp->winners, compare_winners);
        imp->cost -= wm_splice(&imp->splicer, imp->winners, WM_MIN(counts.winners, WM_MOST_SPLICED), imp->joins);
        WM_TRY(rewrite(imp, run, err));
    }
    watch->length = fmin(watch->length, shown_length(imp));
    return WM_OK;
}

static void enqueue(wm_improver *imp, int vertex)
{
    if (!imp->queued[vertex])
        imp->queue[imp->waiting++] = vertex;
    imp->queued[vertex] = true;
}

/* Vertices drawn at random are far apart, so their winners seldom clash. */
static wm_status descend_once(wm_improver *imp, wm_watch *watch, wm_error *err)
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
    int won = 0;
    WM_TRY(wm_run_copy_in(watch->run, imp->starts, imp->drawn, (size_t)round->trials * sizeof *imp->drawn, err));
    WM_TRY(play_round(imp, watch, &won, err));

    const int before = imp->waiting;
    for (int i = 0; i < won; i++) {
        const wm_winner *winner = imp->winners + i;
        enqueue(imp, imp->drawn[winner->trial]);
        for (int end = 0; i < WM_MOST_SPLICED && imp->splicer.taken[i] && end < 2 * winner->join_count; end++)
            enqueue(imp, imp->joins[winner->first_join + end / 2].vertices[end % 2]);
    }
    qsort(imp->queue + before, (size_t)(imp->waiting - before), sizeof *imp->queue, wm_indices_compare);
    return WM_OK;
}

static wm_status start_descent(wm_improver *imp, wm_watch *watch, const wm_bound_finder *bound, const int32_t *cycle,
                               bool from_all, wm_error *err)
{
    WM_TRY(send_tour(imp, watch->run, bound, cycle, err));
    WM_TRY(rewrite(imp, watch->run, err));
    watch->length = fmin(watch->length, shown_length(imp));
    imp->waiting = 0;
    for (int v = 0; v <= imp->graph->hub; v++) {
        imp->queued[v] |= from_all;
        if (imp->queued[v])
            imp->queue[imp->waiting++] = v;
    }
    return WM_OK;
}

wm_status wm_improver_start(wm_improver *imp, wm_watch *watch, const wm_bound_finder *bound, const int32_t *cycle,
                            wm_error *err)
{
    imp->cost_before = INT64_MAX;
    return start_descent(imp, watch, bound, cycle, true, err);
}

/* The gates move as the tour changes, so they are found again for as long as that pays. */
wm_status wm_improver_descend(wm_improver *imp, wm_watch *watch, const wm_bound_finder *bound, int32_t *cycle,
                              wm_error *err)
{
    for (;;) {
        while (imp->waiting > 0 && !wm_watch_has_ended(watch, shown_length(imp))) {
            WM_TRY(descend_once(imp, watch, err));
            WM_TRY(wm_watch_checkpoint(watch, err));
        }
        WM_TRY(wm_improver_fetch(imp, watch->run, cycle, err));
        if (imp->cost_before - imp->cost <= imp->cost / 2000 || wm_watch_has_ended(watch, shown_length(imp)))
            return WM_OK;
        imp->cost_before = imp->cost;
        WM_TRY(start_descent(imp, watch, bound, cycle, false, err));
    }
}

wm_status wm_improver_kick_long_edges(wm_improver *imp, wm_watch *watch, const wm_bound_finder *bound, int32_t *cycle,
                                      wm_error *err)
{
    wm_run *run = watch->run;
    wm_round *round = &imp->round;
    const size_t vertices = (size_t)round->space.vertices;
    WM_TRY(send_tour(imp, run, bound, cycle, err));
    WM_TRY(rewrite(imp, run, err));
    int left = 0;
    for (size_t v = 0; v < vertices; v++)
        left += imp->queued[v] * imp->kicks_each;
    left = WM_MIN(left, MOST_AIMED_ROUNDS * imp->width);
    round->kind = WM_AIMED_KICK;
    for (; left > 0 && !wm_watch_has_ended(watch, shown_length(imp)); left -= imp->width) {
        int won = 0;
        round->trials = WM_MIN(left, imp->width);
        wm_choices_aim_kicks(bound, imp->queued, round->trials, &imp->random, imp->queue, imp->drawn);
        const size_t bytes = (size_t)round->trials * WM_KICK_CUTS * sizeof *imp->drawn;
        WM_TRY(wm_run_copy_in(run, imp->starts, imp->drawn, bytes, err));
        WM_TRY(play_round(imp, watch, &won, err));
        WM_TRY(wm_watch_report(watch, err));
    }
    memset(imp->queued, 0, vertices * sizeof *imp->queued);
    return wm_improver_fetch(imp, run, cycle, err);
}

void wm_improver_plan_kicks(wm_improver *imp, const wm_watch *watch, double kicks, double fraction)
{
    imp->kicks = (struct wm_kicks){floor(kicks * imp->kicks_each), watch->fraction, fraction};
}

wm_status wm_improver_kick(wm_improver *imp, wm_watch *watch, wm_error *err)
{
    struct wm_kicks *k = &imp->kicks;
    imp->round.kind = WM_RANDOM_KICK;
    while ((double)k->made < k->all && !wm_watch_has_ended(watch, shown_length(imp))) {
        int won = 0;
        imp->round.trials = (int)fmin(k->all - (double)k->made, imp->width);
        imp->round.seed = wm_random_next(&imp->random);
        watch->fraction = k->first_fraction + (k->last_fraction - k->first_fraction) * (double)k->made / k->all;
        WM_TRY(play_round(imp, watch, &won, err));
        k->made += imp->width;
        WM_TRY(wm_watch_checkpoint(watch, err));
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
    wm_state_memory(pass, (wm_near *)round->choices, vertices * WM_CHOICES_EACH * sizeof *round->choices);
}

wm_status wm_improver_fetch(const wm_improver *imp, wm_run *run, int32_t *cycle, wm_error *err)
{
    return wm_run_copy_out(run, cycle, imp->round.tour.vertex, (size_t)imp->graph->space.vertices * sizeof *cycle, err);
}
