/* A map's contour lines. */
#pragma once

#include "api/picture/canvas.h"
#include "compute/core/interrupt.h"
#include "compute/core/picture.h"

/* Strokes them, for the caller to paint. The map's cells fill `plot`. */
void wm_contours_stroke(const wm_picture *picture, wm_canvas_box plot, wm_canvas *canvas, wm_poller *poller);
