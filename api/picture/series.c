#include "api/picture/series.h"

#include "api/picture/panels.h"
#include "compute/core/common.h"

#include <math.h>
#include <stdio.h>

enum { MOST_CURVES = 384, X_SAMPLES = 4096 };
enum { PANEL_RATIO = 5 }; /* a small one, since the points' scatter round each line has to show */

static const double LARGEST_DOT = 8, SMALLEST_DOT = 2.5, SMALL_PLOT_LINE_WIDTH = 1.4;

typedef struct {
    const wm_picture *picture;
    size_t curves, quantities; /* how many of them are shown */
    enum { ONE_CURVE, FEW_CURVES, SMALL_PLOTS } layout;
    wm_picture_series *series;
    size_t count;
    wm_scale reach;                       /* along x; a line is cut off beyond it */
    wm_scale ranges[WM_MOST_NAMED_LINES]; /* of each quantity */
    wm_panels panels;
} plot;

/* Keeps the series of the curves and quantities that are shown. */
static wm_status choose_series(plot *p, wm_arena *arena, wm_error *err)
{
    const wm_picture *picture = p->picture;
    WM_TRY_ALLOC(arena, p->series, WM_MIN(picture->series_count, p->curves * p->quantities), err);
    for (const wm_picture_series *s = picture->series; s < picture->series + picture->series_count; s++)
        if (s->curve < p->curves && s->quantity < p->quantities && p->count < p->curves * p->quantities)
            p->series[p->count++] = *s;
    return WM_OK;
}

/* The part of the series's line that is within reach. */
static wm_picture_points line_of(const plot *p, const wm_picture_series *series)
{
    wm_picture_points line = series->line;
    while (line.count > 0 && line.x[0] < p->reach.from)
        line = (wm_picture_points){line.x + 1, line.y + 1, line.count - 1};
    while (line.count > 0 && line.x[line.count - 1] > p->reach.to)
        line.count--;
    return line;
}

/* The places of the measured points, in order. Of very many it gives a sample, with the least, the greatest and the
 * least above 0 among them. Returns how many. */
static size_t sample_places(const plot *p, double places[static X_SAMPLES + 3], wm_poller *poller)
{
    size_t total = 0, count = 0, seen = 0;
    for (const wm_picture_series *s = p->series; s < p->series + p->count; s++)
        total += s->measured.count;
    const size_t every = WM_MAX(WM_CEIL_DIV(total, X_SAMPLES), 1);
    wm_scale range = WM_NO_RANGE;
    double least_positive = INFINITY;
    for (const wm_picture_series *s = p->series; s < p->series + p->count; s++) {
        for (size_t i = 0; i < s->measured.count; i++) {
            const double x = s->measured.x[i];
            range = wm_scale_widen(range, x);
            least_positive = x > 0 ? fmin(least_positive, x) : least_positive;
            if (seen++ % every == 0)
                places[count++] = x;
        }
        wm_poll(poller, s->measured.count);
    }
    places[count++] = range.from;
    places[count++] = range.to;
    places[count++] = fmin(least_positive, range.to);
    wm_sort_reals(places, count);
    size_t distinct = 1;
    for (size_t i = 1; i < count; i++)
        if (places[i] > places[distinct - 1])
            places[distinct++] = places[i];
    return distinct;
}

/* The measured points choose the axis. On an even one, lines may go a little beyond them, as back to the start of an
 * experiment that was first measured some time later. */
static void choose_x_axis(plot *p, wm_poller *poller)
{
    double places[X_SAMPLES + 3];
    const size_t count = sample_places(p, places, poller);
    wm_plot_frame_axis *axis = &p->panels.frame.x;
    wm_scale range = p->reach = (wm_scale){places[0], places[count - 1]};
    axis->label = p->picture->x.label;
    if (wm_line_log_axis(places, count, false, axis, poller))
        return;
    p->reach = range.from < range.to ? wm_scale_over(range.from, range.to, 0.5) : (wm_scale){-INFINITY, INFINITY};
    for (const wm_picture_series *s = p->series; s < p->series + p->count; s++) {
        const wm_picture_points line = line_of(p, s);
        if (line.count > 0)
            range = wm_scale_widen(wm_scale_widen(range, line.x[0]), line.x[line.count - 1]);
    }
    axis->scale = wm_scale_over(range.from, range.to, p->layout == SMALL_PLOTS ? 0.05 : 0.02);
}

static void measure_quantities(plot *p, wm_poller *poller)
{
    for (size_t i = 0; i < p->quantities; i++)
        p->ranges[i] = WM_NO_RANGE;
    for (const wm_picture_series *s = p->series; s < p->series + p->count; s++) {
        const wm_picture_points parts[] = {s->measured, line_of(p, s)};
        for (const wm_picture_points *part = parts; part < parts + WM_COUNT(parts); part++)
            for (size_t i = 0; i < part->count && !wm_poll(poller, 1); i++)
                p->ranges[s->quantity] = wm_scale_widen(p->ranges[s->quantity], part->y[i]);
    }
    for (size_t i = 0; i < p->quantities; i++)
        if (p->ranges[i].from > p->ranges[i].to) /* only curves that are not shown have it */
            p->ranges[i] = (wm_scale){0, 0};
}

static void arrange_by_quantity(plot *p)
{
    for (size_t i = 0; i < p->quantities; i++)
        wm_panels_add(&p->panels, p->picture->line_labels.items[i], p->ranges[i]);
    wm_panels_arrange(&p->panels, p->layout == SMALL_PLOTS ? 1 : WM_MOST_PANELS, PANEL_RATIO);
}

static wm_plot_frame frame_of(const plot *p, const wm_picture_series *series)
{
    const wm_plot_frame *frame = &p->panels.frame;
    if (p->layout == SMALL_PLOTS)
        return wm_plot_frame_small_plot(frame, (int)p->curves, (int)series->curve);
    return wm_plot_frame_panel(frame, p->layout == FEW_CURVES ? (int)series->quantity
                                                              : p->panels.lines[series->quantity].panel);
}

/* Which entry of the legend the series has. */
static size_t entry_of(const plot *p, const wm_picture_series *series)
{
    return p->layout == FEW_CURVES ? series->curve : series->quantity;
}

/* Points are paler than their line, which then shows against them however close they lie. */
static wm_colour point_colour(size_t entry)
{
    return wm_colour_mix(WM_WHITE, wm_panels_colour(entry), 0.55);
}

static void draw_points(const plot *p, const wm_picture_series *series, wm_canvas *canvas, wm_poller *poller)
{
    const wm_plot_frame frame = frame_of(p, series);
    const wm_picture_points *points = &series->measured;
    const size_t entry = entry_of(p, series);
    const double room = fmin(frame.height / 20.0 + 1, 2.5 * sqrt((double)frame.width / (double)points->count));
    const double dot = fmax(fmin(room, LARGEST_DOT), SMALLEST_DOT);
    for (size_t i = 0; i < points->count && !wm_poll(poller, WM_STROKE_WORK); i++) {
        const wm_canvas_point at =
            wm_plot_frame_place(&frame, points->x[i], p->panels.lines[entry].factor * points->y[i]);
        wm_canvas_dot(canvas, at, dot);
    }
    wm_canvas_paint(canvas, point_colour(entry));
}

/* A logarithmic axis has no place for the part of a line between 0 and the first point measured after it. */
static void draw_line(const plot *p, const wm_picture_series *series, wm_canvas *canvas, wm_poller *poller)
{
    const wm_plot_frame frame = frame_of(p, series);
    const wm_picture_points line = line_of(p, series);
    const size_t entry = entry_of(p, series);
    wm_line_trace trace = {wm_panels_pen(entry)};
    if (p->layout == SMALL_PLOTS)
        trace.pen.width = SMALL_PLOT_LINE_WIDTH;
    for (size_t i = 0; i < line.count && !wm_poll(poller, 1); i++)
        if (!frame.x.logarithmic || line.x[i] == 0 || log10(line.x[i]) >= frame.x.least_power)
            wm_line_trace_to(&trace, wm_plot_frame_place(&frame, line.x[i], p->panels.lines[entry].factor * line.y[i]),
                             canvas, poller);
    wm_line_trace_end(&trace, canvas);
    wm_canvas_paint(canvas, wm_panels_colour(entry));
}

static void draw_legend(const plot *p, wm_canvas *canvas)
{
    for (size_t entry = 0; entry < p->panels.count; entry++) {
        const wm_canvas_point at = wm_panels_sample_place(&p->panels, entry);
        wm_canvas_dot(canvas, at, LARGEST_DOT + 1);
        wm_canvas_paint(canvas, point_colour(entry));
        wm_panels_draw_entry(&p->panels, entry, canvas);
    }
}

wm_status wm_series_draw(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena,
                         wm_error *err)
{
    const size_t curves = picture->curve_labels.count, quantities = picture->line_labels.count;
    char title[280], more_curves[64] = "", more_quantities[64] = "";
    if (curves > MOST_CURVES)
        snprintf(more_curves, sizeof more_curves, " (the first %d of %zu curves)", MOST_CURVES, curves);
    if (quantities > WM_MOST_NAMED_LINES)
        snprintf(more_quantities, sizeof more_quantities, " (the first %d of %zu quantities)", WM_MOST_NAMED_LINES,
                 quantities);
    snprintf(title, sizeof title, "%.120s%s%s", picture->title, more_curves, more_quantities);
    const bool are_few = curves <= WM_LINE_COLOURS && quantities <= WM_MOST_PANELS;
    plot p = {picture, WM_MIN(curves, MOST_CURVES), WM_MIN(quantities, WM_MOST_NAMED_LINES),
              curves == 1 ? ONE_CURVE
              : are_few   ? FEW_CURVES
                          : SMALL_PLOTS,
              .panels.frame = {title, WM_PLOT_WIDTH, .y = {picture->y.label}, .gridded = true}};
    WM_TRY(choose_series(&p, arena, err));
    choose_x_axis(&p, poller);
    measure_quantities(&p, poller);
    WM_TRY(wm_poll_status(poller, 0, err));
    if (p.layout == FEW_CURVES)
        wm_panels_arrange_by_curve(&p.panels, picture, p.ranges);
    else
        arrange_by_quantity(&p);
    if (p.layout == SMALL_PLOTS)
        WM_TRY(wm_plot_frame_draw_small_plots(&p.panels.frame, (wm_texts){picture->curve_labels.items, p.curves},
                                              canvas, arena, err));
    else
        WM_TRY(wm_plot_frame_draw(&p.panels.frame, canvas, arena, err));
    for (const wm_picture_series *s = p.series; s < p.series + p.count && !wm_poll(poller, WM_PAINT_WORK); s++)
        draw_points(&p, s, canvas, poller);
    for (const wm_picture_series *s = p.series; s < p.series + p.count && !wm_poll(poller, WM_PAINT_WORK); s++)
        draw_line(&p, s, canvas, poller);
    draw_legend(&p, canvas);
    return WM_OK;
}
