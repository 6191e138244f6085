#include "api/picture/draw.h"

#include "api/picture/contours.h"
#include "api/picture/grid.h"
#include "api/picture/line.h"
#include "api/picture/map.h"
#include "api/picture/named_lines.h"
#include "api/picture/part.h"
#include "api/picture/routes.h"
#include "api/picture/series.h"
#include "api/picture/timeline.h"
#include "api/picture/to_scale.h"
#include "compute/core/common.h"
#include "compute/core/picture_routes.h"

#include <math.h>
#include <stdio.h>

enum { MOST_LINES = 64, MOST_PATHS = 300, PATHS_MARGIN = 30, SIZE_SAMPLES = 4096 };

static const wm_colour CONTOUR = {255, 255, 255};

static wm_scale range_of(const wm_array *values, wm_poller *poller)
{
    return wm_map_range(values, 0, wm_array_count(values), poller);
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
    wm_scale range = range_of(&picture->values, poller);
    if (picture->signed_colours) {
        const double limit = picture->colour_limit, largest = limit > 0 ? limit : fmax(-range.from, range.to);
        const double usual = limit > 0 ? limit : usual_size(&picture->values);
        frame->clipped = usual > 0 && usual < largest / 2;
        frame->palette = WM_PALETTE_SIGNED;
        range = frame->clipped ? (wm_scale){-usual, usual} : (wm_scale){-largest, largest};
    }
    frame->colour = (wm_plot_frame_axis){picture->colour_label, wm_scale_over(range.from, range.to, 0)};
}

/* If both axes have the same range, cells are square, and a whole number of pixels wide where that fits. A very thin
 * grid is stretched to WM_LEAST_MAP_SIDE. */
static wm_status draw_map(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena,
                          wm_error *err)
{
    const size_t rows = picture->values.shape[0], columns = picture->values.shape[1];
    const double longer = (double)WM_MAX(rows, columns);
    const double pixels =
        longer > WM_LARGEST_MAP_SIDE ? WM_LARGEST_MAP_SIDE / longer : fmax(round(WM_MAP_SIDE / longer), 1);
    const bool alike = picture->x.first == picture->y.first && picture->x.last == picture->y.last;
    wm_plot_frame frame = {
        .title = picture->title,
        .width = alike ? (int)fmax(round((double)columns * pixels), WM_LEAST_MAP_SIDE) : WM_PLOT_WIDTH,
        .height = alike ? (int)fmax(round((double)rows * pixels), WM_LEAST_MAP_SIDE) : WM_PLOT_HEIGHT,
        .x = axis_of_cells(&picture->x, columns, false),
        .y = axis_of_cells(&picture->y, rows, !picture->y_upwards)};
    choose_colours(picture, &frame, poller);
    WM_TRY(wm_plot_frame_draw(&frame, canvas, arena, err));
    wm_map_fill(&(wm_map_plane){&picture->values, rows, columns, 0, columns, 1, picture->y_upwards}, &frame, canvas,
                poller);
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
    const wm_scale range = range_of(&picture->values, poller);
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
                                    : WM_LINE_COLOUR);
    }
    return WM_OK;
}

/* Every point gets a dot, but at most MOST_PATHS of them get their paths drawn. */
static wm_status draw_paths(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena,
                            wm_error *err)
{
    const size_t frames = picture->values.shape[0], count = picture->values.shape[1];
    wm_plot_frame frame = wm_to_scale_frame(picture, (wm_to_scale_size){WM_MAP_SIDE, PATHS_MARGIN}, poller);
    WM_TRY(wm_plot_frame_draw(&frame, canvas, arena, err));
    for (size_t i = 0; frames > 1 && i < count && !wm_poll(poller, WM_PAINT_WORK);
         i += WM_CEIL_DIV(count, MOST_PATHS)) {
        for (size_t at = i + count; at < frames * count && !wm_poll(poller, WM_STROKE_WORK); at += count)
            wm_canvas_stroke(canvas, wm_to_scale_place(picture, &frame, at - count),
                             wm_to_scale_place(picture, &frame, at), count > 12 ? 1 : 1.8);
        wm_canvas_paint(canvas, wm_palette_colour(WM_PALETTE_RISING, 0.1 + 0.9 * (double)i / (double)count));
    }
    const double width = fmin(fmax(100 / sqrt((double)count), 1), 8);
    for (size_t at = (frames - 1) * count; at < frames * count && !wm_poll(poller, WM_STROKE_WORK); at++)
        wm_canvas_dot(canvas, wm_to_scale_place(picture, &frame, at), width);
    wm_canvas_paint(canvas, WM_LINE_COLOUR);
    return WM_OK;
}

static wm_status draw_last_frame(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena,
                                 wm_error *err)
{
    wm_grid_plot plot;
    WM_TRY(wm_grid_plot_open(&plot, picture, poller, arena, err));
    wm_grid_plot_draw(&plot, plot.frames - 1, poller);
    *canvas = plot.canvas;
    return WM_OK;
}

wm_status wm_picture_draw(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena,
                          wm_error *err)
{
    const bool is_series = picture->kind == WM_PICTURE_SERIES;
    const bool is_timeline = picture->kind == WM_PICTURE_ROUTE && picture->routes->is_timeline;
    if ((is_series ? picture->series_count : wm_array_count(&picture->values)) == 0 && !is_timeline)
        return wm_fail(err, WM_NOT_FOUND, NULL, "the %s is empty, so it has no picture", is_series ? "table" : "array");
    WM_TRY(wm_font_check(err));
    if (is_series)
        WM_TRY(wm_series_draw(picture, canvas, poller, arena, err));
    else if (picture->kind == WM_PICTURE_MAP)
        WM_TRY((picture->part ? wm_part_draw : draw_map)(picture, canvas, poller, arena, err));
    else if (picture->kind == WM_PICTURE_GRID)
        WM_TRY(draw_last_frame(picture, canvas, poller, arena, err));
    else if (picture->kind == WM_PICTURE_PATHS)
        WM_TRY(draw_paths(picture, canvas, poller, arena, err));
    else if (picture->kind == WM_PICTURE_ROUTE)
        WM_TRY((is_timeline ? wm_timeline_draw : wm_routes_draw)(picture, canvas, poller, arena, err));
    else if (picture->line_labels.count > 0 || picture->bands)
        WM_TRY(wm_named_lines_draw(picture, canvas, poller, arena, err));
    else
        WM_TRY(draw_lines(picture, canvas, poller, arena, err));
    WM_TRY(wm_poll_status(poller, 0, err));
    return wm_canvas_status(canvas, err);
}
