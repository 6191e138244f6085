/* Pictures of a field on a grid, and animations of its frames. */
#include "api/formats/png.h"
#include "api/picture/grid.h"
#include "api/picture/line.h"
#include "compute/problems/stencil/stencil.h"
#include "tests/support/pixels.h"

#include <float.h>
#include <png.h>
#include <zlib.h>

TestSuite(grid_picture, .timeout = 120);

/* The ends and the middle of viridis, and of the scale for signed values. */
static const wm_colour LOWEST = {68, 1, 84}, MIDDLE = {33, 145, 140}, HIGHEST = {253, 231, 37};
static const wm_colour NEGATIVE = {33, 102, 172}, ZERO = {247, 247, 247}, POSITIVE = {178, 24, 43};

/* All zeros, at steps 0, 1, 2 and so on. It is an animation if `values` has more axes than `rank`. */
static wm_picture blank(int rank, wm_array values)
{
    values.data = zeros(wm_array_count(&values));
    double *times = zeros(values.shape[0]);
    for (size_t i = 0; i < values.shape[0]; i++)
        times[i] = (double)i;
    return (wm_picture){WM_PICTURE_GRID, "test", values, .colour_label = "u", .grid = {rank, 1, "step", times}};
}

static wm_grid_plot *open_plot(const wm_picture *picture)
{
    wm_grid_plot *plot = wm_arena_alloc(test_arena(), 1, sizeof *plot, &(wm_error){0});
    cr_assert_eq(wm_grid_plot_open(plot, picture, NULL, test_arena(), &(wm_error){0}), WM_OK);
    return plot;
}

/* The box that a colour fills in a view, from the view's corner. */
static wm_canvas_box find_in_view(const wm_grid_plot *plot, int view, wm_colour colour)
{
    const wm_canvas_box within = plot->views[view].plot, box = find(&plot->canvas, colour, within);
    return (wm_canvas_box){box.left - within.left, box.top - within.top, box.right - within.left,
                           box.bottom - within.top};
}

static void expect_cell(wm_canvas_box box, int row, int column, int side)
{
    const wm_canvas_box wanted = {column * side, row * side, (column + 1) * side, (row + 1) * side};
    cr_expect_arr_eq(&box, &wanted, sizeof box, "%d, %d to %d, %d", box.left, box.top, box.right, box.bottom);
}

Test(grid_picture, cells_are_crisp_squares_on_one_scale_for_all_frames)
{
    const wm_picture picture = blank(2, (wm_array){WM_FLOAT32, 3, {2, 7, 11}});
    float *cells = picture.values.data;
    cells[2 * 11 + 3] = 1;
    cells[77 + 5 * 11 + 9] = 2;
    wm_grid_plot *plot = open_plot(&picture);
    const int side = plot->views[0].width / 11;
    wm_grid_plot_draw(plot, 0, NULL);
    expect_cell(find_in_view(plot, 0, MIDDLE), 2, 3, side);
    wm_grid_plot_draw(plot, 1, NULL);
    expect_cell(find_in_view(plot, 0, HIGHEST), 5, 9, side);
    cr_expect_lt(find_in_view(plot, 0, MIDDLE).right, 0);
    cr_expect(is(&plot->canvas, plot->views[0].plot.left, plot->views[0].plot.top, LOWEST));
}

Test(grid_picture, a_field_of_both_signs_is_pale_at_zero_but_a_slight_undershoot_is_not_a_sign)
{
    const wm_picture picture = blank(2, (wm_array){WM_FLOAT64, 2, {3, 3}});
    double *cells = picture.values.data;
    const struct {
        double first, last;
        wm_colour at_first, between;
    } cases[] = {{2, -0.5, POSITIVE, ZERO}, {-DBL_MAX, DBL_MAX, NEGATIVE, ZERO}, {2, -1e-6, HIGHEST, LOWEST}};
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        cells[0] = cases[i].first;
        cells[8] = cases[i].last;
        wm_grid_plot *plot = open_plot(&picture);
        wm_grid_plot_draw(plot, 0, NULL);
        const wm_canvas_box box = plot->views[0].plot;
        expect_cell(find_in_view(plot, 0, cases[i].at_first), 0, 0, plot->views[0].width / 3);
        cr_expect(is(&plot->canvas, box.right - 1, box.top, cases[i].between), "case %zu", i);
    }
}

Test(grid_picture, the_scale_ends_short_of_a_brief_peak_unless_the_field_dies_away)
{
    const wm_picture picture = blank(2, (wm_array){WM_FLOAT64, 3, {9, 2, 2}});
    double *cells = picture.values.data;
    cells[0] = 100;
    const wm_plot_frame *whole = &open_plot(&picture)->whole;
    cr_expect(!whole->clipped && whole->colour.scale.to == 100);
    for (size_t frame = 1; frame < 9; frame++)
        cells[4 * frame] = 2;
    whole = &open_plot(&picture)->whole;
    cr_expect(whole->clipped && whole->colour.scale.to == 2);
    cells[4 * 8] = 90; /* the end is always on the scale */
    cr_expect_not(open_plot(&picture)->whole.clipped);
}

Test(grid_picture, three_slices_cross_at_the_middle_cell)
{
    const wm_picture picture = blank(3, (wm_array){WM_FLOAT64, 4, {2, 5, 7, 9}});
    double(*last)[7][9] = (void *)((double *)picture.values.data + 5 * 7 * 9);
    last[2][1][8] = last[0][6][4] = last[4][3][2] = last[0][0][0] = 1;
    wm_grid_plot *plot = open_plot(&picture);
    const int side = plot->views[0].width / 9;
    wm_grid_plot_draw(plot, 1, NULL);
    expect_cell(find_in_view(plot, 0, HIGHEST), 1, 8, side);
    expect_cell(find_in_view(plot, 1, HIGHEST), 6, 0, side);
    expect_cell(find_in_view(plot, 2, HIGHEST), 4, 2, side);
}

Test(grid_picture, a_line_moves_on_fixed_axes_in_the_users_units)
{
    wm_picture picture = blank(1, (wm_array){WM_FLOAT64, 2, {3, 101}});
    picture.grid.spacing = 0.5;
    double *cells = picture.values.data;
    for (size_t frame = 0; frame < 3; frame++)
        cells[frame * 101 + 20 * (frame + 1)] = (double)frame + 1;
    wm_grid_plot *plot = open_plot(&picture);
    for (size_t frame = 0; frame < 3; frame++) {
        wm_grid_plot_draw(plot, frame, NULL);
        const wm_canvas_point peak = wm_plot_frame_place(&plot->whole, 10 * ((double)frame + 1), (double)frame + 1);
        wm_canvas_box upper = plot->whole.plot;
        upper.bottom = (int)peak.y + 10;
        const wm_canvas_box tip = find(&plot->canvas, WM_LINE_COLOUR, upper);
        cr_expect(fabs(tip.top - peak.y) < 3 && fabs(tip.left - peak.x) < 3 && fabs(tip.right - peak.x) < 3);
    }
}

Test(grid_picture, many_frames_are_drawn_smaller_and_too_many_are_thinned_with_both_ends_kept)
{
    const wm_picture picture = blank(2, (wm_array){WM_FLOAT64, 3, {5000, 2, 2}});
    double *cells = picture.values.data;
    cells[1] = cells[4 * 4999 + 2] = 1;
    wm_grid_plot *plot = open_plot(&picture);
    cr_assert_eq(plot->frames, 1000);
    cr_expect_eq(plot->views[0].width, 360);
    wm_grid_plot_draw(plot, 0, NULL);
    expect_cell(find_in_view(plot, 0, HIGHEST), 0, 1, 180);
    wm_grid_plot_draw(plot, 999, NULL);
    expect_cell(find_in_view(plot, 0, HIGHEST), 1, 0, 180);
}

Test(grid_picture, any_shape_and_spacing_gives_a_picture_of_bounded_size)
{
    const wm_array shapes[] = {{WM_FLOAT64, 1, {1}},        {WM_FLOAT64, 2, {1, 1}},
                               {WM_FLOAT64, 2, {1, 50000}}, {WM_FLOAT64, 2, {20000, 150}},
                               {WM_FLOAT64, 3, {1, 1, 1}},  {WM_FLOAT64, 3, {9000, 2, 1}}};
    for (size_t i = 0; i < WM_COUNT(shapes); i++) {
        wm_picture picture = blank(shapes[i].rank, shapes[i]);
        picture.grid.spacing = i % 2 ? DBL_MIN : DBL_MAX;
        const wm_canvas canvas = draw(picture);
        cr_expect(canvas.width < 2000 && canvas.height < 2000, "case %zu", i);
    }
}

static uint32_t number_at(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

/* Takes the next chunk, which must be sound and of this type, and returns its data. */
static wm_span take_chunk(const uint8_t **at, const char *type)
{
    const uint8_t *chunk = *at;
    const uint32_t size = number_at(chunk);
    cr_assert_arr_eq(chunk + 4, type, 4, "%.4s is not %s", chunk + 4, type);
    cr_assert_eq(number_at(chunk + 8 + size), crc32(0, chunk + 4, size + 4));
    *at += size + 12;
    return (wm_span){(const char *)chunk + 8, size};
}

static void add_chunk(wm_buffer *file, const char *type, wm_span data)
{
    uint8_t size[4], sum[4];
    png_save_uint_32(size, (png_uint_32)data.size);
    png_save_uint_32(sum,
                     (png_uint_32)crc32(crc32(0, (const Bytef *)type, 4), (const Bytef *)data.data, (uInt)data.size));
    wm_buffer_append(file, size, 4);
    wm_buffer_text(file, type);
    wm_buffer_append(file, data.data, data.size);
    wm_buffer_append(file, sum, 4);
}

/* libpng reads the file's ordinary image, which must be the canvas but for the palette's rounding. */
static void expect_image(const wm_buffer *file, const wm_canvas *canvas)
{
    png_image image = {.version = PNG_IMAGE_VERSION};
    cr_assert(png_image_begin_read_from_memory(&image, file->data, file->size), "%s", image.message);
    cr_assert(image.width == (unsigned)canvas->width && image.height == (unsigned)canvas->height);
    image.format = PNG_FORMAT_BGRA;
    const size_t bytes = sizeof(wm_pixel) * (size_t)image.width * image.height;
    uint8_t *read = wm_arena_alloc(test_arena(), bytes, 1, &(wm_error){0});
    cr_assert(png_image_finish_read(&image, NULL, read, 0, NULL), "%s", image.message);
    int worst = 0;
    for (size_t i = 0; i < bytes; i++)
        worst = WM_MAX(worst, abs(read[i] - ((const uint8_t *)canvas->pixels)[i]));
    cr_expect_leq(worst, 4);
}

Test(grid_picture, an_apng_loops_through_every_frame_and_its_still_image_is_the_last)
{
    enum { FRAMES = 3 };
    const wm_picture picture = blank(2, (wm_array){WM_FLOAT64, 3, {FRAMES, 8, 40}});
    for (size_t i = 0; i < wm_array_count(&picture.values); i++)
        ((double *)picture.values.data)[i] = 1 + sin((double)i);
    wm_buffer file = {0};
    cr_assert_eq(wm_png_write(&file, &picture, (wm_interrupt){0}, test_arena(), &(wm_error){0}), WM_OK);
    wm_grid_plot *plot = open_plot(&picture);
    wm_grid_plot_draw(plot, FRAMES - 1, NULL);
    expect_image(&file, &plot->canvas);

    const uint8_t *at = (const uint8_t *)file.data + 8;
    const wm_span header = take_chunk(&at, "IHDR");
    cr_expect_arr_eq(take_chunk(&at, "acTL").data, ((uint8_t[]){0, 0, 0, FRAMES, 0, 0, 0, 0}), 8);
    take_chunk(&at, "sRGB");
    const wm_span palette = take_chunk(&at, "PLTE");
    take_chunk(&at, "IDAT");
    for (size_t frame = 0; frame < FRAMES; frame++) {
        const wm_span control = take_chunk(&at, "fcTL"), pixels = take_chunk(&at, "fdAT");
        cr_expect_eq(number_at((const uint8_t *)control.data), 2 * frame);
        cr_expect_eq(number_at((const uint8_t *)pixels.data), 2 * frame + 1);
        cr_expect_arr_eq(control.data + 4, header.data, 8);
        cr_expect_eq(number_at((const uint8_t *)control.data + 20), (frame + 1 < FRAMES ? 500U : 1500U) << 16 | 1000);
        wm_buffer still = {0};
        wm_buffer_append(&still, file.data, 8);
        add_chunk(&still, "IHDR", header);
        add_chunk(&still, "PLTE", palette);
        add_chunk(&still, "IDAT", (wm_span){pixels.data + 4, pixels.size - 4});
        add_chunk(&still, "IEND", wm_span_of(""));
        wm_grid_plot_draw(plot, frame, NULL);
        expect_image(&still, &plot->canvas);
        wm_buffer_free(&still);
    }
    take_chunk(&at, "IEND");
    cr_expect_eq((const char *)at, file.data + file.size);
    wm_buffer_free(&file);
}

Test(grid_picture, each_frame_has_its_own_title_and_no_trace_of_another)
{
    const wm_picture frames = blank(2, (wm_array){WM_FLOAT64, 3, {11, 2, 2}});
    wm_grid_plot *plot = open_plot(&frames);
    const size_t bytes = (size_t)plot->canvas.width * (size_t)plot->canvas.height * sizeof(wm_pixel);
    wm_picture still = blank(2, (wm_array){WM_FLOAT64, 2, {2, 2}});
    still.grid.times = &frames.grid.times[7];
    const wm_canvas alone = draw(still);
    wm_grid_plot_draw(plot, 10, NULL);
    cr_expect(memcmp(plot->canvas.pixels, alone.pixels, bytes) != 0);
    wm_grid_plot_draw(plot, 7, NULL);
    cr_expect(memcmp(plot->canvas.pixels, alone.pixels, bytes) == 0);
}

Test(grid_picture, a_stencil_names_its_field_and_takes_its_clock_from_its_totals)
{
    int64_t steps[] = {0, 4};
    double times[] = {0, 0.5}, masses[] = {7, 9}, cells[] = {1, 2, 3, 4, 5, 6};
    const wm_column columns[] = {{"step", {WM_INT64, 1, {2}, steps}},
                                 {"time", {WM_FLOAT64, 1, {2}, times}},
                                 {"mass", {WM_FLOAT64, 1, {2}, masses}}};
    struct wm_entry last = {"u", vector(cells + 3, 3)}, frames = {"u", matrix(cells, 2, 3)};
    const wm_stencil_output out = {.grid = last.value,
                                   .grids = {WM_GROUP, .group = {1, &last}},
                                   .frames = {WM_GROUP, .group = {1, &frames}},
                                   .totals = wm_table_value((wm_table){2, 3, columns}),
                                   .spacing = wm_real(0.1),
                                   .first_output = wm_text("u")};
    wm_picture p;
    cr_assert_eq(wm_stencil_picture(&out, "grid", &p, test_arena(), &(wm_error){0}), WM_OK);
    cr_expect(!wm_picture_is_animation(&p) && p.grid.times[0] == 0.5 && p.grid.spacing == 0.1);
    cr_expect_str_eq(p.colour_label, "u");
    cr_expect_str_eq(p.grid.clock, "time");
    times[1] = 4;
    cr_assert_eq(wm_stencil_picture(&out, "frames.u", &p, test_arena(), &(wm_error){0}), WM_OK);
    cr_expect(wm_picture_is_animation(&p) && p.grid.times[0] == 0 && p.grid.rank == 1);
    cr_expect_str_eq(p.grid.clock, "step");
    cr_assert_eq(wm_stencil_picture(&out, "totals", &p, test_arena(), &(wm_error){0}), WM_OK);
    cr_expect(p.values.shape[0] == 1 && wm_array_get(&p.values, 1) == 9 && p.x_values[1] == 4);
    cr_expect_str_eq(p.line_labels.items[0], "mass");
}

static bool is_asked_again(void *asked)
{
    return ++*(int *)asked > 30;
}

Test(grid_picture, an_animation_stops_when_it_is_interrupted)
{
    const wm_picture picture = blank(2, (wm_array){WM_FLOAT64, 3, {1000, 2, 2}});
    wm_buffer file = {0};
    int asked = 0;
    cr_expect_eq(wm_png_write(&file, &picture, (wm_interrupt){is_asked_again, &asked}, test_arena(), &(wm_error){0}),
                 WM_CANCELLED);
    cr_expect_null(file.data);
}
