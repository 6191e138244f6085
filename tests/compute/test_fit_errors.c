/* Intervals, and what is said when the data do not fix a constant. */
#include "compute/problems/fit/student.h"
#include "tests/support/fits.h"

#include <math.h>

TestSuite(fit_errors, .timeout = 600);

/* The points are from the NIST/SEMATECH e-Handbook of Statistical Methods, section 1.3.6.7.2, and two closed forms. */
Test(fit_errors, students_t)
{
    static const double table[][2] = {{3, 3.182},  {4, 2.776},   {5, 2.571},  {10, 2.228},
                                      {29, 2.045}, {100, 1.984}, {1e9, 1.960}};
    for (size_t i = 0; i < WM_COUNT(table); i++)
        cr_expect_float_eq(wm_student_quantile((size_t)table[i][0]), table[i][1], 5e-4);
    cr_expect_float_eq(wm_student_quantile(1), tan(0.475 * M_PI), 1e-10);
    cr_expect_float_eq(wm_student_quantile(2), 0.95 * sqrt(2 / (1 - 0.95 * 0.95)), 1e-10);

    /* Where the sum gives way to the series, it must go on as smoothly as before. */
    for (size_t n = 295; n < 305; n++)
        cr_expect_float_eq(wm_student_quantile(n) - 2 * wm_student_quantile(n + 1) + wm_student_quantile(n + 2), 1.8e-7,
                           2e-8);
}

static double logistic(const double *c, double time, size_t point)
{
    return c[2] / (1 + (c[2] / c[0] - 1) * exp(-c[1] * time));
}

Test(fit_errors, intervals_hold_the_truth_95_times_in_100)
{
    enum { SETS = 200, POINTS = 12 };
    const closed_form form = {logistic, TRUTH(0.2, 0.8, 5), POINTS, .times = even_times(0, 10, POINTS)};
    int held[3] = {0};
    for (uint64_t seed = 0; seed < SETS; seed++) {
        const wm_record *result = solve(
            cpu(), "fit",
            FIELDS(MODEL("y' = r*y*(1 - y/top)"), UNKNOWNS({"y", 0.01, 1}, {"r", 0.1, 5}, {"top", 2, 20}), STARTS(4),
                   {"data", TABLE(POINTS, NUMBERS("time", form.times), NUMBERS("y", simulated(&form, 0.1, seed)))}));
        for (size_t j = 0; j < 3; j++)
            held[j] += column_in(result, "estimates", "low")[j] < form.truth[j] &&
                       form.truth[j] < column_in(result, "estimates", "high")[j];
    }
    for (size_t j = 0; j < 3; j++)
        cr_expect(held[j] >= 0.9 * SETS && held[j] <= 0.99 * SETS, "constant %zu was held %d times", j, held[j]);
}

/* For each estimate, ? if it has no error and no interval, and else a dot. */
static const char *open_ones(const wm_record *result)
{
    const char *marks = "";
    for (size_t i = 0; i < output(result, "estimates")->table.rows; i++) {
        const bool is_open = isnan(column_in(result, "estimates", "std_error")[i]);
        cr_assert(!isnan(column_in(result, "estimates", "low")[i]) == !is_open);
        marks = formatted("%s%c", marks, is_open ? '?' : '.');
    }
    return marks;
}

static double decay(const double *c, double time, size_t point)
{
    return c[0] * exp(-c[1] * time);
}

static const wm_record *fit_decay(const char *model, struct wm_entry unknowns)
{
    const closed_form form = {decay, TRUTH(6, 0.4), 40, .times = even_times(0.5, 6, 40)};
    return solve(cpu(), "fit",
                 FIELDS(MODEL(model), unknowns, STARTS(8),
                        {"data", TABLE(40, NUMBERS("time", form.times), NUMBERS("y", simulated(&form, 0.05, 1)))}));
}

Test(fit_errors, a_product_is_named_and_the_other_errors_stand)
{
    const wm_record *sound =
        fit_decay("y := a*exp(-k*time)", (struct wm_entry)UNKNOWNS({"a", 0.1, 50}, {"k", 0.01, 9}));
    static const char *const models[] = {"y := a*b*exp(-k*time)", "x' = -k*x; x = a; y := b*x",
                                         "x' = piecewise(-k*x, x > 1e-9, 0); x = a; y := b*x"};
    for (size_t i = 0; i < WM_COUNT(models); i++) {
        const wm_record *result =
            fit_decay(models[i], (struct wm_entry)UNKNOWNS({"a", 0.1, 50}, {"k", 0.01, 9}, {"b", 0.1, 50}));
        cr_assert_str_eq(open_ones(result), "?.?", "%s", models[i]);
        assert_warns(result, "not_identifiable",
                     formatted("apart: a, b. They fix only a*b = %.4g.", column_in(sound, "estimates", "value")[0]));
        cr_assert_float_eq(column_in(result, "estimates", "std_error")[1] /
                               column_in(sound, "estimates", "std_error")[1],
                           sqrt(38.0 / 37), 1e-3);
        cr_assert_float_eq(reals(result, "correlation")[2], -1, 1e-4);
    }
}

/* The first start ends with the two equal, where a sum has the slope of a product. */
Test(fit_errors, a_sum_is_not_taken_for_a_product)
{
    const wm_record *result = fit_decay("y := 6*exp(-(k1 + k2)*time); k1 = 1; k2 = 1; idle = 1",
                                        (struct wm_entry)UNKNOWNS({"k1", 0.01, 9}, {"k2", 0.01, 9}, {"idle", 0, 1}));
    cr_assert_str_eq(open_ones(result), "???");
    assert_warns(result, "not_identifiable", "apart: k1, k2. Changing one");
    assert_warns(result, "not_identifiable", "do not fix idle.");
    cr_assert_str_eq(warnings_of(result), "not_identifiable unknowns, not_identifiable unknowns");
}

Test(fit_errors, a_rate_too_fast_to_see_and_an_enzyme_far_from_saturation)
{
    const wm_record *result = fit_decay("y := a*exp(-k*time)*(1 - exp(-mixing*time))",
                                        (struct wm_entry)UNKNOWNS({"a", 1, 50}, {"k", 0.01, 9}, {"mixing", 60, 1000}));
    cr_assert_str_eq(open_ones(result), "..?");
    result = fit_decay("y' = -vmax*y/(km + y); y = 6", (struct wm_entry)UNKNOWNS({"vmax", 1, 1e9}, {"km", 1e4, 1e7}));
    cr_assert_str_eq(open_ones(result), "??");
    assert_warns(result, "not_identifiable", "apart: vmax, km.");
}

/* Far beyond its bounds `trace` could stand in for `a`, but within them it does nothing. */
Test(fit_errors, a_constant_with_no_effect_within_its_bounds_does_not_spoil_the_others)
{
    const wm_record *result = fit_decay("y := (a + trace)*exp(-k*time)",
                                        (struct wm_entry)UNKNOWNS({"a", 1, 50}, {"k", 0.01, 9}, {"trace", 0, 1e-5}));
    cr_assert_str_eq(open_ones(result), "..?");
    assert_warns(result, "not_identifiable", "do not fix trace.");
}

Test(fit_errors, unseeded_aggregation_fixes_only_the_rates_times_k_plus)
{
    enum { TIMES = 30 };
    const char *model = "number' = k_n*free^2 + k_2*free^2*mass; mass' = 2*k_plus*free*number; free := total - mass\n"
                        "mass = seeds; number = seeds/100; seeds = 0; total = 1; k_n = 2e-5; k_2 = 3e-3; k_plus = 500";
    const double *times = even_times(0, 3, TIMES), totals[] = {1.5, 3, 2}, seeds[] = {0, 0, 0.02};
    const double *masses =
        reals(solve(cpu(), "ode",
                    FIELDS(MODEL(model), {"times", vector(times, TIMES)}, OUTPUTS("mass"),
                           {"parameters", TABLE(3, NUMBERS("total", totals), NUMBERS("seeds", seeds))})),
              "values");
    double *read = normal_noise((size_t)3 * TIMES, 1);
    for (size_t i = 0; i < (size_t)3 * TIMES; i++)
        read[i] = masses[i] + 0.005 * read[i];
    const char *wells[] = {"A", "B", "C"};
    for (size_t used = 2; used <= 3; used++) {
        const wm_record *result = solve(
            cpu(), "fit",
            FIELDS(MODEL(model), OBSERVE("mass"), STARTS(8),
                   UNKNOWNS({"k_n", 1e-7, 1e-2}, {"k_2", 1e-5, 1}, {"k_plus", 10, 1e4}),
                   {"curves", TABLE(used, WORDS("curve", wells), NUMBERS("total", totals), NUMBERS("seeds", seeds))},
                   {"data", TABLE(TIMES, NUMBERS("time", times), NUMBERS("A", read), NUMBERS("B", read + TIMES),
                                  NUMBERS("C", read + (size_t)2 * TIMES))}));
        cr_assert_str_eq(open_ones(result), used == 2 ? "???" : "...");
        if (used == 2)
            assert_warns(result, "not_identifiable", "They fix only k_n*k_plus = 0.0");
        else
            cr_assert_float_eq(column_in(result, "estimates", "value")[2], 500,
                               4 * column_in(result, "estimates", "std_error")[2]);
    }
}

/* Its columns are parallel to within a part in 10⁸, which the normal equations could not tell from exactly. */
Test(fit_errors, a_line_against_a_clock_that_began_long_ago_is_fixed)
{
    const double *times = even_times(1.7e9, 1.7e9 + 100, 5), y[] = {1.1, 1.9, 3, 4.1, 4.9};
    const wm_record *result = solve(cpu(), "fit",
                                    FIELDS(MODEL("y := a + b*time"), UNKNOWNS({"a", -1e9, 1e9}, {"b", -1, 1}),
                                           {"data", TABLE(5, NUMBERS("time", times), NUMBERS("y", y))}));
    cr_assert_float_eq(column_in(result, "estimates", "value")[1], 0.98 / 25, 1e-7);
    cr_assert_float_eq(column_in(result, "estimates", "std_error")[1], sqrt(0.036 / 3 / 10) / 25, 1e-6);
}

Test(fit_errors, one_curve_may_lack_what_the_others_fix)
{
    const double *times = even_times(0, 3, 4), full[] = {5, 3.1, 1.8, 1.1}, lone[] = {5, NAN, NAN, NAN};
    const wm_record *result =
        solve(cpu(), "fit",
              FIELDS(MODEL("y := a*exp(-k*time)"), OBSERVE("y"), UNKNOWNS({"a", 1, 9}, {"k", 0.1, 9, true}),
                     {"data", TABLE(4, NUMBERS("time", times), NUMBERS("A1", full), NUMBERS("A2", lone))}));
    cr_assert_str_eq(open_ones(result), "..?");
    assert_warns(result, "not_identifiable", "do not fix k (A2).");
}

Test(fit_errors, as_many_points_as_unknowns_have_no_errors)
{
    const double times[] = {1, 2}, y[] = {3, 2};
    const wm_record *result = solve(cpu(), "fit",
                                    FIELDS(MODEL("y := a*exp(-k*time)"), UNKNOWNS({"a", 1, 9}, {"k", 0.1, 9}),
                                           {"data", TABLE(2, NUMBERS("time", times), NUMBERS("y", y))}));
    cr_assert_float_eq(column_in(result, "estimates", "value")[0], 4.5, 1e-9);
    cr_assert_str_eq(open_ones(result), "??");
    assert_warns(result, "not_identifiable", "2 points are too few");
}

Test(fit_errors, at_a_bound_the_others_are_fitted_again)
{
    static const double bounds[][3] = {{0.1, 1.5, 1.5}, {-3, 1.5, 1.5}, {2.5, 40, 2.5}};
    const double *times = even_times(0, 4, 5), y[] = {1, 3.1, 4.9, 7, 9};
    for (size_t i = 0; i < WM_COUNT(bounds); i++) {
        const wm_record *result = solve(cpu(), "fit",
                                        FIELDS(MODEL("y := offset + climb*time"),
                                               UNKNOWNS({"offset", -9, 9}, {"climb", bounds[i][0], bounds[i][1]}),
                                               {"data", TABLE(5, NUMBERS("time", times), NUMBERS("y", y))}));
        cr_assert_eq(column_in(result, "estimates", "value")[1], bounds[i][2]);
        cr_assert_float_eq(column_in(result, "estimates", "value")[0], 5 - 2 * bounds[i][2], 1e-7);
        assert_warns(result, "at_bound", i < 2 ? "with climb at high." : "with climb at low.");
        cr_assert_eq(output(result, "starts_agreeing")->integer, 64);
    }
}
