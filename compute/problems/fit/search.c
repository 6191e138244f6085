/* The search goes in stages. In each, many descents take their steps together, one trial each in a round.
 *
 * Where curves have unknowns of their own, no one start is likely to suit them all. So each curve is also searched by
 * itself from every start, with the shared unknowns held at their best. With none shared, that is the whole search. */
#include "compute/problems/fit/search.h"

#include "compute/problems/fit/descent.h"

typedef enum {
    TOGETHER,  /* every start, with all the curves */
    APART,     /* every start, with each curve alone */
    POLISHING, /* the best so far, with the model integrated closely */
    CORNERING, /* the same with each unknown held in turn, so that the others can move along a kink */
    DONE,
} stage;

/* Tolerances of the integration, and the descents' goals. Differences need closer values than sensitivities do. */
static const double SEARCH_TOLERANCE = 1e-6, DIFFERENCES_TOLERANCE = 1e-7, CLOSE_TOLERANCE = 1e-10;
static const double SEARCH_GOAL = 1e-5, POLISH_GOAL = 1e-15;

/* Starts are ranked closely if the model's error is over this share of the residuals. */
static const double RANKING_ERROR = 1e-3;

/* Within this share, the earlier start wins, so that the user's own picks among optima that are as good as each other.
 */
static const double TIE = 5e-5;

/* A stage that lowers the sum of squares by this share is worth following with another. */
static const double IMPROVEMENT = 1e-4;

/* A wild start can make a model all but endless, and would hold up every round. The limit rises if too few starts keep
 * within it, or if it stops the best. */
static const double FIRST_STEP_LIMIT = 5e4, LAST_STEP_LIMIT = 5e9, CLOSE_STEPS = 30;
enum { ENOUGH_STARTS_IN = 8, MOST_REPEATS = 4 };

/* For the estimate: how many rounds a descent takes, and the host's time for each entry of a triangle in one. */
static const double TYPICAL_ROUNDS = 20, ENTRY_S = 25e-9, GPU_ROUND_S = 100e-6;

typedef struct {
    const wm_fit_problem *problem;
    wm_fit_best *best;
    double *starts; /* by unknowns */

    struct {
        int64_t stage, repeats;
        int64_t has_improved; /* in the last stage of curves apart */
        uint64_t cursor;      /* the descents before this have had their trial of the round */
        double search_tolerance, step_limit;
        double tolerance; /* of this stage */
    } at;

    /* Each entrant is a start, or a copy of the best. It has a descent for each group of curves. */
    size_t entrants, groups, curves_each, vector_size;
    wm_descent_state *states;
    double *vectors, *triangles;

    wm_descent_rules rules;
    wm_fit_batch *batch;
    uint32_t *batched; /* the descents that are in it */
    double *scratch;
    size_t scratch_threads;
} searcher;

static bool has_shared(const wm_fit_problem *p)
{
    return p->unknowns.each < p->unknowns.count;
}

static size_t most_entrants(const wm_fit_problem *p)
{
    return WM_MAX(p->starts, (size_t)p->unknowns.count);
}

static size_t most_groups(const wm_fit_problem *p)
{
    return p->unknowns.each > 0 ? p->data.curve_count : 1;
}

static size_t triangle_size(const wm_fit_problem *p)
{
    return wm_triangle_size(p->unknowns.count + 1);
}

static size_t whole_size(const wm_fit_problem *p)
{
    return wm_fit_vector_size(&p->unknowns, p->data.curve_count);
}

static size_t scratch_threads(const wm_fit_problem *p)
{
    enum { MOST_THREADS = 32 };
    return WM_MIN(most_entrants(p), MOST_THREADS);
}

static void shape_stage(searcher *s)
{
    const wm_fit_problem *p = s->problem;
    s->entrants = s->at.stage == POLISHING ? 1 : s->at.stage == CORNERING ? (size_t)p->unknowns.count : p->starts;
    s->groups = s->at.stage == APART || !has_shared(p) ? p->data.curve_count : 1;
    s->curves_each = p->data.curve_count / s->groups;
    s->vector_size = wm_fit_vector_size(&p->unknowns, s->curves_each);
}

static wm_descent descent_at(const searcher *s, size_t index)
{
    double *vectors = s->vectors + 3 * index * s->vector_size;
    return (wm_descent){s->states + index,
                        index % s->groups * s->curves_each,
                        s->curves_each,
                        vectors,
                        vectors + s->vector_size,
                        vectors + 2 * s->vector_size,
                        s->triangles + index * s->curves_each * triangle_size(s->problem)};
}

/* Where a vector for all the curves has what the descent's has at `place`. */
static size_t whole_place(const searcher *s, const wm_descent *d, size_t place)
{
    const wm_fit_problem *p = s->problem;
    const size_t each = (size_t)p->unknowns.each;
    return place + (place < d->curves * each ? d->first_curve : p->data.curve_count - d->curves) * each;
}

static void begin_stage(searcher *s, stage next)
{
    const wm_fit_problem *p = s->problem;
    const wm_fit_unknowns *u = &p->unknowns;
    s->at.stage = next;
    s->at.tolerance = next <= APART ? s->at.search_tolerance : s->best->outcome.accuracy.tolerance;
    shape_stage(s);
    for (size_t index = 0; next != DONE && index < s->entrants * s->groups; index++) {
        const wm_descent d = descent_at(s, index);
        const size_t entrant = index / s->groups;
        d.state->first_held = next == APART ? u->each : next == CORNERING ? (int)entrant : 0;
        d.state->end_held = next == APART ? u->count : next == CORNERING ? (int)entrant + 1 : 0;
        for (size_t i = 0; i < s->vector_size; i++) {
            const int j = wm_fit_unknown_at(u, d.curves, i);
            const bool is_best = next > APART || (next == APART && has_shared(p) && (entrant == 0 || j >= u->each));
            d.values[i] =
                is_best ? s->best->values[whole_place(s, &d, i)] : s->starts[entrant * (size_t)u->count + (size_t)j];
            d.norms[i] = is_best ? s->best->norms[whole_place(s, &d, i)] : 0;
        }
        wm_descent_begin(&d, u);
    }
}

/* The descent with the least sum of squares in a group; or with `tie`, the first within that share of it. */
static size_t leader_of(const searcher *s, size_t group, double tie)
{
    size_t leader = group;
    for (size_t index = group; index < s->entrants * s->groups; index += s->groups)
        leader = s->states[index].rss < s->states[leader].rss ? index : leader;
    const double error =
        s->rules.accuracy.value_error * wm_fit_size_of(&s->problem->data, group * s->curves_each, s->curves_each);
    for (size_t index = group; tie > 0 && index < leader; index += s->groups)
        if (wm_descent_has_converged(&s->states[index]) &&
            s->states[index].rss <= s->states[leader].rss * (1 + tie) + error * error)
            return index;
    return leader;
}

static wm_status list_state(void *context, wm_state_pass *pass, wm_error *err)
{
    searcher *s = context;
    const wm_fit_problem *p = s->problem;
    WM_STATE_VALUE(pass, s->at);
    WM_STATE_VALUE(pass, s->best->outcome);
    shape_stage(s);
    const size_t descents = s->entrants * s->groups, vector_bytes = whole_size(p) * sizeof(double);
    wm_state_host(pass, s->best->values, vector_bytes);
    wm_state_host(pass, s->best->norms, vector_bytes);
    wm_state_host(pass, s->best->ends, p->starts * vector_bytes);
    wm_state_host(pass, s->best->end_rss, p->starts * sizeof(double));
    wm_state_host(pass, s->states, descents * sizeof *s->states);
    wm_state_host(pass, s->vectors, 3 * descents * s->vector_size * sizeof(double));
    wm_state_host(pass, s->triangles, descents * s->curves_each * triangle_size(p) * sizeof(double));
    return WM_OK;
}

static wm_progress progress_of(const searcher *s)
{
    const wm_fit_problem *p = s->problem;
    const double together = p->unknowns.each == 0 ? 0.9
                            : has_shared(p)       ? 0.6
                                                  : 0,
                 bounds[] = {0, together, 0.9, 0.95, 0.99};
    double done = 0, rss = 0;
    for (size_t index = 0; index < s->entrants * s->groups; index++) {
        const double trials = s->states[index].trials;
        done += wm_descent_is_going(&s->states[index]) ? trials / (trials + TYPICAL_ROUNDS) : 1;
    }
    for (size_t group = 0; group < s->groups; group++)
        rss += s->states[leader_of(s, group, 0)].rss / p->data.scale / p->data.scale;
    const double *from = &bounds[s->at.stage], share = done / (double)(s->entrants * s->groups);
    return (wm_progress){from[0] + share * (from[1] - from[0]), {{isfinite(rss) ? "rss" : NULL, rss}}};
}

static void advance_descent(void *context, size_t index, int thread)
{
    const searcher *s = context;
    const wm_descent descent = descent_at(s, s->batched[index]);
    const size_t doubles = wm_descent_scratch(&s->problem->unknowns, s->problem->data.curve_count);
    wm_descent_advance(&descent, &s->rules, s->batch, index * s->curves_each, s->scratch + (size_t)thread * doubles);
}

/* Gives a trial to as many descents from the cursor on as a batch holds. */
static wm_status take_batch(wm_run *run, searcher *s, const wm_state *state, wm_error *err)
{
    size_t count = 0, index = s->at.cursor;
    wm_fit_batch_clear(s->batch);
    for (; index < s->entrants * s->groups; index++) {
        const wm_descent d = descent_at(s, index);
        if (!wm_descent_is_going(d.state))
            continue;
        if (!wm_fit_batch_add(s->batch, d.first_curve, d.curves, d.next, d.norms))
            break;
        s->batched[count++] = (uint32_t)index;
    }
    if (count > 0) {
        const double work_s = (double)(count * s->curves_each * triangle_size(s->problem)) * ENTRY_S;
        WM_TRY(wm_fit_batch_run(run, s->batch, state, progress_of(s), err));
        WM_TRY(wm_run_loop(run, (int)s->scratch_threads, (wm_loop){advance_descent, s, count, work_s}, err));
    }
    s->at.cursor = index;
    return wm_run_check_stop(run, err);
}

/* Returns whether any descent goes on. */
static bool end_round(searcher *s)
{
    bool goes_on = false;
    for (size_t group = 0; group < s->groups; group++) {
        const double best_rss = s->states[leader_of(s, group, 0)].rss;
        for (size_t index = group; index < s->entrants * s->groups; index += s->groups) {
            wm_descent_review(&s->states[index], &s->rules, best_rss);
            goes_on |= wm_descent_is_going(&s->states[index]);
        }
    }
    s->at.cursor = 0;
    return goes_on;
}

static wm_status descend(wm_run *run, searcher *s, const wm_state *state, wm_error *err)
{
    const wm_fit_problem *p = s->problem;
    const double step_limit = s->at.step_limit * (s->at.tolerance < DIFFERENCES_TOLERANCE ? CLOSE_STEPS : 1);
    s->rules = (wm_descent_rules){p, wm_fit_accuracy_of(p->plan, s->at.tolerance, step_limit),
                                  s->at.stage <= APART ? SEARCH_GOAL : POLISH_GOAL};
    WM_TRY(wm_fit_batch_open(run, &s->batch, p, wm_fit_room_for(p, s->entrants), s->rules.accuracy, err));
    do {
        while (s->at.cursor < s->entrants * s->groups)
            WM_TRY(take_batch(run, s, state, err));
    } while (end_round(s));
    return WM_OK;
}

static void begin_again(const searcher *s, size_t index)
{
    const wm_descent d = descent_at(s, index);
    wm_descent_begin(&d, &s->problem->unknowns);
}

static bool was_stopped_by_limit(const wm_descent_state *state)
{
    return state->is_out_of_steps && (state->status == WM_DESCENT_FAILED || state->status == WM_DESCENT_WALLED);
}

/* Each of the next three returns whether it has begun some descents again. */
static bool allows_more_steps(searcher *s)
{
    bool is_needed = false;
    for (size_t group = 0; group < s->groups; group++) {
        size_t tried = 0, stopped = 0;
        for (size_t index = group; index < s->entrants * s->groups; index += s->groups) {
            tried += s->states[index].status != WM_DESCENT_FAILED;
            stopped += was_stopped_by_limit(&s->states[index]);
        }
        is_needed |= stopped > ENOUGH_STARTS_IN * tried || was_stopped_by_limit(&s->states[leader_of(s, group, 0)]);
    }
    if (!is_needed || s->at.stage > APART || s->at.step_limit >= LAST_STEP_LIMIT)
        return false;
    s->at.step_limit *= 10;
    for (size_t index = 0; index < s->entrants * s->groups; index++)
        if (was_stopped_by_limit(&s->states[index]))
            begin_again(s, index);
    return true;
}

/* With very precise data, the integration's error can hide which start is best. */
static bool ranks_closely(searcher *s)
{
    bool is_needed = false;
    for (size_t group = 0; s->at.stage <= APART && s->at.tolerance == s->at.search_tolerance && group < s->groups;
         group++) {
        const double error =
            s->rules.accuracy.value_error * wm_fit_size_of(&s->problem->data, group * s->curves_each, s->curves_each);
        const size_t leader = leader_of(s, group, 0);
        const double residuals = sqrt(s->states[leader].rss);
        if (s->problem->plan->layout.states == 0 || s->entrants == 1 || error <= RANKING_ERROR * residuals)
            continue;
        for (size_t index = group; index < s->entrants * s->groups; index += s->groups)
            if (sqrt(s->states[index].rss) <= 1.001 * residuals + 100 * error)
                begin_again(s, index);
        is_needed = true;
    }
    s->at.tolerance = is_needed ? s->best->outcome.accuracy.tolerance : s->at.tolerance;
    return is_needed;
}

/* Some models cannot be integrated closely in any reasonable time, such as one that slides along a switch. */
static bool loosens(searcher *s)
{
    bool is_needed = false;
    for (size_t group = 0; group < s->groups; group++)
        is_needed |= s->states[leader_of(s, group, 0)].status == WM_DESCENT_FAILED;
    if (!is_needed || s->at.stage != POLISHING || s->at.tolerance >= s->at.search_tolerance)
        return false;
    s->best->outcome.accuracy.tolerance = fmin(100 * s->at.tolerance, s->at.search_tolerance);
    begin_stage(s, POLISHING);
    return true;
}

static void keep_ends(const searcher *s)
{
    wm_fit_best *best = s->best;
    best->outcome.end_error = s->rules.accuracy.value_error;
    best->outcome.slow_steps = s->at.step_limit;
    for (size_t start = 0; start < s->entrants; start++) {
        bool is_slow = false;
        for (size_t group = 0; group < s->groups; group++) {
            const wm_descent d = descent_at(s, start * s->groups + group);
            best->end_rss[start] += d.state->rss;
            is_slow |= was_stopped_by_limit(d.state);
            best->outcome.any_converged |= wm_descent_has_converged(d.state);
            for (size_t i = 0; i < s->vector_size; i++)
                best->ends[start * whole_size(s->problem) + whole_place(s, &d, i)] = d.values[i];
        }
        best->outcome.slow_starts += is_slow;
    }
}

/* Makes the best of each group the best so far, and returns the stage that is to follow. */
static stage end_stage(searcher *s)
{
    const wm_fit_problem *p = s->problem;
    wm_fit_best *best = s->best;
    const bool is_first = s->at.stage == (has_shared(p) ? TOGETHER : APART);
    double rss = 0, rss_before = 0;
    bool has_converged = true, is_cornered = false;
    for (size_t group = 0; group < s->groups; group++) {
        const wm_descent d = descent_at(s, leader_of(s, group, s->at.stage <= APART ? TIE : 0));
        if (isinf(d.state->rss) && is_first && best->outcome.failed_curve < 0)
            best->outcome.failed_curve = (int64_t)d.first_curve;
        for (size_t i = 0; i < s->vector_size; i++) {
            best->values[whole_place(s, &d, i)] = d.values[i];
            if (s->at.stage != APART || i < (size_t)p->unknowns.each)
                best->norms[whole_place(s, &d, i)] = d.norms[i];
        }
        rss += d.state->rss;
        rss_before += s->states[group].rss;
        has_converged &= wm_descent_has_converged(d.state);
        is_cornered |= d.state->status == WM_DESCENT_CORNERED;
    }
    if (is_first)
        keep_ends(s);
    if (best->outcome.failed_curve >= 0) {
        best->outcome.accuracy = s->rules.accuracy;
        return DONE;
    }
    if (s->at.stage == TOGETHER)
        return p->unknowns.each > 0 && p->data.curve_count > 1 && p->starts > 1 ? APART : POLISHING;
    if (s->at.stage == APART)
        s->at.has_improved = !is_first && rss < rss_before * (1 - IMPROVEMENT);
    if (s->at.stage != POLISHING)
        return POLISHING;
    best->outcome.accuracy = s->rules.accuracy;
    best->outcome.has_converged = has_converged;
    if (s->at.repeats++ == MOST_REPEATS)
        return DONE;
    return s->at.has_improved ? APART : is_cornered && p->unknowns.count > 1 ? CORNERING : DONE;
}

static wm_status open_searcher(wm_run *run, searcher *s, wm_error *err)
{
    const wm_fit_problem *p = s->problem;
    const size_t descents = most_entrants(p) * most_groups(p), whole = whole_size(p), count = (size_t)p->unknowns.count;
    wm_arena *arena = &run->arena;
    s->scratch_threads = WM_MIN(scratch_threads(p), (size_t)run->max_threads);
    WM_TRY_ALLOC(arena, s->starts, p->starts * count, err);
    WM_TRY_ALLOC(arena, s->states, descents, err);
    WM_TRY_ALLOC(arena, s->batched, descents, err);
    WM_TRY_ALLOC(arena, s->vectors, 3 * descents * count, err);
    WM_TRY_ALLOC(arena, s->scratch, s->scratch_threads * wm_descent_scratch(&p->unknowns, p->data.curve_count), err);
    s->triangles =
        wm_arena_zeros(arena, most_entrants(p) * p->data.curve_count * triangle_size(p), sizeof(double), err);
    double *kept = wm_arena_zeros(arena, (2 + p->starts) * whole + p->starts, sizeof *kept, err);
    if (!s->triangles || !kept)
        return WM_UNAVAILABLE;
    *s->best = (wm_fit_best){
        kept, kept + whole, kept + 2 * whole, kept + (2 + p->starts) * whole, {{CLOSE_TOLERANCE}, .failed_curve = -1}};
    wm_fit_spread_starts(&p->unknowns, p->starts, p->seed, s->starts);
    s->at.search_tolerance = p->plan->has_sensitivities ? SEARCH_TOLERANCE : DIFFERENCES_TOLERANCE;
    s->at.step_limit = FIRST_STEP_LIMIT;
    return WM_OK;
}

wm_status wm_fit_search(wm_run *run, const wm_fit_problem *problem, wm_fit_best *best, wm_error *err)
{
    searcher s = {problem, best};
    const wm_state state = {list_state, &s};
    WM_TRY(open_searcher(run, &s, err));
    begin_stage(&s, has_shared(problem) ? TOGETHER : APART);
    WM_TRY(wm_run_restore(run, &state, err));
    while (s.at.stage != DONE) {
        const wm_run_mark mark = wm_run_take_mark(run);
        WM_TRY(wm_run_release(run, mark, descend(run, &s, &state, err), err));
        if (!allows_more_steps(&s) && !ranks_closely(&s) && !loosens(&s))
            begin_stage(&s, end_stage(&s));
    }
    return WM_OK;
}

void wm_fit_search_add_cost(const wm_fit_problem *problem, wm_cost *cost)
{
    const wm_fit_problem *p = problem;
    const double entrants = (double)most_entrants(p), descents = entrants * (double)most_groups(p),
                 count = p->unknowns.count;
    const double entries = (double)p->data.curve_count * (double)triangle_size(p), starts = (double)p->starts;
    const wm_fit_room room = wm_fit_room_for(p, most_entrants(p));
    wm_fit_batch_add_cost(p, room, cost);
    cost->host_bytes += descents * (sizeof(wm_descent_state) + 4 + 24 * count) + 8 * entrants * entries +
                        8 * (starts + 2) * ((double)whole_size(p) + count + 1) +
                        8 * (double)(scratch_threads(p) * wm_descent_scratch(&p->unknowns, p->data.curve_count));

    const double batches = TYPICAL_ROUNDS * starts * (double)p->data.curve_count / (double)room.trials;
    const double host_s = TYPICAL_ROUNDS * starts * entries * ENTRY_S, rounds = fmax(batches, 3 * TYPICAL_ROUNDS);
    cost->cpu_s = cost->cpu_s * batches + host_s;
    cost->gpu.fixed_s += rounds * GPU_ROUND_S + host_s / 4;
    cost->gpu.span_s *= rounds;
    cost->gpu.work_s *= batches;
}
