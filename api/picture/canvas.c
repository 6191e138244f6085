/* Cairo takes microseconds for each call, and far longer for a path that crosses itself often. So lines are gathered
 * into paths of a bounded length, and boxes of whole pixels are written straight into memory. */
#include "api/picture/canvas.h"

#include "compute/core/common.h"

#include <math.h>
#include <string.h>

/* In pixels. A smaller dot is a square, and a thinner line has plain ends and corners: none would look round. */
static const double SMALLEST_ROUND_DOT = 2.6, THINNEST_ROUND_LINE = 1.15;

static const double LONGEST_PATH = 400, FARTHEST = 1e5; /* Cairo's coordinates have 24 bits before the point */

typedef struct wm_canvas_state {
    cairo_t *image, *mask;
    uint8_t *mask_bytes;
    int mask_stride;
    wm_canvas_box masked; /* round all that is in the mask */

    /* Of the path that is yet to be stroked. Its length is 0 if there is none. */
    double path_length, path_width;
    wm_canvas_point path_end;
} state;

static wm_canvas_box empty_box(const wm_canvas *canvas)
{
    return (wm_canvas_box){canvas->width, canvas->height, 0, 0};
}

static cairo_t *open_context(void *bytes, cairo_format_t format, int width, int height)
{
    cairo_surface_t *surface =
        cairo_image_surface_create_for_data(bytes, format, width, height, cairo_format_stride_for_width(format, width));
    cairo_t *context = cairo_create(surface);
    cairo_surface_destroy(surface);
    return context;
}

static void close_contexts(void *context)
{
    const state *s = context;
    cairo_destroy(s->image);
    cairo_destroy(s->mask);
}

wm_status wm_canvas_open(wm_canvas *canvas, int width, int height, wm_arena *arena, wm_error *err)
{
    const int stride = cairo_format_stride_for_width(CAIRO_FORMAT_A8, width);
    *canvas = (wm_canvas){width, height};
    WM_TRY_ALLOC(arena, canvas->pixels, (size_t)width * (size_t)height, err);
    WM_TRY_ALLOC(arena, canvas->state, 1, err);
    uint8_t *mask = wm_arena_zeros(arena, (size_t)stride, (size_t)height, err);
    if (!mask)
        return WM_UNAVAILABLE;
    memset(canvas->pixels, 0xFF, (size_t)width * (size_t)height * sizeof *canvas->pixels);
    *canvas->state = (state){open_context(canvas->pixels, CAIRO_FORMAT_ARGB32, width, height),
                             open_context(mask, CAIRO_FORMAT_A8, width, height), mask, stride, empty_box(canvas)};
    WM_TRY(wm_arena_defer(arena, close_contexts, canvas->state, err));
    return wm_canvas_status(canvas, err);
}

wm_status wm_canvas_status(const wm_canvas *canvas, wm_error *err)
{
    const cairo_status_t of_mask = cairo_status(canvas->state->mask);
    const cairo_status_t status = of_mask != CAIRO_STATUS_SUCCESS ? of_mask : cairo_status(canvas->state->image);
    if (status == CAIRO_STATUS_SUCCESS)
        return WM_OK;
    return wm_fail(err, status == CAIRO_STATUS_NO_MEMORY ? WM_UNAVAILABLE : WM_INTERNAL, NULL,
                   "the picture could not be drawn: %s", cairo_status_to_string(status));
}

static wm_canvas_box clipped(const wm_canvas *canvas, wm_canvas_box box)
{
    return (wm_canvas_box){WM_MAX(box.left, 0), WM_MAX(box.top, 0), WM_MIN(box.right, canvas->width),
                           WM_MIN(box.bottom, canvas->height)};
}

void wm_canvas_fill(wm_canvas *canvas, wm_canvas_box box, wm_colour colour)
{
    box = clipped(canvas, box);
    for (int y = box.top; y < box.bottom; y++)
        for (int x = box.left; x < box.right; x++)
            canvas->pixels[y * canvas->width + x] = wm_pixel_of(colour);
}

wm_colour wm_colour_mix(wm_colour a, wm_colour b, double share)
{
    return (wm_colour){(uint8_t)lrint(a.red + (b.red - a.red) * share),
                       (uint8_t)lrint(a.green + (b.green - a.green) * share),
                       (uint8_t)lrint(a.blue + (b.blue - a.blue) * share)};
}

void wm_canvas_tint(wm_canvas *canvas, wm_canvas_box box, wm_colour colour, double opacity)
{
    box = clipped(canvas, box);
    for (int y = box.top; y < box.bottom; y++) {
        wm_pixel *row = canvas->pixels + (ptrdiff_t)y * canvas->width;
        for (int x = box.left; x < box.right; x++)
            row[x] = wm_pixel_of(wm_colour_mix(wm_pixel_colour(row[x]), colour, opacity));
    }
}

static bool is_drawable(wm_canvas_point p)
{
    return fabs(p.x) < FARTHEST && fabs(p.y) < FARTHEST;
}

static void widen_masked(state *s, wm_canvas_point a, wm_canvas_point b, double reach)
{
    s->masked = (wm_canvas_box){WM_MIN(s->masked.left, (int)(WM_MIN(a.x, b.x) - reach - 1)),
                                WM_MIN(s->masked.top, (int)(WM_MIN(a.y, b.y) - reach - 1)),
                                WM_MAX(s->masked.right, (int)(WM_MAX(a.x, b.x) + reach + 2)),
                                WM_MAX(s->masked.bottom, (int)(WM_MAX(a.y, b.y) + reach + 2))};
}

static void stroke_path(state *s)
{
    if (s->path_length == 0)
        return;
    const bool is_round = s->path_width >= THINNEST_ROUND_LINE;
    cairo_set_line_width(s->mask, s->path_width);
    cairo_set_line_cap(s->mask, is_round ? CAIRO_LINE_CAP_ROUND : CAIRO_LINE_CAP_BUTT);
    cairo_set_line_join(s->mask, is_round ? CAIRO_LINE_JOIN_ROUND : CAIRO_LINE_JOIN_BEVEL);
    /* Only a crowded picture has lines under a pixel wide, and coarse antialiasing draws those three times as fast. */
    cairo_set_antialias(s->mask, s->path_width < 1 ? CAIRO_ANTIALIAS_FAST : CAIRO_ANTIALIAS_DEFAULT);
    cairo_stroke(s->mask);
    cairo_set_antialias(s->mask, CAIRO_ANTIALIAS_DEFAULT);
    s->path_length = 0;
}

cairo_t *wm_canvas_mask(wm_canvas *canvas, wm_canvas_point a, wm_canvas_point b, double reach)
{
    stroke_path(canvas->state);
    widen_masked(canvas->state, a, b, reach);
    return canvas->state->mask;
}

void wm_canvas_stroke(wm_canvas *canvas, wm_canvas_point from, wm_canvas_point to, double width)
{
    state *s = canvas->state;
    if (!is_drawable(from) || !is_drawable(to))
        return;
    if (width != s->path_width || s->path_length > LONGEST_PATH)
        stroke_path(s);
    if (s->path_length == 0 || from.x != s->path_end.x || from.y != s->path_end.y)
        cairo_move_to(s->mask, from.x, from.y);
    cairo_line_to(s->mask, to.x, to.y);
    s->path_length += 1 + fabs(to.x - from.x) + fabs(to.y - from.y);
    s->path_width = width;
    s->path_end = to;
    widen_masked(s, from, to, width / 2);
}

void wm_canvas_stroke_dashed(wm_canvas *canvas, wm_canvas_point from, wm_canvas_point to, double width,
                             const double pattern[2], double offset)
{
    state *s = canvas->state;
    stroke_path(s);
    cairo_set_dash(s->mask, pattern, 2, offset);
    wm_canvas_stroke(canvas, from, to, width);
    stroke_path(s);
    cairo_set_dash(s->mask, NULL, 0, 0);
}

void wm_canvas_dot(wm_canvas *canvas, wm_canvas_point at, double width)
{
    if (!is_drawable(at))
        return;
    cairo_t *mask = wm_canvas_mask(canvas, at, at, width / 2);
    if (width >= SMALLEST_ROUND_DOT) {
        cairo_arc(mask, at.x, at.y, width / 2, 0, 2 * M_PI);
        cairo_fill(mask);
        return;
    }
    const int side = (int)(width + 0.5), left = (int)lrint(at.x - side / 2.0), top = (int)lrint(at.y - side / 2.0);
    const wm_canvas_box box = clipped(canvas, (wm_canvas_box){left, top, left + side, top + side});
    for (int y = box.top; y < box.bottom; y++)
        for (int x = box.left; x < box.right; x++)
            canvas->state->mask_bytes[y * canvas->state->mask_stride + x] = UINT8_MAX;
}

void wm_canvas_paint(wm_canvas *canvas, wm_colour colour)
{
    state *s = canvas->state;
    stroke_path(s);
    const wm_canvas_box box = clipped(canvas, s->masked);
    s->masked = empty_box(canvas);
    if (box.left >= box.right || box.top >= box.bottom)
        return;
    cairo_surface_mark_dirty(cairo_get_target(s->image));
    cairo_surface_mark_dirty(cairo_get_target(s->mask));
    cairo_rectangle(s->image, box.left, box.top, box.right - box.left, box.bottom - box.top);
    cairo_clip(s->image);
    cairo_set_source_rgb(s->image, colour.red / 255.0, colour.green / 255.0, colour.blue / 255.0);
    cairo_mask_surface(s->image, cairo_get_target(s->mask), 0, 0);
    cairo_reset_clip(s->image);
    cairo_surface_flush(cairo_get_target(s->image));
    for (ptrdiff_t y = box.top; y < box.bottom; y++)
        memset(s->mask_bytes + y * s->mask_stride + box.left, 0, (size_t)(box.right - box.left));
}
