#include "compute/problems/conduction/converge.h"

#include <float.h>

/* Left to itself, float32 may stray from the exact residual by this share of the error that it started from. It is
 * given a new one when it has cut that error by the second. */
static const double DRIFTING_SHARE = 1e-4, RENEWING_SHARE = 1e-3;

/* The bound on that is a cautious one, and an estimate from a fresh residual would show most of any real error. So then
 * the bound may be this many times what is allowed. */
static const double FRESH_DRIFT = 30;

enum { RATE_SPAN = 4, PATIENCE = 80 };

/* Gives the network the exact residual, in a unit that brings its largest near 1. */
static wm_status renew(wm_part_system *system, double expected, wm_totals *found, wm_error *err)
{
    WM_TRY(wm_network_renew(&system->network, err));
    for (;;) {
        system->pass.value_unit = ldexp(1, ilogb(fmin(fmax(expected, 1e-300), 1e300)));
        system->pass.per_value = 1 / system->pass.value_unit;
        WM_TRY(WM_PASS(system, balance, 10e-9, found, err));
        const double largest = found->most[WM_LARGEST], in_units = largest / system->pass.value_unit;
        if (largest > 1e300)
            return wm_fail(err, WM_DIVERGED, NULL, "the flows overflowed float64; use other units");
        if (largest <= 0 || largest == expected || (in_units > 1e-7 && in_units < 1e5))
            return WM_OK;
        expected = largest;
    }
}

static wm_status begin(wm_part_system *system, wm_totals *found, wm_error *err)
{
    const wm_part_pass *pass = &system->pass;
    const double shift = pass->shift * (pass->per_conductance / pass->per_capacity);
    WM_TRY(wm_network_begin(&system->network, (float)fmin(shift, 1e30), err));
    WM_TRY(renew(system, system->history.residual, found, err));
    if (found->most[WM_LARGEST] > 0)
        system->history.residual = found->most[WM_LARGEST];
    return WM_OK;
}

/* In the user's units. */
static wm_status iterate(wm_part_system *system, wm_network_error *error, wm_error *err)
{
    WM_TRY(wm_network_iterate(&system->network, error, err));
    system->history.iterations++;
    error->largest *= system->pass.value_unit;
    error->flow *= system->pass.value_unit / system->pass.per_conductance;
    return WM_OK;
}

wm_status wm_part_estimate_error(wm_part_system *system, double *error, wm_error *err)
{
    wm_totals found;
    wm_network_error estimate;
    WM_TRY(begin(system, &found, err));
    WM_TRY(iterate(system, &estimate, err));
    *error = estimate.largest;
    return WM_OK;
}

/* The range and the flows that were found are themselves off by the error at that time. An error below the values'
 * rounding is allowed in any case. Only a steady job's flows are found from more digits than the values have. */
static wm_network_error allowed_error(const wm_part_system *system, wm_accuracy accuracy, const wm_totals *found,
                                      wm_network_error then)
{
    const double rounding = wm_part_rounding(system, found);
    const double range = wm_range_of(found) - 3 * then.largest, flow = wm_part_flow(system, found) - 3 * then.flow;
    const double in_flows = (system->pass.part.rates ? 4 : 1e-9) * rounding * system->all_ties;
    return (wm_network_error){fmax(fmax(accuracy.range_share * range, accuracy.in_values), fmax(2 * rounding, 1e-300)),
                              fmax(fmax(accuracy.flow_share * flow, accuracy.in_flows), fmax(in_flows, 1e-300))};
}

static double excess_of(wm_network_error error, wm_network_error allowed)
{
    return fmax(error.largest / allowed.largest, error.flow / allowed.flow);
}

/* How far the iterations since an exact residual may be from the truth. Where the residual is rough and the contrast is
 * extreme, its own rounding counts for more. */
static wm_network_error drift_from(const wm_part_system *system, const wm_totals *found, wm_network_error then)
{
    const double rounding = FLT_EPSILON * (found->most[WM_LARGEST] + FLT_EPSILON * then.largest);
    const double in_flows = rounding / system->pass.per_conductance * sqrt((double)system->layout.cells);
    return (wm_network_error){DRIFTING_SHARE * then.largest + rounding * system->network.sensitivity,
                              DRIFTING_SHARE * then.flow + (system->all_ties > 0 ? in_flows : 0)};
}

/* The errors of the last few iterations, by which it knows how fast they fall. */
typedef struct {
    double errors[RATE_SPAN + 1], best;
    int count, best_at;
} trend;

/* The steps to come add up to the last one times this. */
static double note_error(trend *t, double error)
{
    const int span = WM_MIN(t->count, RATE_SPAN);
    const double earlier = t->errors[(t->count - span) % (RATE_SPAN + 1)];
    const double rate = span > 0 && earlier > 0 ? pow(error / earlier, 1.0 / span) : 0.5;
    if (t->count == 0 || error < t->best / 2) {
        t->best = error;
        t->best_at = t->count;
    }
    t->errors[t->count++ % (RATE_SPAN + 1)] = error;
    return 1 / (1 - fmin(rate, 0.95));
}

static wm_status report(wm_part_system *system, wm_accuracy accuracy, double error, double first_error, wm_error *err)
{
    if (accuracy.first_progress == accuracy.last_progress)
        return wm_run_yield(system->run, err);
    const double done = fmin(fmax(log(error / first_error) / log(accuracy.range_share / 10), 0), 1);
    const double fraction = accuracy.first_progress + done * (accuracy.last_progress - accuracy.first_progress);
    return wm_run_report(
        system->run, (wm_progress){fraction, {{"iterations", (double)system->history.iterations}, {"error", error}}},
        err);
}

wm_status wm_part_converge(wm_part_system *system, wm_accuracy accuracy, wm_error *err)
{
    wm_totals found;
    WM_TRY(begin(system, &found, err));
    trend t = {0};
    wm_network_error error, at_renewal = {0}, allowed = {0};
    double first_error = 0;
    for (bool is_renewed = true; found.most[WM_LARGEST] > 0;) {
        WM_TRY(iterate(system, &error, err));
        if (system->network.sensitivity > 1e-3 / WM_WEAKEST_LINK)
            return wm_fail(err, WM_NOT_CONVERGED, "tolerance",
                           "cannot be reached, since some conductances are over 1e25 times others. Give the poorest "
                           "conductors 0, or hold the best");
        if (isnan(error.largest) || t.count > t.best_at + PATIENCE)
            return wm_fail(err, WM_NOT_CONVERGED, "tolerance",
                           "was not reached: after %d iterations the error in the values is still about %.2g. The "
                           "conductances may be too far apart; give the poorest conductors 0, or hold the best",
                           t.count, t.best);
        first_error = t.count == 0 ? error.largest : first_error;
        if (is_renewed) {
            at_renewal = error;
            allowed = allowed_error(system, accuracy, &found, error);
        }
        const double excess = note_error(&t, error.largest) * excess_of(error, allowed);
        const double drift = excess_of(drift_from(system, &found, at_renewal), allowed);
        const bool is_trusted = drift <= 1;
        if (excess <= 1 && drift <= (is_renewed ? FRESH_DRIFT : 1))
            return wm_network_finish(&system->network, err);
        WM_TRY(report(system, accuracy, error.largest, first_error, err));

        const double share = error.largest / at_renewal.largest;
        is_renewed = !is_trusted && (excess <= 2 || share < RENEWING_SHARE);
        if (is_renewed) {
            WM_TRY(wm_network_finish(&system->network, err));
            WM_TRY(WM_PASS(system, absorb, 2e-9, NULL, err));
            WM_TRY(renew(system, found.most[WM_LARGEST] * fmax(share, 1e-7), &found, err));
        }
    }
    return WM_OK;
}
