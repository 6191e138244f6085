/* Each process alone against its closed form, by each method. */
#include "tests/support/kinetics.h"

#include <math.h>
#include <string.h>

TestSuite(aggregation, .timeout = 300);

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
    for (size_t both = 0; both < 2 * WM_COUNT(cases); both++) {
        const size_t i = both / 2;
        const seeds *s = &cases[i].s;
        FOR_EACH_DEVICE (d) {
            const wm_record *got =
                solve(d, "aggregation",
                      FIELDS({"concentrations", start_of(grown, s, cases[i].n)},
                             {"max_length", wm_integer((int64_t)cases[i].n)}, {"k_plus", wm_real(s->k_plus)},
                             {"times", vector(times, WM_COUNT(times))}, {"keep", wm_text("all")},
                             {"tolerance", wm_real(cases[i].tolerance)}, {"method", wm_text(METHODS[both % 2])}));
            assert_follows(d, got, 0, grown, s, cases[i].tolerance);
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
    static const size_t sizes[] = {3, 33, 1025, 5000, 21001}; /* the last takes a GPU's whole grid */
    for (size_t both = 0; both < 2 * WM_COUNT(sizes); both++) {
        const size_t i = both / 2;
        FOR_EACH_DEVICE (d) {
            const wm_record *got = solve(d, "aggregation",
                                         FIELDS({"concentrations", start_of(broken, &sizes[i], sizes[i])},
                                                {"k_minus", wm_real(1e-6)}, {"n_c", wm_integer(3)},
                                                {"t_end", wm_real(3e6 / (double)sizes[i])}, {"samples", wm_integer(5)},
                                                {"method", wm_text(METHODS[both % 2])}, {"keep", wm_text("all")}));
            assert_follows(d, got, 0, broken, &sizes[i], 1e-4);
            cr_assert(*reals(got, "half_time") == -1 && *reals(got, "truncation") == 0);
        }
    }
}

/* Filaments of 150 lose a Poisson number of monomers, and vanish below 2. The window follows them down. */
static double dissolved(double t, size_t length, const void *context)
{
    double bound = 0;
    for (int j = 2; length == 1 && j <= 150; j++)
        bound += j * poisson_share(150 - j, 2 * t);
    return length == 1 ? 150 - bound : poisson_share(150 - (double)length, 2 * t);
}

Test(aggregation, filaments_dissolve_completely)
{
    for (size_t method = 0; method < 2; method++) {
        FOR_EACH_DEVICE (d) {
            const wm_record *got =
                solve(d, "aggregation",
                      FIELDS({"concentrations", start_of(dissolved, NULL, 170)}, {"k_off", wm_real(1)},
                             {"t_end", wm_real(150)}, {"samples", wm_integer(11)}, {"keep", wm_text("all")},
                             {"method", wm_text(METHODS[method])}));
            assert_follows(d, got, 0, dissolved, NULL, 1e-4);
        }
    }
}

/* With joining alone, seeds of one length are that equation's monomers. */
static double strung(double t, size_t length, const void *context)
{
    const size_t unit = *(const size_t *)context;
    return length % unit == 0 ? coagulated(t, length / unit, NULL) : 0;
}

Test(aggregation, filaments_join)
{
    const size_t unit = 1500;
    for (size_t method = 0; method < 2; method++) {
        const struct wm_entry how = {"method", wm_text(METHODS[method])}, all = {"keep", wm_text("all")},
                              four = {"samples", wm_integer(4)};
        FOR_EACH_DEVICE (d) {
            const wm_record *got =
                solve(d, "aggregation",
                      FIELDS({"monomer", wm_real(1)}, {"max_length", wm_integer(400)}, {"k_n", wm_real(1)},
                             {"k_plus", wm_real(1)}, {"k_join", wm_real(1)}, {"t_end", wm_real(4)}, how, all, four));
            assert_follows(d, got, 0, coagulated, NULL, 1e-4);
            cr_assert_float_eq(*reals(got, "half_time"), sqrt(2) - 1, 1e-4);
            got = solve(d, "aggregation",
                        FIELDS({"concentrations", start_of(strung, &unit, 13600)}, {"max_length", wm_integer(13600)},
                               {"k_join", wm_real(1)}, {"t_end", wm_real(0.05)}, how, all, four));
            assert_follows(d, got, 0, strung, &unit, 1e-4);
            cr_assert_not(output(got, "truncated")->boolean);
        }
    }
}

/* An explicit method would take 1e10 steps. Growth wins here, so the filaments pile up at N. */
Test(aggregation, reversible_growth_ends_in_detailed_balance)
{
    const size_t n = 100;
    FOR_EACH_DEVICE (d) {
        const wm_record *got = solve(d, "aggregation",
                                     FIELDS({"monomer", wm_real(2e-6)}, {"max_length", wm_integer(n)},
                                            {"k_n", wm_real(1e8)}, {"n_c", wm_integer(3)}, {"k_plus", wm_real(6.5e6)},
                                            {"k_off", wm_real(1.1)}, {"t_end", wm_real(1e10)}));
        const double *c = reals(got, "final");
        double mass = c[0];
        for (size_t j = 3; j <= n; j++) {
            cr_assert_float_eq(c[j - 1] / (1e8 * pow(c[0], 3) / 2.2 * pow(c[0] * 6.5e6 / 1.1, (double)j - 3)), 1, 1e-6,
                               "%s", d->name);
            mass += (double)j * c[j - 1];
        }
        cr_assert_float_eq(mass / 2e-6, 1, 1e-6);
        cr_assert(output(got, "truncated")->boolean && output(got, "steps")->integer < 400);
    }
}

/* No error is damped, and the pulse is only 300 lengths wide. */
Test(aggregation, a_pulse_is_still_right_after_a_hundred_thousand_lengths)
{
    const seeds s = {1e-5, 1e-10, 100, 2e6};
    const wm_record *got = solve(cpu(), "aggregation",
                                 FIELDS({"concentrations", start_of(grown, &s, 100)},
                                        {"max_length", wm_integer(120000)}, {"k_plus", wm_real(s.k_plus)},
                                        {"t_end", wm_real(2e4)}, {"samples", wm_integer(4)}, {"keep", wm_text("all")}));
    assert_follows(cpu(), got, 0, grown, &s, 1e-4);
    cr_assert_lt(output(got, "steps")->integer, 5000);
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
    for (size_t kept = 0; kept < 2; kept++) {
        FOR_EACH_DEVICE (d) {
            const wm_record *got = solve(d, "aggregation",
                                         FIELDS({"concentrations", vector(c, 10)}, {"max_length", wm_integer(150)},
                                                {"k_plus", wm_real(250)}, {"k_2", wm_real(2e6)}, {"times", wm_real(t)},
                                                {"keep", wm_text(kept ? "final" : "none")}));
            cr_assert_float_eq(*reals(got, "mass") / expected, 1, 1e-4, "%s", d->name);
            cr_assert_eq(wm_record_find(got, "final") != NULL, kept);
        }
    }
}

Test(aggregation, too_few_lengths_is_reported)
{
    const seeds s = {1e-5, 1e-7, 10, 1e3};
    FOR_EACH_DEVICE (d) {
        const wm_record *got = solve(d, "aggregation",
                                     FIELDS({"concentrations", start_of(grown, &s, 20)}, {"max_length", wm_integer(20)},
                                            {"k_plus", wm_real(1e3)}, {"t_end", wm_real(3000)}));
        cr_assert(output(got, "truncated")->boolean);
        cr_assert_eq(wm_result_warning_count(got), 1);
        const wm_warning warning = wm_result_warning(got, 0);
        cr_assert_str_eq(warning.code, "truncated");
        cr_assert_str_eq(warning.field, "max_length");
        cr_assert_not_null(strstr(warning.detail, "leave max_length out"), "%s", warning.detail);
        cr_assert_float_eq(*reals(got, "truncation"), 1, 1e-3);
        cr_assert_float_eq(reals(got, "mean_length")[100], 20, 1e-2);
    }
}

/* The field of the only warning, which must be `no_effect`; or "" if there is none. */
static const char *idle_field(const char *problem, const struct wm_entry *fields)
{
    const wm_record *got = solve(cpu(), problem, fields);
    if (wm_result_warning_count(got) == 0)
        return "";
    cr_assert_eq(wm_result_warning_count(got), 1);
    cr_assert_str_eq(wm_result_warning(got, 0).code, "no_effect");
    return wm_result_warning(got, 0).field;
}

Test(aggregation, input_that_needs_a_field_which_was_left_out_earns_a_warning)
{
    const struct wm_entry m = {"monomer", wm_real(1)}, t = {"t_end", wm_real(1)}, k_plus = {"k_plus", wm_real(1)},
                          half = {"saturation", wm_real(1)}, seeded = {"concentrations", vector(noise(3, 1), 3)};
    cr_assert_str_eq(idle_field("aggregation", FIELDS(m, t, half)), "saturation");
    cr_assert_str_eq(idle_field("aggregation", FIELDS(m, t, {"n_2", wm_integer(3)})), "n_2");
    cr_assert_str_eq(idle_field("aggregation", FIELDS(m, t, k_plus)), "k_plus");
    cr_assert_str_eq(idle_field("aggregation-rates", FIELDS(seeded, half)), "saturation");
    cr_assert_str_eq(idle_field("aggregation", FIELDS(m, t, half, {"k_2", wm_real(0)})), "");
    cr_assert_str_eq(idle_field("aggregation", FIELDS(m, t, k_plus, {"k_n", wm_real(0)})), "");
    cr_assert_str_eq(idle_field("aggregation", FIELDS(seeded, t, k_plus)), "");
}

Test(aggregation, threads_and_vector_width_change_no_bits)
{
    double *c = noise(70000, 1);
    c[0] = 1e9;
    for (size_t way = 0; way < 3; way++) {
        const struct wm_entry *fields =
            FIELDS({"concentrations", vector(c, 70000)}, {"max_length", wm_integer(70000)}, {"k_plus", wm_real(1e-9)},
                   {"k_off", wm_real(0.5)}, {"k_minus", wm_real(1e-7)}, {"k_join", wm_real(way == 2 ? 1e-7 : 0)},
                   {"t_end", wm_real(0.3)}, {"tolerance", wm_real(1e-2)}, {"method", wm_text(METHODS[way % 2])});
        const double *expected = reals(solve(cpu(), "aggregation", fields), "final");
        FOR_EACH_DEVICE (d)
            if (!d->stream)
                cr_assert_arr_eq(reals(solve(d, "aggregation", fields), "final"), expected, 70000 * sizeof(double),
                                 "%s", d->name);
    }
}

Test(aggregation, bad_input_and_overflow)
{
    const struct wm_entry m = {"monomer", wm_real(1e200)}, n = {"max_length", wm_integer(10)},
                          t = {"t_end", wm_real(1)};
    const wm_value pair = vector((double[]){2, 1}, 2);
    assert_fails(cpu(), "aggregation", FIELDS(n, t), WM_INVALID_INPUT, "concentrations", "required");
    assert_fails(cpu(), "aggregation", FIELDS({"concentrations", vector(zeros(11), 11)}, n, t), WM_INVALID_INPUT,
                 "max_length", "at least 11");
    assert_fails(cpu(), "aggregation", FIELDS(m, n), WM_INVALID_INPUT, "t_end", "required");
    assert_fails(cpu(), "aggregation", FIELDS(m, n, {"times", pair}), WM_INVALID_INPUT, "times", "never fall");
    assert_fails(cpu(), "aggregation", FIELDS(m, n, t, {"times", wm_real(1)}), WM_INVALID_INPUT, "times",
                 "one or the other");
    assert_fails(cpu(), "aggregation", FIELDS(m, n, t, {"k_n", pair}, {"k_off", vector((double[]){1, 2, 3}, 3)}),
                 WM_INVALID_INPUT, "k_off", "k_n has 2");
    FOR_EACH_DEVICE (d)
        assert_fails(d, "aggregation", FIELDS(m, n, t, {"k_n", vector((double[]){0, 1e200, 0}, 3)}), WM_DIVERGED, "",
                     "set 1 overflowed");
}
