#include "compute/problems/fit/rounds.h"

/* For the estimates: how many rounds a descent takes, the host's time for each entry of a triangle in a round, and an
 * allowance for a round's launches and waits on a GPU. tests/compute/test_cost.c checks the choice of device that
 * they lead to against measured fits. */
static const double TYPICAL_ROUNDS = 20, ENTRY_S = 25e-9, GPU_ROUND_S = 100e-6;

enum { MOST_THREADS = 32 };

static size_t most_descents(const wm_fit_problem *p, size_t candidates)
{
    return candidates * (p->unknowns.each > 0 ? p->data.curve_count : 1);
}

static size_t scratch_size(const wm_fit_problem *p)
{
    return wm_descent_scratch(&p->unknowns, p->data.curve_count);
}

wm_status wm_fit_rounds_open(wm_run *run, wm_fit_rounds *rounds, const wm_fit_problem *problem, size_t candidates,
                             wm_error *err)
{
    const size_t descents = most_descents(problem, candidates);
    *rounds = (wm_fit_rounds){problem, .threads = WM_MIN((int)WM_MIN(candidates, MOST_THREADS), run->max_threads)};
    WM_TRY_ALLOC(&run->arena, rounds->states, descents, err);
    WM_TRY_ALLOC(&run->arena, rounds->batched, descents, err);
    WM_TRY_ALLOC(&run->arena, rounds->vectors, 3 * descents * (size_t)problem->unknowns.count, err);
    WM_TRY_ALLOC(&run->arena, rounds->scratch, (size_t)rounds->threads * scratch_size(problem), err);
    rounds->triangles = wm_arena_zeros(
        &run->arena, candidates * problem->data.curve_count * wm_fit_triangle_size(problem), sizeof(double), err);
    return rounds->triangles ? WM_OK : WM_UNAVAILABLE;
}

void wm_fit_rounds_add_cost(const wm_fit_problem *problem, size_t candidates, wm_cost *cost)
{
    const wm_fit_problem *p = problem;
    const double entries = (double)p->data.curve_count * (double)wm_fit_triangle_size(p), starts = (double)p->starts;
    const wm_fit_room room = wm_fit_room_for(p, candidates);
    wm_fit_batch_add_cost(p, room, cost);
    cost->host_bytes +=
        (double)most_descents(p, candidates) * (sizeof(wm_descent_state) + 4 + 24.0 * p->unknowns.count) +
        8 * (double)candidates * entries + 8 * (double)(WM_MIN(candidates, MOST_THREADS) * scratch_size(p));

    /* The slowest descent takes several times the typical rounds. */
    const double batches = TYPICAL_ROUNDS * starts * (double)p->data.curve_count / (double)room.trials;
    const double host_s = TYPICAL_ROUNDS * starts * entries * ENTRY_S, waits = fmax(batches, 3 * TYPICAL_ROUNDS);
    cost->cpu_s = cost->cpu_s * batches + host_s;
    cost->gpu.fixed_s += waits * GPU_ROUND_S + host_s / 4;
    cost->gpu.span_s *= waits;
    cost->gpu.work_s *= batches;
}

void wm_fit_rounds_arrange(wm_fit_rounds *rounds, size_t candidates, bool curves_are_apart)
{
    const wm_fit_problem *p = rounds->problem;
    rounds->candidates = candidates;
    rounds->groups = curves_are_apart ? p->data.curve_count : 1;
    rounds->count = candidates * rounds->groups;
    rounds->curves_each = curves_are_apart ? 1 : p->data.curve_count;
    rounds->vector_size = wm_fit_vector_size(&p->unknowns, rounds->curves_each);
}

wm_descent wm_fit_descent_at(const wm_fit_rounds *rounds, size_t index)
{
    const wm_fit_rounds *r = rounds;
    double *vectors = r->vectors + 3 * index * r->vector_size;
    return (wm_descent){.state = r->states + index,
                        .first_curve = index % r->groups * r->curves_each,
                        .curves = r->curves_each,
                        .values = vectors,
                        .norms = vectors + r->vector_size,
                        .next = vectors + 2 * r->vector_size,
                        .triangles = r->triangles + index * r->curves_each * wm_fit_triangle_size(r->problem)};
}

size_t wm_fit_leader_of(const wm_fit_rounds *rounds, size_t group)
{
    size_t leader = group;
    for (size_t index = group; index < rounds->count; index += rounds->groups)
        leader = rounds->states[index].rss < rounds->states[leader].rss ? index : leader;
    return leader;
}

void wm_fit_rounds_list_state(wm_fit_rounds *rounds, wm_state_pass *pass)
{
    const wm_fit_rounds *r = rounds;
    WM_STATE_VALUE(pass, rounds->cursor);
    wm_state_host(pass, r->states, r->count * sizeof *r->states);
    wm_state_host(pass, r->vectors, 3 * r->count * r->vector_size * sizeof(double));
    wm_state_host(pass, r->triangles, r->count * r->curves_each * wm_fit_triangle_size(r->problem) * sizeof(double));
}

static wm_progress progress_of(const wm_fit_rounds *r, double from, double to)
{
    const double scale = r->problem->data.scale;
    double done = 0, rss = 0;
    for (const wm_descent_state *state = r->states; state < r->states + r->count; state++)
        done += wm_descent_is_going(state) ? state->trials / (state->trials + TYPICAL_ROUNDS) : 1;
    for (size_t group = 0; group < r->groups; group++)
        rss += r->states[wm_fit_leader_of(r, group)].rss / scale / scale;
    return (wm_progress){from + (to - from) * done / (double)r->count, {{isfinite(rss) ? "rss" : NULL, rss}}};
}

static void advance_descent(void *context, size_t index, int thread)
{
    const wm_fit_rounds *r = context;
    const wm_descent descent = wm_fit_descent_at(r, r->batched[index]);
    wm_descent_advance(&descent, &r->rules, r->batch, index * r->curves_each,
                       r->scratch + (size_t)thread * scratch_size(r->problem));
}

/* Gives a trial to as many descents from the cursor on as a batch holds. */
static wm_status take_batch(wm_run *run, wm_fit_rounds *r, const wm_state *state, wm_progress progress, wm_error *err)
{
    size_t count = 0, index = r->cursor;
    wm_fit_batch_clear(r->batch);
    for (; index < r->count; index++) {
        const wm_descent d = wm_fit_descent_at(r, index);
        if (!wm_descent_is_going(d.state))
            continue;
        if (!wm_fit_batch_add(r->batch, d.first_curve, d.curves, d.next, d.norms))
            break;
        r->batched[count++] = (uint32_t)index;
    }
    if (count > 0) {
        const double work_s = (double)(count * r->curves_each * wm_fit_triangle_size(r->problem)) * ENTRY_S;
        WM_TRY(wm_fit_batch_run(run, r->batch, state, progress, err));
        WM_TRY(wm_run_loop(run, r->threads, (wm_loop){advance_descent, r, count, work_s}, err));
    }
    r->cursor = index;
    return wm_run_check_stop(run, err);
}

/* Returns whether any descent goes on. */
static bool end_round(wm_fit_rounds *r)
{
    bool goes_on = false;
    for (size_t group = 0; group < r->groups; group++) {
        const double best_rss = r->states[wm_fit_leader_of(r, group)].rss;
        for (size_t index = group; index < r->count; index += r->groups) {
            wm_descent_review(&r->states[index], &r->rules, best_rss);
            goes_on |= wm_descent_is_going(&r->states[index]);
        }
    }
    r->cursor = 0;
    return goes_on;
}

static wm_status take_rounds(wm_run *run, wm_fit_rounds *r, const wm_state *state, double from, double to,
                             wm_error *err)
{
    WM_TRY(wm_fit_batch_open(run, &r->batch, r->problem, wm_fit_room_for(r->problem, r->candidates), r->rules.accuracy,
                             err));
    do {
        const wm_progress progress = progress_of(r, from, to);
        while (r->cursor < r->count)
            WM_TRY(take_batch(run, r, state, progress, err));
    } while (end_round(r));
    return WM_OK;
}

wm_status wm_fit_rounds_run(wm_run *run, wm_fit_rounds *rounds, const wm_state *state, double from, double to,
                            wm_error *err)
{
    const wm_run_mark mark = wm_run_take_mark(run);
    return wm_run_release(run, mark, take_rounds(run, rounds, state, from, to, err), err);
}
