/* The forms of data, the starts, and the search. */
#include "tests/support/fits.h"
#include "tests/support/resume.h"

#include <math.h>
#include <string.h>

TestSuite(fit, .timeout = 600);

#define DECAY MODEL("y' = -k*y; y = 1; k = 1; dose = 1; twice := 2*y")
#define DECAY_UNKNOWNS UNKNOWNS({"y", 0.1, 100}, {"k", 0.01, 10})
#define DATA(rows, ...)                  \
    {                                    \
        "data", TABLE(rows, __VA_ARGS__) \
    }

static double decay(const double *c, double time, size_t point)
{
    return c[0] * exp(-c[1] * time);
}

Test(fit, finds_the_optimum_at_sizes_round_a_block_of_rows)
{
    static const size_t counts[] = {3, 31, 32, 33, 65};
    for (size_t i = 0; i < WM_COUNT(counts); i++) {
        const closed_form form = {decay, TRUTH(5, 0.4), counts[i], .times = even_times(0, 6, counts[i])};
        const double *y = simulated(&form, 0.02, i);
        const struct wm_entry *fields =
            FIELDS(DECAY, DECAY_UNKNOWNS, STARTS(3), DATA(counts[i], NUMBERS("time", form.times), NUMBERS("y", y)));
        const wm_record *first = solve(cpu(), "fit", fields);
        FOR_EACH_DEVICE (d) {
            const wm_record *result = solve(d, "fit", fields);
            assert_optimum(result, &form, y, formatted("%s, %zu points", d->name, counts[i]));
            cr_assert_eq(output(result, "starts_agreeing")->integer, 3);
            if (!d->stream)
                assert_same_bits(first, result, "correlation", d->name);
        }
    }
}

Test(fit, the_tables_hold_the_model_at_the_estimates)
{
    const double times[] = {5, 3, 3, 2.5, 8}, y[] = {1.5, 3.3, 3.4, 4.1, 0.45};
    FOR_EACH_DEVICE (d) {
        const wm_record *result = solve(d, "fit",
                                        FIELDS(DECAY, DECAY_UNKNOWNS, STARTS(2), {"t_start", wm_real(2)},
                                               DATA(5, NUMBERS("time", times), NUMBERS("y", y))));
        cr_assert_arr_eq(column_in(result, "fitted", "time"), ((double[]){2.5, 3, 3, 5, 8}), sizeof times);
        cr_assert_arr_eq(column_in(result, "fitted", "observed"), ((double[]){4.1, 3.3, 3.4, 1.5, 0.45}), sizeof y);
        for (const char *const *table = (const char *[]){"fitted", "smooth", NULL}; *table; table++) {
            for (size_t row = 0; row < output(result, *table)->table.rows; row++) {
                const double expected =
                    decay(column_in(result, "estimates", "value"), column_in(result, *table, "time")[row] - 2, 0);
                cr_assert_float_eq(column_in(result, *table, "fitted")[row], expected, 1e-8, "%s %s", d->name, *table);
            }
        }
        const size_t rows = output(result, "smooth")->table.rows;
        cr_assert(rows >= 100 && column_in(result, "smooth", "time")[0] == 2 &&
                  column_in(result, "smooth", "time")[rows - 1] == 8);
    }
}

Test(fit, any_units_will_do)
{
    static const double units[][2] = {{1e-100, 1e-12}, {1e60, 1e9}};
    for (size_t i = 0; i < WM_COUNT(units); i++) {
        const double amount = units[i][0], time = units[i][1];
        const closed_form form = {decay, TRUTH(5 * amount, 0.4 / time), 20, .times = even_times(0, 6 * time, 20)};
        const double *y = simulated(&form, 0.05 * amount, 1);
        assert_optimum(solve(cpu(), "fit",
                             FIELDS(DECAY, UNKNOWNS({"y", 0, 1e4 * amount}, {"k", 0, 1e4 / time}), STARTS(16),
                                    DATA(20, NUMBERS("time", form.times), NUMBERS("y", y)))),
                       &form, y, formatted("%g", amount));
    }
}

Test(fit, deviations_weigh_the_points_and_fix_the_errors)
{
    const closed_form form = {decay, TRUTH(5, 0.4), 12, .times = even_times(0, 6, 12), even_times(1, 0.05, 12)};
    const double *y = simulated(&form, 0.2, 1);
    assert_optimum(
        solve(cpu(), "fit",
              FIELDS(DECAY, DECAY_UNKNOWNS, STARTS(2),
                     DATA(12, NUMBERS("time", form.times), NUMBERS("y_sd", form.deviations), NUMBERS("y", y)))),
        &form, y, "weighted");
}

/* The rows take three curves in turn, so each curve has times of its own. */
static double three_decays(const double *c, double time, size_t point)
{
    return c[1 + point % 3] * exp(-c[0] * (point % 3 == 1 ? 3 : 1) * time);
}

Test(fit, labels_and_conditions_make_curves_with_unknowns_of_their_own)
{
    enum { ROWS = 40 };
    const closed_form form = {three_decays, TRUTH(0.3, 5, 2, 9), ROWS, .times = even_times(6, 0, ROWS)};
    const char *labels[ROWS];
    double doses[ROWS], *y = simulated(&form, 0.05, 1);
    for (size_t i = 0; i < ROWS; i++) {
        labels[i] = i % 3 == 2 ? "dog" : "rat";
        doses[i] = i % 3 == 1 ? 3 : 1;
    }
    FOR_EACH_DEVICE (d) {
        const wm_record *result = solve(d, "fit",
                                        FIELDS(MODEL("y' = -k*dose*y; y = 1; k = 1"),
                                               UNKNOWNS({"k", 0.01, 10}, {"y", 0.1, 100, true}), STARTS(3),
                                               DATA(ROWS, WORDS("curve", labels), NUMBERS("time", form.times),
                                                    NUMBERS("dose", doses), NUMBERS("y", y))));
        assert_optimum(result, &form, y, d->name);
        const char *const *curves = texts_in(result, "estimates", "curve");
        cr_assert_str_eq(formatted("%s|%s|%s|%s", curves[0], curves[1], curves[2], curves[3]),
                         "|rat, dose=1|rat, dose=3|dog");
    }
}

static double plate_well(const double *c, double time, size_t point)
{
    return c[0] * (point < 10 ? 2 : 5) * exp(-c[1] * time);
}

Test(fit, a_plate_uses_the_listed_curves_with_their_conditions)
{
    double times[20];
    for (size_t i = 0; i < 20; i++)
        times[i] = (double)(i % 10);
    const closed_form form = {plate_well, TRUTH(3, 0.3), 20, .times = times};
    const double *y = simulated(&form, 0.1, 1);
    double empty[10];
    for (size_t i = 0; i < 10; i++)
        empty[i] = NAN;
    const struct wm_entry model = MODEL("y' = -k*y; k = 1; glow := gain*y"),
                          unknowns = UNKNOWNS({"gain", 0.1, 10}, {"k", 0.01, 10});
    const struct wm_entry data = DATA(10, NUMBERS("time", times), NUMBERS("B1", y + 10), NUMBERS("A2", noise(10, 1)),
                                      NUMBERS("A1", y), NUMBERS("C1", empty));
    const char *wells[] = {"A1", "B1", "C1"};
    const double starts[] = {2, 5, 7};
    assert_optimum(solve(cpu(), "fit",
                         FIELDS(model, unknowns, data, OBSERVE("glow"),
                                {"curves", TABLE(2, WORDS("curve", wells), NUMBERS("y", starts))})),
                   &form, y, "a plate");
    assert_warns(solve(cpu(), "fit",
                       FIELDS(model, unknowns, data, OBSERVE("glow"),
                              {"curves", TABLE(3, WORDS("curve", wells), NUMBERS("y", starts))})),
                 "no_effect", "the first is C1");
}

Test(fit, a_quantity_may_be_undefined_where_it_was_not_read)
{
    const double times[] = {0, 1, 2, 3}, y[] = {1, exp(-0.5), exp(-1), NAN},
                 ratios[] = {NAN, 1 / expm1(0.5), NAN, 1 / expm1(1.5)};
    const wm_record *result =
        solve(cpu(), "fit",
              FIELDS(MODEL("y -> z; k*y\ny = 1; z = 0; k = 1; ratio := y/z"), UNKNOWNS({"k", 0.1, 9}), STARTS(4),
                     DATA(4, NUMBERS("time", times), NUMBERS("y", y), NUMBERS("ratio", ratios))));
    cr_assert_eq(output(result, "points")->integer, 5);
    cr_assert_float_eq(column_in(result, "estimates", "value")[0], 0.5, 1e-8);
    cr_assert_eq(output(result, "starts_agreeing")->integer, 4,
                 "exact data have a sum of squares that is all rounding");
}

/* No one start is near every curve's frequency. */
Test(fit, each_curve_finds_its_own_optimum)
{
    enum { CURVES = 12, TIMES = 60 };
    const double *times = even_times(0, 10, TIMES), *frequencies = even_times(1, 6, CURVES);
    wm_column columns[CURVES + 2] = {NUMBERS("time", times)};
    for (size_t c = 0; c < CURVES; c++) {
        double *y = normal_noise(TIMES, c);
        for (size_t i = 0; i < TIMES; i++)
            y[i] = 2 * sin(frequencies[c] * times[i]) + 0.1 * y[i];
        columns[1 + c] = (wm_column)NUMBERS(formatted("well %zu", c), y);
    }
    for (int shares = 0; shares < 2; shares++) {
        const wm_record *result =
            solve(cpu(), "fit",
                  FIELDS(MODEL("y := a*sin(w*time)"), OBSERVE("y"), {"data", table_of(TIMES, columns)},
                         UNKNOWNS({"w", 0.5, 8, true}, {"a", 0.1, 10, !shares})));
        for (size_t c = 0; c < CURVES; c++)
            cr_assert_float_eq(column_in(result, "estimates", "value")[c], frequencies[c], 0.01);
        cr_assert_float_eq(column_in(result, "estimates", "value")[CURVES], 2, 0.1);
    }
}

static double cosines(const double *c, double time, size_t point)
{
    double sum = 0;
    for (int j = 0; j < 40; j++)
        sum += c[j] * cos(j * time);
    return sum;
}

/* More than a warp has lanes. */
Test(fit, many_unknowns)
{
    enum { COUNT = 40, POINTS = 70 };
    bounded unknowns[COUNT + 1] = {{0}};
    for (int j = 0; j < COUNT; j++)
        unknowns[j] = (bounded){formatted("c%d", j), -10, 10};
    const closed_form form = {cosines, COUNT, even_times(1, 3, COUNT), POINTS, even_times(0, 3.1, POINTS)};
    const double *y = simulated(&form, 0.1, 1);
    FOR_EACH_DEVICE (d)
        assert_optimum(solve(d, "fit",
                             FIELDS(MODEL(formatted("y := %s0", repeated("c#*cos(#*time) + ", COUNT))),
                                    {"unknowns", unknowns_of(unknowns)}, STARTS(2),
                                    DATA(POINTS, NUMBERS("time", form.times), NUMBERS("y", y)))),
                       &form, y, d->name);
}

Test(fit, the_first_start_picks_among_equal_optima_and_the_other_is_named)
{
    const double *times = even_times(1, 5, 5), y[] = {4.01, 7.98, 12.02, 16, 19.99};
    for (int sign = -1; sign < 2; sign += 2) {
        const struct wm_entry model = MODEL(formatted("y := k^2*time; k = 2*half; half = %d", sign)),
                              data = DATA(5, NUMBERS("time", times), NUMBERS("y", y));
        const wm_record *result = solve(cpu(), "fit", FIELDS(model, data, UNKNOWNS({"k", -5, 5})));
        cr_assert_float_eq(column_in(result, "estimates", "value")[0], 2 * sign, 1e-3);
        assert_warns(result, "not_unique", sign < 0 ? "k = 2." : "k = -2.");
        const wm_value given = TABLE(1, WORDS("name", (const char *[]){"k"}), NUMBERS("low", (double[]){-5}),
                                     NUMBERS("high", (double[]){5}), NUMBERS("start", (double[]){-sign}));
        result = solve(cpu(), "fit", FIELDS(model, data, {"unknowns", given}, STARTS(1)));
        cr_assert_float_eq(column_in(result, "estimates", "value")[0], -2 * sign, 1e-3);
    }
}

static double blowing_up(const double *c, double time, size_t point)
{
    return 1 / (1 - c[0] * time);
}

Test(fit, a_start_that_blows_up_is_only_a_bad_start)
{
    const closed_form form = {blowing_up, TRUTH(0.8), 11, .times = even_times(0, 1, 11)};
    const double *y = simulated(&form, 0.05, 1);
    const struct wm_entry model = MODEL("y' = k*y^2; y = 1; k = 50"),
                          data = DATA(11, NUMBERS("time", form.times), NUMBERS("y", y));
    FOR_EACH_DEVICE (d) {
        assert_optimum(solve(d, "fit", FIELDS(model, data, UNKNOWNS({"k", 0.5, 100}), STARTS(9))), &form, y, d->name);
        assert_fails(d, "fit", FIELDS(model, data, UNKNOWNS({"k", 5, 100}), STARTS(1)), WM_NOT_CONVERGED, "unknowns",
                     "y grows without bound");
    }
    assert_fails(cpu(), "fit", FIELDS(MODEL("y := ln(time - k)"), data, UNKNOWNS({"k", 1, 2})), WM_NOT_CONVERGED,
                 "unknowns", "at time 0, where the output y is infinite or not a number");
}

static double wave(const double *c, double time, size_t point)
{
    return cos(c[0] * time);
}

Test(fit, a_start_of_endless_steps_is_dropped_unless_all_are_so_long)
{
    closed_form form = {wave, TRUTH(0.8), 20, .times = even_times(0, 5, 20)};
    const double *y = simulated(&form, 0.05, 1);
    const wm_record *result =
        solve(cpu(), "fit",
              FIELDS(MODEL("y' = v; v' = -w^2*y; y = 1; v = 0; w = 0.7"), UNKNOWNS({"w", 0.5, 1e16}), STARTS(3),
                     DATA(20, NUMBERS("time", form.times), NUMBERS("y", y))));
    cr_assert_float_eq(column_in(result, "estimates", "value")[0], 0.8, 0.05);
    assert_warns(result, "sets_failed", "2 of 3 were dropped");

    /* Each of these 60,000 switches ends a step. */
    const double times[] = {1, 2}, ramp[] = {1.5, 3};
    result = solve(cpu(), "fit",
                   FIELDS(MODEL("y' = k*(floor(30000*time) % 2); y = 0; k = 3"), UNKNOWNS({"k", 1, 9}), STARTS(1),
                          DATA(2, NUMBERS("time", times), NUMBERS("y", ramp))));
    cr_assert_float_eq(column_in(result, "estimates", "value")[0], 3, 1e-6);
    cr_assert_str_eq(warnings_of(result), "");
}

Test(fit, resumes)
{
    const double *times = even_times(0, 6, 9);
    const closed_form form = {decay, TRUTH(5, 0.4), 9, .times = times};
    const struct wm_entry *fields =
        FIELDS(DECAY, OBSERVE("twice"), UNKNOWNS({"y", 0.1, 100, true}, {"k", 0.01, 10}), STARTS(3),
               DATA(9, NUMBERS("time", times), NUMBERS("A1", simulated(&form, 0.1, 1)),
                    NUMBERS("A2", simulated(&form, 0.1, 2))));
    FOR_EACH_DEVICE (d)
        if (d->stream || d == devices())
            assert_resumes(d, "fit", fields, 2, 5);
}

Test(fit, bad_tables_are_refused_by_name)
{
    const double *times = even_times(0, 2, 3), y[] = {3, 2, 1}, gaps[] = {1, NAN, 1}, none[] = {NAN, NAN, NAN};
    const wm_column time = NUMBERS("time", times), read = NUMBERS("y", y);
    const struct wm_entry data = DATA(3, time, read), plate = DATA(3, time, NUMBERS("A1", y));
#define REFUSES(field, words, ...) \
    assert_fails(cpu(), "fit", FIELDS(DECAY, __VA_ARGS__), WM_INVALID_INPUT, field, words)
#define CURVES(rows, ...)                                         \
    {                                                             \
        "curves", TABLE(rows, WORDS("curve", wells), __VA_ARGS__) \
    }
    const char *wells[] = {"A1", "A1"};
    REFUSES("unknowns", "the nearest name is dose", data, UNKNOWNS({"Dose", 0, 1}));
    REFUSES("unknowns", "k is named twice", data, UNKNOWNS({"k", 0, 1}, {"k", 0, 2}));
    REFUSES("unknowns", "for k, low is 1", data, UNKNOWNS({"k", 1, 1}));
    REFUSES("unknowns", "too far apart", data, UNKNOWNS({"k", 1e-300, 1e300}));
    REFUSES("unknowns", "twice has a formula", data, UNKNOWNS({"twice", 0, 1}));
    REFUSES("data", "observe=NAME", plate, DECAY_UNKNOWNS);
    REFUSES("data", "row 1 has the time 0, before t_start", data, DECAY_UNKNOWNS, {"t_start", wm_real(0.5)});
    REFUSES("data", "also among the unknowns", DATA(3, time, read, NUMBERS("k", y)), DECAY_UNKNOWNS);
    REFUSES("data", "row 2 has no value for the condition dose", DATA(3, time, read, NUMBERS("dose", gaps)),
            DECAY_UNKNOWNS);
    REFUSES("data", "row 2 has no value for y_sd", DATA(3, time, read, NUMBERS("y_sd", gaps)), DECAY_UNKNOWNS);
    REFUSES("data", "row 1: y_sd is 0", DATA(3, time, read, NUMBERS("y_sd", times)), DECAY_UNKNOWNS);
    REFUSES("data", "no column twice is observed", DATA(3, time, read, NUMBERS("twice_sd", y)), DECAY_UNKNOWNS);
    REFUSES("data", "has no points", DATA(3, time, NUMBERS("y", none)), DECAY_UNKNOWNS);
    REFUSES("data", "has no points", DATA(3, time, NUMBERS("dose", y)), DECAY_UNKNOWNS);
    REFUSES("observe", "\"glow\" names nothing", plate, DECAY_UNKNOWNS, OBSERVE("glow"));
    REFUSES("observe", "is required with curves", plate, DECAY_UNKNOWNS, CURVES(1, NUMBERS("dose", y)));
    REFUSES("curves", "\"A1\" a second time", plate, DECAY_UNKNOWNS, OBSERVE("y"), CURVES(2, NUMBERS("dose", y)));
    REFUSES("curves", "A1", data, DECAY_UNKNOWNS, OBSERVE("y"), CURVES(1, NUMBERS("dose", y)));
    REFUSES("curves", "\"salt\" names no constant", plate, DECAY_UNKNOWNS, OBSERVE("y"), CURVES(1, NUMBERS("salt", y)));
    const double *many = even_times(0, 1, 100001);
    assert_fails(
        cpu(), "fit",
        FIELDS(DECAY, DECAY_UNKNOWNS, DATA(100001, NUMBERS("time", many), NUMBERS("y", many), NUMBERS("dose", many))),
        WM_EXCEEDS_LIMIT, "data", "has 100001 curves");
    assert_fails(cpu(), "fit", FIELDS(MODEL("y' = -k*y; y = uniform(1, 2)"), data, UNKNOWNS({"k", 0, 1})),
                 WM_INVALID_INPUT, "model", "draws y at random");
}
