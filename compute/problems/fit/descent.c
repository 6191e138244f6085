#include "compute/problems/fit/descent.h"

#include "compute/problems/fit/linear.h"

/* An unknown's damping is lambda times the squared norm of its column of the Jacobian (Marquardt's scaling), plus
 * lambda times the sum of squares. The second term restrains an unknown whose column is small, which would otherwise
 * jump to a plateau and stay there. In one step, lambda falls at most to FASTEST_FALL times itself. */
static const double FIRST_LAMBDA = 0.03, FASTEST_FALL = 0.15;

/* Directions in which the model changes by less than so many times its slopes' error are not followed. */
static const double SLOPE_MARGIN = 3;

/* A descent has stopped at a kink if the linear model still predicts a fall of this share of the sum of squares. */
static const double KINK_GAIN = 1e-6;

enum { MOST_BOUND_PASSES = 6, MOST_STALLED_STEPS = 4, REVIEWED_TRIALS = 25, PATIENT_REVIEWS = 20, MOST_TRIALS = 5000 };

typedef struct {
    const wm_descent *descent;
    wm_descent_state *state;
    const wm_fit_unknowns *unknowns;
    wm_fit_linear linear;
    size_t count;
    double *downhill, *damping, *forced, *step;
    double least_lambda;
    double least_gain; /* that is worth a trial */
} step_planner;

size_t wm_descent_scratch(const wm_fit_unknowns *unknowns, size_t curves)
{
    return 4 * wm_fit_vector_size(unknowns, curves) + wm_fit_linear_scratch(unknowns, curves);
}

void wm_descent_begin(const wm_descent *descent, const wm_fit_unknowns *unknowns, double known_rss)
{
    wm_descent_state *s = descent->state;
    *s = (wm_descent_state){.rss = INFINITY,
                            .lambda = FIRST_LAMBDA,
                            .growth = 2,
                            .known_rss = known_rss,
                            .reviewed_rss = INFINITY,
                            .least_predicted = INFINITY,
                            .status = WM_DESCENT_BEGINNING,
                            .first_held = s->first_held,
                            .end_held = s->end_held};
    memcpy(descent->next, descent->values, wm_fit_vector_size(unknowns, descent->curves) * sizeof(double));
}

/* An unknown stays if it is held, or is at a bound that it would have to cross to go down. */
static void hold_unknowns(const step_planner *w, double lambda)
{
    const wm_descent *d = w->descent;
    for (size_t i = 0; i < w->count; i++) {
        const int j = wm_fit_unknown_at(w->unknowns, d->curves, i);
        const wm_fit_unknown *u = &w->unknowns->items[j];
        const bool stays = (j >= w->state->first_held && j < w->state->end_held) ||
                           d->values[i] == (w->downhill[i] < 0 ? u->low : u->high);
        w->forced[i] = stays ? 0 : NAN;
        w->damping[i] = sqrt(lambda * (d->norms[i] * d->norms[i] + w->state->rss)) + 1e-140;
        d->next[i] = d->values[i];
    }
}

/* Fills in `next`, and returns the predicted gain. An unknown that would cross a bound is put on it, and the
 * others are solved for again. */
static double plan_step(const step_planner *w, double lambda)
{
    const wm_descent *d = w->descent;
    bool crosses = true;
    hold_unknowns(w, lambda);
    for (int pass = 0; crosses && pass < MOST_BOUND_PASSES; pass++) {
        wm_fit_linear_factorise(&w->linear, w->damping, w->forced);
        wm_fit_linear_solve(&w->linear, w->step);
        crosses = false;
        for (size_t i = 0; i < w->count; i++) {
            const wm_fit_unknown *u = &w->unknowns->items[wm_fit_unknown_at(w->unknowns, d->curves, i)];
            if (isnan(w->forced[i])) {
                const double reached = wm_fit_stepped(u, d->values[i], w->step[i]);
                d->next[i] = fmin(fmax(reached, u->low), u->high);
                if (d->next[i] == reached)
                    continue;
                w->forced[i] = wm_fit_step_between(u, d->values[i], d->next[i]);
                crosses = true;
            }
            w->step[i] = w->forced[i];
        }
    }
    return wm_fit_linear_gain(&w->linear, w->step);
}

/* Returns whether there is a step worth trying. If the predicted gain is too small, it tries again with less damping,
 * provided that `may_lighten`. */
static bool choose_step(const step_planner *w, bool may_lighten)
{
    wm_descent_state *s = w->state;
    while (s->lambda < 1e30) {
        s->predicted = plan_step(w, s->lambda);
        if (s->predicted > w->least_gain)
            return true;
        if (s->predicted < -w->least_gain) { /* the bounds spoilt it */
            s->lambda *= 10;
            may_lighten = false;
        } else if (may_lighten && s->lambda > w->least_lambda) {
            s->lambda = fmax(s->lambda * fmin(s->lambda, 1e-2), w->least_lambda);
        } else {
            break;
        }
    }
    return false;
}

/* Nielsen's rule: the closer the actual gain was to the predicted one, the less the next step is damped. */
static void accept(const step_planner *w, const double *triangles, double rss, bool is_judged)
{
    const wm_descent *d = w->descent;
    wm_descent_state *s = w->state;
    const double match = is_judged ? 2 * (s->rss - rss) / s->predicted - 1 : 1;
    s->lambda = fmax(s->lambda * fmax(1 - match * match * match, FASTEST_FALL), w->least_lambda);
    s->growth = 2;
    s->rss = rss;
    memcpy(d->values, d->next, w->count * sizeof(double));
    memcpy(d->triangles, triangles, d->curves * wm_triangle_size(w->unknowns->count + 1) * sizeof(double));
    wm_fit_linear_norms(&w->linear, d->norms);
}

/* NaN if the model failed. */
static double rss_of_trials(const step_planner *w, const wm_fit_batch *batch, size_t first_trial)
{
    for (size_t curve = 0; curve < w->descent->curves; curve++) {
        const wm_ode_failure failure = wm_fit_batch_failure(batch, first_trial + curve);
        w->state->is_out_of_steps = failure.cause == WM_ODE_OUT_OF_STEPS;
        if (failure.cause != WM_ODE_SUCCEEDED)
            return NAN;
    }
    return wm_fit_linear_rss(
        &(wm_fit_linear){w->unknowns, w->descent->curves, wm_fit_batch_triangle(batch, first_trial)});
}

void wm_descent_advance(const wm_descent *descent, const wm_descent_rules *rules, const wm_fit_batch *batch,
                        size_t first_trial, double *scratch)
{
    wm_descent_state *s = descent->state;
    const wm_fit_unknowns *unknowns = &rules->problem->unknowns;
    const size_t count = wm_fit_vector_size(unknowns, descent->curves);
    const double slope_error = SLOPE_MARGIN * rules->accuracy.slope_error;
    step_planner w = {descent,
                      s,
                      unknowns,
                      {unknowns, descent->curves, descent->triangles, scratch + 4 * count},
                      count,
                      scratch,
                      scratch + count,
                      scratch + 2 * count,
                      scratch + 3 * count,
                      slope_error * slope_error};
    const double rss = rss_of_trials(&w, batch, first_trial), predicted = s->predicted;
    const bool is_first = s->status == WM_DESCENT_BEGINNING;
    s->status = is_first && isnan(rss) ? WM_DESCENT_FAILED : WM_DESCENT_GOING;
    s->trials++;
    if (s->status == WM_DESCENT_FAILED) {
        s->rss = s->known_rss;
        return;
    }

    /* Near the optimum, the gain is smaller than the integration's error in the sum of squares, but the gradient is
     * still reliable. Such steps are accepted without the usual test for as long as their predicted gain shrinks. */
    const double error =
        rules->accuracy.value_error * wm_fit_size_of(&rules->problem->data, descent->first_curve, descent->curves);
    const double rss_error = is_first ? 0 : error * (2 * sqrt(s->rss) + error);
    const bool is_trusted = predicted < rss_error && rss <= s->rss + rss_error,
               is_accepted = rss < s->rss || is_trusted;
    if (is_accepted) {
        accept(&w, wm_fit_batch_triangle(batch, first_trial), rss, !is_first && !is_trusted);
    } else {
        s->lambda *= s->growth;
        s->growth *= 2;
    }
    wm_fit_linear_descent(&w.linear, w.downhill);
    w.least_gain = fmax(rules->goal * s->rss, 0.01 * error * error);
    if (is_accepted) {
        const double undamped_gain = is_trusted ? plan_step(&w, w.least_lambda) : INFINITY;
        s->stalled_steps = is_trusted && undamped_gain >= s->least_predicted ? s->stalled_steps + 1 : 0;
        s->least_predicted = s->stalled_steps > 0 ? s->least_predicted : undamped_gain;
    }
    if (s->stalled_steps < MOST_STALLED_STEPS && choose_step(&w, is_accepted))
        return;
    const bool predicts_more =
        plan_step(&w, fmax(w.least_lambda, 1e-8)) > fmax(KINK_GAIN * s->rss, fmax(w.least_gain, rss_error));
    s->status = !predicts_more ? WM_DESCENT_CONVERGED : isnan(rss) ? WM_DESCENT_BLOCKED : WM_DESCENT_AT_KINK;
}

void wm_descent_review(wm_descent_state *state, const wm_descent_rules *rules, double best_rss)
{
    if (state->status != WM_DESCENT_GOING || state->trials % REVIEWED_TRIALS != 0)
        return;
    const double gain = state->reviewed_rss - state->rss;
    state->reviewed_rss = state->rss;
    if (gain <= rules->goal * state->rss)
        state->status = WM_DESCENT_AT_KINK;
    else if (state->rss - PATIENT_REVIEWS * gain > best_rss || state->trials >= MOST_TRIALS)
        state->status = WM_DESCENT_ABANDONED;
}
