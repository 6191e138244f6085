#include "tests/support/solve.h"

#include <math.h>

TestSuite(poisson, .timeout = 300);

typedef struct {
    size_t rows, columns;
    double *grid, *source, *fixed;
    double spacing;
} plate;

static plate random_plate(size_t rows, size_t columns, bool with_source, bool with_fixed)
{
    const size_t cells = rows * columns;
    const plate p = {
        rows, columns, noise(cells, 1), with_source ? noise(cells, 2) : NULL, with_fixed ? noise(cells, 3) : NULL, 0.7};
    for (size_t i = 0; with_fixed && i < cells; i++)
        p.fixed[i] = p.fixed[i] > 0.9 ? 255 : 0;
    return p;
}

static bool is_free(const plate *p, size_t i)
{
    const size_t row = i / p->columns, column = i % p->columns;
    return row > 0 && row < p->rows - 1 && column > 0 && column < p->columns - 1 && !(p->fixed && p->fixed[i] != 0);
}

static double inflow(const plate *p, const double *u, size_t i)
{
    return u[i - p->columns] + u[i + p->columns] + u[i - 1] + u[i + 1] +
           (p->source ? p->spacing * p->spacing * p->source[i] : 0);
}

static double *relaxed(const plate *p, const double *from, int iterations)
{
    const size_t cells = p->rows * p->columns;
    double *u[2] = {copy_of(from, cells), copy_of(from, cells)};
    for (int k = 0; k < iterations; k++)
        for (size_t i = 0; i < cells; i++)
            if (is_free(p, i))
                u[(k + 1) % 2][i] = 0.25 * inflow(p, u[k % 2], i);
    return u[iterations % 2];
}

static long double norm(const plate *p, const double *u)
{
    long double sum = 0;
    for (size_t i = 0; i < p->rows * p->columns; i++) {
        const long double r = is_free(p, i) ? inflow(p, u, i) - 4 * u[i] : 0;
        sum += r * r;
    }
    return sqrtl(sum);
}

static double residual(const plate *p, const double *u)
{
    double *blank = copy_of(p->grid, p->rows * p->columns);
    for (size_t i = 0; i < p->rows * p->columns; i++)
        blank[i] = is_free(p, i) ? 0 : blank[i];
    return (double)(norm(p, u) / (norm(p, blank) > 0 ? norm(p, blank) : norm(p, p->grid)));
}

static const wm_record *run(const device *on, const plate *p, int max_iterations, double tolerance)
{
    return solve(on, "poisson",
                 FIELDS({"grid", matrix(p->grid, p->rows, p->columns)},
                        {"source", matrix(p->source, p->rows, p->columns)},
                        {"fixed", matrix(p->fixed, p->rows, p->columns)}, {"spacing", wm_real(p->spacing)},
                        {"method", wm_text("jacobi")}, {"max_iterations", wm_integer(max_iterations)},
                        {"tolerance", wm_real(tolerance)}));
}

static void assert_result(const device *on, const plate *p, const wm_record *got, const double *expected,
                          int iterations)
{
    const double *grid = reals(got, "grid");
    size_t i = 0;
    while (i < p->rows * p->columns && grid[i] == expected[i])
        i++;
    cr_assert_eq(i, p->rows * p->columns, "%s, %zu by %zu, %d iterations: cell %zu differs", on->name, p->rows,
                 p->columns, iterations, i);
    cr_assert_eq(output(got, "iterations")->integer, iterations, "%s", on->name);
    const double wanted = residual(p, expected);
    cr_assert_leq(fabs(output(got, "residual")->real - wanted), 1e-12 * wanted, "%s, %zu by %zu", on->name, p->rows,
                  p->columns);
}

static void assert_is_the_plain_loop(const plate *p, int iterations)
{
    const double *expected = relaxed(p, p->grid, iterations);
    FOR_EACH_DEVICE (d)
        assert_result(d, p, run(d, p, iterations, 0), expected, iterations);
}

Test(poisson, every_device_gives_the_plain_loops_bits_at_awkward_sizes)
{
    static const size_t shapes[][2] = {{3, 3},   {3, 70},  {70, 3},    {4, 5},   {31, 33},
                                       {64, 64}, {65, 65}, {109, 108}, {7, 1043}};
    for (size_t s = 0; s < WM_COUNT(shapes); s++) {
        for (int parts = 0; parts < 4; parts++) {
            const plate p = random_plate(shapes[s][0], shapes[s][1], parts & 1, parts & 2);
            assert_is_the_plain_loop(&p, 23);
        }
    }
}

Test(poisson, it_stops_on_any_count)
{
    static const int counts[] = {0, 1, 2, 9, 10, 11, 19, 20, 21, 99, 100, 101, 203};
    const plate p = random_plate(21, 77, true, true);
    for (size_t c = 0; c < WM_COUNT(counts); c++)
        assert_is_the_plain_loop(&p, counts[c]);
}

Test(poisson, a_grid_of_many_tiles_bands_and_staging_buffers)
{
    const plate plain = random_plate(701, 751, false, false), forced = random_plate(300, 401, true, true);
    assert_is_the_plain_loop(&plain, 12);
    assert_is_the_plain_loop(&forced, 21);
}

Test(poisson, the_residual_has_the_same_bits_on_any_cpu)
{
    const plate p = random_plate(400, 600, true, false);
    const double expected = output(run(cpu(), &p, 30, 0), "residual")->real;
    FOR_EACH_DEVICE (d)
        if (!d->stream)
            cr_assert_eq(output(run(d, &p, 30, 0), "residual")->real, expected, "%s", d->name);
}

static void assert_stops_at_the_first_passing_hundredth(const plate *p, double tolerance)
{
    const double *u = p->grid;
    int iterations = 0;
    for (; residual(p, u) > tolerance; iterations += 100)
        u = relaxed(p, u, 100);
    cr_assert_gt(iterations, 0);
    FOR_EACH_DEVICE (d) {
        const wm_record *got = run(d, p, 100000, tolerance);
        assert_result(d, p, got, u, iterations);
        cr_assert(output(got, "converged")->boolean);
    }
}

Test(poisson, the_tolerance_means_the_same_at_any_magnitude)
{
    static const double factors[] = {1, 1e-290, 1e-100, 1e100, 1e290};
    for (size_t f = 0; f < WM_COUNT(factors); f++) {
        const plate p = random_plate(9, 70, false, false);
        for (size_t i = 0; i < p.rows * p.columns; i++)
            p.grid[i] *= factors[f];
        assert_stops_at_the_first_passing_hundredth(&p, 1e-6);
    }
}

Test(poisson, a_guess_too_wild_to_square_is_still_relaxed)
{
    const plate p = random_plate(4, 5, false, false);
    p.grid[6] = 1e200;
    assert_stops_at_the_first_passing_hundredth(&p, 1e-6);
}

Test(poisson, a_sine_mode_decays_at_the_textbook_rate)
{
    const plate p = {20, 31, zeros((size_t)20 * 31), .spacing = 1};
    for (size_t row = 1; row < 19; row++)
        for (size_t column = 1; column < 30; column++)
            p.grid[row * 31 + column] = sin(M_PI * (double)row / 19) * sin(M_PI * (double)column / 30);
    const double factor = pow((cos(M_PI / 19) + cos(M_PI / 30)) / 2, 150);
    FOR_EACH_DEVICE (d)
        cr_assert_float_eq(output(run(d, &p, 150, 1e-8), "residual")->real / factor, 1, 1e-9, "%s", d->name);
}

Test(poisson, subnormal_numbers_are_kept)
{
    const plate p = {50, 41, zeros((size_t)50 * 41), .spacing = 1};
    for (size_t column = 0; column < 41; column++)
        p.grid[column] = 1e-300;
    cr_assert_eq(fpclassify(relaxed(&p, p.grid, 40)[30 * 41 + 20]), FP_SUBNORMAL);
    assert_is_the_plain_loop(&p, 40);
}

Test(poisson, a_solved_grid_comes_back_at_once_and_an_overflow_fails)
{
    const double flat[9] = {2, 2, 2, 2, 2, 2, 2, 2, 2}, huge[9] = {0, 1.5e308, 0, 1.5e308, 0, 1, 0, 1, 0};
    for (int jacobi = 0; jacobi < 2; jacobi++) {
        const struct wm_entry method = {"method", wm_text(jacobi ? "jacobi" : "multigrid")};
        FOR_EACH_DEVICE (d) {
            const wm_record *got = solve(d, "poisson", FIELDS({"grid", matrix(flat, 3, 3)}, method));
            cr_assert(output(got, "iterations")->integer == 0 && output(got, "converged")->boolean);
            cr_assert_arr_eq(reals(got, "grid"), flat, sizeof flat);
            assert_fails(d, "poisson", FIELDS({"grid", matrix(huge, 3, 3)}, method), WM_DIVERGED, "", "overflowed");
        }
    }
}

Test(poisson, bad_input_names_its_field)
{
    const wm_value square = matrix(zeros(9), 3, 3), wide = matrix(zeros(12), 3, 4);
    assert_fails(cpu(), "poisson", FIELDS({"fixed", square}), WM_INVALID_INPUT, "grid", "required");
    assert_fails(cpu(), "poisson", FIELDS({"source", matrix(zeros(6), 2, 3)}), WM_INVALID_INPUT, "source", "2 by 3");
    assert_fails(cpu(), "poisson", FIELDS({"grid", square}, {"fixed", wide}), WM_INVALID_INPUT, "fixed", "3 by 4");
    assert_fails(cpu(), "poisson", FIELDS({"source", square}, {"spacing", wm_real(1e200)}), WM_INVALID_INPUT, "spacing",
                 "overflows");
    assert_fails(cpu(), "poisson", FIELDS({"source", square}, {"spacing", wm_real(1e-200)}), WM_INVALID_INPUT,
                 "spacing", "underflows");
    assert_fails(cpu(), "poisson",
                 FIELDS({"grid", square}, {"insulated", wm_text("top")}, {"method", wm_text("jacobi")}),
                 WM_INVALID_INPUT, "insulated", "multigrid");
    assert_fails(cpu(), "poisson", FIELDS({"grid", square}, {"insulated", wm_text("top, north")}), WM_INVALID_INPUT,
                 "insulated", "north");
    assert_fails(cpu(), "poisson",
                 FIELDS({"grid", square}, {"fixed", square}, {"insulated", wm_text("top,bottom,left,right")}),
                 WM_INVALID_INPUT, "insulated", "hold one cell");
}
