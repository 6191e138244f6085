/* One pass of relaxation over one tile of the grid, on one CPU thread. */
#pragma once

#include "compute/grid/relax_plan.h"

enum { WM_WAVEFRONT_DEPTH = 20 };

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
    double *scratch;  /* `scratch_count` doubles, aligned, and zeroed before their first use */
} wm_wavefront_tile;

typedef struct wm_wavefront_code {
    size_t (*scratch_count)(const wm_stencil *stencil, size_t tile_columns);
    void (*sweep)(const wm_wavefront_pass *sweep, const wm_wavefront_tile *tile);
} wm_wavefront_code;
