#include "tests/support/solve.h"

#include <float.h>
#include <math.h>
#include <string.h>

TestSuite(resample, .timeout = 300);

static const char *const methods[] = {"nearest", "linear", "area"};
enum { NEAREST, LINEAR, AREA, METHODS };

/* The reference: what source cell `j` of `from` gives to output cell `i` of `to`. */
static double weight(int method, int from, int to, int i, int j)
{
    const double scale = (double)from / to;
    if (method == NEAREST)
        return j == (2LL * i + 1) * from / (2LL * to);
    if (method == LINEAR)
        return fmax(1 - fabs(fmin(fmax((i + 0.5) * scale - 0.5, 0), from - 1) - j), 0);
    return fmax(fmin((i + 1) * scale, j + 1) - fmax(i * scale, j), 0) / scale;
}

/* Resizes the columns of `cells`, and transposes them. */
static double *resized(const double *cells, int method, int from, int to, int columns)
{
    double *out = zeros((size_t)to * (size_t)columns);
    for (int i = 0; i < to; i++)
        for (int j = (int)WM_MAX((int64_t)i * from / to - 1, 0); j < WM_MIN((i + 1LL) * from / to + 2, from); j++)
            for (int x = 0; x < columns; x++)
                out[x * to + i] += weight(method, from, to, i, j) * cells[j * columns + x];
    return out;
}

static void assert_result(const struct wm_entry *fields, wm_array expected, double tolerance)
{
    const wm_array *first = NULL;
    FOR_EACH_DEVICE (d) {
        const wm_array *result = &output(solve(d, "resample", fields), "grid")->array;
        cr_assert(result->dtype == expected.dtype && wm_array_same_shape(result, &expected), "%s",
                  wm_array_shape_phrase(result).text);
        cr_assert_leq(worst_error(result, expected.data), tolerance, "%s, to %s", d->name,
                      wm_array_shape_phrase(result).text);
        first = first ? first : result;
        cr_assert(d->stream || memcmp(first->data, result->data, wm_array_bytes(result)) == 0, "%s has other bits",
                  d->name);
    }
}

Test(resample, resizing_matches_each_methods_weights)
{
    static const int sizes[][4] = {{1, 1, 3, 5},    {9, 14, 1, 1},    {13, 33, 13, 33},   {67, 101, 29, 7},
                                   {50, 7, 3, 131}, {2, 126, 49, 23}, {3, 9001, 2, 4500}, {2, 3000, 5, 4301},
                                   {5, 9001, 2, 2}, {700, 3, 9, 3}};
    for (size_t i = 0; i < 2 * METHODS * WM_COUNT(sizes); i++) {
        const int *s = sizes[i / 2 / METHODS], method = (int)(i / 2 % METHODS);
        const wm_dtype dtype = i % 2 ? WM_FLOAT32 : WM_FLOAT64;
        const wm_value grid =
            with_dtype(matrix(noise((size_t)s[0] * (size_t)s[1], i), (size_t)s[0], (size_t)s[1]), dtype);
        double *expected = resized(resized(with_dtype(grid, WM_FLOAT64).array.data, method, s[0], s[2], s[1]), method,
                                   s[1], s[3], s[2]);
        assert_result(FIELDS({"grid", grid}, {"rows", wm_integer(s[2])}, {"columns", wm_integer(s[3])},
                             {"method", wm_text(methods[method])}),
                      (wm_array){dtype, 2, {(size_t)s[2], (size_t)s[3]}, expected},
                      method == NEAREST ? 0
                      : i % 2           ? 1e-7
                                        : 1e-11);
    }
}

static double *disc_of(const double *cells, int n, int m, int rows, int columns, double fill)
{
    double *out = zeros((size_t)rows * (size_t)columns);
    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < columns; j++) {
            const double y = i - (rows - 1) / 2.0, x = j - (columns - 1) / 2.0, radius = WM_MIN(rows, columns) / 2.0;
            const double row = fmod(atan2(y, x) / (2 * M_PI) + 1, 1) * n,
                         column = fmin(hypot(x, y) * m / radius, m - 1);
            double *value = &out[i * columns + j];
            for (int p = (int)row; p <= (int)row + 1; p++)
                for (int q = (int)column; q <= WM_MIN((int)column + 1, m - 1); q++)
                    *value += (1 - fabs(row - p)) * (1 - fabs(column - q)) * cells[p % n * m + q];
            *value = x * x + y * y > radius * radius ? fill : *value;
        }
    }
    return out;
}

Test(resample, discs_match_their_formula)
{
    static const int sizes[][4] = {{1, 1, 1, 1},        {4, 1, 3, 3},      {1, 5, 6, 9},       {7, 2, 5, 8},
                                   {361, 41, 141, 141}, {90, 33, 200, 70}, {5003, 3, 67, 200}, {12, 30, 250, 250}};
    for (size_t i = 0; i < 2 * WM_COUNT(sizes); i++) {
        const int *s = sizes[i / 2];
        const wm_dtype dtype = i % 2 ? WM_FLOAT32 : WM_FLOAT64;
        const double *cells = noise((size_t)s[0] * (size_t)s[1], i);
        assert_result(FIELDS({"grid", with_dtype(matrix(cells, (size_t)s[0], (size_t)s[1]), dtype)},
                             {"mapping", wm_text("disc")}, {"rows", wm_integer(s[2])}, {"columns", wm_integer(s[3])},
                             {"fill", wm_real(-7)}),
                      (wm_array){dtype, 2, {(size_t)s[2], (size_t)s[3]}, disc_of(cells, s[0], s[1], s[2], s[3], -7)},
                      i % 2 ? 1e-6 : 1e-11);
    }
}

/* Maps often mark missing cells with the lowest value of their type. */
Test(resample, the_ends_of_the_range_do_not_overflow)
{
    for (int i = 0; i < 4; i++) {
        const wm_dtype dtype = i % 2 ? WM_FLOAT32 : WM_FLOAT64;
        const double largest = i % 2 ? FLT_MAX : DBL_MAX;
        double *cells = noise(21 * 30, 1), *small = zeros(21 * 30);
        for (int k = 0; k < 21 * 30; k++)
            cells[k] = largest * (small[k] = cells[k] < 0.8 ? -1 : 2 * cells[k] - 1);
        double *expected =
            i < 2 ? resized(resized(small, AREA, 21, 17, 30), AREA, 30, 17, 17) : disc_of(small, 21, 30, 17, 17, 0);
        for (int k = 0; k < 17 * 17; k++)
            expected[k] = largest * fmax(expected[k], -1);
        assert_result(FIELDS({"grid", with_dtype(matrix(cells, 21, 30), dtype)}, {"rows", wm_integer(17)},
                             {"columns", wm_integer(17)}, {"mapping", wm_text(i < 2 ? "resize" : "disc")},
                             {"method", wm_text(i < 2 ? "area" : "linear")}),
                      (wm_array){dtype, 2, {17, 17}, expected}, largest * (i % 2 ? 1e-6 : 1e-11));
    }
}

Test(resample, sizes_left_out_and_bad_input)
{
    const wm_value grid = matrix(zeros(40), 4, 10), disc = wm_text("disc");
    assert_result(FIELDS({"grid", grid}, {"rows", wm_integer(1)}), matrix(zeros(3), 1, 3).array, 0);
    assert_result(FIELDS({"grid", grid}, {"columns", wm_integer(1)}), matrix(zeros(1), 1, 1).array, 0);
    assert_result(FIELDS({"grid", grid}, {"mapping", disc}), matrix(zeros(400), 20, 20).array, 0);
    assert_result(FIELDS({"grid", grid}, {"mapping", disc}, {"columns", wm_integer(7)}), matrix(zeros(49), 7, 7).array,
                  0);

    assert_fails(cpu(), "resample", FIELDS({"grid", grid}), WM_INVALID_INPUT, "rows", "unless columns is given");
    assert_fails(cpu(), "resample", FIELDS({"grid", matrix(zeros(1), 0, 3)}, {"mapping", disc}), WM_INVALID_INPUT,
                 "grid", "is empty");
    assert_fails(cpu(), "resample", FIELDS({"grid", grid}, {"mapping", disc}, {"method", wm_text("area")}),
                 WM_INVALID_INPUT, "method", "must be linear");
    assert_fails(cpu(), "resample",
                 FIELDS({"grid", with_dtype(grid, WM_FLOAT32)}, {"mapping", disc}, {"fill", wm_real(1e39)}),
                 WM_INVALID_INPUT, "fill", "float32 cannot hold");
    assert_fails(cpu(), "resample", FIELDS({"grid", matrix(zeros(1000), 1, 1000)}, {"rows", wm_integer(1 << 20)}),
                 WM_EXCEEDS_LIMIT, "columns", "would be 1048576000");
}
