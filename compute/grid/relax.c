/* The driver of Jacobi relaxation: the reference norm, the slices, and what a halt means. */
#include "compute/grid/relax.h"

#include "compute/grid/relax_plan.h"

typedef struct {
    wm_run *run;
    const wm_relax_ops *ops;
    void *work;
    wm_relax_state state;
} relaxation;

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

static wm_status find_reference(relaxation *r, long double *reference, wm_error *err)
{
    WM_TRY(measure(r, true, reference, err));
    return *reference == 0 ? measure(r, false, reference, err) : WM_OK;
}

static wm_relax_rule make_rule(wm_relax_goal goal, long double reference)
{
    const int exponent = reference > 0 ? ilogbl(reference) : 0;
    const double scale = ldexp(1, -WM_MAX(-1000, WM_MIN(exponent, 1000)));
    return (wm_relax_rule){.last = goal.max_iterations,
                           .looks_ahead = goal.reference == 0,
                           .scale = scale,
                           .reference = reference > 0 ? (double)(reference * scale) : 1,
                           .tolerance = goal.tolerance};
}

/* The residual falls about geometrically, so its logarithm tells how much of the way is behind. */
static wm_progress progress(const wm_relax_rule *rule, const wm_relax_state *state, double residual)
{
    wm_progress now = {(double)state->iteration / (double)WM_MAX(rule->last, 1),
                       {{"iterations", (double)state->iteration}}};
    if (state->tested >= 0) {
        now.live[1].name = "residual";
        now.live[1].value = residual;
        if (rule->tolerance > 0 && rule->tolerance < residual && residual < 1)
            now.fraction = fmax(now.fraction, pow(log(residual) / log(rule->tolerance), 2));
    }
    return now;
}

static wm_status iterate(relaxation *r, wm_relax_goal goal, long double reference, double *residual, wm_error *err)
{
    const wm_relax_rule rule = make_rule(goal, reference);
    wm_relax_state *state = &r->state;
    for (wm_pacer pacer = wm_pacer_start(r->ops->least_slice); !state->halted; wm_pacer_next(&pacer)) {
        WM_TRY(r->ops->advance(r->run, r->work, &rule, state, state->iteration + pacer.size, err));
        *residual = sqrt(state->sum) / rule.reference;
        if (state->halted && rule.looks_ahead && !is_trusted(state->sum)) {
            long double norm = 0;
            WM_TRY(measure(r, false, &norm, err));
            *residual = norm == 0 ? 0 : wm_norm_ratio(norm, reference);
            state->halted =
                !isfinite(norm) || state->iteration == rule.last || (rule.tolerance > 0 && *residual <= rule.tolerance);
        }
        WM_TRY(wm_run_report(r->run, progress(&rule, state, *residual), err));
    }
    return WM_OK;
}

wm_status wm_relax(wm_run *run, const wm_relax_problem *problem, wm_relax_goal goal, wm_relax_outcome *outcome,
                   wm_error *err)
{
    relaxation r = {run, WM_OPS(run, wm_relax_cpu, wm_relax_cuda), .state = {.tested = -1}};
    if (problem->strip && wm_rows_count(problem->strip->own) < problem->strip->rows)
        r.ops = &wm_relax_strips;
    *outcome = (wm_relax_outcome){.residual = INFINITY};
    WM_TRY(r.ops->open(run, problem, &r.work, err));

    long double reference = goal.reference;
    if (reference == 0)
        WM_TRY(find_reference(&r, &reference, err));
    if (isfinite(reference))
        WM_TRY(iterate(&r, goal, reference, &outcome->residual, err));
    outcome->iterations = r.state.iteration;
    return isfinite(outcome->residual) ? r.ops->read(run, r.work, &r.state, outcome->fields, err) : WM_OK;
}

void wm_relax_estimate(wm_stencil stencil, size_t rows, size_t columns, wm_relax_goal goal, wm_cost *cost)
{
    /* The slowest mode loses a factor e in 4 / (pi^2 (1/rows^2 + 1/columns^2)) iterations. */
    const double m = (double)rows, n = (double)columns;
    double iterations = (double)goal.max_iterations;
    if (goal.tolerance > 0)
        iterations = fmin(iterations, WM_TEST_EVERY - log(goal.tolerance) * 0.4 / (1 / (m * m) + 1 / (n * n)));
    const bool viscous = stencil == WM_STENCIL_VISCOUS;
    cost->cpu_s = (iterations + 10) * m * (n + 32) * (viscous ? 1e-9 : 0.3e-9);
    cost->cpu_speedup = fmin(m * n / 16000, 60);
    cost->gpu = (wm_gpu_cost){.span_s = iterations * (viscous ? 1.5e-6 : 0.7e-6),
                              .work_s = iterations * m * n * (viscous ? 4.6e-12 : 1.06e-12),
                              .float64_share = 0.45,
                              .memory_share = viscous ? 0.3 : 0.7};
}
