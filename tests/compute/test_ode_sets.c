/* Many sets: tables, draws, summaries, failures and checkpoints. */
#include "tests/support/models.h"
#include "tests/support/resume.h"

#include <math.h>

TestSuite(ode_sets, .timeout = 600);

#define DECAY MODEL("x' = -k*x; x = 1; k = 1")
#define KEEP(what)            \
    {                         \
        "keep", wm_text(what) \
    }
#define SKIP                          \
    {                                 \
        "on_failure", wm_text("skip") \
    }

static double cell_of(const wm_record *result, const char *table, const char *name, size_t row)
{
    const wm_column *column = wm_table_column(&output(result, table)->table, name);
    cr_assert_not_null(column, "%s has no column %s", table, name);
    return wm_array_get(&column->numbers, wm_column_index(column, row));
}

Test(ode_sets, a_column_replaces_a_value_and_what_follows_from_it)
{
    static const size_t counts[] = {1, 7, 9, 33, 65, 130};
    for (size_t i = 0; i < WM_COUNT(counts); i++) {
        const size_t sets = counts[i];
        const double *lives = noise(sets, 1);
        FOR_EACH_DEVICE (d) {
            const wm_record *result =
                solve(d, "ode",
                      FIELDS(MODEL("x' = -k*x; x = 1 + life; k = ln(2)/(1 + life); y' = 1; y = 0"), TIMES(0.5, 1),
                             {"parameters", column_of("life", lives, sets)}));
            for (size_t row = 0; row < 2 * sets; row++) {
                const double life = 1 + lives[row / 2], time = row % 2 ? 1 : 0.5, x = reals(result, "values")[2 * row];
                if (fabs(x - life * exp2(-time / life)) > 1e-5 || cell_of(result, "series", "x", row) != x ||
                    (size_t)cell_of(result, "series", "set", row) != row / 2 ||
                    fabs(cell_of(result, "series", "y", row) - cell_of(result, "series", "time", row)) > 1e-12)
                    cr_assert_fail("%s, row %zu of %zu sets", d->name, row, sets);
            }
            cr_assert_eq(reals(result, "final")[2 * sets - 2], reals(result, "values")[4 * sets - 2]);
        }
    }
}

Test(ode_sets, bad_fields_are_refused_by_name)
{
    const wm_value two = column_of("k", noise(2, 1), 2);
    assert_fails(cpu(), "ode", FIELDS(DECAY), WM_INVALID_INPUT, "t_end", "is required");
    assert_fails(cpu(), "ode", FIELDS(DECAY, T_END(1), {"t_start", wm_real(1)}), WM_INVALID_INPUT, "t_end",
                 "after t_start");
    assert_fails(cpu(), "ode", FIELDS(DECAY, TIMES(-1, 2)), WM_INVALID_INPUT, "times", "before t_start");
    assert_fails(cpu(), "ode", FIELDS(DECAY, T_END(1), OUTPUTS("x,K")), WM_INVALID_INPUT, "outputs",
                 "the nearest name is k");
    assert_fails(cpu(), "ode", FIELDS(MODEL("k = 1"), T_END(1)), WM_INVALID_INPUT, "outputs", "has no state");
    assert_fails(cpu(), "ode", FIELDS(DECAY, T_END(1), {"parameters", column_of("K", noise(2, 1), 2)}),
                 WM_INVALID_INPUT, "parameters", "\"K\" names no constant");
    assert_fails(cpu(), "ode", FIELDS(MODEL("x' = k; x = 0; k := 1"), T_END(1), {"parameters", two}), WM_INVALID_INPUT,
                 "parameters", "holds at all times");
    assert_fails(cpu(), "ode", FIELDS(DECAY, T_END(1), {"parameters", two}, {"sets", wm_integer(3)}), WM_INVALID_INPUT,
                 "sets", "has 2 rows");
    cr_expect_str_eq(warnings_of(solve(cpu(), "ode", FIELDS(DECAY, T_END(1), {"sets", wm_integer(3)}))),
                     "no_effect sets");
}

Test(ode_sets, a_column_called_id_labels_the_sets_unless_the_model_has_that_name)
{
    const struct wm_entry ids = {"parameters", column_of("id", (double[]){7, 8}, 2)};
    cr_expect_float_eq(reals(solve(cpu(), "ode", FIELDS(DECAY, T_END(1), ids)), "final")[1], exp(-1), 1e-5);
    cr_expect_float_eq(reals(solve(cpu(), "ode", FIELDS(MODEL("x' = id; x = 0; id = 1"), T_END(1), ids)), "final")[1],
                       8, 1e-9);
}

static const wm_record *draw(const device *on, const char *more, int sets, int seed)
{
    return solve(on, "ode",
                 FIELDS(MODEL(formatted("%su = uniform(2, 5); n = normal(-1, 3); g = lognormal(0, 0.5)", more)),
                        OUTPUTS("u"), TIMES(0), {"sets", wm_integer(sets)}, {"seed", wm_integer(seed)}));
}

Test(ode_sets, draws_have_their_laws_and_depend_only_on_the_seed_and_the_set)
{
    enum { SETS = 4000 };
    const wm_record *many = draw(cpu(), "", SETS, 5);
    const char *names[] = {"u", "n", "g"};
    for (int law = 0; law < 3; law++) {
        double *shares = copy_of(wm_table_column(&output(many, "drawn")->table, names[law])->numbers.data, SETS),
               worst = 0;
        for (size_t i = 0; i < SETS; i++)
            shares[i] = law == 0 ? (shares[i] - 2) / 3
                                 : erfc(-(law == 1 ? (shares[i] + 1) / 3 : 2 * log(shares[i])) / M_SQRT2) / 2;
        wm_sort_reals(shares, SETS);
        for (size_t i = 0; i < SETS; i++)
            worst = fmax(worst, fabs(shares[i] - ((double)i + 0.5) / SETS));
        cr_expect_lt(worst, 1.95 / sqrt(SETS), "%s fails Kolmogorov's test at 0.1%%", names[law]);
    }
    FOR_EACH_DEVICE (d) {
        const wm_record *few = draw(d, "other = uniform(0, 1); ", 19, 5);
        cr_expect_eq(worst_error(&output(few, "final")->array, reals(many, "final")), 0, "%s", d->name);
        cr_expect_float_eq(cell_of(few, "drawn", "g", 18), cell_of(many, "drawn", "g", 18), 1e-13);
    }
    cr_expect_neq(reals(draw(cpu(), "", 1, 6), "final")[0], reals(many, "final")[0]);
}

/* Set k has the value k at the first time and 3 k at the second, so a rank is known from a value. Every seventh may
 * fail. */
static void check_summary(const device *on, size_t sets, bool has_failures, double rank_error)
{
    static const double shares[] = {0.025, 0.25, 0.5, 0.75, 0.975};
    double *values = zeros(sets);
    size_t kept = 0;
    for (size_t i = 0; i < sets; i++)
        values[i] = has_failures && i % 7 == 3 ? -1 : (double)kept++;
    const wm_record *result =
        solve(on, "ode",
              FIELDS(MODEL("y := k*(1 + 2*time) + 0*sqrt(k); z := -y"), OUTPUTS("y,z"), TIMES(0, 1), KEEP("summary"),
                     SKIP, {"parameters", column_of("k", values, sets)}));
    cr_assert_null(wm_record_find(result, "values"));
    cr_assert_eq(output(result, "kept")->array.shape[0], kept);
    for (size_t cell = 0; cell < 4; cell++) {
        const double scale = (cell < 2 ? 1 : 3) * (double)(kept - 1), shift = cell % 2 ? scale : 0;
        cr_expect_float_eq(reals(result, "mean")[cell] + shift, scale / 2, 1e-12 * scale);
        for (size_t q = 0; q < 5; q++)
            cr_expect_float_eq(reals(result, "quantiles")[4 * q + cell] + shift, shares[q] * scale, rank_error * scale,
                               "%s, %zu sets, cell %zu, quantile %zu", on->name, sets, cell, q);
    }
}

Test(ode_sets, a_summary_is_exact_for_few_sets_and_close_in_rank_for_many)
{
    FOR_EACH_DEVICE (d) {
        check_summary(d, 2, false, 1e-14);
        check_summary(d, 300, true, 1e-14);
        check_summary(d, 5000, true, 0.001);
    }
    check_summary(cpu(), 4096, false, 0.001);
    check_summary(cpu(), 600000, false, 0.003);
    check_summary(cpu(), 600000, true, 0.003);
}

Test(ode_sets, the_first_set_that_fails_is_named_and_skip_leaves_such_sets_out)
{
    const char *slopes[][2] = {{"k*x^2", "x grows without bound"},
                               {"sqrt(1.25 - k*time)", "the rate of change of x is infinite or not a number"}};
    const double ks[] = {0.1, 0.2, 1, 0.3, 2}, others[] = {0.1, 0.2, 0.3};
    for (size_t i = 0; i < 2; i++) {
        const struct wm_entry model = MODEL(
                                  formatted("calm' = -calm; calm = uniform(1, 1); x' = %s; x = 0.8", slopes[i][0])),
                              all = {"parameters", column_of("k", ks, 5)};
        FOR_EACH_DEVICE (on) {
            const device *d = compiling(on, WM_COMPILE_NEVER);
            assert_fails(d, "ode", FIELDS(model, T_END(3), all), WM_DIVERGED, "", "set 2 cannot go on at time 1.25");
            assert_fails(d, "ode", FIELDS(model, T_END(3), all), WM_DIVERGED, "", slopes[i][1]);
            const wm_record *result = solve(d, "ode", FIELDS(model, T_END(3), all, SKIP));
            assert_same_bits(result,
                             solve(d, "ode", FIELDS(model, T_END(3), {"parameters", column_of("k", others, 3)})),
                             "values", d->name);
            cr_expect_str_eq(warnings_of(result), "sets_failed on_failure");
            cr_expect_eq(worst_error(&output(result, "kept")->array, (double[]){0, 1, 3}), 0);
            cr_expect_eq(cell_of(result, "series", "set", 302), 3);
            cr_expect_eq(output(result, "drawn")->table.rows, 3);
        }
    }
    assert_fails(cpu(), "ode", FIELDS(MODEL("y := 1/(time - 0.5)"), OUTPUTS("y"), T_END(1), SKIP), WM_DIVERGED, "",
                 "time 0.5, where the output y is");
}

Test(ode_sets, an_output_called_time_does_not_hide_the_times)
{
    const wm_record *result =
        solve(cpu(), "ode", FIELDS(MODEL("set' = 2; set = 0"), OUTPUTS("set,time,set"), TIMES(3)));
    cr_expect_eq(output(result, "series")->table.width, 4);
    cr_expect_float_eq(cell_of(result, "series", "set (output)", 0), 6, 1e-12);
    cr_expect_eq(cell_of(result, "series", "time (output)", 0), 3);
}

Test(ode_sets, a_job_resumes_to_the_same_bytes)
{
    const struct wm_entry model =
        MODEL("x' = k*(cos(time) - x); k = lognormal(2, 3); x = 0; y' = x^2 + sqrt(100 - k); y = 0; at (y > 5): y = 0");
    FOR_EACH_DEVICE (on) {
        const device *d = compiling(on, WM_COMPILE_NEVER);
        const struct wm_entry sets = {"sets", wm_integer(d->stream ? 20 : 150)}, end = T_END(d->stream ? 3 : 30);
        assert_resumes(d, "ode", FIELDS(model, end, sets, SKIP), 7, 3);
        assert_resumes(d, "ode", FIELDS(model, end, sets, SKIP, KEEP("summary")), 7, 3);
    }
    assert_resumes(cpu(), "ode",
                   FIELDS(MODEL("x' = k; x = 0; k = normal(0, 1)"), T_END(1), {"samples", wm_integer(1600)},
                          {"sets", wm_integer(9000)}, KEEP("summary")),
                   2, 4);
}

Test(ode_sets, a_cancel_stops_a_set_in_mid_course)
{
    FOR_EACH_DEVICE (on) {
        device d = *compiling(on, WM_COMPILE_NEVER);
        d.cancels_after = 6;
        assert_fails(&d, "ode", FIELDS(MODEL("x' = v; v' = -x; x = 1; v = 0"), TIMES(1e10)), WM_CANCELLED, "",
                     "stopped");
    }
}

Test(ode_sets, a_summary_or_sets_of_many_outputs_are_drawn_as_medians_in_bands)
{
    const wm_value slopes = column_of("k", (double[]){0, 4, 1, 3, 2}, 5);
    const char *const model = "x' = k; y' = -1; x = 0; y = 0; a' = 0; b' = 0; c' = 0; d' = 0; f' = 0; "
                              "a = 0; b = 0; c = 0; d = 0; f = 0";
    for (int is_summary = 0; is_summary < 2; is_summary++) {
        wm_picture picture;
        const wm_record *result =
            solve(cpu(), "ode",
                  FIELDS(MODEL(model), TIMES(0, 1, 2), {"parameters", slopes}, KEEP(is_summary ? "summary" : "all")));
        cr_assert_eq(wm_problem_picture(wm_problem_find("ode"), result, is_summary ? "quantiles" : "values", &picture,
                                        test_arena(), &(wm_error){0}),
                     WM_OK);
        cr_expect_str_eq(picture.line_labels.items[1], "y");
        cr_expect_lt(worst_error(&picture.values, (double[21]){0, 2, 4, 0, -1, -2}), 1e-9);
        const double at_one[] = {0.1, 1, 3, 3.9};
        for (int band = 0; band < 4; band++)
            cr_expect_float_eq(picture.bands[21 * band + 1], at_one[band], 1e-9);
    }
}

Test(ode_sets, a_few_sets_have_a_line_each)
{
    wm_picture picture;
    const wm_record *result = solve(cpu(), "ode",
                                    FIELDS(MODEL("x' = k; y' = -1; x = 0; y = 0"), TIMES(0, 1),
                                           {"parameters", column_of("k", (double[]){2, 3}, 2)}));
    cr_assert_eq(wm_problem_picture(wm_problem_find("ode"), result, "values", &picture, test_arena(), &(wm_error){0}),
                 WM_OK);
    cr_expect_null(picture.bands);
    cr_expect_str_eq(picture.line_labels.items[1], "y");
    cr_expect_str_eq(picture.curve_labels.items[1], "k = 3");
    cr_expect_lt(worst_error(&picture.values, (double[]){0, 2, 0, -1, 0, 3, 0, -1}), 1e-9);
}
