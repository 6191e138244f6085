/* The cells of a map, as pixels. */
#pragma once

#include "api/picture/frame.h"
#include "compute/core/interrupt.h"

/* A plane of an array. Its cell (row, column) is the element `first + row * row_stride + column * column_stride`. */
typedef struct {
    const wm_array *values;
    size_t rows, columns, first, row_stride, column_stride;
    bool y_upwards; /* row 0 is at the bottom */
} wm_map_plane;

/* Fills the plot of a frame that has been drawn, in the frame's colours. A pixel is the mean of the cells that it
 * covers, and each cell is read once. */
void wm_map_fill(const wm_map_plane *plane, const wm_plot_frame *frame, wm_canvas *canvas, wm_poller *poller);

/* The least and the greatest of `count` elements, from `first` on. */
wm_scale wm_map_range(const wm_array *values, size_t first, size_t count, wm_poller *poller);
