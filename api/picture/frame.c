#include "api/picture/frame.h"

#include "api/picture/font.h"
#include "compute/core/common.h"

#include <math.h>

enum { EDGE = 20, TOP = 56, TICK = 6, GAP = 6, LABEL_ROOM = 36, BAR_GAP = 24, BAR_WIDTH = 20, ARROW = 16 };
enum { TITLE_SIZE = 17, LABEL_SIZE = 15, TICK_SIZE = 13, PIXELS_PER_TICK = 80, PANEL_GAP = 22 };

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
    if (axis->label && axis->logarithmic)
        return wm_scale_decades((wm_scale){axis->least_power, axis->scale.to}, wanted, isfinite(axis->zero_power));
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

/* Only the lowest panel has the labels. */
static void draw_x_axis(wm_canvas *canvas, const wm_plot_frame *frame, const wm_ticks *ticks, bool is_lowest)
{
    const wm_canvas_box b = frame->plot;
    for (int i = 0; i < ticks->count; i++) {
        const int x = (int)fmin(wm_plot_frame_place(frame, ticks->values[i], 0).x, b.right - 1);
        if (frame->gridded)
            wm_canvas_fill(canvas, (wm_canvas_box){x, b.top, x + 1, b.bottom}, GRID);
        wm_canvas_fill(canvas, (wm_canvas_box){x, b.bottom, x + 1, b.bottom + TICK}, INK);
        if (is_lowest)
            wm_font_stroke(canvas, (wm_canvas_point){x + 0.5, b.bottom + TICK + GAP + TICK_SIZE / 2.0 + 2},
                           ticks->labels[i], (wm_font_style){TICK_SIZE, 0.5});
    }
    if (is_lowest)
        wm_font_stroke(canvas,
                       (wm_canvas_point){(b.left + b.right) / 2.0,
                                         canvas->height - frame->footer_height - EDGE - LABEL_SIZE / 2.0},
                       frame->x.label, (wm_font_style){LABEL_SIZE, 0.5});
}

/* `side` is -1 for the left of the box and 1 for its right. The label is at the far side of `room`. */
static void draw_y_axis(wm_canvas *canvas, const wm_plot_frame_axis *axis, const wm_ticks *ticks, wm_canvas_box b,
                        int side, int room, bool gridded)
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
    const double x = edge + side * (room - LABEL_SIZE / 2.0);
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
    draw_y_axis(canvas, &frame->colour, ticks, bar, 1, room_for(&frame->colour, ticks), false);
}

wm_plot_frame wm_plot_frame_panel(const wm_plot_frame *frame, int index)
{
    wm_plot_frame panel = *frame;
    if (frame->panel_count == 0)
        return panel;
    for (int i = 0; i < index; i++)
        panel.plot.top += frame->panels[i].height + PANEL_GAP;
    panel.height = frame->panels[index].height;
    panel.plot.bottom = panel.plot.top + panel.height;
    panel.y.scale = frame->panels[index].scale;
    return panel;
}

/* A low panel has its ticks closer together, or it might have only one. */
static wm_ticks y_ticks_of(const wm_plot_frame *panel)
{
    return ticks_of(&panel->y, fmax((double)panel->height / PIXELS_PER_TICK, panel->panel_count ? 3.5 : 0));
}

wm_status wm_plot_frame_draw(wm_plot_frame *frame, wm_canvas *canvas, wm_arena *arena, wm_error *err)
{
    const int panels = WM_MAX(frame->panel_count, 1);
    int y_room = 0, height = -PANEL_GAP;
    for (int i = 0; i < panels; i++) {
        const wm_plot_frame panel = wm_plot_frame_panel(frame, i);
        const wm_ticks y = y_ticks_of(&panel);
        y_room = WM_MAX(y_room, room_for(&panel.y, &y));
        height += panel.height + PANEL_GAP;
    }
    const wm_ticks colour = ticks_of(&frame->colour, (double)height / PIXELS_PER_TICK);
    wm_ticks x = ticks_of(&frame->x, (double)frame->width / PIXELS_PER_TICK);
    x = ticks_of(&frame->x, frame->width / fmax(PIXELS_PER_TICK, 1.6 * (widest(&x) + 2 * GAP)));

    const int overhang = (int)widest(&x) / 2, left = EDGE + WM_MAX(y_room, overhang);
    const int right = EDGE + (frame->colour.label ? BAR_GAP + BAR_WIDTH + room_for(&frame->colour, &colour)
                                                  : WM_MAX(overhang, frame->legend_width));
    const int bottom = EDGE + frame->footer_height + (frame->x.label ? TICK + GAP + TICK_SIZE + LABEL_ROOM : 0);
    frame->plot = (wm_canvas_box){left, TOP, left + frame->width, TOP + height};
    const int width = WM_MAX(frame->plot.right + right, left + (int)wm_font_width(frame->title, TITLE_SIZE) + EDGE);
    WM_TRY(wm_canvas_open(canvas, width, frame->plot.bottom + bottom, arena, err));

    wm_font_stroke(canvas, (wm_canvas_point){left, TOP / 2.0 + 2}, frame->title, (wm_font_style){TITLE_SIZE});
    for (int i = 0; i < panels; i++) {
        const wm_plot_frame panel = wm_plot_frame_panel(frame, i);
        const wm_ticks y = y_ticks_of(&panel);
        if (frame->x.label)
            draw_x_axis(canvas, &panel, &x, i + 1 == panels);
        if (frame->y.label)
            draw_y_axis(canvas, &panel.y, &y, panel.plot, -1, y_room, frame->gridded);
        outline(canvas, panel.plot);
    }
    if (frame->colour.label)
        draw_colour_bar(canvas, frame, &colour);
    wm_canvas_paint(canvas, INK);
    return WM_OK;
}

wm_canvas_point wm_plot_frame_place(const wm_plot_frame *frame, double x, double y)
{
    if (frame->x.logarithmic)
        x = x > 0 ? log10(x) : frame->x.zero_power;
    return (wm_canvas_point){frame->plot.left + wm_scale_share(frame->x.scale, x) * frame->width,
                             frame->plot.bottom - wm_scale_share(frame->y.scale, y) * frame->height};
}
