/* Many sets in one job, and every process at once. */
#include "tests/support/kinetics.h"

#include <math.h>
#include <string.h>

TestSuite(aggregation_sweeps, .timeout = 300);

enum { LENGTHS = 37, SAMPLES = 5, SUBSTEPS = 150 };

/* The classical Runge-Kutta method over a count of every reaction: a row for each whole time. */
static double *by_counting(const constants *k, const double *start)
{
    double *history = zeros((size_t)SAMPLES * LENGTHS), *c = copy_of(start, LENGTHS), at[LENGTHS], sum[LENGTHS];
    for (int step = 0; step < SAMPLES * SUBSTEPS; step++) {
        for (int i = 0; i < LENGTHS; i++) {
            at[i] = sum[i] = c[i];
            if (step % SUBSTEPS == 0)
                history[step / SUBSTEPS * LENGTHS + i] = c[i];
        }
        for (int stage = 0; stage < 4; stage++) {
            const double *rates = count_reactions(k, at, LENGTHS).rates;
            for (int i = 0; i < LENGTHS; i++) {
                at[i] = c[i] + rates[i] / SUBSTEPS / (stage < 2 ? 2 : 1);
                sum[i] += rates[i] / SUBSTEPS / (stage % 3 ? 3 : 6);
            }
        }
        memcpy(c, sum, sizeof sum);
    }
    return history;
}

static double tabulated(double t, size_t length, const void *history)
{
    return ((const double *)history)[(size_t)t * LENGTHS + length - 1];
}

Test(aggregation_sweeps, every_process_at_once_with_and_without_joining)
{
    double *start = zeros(LENGTHS);
    start[0] = 1;
    start[8] = start[LENGTHS - 1] = 1e-3;
    constants k = {1e-3, 0.02, 4, 0.5, 0.01, 0.7, 3, 5};
    const double joins[] = {0, 20}, *apart = by_counting(&k, start);
    k.k_join = joins[1];
    const double *joined = by_counting(&k, start);
    for (size_t method = 0; method < 2; method++) {
        FOR_EACH_DEVICE (d) {
            const wm_record *got = solve(
                d, "aggregation",
                FIELDS({"concentrations", vector(start, LENGTHS)}, {"max_length", wm_integer(LENGTHS)},
                       {"k_n", wm_real(k.k_n)}, {"k_2", wm_real(k.k_2)}, {"k_plus", wm_real(k.k_plus)},
                       {"k_off", wm_real(k.k_off)}, {"k_minus", wm_real(k.k_minus)},
                       {"saturation", wm_real(k.saturation)}, {"n_c", wm_integer(3)}, {"n_2", wm_integer(5)},
                       {"k_join", vector(joins, 2)}, {"t_end", wm_real(SAMPLES - 1)}, {"samples", wm_integer(SAMPLES)},
                       {"keep", wm_text("all")}, {"method", wm_text(METHODS[method])}));
            assert_follows(d, got, 0, tabulated, apart, 1e-4);
            assert_follows(d, got, 1, tabulated, joined, 1e-4);
            cr_assert_float_eq(reals(got, "truncation")[0], 37.0 / (37 + 9), 1e-12, "it is highest at the start");
        }
    }
}

/* The long ones take a GPU's whole grid in turn. */
Test(aggregation_sweeps, sets_keep_their_order_and_their_bits)
{
    static const size_t cases[][2] = {{9, 90}, {2, 17000}};
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        const size_t sets = cases[i][0];
        double *k_plus = noise(sets, 1), *monomer = noise(sets, 2);
        const struct wm_entry start = {"concentrations", start_of(grown, &(seeds){1, 0.1, 7, 0}, 7)},
                              end = {"t_end", wm_real(3)}, n = {"max_length", wm_integer((int64_t)cases[i][1])},
                              all = {"keep", wm_text("all")}, three = {"samples", wm_integer(3)};
        FOR_EACH_DEVICE (d) {
            const wm_record *got = solve(d, "aggregation",
                                         FIELDS(start, end, n, all, three, {"k_plus", vector(k_plus, sets)},
                                                {"monomer", vector(monomer, sets)}));
            for (size_t set = 0; set < sets; set++)
                assert_follows(d, got, set, grown, &(seeds){monomer[set], 0.1, 7, k_plus[set]}, 1e-4);
            const wm_record *alone = solve(
                d, "aggregation",
                FIELDS(start, end, n, all, three, {"k_plus", wm_real(k_plus[1])}, {"monomer", wm_real(monomer[1])}));
            cr_assert_arr_eq(reals(got, "final") + cases[i][1], reals(alone, "final"), cases[i][1] * sizeof(double),
                             "%s", d->name);
        }
    }
}

/* A GPU has fewer slots than this, so each must draw again. */
Test(aggregation_sweeps, more_sets_than_can_be_in_progress)
{
    const size_t sets = 2100;
    const double *monomer = noise(sets, 3);
    FOR_EACH_DEVICE (d) {
        const wm_record *got =
            solve(d, "aggregation",
                  FIELDS({"monomer", vector(monomer, sets)}, {"max_length", wm_integer(2)}, {"times", wm_real(0)}));
        cr_assert_arr_eq(reals(got, "monomer"), monomer, sets * sizeof *monomer, "%s", d->name);
    }
}

/* Only the first set's curves close: the second reaches N, and the third loses monomers. */
Test(aggregation_sweeps, curves_alone_are_those_of_the_full_equations)
{
    const double k_plus[] = {2, 300, 2}, k_off[] = {0, 0, 0.1};
    FOR_EACH_DEVICE (d) {
        const wm_record *got[2];
        for (int kept = 0; kept < 2; kept++)
            got[kept] = solve(d, "aggregation",
                              FIELDS({"monomer", wm_real(1)}, {"max_length", wm_integer(240)}, {"k_n", wm_real(1e-3)},
                                     {"n_c", wm_integer(3)}, {"n_2", wm_integer(4)}, {"k_2", wm_real(0.05)},
                                     {"saturation", wm_real(0.5)}, {"k_minus", wm_real(2e-3)},
                                     {"k_plus", vector(k_plus, 3)}, {"k_off", vector(k_off, 3)}, {"t_end", wm_real(24)},
                                     {"samples", wm_integer(7)}, {"keep", wm_text(kept ? "final" : "none")}));
        for (size_t i = 0; i < 21; i++) {
            const double tolerance = i < 7 ? 1e-4 : 0;
            cr_assert_leq(fabs(reals(got[0], "mass")[i] - reals(got[1], "mass")[i]),
                          tolerance * reals(got[1], "mass")[i]);
            cr_assert_leq(fabs(reals(got[0], "number")[i] - reals(got[1], "number")[i]),
                          tolerance * reals(got[1], "number")[i]);
        }
        cr_assert(reals(got[1], "half_time")[0] > 0 && reals(got[0], "mass")[6] != reals(got[1], "mass")[6]);
        cr_assert_float_eq(reals(got[0], "half_time")[0] / reals(got[1], "half_time")[0], 1, 1e-3);
        cr_assert(reals(got[0], "truncation")[0] == 0 && reals(got[0], "truncation")[1] > 0.1);
    }
}

static double cell(const wm_table *table, const char *name, size_t row)
{
    const wm_column *column = wm_table_column(table, name);
    cr_assert_not_null(column, "no column %s", name);
    return wm_array_get(&column->numbers, wm_column_index(column, row));
}

Test(aggregation_sweeps, series_has_a_row_for_each_set_and_time_and_a_column_for_each_list)
{
    const double monomer[] = {1, 3}, k_plus[] = {0.5, 0.25}, times[] = {0, 2, 7};
    const struct wm_entry start = {"concentrations", start_of(grown, &(seeds){1, 0.1, 7, 0}, 7)},
                          when = {"times", vector(times, 3)};
    const wm_record *got = solve(cpu(), "aggregation",
                                 FIELDS(start, when, {"monomer", vector(monomer, 2)}, {"k_plus", vector(k_plus, 2)}));
    const wm_table *series = &output(got, "series")->table;
    cr_assert(series->rows == 6 && series->width == 7 && output(got, "mass")->main);
    for (size_t row = 0; row < 6; row++) {
        const size_t set = row / 3;
        const double left = grown(times[row % 3], 1, &(seeds){monomer[set], 0.1, 7, k_plus[set]});
        cr_assert(cell(series, "set", row) == (double)set && cell(series, "time", row) == times[row % 3]);
        cr_assert(cell(series, "initial_monomer", row) == monomer[set] && cell(series, "k_plus", row) == k_plus[set]);
        cr_assert_float_eq(cell(series, "monomer", row), left, 1e-4);
        cr_assert_float_eq(cell(series, "mass", row), monomer[set] + 0.7 - left, 1e-4);
        cr_assert_float_eq(cell(series, "number", row), 0.1, 1e-5);
    }
    cr_assert_not_null(wm_record_find_shared(got, &wm_table_column(series, "mass")->numbers), "it is stored twice");
    cr_assert_eq(output(solve(cpu(), "aggregation", FIELDS(start, when)), "series")->table.width, 5);
}
