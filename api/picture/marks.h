/* Draws the points of a picture of routes: stops as dots in their route's colour, depots as squares, and unserved stops
 * as crosses. While they are few they have numbers and names. */
#pragma once

#include "api/picture/mark_layout.h"
#include "compute/core/interrupt.h"

#define WM_UNSERVED_GREY ((wm_colour){120, 120, 120})

/* `dot_width` is for stops that are too many to number; 0 leaves those out. */
wm_status wm_marks_draw(const wm_route_points *points, double dot_width, wm_canvas *canvas, wm_poller *poller,
                        wm_arena *arena, wm_error *err);

/* The symbols alone, for a legend too. The caller paints a cross. */
void wm_marks_draw_depot(wm_canvas *canvas, wm_canvas_point at, double radius, wm_colour colour);
void wm_marks_stroke_cross(wm_canvas *canvas, wm_canvas_point at, double radius);
