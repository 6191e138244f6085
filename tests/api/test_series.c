/* Pictures of measured points under a model's lines. */
#include "api/picture/font.h"
#include "tests/support/pixels.h"
#include "tests/support/solve.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

TestSuite(series, .timeout = 120);

/* The lines' colours, and those of their points. */
static const wm_colour FIRST = {31, 119, 180}, SECOND = {255, 127, 14};
static const wm_colour FIRST_PALE = {132, 180, 214}, SECOND_PALE = {255, 185, 122};

static const double ENDS[] = {0, 1}, MIDDLE[] = {0.5};

static wm_texts names_of(size_t count)
{
    const char **names = (const char **)zeros(count);
    for (size_t i = 0; i < count; i++)
        names[i] = i % 7 == 3 ? "5 \u00B5M of the peptide, seeded, at 37 \u00B0C and shaken" : "A1";
    return (wm_texts){names, count};
}

/* Each quantity of each curve has these points and this line. */
static wm_picture_series *grid_of(size_t curves, size_t quantities, wm_picture_points measured, wm_picture_points line)
{
    wm_picture_series *series = (wm_picture_series *)zeros(curves * quantities * sizeof *series / sizeof(double));
    for (size_t i = 0; i < curves * quantities; i++)
        series[i] = (wm_picture_series){i / quantities, i % quantities, measured, line};
    return series;
}

static wm_picture picture_of(const wm_picture_series *series, size_t curves, size_t quantities)
{
    return (wm_picture){WM_PICTURE_SERIES,
                        "fit",
                        .x = {"time"},
                        .y = {"value"},
                        .line_labels = names_of(quantities),
                        .series = series,
                        .series_count = curves * quantities,
                        .curve_labels = names_of(curves)};
}

static wm_canvas_point centre_of(wm_canvas_box box)
{
    return (wm_canvas_point){(box.left + box.right) / 2.0, (box.top + box.bottom) / 2.0};
}

/* Round the points of this colour. A lone pixel of it does not count, since the soft edge of a line may have one. */
static wm_canvas_box find_dots(const wm_canvas *canvas, wm_colour colour, wm_canvas_box within)
{
    wm_canvas_box box = {canvas->width, canvas->height, 0, 0};
    for (int y = within.top; y + 1 < within.bottom; y++)
        for (int x = within.left; x + 1 < within.right; x++)
            if (is(canvas, x, y, colour) && (is(canvas, x + 1, y, colour) || is(canvas, x, y + 1, colour)))
                box = (wm_canvas_box){WM_MIN(box.left, x), WM_MIN(box.top, y), WM_MAX(box.right, x + 2), y + 2};
    return box;
}

Test(series, a_point_lies_where_it_was_measured_and_under_the_line)
{
    const wm_picture_points line = {ENDS, ENDS, 2};
    for (int quarters = 1; quarters <= 3; quarters++) {
        const wm_picture_points measured = {MIDDLE, (double[]){quarters / 4.0}, 1};
        const wm_canvas canvas = draw(picture_of(grid_of(1, 1, measured, line), 1, 1));
        const wm_canvas_box plot = find_plot(&canvas), ends = find(&canvas, FIRST, plot);
        const wm_canvas_point dot = centre_of(find_dots(&canvas, FIRST_PALE, plot));
        cr_assert_float_eq(dot.x, centre_of(ends).x, 1.5);
        cr_assert_float_eq(dot.y, ends.bottom - (ends.bottom - ends.top) * quarters / 4.0, 1.5);
        const wm_canvas_box inside = {(int)dot.x - 1, (int)dot.y - 1, (int)dot.x + 2, (int)dot.y + 2};
        cr_assert_eq(find(&canvas, FIRST, inside).bottom > 0, quarters == 2);
    }
}

Test(series, a_few_curves_keep_their_colours_in_a_panel_for_each_quantity)
{
    wm_picture_series *series = grid_of(2, 2, (wm_picture_points){ENDS, ENDS, 2}, (wm_picture_points){ENDS, ENDS, 2});
    series[2].measured.y = series[2].line.y = (double[]){0, 0.01};
    series[3].measured.y = series[3].line.y = (double[]){1, 0};
    const wm_canvas canvas = draw(picture_of(series, 2, 2));
    wm_canvas_box upper = find_plot(&canvas), lower = upper;
    upper.bottom = lower.top = (int)centre_of(upper).y;
    const wm_canvas_box flat = find(&canvas, SECOND, upper), steep = find(&canvas, SECOND, lower);
    cr_assert(flat.bottom > flat.top && flat.bottom - flat.top < 8, "one quantity has one scale");
    cr_assert_gt(steep.bottom - steep.top, 200);
    const wm_canvas_box legend = {upper.right, 0, canvas.width, canvas.height};
    cr_assert_gt(find(&canvas, FIRST_PALE, legend).bottom, 0);
    cr_assert_gt(find(&canvas, SECOND_PALE, legend).top, find(&canvas, FIRST, legend).bottom);
}

Test(series, no_quantity_of_a_lone_curve_lies_flat)
{
    wm_picture_series *series = grid_of(1, 2, (wm_picture_points){ENDS, ENDS, 2}, (wm_picture_points){ENDS, ENDS, 2});
    series[1].measured.y = series[1].line.y = (double[]){0, 0.1};
    const wm_canvas canvas = draw(picture_of(series, 1, 2));
    cr_assert(height_of(&canvas, FIRST) > 200 && height_of(&canvas, SECOND) > 200);
}

/* How many separate runs of the colour the row or column of pixels crosses. */
static int crossings(const wm_canvas *canvas, wm_colour colour, int x, int y, int dx, int dy)
{
    int count = 0;
    for (; x + dx < canvas->width && y + dy < canvas->height; x += dx, y += dy)
        count += !is(canvas, x, y, colour) && is(canvas, x + dx, y + dy, colour);
    return count;
}

Test(series, many_curves_lie_as_the_wells_of_a_plate_do)
{
    static const struct {
        size_t curves;
        int rows, columns;
    } plates[] = {{12, 3, 4}, {96, 8, 12}, {384, 16, 24}, {1536, 16, 24}};
    for (size_t i = 0; i < WM_COUNT(plates); i++) {
        const wm_picture_series *series = grid_of(plates[i].curves, 1, (wm_picture_points){MIDDLE, ENDS, 1},
                                                  (wm_picture_points){ENDS, (double[]){1, 1}, 2});
        const wm_canvas canvas = draw(picture_of(series, plates[i].curves, 1));
        const wm_canvas_box dots = find(&canvas, FIRST_PALE, (wm_canvas_box){0, 100, canvas.width, canvas.height});
        cr_expect_eq(crossings(&canvas, FIRST_PALE, dots.left + 1, 0, 0, 1), plates[i].rows);
        cr_expect_eq(crossings(&canvas, FIRST_PALE, 0, dots.top + 1, 1, 0), plates[i].columns);
        cr_expect(canvas.width < 2500 && canvas.height < 1600);
    }
}

/* How far along the plot the one high point is, when two curves share the times between them. */
static double peak_share(const double x[6])
{
    const wm_picture_points line = {(double[]){x[0], x[1] / 1e3, x[5]}, (double[]){0, 0, 0}, 3};
    const wm_picture_series series[] = {{0, 0, {x, (double[]){0, 0, 0}, 3}, line},
                                        {1, 0, {x + 3, (double[]){1, 0, 0}, 3}, line}};
    const wm_canvas canvas = draw(picture_of(series, 2, 1));
    wm_canvas_box plot = find_plot(&canvas);
    const wm_canvas_box margin = {0, plot.top, plot.left, plot.bottom};
    cr_assert_eq(find(&canvas, SECOND, margin).bottom, 0);
    plot.bottom = (int)centre_of(plot).y;
    return (centre_of(find(&canvas, SECOND_PALE, plot)).x - plot.left) / (plot.right - plot.left);
}

Test(series, times_over_decades_get_a_logarithmic_axis)
{
    cr_expect_float_eq(peak_share((double[]){0, 1e-2, 0.1, 1, 10, 100}), 0.54, 0.02);
    cr_expect_float_eq(peak_share((double[]){0, 1, 2, 3, 4, 5}), 0.6, 0.02);
}

Test(series, a_line_that_starts_long_before_the_points_does_not_crowd_them)
{
    const wm_picture_points measured = {(double[]){1990, 2020}, ENDS, 2},
                            line = {(double[]){0, 1990, 2020}, (double[]){-1e6, 0, 1}, 3};
    const wm_canvas canvas = draw(picture_of(grid_of(1, 1, measured, line), 1, 1));
    const wm_canvas_box dots = find(&canvas, FIRST_PALE, find_plot(&canvas));
    cr_assert(dots.right - dots.left > 780 && dots.bottom - dots.top > 450);
}

static bool is_set(void *context)
{
    return --*(int *)context < 0;
}

Test(series, the_one_stray_among_many_points_shows_and_drawing_them_can_be_stopped)
{
    enum { COUNT = 100000 };
    double *x = zeros(COUNT), *y = zeros(COUNT);
    for (size_t i = 0; i < COUNT; i++)
        x[i] = (double)i;
    y[COUNT / 3] = 1;
    const wm_picture picture =
        picture_of(grid_of(1, 1, (wm_picture_points){x, y, COUNT}, (wm_picture_points){x, zeros(COUNT), COUNT}), 1, 1);
    wm_canvas canvas = draw(picture);
    wm_canvas_box upper = find_plot(&canvas);
    upper.bottom = upper.top + 100;
    cr_assert_float_eq(centre_of(find(&canvas, FIRST_PALE, upper)).x, upper.left + 0.34 * (upper.right - upper.left),
                       3);
    for (int asked = 0; asked < 40; asked += 3) {
        wm_poller poller = {{is_set, &(int){asked}}};
        cr_assert_eq(wm_picture_draw(&picture, &canvas, &poller, test_arena(), &(wm_error){0}), WM_CANCELLED);
    }
}

Test(series, one_point_repeated_times_and_extreme_values_are_drawn_in_each_layout)
{
    const double values[][3] = {{0, 0, 0}, {1, 2, 3}, {-DBL_MAX, 0, DBL_MAX}, {0, DBL_TRUE_MIN, 0}};
    const double times[][3] = {{0, 0, 0}, {-5, -5, 6}, {DBL_TRUE_MIN, 1, DBL_MAX}, {-DBL_MAX, 1, DBL_MAX}};
    const size_t layouts[][2] = {{1, 1}, {2, 2}, {11, 1}};
    for (size_t i = 0; i < 48; i++) {
        const wm_picture_points points = {times[i / 4 % 4], values[i % 4], i % 5 ? 3 : 1};
        const size_t curves = layouts[i / 16][0], quantities = layouts[i / 16][1];
        const wm_canvas canvas = draw(picture_of(grid_of(curves, quantities, points, points), curves, quantities));
        const wm_canvas_box before_legend = {0, 0, 840, canvas.height};
        cr_assert_gt(find(&canvas, curves == 2 ? SECOND_PALE : FIRST_PALE, before_legend).bottom, 0, "case %zu", i);
    }
}
