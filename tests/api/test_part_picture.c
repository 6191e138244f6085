/* Pictures of a part, from made-up results of `conduction`. */
#include "api/picture/scale.h"
#include "compute/problems/conduction/fields.h"
#include "compute/problems/conduction/plots.h"
#include "tests/support/pixels.h"

#include <float.h>

TestSuite(part_picture, .timeout = 120);

/* The ends and the middle of viridis, and the other colours of a part. */
static const wm_colour LOWEST = {68, 1, 84}, MIDDLE = {33, 145, 140}, HIGHEST = {253, 231, 37};
static const wm_colour GREY = {222, 222, 222}, OUTLINE = {0, 0, 0}, INK = {34, 34, 34};

/* All zeros and all solved, with a spacing of 1. It is in 2-D if `layers` is 0. */
static wm_conduction_output blank(size_t layers, size_t rows, size_t columns)
{
    wm_array field =
        layers ? (wm_array){WM_FLOAT64, 3, {layers, rows, columns}} : (wm_array){WM_FLOAT64, 2, {rows, columns}};
    const size_t count = wm_array_count(&field);
    wm_array solved = field;
    field.data = zeros(count);
    solved.dtype = WM_BOOL;
    solved.data = memset(zeros(count / 8 + 1), 1, count);
    return (wm_conduction_output){wm_array_value(field), wm_array_value(solved),
                                  .spacing = vector(copy_of((const double[]){1, 1, 1}, 3), (size_t)field.rank)};
}

static double *cells_of(const wm_value *value)
{
    return value->array.data;
}

static uint8_t *solved_of(const wm_conduction_output *out)
{
    return out->solved.array.data;
}

static void give_labels(wm_conduction_output *out, wm_dtype dtype, const void *labels)
{
    wm_array image = out->field.array;
    image.dtype = dtype;
    image.data = (void *)labels;
    out->slices.kind = WM_ARRAY;
    cr_assert_eq(wm_conduction_take_slices(&image, &out->slices.array, test_arena(), &(wm_error){0}), WM_OK);
}

static wm_picture describe(const wm_conduction_output *out, const char *name)
{
    wm_picture picture = {0};
    cr_assert_eq(wm_conduction_picture(out, name, &picture, test_arena(), &(wm_error){0}), WM_OK);
    return picture;
}

static bool are_same(const wm_canvas *a, const wm_canvas *b)
{
    return a->width == b->width && a->height == b->height &&
           memcmp(a->pixels, b->pixels, (size_t)a->width * (size_t)a->height * sizeof *a->pixels) == 0;
}

static int ink_run(const wm_canvas *canvas, int x, int y, int dx, int dy)
{
    int run = 0;
    while (x + run * dx < canvas->width && y + run * dy < canvas->height && is(canvas, x + run * dx, y + run * dy, INK))
        run++;
    return run;
}

/* The inside of a framed box, counting in reading order. It passes over the colour bar, which is narrow. */
static wm_canvas_box plot_of(const wm_canvas *canvas, int index)
{
    for (int y = 0; y < canvas->height; y++) {
        for (int x = 0; x < canvas->width; x++) {
            const int across = ink_run(canvas, x, y, 1, 0), down = ink_run(canvas, x, y, 0, 1);
            if (across > 40 && down > 40 && index-- == 0)
                return (wm_canvas_box){x + 1, y + 1, x + across - 1, y + down - 1};
        }
    }
    cr_assert_fail("there are too few plots");
    return (wm_canvas_box){0};
}

static int count_of(const wm_canvas *canvas, wm_colour colour, wm_canvas_box box)
{
    int count = 0;
    for (int y = box.top; y < box.bottom; y++)
        for (int x = box.left; x < box.right; x++)
            count += is(canvas, x, y, colour);
    return count;
}

static int area_of(wm_canvas_box box)
{
    return (box.right - box.left) * (box.bottom - box.top);
}

/* At shares of the plot's width and height. */
static bool has_at(const wm_canvas *canvas, wm_canvas_box plot, double across, double down, wm_colour colour)
{
    return is(canvas, plot.left + (int)(across * (plot.right - plot.left)),
              plot.top + (int)(down * (plot.bottom - plot.top)), colour);
}

/* No colour of viridis has so much blue. */
static bool is_contour(const wm_canvas *canvas, int x, int y)
{
    return wm_pixel_colour(canvas->pixels[y * canvas->width + x]).blue > 150 && !is(canvas, x, y, GREY);
}

static int contour_pixels(const wm_canvas *canvas, wm_canvas_box box)
{
    int count = 0;
    for (int y = box.top; y < box.bottom; y++)
        for (int x = box.left; x < box.right; x++)
            count += is_contour(canvas, x, y);
    return count;
}

Test(part_picture, the_slices_are_the_middle_ones_in_the_order_of_the_axes)
{
    int32_t labels[24];
    for (int i = 0; i < 24; i++)
        labels[i] = i;
    wm_conduction_output solid = blank(2, 3, 4), flat = blank(0, 4, 6);
    give_labels(&solid, WM_INT32, labels);
    give_labels(&flat, WM_INT32, labels);
    const int32_t expected[] = {12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 4,
                                5,  6,  7,  16, 17, 18, 19, 2,  6,  10, 14, 18, 22};
    cr_assert(solid.slices.array.rank == 1 && solid.slices.array.shape[0] == WM_COUNT(expected));
    cr_assert_arr_eq(solid.slices.array.data, expected, sizeof expected);
    cr_assert(flat.slices.array.rank == 1 && flat.slices.array.shape[0] == 24 && flat.slices.array.dtype == WM_INT32);
    cr_assert_arr_eq(flat.slices.array.data, labels, sizeof labels);
}

Test(part_picture, only_solved_cells_set_the_colours_at_any_offset)
{
    for (int offset = 0; offset <= 101325; offset += 101325) {
        const wm_conduction_output out = blank(0, 2, 3);
        const double values[] = {54.1, 54.1, 20, 0, 54.8, 54.8};
        for (int i = 0; i < 6; i++) {
            cells_of(&out.field)[i] = values[i] + offset;
            solved_of(&out)[i] = values[i] > 50;
        }
        cells_of(&out.spacing)[0] = 1e-7;
        cells_of(&out.spacing)[1] = 2e-7;
        const wm_canvas canvas = draw(describe(&out, "field"));
        const wm_canvas_box plot = plot_of(&canvas, 0);
        cr_assert_eq(plot.right - plot.left, 3 * (plot.bottom - plot.top));
        cr_assert(has_at(&canvas, plot, 0.1, 0.1, LOWEST) && has_at(&canvas, plot, 0.9, 0.9, HIGHEST));
        cr_assert(has_at(&canvas, plot, 0.9, 0.1, GREY) && has_at(&canvas, plot, 0.1, 0.9, GREY));

        cells_of(&out.field)[2] = 1e9;
        const wm_canvas other = draw(describe(&out, "field"));
        cr_assert(are_same(&canvas, &other));
    }
    const wm_ticks ticks = wm_scale_ticks(wm_scale_over(101379.05, 101379.8, 0), 8, false);
    cr_assert_str_eq(ticks.labels[0], "101379.1");
    cr_assert_str_eq(ticks.labels[1], "101379.2");
}

/* The field is x, from 0 to 10, but for an unsolved band along the middle. */
Test(part_picture, contours_lie_at_round_values_and_end_at_the_faces_of_solved_cells)
{
    const wm_conduction_output out = blank(0, 3, 10);
    for (int i = 0; i < 30; i++) {
        solved_of(&out)[i] = i / 10 != 1;
        cells_of(&out.field)[i] = solved_of(&out)[i] ? i % 10 + 0.5 : 0;
    }
    const wm_canvas canvas = draw(describe(&out, "field"));
    const wm_canvas_box plot = plot_of(&canvas, 0);
    const int cell = (plot.right - plot.left) / 10;
    const int rows[] = {plot.top, plot.top + cell - 2, plot.top + 2 * cell, plot.bottom - 1};
    for (size_t i = 0; i < WM_COUNT(rows); i++) {
        const wm_canvas_box row = {plot.left, rows[i], plot.right, rows[i] + 1};
        int found = 0;
        for (int x = plot.left + cell; x < plot.right; x += cell) {
            const int near = contour_pixels(&canvas, (wm_canvas_box){x - 1, row.top, x + 1, row.bottom});
            cr_assert_gt(near, 0, "row %d, column %d", rows[i], x);
            found += near;
        }
        cr_assert_eq(contour_pixels(&canvas, row), found);
    }
    const wm_canvas_box band = {plot.left, plot.top + cell, plot.right, plot.top + 2 * cell - 1};
    cr_assert_eq(count_of(&canvas, GREY, band), area_of(band));
}

Test(part_picture, cells_that_touch_only_at_a_corner_have_no_contour_between_them)
{
    const wm_conduction_output out = blank(0, 2, 2);
    memcpy(solved_of(&out), (const uint8_t[]){1, 0, 0, 1}, 4);
    cells_of(&out.field)[3] = 1;
    const wm_canvas canvas = draw(describe(&out, "field"));
    cr_assert_eq(contour_pixels(&canvas, plot_of(&canvas, 0)), 0);
}

/* The cell at z = 0, y = 2, x = 3 is on two slices, and the one at z = 1, y = 0, x = 0 is on the other. */
Test(part_picture, three_slices_share_a_scale_and_show_nothing_else)
{
    wm_conduction_output out = blank(3, 4, 6);
    uint8_t labels[72] = {[15] = 7};
    give_labels(&out, WM_UINT8, labels);
    cells_of(&out.field)[15] = 1;
    cells_of(&out.field)[24] = -1;
    const wm_canvas canvas = draw(describe(&out, "field"));
    const wm_canvas_box across_z = plot_of(&canvas, 0), across_x = plot_of(&canvas, 1), across_y = plot_of(&canvas, 2);
    cr_assert(has_at(&canvas, across_z, 0.02, 0.02, LOWEST) && has_at(&canvas, across_z, 0.9, 0.9, MIDDLE));
    cr_assert(has_at(&canvas, across_x, 0.02, 2.5 / 4, HIGHEST) && has_at(&canvas, across_y, 3.5 / 6, 0.02, HIGHEST));
    cr_assert_eq(count_of(&canvas, OUTLINE, across_z), 0);
    const int cell = (across_z.right - across_z.left) / 6;
    cr_assert(across_x.right - across_x.left == 3 * cell && across_y.bottom - across_y.top == 3 * cell);
    const wm_canvas_box side = find(&canvas, OUTLINE, across_x), below = find(&canvas, OUTLINE, across_y);
    cr_assert(side.left == across_x.left && side.right == side.left + cell && side.bottom == across_x.top + 3 * cell);
    cr_assert(below.top == across_y.top && below.bottom == below.top + cell && below.right == across_y.left + 4 * cell);

    for (int i = 0; i < 72; i++)
        if (i / 24 != 1 && i / 6 % 4 != 2 && i % 6 != 3)
            cells_of(&out.field)[i] = 1e9;
    const wm_canvas other = draw(describe(&out, "field"));
    cr_assert(are_same(&canvas, &other));
}

Test(part_picture, a_wall_thinner_than_a_pixel_keeps_its_outline)
{
    wm_conduction_output out = blank(0, 1000, 4000);
    uint8_t *labels = (uint8_t *)zeros(500000);
    for (size_t row = 0; row < 1000; row++)
        labels[row * 4000 + 1001] = 1;
    give_labels(&out, WM_UINT8, labels);
    const wm_canvas canvas = draw(describe(&out, "field"));
    const wm_canvas_box plot = plot_of(&canvas, 0), wall = find(&canvas, OUTLINE, plot);
    cr_assert(wall.top == plot.top && wall.bottom == plot.bottom && wall.right - wall.left <= 2);
    cr_assert_leq(abs(wall.left - plot.left - (plot.right - plot.left) / 4), 1);
}

Test(part_picture, crowded_lines_do_not_bury_the_colours)
{
    enum { SIDE = 300, CELLS = SIDE * SIDE };
    wm_conduction_output out = blank(0, SIDE, SIDE);
    const double *random = noise(CELLS, 1);
    uint32_t *labels = (uint32_t *)zeros(CELLS);
    for (size_t i = 0; i < CELLS; i++) {
        labels[i] = random[i] < 0.5 ? 0xFFFFFF : 0;
        cells_of(&out.field)[i] = random[i] < 0.5;
    }
    give_labels(&out, WM_UINT32, labels);
    const wm_canvas canvas = draw(describe(&out, "field"));
    const wm_canvas_box plot = plot_of(&canvas, 0);
    cr_assert_eq(count_of(&canvas, LOWEST, plot) + count_of(&canvas, HIGHEST, plot), area_of(plot));
}

Test(part_picture, any_shape_spacing_and_range_is_legible)
{
    static const size_t shapes[][3] = {{0, 1, 1}, {0, 1, 200}, {0, 2000, 10}, {1, 1, 1}, {3000, 1, 2}, {2, 90, 90}};
    static const double sizes[] = {1, DBL_TRUE_MIN, DBL_MAX};
    for (size_t i = 0; i < WM_COUNT(shapes) * WM_COUNT(sizes); i++) {
        const size_t *shape = shapes[i / WM_COUNT(sizes)];
        const double size = sizes[i % WM_COUNT(sizes)];
        const wm_conduction_output out = blank(shape[0], shape[1], shape[2]);
        const size_t count = wm_array_count(&out.field.array);
        for (size_t cell = 0; cell < count; cell++)
            cells_of(&out.field)[cell] = cell < count / 2 ? -size : size;
        cells_of(&out.spacing)[1] = size;
        const wm_canvas canvas = draw(describe(&out, "field"));
        cr_assert(canvas.width < 1800 && canvas.height < 1400, "case %zu", i);
        for (int view = 0; view < (shape[0] ? 3 : 1); view++) {
            const wm_canvas_box plot = plot_of(&canvas, view);
            cr_assert_lt(contour_pixels(&canvas, plot), area_of(plot) / 4, "case %zu", i);
        }
    }
}

Test(part_picture, an_even_field_and_one_with_nothing_solved_are_plain)
{
    const wm_conduction_output out = blank(0, 5, 7);
    for (int i = 0; i < 35; i++)
        cells_of(&out.field)[i] = 20;
    const wm_canvas even = draw(describe(&out, "field"));
    cr_assert_eq(count_of(&even, MIDDLE, plot_of(&even, 0)), area_of(plot_of(&even, 0)));
    memset(solved_of(&out), 0, 35);
    const wm_canvas none = draw(describe(&out, "field"));
    cr_assert_eq(count_of(&none, GREY, plot_of(&none, 0)), area_of(plot_of(&none, 0)));

    solved_of(&out)[0] = 1;
    const wm_canvas solved = draw(describe(&out, "solved"));
    const wm_canvas_box plot = plot_of(&solved, 0);
    cr_assert(has_at(&solved, plot, 0.1, 0.1, MIDDLE) && has_at(&solved, plot, 0.5, 0.5, GREY));
}

Test(part_picture, a_flux_shows_its_magnitude_on_a_scale_from_0)
{
    wm_conduction_output flat = blank(0, 1, 2), solid = blank(1, 1, 2);
    flat.flux = wm_array_value((wm_array){WM_FLOAT64, 3, {2, 1, 2}, (double[]){-3, 0, 4, -10}});
    solid.flux = wm_array_value((wm_array){WM_FLOAT64, 4, {3, 1, 1, 2}, (double[]){2, -14, -3, 0, 6, 0}});
    for (int i = 0; i < 2; i++) {
        const wm_canvas canvas = draw(describe(i ? &solid : &flat, "flux"));
        const wm_canvas_box plot = plot_of(&canvas, 0);
        cr_assert(has_at(&canvas, plot, 0.25, 0.5, MIDDLE) && has_at(&canvas, plot, 0.75, 0.5, HIGHEST));
    }
}

Test(part_picture, a_history_is_the_extremes_and_the_mean_of_the_solved_cells)
{
    wm_conduction_output out = blank(0, 1, 3);
    solved_of(&out)[1] = 0;
    out.times = vector((const double[]){0, 2.5}, 2);
    out.history = wm_array_value((wm_array){WM_FLOAT64, 3, {2, 1, 3}, (double[]){1, 99, 3, 8, -99, 4}});
    const wm_picture picture = describe(&out, "history");
    cr_assert_eq(worst_error(&picture.values, (const double[]){3, 8, 2, 6, 1, 4}), 0);
    cr_assert(picture.kind == WM_PICTURE_LINES && picture.x_values[1] == 2.5);
    cr_assert_str_eq(picture.line_labels.items[0], "max");

    memset(solved_of(&out), 0, 3);
    const wm_picture of_all = describe(&out, "history");
    cr_assert(wm_array_get(&of_all.values, 0) == 99 && wm_array_get(&of_all.values, 5) == -99);
}
