/* One stage with a kernel of any size, straight from global memory.
 *
 * A thread has 8 rows of one column, and a warp 32 columns, so that a run of weights costs it 8 to 11 loads of whole
 * lines, nearly all from the first-level cache, whose bandwidth bounds it. Only a warp near the edge applies the rule.
 */
#pragma once

#include "compute/cuda/launch.cuh"

extern "C" {
#include "compute/problems/convolve/filter.h"
}

constexpr int STRIP_ROWS = 8;

struct large_grid {
    int rows, columns;
    wm_border border;
};

template <typename T, bool NEAR_EDGE, int LENGTH>
__device__ __forceinline__ void add_run(const large_grid &g, const wm_run_of_weights &run, T outside, const T *from,
                                        int y, int x, T (&sums)[STRIP_ROWS])
{
    T weights[LENGTH];
    WM_UNROLL
    for (int i = 0; i < LENGTH; i++)
        weights[i] = static_cast<T>(run.weights[i]);
    const int top = y + run.down,
              column = NEAR_EDGE ? wm_border_cell(g.border, g.columns, x + run.across) : x + run.across;
    WM_UNROLL
    for (int r = 0; r < STRIP_ROWS + LENGTH - 1; r++) {
        const int row = NEAR_EDGE ? wm_border_cell(g.border, g.rows, top + r) : top + r;
        const bool beyond = NEAR_EDGE && (row == WM_OUTSIDE || column == WM_OUTSIDE);
        const T cell = beyond ? outside : from[static_cast<ptrdiff_t>(row) * g.columns + column];
        WM_UNROLL
        for (int i = 0; i < LENGTH; i++)
            if (r - i >= 0 && r - i < STRIP_ROWS)
                sums[r - i] = fma(weights[i], cell, sums[r - i]);
    }
}

template <typename T, bool NEAR_EDGE>
__device__ __forceinline__ void add_runs(const large_grid &g, const wm_stage &stage, const T *from, int y, int x,
                                         T (&totals)[STRIP_ROWS])
{
    const T outside = static_cast<T>(stage.outside);
    for (const wm_run_of_weights *run = stage.runs; run < stage.runs + stage.count;) {
        T sums[STRIP_ROWS] = {};
        for (const wm_run_of_weights *end = run + run->group; run < end; run++) {
            if (run->length == 4)
                add_run<T, NEAR_EDGE, 4>(g, *run, outside, from, y, x, sums);
            else if (run->length == 3)
                add_run<T, NEAR_EDGE, 3>(g, *run, outside, from, y, x, sums);
            else if (run->length == 2)
                add_run<T, NEAR_EDGE, 2>(g, *run, outside, from, y, x, sums);
            else
                add_run<T, NEAR_EDGE, 1>(g, *run, outside, from, y, x, sums);
        }
        WM_UNROLL
        for (int r = 0; r < STRIP_ROWS; r++)
            totals[r] += sums[r];
    }
}

WM_SHARED size_t count_strips(const large_grid &g)
{
    return static_cast<size_t>(WM_CEIL_DIV(g.rows, STRIP_ROWS)) * WM_CEIL_DIV(g.columns, WM_WARP);
}

/* For all the threads of a launch. Returns whether all that this one wrote is finite. */
template <typename T>
__device__ __forceinline__ bool stage_large(const large_grid &g, const wm_stage &stage, const T *from, T *to)
{
    const size_t across = WM_CEIL_DIV(g.columns, WM_WARP),
                 warps = static_cast<size_t>(gridDim.x) * blockDim.x / WM_WARP;
    bool finite = true;
    for (size_t strip = (blockIdx.x * blockDim.x + threadIdx.x) / WM_WARP; strip < count_strips(g); strip += warps) {
        const int y = static_cast<int>(strip / across) * STRIP_ROWS, left = static_cast<int>(strip % across) * WM_WARP;
        const int x = left + static_cast<int>(threadIdx.x) % WM_WARP;
        T totals[STRIP_ROWS] = {};
        if (y < stage.reach[0] || y + STRIP_ROWS + stage.reach[0] > g.rows || left < stage.reach[1] ||
            left + WM_WARP + stage.reach[1] > g.columns)
            add_runs<T, true>(g, stage, from, y, x, totals);
        else
            add_runs<T, false>(g, stage, from, y, x, totals);
        WM_UNROLL
        for (int r = 0; r < STRIP_ROWS; r++) {
            if (x < g.columns && y + r < g.rows) {
                to[static_cast<size_t>(y + r) * g.columns + x] = totals[r];
                finite &= isfinite(totals[r]);
            }
        }
    }
    return finite;
}
