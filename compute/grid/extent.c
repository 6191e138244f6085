#include "compute/grid/extent.h"

#include "compute/core/common.h"

#include <math.h>

enum { BAND_CELLS = 1 << 18, SAMPLED_BANDS = 9, SAMPLED_BAND_CELLS = 1 << 11 };

/* With its padding, a band is no larger than the grid without it, which is what the estimates of memory allow. */
static size_t rows_in_band(wm_grid_view grid, size_t cells)
{
    return WM_MAX(WM_MIN(cells, grid.rows * grid.columns) / grid.pitch, 1);
}

static wm_status include_band(wm_extent_finder *finder, wm_grid_view grid, size_t first, size_t rows, wm_extent *extent,
                              wm_error *err)
{
    const double *cells = grid.cells + first * grid.pitch;
    const size_t bytes = rows * grid.pitch * sizeof *cells;
    double *band = wm_run_host_mirror(finder->run, &finder->room, cells, bytes, err);
    if (!band)
        return WM_UNAVAILABLE;
    WM_TRY(wm_run_copy_out(finder->run, band, cells, bytes, err));
    double lowest = extent->lowest, highest = extent->highest;
    for (const double *row = band; row < band + rows * grid.pitch; row += grid.pitch) {
        for (size_t x = 0; x < grid.columns; x++) {
            lowest = WM_MIN(lowest, row[x]);
            highest = WM_MAX(highest, row[x]);
        }
    }
    *extent = (wm_extent){lowest, highest};
    return WM_OK;
}

wm_status wm_extent_find(wm_extent_finder *finder, wm_grid_view grid, wm_extent *extent, wm_error *err)
{
    const size_t rows = rows_in_band(grid, BAND_CELLS);
    *extent = (wm_extent){INFINITY, -INFINITY};
    for (size_t first = 0; first < grid.rows; first += rows) {
        WM_TRY(wm_run_yield(finder->run, err));
        WM_TRY(include_band(finder, grid, first, WM_MIN(rows, grid.rows - first), extent, err));
    }
    return WM_OK;
}

wm_status wm_extent_sample(wm_extent_finder *finder, wm_grid_view grid, wm_extent *extent, wm_error *err)
{
    const size_t rows = rows_in_band(grid, SAMPLED_BAND_CELLS);
    if (SAMPLED_BANDS * rows >= grid.rows)
        return wm_extent_find(finder, grid, extent, err);
    *extent = (wm_extent){INFINITY, -INFINITY};
    for (size_t band = 0; band < SAMPLED_BANDS; band++)
        WM_TRY(include_band(finder, grid, (grid.rows - rows) * band / (SAMPLED_BANDS - 1), rows, extent, err));
    return WM_OK;
}
