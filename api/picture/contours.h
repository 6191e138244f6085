/* A map's contour lines. */
#pragma once

#include "api/picture/canvas.h"
#include "compute/core/interrupt.h"
#include "compute/core/picture.h"

/* Strokes them, for the caller to paint. The map's cells fill `plot`. */
void wm_contours_stroke(const wm_picture *picture, wm_canvas_box plot, wm_canvas *canvas, wm_poller *poller);

/* The same for a field of so many rows and columns, row 0 at the top, in which a cell that is NaN is a gap. Contours
 * run up to the faces of gaps and of the grid, and never through a gap. It visits every cell. */
void wm_contours_stroke_with_gaps(const wm_picture_contours *contours, size_t rows, size_t columns, wm_canvas_box plot,
                                  wm_canvas *canvas, wm_poller *poller);
