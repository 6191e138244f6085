/* An image to draw on. Places are in pixels from the top left corner, and what falls outside is cut off. */
#pragma once

#include "compute/core/picture.h"

typedef struct {
    double x, y;
} wm_canvas_point;

typedef struct {
    int left, top, right, bottom; /* the last two are just outside */
} wm_canvas_box;

typedef struct {
    int width, height;
    wm_colour *pixels;
    uint8_t *cover;        /* how much of each pixel the strokes not yet painted take */
    wm_canvas_box covered; /* round those pixels */
} wm_canvas;

/* It starts white. */
wm_status wm_canvas_open(wm_canvas *canvas, int width, int height, wm_arena *arena, wm_error *err);

void wm_canvas_fill(wm_canvas *canvas, wm_canvas_box box, wm_colour colour);

/* Moves each pixel of the box `opacity` of the way to the colour. */
void wm_canvas_tint(wm_canvas *canvas, wm_canvas_box box, wm_colour colour, double opacity);

/* Adds a line with round ends and antialiased edges to `cover`, in time proportional to its area on the canvas. A line
 * with an end that is not finite, or is 100,000 pixels away, is left out. Only a line up to 7 pixels wide is quick when
 * it is long. */
void wm_canvas_stroke(wm_canvas *canvas, wm_canvas_point from, wm_canvas_point to, double width);

/* Colours all that has been stroked, and clears `cover`. Strokes painted together are no darker where they overlap. */
void wm_canvas_paint(wm_canvas *canvas, wm_colour colour);

/* `share` of the way from `a` to `b`. */
wm_colour wm_colour_mix(wm_colour a, wm_colour b, double share);
