/* One pass of relaxation over one tile of the grid, on one CPU thread. */
#pragma once

#include "compute/grid/relax_plan.h"

enum {
    WM_WAVEFRONT_DEPTH = 20,                                      /* the most steps in a pass */
    WM_WAVEFRONT_BATCH = 4,                                       /* rows that move down together */
    WM_WAVEFRONT_LOADS = WM_WAVEFRONT_DEPTH + WM_WAVEFRONT_BATCH, /* rows of the right-hand side in flight */
};

/* Between rows of scratch memory. An odd count of cache lines spreads them over the cache's sets. */
static inline size_t wm_wavefront_stride(size_t tile_columns)
{
    return (WM_CEIL_DIV(tile_columns + (size_t)2 * WM_WAVEFRONT_DEPTH + 8, 8) | 1) * 8;
}

/* For each field, two rows for each step, the batch, and its copy for measuring. Then the loads, and one row more. */
static inline size_t wm_wavefront_scratch_count(const wm_relax_stencil *stencil, size_t tile_columns)
{
    const int rows = 2 * (WM_WAVEFRONT_DEPTH + WM_WAVEFRONT_BATCH) * stencil->fields +
                     (stencil->loaded ? WM_WAVEFRONT_LOADS : 0) + 1;
    return (size_t)rows * wm_wavefront_stride(tile_columns);
}

typedef struct {
    const wm_run *run;
    const wm_relax_problem *problem;
    const wm_relax_rule *rule;
    wm_relax_pass pass;
    const double *from[WM_MAX_GRID_FIELDS];
    double *to[WM_MAX_GRID_FIELDS];
} wm_wavefront_pass;

typedef struct {
    size_t row_begin, row_end, column_begin, column_end;
    double *row_sums; /* by row of the grid: the measured step's sum over the tile's columns */
    double *scratch;  /* wm_wavefront_scratch_count doubles, aligned, and zeroed before their first use */
} wm_wavefront_tile;

typedef struct wm_wavefront_code {
    void (*sweep)(const wm_wavefront_pass *sweep, const wm_wavefront_tile *tile);
} wm_wavefront_code;
