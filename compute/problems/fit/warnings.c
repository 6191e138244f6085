/* What a fit leaves open, in words. A wrong constant with a small error beside it is the worst thing that a fit can
 * give. */
#include "compute/problems/fit/warnings.h"
#include "compute/core/listing.h"
#include "compute/formula/interpreter.h"

#include <stdio.h>

enum { MOST_FAMILIES = 4, MOST_NAMED_CURVES = 3 };

/* Estimates that are not fixed are partners if they are correlated at all. */
static const double LEAST_CORRELATION = 0.05;

typedef bool estimate_test(const wm_fit_uncertainty *u, size_t place);

static size_t place_of(const wm_fit_uncertainty *u, size_t curve, int j)
{
    return wm_fit_place(&u->problem->unknowns, u->problem->data.curve_count, curve, j);
}

static int unknown_at(const wm_fit_uncertainty *u, size_t place)
{
    return wm_fit_unknown_at(&u->problem->unknowns, u->problem->data.curve_count, place);
}

static bool is_unidentified(const wm_fit_uncertainty *u, size_t place)
{
    return isnan(u->errors[place]);
}

/* One that has no effect may be at a bound only because it began there. */
static bool is_low(const wm_fit_uncertainty *u, size_t place)
{
    return u->best->norms[place] > 0 && u->best->values[place] == u->problem->unknowns.items[unknown_at(u, place)].low;
}

static bool is_high(const wm_fit_uncertainty *u, size_t place)
{
    return u->best->norms[place] > 0 && u->best->values[place] == u->problem->unknowns.items[unknown_at(u, place)].high;
}

/* Lists the unknown if any of its estimates passes the test, as in "baseline (B1, B2)". */
static void list_unknown(wm_listing *list, const wm_fit_uncertainty *u, int j, estimate_test *passes,
                         const char *ending)
{
    const wm_fit_problem *p = u->problem;
    const size_t curves = j < p->unknowns.each ? p->data.curve_count : 1;
    wm_listing names = {0};
    for (size_t curve = 0; curve < curves; curve++)
        if (passes(u, place_of(u, curve, j)))
            wm_listing_add(&names, "%.30s", p->data.curves[curve].name);
    const char *name = p->unknowns.items[j].name;
    if (names.count == curves)
        wm_listing_add(list, "%.60s%s", name, ending);
    else if (names.count > MOST_NAMED_CURVES)
        wm_listing_add(list, "%.60s (in %zu curves)%s", name, names.count, ending);
    else if (names.count > 0)
        wm_listing_add(list, "%.60s (%s)%s", name, names.text, ending);
}

/* Gives each unknown the number of the first among its partners and theirs, which may be itself. */
static void find_families(const wm_fit_uncertainty *u, int *families)
{
    const int count = u->problem->unknowns.count;
    for (int j = 0; j < count; j++)
        families[j] = j;
    for (size_t a = 0; a < u->count; a++) {
        for (size_t b = 0; is_unidentified(u, a) && b < a; b++) {
            const int one = families[unknown_at(u, a)], other = families[unknown_at(u, b)];
            if (one == other || !is_unidentified(u, b) || fabs(wm_fit_correlation(u, a, b)) < LEAST_CORRELATION)
                continue;
            for (int j = 0; j < count; j++)
                families[j] = families[j] == one || families[j] == other ? WM_MIN(one, other) : families[j];
        }
    }
}

static double log_ratio(const wm_fit_uncertainty *u, size_t start, size_t place)
{
    return wm_op_value(WM_OP_LN, u->best->ends[start * u->count + place] / u->best->values[place], 0, 0);
}

/* The member that moves against most of the others, as k_plus does against both rates of nucleation. */
static size_t find_pivot(const wm_fit_uncertainty *u, const size_t *places, int count)
{
    size_t pivot = places[0];
    double least = INFINITY;
    for (int i = 0; i < count; i++) {
        double agreement = 0;
        for (int k = 0; k < count; k++)
            agreement += round(wm_fit_correlation(u, places[i], places[k]));
        pivot = agreement <= least ? places[i] : pivot;
        least = fmin(least, agreement);
    }
    return pivot;
}

/* Lists the products that the data do fix, such as "k_n*k_plus = 900", if the family is bound by simple powers. The
 * slope at the optimum cannot tell a product from a sum, so another start must have ended far along the same valley. */
static bool list_products(wm_listing *list, const wm_fit_uncertainty *u, const size_t *places, int count)
{
    const double *values = u->best->values;
    const size_t pivot = find_pivot(u, places, count);
    size_t far = 0;
    double distance = 0;
    for (size_t start = 0; start < u->problem->starts; start++) {
        if (wm_fit_start_agrees(u, start, 0) && fabs(log_ratio(u, start, pivot)) > fabs(distance)) {
            far = start;
            distance = log_ratio(u, start, pivot);
        }
    }
    for (int i = 0; i < count; i++) {
        const size_t place = places[i];
        const double slope = wm_fit_correlation(u, place, pivot) * u->spreads[place] / values[place] /
                             (u->spreads[pivot] / values[pivot]);
        const double power = round(2 * slope) / 2;
        if (!(fabs(distance) > 0.5 && power != 0 && fabs(power) <= 4 && fabs(slope - power) < 0.02 &&
              fabs(log_ratio(u, far, place) / distance - power) < 0.02))
            return false;
        char exponent[16] = "";
        if (fabs(power) != 1)
            snprintf(exponent, sizeof exponent, "^%g", fabs(power));
        const wm_fit_unknown *all = u->problem->unknowns.items;
        if (place != pivot)
            wm_listing_add(list, "%.40s%c%.40s%s = %.4g", all[unknown_at(u, place)].name, power < 0 ? '*' : '/',
                           all[unknown_at(u, pivot)].name, exponent,
                           values[place] * wm_op_value(WM_OP_POWER, values[pivot], -power, 0));
    }
    return true;
}

static wm_status warn_of_family(wm_run *run, const wm_fit_uncertainty *u, const int *families, int first, wm_error *err)
{
    wm_listing names = {0}, products = {0};
    size_t places[WM_FIT_MOST_UNKNOWNS] = {0};
    int count = 0;
    for (int j = first; j < u->problem->unknowns.count; j++) {
        if (families[j] == first) {
            list_unknown(&names, u, j, is_unidentified, "");
            places[count++] = place_of(u, 0, j);
        }
    }
    const bool has_products = first >= u->problem->unknowns.each && list_products(&products, u, places, count);
    return wm_run_warn(
        run, err, WM_WARN_NOT_IDENTIFIABLE, "unknowns",
        "the data cannot tell these apart: %s. %s%s. Other values fit as well, so do not quote these. Hold "
        "one at its known value in the model, or add curves that separate them",
        names.text, has_products ? "They fix only " : "Changing one is made up for by the rest",
        has_products ? products.text : "");
}

static wm_status warn_of_unidentified(wm_run *run, const wm_fit_uncertainty *u, wm_error *err)
{
    const wm_fit_problem *p = u->problem;
    int families[WM_FIT_MOST_UNKNOWNS] = {0}, sizes[WM_FIT_MOST_UNKNOWNS] = {0}, told = 0;
    wm_listing rest = {0};
    find_families(u, families);
    for (int j = 0; j < p->unknowns.count; j++)
        sizes[families[j]] += !isnan(u->variance);
    for (int j = 0; j < p->unknowns.count; j++) {
        if (sizes[j] > 1 && told++ >= MOST_FAMILIES)
            sizes[j] = 1;
        if (sizes[j] > 1)
            WM_TRY(warn_of_family(run, u, families, j, err));
        else if (sizes[families[j]] <= 1)
            list_unknown(&rest, u, j, is_unidentified, "");
    }
    if (rest.count > 0 && isnan(u->variance))
        return wm_run_warn(run, err, WM_WARN_NOT_IDENTIFIABLE, "unknowns",
                           "%zu points are too few to fix %zu estimates and show their errors: %s", p->data.point_count,
                           u->count, rest.text);
    return rest.count == 0
               ? WM_OK
               : wm_run_warn(run, err, WM_WARN_NOT_IDENTIFIABLE, "unknowns",
                             "the data do not fix %s. Other values fit as well, so do not quote these", rest.text);
}

static wm_status warn_of_bounds(wm_run *run, const wm_fit_uncertainty *u, wm_error *err)
{
    wm_listing list = {0};
    for (int j = 0; j < u->problem->unknowns.count; j++) {
        list_unknown(&list, u, j, is_low, " at low");
        list_unknown(&list, u, j, is_high, " at high");
    }
    return list.count == 0
               ? WM_OK
               : wm_run_warn(run, err, WM_WARN_AT_BOUND, "unknowns",
                             "the fit ends with %s. The best may lie beyond; widen the bounds, unless nothing "
                             "beyond them makes sense",
                             list.text);
}

/* An interval comes from one optimum, and knows nothing of another that the data like as much. */
static wm_status warn_of_other_optimum(wm_run *run, const wm_fit_uncertainty *u, wm_error *err)
{
    const wm_fit_problem *p = u->problem;
    for (size_t start = 0; start < p->starts; start++) {
        wm_listing list = {0};
        for (size_t i = 0; wm_fit_start_agrees(u, start, u->variance) && i < u->count; i++) {
            const double value = u->best->values[i], other = u->best->ends[start * u->count + i];
            const int j = unknown_at(u, i);
            if (!(fabs(other - value) > 2 * u->t_quantile * u->errors[i] + 0.01 * fabs(value) +
                                            1e-9 * wm_fit_unit(&p->unknowns.items[j], value)))
                continue;
            if (j < p->unknowns.each)
                wm_listing_add(&list, "%.40s (%.30s) = %.4g", p->unknowns.items[j].name,
                               p->data.curves[i / (size_t)p->unknowns.each].name, other);
            else
                wm_listing_add(&list, "%.40s = %.4g", p->unknowns.items[j].name, other);
        }
        if (list.count > 0)
            return wm_run_warn(run, err, WM_WARN_NOT_UNIQUE, "unknowns",
                               "another optimum fits as well, far outside these intervals: %s. If it makes no sense, "
                               "narrow the bounds",
                               list.text);
    }
    return WM_OK;
}

wm_status wm_fit_warn(wm_run *run, const wm_fit_uncertainty *uncertainty, wm_error *err)
{
    const wm_fit_problem *p = uncertainty->problem;
    const wm_fit_best *best = uncertainty->best;
    WM_TRY(warn_of_unidentified(run, uncertainty, err));
    WM_TRY(warn_of_bounds(run, uncertainty, err));
    WM_TRY(warn_of_other_optimum(run, uncertainty, err));
    if (!best->outcome.has_converged)
        WM_TRY(
            wm_run_warn(run, err, WM_WARN_NOT_CONVERGED, "unknowns",
                        "the best start did not settle: it was still creeping, or the model fails just beyond it. Its "
                        "errors mean little; narrow the bounds"));
    if (best->outcome.slow_starts > 0)
        WM_TRY(wm_run_warn(
            run, err, WM_WARN_SETS_FAILED, "starts",
            "%lld of %zu were dropped, since the model takes over %.0f steps there; to search only where it "
            "makes sense, narrow the bounds",
            (long long)best->outcome.slow_starts, p->starts, best->outcome.slow_steps));
    if (p->data.empty_count > 0)
        WM_TRY(wm_run_warn(run, err, WM_WARN_NO_EFFECT, "data",
                           "%zu of its curves had no points, and were left out; the first is %.60s",
                           p->data.empty_count, p->data.empty_curve));
    return WM_OK;
}
