/* Pictures of lines with names and bands. */
#include "tests/support/pixels.h"
#include "tests/support/solve.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

TestSuite(named_lines, .timeout = 120);

static const wm_colour FIRST = {31, 119, 180}, SECOND = {255, 127, 14}, INK = {34, 34, 34}, WHITE = {255, 255, 255};

static wm_picture lines_of(double *values, size_t rows, size_t columns, const double *x)
{
    const char **names = (const char **)zeros(rows);
    for (size_t row = 0; row < rows; row++)
        names[row] = row % 7 == 3 ? "concentration(phosphorylated_MAP_kinase_kinase_in_the_nucleus)" : "S_1";
    return (wm_picture){WM_PICTURE_LINES,
                        "values",
                        {WM_FLOAT64, 2, {rows, columns}, values},
                        {"time"},
                        {"value"},
                        x,
                        .line_labels = {names, rows}};
}

Test(named_lines, lines_of_like_size_share_a_panel_with_the_legend_beside_it)
{
    const wm_canvas canvas = draw(lines_of((double[]){0, 2, 1, 0}, 2, 2, NULL));
    const wm_canvas_box beside = {find_plot(&canvas).right, 0, canvas.width, canvas.height};
    cr_assert_float_eq(height_of(&canvas, FIRST), 2 * height_of(&canvas, SECOND), 12);
    cr_assert_gt(find(&canvas, FIRST, beside).bottom, 0);
    cr_assert_gt(find(&canvas, SECOND, beside).bottom, find(&canvas, FIRST, beside).bottom);
}

Test(named_lines, no_line_lies_flat_however_many_sizes_there_are)
{
    for (size_t rows = 2; rows <= 10; rows++) {
        double *values = zeros(2 * rows);
        for (size_t row = 0; row < rows; row++)
            values[2 * row + 1] = -(1 + (double)row / 2) * pow(1e12, (double)row - 5);
        const wm_canvas canvas = draw(lines_of(values, rows, 2, NULL));
        cr_assert(height_of(&canvas, FIRST) > 12 && height_of(&canvas, SECOND) > 12, "%zu lines", rows);
    }
}

/* How far along the plot the one peak of a line is. */
static double peak_share(const double x[6])
{
    const wm_canvas canvas = draw(lines_of((double[]){0, 0, 0, 1, 0, 0}, 1, 6, x));
    wm_canvas_box plot = find_plot(&canvas);
    plot.bottom = find(&canvas, FIRST, plot).top + 1;
    return (double)(find(&canvas, FIRST, plot).left - plot.left) / (plot.right - plot.left);
}

Test(named_lines, only_times_that_rise_by_ratios_get_a_logarithmic_axis)
{
    cr_expect_float_eq(peak_share((double[]){1e-3, 1e-2, 0.1, 1, 10, 100}), 0.6, 0.02);
    cr_expect_float_eq(peak_share((double[]){0, 1e-2, 0.1, 1, 10, 100}), 0.54, 0.02);
    cr_expect_float_eq(peak_share((double[]){0, 1e-9, 1, 2, 3, 4}), 0.5, 0.02);
    cr_expect_float_eq(peak_share((double[]){-100, 0.1, 1, 10, 10, 120}), 0.5, 0.02);
}

Test(named_lines, bands_are_tinted_and_inside_the_axes)
{
    wm_picture picture = lines_of((double[]){0, 0}, 1, 2, NULL);
    picture.bands = (double[]){-8, -8, -1, -1, 1, 1, 4, 4};
    const wm_canvas canvas = draw(picture);
    const wm_canvas_box plot = find_plot(&canvas);
    const wm_colour pale = wm_colour_mix(WHITE, FIRST, 0.17);
    const wm_canvas_box outer = find(&canvas, pale, plot),
                        inner = find(&canvas, wm_colour_mix(pale, FIRST, 0.17), plot);
    cr_assert(outer.top > plot.top && outer.bottom < plot.bottom);
    cr_assert_float_eq(outer.bottom - outer.top, 6 * (inner.bottom - inner.top), 8);
    cr_assert_float_eq(inner.top - outer.top, (outer.bottom - outer.top) / 4.0, 3);
    cr_assert_gt(find(&canvas, wm_colour_mix(WHITE, INK, 0.17),
                      (wm_canvas_box){0, plot.bottom + 60, canvas.width, canvas.height})
                     .bottom,
                 0);
}

Test(named_lines, hundreds_of_lines_make_a_picture_of_ordinary_size_with_dashes)
{
    enum { ROWS = 300, COLUMNS = 50 };
    double *values = zeros((size_t)ROWS * COLUMNS);
    for (size_t row = 0; row < ROWS; row++)
        for (size_t column = 0; column < COLUMNS; column++)
            values[row * COLUMNS + column] = row == 10 ? 200 : 100 - (double)row;
    const wm_canvas canvas = draw(lines_of(values, ROWS, COLUMNS, NULL));
    const wm_canvas_box line = find(&canvas, FIRST, find_plot(&canvas));
    int dashes = 0;
    for (int x = line.left; x < line.right; x++)
        dashes += is(&canvas, x, line.top, FIRST) && !is(&canvas, x + 1, line.top, FIRST);
    cr_assert_gt(dashes, 40);
    cr_assert(canvas.width < 2000 && canvas.height < 800);
}

Test(named_lines, one_time_repeated_times_and_extreme_values_are_drawn)
{
    double values[][3] = {{0, 0, 0}, {1, 2, 3}, {-DBL_MAX, 0, DBL_MAX}, {0, DBL_TRUE_MIN, 0}}, bands[12];
    const double times[][3] = {{0, 0, 0}, {5, 5, 6}, {DBL_TRUE_MIN, 1, DBL_MAX}, {1e-300, 1, 1e300}};
    for (size_t i = 0; i < 48; i++) {
        wm_picture picture = lines_of(values[i % 4], 1, i / 16 + 1, times[i / 4 % 4]);
        for (size_t at = 0; at < WM_COUNT(bands); at++)
            bands[at] = values[i % 4][at % (i / 16 + 1)];
        picture.bands = bands;
        const wm_canvas canvas = draw(picture);
        const wm_canvas_box before_legend = {0, 0, 840, canvas.height};
        cr_assert_gt(find(&canvas, FIRST, before_legend).bottom, 0, "case %zu", i);
    }
}
