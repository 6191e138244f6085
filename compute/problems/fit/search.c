/* The search goes in stages, and in each many descents run to their ends.
 *
 * Where curves have unknowns of their own, no one start is likely to suit them all. So each curve is also searched by
 * itself from every start, with the shared unknowns held at their best. With none shared, that is the whole search. */
#include "compute/problems/fit/search.h"

#include "compute/problems/fit/rounds.h"

typedef enum {
    TOGETHER,   /* every start, with all the curves */
    APART,      /* every start, with each curve alone */
    POLISHING,  /* the best so far, with the model integrated closely */
    ALONG_KINK, /* the same with each unknown held in turn, so that the others can move along a kink */
    DONE,
} stage;

/* Tolerances of the integration, and the descents' goals. Differences need closer values than sensitivities do. */
static const double SEARCH_TOLERANCE = 1e-6, DIFFERENCES_TOLERANCE = 1e-7, CLOSE_TOLERANCE = 1e-10;
static const double SEARCH_GOAL = 1e-5, POLISH_GOAL = 1e-15, INTEGRATED_POLISH_GOAL = 1e-12;

/* The tolerance for polishing is TOLERANCE_PER_NOISE times the data's relative noise, and at most NOISY_TOLERANCE. */
static const double TOLERANCE_PER_NOISE = 1e-6, NOISY_TOLERANCE = 1e-8;

/* Starts are ranked closely if the model's error is over this share of the residuals. */
static const double RANKING_ERROR = 1e-3;

/* Within this share, the earlier start wins, so that the user's own picks among optima that are as good as each other.
 */
static const double TIE = 5e-5;

/* A stage that lowers the sum of squares by this share is worth following with another. Polishing is not
 * repeated once it gains less than the second. */
static const double IMPROVEMENT = 1e-4, LEAST_GAIN = 1e-10;

/* A start far from the optimum can need a huge number of time steps, and would hold up every round. So steps are
 * limited. The limit rises if it stops nearly all the starts, or the best one. */
static const double FIRST_STEP_LIMIT = 5e4, LAST_STEP_LIMIT = 5e9, CLOSE_STEPS = 30;
enum { MOST_STOPPED_PER_TRIED = 8, MOST_REPEATS = 4 };

typedef struct {
    const wm_fit_problem *problem;
    wm_fit_best *best;
    double *starts; /* by unknowns */
    wm_fit_rounds *rounds;

    struct {
        int64_t stage, repeats;
        int64_t has_improved; /* in the last stage of curves apart */
        double polished_rss;  /* after the last polishing */
        double search_tolerance, step_limit;
        double tolerance; /* of this stage */
    } at;
} searcher;

static bool has_shared(const wm_fit_problem *p)
{
    return p->unknowns.each < p->unknowns.count;
}

static size_t most_candidates(const wm_fit_problem *p)
{
    return WM_MAX(p->starts, (size_t)p->unknowns.count);
}

static size_t whole_size(const wm_fit_problem *p)
{
    return wm_fit_vector_size(&p->unknowns, p->data.curve_count);
}

static void arrange_stage(const searcher *s)
{
    const wm_fit_problem *p = s->problem;
    const size_t candidates = s->at.stage == POLISHING    ? 1
                              : s->at.stage == ALONG_KINK ? (size_t)p->unknowns.count
                                                          : p->starts;
    wm_fit_rounds_arrange(s->rounds, candidates, s->at.stage == APART || !has_shared(p));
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
    const wm_fit_rounds *r = s->rounds;
    const wm_fit_problem *p = s->problem;
    const wm_fit_unknowns *u = &p->unknowns;
    s->at.stage = next;
    s->at.tolerance = next <= APART ? s->at.search_tolerance : s->best->outcome.accuracy.tolerance;
    arrange_stage(s);
    for (size_t index = 0; next != DONE && index < r->count; index++) {
        const wm_descent d = wm_fit_descent_at(r, index);
        const size_t candidate = index / r->groups;
        d.state->first_held = next == APART ? u->each : next == ALONG_KINK ? (int)candidate : 0;
        d.state->end_held = next == APART ? u->count : next == ALONG_KINK ? (int)candidate + 1 : 0;
        for (size_t i = 0; i < r->vector_size; i++) {
            const int j = wm_fit_unknown_at(u, d.curves, i);
            const bool is_best = next > APART || (next == APART && has_shared(p) && (candidate == 0 || j >= u->each));
            d.values[i] =
                is_best ? s->best->values[whole_place(s, &d, i)] : s->starts[candidate * (size_t)u->count + (size_t)j];
            d.norms[i] = is_best ? s->best->norms[whole_place(s, &d, i)] : 0;
        }
        wm_descent_begin(&d, u, INFINITY);
    }
}

/* Of the model over a group's curves, as the length of a vector of residuals. */
static double model_error(const searcher *s, size_t group)
{
    const wm_fit_rounds *r = s->rounds;
    return r->rules.accuracy.value_error * wm_fit_size_of(&s->problem->data, group * r->curves_each, r->curves_each);
}

static size_t winner_of(const searcher *s, size_t group)
{
    const wm_fit_rounds *r = s->rounds;
    const size_t leader = wm_fit_leader_of(r, group);
    const double error = model_error(s, group), tying_rss = r->states[leader].rss * (1 + TIE) + error * error;
    for (size_t index = group; s->at.stage <= APART && index < leader; index += r->groups)
        if (wm_descent_has_converged(&r->states[index]) && r->states[index].rss <= tying_rss)
            return index;
    return leader;
}

static wm_status list_state(void *context, wm_state_pass *pass, wm_error *err)
{
    searcher *s = context;
    const wm_fit_problem *p = s->problem;
    WM_STATE_VALUE(pass, s->at);
    WM_STATE_VALUE(pass, s->best->outcome);
    const size_t vector_bytes = whole_size(p) * sizeof(double);
    wm_state_host(pass, s->best->values, vector_bytes);
    wm_state_host(pass, s->best->norms, vector_bytes);
    wm_state_host(pass, s->best->ends, p->starts * vector_bytes);
    wm_state_host(pass, s->best->end_rss, p->starts * sizeof(double));
    arrange_stage(s);
    wm_fit_rounds_list_state(s->rounds, pass);
    return WM_OK;
}

static wm_status descend(wm_run *run, searcher *s, const wm_state *state, wm_error *err)
{
    const wm_fit_problem *p = s->problem;
    const double step_limit = s->at.step_limit * (s->at.tolerance < DIFFERENCES_TOLERANCE ? CLOSE_STEPS : 1);
    const double polish_goal = p->plan->layout.states > 0 ? INTEGRATED_POLISH_GOAL : POLISH_GOAL;
    const double fractions[] = {0, !has_shared(p) ? 0 : p->unknowns.each > 0 ? 0.6 : 0.9, 0.9, 0.95, 0.99};
    s->rounds->rules = (wm_descent_rules){p, wm_fit_accuracy_of(p->plan, s->at.tolerance, step_limit),
                                          s->at.stage <= APART ? SEARCH_GOAL : polish_goal};
    return wm_fit_rounds_run(run, s->rounds, state, fractions[s->at.stage], fractions[s->at.stage + 1], err);
}

static void begin_again(const searcher *s, size_t index)
{
    const wm_descent d = wm_fit_descent_at(s->rounds, index);
    wm_descent_begin(&d, &s->problem->unknowns, d.state->rss);
}

static bool was_stopped_by_limit(const wm_descent_state *state)
{
    return state->is_out_of_steps && (state->status == WM_DESCENT_FAILED || state->status == WM_DESCENT_BLOCKED);
}

/* Each of the next three returns whether it has begun some descents again. */
static bool allows_more_steps(searcher *s)
{
    const wm_fit_rounds *r = s->rounds;
    bool is_needed = false;
    for (size_t group = 0; group < r->groups; group++) {
        size_t tried = 0, stopped = 0;
        for (size_t index = group; index < r->count; index += r->groups) {
            tried += r->states[index].status != WM_DESCENT_FAILED;
            stopped += was_stopped_by_limit(&r->states[index]);
        }
        is_needed |=
            stopped > MOST_STOPPED_PER_TRIED * tried || was_stopped_by_limit(&r->states[wm_fit_leader_of(r, group)]);
    }
    if (!is_needed || s->at.stage > APART || s->at.tolerance < s->at.search_tolerance ||
        s->at.step_limit >= LAST_STEP_LIMIT)
        return false;
    s->at.step_limit *= 10;
    for (size_t index = 0; index < r->count; index++)
        if (was_stopped_by_limit(&r->states[index]))
            begin_again(s, index);
    return true;
}

/* With very precise data, the integration's error can hide which start is best. */
static bool ranks_closely(searcher *s)
{
    const wm_fit_rounds *r = s->rounds;
    bool is_needed = false;
    for (size_t group = 0; s->at.stage <= APART && s->at.tolerance == s->at.search_tolerance && group < r->groups;
         group++) {
        const double error = model_error(s, group), residuals = sqrt(r->states[wm_fit_leader_of(r, group)].rss);
        if (s->problem->plan->layout.states == 0 || r->candidates == 1 || error <= RANKING_ERROR * residuals)
            continue;
        for (size_t index = group; index < r->count; index += r->groups)
            if (sqrt(r->states[index].rss) <= 1.001 * residuals + 100 * error)
                begin_again(s, index);
        is_needed = true;
    }
    s->at.tolerance = is_needed ? s->best->outcome.accuracy.tolerance : s->at.tolerance;
    return is_needed;
}

/* Some models cannot be integrated closely in any reasonable time, such as one that slides along a switch. */
static bool loosens(searcher *s)
{
    const wm_fit_rounds *r = s->rounds;
    bool is_needed = false;
    for (size_t group = 0; group < r->groups; group++)
        is_needed |= r->states[wm_fit_leader_of(r, group)].status == WM_DESCENT_FAILED;
    if (!is_needed || s->at.stage != POLISHING || s->at.tolerance >= s->at.search_tolerance)
        return false;
    s->best->outcome.accuracy.tolerance = fmin(100 * s->at.tolerance, s->at.search_tolerance);
    begin_stage(s, POLISHING);
    return true;
}

static void keep_ends(const searcher *s)
{
    const wm_fit_rounds *r = s->rounds;
    wm_fit_best *best = s->best;
    best->outcome.end_error = r->rules.accuracy.value_error;
    best->outcome.slow_steps = s->at.step_limit;
    for (size_t start = 0; start < r->candidates; start++) {
        bool is_slow = false;
        for (size_t group = 0; group < r->groups; group++) {
            const wm_descent d = wm_fit_descent_at(r, start * r->groups + group);
            best->end_rss[start] += d.state->rss;
            is_slow |= was_stopped_by_limit(d.state);
            best->outcome.any_converged |= wm_descent_has_converged(d.state);
            for (size_t i = 0; i < r->vector_size; i++)
                best->ends[start * whole_size(s->problem) + whole_place(s, &d, i)] = d.values[i];
        }
        best->outcome.slow_starts += is_slow;
    }
}

static double polishing_tolerance(const searcher *s)
{
    const wm_fit_rounds *r = s->rounds;
    double tolerance = s->problem->plan->has_sensitivities ? NOISY_TOLERANCE : CLOSE_TOLERANCE;
    for (size_t group = 0; group < r->groups; group++) {
        const double size = wm_fit_size_of(&s->problem->data, group * r->curves_each, r->curves_each);
        tolerance = fmin(tolerance, TOLERANCE_PER_NOISE * sqrt(r->states[wm_fit_leader_of(r, group)].rss) / size);
    }
    return fmax(tolerance, CLOSE_TOLERANCE);
}

/* Makes the best of each group the best so far, and returns the stage that is to follow. */
static stage end_stage(searcher *s)
{
    const wm_fit_rounds *r = s->rounds;
    const wm_fit_problem *p = s->problem;
    wm_fit_best *best = s->best;
    const bool is_first = s->at.stage == (has_shared(p) ? TOGETHER : APART);
    double rss = 0, rss_before = 0;
    bool has_converged = true, is_at_kink = false;
    for (size_t group = 0; group < r->groups; group++) {
        const wm_descent d = wm_fit_descent_at(r, winner_of(s, group));
        if (isinf(d.state->rss) && is_first && best->outcome.failed_curve < 0)
            best->outcome.failed_curve = (int64_t)d.first_curve;
        for (size_t i = 0; i < r->vector_size; i++) {
            best->values[whole_place(s, &d, i)] = d.values[i];
            if (s->at.stage != APART || i < (size_t)p->unknowns.each)
                best->norms[whole_place(s, &d, i)] = d.norms[i];
        }
        rss += d.state->rss;
        rss_before += r->states[group].rss;
        has_converged &= wm_descent_has_converged(d.state);
        is_at_kink |= d.state->status == WM_DESCENT_AT_KINK;
    }
    if (is_first) {
        keep_ends(s);
        best->outcome.accuracy.tolerance = polishing_tolerance(s);
    }
    if (best->outcome.failed_curve >= 0) {
        best->outcome.accuracy = r->rules.accuracy;
        return DONE;
    }
    if (s->at.stage == TOGETHER)
        return p->unknowns.each > 0 && p->data.curve_count > 1 && p->starts > 1 ? APART : POLISHING;
    if (s->at.stage == APART)
        s->at.has_improved = !is_first && rss < rss_before * (1 - IMPROVEMENT);
    if (s->at.stage != POLISHING)
        return POLISHING;
    best->outcome.accuracy = r->rules.accuracy;
    best->outcome.has_converged = has_converged;
    const bool has_gained = rss < s->at.polished_rss * (1 - LEAST_GAIN);
    s->at.polished_rss = rss;
    if (s->at.repeats++ == MOST_REPEATS || !has_gained)
        return DONE;
    return s->at.has_improved ? APART : is_at_kink && p->unknowns.count > 1 ? ALONG_KINK : DONE;
}

static wm_status open_searcher(wm_run *run, searcher *s, wm_error *err)
{
    const wm_fit_problem *p = s->problem;
    const size_t whole = whole_size(p);
    WM_TRY_ALLOC(&run->arena, s->starts, p->starts * (size_t)p->unknowns.count, err);
    double *kept = wm_arena_zeros(&run->arena, (2 + p->starts) * whole + p->starts, sizeof *kept, err);
    if (!kept)
        return WM_UNAVAILABLE;
    *s->best = (wm_fit_best){
        kept, kept + whole, kept + 2 * whole, kept + (2 + p->starts) * whole, {{CLOSE_TOLERANCE}, .failed_curve = -1}};
    wm_fit_spread_starts(&p->unknowns, p->starts, p->seed, s->starts);
    s->at.search_tolerance = p->plan->has_sensitivities ? SEARCH_TOLERANCE : DIFFERENCES_TOLERANCE;
    s->at.step_limit = FIRST_STEP_LIMIT;
    s->at.polished_rss = INFINITY;
    return wm_fit_rounds_open(run, s->rounds, p, most_candidates(p), err);
}

wm_status wm_fit_search(wm_run *run, const wm_fit_problem *problem, wm_fit_best *best, wm_error *err)
{
    wm_fit_rounds rounds;
    searcher s = {problem, best, .rounds = &rounds};
    const wm_state state = {list_state, &s};
    WM_TRY(open_searcher(run, &s, err));
    begin_stage(&s, has_shared(problem) ? TOGETHER : APART);
    WM_TRY(wm_run_restore(run, &state, err));
    while (s.at.stage != DONE) {
        WM_TRY(descend(run, &s, &state, err));
        if (!allows_more_steps(&s) && !ranks_closely(&s) && !loosens(&s))
            begin_stage(&s, end_stage(&s));
    }
    return WM_OK;
}

void wm_fit_search_add_cost(const wm_fit_problem *problem, wm_cost *cost)
{
    wm_fit_rounds_add_cost(problem, most_candidates(problem), cost);
    cost->host_bytes += 8 * (double)(problem->starts + 2) * ((double)whole_size(problem) + problem->unknowns.count + 1);
}
