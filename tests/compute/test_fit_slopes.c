/* The Jacobian, by sensitivities or by differences, for each kind of model. A wrong one shows in the standard errors.
 */
#include "compute/formula/model/read.h"
#include "compute/integrator/plan.h"
#include "tests/support/fits.h"

#include <math.h>

TestSuite(fit_slopes, .timeout = 600);

enum { POINTS = 24 };

static bool has_sensitivities(const char *text, const bounded *unknowns, size_t count)
{
    const char *names[8];
    for (size_t i = 0; i < count; i++)
        names[i] = unknowns[i].name;
    const wm_ode_request request = {
        {names, count}, {(const char *[]){"y"}, 1}, "columns", "outputs", .unknowns = (uint32_t)count};
    wm_model *model = NULL;
    wm_ode_plan plan;
    wm_error err;
    cr_assert(wm_model_read(&model, "model", wm_span_of(text), NULL, test_arena(), &err) == WM_OK &&
                  wm_ode_plan_of(&plan, model, &request, NULL, test_arena(), test_arena(), &err) == WM_OK,
              "%s", err.detail);
    return plan.has_sensitivities;
}

enum { BY_DIFFERENCES, BY_SENSITIVITIES };

static void check(const char *model, closed_form form, const bounded *unknowns, int way)
{
    form.points = POINTS;
    form.times = form.times ? form.times : even_times(0.2, 11.7, POINTS);
    const double *y = simulated(&form, 0.01, 3);
    cr_assert_eq(has_sensitivities(model, unknowns, form.constants), way, "%s", model);
    const struct wm_entry *fields = FIELDS(MODEL(model), {"unknowns", unknowns_of(unknowns)}, STARTS(1),
                                           {"data", TABLE(POINTS, NUMBERS("time", form.times), NUMBERS("y", y))});
    FOR_EACH_DEVICE (d)
        if (d->stream || d->simd == wm_simd_best())
            assert_optimum(solve(d, "fit", fields), &form, y, formatted("%s: %s", d->name, model));
}

#define BETWEEN(...) ((const bounded[]){__VA_ARGS__, {0}})

/* A dose of 10 that is absorbed after a lag, and eliminated. */
static double absorbed(const double *c, double time, size_t point)
{
    const double since = fmax(time - c[2], 0);
    return 10 * c[0] / (c[0] - c[1]) * (exp(-c[1] * since) - exp(-c[0] * since));
}

Test(fit_slopes, a_lag_that_moves_an_event_or_a_switch)
{
    const closed_form form = {absorbed, TRUTH(1.5, 0.3, 1.45)};
    const bounded *unknowns = BETWEEN({"ka", 0.6, 10}, {"ke", 0.01, 0.55}, {"lag", 0, 3});
#define CONSTANTS "ka = 1; ke = 0.2; lag = 1.3; y = 0\n"
    check(CONSTANTS "gut' = -ka*gut; y' = ka*gut - ke*y; gut = 0\nat (time > lag): gut = 10", form, unknowns,
          BY_DIFFERENCES);
    check(CONSTANTS "gut -> y; piecewise(ka*gut, time > lag, 0)\ny -> ; ke*y\ngut = 10", form, unknowns,
          BY_DIFFERENCES);
    check(CONSTANTS "clock' = 1/lag; clock = 0; gut' = -ka*gut; y' = ka*gut - ke*y; gut = 0\nat (clock > 1): gut = 10",
          form, unknowns, BY_DIFFERENCES);
    check("ka = 1; ke = 0.2; lag = 1.3; since := max(time - lag, 0)\ny := 10*ka/(ka - ke)*(exp(-ke*since) - "
          "exp(-ka*since))",
          form, unknowns, BY_SENSITIVITIES);
}

static double two_doses(const double *c, double time, size_t point)
{
    return time < 5 ? c[0] * exp(-c[1] * time) : c[0] * (1 + exp(-5 * c[1])) * exp(-c[1] * c[2] * (time - 5));
}

Test(fit_slopes, an_event_at_a_fixed_time_carries_the_sensitivities)
{
    check("y' = -k*y; y = dose; dose = 3; k = 0.2; boost = 1\nat (time > 5): y = y + dose, k = k*boost",
          (closed_form){two_doses, TRUTH(4, 0.3, 2)}, BETWEEN({"dose", 0, 50}, {"k", 0.01, 5}, {"boost", 0.1, 9}),
          BY_SENSITIVITIES);
}

static double diluted(const double *c, double time, size_t point)
{
    return 4 * exp(-c[0] * time) / (time < 5 ? 1 : c[1]);
}

Test(fit_slopes, an_event_that_dilutes)
{
    check("compartment cell = 1; species y in cell; y' = -k*y; y = 4; k = 1; swelling = 1\nat (time > 5): cell = "
          "swelling",
          (closed_form){diluted, TRUTH(0.1, 2)}, BETWEEN({"k", 0.01, 5}, {"swelling", 0.5, 9}), BY_DIFFERENCES);
}

/* x falls as one over the time, and y follows its square a million times a second. */
static double slaved(const double *c, double time, size_t point)
{
    const double x = 2 / (1 + 2 * c[0] * time);
    return c[1] * x * x * (1 + 2e-6 * c[0] * x) + c[2];
}

Test(fit_slopes, a_stiff_model_whose_sensitivities_depend_on_its_states)
{
    check("x' = -k*x^2; fast' = 1e6*(gain*x^2 - fast); y := fast + offset; x = 2; fast = 0; k = 0.2; gain = 2; offset "
          "= 0",
          (closed_form){slaved, TRUTH(0.1, 3, 1)}, BETWEEN({"k", 0.01, 1}, {"gain", 1, 9}, {"offset", -5, 5}),
          BY_SENSITIVITIES);
}

/* Every state of a ring leaks at one rate, and so does their sum. */
static double leaking(const double *c, double time, size_t point)
{
    return c[1] * exp(-c[0] * time);
}

Test(fit_slopes, a_stiff_model_that_is_too_large_to_unroll)
{
    const closed_form form = {leaking, TRUTH(0.2, 3), POINTS, .times = even_times(0.2, 9, POINTS)};
    const double *y = simulated(&form, 0.01, 1);
    const char *model = formatted(
        "%sx250 -> x0; 1e4*x250\nx250 -> ; k*x250\nx250 = each; k = 0.19; total = 2.9; each = total/251\ny := %sx250",
        repeated("x# -> x@; 1e4*x#\nx# -> ; k*x#\nx# = each\n", 250), repeated("x# + ", 250));
    assert_optimum(solve(cpu(), "fit",
                         FIELDS(MODEL(model), UNKNOWNS({"k", 0.01, 1}, {"total", 1, 9}), STARTS(1),
                                {"data", TABLE(POINTS, NUMBERS("time", form.times), NUMBERS("y", y))})),
                   &form, y, "a ring");
}

/* The state never moves, so its own error would allow any step. */
static double at_rest(const double *c, double time, size_t point)
{
    return c[0] + (2 - c[0]) * exp(-3 * time);
}

Test(fit_slopes, a_state_at_rest_still_has_its_sensitivity_followed)
{
    const double *times = even_times(0.1, 2, POINTS);
    double y[POINTS], squares = 0;
    for (size_t i = 0; i < POINTS; i++) {
        y[i] = 2;
        squares += pow(at_rest((double[]){3}, times[i], i) - 2, 2);
    }
    const wm_record *result =
        solve(cpu(), "fit",
              FIELDS(MODEL("y' = 3*(level - y); y = 2; level = 2"), UNKNOWNS({"level", 1, 9}), STARTS(1),
                     {"data", TABLE(POINTS, NUMBERS("time", times), NUMBERS("y", y), NUMBERS("y_sd", y))}));
    cr_assert_float_eq(column_in(result, "estimates", "std_error")[0], 2 / sqrt(squares), 1e-7);
}

static double hill(const double *c, double dose, size_t point)
{
    return c[0] + pow(dose, c[2]) / (pow(dose, c[2]) + pow(c[1], c[2])) + sqrt(c[2] * dose);
}

Test(fit_slopes, a_value_that_is_reached_through_an_infinity)
{
    check("y := bottom + 1/(1 + (half/time)^n) + sqrt(n*time); bottom = 1; half = 2; n = 1.5",
          (closed_form){hill, TRUTH(0.5, 3, 2), .times = even_times(0, 10, POINTS)},
          BETWEEN({"bottom", -5, 5}, {"half", 0.1, 30}, {"n", 0.5, 4}), BY_SENSITIVITIES);
}

/* The best lag is the time of the fourth point, where the sum of squares has a kink: that point lies below the floor.
 */
Test(fit_slopes, an_optimum_on_a_kink)
{
    const double *times = even_times(0, 7, 8), y[] = {0, 0, 0, -1, 2.3, 4.1, 6, 7.9};
    const wm_record *result =
        solve(cpu(), "fit",
              FIELDS(MODEL("y := rate*max(time - lag, 0); rate = 1; lag = 1"), UNKNOWNS({"rate", 0, 9}, {"lag", 0, 6}),
                     STARTS(1), {"data", TABLE(8, NUMBERS("time", times), NUMBERS("y", y))}));
    cr_assert_float_eq(column_in(result, "estimates", "value")[1], 3, 1e-5);
    cr_assert_float_eq(column_in(result, "estimates", "value")[0], (2.3 + 2 * 4.1 + 3 * 6 + 4 * 7.9) / 30, 1e-5);
}
