#include "tests/support/solve.h"

#include <stdlib.h>
#include <string.h>

TestSuite(mandelbrot, .timeout = 300);

typedef struct {
    double re, im, span;
    int rows, columns, limit;
} view;

/* The reference: the definition, with no shortcut. */
static uint32_t count_at(view v, int pixel)
{
    const int i = pixel / v.columns, j = pixel % v.columns;
    const double h = v.span / v.columns, a = v.re + (j - (v.columns - 1) / 2.0) * h,
                 b = v.im - (i - (v.rows - 1) / 2.0) * h;
    double x = 0, y = 0;
    for (int n = 1; n <= v.limit; n++) {
        const double next = (x * x - y * y) + a;
        y = 2 * (x * y) + b;
        x = next;
        if (x * x + y * y > 4)
            return (uint32_t)n;
    }
    return 0;
}

static const uint32_t *counts_of(const device *d, view v, const char *method)
{
    const wm_record *result =
        solve(d, "mandelbrot",
              FIELDS({"center_re", wm_real(v.re)}, {"center_im", wm_real(v.im)}, {"span", wm_real(v.span)},
                     {"rows", wm_integer(v.rows)}, {"columns", wm_integer(v.columns)},
                     {"max_iterations", wm_integer(v.limit)}, {"method", wm_text(method)}));
    const wm_array *counts = &output(result, "counts")->array;
    cr_assert(counts->dtype == WM_UINT32 && (int)counts->shape[0] == v.rows && (int)counts->shape[1] == v.columns);
    int64_t inside = 0;
    for (int i = 0; i < v.rows * v.columns; i++)
        inside += ((const uint32_t *)counts->data)[i] == 0;
    cr_assert_eq(output(result, "inside")->integer, inside);
    return counts->data;
}

Test(mandelbrot, exact_is_the_definition_and_subdivide_is_the_same_everywhere)
{
    static const view views[] = {
        {-0.5, 0, 3, 131, 197, 150},
        {-0.5, 0, 3, 66, 65, 13},
        {-0.1, 0.8, 0.7, 130, 71, 501},
        {-0.7, 0.3, 3, 1, 300, 100},
        {-0.7, 0, 0.01, 200, 1, 99},
        {0, 0.5, 2, 2, 3, 50},
        {0, 0, 6, 40, 40, 1},
        {0.3, 0.1, 700, 300, 300, 20},
        {0.25, 0, 0.002, 9, 33, 4000},
        {-2, 0, 1e-12, 21, 41, 300},
        {-1.9999, 0, 1e-3, 17, 70, 700},
        {-0.743643887037151, 0.13182590420533, 1e-9, 20, 27, 3100},
    };
    for (const view *v = views; v < views + WM_COUNT(views); v++) {
        const int pixels = v->rows * v->columns;
        uint32_t *expected = (uint32_t *)zeros((size_t)pixels);
        for (int i = 0; i < pixels; i++)
            expected[i] = count_at(*v, i);
        const uint32_t *filled = counts_of(cpu(), *v, "subdivide");
        int wrong = 0;
        for (int i = 0; i < pixels; i++)
            wrong += filled[i] != expected[i];
        cr_assert_leq(wrong, pixels / 2000, "view %td", v - views);
        FOR_EACH_DEVICE (d) {
            cr_assert_eq(memcmp(counts_of(d, *v, "exact"), expected, 4 * (size_t)pixels), 0, "%s, view %td", d->name,
                         v - views);
            cr_assert_eq(memcmp(counts_of(d, *v, "subdivide"), filled, 4 * (size_t)pixels), 0, "%s, view %td", d->name,
                         v - views);
        }
    }
}

/* The whole set lies within one rectangle here, whose border is all 1. */
Test(mandelbrot, a_border_round_the_origin_hides_nothing)
{
    const view v = {3, 5, 60, 60, 60, 30};
    FOR_EACH_DEVICE (d) {
        const uint32_t *counts = counts_of(d, v, "subdivide");
        for (int i = 0; i < 3600; i++)
            cr_assert_eq(counts[i], count_at(v, i), "%s", d->name);
    }
}

/* Boll found that -3/4 + it takes about pi / t. The middle of the period-3 bulb would take a billion but for its cycle.
 */
Test(mandelbrot, long_orbits_escape_on_time_or_are_seen_to_repeat)
{
    FOR_EACH_DEVICE (d) {
        cr_assert_leq(abs((int)*counts_of(d, (view){-0.75, 1e-5, 1, 1, 1, 400000}, "exact") - 314159), 2);
        cr_assert_eq(*counts_of(d, (view){-0.12, 0.75, 1, 1, 1, 1000000000}, "exact"), 0);
    }
    assert_fails(cpu(), "mandelbrot", FIELDS({"span", wm_real(9e-13)}), WM_INVALID_INPUT, "span",
                 "at least 9.09e-13 for 1024 columns");
}
