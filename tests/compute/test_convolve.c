#include "tests/support/solve.h"

#include <math.h>
#include <string.h>

TestSuite(convolve, .timeout = 300);

static const char *const modes[] = {"reflect", "mirror", "nearest", "wrap", "constant"};
enum { REFLECT, MIRROR, NEAREST, WRAP, CONSTANT, MODES };

static const double OUTSIDE = 0.75;

typedef struct {
    int rows, columns;
    double *cells;
} plain;

static plain random_plain(int rows, int columns, uint64_t seed)
{
    return (plain){rows, columns, noise((size_t)rows * (size_t)columns, seed)};
}

static wm_value value_of(plain p)
{
    return matrix(p.cells, (size_t)p.rows, (size_t)p.columns);
}

/* Walks back into the grid a reflection or a period at a time; -1 for the constant. */
static int inside(int mode, int side, int at)
{
    while (at < 0 || at >= side) {
        if (mode == CONSTANT)
            return -1;
        if (mode == NEAREST || side == 1)
            at = at < 0 ? 0 : side - 1;
        else if (mode == WRAP)
            at += at < 0 ? side : -side;
        else
            at = at < 0 ? -at - (mode == REFLECT) : 2 * side - 2 - at + (mode == REFLECT);
    }
    return at;
}

/* The reference: the formula as it is written. */
static plain convolved(plain in, plain kernel, int mode)
{
    const plain out = {in.rows, in.columns, zeros((size_t)in.rows * (size_t)in.columns)};
    for (int i = 0; i < in.rows * in.columns; i++) {
        long double sum = 0;
        for (int k = 0; k < kernel.rows * kernel.columns; k++) {
            const int y = inside(mode, in.rows, i / in.columns + kernel.rows / 2 - k / kernel.columns);
            const int x = inside(mode, in.columns, i % in.columns + kernel.columns / 2 - k % kernel.columns);
            sum += (long double)kernel.cells[k] * (y < 0 || x < 0 ? OUTSIDE : in.cells[y * in.columns + x]);
        }
        out.cells[i] = (double)sum;
    }
    return out;
}

/* The kernel's sizes are made to add up to 1, and the grid's are below 1. */
static void assert_convolves(plain grid, plain kernel, int mode, int steps, wm_dtype dtype)
{
    double size = 0;
    for (int k = 0; k < kernel.rows * kernel.columns; k++)
        size += fabs(kernel.cells[k]);
    for (int k = 0; size > 0 && k < kernel.rows * kernel.columns; k++)
        kernel.cells[k] /= size;
    plain expected = grid;
    for (int step = 0; step < steps; step++)
        expected = convolved(expected, kernel, mode);

    const wm_array *first = NULL;
    FOR_EACH_DEVICE (d) {
        const wm_array *result = &output(solve(d, "convolve",
                                               FIELDS({"grid", with_dtype(value_of(grid), dtype)},
                                                      {"kernel", value_of(kernel)}, {"mode", wm_text(modes[mode])},
                                                      {"cval", wm_real(OUTSIDE)}, {"steps", wm_integer(steps)})),
                                         "grid")
                                      ->array;
        cr_assert(result->dtype == dtype && (int)result->shape[0] == grid.rows &&
                  (int)result->shape[1] == grid.columns);
        cr_assert_leq(worst_error(result, expected.cells), steps * (dtype == WM_FLOAT32 ? 1e-5 : 1e-13),
                      "%s, %s, %d by %d with %d by %d", d->name, modes[mode], grid.rows, grid.columns, kernel.rows,
                      kernel.columns);
        first = first ? first : result;
        cr_assert(d->stream || memcmp(first->data, result->data, wm_array_bytes(result)) == 0, "%s has other bits",
                  d->name);
    }
}

Test(convolve, every_edge_rule_applies_at_every_step)
{
    static const int grids[][2] = {{1, 1}, {1, 37}, {41, 1}, {2, 3}, {19, 70}};
    static const int kernels[][2] = {{1, 1}, {2, 2}, {3, 3}, {5, 4}, {7, 2}, {1, 12}};
    for (int i = 0; i < MODES * (int)(WM_COUNT(grids) * WM_COUNT(kernels)); i++) {
        const int *g = grids[i / MODES % WM_COUNT(grids)], *k = kernels[i / MODES / WM_COUNT(grids)];
        assert_convolves(random_plain(g[0], g[1], 1), random_plain(k[0], k[1], 2), i % MODES, 3,
                         i % 3 ? WM_FLOAT64 : WM_FLOAT32);
    }
}

/* A kernel that mostly shifts keeps the noise rough, so a stale halo would show even after many steps. */
Test(convolve, passes_of_many_steps_cross_tiles)
{
    for (int mode = 0; mode < MODES; mode++) {
        const plain nine = random_plain(3, 3, 3), five = random_plain(5, 5, 4);
        nine.cells[mode % 2 ? 0 : 8] = five.cells[mode % 2 ? 20 : 4] = 100;
        assert_convolves(random_plain(101, 83, 5), nine, mode, 43, WM_FLOAT64);
        assert_convolves(random_plain(7, 1150, 6), nine, mode, 23, mode % 2 ? WM_FLOAT32 : WM_FLOAT64);
        assert_convolves(random_plain(270, 9, 7), five, mode, 11, mode % 2 ? WM_FLOAT64 : WM_FLOAT32);
    }
    assert_convolves(random_plain(100, 570, 8), random_plain(6, 7, 9), WRAP, 3, WM_FLOAT64);
}

Test(convolve, a_lone_tile_takes_more_steps_than_a_pass)
{
    const plain grid = random_plain(5, 7, 1), shift = {1, 3, (double[]){0, 0, 1}};
    FOR_EACH_DEVICE (d) {
        const double *moved = reals(solve(d, "convolve",
                                          FIELDS({"grid", value_of(grid)}, {"kernel", value_of(shift)},
                                                 {"mode", wm_text("wrap")}, {"steps", wm_integer(7 * 150 + 2)})),
                                    "grid");
        for (int i = 0; i < 35; i++)
            cr_assert_eq(moved[i / 7 * 7 + (i + 2) % 7], grid.cells[i], "%s", d->name);
    }
}

Test(convolve, separable_sparse_and_empty_kernels)
{
    for (int i = 0; i < 2 * MODES; i++) {
        const plain column = random_plain(9, 1, 1), row = random_plain(1, 6, 2), kernel = random_plain(9, 6, 3);
        for (int k = 0; k < 54; k++)
            kernel.cells[k] = (column.cells[k / 6] - 0.2) * (row.cells[k % 6] - 0.3) + (i % 2 && k == 17 ? 1e-9 : 0);
        assert_convolves(random_plain(100, 75, 4), kernel, i / 2, 2, WM_FLOAT64);
    }
    const plain sparse = random_plain(11, 9, 5);
    for (int k = 0; k < 99; k++)
        sparse.cells[k] *= sparse.cells[k] > 0.4;
    assert_convolves(random_plain(40, 80, 6), sparse, MIRROR, 2, WM_FLOAT32);
    assert_convolves(random_plain(4, 5, 7), (plain){3, 3, zeros(9)}, CONSTANT, 2, WM_FLOAT64);
}

/* Equal terms round the same way every time, which a single running sum of them would show. */
/* On a GPU such a kernel is cut into patches, and each tile loads a window for each patch. */
Test(convolve, a_wide_and_tall_kernel_crosses_tiles)
{
    for (int mode = 0; mode < MODES; mode++)
        assert_convolves(random_plain(71, 67, 8), random_plain(mode % 2 ? 19 : 3, 18, 9), mode, 2,
                         mode == WRAP ? WM_FLOAT32 : WM_FLOAT64);
}

Test(convolve, the_largest_kernel_keeps_the_promised_error)
{
    const plain grid = random_plain(2, 3, 1), kernel = random_plain(63, 63, 2);
    for (int mode = 0; mode < MODES; mode++)
        assert_convolves(grid, kernel, mode, 1, WM_FLOAT64);
    for (int k = 0; k < 63 * 63; k++)
        kernel.cells[k] = 1 + (k == 0);
    assert_convolves((plain){1, 1, (double[]){0.9}}, kernel, WRAP, 1, WM_FLOAT32);
}

Test(convolve, a_float32_grid_takes_weights_beyond_float32)
{
    const wm_value grid = with_dtype(matrix((const double[]){0x1p100, 0x1p90}, 1, 2), WM_FLOAT32);
    FOR_EACH_DEVICE (d) {
        const wm_array *result =
            &output(solve(d, "convolve", FIELDS({"grid", grid}, {"kernel", matrix((const double[]){0x1p-180}, 1, 1)})),
                    "grid")
                 ->array;
        cr_assert(result->dtype == WM_FLOAT32 && worst_error(result, (const double[]){0x1p-80, 0x1p-90}) == 0);
    }
}

Test(convolve, overflow_ends_the_run_early_and_bad_input_names_its_field)
{
    const wm_value grid = matrix((const double[]){1, 2}, 1, 2), steps = wm_integer(10000000);
    const double *large = (const double[]){1e10, 0, 0, 0, 0, 0, 0};
    FOR_EACH_DEVICE (d) {
        assert_fails(d, "convolve", FIELDS({"grid", grid}, {"kernel", matrix(large, 1, 1)}, {"steps", steps}),
                     WM_DIVERGED, "", "overflowed float64");
        assert_fails(d, "convolve",
                     FIELDS({"grid", with_dtype(grid, WM_FLOAT32)}, {"kernel", matrix(large, 1, 7)}, {"steps", steps}),
                     WM_DIVERGED, "", "overflowed float32");
    }
    assert_fails(cpu(), "convolve", FIELDS({"grid", matrix(large, 1, 0)}), WM_INVALID_INPUT, "grid", "is empty");
    assert_fails(cpu(), "convolve", FIELDS({"grid", grid}, {"kernel", matrix(zeros(64), 1, 64)}), WM_INVALID_INPUT,
                 "kernel", "sides from 1 to 63, not 1 by 64");
    for (size_t at = 0; at < 3; at++) {
        double cells[3] = {0};
        cells[at] = INFINITY;
        assert_fails(cpu(), "convolve", FIELDS({"grid", with_dtype(matrix(cells, 1, 3), WM_FLOAT32)}), WM_INVALID_INPUT,
                     "grid", "is infinite");
    }
}

/* The mean of equal values is that value. The second grid's products are all subnormal. */
Test(convolve, one_step_of_a_large_kernel_keeps_a_grid_of_tiny_values)
{
    static const double values[] = {1e-20, 1e-37};
    for (size_t i = 0; i < WM_COUNT(values); i++) {
        const plain grid = {9, 9, zeros(81)}, mean = {7, 7, zeros(49)};
        for (int cell = 0; cell < 81; cell++) {
            grid.cells[cell] = values[i];
            mean.cells[cell % 49] = 1.0 / 49;
        }
        const struct wm_entry *fields =
            FIELDS({"grid", with_dtype(value_of(grid), WM_FLOAT32)}, {"kernel", value_of(mean)});
        FOR_EACH_DEVICE (d)
            cr_assert_float_eq(wm_array_get(&output(solve(d, "convolve", fields), "grid")->array, 40) / values[i], 1,
                               1e-5);
    }
}
