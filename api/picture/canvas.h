/* An image that Cairo draws on. Places are in pixels from the top left corner, and what falls outside is cut off.
 *
 * Lines, dots and text first go into a mask, and wm_canvas_paint then gives them all one colour. */
#pragma once

#include "compute/core/picture.h"

#include <cairo.h>

typedef struct {
    double x, y;
} wm_canvas_point;

typedef struct {
    int left, top, right, bottom; /* the last two are just outside */
} wm_canvas_box;

#define WM_WHITE ((wm_colour){255, 255, 255})

typedef uint32_t wm_pixel; /* as Cairo has it: 0xFFRRGGBB */

typedef struct {
    int width, height;
    wm_pixel *pixels;
    struct wm_canvas_state *state;
} wm_canvas;

static inline wm_pixel wm_pixel_of(wm_colour colour)
{
    return 0xFF000000 | (wm_pixel)colour.red << 16 | (wm_pixel)colour.green << 8 | colour.blue;
}

static inline wm_colour wm_pixel_colour(wm_pixel pixel)
{
    return (wm_colour){(uint8_t)(pixel >> 16), (uint8_t)(pixel >> 8), (uint8_t)pixel};
}

/* It starts white, and lasts as long as the arena. */
wm_status wm_canvas_open(wm_canvas *canvas, int width, int height, wm_arena *arena, wm_error *err);

/* Fails if any drawing so far has failed. */
wm_status wm_canvas_status(const wm_canvas *canvas, wm_error *err);

void wm_canvas_fill(wm_canvas *canvas, wm_canvas_box box, wm_colour colour);

/* Moves each pixel of the box `opacity` of the way to the colour. */
void wm_canvas_tint(wm_canvas *canvas, wm_canvas_box box, wm_colour colour, double opacity);

/* These add to the mask. What has a place that is not finite, or is 100,000 pixels away, is left out. */
void wm_canvas_stroke(wm_canvas *canvas, wm_canvas_point from, wm_canvas_point to, double width);
void wm_canvas_dot(wm_canvas *canvas, wm_canvas_point at, double width);

/* `pattern` is the length of a dash and of a gap. The line begins `offset` pixels into it. */
void wm_canvas_stroke_dashed(wm_canvas *canvas, wm_canvas_point from, wm_canvas_point to, double width,
                             const double pattern[2], double offset);

/* Cairo's context for the mask, for a caller that will draw within `reach` of the box with these corners. */
cairo_t *wm_canvas_mask(wm_canvas *canvas, wm_canvas_point a, wm_canvas_point b, double reach);

/* Colours what is in the mask, and clears it. */
void wm_canvas_paint(wm_canvas *canvas, wm_colour colour);

/* `share` of the way from `a` to `b`. */
wm_colour wm_colour_mix(wm_colour a, wm_colour b, double share);
