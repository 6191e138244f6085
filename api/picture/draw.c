#include "api/picture/draw.h"

#include "api/picture/contours.h"
#include "api/picture/line.h"
#include "api/picture/named_lines.h"
#include "api/picture/part.h"
#include "api/picture/series.h"
#include "compute/core/common.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAP_SIDE = 720, LARGEST_MAP_SIDE = 1200, LEAST_SIDE = 240 };
enum { MOST_LINES = 64, MOST_PATHS = 300, SIZE_SAMPLES = 4096 };

static const wm_colour LINE = {33, 102, 172}, CITY = {34, 34, 34}, START = {214, 39, 40}, CONTOUR = {255, 255, 255};

/* The least and greatest of every `stride`th cell from `first`. */
static wm_scale range_of(const wm_array *values, size_t first, size_t stride, wm_poller *poller)
{
    wm_scale range = {wm_picture_cell(values, first), wm_picture_cell(values, first)};
    for (size_t i = first, count = wm_array_count(values); i < count && !wm_poll(poller, 1); i += stride) {
        const double value = wm_picture_cell(values, i);
        range = (wm_scale){WM_MIN(range.from, value), WM_MAX(range.to, value)};
    }
    return range;
}

static wm_plot_frame_axis axis_of_cells(const wm_picture_axis *axis, size_t cells, bool backwards)
{
    const double step = wm_picture_step(axis, cells);
    const wm_scale edges = wm_scale_over(axis->first - step / 2, axis->first + step * ((double)cells - 0.5), 0);
    return (wm_plot_frame_axis){axis->label, backwards ? (wm_scale){edges.to, edges.from} : edges,
                                axis->first == axis->last, .names = axis->names};
}

/* The 99th percentile of the cells' magnitudes, from a sample. Steps of the golden ratio spread the sample over all
 * rows and columns. */
static double usual_size(const wm_array *values)
{
    double sizes[SIZE_SAMPLES];
    for (size_t i = 0; i < SIZE_SAMPLES; i++)
        sizes[i] = fabs(wm_picture_cell(
            values, (size_t)(fmod((double)i * 0.6180339887498949, 1) * (double)wm_array_count(values))));
    wm_sort_reals(sizes, SIZE_SAMPLES);
    return sizes[SIZE_SAMPLES * 99 / 100];
}

static void choose_colours(const wm_picture *picture, wm_plot_frame *frame, wm_poller *poller)
{
    wm_scale range = range_of(&picture->values, 0, 1, poller);
    if (picture->signed_colours) {
        const double limit = picture->colour_limit, largest = limit > 0 ? limit : fmax(-range.from, range.to);
        const double usual = limit > 0 ? limit : usual_size(&picture->values);
        frame->clipped = usual > 0 && usual < largest / 2;
        frame->palette = WM_PALETTE_SIGNED;
        range = frame->clipped ? (wm_scale){-usual, usual} : (wm_scale){-largest, largest};
    }
    frame->colour = (wm_plot_frame_axis){picture->colour_label, wm_scale_over(range.from, range.to, 0)};
}

/* The cells along one axis that a pixel covers. */
typedef struct {
    size_t first, end;
} cell_range;

static cell_range cells_under(size_t pixel, size_t pixels, size_t cells)
{
    const size_t first = pixel * cells / pixels;
    return (cell_range){first, WM_MAX((pixel + 1) * cells / pixels, first + 1)};
}

static double mean_of(const wm_array *values, cell_range rows, cell_range columns)
{
    const double weight = 1 / (double)((rows.end - rows.first) * (columns.end - columns.first));
    double mean = 0;
    for (size_t row = rows.first; row < rows.end; row++)
        for (size_t column = columns.first; column < columns.end; column++)
            mean += weight * wm_picture_cell(values, row * values->shape[1] + column);
    return mean;
}

static void fill_map_row(const wm_array *values, cell_range rows, const wm_plot_frame *frame, wm_colour *pixels,
                         wm_poller *poller)
{
    cell_range before = {SIZE_MAX};
    for (size_t x = 0; x < (size_t)frame->width; x++) {
        const cell_range columns = cells_under(x, (size_t)frame->width, values->shape[1]);
        if (columns.first == before.first)
            pixels[x] = pixels[x - 1];
        else if (!wm_poll(poller, (rows.end - rows.first) * (columns.end - columns.first)))
            pixels[x] =
                wm_palette_colour(frame->palette, wm_scale_share(frame->colour.scale, mean_of(values, rows, columns)));
        before = columns;
    }
}

/* A pixel is the mean of the cells that it covers. One that covers the same cells as its neighbour is copied, so each
 * cell is read once, whatever the grid's shape. */
static void fill_map(const wm_picture *picture, const wm_plot_frame *frame, wm_canvas *canvas, wm_poller *poller)
{
    const ptrdiff_t step = picture->y_upwards ? -canvas->width : canvas->width;
    const ptrdiff_t first_line = picture->y_upwards ? frame->plot.bottom - 1 : frame->plot.top;
    cell_range before = {SIZE_MAX};
    for (ptrdiff_t y = 0; y < frame->height; y++) {
        const cell_range rows = cells_under((size_t)y, (size_t)frame->height, picture->values.shape[0]);
        wm_colour *pixels = canvas->pixels + first_line * canvas->width + frame->plot.left + y * step;
        if (rows.first == before.first)
            memcpy(pixels, pixels - step, (size_t)frame->width * sizeof *pixels);
        else
            fill_map_row(&picture->values, rows, frame, pixels, poller);
        before = rows;
    }
}

/* If both axes have the same range, cells are square, and a whole number of pixels wide where that fits. A very thin
 * grid is stretched to LEAST_SIDE. */
static wm_status draw_map(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena,
                          wm_error *err)
{
    const size_t rows = picture->values.shape[0], columns = picture->values.shape[1];
    const double longer = (double)WM_MAX(rows, columns);
    const double pixels = longer > LARGEST_MAP_SIDE ? LARGEST_MAP_SIDE / longer : fmax(round(MAP_SIDE / longer), 1);
    const bool alike = picture->x.first == picture->y.first && picture->x.last == picture->y.last;
    wm_plot_frame frame = {.title = picture->title,
                           .width = alike ? (int)fmax(round((double)columns * pixels), LEAST_SIDE) : WM_PLOT_WIDTH,
                           .height = alike ? (int)fmax(round((double)rows * pixels), LEAST_SIDE) : WM_PLOT_HEIGHT,
                           .x = axis_of_cells(&picture->x, columns, false),
                           .y = axis_of_cells(&picture->y, rows, !picture->y_upwards)};
    choose_colours(picture, &frame, poller);
    WM_TRY(wm_plot_frame_draw(&frame, canvas, arena, err));
    fill_map(picture, &frame, canvas, poller);
    if (picture->contours.count > 0) {
        wm_contours_stroke(picture, frame.plot, canvas, poller);
        wm_canvas_paint(canvas, CONTOUR);
    }
    return WM_OK;
}

static wm_status draw_lines(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena,
                            wm_error *err)
{
    const size_t rows = picture->values.shape[0], every = WM_CEIL_DIV(rows, MOST_LINES);
    const wm_scale range = range_of(&picture->values, 0, 1, poller);
    char title[160];
    snprintf(title, sizeof title, every > 1 ? "%s (one line in %zu)" : "%s", picture->title, every);
    wm_plot_frame frame = {
        .title = title,
        .width = WM_PLOT_WIDTH,
        .height = WM_PLOT_HEIGHT,
        .x = wm_line_x_axis(picture),
        .y = {picture->y.label, wm_scale_over(range.from, range.to, 0.04)},
        .colour = {rows > 1 ? picture->colour_label : NULL, {-0.5, (double)rows - 0.5}, true},
        .gridded = true,
    };
    WM_TRY(wm_plot_frame_draw(&frame, canvas, arena, err));
    for (size_t row = 0; row < rows && !wm_poll(poller, WM_PAINT_WORK); row += every) {
        wm_line_stroke(picture, row, 1, (wm_line_pen){rows > 12 ? 1.3 : 2.2}, &frame, canvas, poller);
        wm_canvas_paint(canvas, rows > 1
                                    ? wm_palette_colour(frame.palette, wm_scale_share(frame.colour.scale, (double)row))
                                    : LINE);
    }
    return WM_OK;
}

/* Points lie along the last axis. */
static wm_canvas_point point_of(const wm_picture *picture, const wm_plot_frame *frame, size_t index)
{
    const size_t at = index * picture->values.shape[picture->values.rank - 1];
    return wm_plot_frame_place(frame, wm_picture_cell(&picture->values, at), wm_picture_cell(&picture->values, at + 1));
}

static wm_scale centred(wm_scale range, double span)
{
    const double middle = range.from / 2 + range.to / 2;
    return wm_scale_over(middle - span / 2, middle + span / 2, 0);
}

/* A frame round all the points, with the same scale on both axes. */
static wm_status frame_points(const wm_picture *picture, wm_plot_frame *frame, wm_canvas *canvas, wm_poller *poller,
                              wm_arena *arena, wm_error *err)
{
    const size_t stride = picture->values.shape[picture->values.rank - 1];
    const wm_scale x = range_of(&picture->values, 0, stride, poller), y = range_of(&picture->values, 1, stride, poller);
    const double across = fmin((x.to - x.from) * picture->x_stretch, 1e308), down = fmin(y.to - y.from, 1e308);
    const double per_pixel = fmax(fmax(across, down) / MAP_SIDE, 1e-200), border = 60;
    *frame = (wm_plot_frame){.title = picture->title,
                             .width = (int)fmax(across / per_pixel + border, LEAST_SIDE),
                             .height = (int)fmax(down / per_pixel + border, LEAST_SIDE)};
    frame->x = (wm_plot_frame_axis){picture->x.label, centred(x, frame->width * per_pixel / picture->x_stretch)};
    frame->y = (wm_plot_frame_axis){picture->y.label, centred(y, frame->height * per_pixel)};
    return wm_plot_frame_draw(frame, canvas, arena, err);
}

/* Every point gets a dot, but at most MOST_PATHS of them get their paths drawn. */
static wm_status draw_paths(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena,
                            wm_error *err)
{
    const size_t frames = picture->values.shape[0], count = picture->values.shape[1];
    wm_plot_frame frame;
    WM_TRY(frame_points(picture, &frame, canvas, poller, arena, err));
    for (size_t i = 0; frames > 1 && i < count && !wm_poll(poller, WM_PAINT_WORK);
         i += WM_CEIL_DIV(count, MOST_PATHS)) {
        for (size_t at = i + count; at < frames * count && !wm_poll(poller, WM_STROKE_WORK); at += count)
            wm_canvas_stroke(canvas, point_of(picture, &frame, at - count), point_of(picture, &frame, at),
                             count > 12 ? 1 : 1.8);
        wm_canvas_paint(canvas, wm_palette_colour(WM_PALETTE_RISING, 0.1 + 0.9 * (double)i / (double)count));
    }
    const double width = fmin(fmax(100 / sqrt((double)count), 1), 8);
    for (size_t at = (frames - 1) * count; at < frames * count && !wm_poll(poller, WM_STROKE_WORK); at++)
        wm_canvas_stroke(canvas, point_of(picture, &frame, at), point_of(picture, &frame, at), width);
    wm_canvas_paint(canvas, LINE);
    return WM_OK;
}

static wm_status draw_route(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena,
                            wm_error *err)
{
    const size_t count = picture->values.shape[0];
    wm_plot_frame frame;
    WM_TRY(frame_points(picture, &frame, canvas, poller, arena, err));
    const double width = fmin(fmax(60 / sqrt((double)count), 0.5), 2.2);
    for (size_t i = 1; i < count && !wm_poll(poller, WM_STROKE_WORK); i++)
        wm_canvas_stroke(canvas, point_of(picture, &frame, i - 1), point_of(picture, &frame, i), width);
    wm_canvas_paint(canvas, LINE);
    for (size_t i = 0; i < count && width > 1; i++)
        wm_canvas_stroke(canvas, point_of(picture, &frame, i), point_of(picture, &frame, i), 3.2 * width);
    wm_canvas_paint(canvas, CITY);
    const wm_canvas_point start = point_of(picture, &frame, 0);
    wm_canvas_stroke(canvas, start, start, 14);
    wm_canvas_paint(canvas, START);
    return WM_OK;
}

wm_status wm_picture_draw(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena,
                          wm_error *err)
{
    const bool is_series = picture->kind == WM_PICTURE_SERIES;
    if ((is_series ? picture->series_count : wm_array_count(&picture->values)) == 0)
        return wm_fail(err, WM_NOT_FOUND, NULL, "the %s is empty, so it has no picture", is_series ? "table" : "array");
    if (is_series)
        WM_TRY(wm_series_draw(picture, canvas, poller, arena, err));
    else if (picture->kind == WM_PICTURE_MAP)
        WM_TRY((picture->part ? wm_part_draw : draw_map)(picture, canvas, poller, arena, err));
    else if (picture->kind == WM_PICTURE_PATHS)
        WM_TRY(draw_paths(picture, canvas, poller, arena, err));
    else if (picture->kind == WM_PICTURE_LINES && (picture->line_labels.count > 0 || picture->bands))
        WM_TRY(wm_named_lines_draw(picture, canvas, poller, arena, err));
    else
        WM_TRY((picture->kind == WM_PICTURE_LINES ? draw_lines : draw_route)(picture, canvas, poller, arena, err));
    return wm_poll_status(poller, 0, err);
}
