/* The driver of Jacobi relaxation: the reference norm, the slices, and when to stop.
 *
 * The device runs a stage: it goes on until the residual is small enough, or to an iteration fixed beforehand. Between
 * stages the driver judges the error and the progress. Stages do not depend on the clock, so no result does. */
#include "compute/grid/relax.h"

#include "compute/grid/extent.h"
#include "compute/grid/relax_plan.h"
#include "compute/run/checkpoint.h"

/* A stage lasts an eighth of the iterations before it, and at least this many. */
enum { SHORTEST_STAGE = 5 * WM_TEST_EVERY };

/* Stages with no new lowest residual that end the run of a nonlinear stencil, whose residual may rise for a while. */
enum { MOST_NONLINEAR_STALLS = 8 };

typedef struct {
    wm_run *run;
    const wm_relax_problem *problem;
    const wm_relax_ops *ops;
    void *work;
    wm_relax_goal goal;
    long double reference;
    bool zero_solves;
    double start_half_range; /* if zero solves: the answer may then have no range, so the error is judged by this */
    wm_pacer pacer;

    /* These and the iterate are what a checkpoint holds. The rest is worked out again from the start. */
    wm_relax_state state;
    wm_relax_rule rule; /* of the stage in progress */
    double residual, lowest_residual;
    int stalls; /* stages since the lowest */
    bool overflowed;
} relaxation;

static wm_status list_state(void *context, wm_state_pass *pass, wm_error *err)
{
    relaxation *r = context;
    WM_STATE_VALUE(pass, r->state);
    WM_STATE_VALUE(pass, r->rule);
    WM_STATE_VALUE(pass, r->residual);
    WM_STATE_VALUE(pass, r->lowest_residual);
    WM_STATE_VALUE(pass, r->stalls);
    WM_STATE_VALUE(pass, r->overflowed);
    for (int field = 0; r->state.passes > 0 && field < r->problem->stencil->fields; field++) {
        const wm_relax_buffer iterate = r->ops->locate(r->work, &r->state, field);
        wm_state_memory(pass, iterate.cells, r->problem->rows * iterate.pitch * sizeof(double));
    }
    return WM_OK;
}

/* Outside this range a sum of squares has overflowed, or may have lost terms to underflow. */
static bool is_trusted(double sum)
{
    return sum >= 1e-280 && sum <= DBL_MAX;
}

double wm_norm_ratio(long double norm, long double reference)
{
    int above = 0, below = 0;
    const double quotient = (double)frexpl(norm, &above) / (double)frexpl(reference, &below);
    return ldexp(quotient, above - below);
}

/* The 2-norm of the step from the current iterate, whatever its magnitude. */
static wm_status measure(relaxation *r, bool blank, long double *norm, wm_error *err)
{
    wm_relax_rule rule = {.last = r->state.iteration, .looks_ahead = true, .blank = blank, .scale = 1};
    for (;;) {
        wm_relax_state probe = r->state;
        probe.halted = false;
        WM_TRY(r->ops->advance(r->run, r->work, &rule, &probe, INT64_MAX, err));
        *norm = (long double)sqrt(probe.sum) / rule.scale;
        if (is_trusted(probe.sum) || rule.scale != 1)
            return WM_OK;
        rule.scale = probe.sum < 1 ? 0x1p600 : 0x1p-600;
    }
}

static size_t whole_rows(const wm_relax_problem *problem)
{
    return problem->strip ? problem->strip->rows : problem->rows;
}

/* Of the current iterate's first field, over all strips. */
static wm_status find_half_range(relaxation *r, double *half_range, wm_error *err)
{
    const wm_relax_problem *problem = r->problem;
    const wm_rows own = wm_relax_counted(problem);
    const wm_relax_buffer iterate = r->ops->locate(r->work, &r->state, 0);
    const wm_grid_view view = {iterate.cells + own.begin * iterate.pitch, wm_rows_count(own), problem->columns,
                               iterate.pitch};
    wm_extent extent;
    const wm_run_mark mark = wm_run_take_mark(r->run);
    WM_TRY(wm_run_release(r->run, mark, wm_extent_find(&(wm_extent_finder){r->run}, view, &extent, err), err));
    double ends[] = {-extent.lowest, extent.highest};
    WM_TRY(wm_strip_largest(problem->strip, ends, WM_COUNT(ends), err));
    *half_range = wm_extent_half_range((wm_extent){-ends[0], ends[1]});
    return WM_OK;
}

static wm_status find_reference(relaxation *r, wm_error *err)
{
    WM_TRY(measure(r, true, &r->reference, err));
    r->zero_solves = r->reference == 0;
    if (!r->zero_solves)
        return WM_OK;
    WM_TRY(measure(r, false, &r->reference, err));
    return r->goal.accuracy > 0 ? find_half_range(r, &r->start_half_range, err) : WM_OK;
}

static wm_relax_rule make_rule(wm_relax_goal goal, long double reference)
{
    const int exponent = reference > 0 ? ilogbl(reference) : 0;
    const double scale = ldexp(1, -WM_MAX(-1000, WM_MIN(exponent, 1000)));
    return (wm_relax_rule){.looks_ahead = goal.reference == 0,
                           .scale = scale,
                           .reference = reference > 0 ? (double)(reference * scale) : 1,
                           .tolerance = goal.tolerance};
}

/* The residual falls about geometrically, so its logarithm tells how much of the way is behind. */
static wm_progress progress(const relaxation *r)
{
    const double iterations = (double)r->state.iteration, aim = r->rule.tolerance, residual = r->residual;
    wm_progress now = {iterations / (double)WM_MAX(r->goal.max_iterations, 1), {{"iterations", iterations}}};
    if (r->state.tested >= 0) {
        now.live[1].name = "residual";
        now.live[1].value = residual;
        if (aim > 0 && aim < residual && residual < 1)
            now.fraction = fmax(now.fraction, pow(log(residual) / log(aim), 2));
    }
    return now;
}

static int64_t end_of_stage(const relaxation *r)
{
    const int64_t at = r->state.iteration, length = WM_MAX(WM_ROUND_UP(at / 8, WM_TEST_EVERY), SHORTEST_STAGE);
    return r->goal.tolerance > 0 ? WM_MIN(at + length, r->goal.max_iterations) : r->goal.max_iterations;
}

static wm_status run_stage(relaxation *r, wm_error *err)
{
    const wm_relax_rule *rule = &r->rule;
    wm_relax_state *state = &r->state;
    while (!state->halted) {
        const int64_t until = state->iteration + r->pacer.size;
        WM_TRY(r->ops->advance(r->run, r->work, rule, state, until, err));
        if (state->iteration >= until)
            wm_pacer_next(&r->pacer);
        else
            wm_pacer_skip(&r->pacer);
        r->residual = sqrt(state->sum) / rule->reference;
        r->overflowed = !isfinite(state->sum);
        if (state->halted && rule->looks_ahead && !is_trusted(state->sum)) {
            long double norm = 0;
            WM_TRY(measure(r, false, &norm, err));
            r->residual = norm == 0 ? 0 : wm_norm_ratio(norm, r->reference);
            r->overflowed = !isfinite(norm);
            state->halted = r->overflowed || state->iteration == rule->last ||
                            (rule->tolerance > 0 && r->residual <= rule->tolerance);
        }
        WM_TRY(wm_run_checkpoint(r->run, &(wm_state){list_state, r}, progress(r), err));
    }
    return WM_OK;
}

/* Lowers `aim` to the residual that proves the goal's accuracy. No cell is further from the answer than the grid's
 * shorter side times the 2-norm of a step: a row of the inverse of the Laplacian has a 2-norm under a quarter of that
 * side, and held cells only lower it. For a nonlinear stencil the same rule is an estimate. */
static wm_status aim_for_accuracy(relaxation *r, double *aim, wm_error *err)
{
    double half_range = r->start_half_range;
    if (!r->zero_solves)
        WM_TRY(find_half_range(r, &half_range, err));
    const double side = (double)WM_MIN(whole_rows(r->problem), r->problem->columns);
    const double proving = wm_norm_ratio(half_range, r->reference) * 2 * r->goal.accuracy / side;
    *aim = fmin(r->goal.tolerance, fmax(proving, DBL_MIN));
    return WM_OK;
}

/* Without rounding, each step of a linear stencil is smaller than the one before, so only rounding can stall it. A
 * nonlinear one may also oscillate for ever, far above the residual that rounding can build up. */
static wm_relax_ending explain_stall(const relaxation *r, double residual)
{
    const double cells = (double)whole_rows(r->problem) * (double)r->problem->columns;
    const bool rounding = r->problem->stencil->linear || residual <= 16 * DBL_EPSILON * cells;
    return rounding ? WM_ENDED_AT_ROUNDING : WM_ENDED_STALLED;
}

/* The device's own, unless the grid is so large that it would take long. */
static int64_t least_slice(const relaxation *r)
{
    const int64_t most_cell_steps = INT64_C(1) << 33, cells = (int64_t)(r->problem->rows * r->problem->columns);
    return WM_MIN(r->ops->least_slice, 1 + most_cell_steps / cells);
}

static wm_status iterate(relaxation *r, wm_relax_ending *ending, wm_error *err)
{
    const int most_stalls = r->problem->stencil->linear ? 1 : MOST_NONLINEAR_STALLS;
    r->rule = make_rule(r->goal, r->reference);
    r->rule.last = end_of_stage(r);
    WM_TRY(wm_run_restore(r->run, &(wm_state){list_state, r}, err));
    r->pacer = wm_run_pacer(r->run, least_slice(r));
    while (r->stalls < most_stalls) {
        WM_TRY(run_stage(r, err));
        const double residual = r->residual;
        if (residual > 0 && residual <= r->goal.tolerance && r->goal.accuracy > 0)
            WM_TRY(aim_for_accuracy(r, &r->rule.tolerance, err));
        if (residual <= r->rule.tolerance || r->overflowed || r->state.iteration == r->goal.max_iterations) {
            *ending = residual <= r->rule.tolerance ? WM_ENDED_CONVERGED : WM_ENDED_AT_CAP;
            return WM_OK;
        }
        /* A wild guess's residual may be too large to hold. */
        r->stalls = residual < r->lowest_residual || isinf(residual) ? 0 : r->stalls + 1;
        r->lowest_residual = fmin(r->lowest_residual, residual);
        r->rule.last = end_of_stage(r);
        r->state.halted = false;
    }
    *ending = explain_stall(r, r->residual);
    return WM_OK;
}

static wm_status read_fields(const relaxation *r, const double **fields, wm_error *err)
{
    const wm_relax_problem *problem = r->problem;
    for (int field = 0; field < problem->stencil->fields; field++) {
        const wm_relax_buffer iterate = r->ops->locate(r->work, &r->state, field);
        const wm_layout layout = {problem->rows, problem->columns * sizeof(double), iterate.pitch * sizeof(double)};
        fields[field] = wm_run_to_host(r->run, iterate.cells, layout, err);
        if (!fields[field])
            return err->status;
    }
    return WM_OK;
}

wm_status wm_relax(wm_run *run, const wm_relax_problem *problem, wm_relax_goal goal, wm_relax_outcome *outcome,
                   wm_error *err)
{
    relaxation r = {run,
                    problem,
                    WM_OPS(run, wm_relax_cpu, *problem->stencil->cuda_ops),
                    .goal = goal,
                    .reference = goal.reference,
                    .state = {.tested = -1},
                    .residual = INFINITY,
                    .lowest_residual = INFINITY};
    if (problem->strip && wm_rows_count(problem->strip->own) < problem->strip->rows)
        r.ops = &wm_relax_strips;
    *outcome = (wm_relax_outcome){0};
    WM_TRY(r.ops->open(run, problem, &r.work, err));

    if (goal.reference == 0)
        WM_TRY(find_reference(&r, err));
    if (isfinite(r.reference))
        WM_TRY(iterate(&r, &outcome->ending, err));
    outcome->residual = r.residual;
    outcome->iterations = r.state.iteration;
    outcome->zero_solves = r.zero_solves;
    return isfinite(outcome->residual) ? read_fields(&r, outcome->fields, err) : WM_OK;
}

void wm_relax_estimate(const wm_relax_stencil *stencil, size_t rows, size_t columns, wm_relax_goal goal, wm_cost *cost)
{
    /* The slowest mode loses a factor e in 4 / (pi^2 (1/rows^2 + 1/columns^2)) iterations. */
    const double m = (double)rows, n = (double)columns;
    double iterations = (double)goal.max_iterations;
    if (goal.tolerance > 0) /* rounding ends a run whose tolerance is out of reach */
        iterations = fmin(iterations,
                          WM_TEST_EVERY - log(fmax(goal.tolerance, DBL_EPSILON)) * 0.4 / (1 / (m * m) + 1 / (n * n)));
    cost->cpu_s = (iterations + 10) * m * (n + 32) * stencil->cpu_cell_s;
    cost->cpu_speedup = fmin(m * n / 16000, 60);
    cost->gpu = (wm_gpu_cost){.span_s = iterations * stencil->gpu_iteration_s,
                              .work_s = iterations * m * n * stencil->gpu_cell_s,
                              .float64_share = 0.45,
                              .memory_share = stencil->gpu_memory_share};
}
