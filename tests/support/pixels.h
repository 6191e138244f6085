/* Draws a picture, and finds things in it by their colours. */
#pragma once

#include "api/picture/draw.h"
#include "tests/support/solve.h"

#include <string.h>

static inline wm_canvas draw(wm_picture picture)
{
    wm_canvas canvas;
    wm_error err;
    cr_assert_eq(wm_picture_draw(&picture, &canvas, NULL, test_arena(), &err), WM_OK, "%s", err.detail);
    return canvas;
}

static inline bool is(const wm_canvas *canvas, int x, int y, wm_colour colour)
{
    return canvas->pixels[y * canvas->width + x] == wm_pixel_of(colour);
}

static inline wm_canvas_box find(const wm_canvas *canvas, wm_colour colour, wm_canvas_box within)
{
    wm_canvas_box box = {canvas->width, canvas->height, 0, 0};
    for (int y = within.top; y < within.bottom; y++)
        for (int x = within.left; x < within.right; x++)
            if (is(canvas, x, y, colour))
                box = (wm_canvas_box){WM_MIN(box.left, x), WM_MIN(box.top, y), WM_MAX(box.right, x + 1), y + 1};
    return box;
}

/* What lies inside the outlines of all the panels, found by their long upper and lower edges. */
static inline wm_canvas_box find_plot(const wm_canvas *canvas)
{
    wm_canvas_box plot = {0};
    for (int y = 0; y < canvas->height; y++) {
        for (int x = 0, run = 0; x < canvas->width; x++) {
            run = is(canvas, x, y, (wm_colour){34, 34, 34}) ? run + 1 : 0;
            if (run > 800)
                plot = (wm_canvas_box){x - run + 2, plot.top ? plot.top : y + 1, x, y};
        }
    }
    return plot;
}

static inline int height_of(const wm_canvas *canvas, wm_colour colour)
{
    const wm_canvas_box box = find(canvas, colour, find_plot(canvas));
    return box.bottom - box.top;
}
