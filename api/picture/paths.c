#include "api/picture/paths.h"

#include "api/picture/panels.h"
#include "api/picture/to_scale.h"
#include "compute/core/common.h"

#include <stdio.h>

enum { MOST_PATHS = 300, MOST_DOTS = 20000, MARGIN = 30, BIN_SIDE = 3 };

typedef struct {
    const wm_picture *picture;
    size_t frames, bodies;
    wm_panels legend; /* its frame is the picture's; it has no lines if the bodies are too many to name */
    wm_canvas *canvas;
    wm_poller *poller;
} plot;

static wm_canvas_point place_of(const plot *p, size_t frame, size_t body)
{
    return wm_to_scale_place(p->picture, &p->legend.frame, frame * p->bodies + body);
}

static void draw_paths(const plot *p)
{
    for (size_t body = 0; p->frames > 1 && body < p->bodies && !wm_poll(p->poller, WM_PAINT_WORK);
         body += WM_CEIL_DIV(p->bodies, MOST_PATHS)) {
        wm_canvas_point from = place_of(p, 0, body);
        for (size_t frame = 1; frame < p->frames && !wm_poll(p->poller, WM_STROKE_WORK); frame++) {
            const wm_canvas_point to = place_of(p, frame, body);
            if (frame + 1 < p->frames && fabs(to.x - from.x) + fabs(to.y - from.y) < 1)
                continue;
            wm_canvas_stroke(p->canvas, from, to, p->legend.count ? 1.8 : 1);
            from = to;
        }
        wm_canvas_paint(p->canvas, p->legend.count ? wm_panels_colour(body)
                                                   : wm_palette_colour(WM_PALETTE_RISING,
                                                                       0.1 + 0.9 * (double)body / (double)p->bodies));
    }
}

static wm_status draw_dots(plot *p, wm_arena *arena, wm_error *err)
{
    const wm_texts names = p->picture->line_labels;
    const bool has_legend = p->bodies <= WM_MOST_NAMED_PATHS && (p->frames > 1 || names.count > 0);
    for (size_t body = 0; has_legend && body < p->bodies; body++) {
        char number[32];
        snprintf(number, sizeof number, "body %zu", body);
        wm_panels_add(&p->legend, body < names.count && *names.items[body] ? names.items[body] : number,
                      (wm_scale){0, 0});
    }
    wm_panels_arrange_legend(&p->legend);
    WM_TRY(wm_plot_frame_draw(&p->legend.frame, p->canvas, arena, err));
    draw_paths(p);
    const double width = fmin(fmax(150 / sqrt((double)p->bodies), 1.5), 8);
    for (size_t body = 0; body < p->bodies && !wm_poll(p->poller, WM_STROKE_WORK); body++) {
        wm_canvas_dot(p->canvas, place_of(p, p->frames - 1, body), width);
        if (body >= p->legend.count)
            continue;
        wm_canvas_paint(p->canvas, wm_panels_colour(body));
        wm_panels_draw_entry(&p->legend, body, p->canvas);
    }
    wm_canvas_paint(p->canvas, WM_LINE_COLOUR);
    return WM_OK;
}

/* The colours are logarithmic, since a cluster's core may be thousands of times as dense as its edge. */
static wm_status draw_density(plot *p, wm_arena *arena, wm_error *err)
{
    wm_plot_frame *frame = &p->legend.frame;
    const int columns = WM_CEIL_DIV(frame->width, BIN_SIDE), rows = WM_CEIL_DIV(frame->height, BIN_SIDE);
    uint32_t *counts = wm_arena_zeros(arena, (size_t)rows * (size_t)columns, sizeof *counts, err), most = 10;
    if (!counts)
        return WM_UNAVAILABLE;
    frame->plot = (wm_canvas_box){0, 0, frame->width, frame->height}; /* until it is drawn */
    for (size_t body = 0; body < p->bodies && !wm_poll(p->poller, 4); body++) {
        const wm_canvas_point at = place_of(p, p->frames - 1, body);
        if (!(at.x >= 0 && at.x < frame->width && at.y >= 0 && at.y < frame->height))
            continue;
        const uint32_t count = ++counts[(int)at.y / BIN_SIDE * columns + (int)at.x / BIN_SIDE];
        most = WM_MAX(most, count);
    }
    char label[64];
    snprintf(label, sizeof label, "bodies in a square of side %.3g",
             (frame->y.scale.to - frame->y.scale.from) / frame->height * BIN_SIDE);
    frame->colour = wm_plot_frame_log_axis(label, 1, most, 0);
    WM_TRY(wm_plot_frame_draw(frame, p->canvas, arena, err));
    draw_paths(p);
    const wm_canvas_box b = frame->plot;
    for (int bin = 0; bin < rows * columns; bin++) {
        const int left = b.left + bin % columns * BIN_SIDE, top = b.top + bin / columns * BIN_SIDE;
        if (counts[bin] > 0)
            wm_canvas_fill(
                p->canvas,
                (wm_canvas_box){left, top, WM_MIN(left + BIN_SIDE, b.right), WM_MIN(top + BIN_SIDE, b.bottom)},
                wm_palette_colour(frame->palette, wm_plot_frame_share(&frame->colour, counts[bin])));
    }
    return WM_OK;
}

wm_status wm_paths_draw(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena, wm_error *err)
{
    plot p = {picture,
              picture->values.shape[0],
              picture->values.shape[1],
              {.frame = wm_to_scale_frame(picture, (wm_to_scale_size){WM_MAP_SIDE, MARGIN}, poller)},
              canvas,
              poller};
    return (p.bodies > MOST_DOTS ? draw_density : draw_dots)(&p, arena, err);
}
