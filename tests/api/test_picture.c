#include "api/formats/png.h"
#include "api/picture/draw.h"
#include "api/picture/scale.h"
#include "tests/support/solve.h"

#include <float.h>
#include <math.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TestSuite(picture, .timeout = 120);

/* The two ends of viridis, and the colour of a single line. */
static const wm_colour LOWEST = {68, 1, 84}, HIGHEST = {253, 231, 37}, LINE = {33, 102, 172};

static wm_picture describe(const char *problem, const wm_record *result, const char *name)
{
    wm_picture picture;
    wm_error err;
    cr_assert_eq(wm_problem_picture(wm_problem_find(problem), result, name, &picture, test_arena(), &err), WM_OK);
    return picture;
}

static wm_canvas draw(const char *problem, const wm_record *result, const char *name)
{
    const wm_picture picture = describe(problem, result, name);
    wm_canvas canvas;
    wm_error err;
    cr_assert_eq(wm_picture_draw(&picture, &canvas, NULL, test_arena(), &err), WM_OK, "%s", err.detail);
    return canvas;
}

/* The pixels that libpng finds in the picture's file. */
static wm_canvas through_png(const char *problem, const wm_record *result, const char *name)
{
    const wm_picture picture = describe(problem, result, name);
    wm_buffer file = {0};
    wm_error err;
    cr_assert_eq(wm_png_write(&file, &picture, (wm_interrupt){0}, test_arena(), &err), WM_OK, "%s", err.detail);
    png_image image = {.version = PNG_IMAGE_VERSION};
    cr_assert(png_image_begin_read_from_memory(&image, file.data, file.size));
    image.format = PNG_FORMAT_BGRA;
    void *pixels = zeros(PNG_IMAGE_SIZE(image) / 8 + 1);
    cr_assert(png_image_finish_read(&image, NULL, pixels, 0, NULL));
    wm_buffer_free(&file);
    return (wm_canvas){(int)image.width, (int)image.height, pixels};
}

static wm_canvas draw_array(const char *problem, wm_value array)
{
    return draw(problem, &(wm_record){1, &(struct wm_entry){"values", array}}, "values");
}

/* The box round the pixels of one colour, left of `right`. */
static wm_canvas_box find(const wm_canvas *canvas, wm_colour colour, int right)
{
    wm_canvas_box box = {canvas->width, canvas->height, 0, 0};
    for (int y = 0; y < canvas->height; y++)
        for (int x = 0; x < right; x++)
            if (canvas->pixels[y * canvas->width + x] == wm_pixel_of(colour))
                box = (wm_canvas_box){WM_MIN(box.left, x), WM_MIN(box.top, y), WM_MAX(box.right, x + 1), y + 1};
    return box;
}

Test(picture, a_map_has_square_cells_with_row_0_at_the_top_and_survives_png)
{
    const wm_value values = matrix((const double[]){9, 5, 5, 5, 5, 1}, 2, 3);
    const wm_canvas canvas = draw_array("convolve", values);
    const wm_canvas_box high = find(&canvas, HIGHEST, canvas.width / 2), low = find(&canvas, LOWEST, high.left + 720);
    cr_assert(high.right - high.left == 240 && high.bottom - high.top == 240);
    cr_assert(low.left == high.left + 480 && low.top == high.bottom && low.bottom == low.top + 240);

    const wm_canvas file = through_png("convolve", &(wm_record){1, &(struct wm_entry){"values", values}}, "values");
    cr_assert(file.width == canvas.width && file.height == canvas.height);
    cr_assert_eq(memcmp(file.pixels, canvas.pixels, (size_t)(file.width * file.height) * sizeof *file.pixels), 0);
}

Test(picture, a_map_of_both_signs_is_white_at_0)
{
    const wm_canvas canvas = draw_array("convolve", matrix((const double[]){-1, 0, 4, 4, 4, 4}, 2, 3));
    const wm_canvas_box zero = find(&canvas, wm_palette_colour(WM_PALETTE_SIGNED, 0.5), 700);
    const wm_canvas_box high = find(&canvas, wm_palette_colour(WM_PALETTE_SIGNED, 1), 700);
    cr_expect_eq(zero.right, high.left + 480);
}

Test(picture, a_sandpile_has_a_pixel_for_each_cell_and_a_fixed_colour_for_each_height)
{
    const double heights[] = {0, 1, 2, 3, 3, 2, 1, 0, 0, 3};
    const wm_canvas all =
        through_png("sandpile", solve(cpu(), "sandpile", FIELDS({"grid", matrix(heights, 2, 5)})), "grid");
    cr_assert(all.width == 5 && all.height == 2);
    for (int i = 0; i < 100; i++)
        cr_assert_eq(all.pixels[i / 10] == all.pixels[i % 10], heights[i / 10] == heights[i % 10]);
    const wm_canvas one = through_png("sandpile", solve(cpu(), "sandpile", FIELDS({"grains", wm_integer(2)})), "grid");
    cr_assert(one.width == 1 && one.height == 1 && one.pixels[0] == all.pixels[2]);
}

Test(picture, a_mandelbrot_set_is_black_inside_and_its_colours_follow_the_counts)
{
    const wm_record *result = solve(cpu(), "mandelbrot", FIELDS({"columns", wm_integer(30)}, {"rows", wm_integer(20)}));
    const uint32_t *counts = output(result, "counts")->array.data;
    const wm_canvas file = through_png("mandelbrot", result, "counts");
    cr_assert(file.width == 30 && file.height == 20);
    for (int i = 1; i < 600; i++) {
        cr_assert_eq(file.pixels[i] == wm_pixel_of((wm_colour){0}), counts[i] == 0);
        if (counts[i] < 10)
            cr_assert_eq(file.pixels[i] == file.pixels[i - 1], counts[i] == counts[i - 1]);
    }
}

Test(picture, bodies_are_drawn_to_scale)
{
    const wm_record *result =
        solve(cpu(), "nbody",
              FIELDS({"positions", matrix((const double[]){0, 0, 9, 4, 1, -9}, 2, 3)}, {"masses", vector(zeros(2), 2)},
                     {"steps", wm_integer(1)}, {"dt", wm_real(1)}));
    const wm_canvas canvas = draw("nbody", result, "positions");
    const wm_canvas_box dots = find(&canvas, LINE, canvas.width);
    cr_assert(abs(dots.right - dots.left - 727) <= 2 && abs(dots.bottom - dots.top - 187) <= 2);
}

Test(picture, one_peak_among_many_points_shows_where_it_is)
{
    enum { COUNT = 200001 };
    double *values = zeros(COUNT);
    values[COUNT / 4] = 1;
    wm_canvas canvas = draw_array("convolve", vector(values, COUNT));
    const wm_canvas_box line = find(&canvas, LINE, canvas.width);
    cr_assert_gt(line.bottom - line.top, 450);
    canvas.height = line.top + 100;
    const wm_canvas_box peak = find(&canvas, LINE, canvas.width);
    cr_assert_float_eq((peak.left + peak.right) / 2.0, line.left + (line.right - line.left) / 4.0, 2);
}

static double distance_from(wm_canvas_point p, wm_canvas_point from, wm_canvas_point to)
{
    const double dx = to.x - from.x, dy = to.y - from.y;
    const double along = fmin(fmax(((p.x - from.x) * dx + (p.y - from.y) * dy) / (dx * dx + dy * dy), 0), 1);
    return hypot(p.x - from.x - along * dx, p.y - from.y - along * dy);
}

/* Lines of many lengths and widths at every fifth degree, some of which leave the canvas. */
Test(picture, a_stroke_covers_the_pixels_inside_it_and_none_outside)
{
    enum { WIDTH = 61, HEIGHT = 47 };
    wm_canvas canvas;
    cr_assert_eq(wm_canvas_open(&canvas, WIDTH, HEIGHT, test_arena(), &(wm_error){0}), WM_OK);
    for (int i = 0; i < 72 * 7; i++) {
        const double width = 0.5 + i % 11 * 0.8, length = (double[]){1, 3, 9, 14, 22, 40, 3000}[i % 7];
        const wm_canvas_point from = {30 + i % 5 * 0.25, i % 13 * 4.3 - 2};
        const wm_canvas_point to = {from.x + length * cos(i * M_PI / 36), from.y + length * sin(i * M_PI / 36)};
        wm_canvas_fill(&canvas, (wm_canvas_box){0, 0, WIDTH, HEIGHT}, (wm_colour){0});
        wm_canvas_stroke(&canvas, from, to, width);
        wm_canvas_stroke(&canvas, from, (wm_canvas_point){i % 2 ? NAN : INFINITY, 1e300}, width);
        wm_canvas_paint(&canvas, (wm_colour){255});
        for (int y = 0; y < HEIGHT; y++) {
            for (int x = 0; x < WIDTH; x++) {
                const double depth = width / 2 + 0.5 - distance_from((wm_canvas_point){x + 0.5, y + 0.5}, from, to);
                const int red = wm_pixel_colour(canvas.pixels[y * WIDTH + x]).red;
                if ((depth > 1.35 && red < 255) || (depth < -0.25 && red > 0))
                    cr_assert_fail("line %d at %d, %d", i, x, y);
            }
        }
    }
}

Test(picture, ticks_are_round_and_labelled_with_the_digits_that_they_need)
{
    static const struct {
        wm_scale scale;
        const char *first, *last;
    } cases[] = {{{0, 100}, "0", "100"},
                 {{0.31, -0.12}, "-0.1", "0.3"},
                 {{1e-6, 3.1e-6}, "1.0e-6", "3.0e-6"},
                 {{1000, 1000.01}, "1000.000", "1000.010"},
                 {{-DBL_MAX, DBL_MAX}, "-1e308", "1e308"}};
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        const wm_ticks ticks = wm_scale_ticks(cases[i].scale, 5, false);
        cr_assert_str_eq(ticks.labels[0], cases[i].first);
        cr_assert_str_eq(ticks.labels[ticks.count - 1], cases[i].last);
    }
}

static void expect_labels(wm_ticks ticks, const char *expected)
{
    char all[400] = "";
    for (int i = 0; i < ticks.count; i++)
        snprintf(all + strlen(all), sizeof all - strlen(all), "%s%.20s", i ? " " : "", ticks.labels[i]);
    cr_expect_str_eq(all, expected);
}

Test(picture, clocks_and_logarithmic_axes_have_round_ticks)
{
    expect_labels(wm_scale_clock_ticks((wm_scale){530, 665}, 6), "9:00 9:30 10:00 10:30 11:00");
    expect_labels(wm_scale_clock_ticks((wm_scale){-20, 3000}, 5), "0:00 12:00 24:00 36:00 48:00");
    expect_labels(wm_scale_decades((wm_scale){-1, 0.8}, 8, false), "0.1 0.2 0.5 1 2 5");
    expect_labels(wm_scale_decades((wm_scale){-9.5, -5.9}, 8, true), "0 1e-9 1e-8 1e-7 1e-6");
    expect_labels(wm_scale_ticks((wm_scale){0, 1.6e-4}, 3, false), "0 5.0e-5 1.0e-4 1.5e-4");
}

/* All but two of the bodies are at one place, a quarter of the way from the first to the last. */
Test(picture, very_many_bodies_are_shown_by_their_density)
{
    enum { BODIES = 30000 };
    double *places = zeros(2 * (size_t)BODIES);
    places[0] = -1;
    places[2] = 3;
    const wm_picture picture = {WM_PICTURE_PATHS, "", {WM_FLOAT64, 3, {1, BODIES, 2}, places}, .x_stretch = 1};
    wm_canvas canvas;
    cr_assert_eq(wm_picture_draw(&picture, &canvas, NULL, test_arena(), &(wm_error){0}), WM_OK);
    const wm_canvas_box lone = find(&canvas, LOWEST, 790), crowd = find(&canvas, HIGHEST, 790);
    cr_expect_float_eq(lone.right - lone.left, 723, 3);
    cr_expect_float_eq(crowd.left - lone.left, 180, 3);
}

static int white_inside(const wm_canvas *canvas)
{
    int count = 0;
    for (int y = 200; y < 500; y++)
        for (int x = 200; x < 500; x++)
            count += wm_pixel_colour(canvas->pixels[y * canvas->width + x]).blue > 200;
    return count;
}

Test(picture, a_potential_has_contours_unless_it_is_noise_and_its_axes_follow_the_spacing)
{
    enum { SIDE = 90 };
    const wm_value source = matrix(noise((size_t)SIDE * SIDE, 1), SIDE, SIDE);
    const wm_record *result = solve(cpu(), "poisson", FIELDS({"source", source}, {"spacing", wm_real(0.5)}));
    cr_expect_eq(describe("poisson", result, "grid").x.last, 44.5);
    const wm_canvas smooth = draw("poisson", result, "grid");
    const wm_canvas rough = draw("poisson", &(wm_record){1, &(struct wm_entry){"grid", source}}, "grid");
    cr_expect_gt(white_inside(&smooth), 100);
    cr_expect_eq(white_inside(&rough), 0);
}

Test(picture, any_range_of_values_gets_a_scale)
{
    static const double pairs[][2] = {{0, 0},      {7, 7},        {-DBL_MAX, DBL_MAX}, {DBL_MAX, DBL_MAX},
                                      {0, 5e-324}, {1, 1 + 3e-16}};
    for (size_t i = 0; i < WM_COUNT(pairs); i++) {
        const wm_scale scale = wm_scale_over(pairs[i][0], pairs[i][1], 0.04);
        cr_assert(wm_scale_share(scale, pairs[i][0]) >= 0 && wm_scale_share(scale, pairs[i][1]) <= 1, "%zu", i);
        cr_assert_geq(wm_scale_ticks(scale, 6, false).count, 2);
        const wm_canvas canvas = draw_array("convolve", vector(pairs[i], 2));
        const wm_canvas_box line = find(&canvas, LINE, canvas.width);
        cr_assert_gt(line.right - line.left, 700, "%zu", i);
    }
}

static void assert_all_drawn(const char *problem, const struct wm_entry *fields)
{
    const wm_record *result = solve(cpu(), problem, fields);
    for (const struct wm_entry *entry = result->entries; entry < result->entries + result->count; entry++) {
        if (entry->value.kind != WM_ARRAY || entry->value.hidden)
            continue;
        const wm_canvas canvas = draw(problem, result, entry->name);
        size_t coloured = 0;
        for (int i = 0; i < canvas.width * canvas.height; i++)
            coloured += wm_pixel_colour(canvas.pixels[i]).red != wm_pixel_colour(canvas.pixels[i]).blue;
        cr_assert_gt(coloured, 20, "%s of %s", entry->name, problem);
    }
}

/* The field rises with x alone, so each level is an upright line, at a known share of the width. */
Test(picture, contours_lie_where_the_field_has_their_levels)
{
    const double flat[] = {0, 0, 0, 1, 0, 0}, field[] = {0, 10, 20, 0, 10, 20}, level = 12.5;
    const wm_picture picture = {
        .title = "", .values = {WM_FLOAT64, 2, {2, 3}, (void *)flat}, .contours = {field, &level, 1}};
    wm_canvas canvas;
    wm_error err;
    cr_assert_eq(wm_picture_draw(&picture, &canvas, NULL, test_arena(), &err), WM_OK);
    const wm_canvas_box corner = find(&canvas, HIGHEST, canvas.width / 2);
    for (int x = 2; x < 718; x++)
        cr_assert_eq(wm_pixel_colour(canvas.pixels[(corner.top - 9) * canvas.width + corner.left + x]).green > 100,
                     x == 419 || x == 420, "%d", x);
}

/* The field is 0 on every edge and down the middle, below 0 to the left of that and above 0 to the right. */
Test(picture, an_edge_that_is_held_at_a_level_has_no_contour_along_it)
{
    const double flat[20] = {1}, field[20] = {[6] = -1, [8] = 1, [11] = -1, [13] = 1}, level = 0;
    const wm_picture picture = {
        .title = "", .values = {WM_FLOAT64, 2, {4, 5}, (void *)flat}, .contours = {field, &level, 1}};
    wm_canvas canvas;
    cr_assert_eq(wm_picture_draw(&picture, &canvas, NULL, test_arena(), &(wm_error){0}), WM_OK);
    const wm_canvas_box corner = find(&canvas, HIGHEST, canvas.width / 2);
    for (int y = 74; y < 502; y++) {
        for (int x = 0; x < 720; x++) {
            const wm_colour colour = wm_pixel_colour(canvas.pixels[(corner.top + y) * canvas.width + corner.left + x]);
            if ((colour.green > 100 && colour.blue > 100) != (x == 359 || x == 360))
                cr_assert_fail("at %d, %d", x, y);
        }
    }
}

Test(picture, every_output_has_one_even_at_the_smallest_sizes)
{
    assert_all_drawn("cavity",
                     FIELDS({"geometry", wm_text("box")}, {"scale", wm_real(1)}, {"max_iterations", wm_real(9)}));
    assert_all_drawn("cavity", FIELDS({"geometry", wm_text("lid")}, {"scale", wm_real(1)}));
    for (size_t times = 1; times <= 3; times++)
        assert_all_drawn("aggregation", FIELDS({"monomer", wm_real(1)}, {"max_length", wm_real(2 * (double)times)},
                                               {"k_n", wm_real(1)}, {"keep", wm_text("all")},
                                               {"times", vector((const double[]){0, 1, 5}, times)}));
    assert_all_drawn("aggregation-rates",
                     FIELDS({"concentrations", matrix(noise(400, 1), 100, 4)}, {"k_n", wm_real(1)}));
    for (size_t bodies = 1; bodies <= 3; bodies++)
        assert_all_drawn("nbody", FIELDS({"positions", matrix(noise(9, 1), bodies, 2 + bodies % 2)},
                                         {"steps", wm_integer((int64_t)bodies - 1)}, {"dt", wm_real(0.1)},
                                         {"save_every", wm_integer(1)}));
    assert_all_drawn("tsp", FIELDS({"distances", matrix(zeros(1), 1, 1)}));
    assert_all_drawn("tsp", FIELDS({"coordinates", matrix(zeros(6), 2, 3)}));
    assert_all_drawn("tsp", FIELDS({"coordinates", matrix(noise(10, 1), 5, 2)}, {"metric", wm_text("haversine")}));
}
