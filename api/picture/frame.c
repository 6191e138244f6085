#include "api/picture/frame.h"

#include "api/picture/font.h"
#include "compute/core/common.h"

#include <math.h>

enum { EDGE = 20, TOP = 56, TICK = 6, GAP = 6, LABEL_ROOM = 36, BAR_GAP = 24, BAR_WIDTH = 20, ARROW = 16 };
enum { TITLE_SIZE = 17, LABEL_SIZE = 15, TICK_SIZE = 13, PIXELS_PER_TICK = 80 };

static const wm_colour INK = {34, 34, 34}, GRID = {230, 230, 230};

static double widest(const wm_ticks *ticks)
{
    double width = 0;
    for (int i = 0; i < ticks->count; i++)
        width = fmax(width, wm_font_width(ticks->labels[i], TICK_SIZE));
    return width;
}

static wm_ticks ticks_of(const wm_plot_frame_axis *axis, double wanted)
{
    return axis->label ? wm_scale_ticks(axis->scale, wanted, axis->whole) : (wm_ticks){0};
}

/* The room that a vertical axis takes beside its box. */
static int room_for(const wm_plot_frame_axis *axis, const wm_ticks *ticks)
{
    return axis->label ? TICK + GAP + (int)widest(ticks) + LABEL_ROOM : 0;
}

static void outline(wm_canvas *canvas, wm_canvas_box b)
{
    wm_canvas_fill(canvas, (wm_canvas_box){b.left - 1, b.top - 1, b.right + 1, b.top}, INK);
    wm_canvas_fill(canvas, (wm_canvas_box){b.left - 1, b.bottom, b.right + 1, b.bottom + 1}, INK);
    wm_canvas_fill(canvas, (wm_canvas_box){b.left - 1, b.top, b.left, b.bottom}, INK);
    wm_canvas_fill(canvas, (wm_canvas_box){b.right, b.top, b.right + 1, b.bottom}, INK);
}

static void draw_x_axis(wm_canvas *canvas, const wm_plot_frame *frame, const wm_ticks *ticks)
{
    const wm_canvas_box b = frame->plot;
    for (int i = 0; i < ticks->count; i++) {
        const int x = (int)fmin(wm_plot_frame_place(frame, ticks->values[i], 0).x, b.right - 1);
        if (frame->gridded)
            wm_canvas_fill(canvas, (wm_canvas_box){x, b.top, x + 1, b.bottom}, GRID);
        wm_canvas_fill(canvas, (wm_canvas_box){x, b.bottom, x + 1, b.bottom + TICK}, INK);
        wm_font_stroke(canvas, (wm_canvas_point){x + 0.5, b.bottom + TICK + GAP + TICK_SIZE / 2.0 + 2},
                       ticks->labels[i], (wm_font_style){TICK_SIZE, 0.5});
    }
    wm_font_stroke(canvas, (wm_canvas_point){(b.left + b.right) / 2.0, canvas->height - EDGE - LABEL_SIZE / 2.0},
                   frame->x.label, (wm_font_style){LABEL_SIZE, 0.5});
}

/* `side` is -1 for the left of the box and 1 for its right. */
static void draw_y_axis(wm_canvas *canvas, const wm_plot_frame_axis *axis, const wm_ticks *ticks, wm_canvas_box b,
                        int side, bool gridded)
{
    const int edge = side < 0 ? b.left : b.right, tip = edge + side * TICK;
    for (int i = 0; i < ticks->count; i++) {
        const int y =
            (int)fmin(b.bottom - wm_scale_share(axis->scale, ticks->values[i]) * (b.bottom - b.top), b.bottom - 1);
        if (gridded)
            wm_canvas_fill(canvas, (wm_canvas_box){b.left, y, b.right, y + 1}, GRID);
        wm_canvas_fill(canvas, (wm_canvas_box){WM_MIN(edge, tip), y, WM_MAX(edge, tip), y + 1}, INK);
        wm_font_stroke(canvas, (wm_canvas_point){tip + side * GAP, y + 1}, ticks->labels[i],
                       (wm_font_style){TICK_SIZE, side < 0});
    }
    const double x = edge + side * (room_for(axis, ticks) - LABEL_SIZE / 2.0);
    wm_font_stroke(canvas, (wm_canvas_point){x, (b.top + b.bottom) / 2.0}, axis->label,
                   (wm_font_style){LABEL_SIZE, 0.5, true});
}

/* The bar has pointed ends if some values lie beyond its range. */
static void draw_colour_bar(wm_canvas *canvas, const wm_plot_frame *frame, const wm_ticks *ticks)
{
    const int arrow = frame->clipped ? ARROW : 0, left = frame->plot.right + BAR_GAP;
    const wm_canvas_box bar = {left, frame->plot.top + arrow, left + BAR_WIDTH, frame->plot.bottom - arrow};
    for (int y = frame->plot.top; y < frame->plot.bottom; y++) {
        const int beyond = WM_MAX(WM_MAX(bar.top - y, y + 1 - bar.bottom), 0), inset = beyond * BAR_WIDTH / 2 / ARROW;
        wm_canvas_fill(canvas, (wm_canvas_box){bar.left + inset, y, bar.right - inset, y + 1},
                       wm_palette_colour(frame->palette, (bar.bottom - y - 0.5) / (bar.bottom - bar.top)));
    }
    outline(canvas, bar);
    draw_y_axis(canvas, &frame->colour, ticks, bar, 1, false);
}

wm_status wm_plot_frame_draw(wm_plot_frame *frame, wm_canvas *canvas, wm_arena *arena, wm_error *err)
{
    const double down = (double)frame->height / PIXELS_PER_TICK;
    const wm_ticks y = ticks_of(&frame->y, down), colour = ticks_of(&frame->colour, down);
    wm_ticks x = ticks_of(&frame->x, (double)frame->width / PIXELS_PER_TICK);
    x = ticks_of(&frame->x, frame->width / fmax(PIXELS_PER_TICK, 1.6 * (widest(&x) + 2 * GAP)));

    const int overhang = (int)widest(&x) / 2, left = EDGE + WM_MAX(room_for(&frame->y, &y), overhang);
    const int right = EDGE + (frame->colour.label ? BAR_GAP + BAR_WIDTH + room_for(&frame->colour, &colour) : overhang);
    const int bottom = EDGE + (frame->x.label ? TICK + GAP + TICK_SIZE + LABEL_ROOM : 0);
    frame->plot = (wm_canvas_box){left, TOP, left + frame->width, TOP + frame->height};
    const int width = WM_MAX(frame->plot.right + right, left + (int)wm_font_width(frame->title, TITLE_SIZE) + EDGE);
    WM_TRY(wm_canvas_open(canvas, width, frame->plot.bottom + bottom, arena, err));

    wm_font_stroke(canvas, (wm_canvas_point){left, TOP / 2.0 + 2}, frame->title, (wm_font_style){TITLE_SIZE});
    if (frame->x.label)
        draw_x_axis(canvas, frame, &x);
    if (frame->y.label)
        draw_y_axis(canvas, &frame->y, &y, frame->plot, -1, frame->gridded);
    if (frame->colour.label)
        draw_colour_bar(canvas, frame, &colour);
    outline(canvas, frame->plot);
    wm_canvas_paint(canvas, INK);
    return WM_OK;
}

wm_canvas_point wm_plot_frame_place(const wm_plot_frame *frame, double x, double y)
{
    return (wm_canvas_point){frame->plot.left + wm_scale_share(frame->x.scale, x) * frame->width,
                             frame->plot.bottom - wm_scale_share(frame->y.scale, y) * frame->height};
}
