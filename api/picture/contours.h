/* A map's contour lines. */
#pragma once

#include "api/picture/scale.h"
#include "compute/core/interrupt.h"
#include "compute/core/picture.h"

/* About `wanted` round values, without labels. One at an end of the range would only trace noise, and is left out. */
wm_ticks wm_contours_round_levels(wm_scale range, int wanted);

/* Whether they would bury the colours of a map so many pixels wide, as those of a noisy field do. */
bool wm_contours_are_dense(const wm_picture *picture, const wm_picture_contours *contours, int width);

/* Strokes them, for the caller to paint. The map's cells fill `plot`. */
void wm_contours_stroke(const wm_picture *picture, const wm_picture_contours *contours, wm_canvas_box plot,
                        wm_canvas *canvas, wm_poller *poller);

/* The same for a field of so many rows and columns, row 0 at the top, in which a cell that is NaN is a gap. Contours
 * run up to the faces of gaps and of the grid, and never through a gap. It visits every cell. */
void wm_contours_stroke_with_gaps(const wm_picture_contours *contours, size_t rows, size_t columns, wm_canvas_box plot,
                                  wm_canvas *canvas, wm_poller *poller);
