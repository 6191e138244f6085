#include "tests/support/kinetics.h"

#include <math.h>

TestSuite(aggregation_rates, .timeout = 300);

static const double *rates_on(const device *on, const constants *k, const double *c, size_t rows, size_t n)
{
    return reals(solve(on, "aggregation-rates", FIELDS({"concentrations", matrix(c, rows, n)}, CONSTANT_FIELDS(k))),
                 "rates");
}

static void assert_rates(const constants *k, const double *c, size_t rows, size_t n)
{
    const double *on_best = rates_on(cpu(), k, c, rows, n);
    FOR_EACH_DEVICE (d) {
        const double *got = rates_on(d, k, c, rows, n);
        for (size_t row = 0; row < rows; row++) {
            const ledger l = count_reactions(k, c + row * n, n);
            double number = 0;
            for (size_t j = 1; j < n; j++)
                number += fabs(c[row * n + j]);
            size_t i = 0;
            while (i < n &&
                   fabs(got[row * n + i] - l.rates[i]) <= 1e-12 * l.sizes[i] + 1e-14 * k->k_join * number * number)
                i++;
            cr_assert_eq(i, n, "%s, %zu by %zu, n_c %zu: row %zu, element %zu", d->name, rows, n, k->n_c, row, i);
        }
        if (!d->stream)
            cr_assert_arr_eq(got, on_best, rows * n * sizeof *got, "%s differs in its bits", d->name);
    }
}

static double *sample(size_t rows, size_t n, size_t n_c)
{
    double *c = noise(rows * n, n);
    for (size_t i = 0; i < rows * n; i++)
        c[i] *= i % n == 0 ? 1 : i % n + 1 < n_c ? 0 : 1e-4;
    return c;
}

static const constants mixed = {0.3, 2, 5, 0.02, 3e-4, 0.6, 2, 2};

Test(aggregation_rates, a_case_worked_by_hand)
{
    const double c[] = {2, 3, 5, 7}, expected[] = {2672, 1984, 320, -1900};
    FOR_EACH_DEVICE (d)
        cr_assert_arr_eq(rates_on(d, &(constants){1, 0, 10, 0, 100, 1, 2, 2}, c, 1, 4), expected, sizeof expected, "%s",
                         d->name);
}

Test(aggregation_rates, awkward_sizes_and_nuclei)
{
    static const size_t cases[][4] = {{1, 2, 2, 2},    {1, 2, 2, 1},     {3, 3, 2, 3},    {2, 3, 3, 2},
                                      {1, 5, 4, 5},    {9, 31, 2, 4},    {1, 33, 20, 2},  {2, 1023, 3, 3},
                                      {1, 1024, 2, 2}, {3, 1025, 2, 20}, {1, 40001, 5, 1}};
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        constants k = mixed;
        k.n_c = cases[i][2];
        k.n_2 = cases[i][3];
        assert_rates(&k, sample(cases[i][0], cases[i][1], k.n_c), cases[i][0], cases[i][1]);
    }
}

/* Direct, within one chunk, over several by a block, and by the whole grid. */
Test(aggregation_rates, joining)
{
    static const size_t cases[][3] = {{2, 3, 2},   {1, 4, 2},     {40, 7, 3},   {2, 64, 2},  {2, 65, 5},
                                      {1, 128, 2}, {3, 1024, 20}, {3, 1025, 2}, {2, 4097, 3}};
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        constants k = mixed;
        k.k_join = 1e4;
        k.n_c = cases[i][2];
        assert_rates(&k, sample(cases[i][0], cases[i][1], k.n_c), cases[i][0], cases[i][1]);
    }
}

Test(aggregation_rates, a_row_with_several_tiles_to_a_chunk)
{
    assert_rates(&mixed, sample(1, 530001, 2), 1, 530001);
}

Test(aggregation_rates, small_elements_keep_their_digits_and_rows_do_not_leak)
{
    const size_t n = 3000;
    double *c = zeros(4 * n);
    for (size_t i = 0; i < n; i++) {
        c[i] = c[2 * n - 1 - i] = pow(10, -6 - (double)i / 50);
        c[3 * n + i] = i % 3 ? 1e-3 : -1e-3; /* as an outside integrator might overshoot */
    }
    assert_rates(&mixed, c, 4, n);
    assert_rates(&(constants){.k_plus = 1, .saturation = 1, .n_c = 2, .n_2 = 2}, (double[]){1, 1e-30, 1e-30, 1}, 1, 4);
}

Test(aggregation_rates, bad_input_and_overflow)
{
    const char *problem = "aggregation-rates";
    const wm_value c = vector((double[]){1e200, 1e200, 0}, 3);
    assert_fails(cpu(), problem, FIELDS({"concentrations", wm_real(1)}), WM_INVALID_INPUT, "concentrations",
                 "a list of 1");
    assert_fails(cpu(), problem, FIELDS({"concentrations", c}, {"n_c", wm_integer(3)}), WM_INVALID_INPUT,
                 "concentrations", "value 2 must be 0");
    assert_fails(cpu(), problem, FIELDS({"concentrations", c}, {"n_2", wm_integer(4)}), WM_INVALID_INPUT, "n_2",
                 "at most");
    FOR_EACH_DEVICE (d)
        assert_fails(d, problem, FIELDS({"concentrations", c}, {"k_plus", wm_real(1)}), WM_DIVERGED, "", "rates");
}
