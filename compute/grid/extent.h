/* The lowest and highest value of a grid that is in the memory of the run's device. Solvers judge an error against the
 * range between them. */
#pragma once

#include "compute/run/run.h"

typedef struct {
    double lowest, highest; /* of no cells: INFINITY and -INFINITY */
} wm_extent;

typedef struct {
    const double *cells;
    size_t rows, columns, pitch;
} wm_grid_view;

/* A GPU's rows pass through `room`, which may start zeroed. */
typedef struct {
    wm_run *run;
    wm_host_room room;
} wm_extent_finder;

wm_status wm_extent_find(wm_extent_finder *finder, wm_grid_view grid, wm_extent *extent, wm_error *err);

/* Reads only a few evenly spaced bands of a large grid, so the extent may come out too narrow, but never too wide. */
wm_status wm_extent_sample(wm_extent_finder *finder, wm_grid_view grid, wm_extent *extent, wm_error *err);

/* Half, since the whole range might overflow. */
static inline double wm_extent_half_range(wm_extent extent)
{
    return extent.highest / 2 - extent.lowest / 2;
}
