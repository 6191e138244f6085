/* What the random rules leave out: differences, the library's functions, draws, divergence and checkpoints. */
#include "tests/support/resume.h"
#include "tests/support/rules.h"

#include <float.h>
#include <math.h>
#include <string.h>

TestSuite(stencil, .timeout = 300);

static void assert_same_cells(const wm_array *a, const wm_array *b, const char *context)
{
    cr_assert(wm_array_bytes(a) == wm_array_bytes(b) && memcmp(a->data, b->data, wm_array_bytes(a)) == 0, "%s",
              context);
}

/* Differences of a formula of the coordinates need no edge, and all these numbers are exact. */
Test(stencil, differences_are_exact_on_polynomials)
{
    static const char rule[] = "q := x^2 + 3*y^2 - 5*z^2 + x*y*z\n"
                               "second := laplacian(q); first := ddx(q) + 100*ddy(q) + 10000*ddz(q)\n"
                               "fourth := laplacian(laplacian(x^4 + 2*z^4))";
    enum { CELLS = 3 * 4 * 5 };
    double second[CELLS], first[CELLS], fourth[CELLS];
    for (int cell = 0; cell < CELLS; cell++) {
        const int slab = cell / 20, row = cell / 5 % 4;
        const double z = 0.5 * slab, y = 0.5 * row, x = 0.5 * (cell % 5);
        second[cell] = -2;
        first[cell] = 2 * x + y * z + 100 * (6 * y + x * z) + 10000 * (x * y - 10 * z);
        fourth[cell] = 72;
    }
    FOR_EACH_BACK_END(d)
    {
        const wm_record *got = solve(d, "stencil", FIELDS(RULE(rule), SHAPE(3, 4, 5), {"spacing", wm_real(0.5)}));
        cr_assert(worst_error(&output(got, "grids.second")->array, second) == 0 &&
                      worst_error(&output(got, "grids.first")->array, first) == 0 &&
                      worst_error(&output(got, "grids.fourth")->array, fourth) == 0,
                  "%s", d->name);
    }
}

static double power_of_itself(double value)
{
    return pow(value, value);
}

static const struct {
    const char *formula;
    double (*exact)(double);
} LIBRARY[] = {{"exp(a)", exp},     {"ln(a)", log},      {"log10(a)", log10},     {"sin(a)", sin},
               {"cos(a)", cos},     {"tan(a)", tan},     {"asin(a)", asin},       {"acos(a)", acos},
               {"atan(a)", atan},   {"sinh(a)", sinh},   {"cosh(a)", cosh},       {"tanh(a)", tanh},
               {"asinh(a)", asinh}, {"atanh(a)", atanh}, {"a^a", power_of_itself}};

static void check_library(const device *on, const wm_record *got, const wm_array *sent, double precision)
{
    const size_t cells = sent->shape[0];
    for (size_t i = 0; i < WM_COUNT(LIBRARY); i++) {
        const wm_array *values = &output(got, formatted("grids.f%zu", i))->array;
        for (size_t cell = 0; cell < cells; cell++) {
            const double exact = LIBRARY[i].exact(wm_array_get(sent, (cell + 1) % cells));
            if (!(fabs(wm_array_get(values, cell) - exact) <= 3 * precision * fabs(exact)))
                cr_assert_fail("%s: %s in cell %zu", on->name, LIBRARY[i].formula, cell);
        }
    }
}

/* The argument is a neighbour, so it is not aligned. A GPU has another library, so its last bits may differ. */
Test(stencil, library_functions_are_accurate_and_the_same_at_every_vector_level)
{
    const char *rule = "a := grid[1]";
    for (size_t i = 0; i < WM_COUNT(LIBRARY); i++)
        rule = formatted("%s; f%zu := %s", rule, i, LIBRARY[i].formula);
    for (int is_single = 0; is_single < 2; is_single++) {
        const wm_value sent = with_dtype(vector(noise(77, 1), 77), is_single ? WM_FLOAT32 : WM_FLOAT64);
        const struct wm_entry *fields =
            FIELDS(RULE(rule), {"grid", sent}, MODE("wrap"), {"dtype", wm_text(is_single ? "float32" : "float64")});
        const wm_record *first = solve(cpu(), "stencil", fields);
        FOR_EACH_BACK_END(d)
        {
            const wm_record *got = solve(d, "stencil", fields);
            check_library(d, got, &sent.array, is_single ? FLT_EPSILON : DBL_EPSILON);
            for (size_t i = 0; !d->stream && i < WM_COUNT(LIBRARY); i++)
                assert_same_bits(first, got, formatted("grids.f%zu", i), d->name);
        }
    }
}

Test(stencil, subnormal_cells_are_kept_down_to_the_last_bit)
{
    FOR_EACH_BACK_END(d)
    {
        const struct wm_entry shape = SHAPE(3), steps = STEPS(9);
        const char *rule = "next u = u[1]/2; all := sum(u); u = ";
        const wm_record *wide =
            solve(d, "stencil", FIELDS(RULE(formatted("%s%.17g", rule, 512 * DBL_TRUE_MIN)), shape, steps));
        const wm_record *narrow = solve(
            d, "stencil", FIELDS(RULE(formatted("%s%.17g", rule, 512.0 * FLT_TRUE_MIN)), shape, steps, IN_FLOAT32));
        cr_assert(last_total(wide, "all") == 3 * DBL_TRUE_MIN && last_total(narrow, "all") == 3.0 * FLT_TRUE_MIN, "%s",
                  d->name);
    }
}

Test(stencil, draws_have_their_moments_and_depend_only_on_the_seed_and_the_cell)
{
    static const char rule[] = "a = uniform(2, 4); b = normal(1, 3); next a = a; next b = b\n"
                               "ma := mean(a); low := min(a); high := max(a); mb := mean(b); vb := mean((b - mb)^2)\n"
                               "across := mean((a - 3)*(b - 1)); along := mean((a - 3)*(a[0, 1] + a[1, 0] - 6))";
    const struct wm_entry *fields = FIELDS(RULE(rule), SHAPE(80, 125), MODE("wrap"));
    const wm_record *first = solve(cpu(), "stencil", fields);
    const struct {
        const char *name;
        double mean, deviation; /* of a mean of 10,000 */
    } totals[] = {{"ma", 3, 0.006}, {"mb", 1, 0.03}, {"vb", 9, 0.13}, {"across", 0, 0.018}, {"along", 0, 0.005}};
    for (size_t i = 0; i < WM_COUNT(totals); i++)
        cr_assert_float_eq(last_total(first, totals[i].name), totals[i].mean, 4 * totals[i].deviation, "%s",
                           totals[i].name);
    cr_assert(last_total(first, "low") >= 2 && last_total(first, "high") <= 4);
    FOR_EACH_DEVICE (d)
        assert_same_bits(first, solve(d, "stencil", fields), "grids.a", d->name);
    const wm_record *other = solve(cpu(), "stencil", FIELDS(RULE(rule), SHAPE(80, 125), {"seed", wm_integer(1)}));
    cr_assert_neq(reals(other, "grid")[0], reals(first, "grid")[0]);
}

/* The terms span thirty decades, so any other order would give other bits. Each row has three segments. */
Test(stencil, totals_have_the_same_bits_on_every_back_end)
{
    enum { ROWS = 13, COLUMNS = 2100, CELLS = ROWS * COLUMNS };
    double *cells = noise(CELLS, 1);
    long double sum = 0, size = 0;
    for (size_t i = 0; i < CELLS; i++) {
        cells[i] = ldexp(cells[i] - 0.5, (int)(i * 37 % 100));
        sum += cells[i];
        size += fabs(cells[i]);
    }
    const struct wm_entry *fields = FIELDS(RULE("all := sum(grid)"), {"grid", matrix(cells, ROWS, COLUMNS)});
    const wm_record *first = solve(cpu(), "stencil", fields);
    cr_assert(output(first, "totals")->main && !wm_record_find(first, "grid"));
    cr_assert_float_eq(last_total(first, "all"), (double)sum, 1e-15 * (double)size);
    FOR_EACH_BACK_END(d)
    assert_same_cells(totals_of(solve(d, "stencil", fields), "all"), totals_of(first, "all"), d->name);
}

static void assert_diverges(const device *on, const struct wm_entry *fields, const char *words)
{
    assert_fails(on, "stencil", fields, WM_DIVERGED, "", words);
}

/* The infinity lasts for one step, and then another field has one. The cells are in the first and last tiles, and in
 * the middle. */
Test(stencil, divergence_names_the_first_field_and_step_wherever_the_cell_is)
{
    static const int places[][2] = {{0, 0}, {2, 2199}, {1, 1100}};
    FOR_EACH_BACK_END(d)
    {
        for (size_t i = 0; i < (d->stream ? 1 : WM_COUNT(places)); i++) {
            const char *rule = formatted("next early = 1/(step != 7); next heat = 1/(step != 6 || y != %d || x != %d)\n"
                                         "next late = late[1, 1] + 1/(step != 7); early = 0; heat = 0; late = 0",
                                         places[i][0], places[i][1]);
            assert_diverges(d, FIELDS(RULE(rule), SHAPE(3, 2200), STEPS(20)),
                            "heat has a NaN or an infinity after step 7");
        }
    }
}

Test(stencil, divergence_in_a_start_an_output_or_a_total)
{
    static const char *const cases[][2] = {
        {"next u = 0; u = 1/(x - 4)", "u has a NaN or an infinity at the start"},
        {"next u = u - 1; u = x + 2; w := 1/u", "w has a NaN or an infinity after step 2"},
        {"next u = u; u = x; w := u; m := max(sqrt(u - 1))", "m has a NaN or an infinity at the start"},
        {"next u = u; u = 1e308; w := u; m := sum(u)", "m has a NaN or an infinity at the start"},
        {"next u = u - 1; u = 1; w := u; m := 1/sum(u)", "m has a NaN or an infinity after step 1"},
    };
    FOR_EACH_DEVICE (d) {
        for (size_t i = 0; i < WM_COUNT(cases); i++)
            assert_diverges(d, FIELDS(RULE(cases[i][0]), SHAPE(5), STEPS(3), FRAMES(4), OUTPUTS(i ? "w" : "u")),
                            cases[i][1]);
        assert_diverges(d, FIELDS(RULE("u' = u; u = 1e30"), SHAPE(5), DT(1), T_END(40), IN_FLOAT32),
                        "after step 29; if the rule itself is sound, shorten dt");
    }
}

/* Beyond the edges and in a row's padding the rule would divide by 0, or take the root of a negative number. */
Test(stencil, nothing_diverges_outside_the_grid_or_where_the_rule_does_not_look)
{
    static const char rule[] = "next u = u[1, 1]/u*0 + sqrt(x*(6 - x)*y*(2 - y))*0 + piecewise(k, x > 0, 1)*0 + u + 1\n"
                               "u = 1; k = 1/x; m := mean(u/u)";
    FOR_EACH_BACK_END(d)
    {
        for (int is_single = 0; is_single < 2; is_single++) {
            const wm_record *got = solve(d, "stencil",
                                         FIELDS(RULE(rule), SHAPE(3, 7), STEPS(12), MODE("constant"),
                                                {"dtype", wm_text(is_single ? "float32" : "float64")}));
            cr_assert(wm_array_get(&output(got, "grid")->array, 20) == 13 && last_total(got, "m") == 1, "%s", d->name);
        }
    }
}

Test(stencil, a_sent_grid_is_not_written_to)
{
    const double *cells = noise(40, 1), *copy = copy_of(cells, 40);
    const wm_record *got =
        solve(cpu(), "stencil", FIELDS(RULE("next u = -u"), {"grid", vector(cells, 40)}, STEPS(101)));
    for (int i = 0; i < 40; i++)
        cr_assert(cells[i] == copy[i] && reals(got, "grid")[i] == -cells[i]);
}

Test(stencil, every_kind_of_rule_resumes_to_the_same_bytes)
{
    static const char starts[] = "v = uniform(0, 1); k = 0.1 + x/100; w := u/max(u); mass := sum(u*v)";
    const struct wm_entry grid = {"grid", matrix(noise(45, 1), 5, 9)}, outputs = OUTPUTS("u,w,k");
    const struct wm_entry next = RULE(formatted("next u = v[1, 0] + k*(step %% 3); next v = u[0, -1]/2; %s", starts));
    const struct wm_entry slopes =
        RULE(formatted("u' = k*laplacian(u) + (time > 0.3) + exp(-(x - 9*time)^2); v' = u > 1; %s", starts));
    FOR_EACH_DEVICE (d) {
        const int every = d->stream ? 5 : 1;
        assert_resumes(d, "stencil", FIELDS(next, grid, outputs, STEPS(d->stream ? 20 : 200)), 1, 2);
        assert_resumes(d, "stencil", FIELDS(next, grid, outputs, STEPS(9), FRAMES(7), IN_FLOAT32), 1, 6);
        assert_resumes(d, "stencil", FIELDS(slopes, grid, outputs, DT(0.125), T_END(1), FRAMES(5)), 1, 4);
        if (d->stream || d == devices())
            assert_resumes(d, "stencil",
                           FIELDS(slopes, grid, outputs, T_END(0.4), FRAMES(3), TOLERANCE(1e-2), IN_FLOAT32), every, 6);
    }
}
