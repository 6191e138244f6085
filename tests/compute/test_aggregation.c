#include "compute/problems/aggregation/dormand_prince.h"
#include "tests/support/solve.h"

#include <math.h>

TestSuite(aggregation, .timeout = 300);

/* One step of y' = -y^2 from y = 1, whose solution is 1 / (1 + t), weighted as asked. */
static double weighted_step(double h, wm_weights (*weigh)(double h))
{
    double slopes[WM_STAGES], change = 0;
    for (int stage = 0; stage < WM_STAGES; stage++) {
        double y = 1;
        for (int i = 0; i < stage; i++)
            y += wm_stage_weights(stage, h).of[i] * slopes[i];
        slopes[stage] = -y * y;
        change += weigh(h).of[stage] * slopes[stage];
    }
    return change;
}

static wm_weights whole_step(double h)
{
    return wm_stage_weights(WM_STAGES - 1, h);
}

static wm_weights part_step(double h)
{
    return wm_dense_weights(0.3, h);
}

static double order_of(wm_weights (*weigh)(double h), double share)
{
    const double h = 0.004, coarse = weighted_step(2 * h, weigh) - (1 / (1 + 2 * share * h) - 1);
    return log2(fabs(coarse / (weighted_step(h, weigh) - (1 / (1 + share * h) - 1)))) - 1;
}

Test(aggregation, the_tableau_has_its_orders)
{
    cr_assert_gt(order_of(whole_step, 1), 4.7);
    cr_assert_float_eq(order_of(part_step, 0.3), 4, 0.3);
    cr_assert_float_eq(order_of(wm_error_weights, 0), 4, 0.3);
}

typedef double solution(double t, size_t length, const void *context);

static double poisson_share(double count, double mean)
{
    return count < 0 ? 0 : mean == 0 ? count == 0 : exp(count * log(mean) - mean - lgamma(count + 1));
}

/* Checks every output at every time against a closed form, by the bounds that are promised. */
static void assert_follows(const device *on, const wm_record *got, solution *exact, const void *context,
                           double tolerance)
{
    const size_t samples = output(got, "history")->array.shape[1], n = output(got, "history")->array.shape[2];
    double peak_number = 0, peak_mass = 0;
    for (size_t s = 0; s < samples; s++) {
        const double t = reals(got, "times")[s], *c = reals(got, "history") + s * n, monomer = exact(t, 1, context);
        double number = 0, mass = 0, number_error = 0, mass_error = 0, least = c[0];
        for (size_t j = 2; j <= n; j++) {
            const double expected = exact(t, j, context), error = fabs(c[j - 1] - expected);
            number += expected;
            mass += (double)j * expected;
            number_error += error;
            mass_error += (double)j * error;
            least = fmin(least, c[j - 1]);
        }
        peak_number = fmax(peak_number, number);
        peak_mass = fmax(peak_mass, mass);
        cr_assert_geq(least, 0);
        cr_assert_leq(fmax(number_error, fabs(reals(got, "number")[s] - number)), tolerance * peak_number, "%s at %g",
                      on->name, t);
        cr_assert_leq(fmax(mass_error, fabs(reals(got, "mass")[s] - mass)), tolerance * peak_mass, "%s at %g", on->name,
                      t);
        cr_assert_leq(fabs(reals(got, "monomer")[s] - monomer), tolerance * (monomer + mass), "%s at %g", on->name, t);
        cr_assert_float_eq((reals(got, "monomer")[s] + reals(got, "mass")[s]) / (monomer + mass), 1, 1e-10);
    }
    cr_assert_arr_eq(reals(got, "final"), reals(got, "history") + (samples - 1) * n, n * sizeof(double));
}

static wm_value start_of(solution *exact, const void *context, size_t n)
{
    double *c = zeros(n);
    for (size_t j = 1; j <= n; j++)
        c[j - 1] = exact(0, j, context);
    return vector(c, n);
}

typedef struct {
    double monomer, amount, length, k_plus;
} seeds;

/* Elongation alone adds a Poisson number of monomers to each seed. */
static double grown(double t, size_t length, const void *context)
{
    const seeds *s = context;
    const double used = -s->monomer * expm1(-2 * s->k_plus * s->amount * t);
    return length == 1 ? s->monomer - used : s->amount * poisson_share((double)length - s->length, used / s->amount);
}

Test(aggregation, seeds_grow_into_a_poisson_distribution_at_any_tolerance_and_in_any_units)
{
    static const struct {
        seeds s;
        size_t n;
        double tolerance;
    } cases[] = {{{1e-5, 1e-6, 7, 200}, 64, 1e-8},
                 {{6e18, 6e17, 7, 2e-4 / 6e17}, 65, 1e-2},
                 {{1e-5, 5e-7, 1010, 400}, 1300, 1e-4}};
    const double times[] = {0, 0, 1e-9, 500, 500, 4000};
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        const seeds *s = &cases[i].s;
        FOR_EACH_DEVICE (d) {
            const wm_record *got =
                solve(d, "aggregation",
                      FIELDS({"concentrations", start_of(grown, s, cases[i].n)}, {"k_plus", wm_real(s->k_plus)},
                             {"times", vector(times, WM_COUNT(times))}, {"keep", wm_text("all")},
                             {"tolerance", wm_real(cases[i].tolerance)}));
            assert_follows(d, got, grown, s, cases[i].tolerance);
            cr_assert_float_eq(*reals(got, "half_time") * 4e-4 / log(2), 1, 10 * cases[i].tolerance, "%s", d->name);
            cr_assert_not(output(got, "truncated")->boolean);
        }
    }
}

/* Random scission of chains of length N (Montroll and Simha, 1940), with pieces shorter than 3 falling apart. */
static double broken_piece(double t, double length, double n)
{
    const double cut = -expm1(-1e-6 * t);
    return pow(1 - cut, length - 1) * (length == n ? 1 : cut * (2 + (n - length - 1) * cut));
}

static double broken(double t, size_t length, const void *context)
{
    const double n = (double)*(const size_t *)context;
    return length == 1   ? broken_piece(t, 1, n) + 2 * broken_piece(t, 2, n)
           : length == 2 ? 0
                         : broken_piece(t, (double)length, n);
}

Test(aggregation, chains_break_at_random)
{
    static const size_t sizes[] = {3, 33, 1025, 5000};
    for (size_t i = 0; i < WM_COUNT(sizes); i++) {
        FOR_EACH_DEVICE (d) {
            const wm_record *got =
                solve(d, "aggregation",
                      FIELDS({"concentrations", start_of(broken, &sizes[i], sizes[i])}, {"k_minus", wm_real(1e-6)},
                             {"n_c", wm_integer(3)}, {"t_end", wm_real(3e6 / (double)sizes[i])},
                             {"samples", wm_integer(5)}, {"keep", wm_text("all")}));
            assert_follows(d, got, broken, &sizes[i], 1e-4);
            cr_assert(*reals(got, "half_time") == -1 && *reals(got, "truncation") == 0);
        }
    }
}

/* Filaments of 30 lose a Poisson number of monomers, and vanish below 2. */
static double dissolved(double t, size_t length, const void *context)
{
    double bound = 0;
    for (int j = 2; j <= 30; j++)
        bound += j * poisson_share(30 - j, 2 * t);
    return length == 1 ? 30 - bound : poisson_share(30 - (double)length, 2 * t);
}

Test(aggregation, filaments_dissolve_completely)
{
    FOR_EACH_DEVICE (d)
        assert_follows(d,
                       solve(d, "aggregation",
                             FIELDS({"concentrations", start_of(dissolved, NULL, 30)}, {"k_off", wm_real(1)},
                                    {"t_end", wm_real(50)}, {"samples", wm_integer(11)}, {"keep", wm_text("all")})),
                       dissolved, NULL, 1e-4);
}

/* While monomer is still plentiful, P' = k_2 m^2 M and M' = 2 k_plus m P + 2 P': a sum of two exponentials. */
Test(aggregation, a_trace_of_seed_is_amplified_at_the_right_rate)
{
    const double birth = 2e6 * 1e-10, growth = 2 * 250 * 1e-5, t = 6000, number = 1e-24, mass = 1e-23;
    const double root = sqrt(birth * birth + birth * growth), slope = growth * number + 2 * birth * mass;
    const double expected = exp(birth * t) * (mass * cosh(root * t) + (slope - birth * mass) / root * sinh(root * t));
    double *c = zeros(10);
    c[0] = 1e-5;
    c[9] = number;
    FOR_EACH_DEVICE (d) {
        const wm_record *got =
            solve(d, "aggregation",
                  FIELDS({"concentrations", vector(c, 10)}, {"max_length", wm_integer(120)}, {"k_plus", wm_real(250)},
                         {"k_2", wm_real(2e6)}, {"times", wm_real(t)}, {"keep", wm_text("none")}));
        cr_assert_float_eq(*reals(got, "mass") / expected, 1, 1e-4, "%s", d->name);
        cr_assert_null(wm_record_find(got, "final"));
    }
}

Test(aggregation, too_few_lengths_is_reported)
{
    const seeds s = {1e-5, 1e-7, 10, 1e3};
    FOR_EACH_DEVICE (d) {
        const wm_record *got = solve(
            d, "aggregation",
            FIELDS({"concentrations", start_of(grown, &s, 20)}, {"k_plus", wm_real(1e3)}, {"t_end", wm_real(3000)}));
        cr_assert(output(got, "truncated")->boolean);
        cr_assert_float_eq(*reals(got, "truncation"), 1, 1e-3);
        cr_assert_float_eq(reals(got, "mean_length")[100], 20, 1e-2);
    }
}

Test(aggregation, threads_and_vector_width_change_no_bits)
{
    const struct wm_entry *fields =
        FIELDS({"monomer", wm_real(1e-5)}, {"max_length", wm_integer(30000)}, {"k_n", wm_real(0.5)},
               {"k_plus", wm_real(1e3)}, {"k_minus", wm_real(1e-7)}, {"t_end", wm_real(500)});
    const double *expected = reals(solve(cpu(), "aggregation", fields), "final");
    FOR_EACH_DEVICE (d)
        if (!d->stream)
            cr_assert_arr_eq(reals(solve(d, "aggregation", fields), "final"), expected, 30000 * sizeof(double), "%s",
                             d->name);
}

Test(aggregation, bad_input_and_overflow)
{
    const struct wm_entry m = {"monomer", wm_real(1e200)}, n = {"max_length", wm_integer(10)},
                          t = {"t_end", wm_real(1)};
    const wm_value pair = vector((double[]){2, 1}, 2);
    assert_fails(cpu(), "aggregation", FIELDS(n, t), WM_INVALID_INPUT, "concentrations", "required");
    assert_fails(cpu(), "aggregation", FIELDS(m, t), WM_INVALID_INPUT, "max_length", "required");
    assert_fails(cpu(), "aggregation", FIELDS(m, n), WM_INVALID_INPUT, "t_end", "required");
    assert_fails(cpu(), "aggregation", FIELDS(m, n, {"times", pair}), WM_INVALID_INPUT, "times", "never fall");
    assert_fails(cpu(), "aggregation", FIELDS(m, n, t, {"times", wm_real(1)}), WM_INVALID_INPUT, "times",
                 "one or the other");
    assert_fails(cpu(), "aggregation", FIELDS(m, n, t, {"k_n", pair}), WM_INVALID_INPUT, "k_n", "a list of 2");
    assert_fails(cpu(), "aggregation", FIELDS(m, n, t, {"method", wm_text("implicit")}), WM_INVALID_INPUT, "method",
                 "not supported yet");
    FOR_EACH_DEVICE (d)
        assert_fails(d, "aggregation", FIELDS(m, n, t, {"k_n", wm_real(1e200)}), WM_DIVERGED, "", "overflowed");
}
