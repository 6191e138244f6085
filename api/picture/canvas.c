#include "api/picture/canvas.h"

#include "compute/core/common.h"

#include <math.h>
#include <string.h>

static wm_box nothing(const wm_canvas *canvas)
{
    return (wm_box){canvas->width, canvas->height, 0, 0};
}

wm_status wm_canvas_open(wm_canvas *canvas, int width, int height, wm_arena *arena, wm_error *err)
{
    const size_t count = (size_t)width * (size_t)height;
    *canvas = (wm_canvas){width, height, wm_arena_alloc(arena, count, sizeof(wm_colour), err),
                          wm_arena_zeros(arena, count, 1, err)};
    if (!canvas->pixels || !canvas->cover)
        return WM_UNAVAILABLE;
    memset(canvas->pixels, 0xFF, count * sizeof(wm_colour));
    canvas->covered = nothing(canvas);
    return WM_OK;
}

void wm_canvas_fill(wm_canvas *canvas, wm_box box, wm_colour colour)
{
    for (int y = WM_MAX(box.top, 0); y < WM_MIN(box.bottom, canvas->height); y++)
        for (int x = WM_MAX(box.left, 0); x < WM_MIN(box.right, canvas->width); x++)
            canvas->pixels[y * canvas->width + x] = colour;
}

static double clamp(double value, double least, double most)
{
    return value > least ? WM_MIN(value, most) : least; /* NaN too becomes the least */
}

void wm_canvas_stroke(wm_canvas *canvas, wm_point from, wm_point to, double width)
{
    const double reach = width / 2 + 0.5, dx = to.x - from.x, dy = to.y - from.y, squared = dx * dx + dy * dy;
    const int top = (int)clamp(fmin(from.y, to.y) - reach, 0, canvas->height);
    const int bottom = (int)clamp(fmax(from.y, to.y) + reach + 1, 0, canvas->height);
    for (int y = top; y < bottom; y++) {
        /* Only the part of the stroke that is within reach of this row. */
        const double below = y + 0.5 - from.y;
        const double a = from.x + dx * (dy == 0 ? 0 : clamp((below - reach) / dy, 0, 1));
        const double b = from.x + dx * (dy == 0 ? 1 : clamp((below + reach) / dy, 0, 1));
        const int left = (int)clamp(fmin(a, b) - reach, 0, canvas->width);
        const int right = (int)clamp(fmax(a, b) + reach + 1, 0, canvas->width);
        for (int x = left; x < right; x++) {
            const double across = x + 0.5 - from.x, along = clamp((across * dx + below * dy) / squared, 0, 1);
            const double off_x = across - along * dx, off_y = below - along * dy;
            const uint8_t share = (uint8_t)(255 * clamp(reach - sqrt(off_x * off_x + off_y * off_y), 0, 1));
            uint8_t *cover = &canvas->cover[y * canvas->width + x];
            *cover = WM_MAX(*cover, share);
        }
        const wm_box was = canvas->covered;
        canvas->covered =
            (wm_box){WM_MIN(was.left, left), WM_MIN(was.top, y), WM_MAX(was.right, right), WM_MAX(was.bottom, y + 1)};
    }
}

wm_colour wm_colour_mix(wm_colour a, wm_colour b, double share)
{
    return (wm_colour){(uint8_t)lrint(a.red + (b.red - a.red) * share),
                       (uint8_t)lrint(a.green + (b.green - a.green) * share),
                       (uint8_t)lrint(a.blue + (b.blue - a.blue) * share)};
}

void wm_canvas_paint(wm_canvas *canvas, wm_colour colour)
{
    const wm_box box = canvas->covered;
    for (int y = box.top; y < box.bottom; y++) {
        for (int at = y * canvas->width + box.left; at < y * canvas->width + box.right; at++) {
            if (canvas->cover[at])
                canvas->pixels[at] = wm_colour_mix(canvas->pixels[at], colour, canvas->cover[at] / 255.0);
            canvas->cover[at] = 0;
        }
    }
    canvas->covered = nothing(canvas);
}
