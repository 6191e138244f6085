#include "api/picture/draw.h"

#include "api/picture/contours.h"
#include "api/picture/grid.h"
#include "api/picture/line.h"
#include "api/picture/map.h"
#include "api/picture/named_lines.h"
#include "api/picture/part.h"
#include "api/picture/paths.h"
#include "api/picture/routes.h"
#include "api/picture/series.h"
#include "api/picture/timeline.h"
#include "api/picture/to_scale.h"
#include "compute/core/common.h"
#include "compute/core/picture_routes.h"

#include <math.h>
#include <stdio.h>

enum { CONTOUR_LEVELS = 8, SIZE_SAMPLES = 4096 };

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
    } else if (wm_scale_is_signed(range) && !picture->contours.field) { /* white contours would not show */
        frame->palette = WM_PALETTE_SIGNED;
        range = (wm_scale){fmin(range.from, -range.to), fmax(-range.from, range.to)};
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
    const bool alike =
        picture->square_cells || (picture->x.first == picture->y.first && picture->x.last == picture->y.last);
    wm_plot_frame frame = {
        .title = picture->title,
        .width = alike ? (int)fmax(round((double)columns * pixels), WM_LEAST_MAP_SIDE) : WM_PLOT_WIDTH,
        .height = alike ? (int)fmax(round((double)rows * pixels), WM_LEAST_MAP_SIDE) : WM_PLOT_HEIGHT,
        .x = axis_of_cells(&picture->x, columns, false),
        .y = axis_of_cells(&picture->y, rows, !picture->y_upwards)};
    choose_colours(picture, &frame, poller);
    wm_picture_contours contours = picture->contours;
    wm_ticks levels;
    char title[160];
    if (contours.field && !contours.levels) {
        levels = wm_contours_round_levels(frame.colour.scale, CONTOUR_LEVELS);
        contours = (wm_picture_contours){contours.field, levels.values, (size_t)levels.count};
        snprintf(title, sizeof title, "%.100s, with contours %g apart", picture->title, levels.step);
        if (wm_contours_are_dense(picture, &contours, frame.width))
            contours.count = 0;
        frame.title = contours.count > 0 ? title : frame.title;
    }
    WM_TRY(wm_plot_frame_draw(&frame, canvas, arena, err));
    wm_map_fill(&(wm_map_plane){&picture->values, rows, columns, 0, columns, 1, picture->y_upwards}, &frame, canvas,
                poller);
    if (contours.count > 0) {
        wm_contours_stroke(picture, &contours, frame.plot, canvas, poller);
        wm_canvas_paint(canvas, WM_WHITE);
    }
    return WM_OK;
}

/* An array of one row, which has no name but that of its axis. */
static wm_status draw_line(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena,
                           wm_error *err)
{
    const wm_scale range = range_of(&picture->values, poller);
    wm_plot_frame frame = {
        .title = picture->title,
        .width = WM_PLOT_WIDTH,
        .height = WM_PLOT_HEIGHT,
        .x = wm_line_x_axis(picture),
        .y = {picture->y.label, wm_scale_over(range.from, range.to, 0.04)},
        .gridded = true,
    };
    WM_TRY(wm_plot_frame_draw(&frame, canvas, arena, err));
    wm_line_stroke(picture, 0, 1, (wm_line_pen){WM_LINE_WIDTH}, &frame, canvas, poller);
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
        WM_TRY(wm_paths_draw(picture, canvas, poller, arena, err));
    else if (picture->kind == WM_PICTURE_ROUTE)
        WM_TRY((is_timeline ? wm_timeline_draw : wm_routes_draw)(picture, canvas, poller, arena, err));
    else if (picture->line_labels.count > 0)
        WM_TRY(wm_named_lines_draw(picture, canvas, poller, arena, err));
    else
        WM_TRY(draw_line(picture, canvas, poller, arena, err));
    WM_TRY(wm_poll_status(poller, 0, err));
    return wm_canvas_status(canvas, err);
}
