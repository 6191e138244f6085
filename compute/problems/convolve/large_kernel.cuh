/* One stage with a kernel of any size, a patch of it at a time.
 *
 * A block brings what its tile needs for a patch into shared memory, and applies the edge rule on the way. A thread has
 * 16 rows of one column, so a run of four weights costs it 19 loads for 64 products. Shared memory's bandwidth bounds
 * it, just short of float64 issue. */
#pragma once

#include "compute/cuda/launch.cuh"

extern "C" {
#include "compute/problems/convolve/patches.h"
}

constexpr int STRIP_ROWS = 16, LARGE_THREADS = 128, LARGE_ROWS = LARGE_THREADS / WM_WARP * STRIP_ROWS;
constexpr int WINDOW_ROWS = LARGE_ROWS + WM_PATCH_SIDE - 1, WINDOW_COLUMNS = WM_WARP + WM_PATCH_SIDE;

struct large_grid {
    int rows, columns;
    wm_border border;
    size_t first_tile, end_tile; /* those that the launch takes */
};

template <typename T>
struct large_memory {
    T cells[WINDOW_ROWS][WINDOW_COLUMNS];
    int rows[WINDOW_ROWS]; /* of the grid, that those of the window stand for */
};

template <typename T, int LENGTH>
__device__ __forceinline__ void add_run(const wm_run_of_weights &run, const T *column, T (&sums)[STRIP_ROWS])
{
    T weights[LENGTH];
    WM_UNROLL
    for (int i = 0; i < LENGTH; i++)
        weights[i] = static_cast<T>(run.weights[i]);
    column += run.down * WINDOW_COLUMNS + run.across;
    WM_UNROLL
    for (int r = 0; r < STRIP_ROWS + LENGTH - 1; r++, column += WINDOW_COLUMNS) {
        const T cell = *column;
        WM_UNROLL
        for (int i = 0; i < LENGTH; i++)
            if (r - i >= 0 && r - i < STRIP_ROWS)
                sums[r - i] = fma(weights[i], cell, sums[r - i]);
    }
}

template <typename T>
__device__ __forceinline__ void add_runs(const wm_run_of_weights *run, const wm_run_of_weights *last, const T *column,
                                         T (&totals)[STRIP_ROWS])
{
    while (run < last) {
        T sums[STRIP_ROWS] = {};
        for (const wm_run_of_weights *end = run + run->group; run < end; run++) {
            if (run->length == 4)
                add_run<T, 4>(*run, column, sums);
            else if (run->length == 3)
                add_run<T, 3>(*run, column, sums);
            else if (run->length == 2)
                add_run<T, 2>(*run, column, sums);
            else
                add_run<T, 1>(*run, column, sums);
        }
        WM_UNROLL
        for (int r = 0; r < STRIP_ROWS; r++)
            totals[r] += sums[r];
    }
}

/* Each warp takes every fourth row, and has several on their way at once. */
template <typename T>
__device__ __forceinline__ void fill_window(const large_grid &g, large_memory<T> &memory, const T *from, T outside,
                                            int top, int left, const wm_patch &patch)
{
    constexpr int WARPS = LARGE_THREADS / WM_WARP, TOGETHER = 10;
    const int thread = static_cast<int>(threadIdx.x), rows = LARGE_ROWS + patch.rows - 1;
    if (thread < rows)
        memory.rows[thread] = wm_border_cell(g.border, g.rows, top + patch.down + thread);
    __syncthreads(); /* and the last window's readers are done */
    for (int x = thread % WM_WARP; x < WM_WARP + patch.columns - 1; x += WM_WARP) {
        const int column = wm_border_cell(g.border, g.columns, left + patch.across + x);
        for (int y = thread / WM_WARP; y < rows; y += TOGETHER * WARPS) {
            T cells[TOGETHER];
            WM_UNROLL
            for (int i = 0; i < TOGETHER; i++) {
                const int row = y + i * WARPS < rows ? memory.rows[y + i * WARPS] : WM_OUTSIDE;
                const bool beyond = row == WM_OUTSIDE || column == WM_OUTSIDE;
                cells[i] = beyond ? outside : from[static_cast<ptrdiff_t>(row) * g.columns + column];
            }
            WM_UNROLL
            for (int i = 0; i < TOGETHER; i++)
                if (y + i * WARPS < rows)
                    memory.cells[y + i * WARPS][x] = cells[i];
        }
    }
    __syncthreads();
}

WM_SHARED size_t count_tiles(const large_grid &g)
{
    return static_cast<size_t>(WM_CEIL_DIV(g.rows, LARGE_ROWS)) * WM_CEIL_DIV(g.columns, WM_WARP);
}

/* For all the threads of a launch. Returns whether all that this one wrote is finite. */
template <typename T>
__device__ __forceinline__ bool stage_large(const large_grid &g, const wm_patched_stage &stage, large_memory<T> &memory,
                                            const T *from, T *to)
{
    const size_t across = WM_CEIL_DIV(g.columns, WM_WARP);
    const int row = wm_warp_index() * STRIP_ROWS, lane = wm_lane_index();
    bool finite = true;
    for (size_t tile = g.first_tile + blockIdx.x; tile < g.end_tile; tile += gridDim.x) {
        const int top = static_cast<int>(tile / across) * LARGE_ROWS, left = static_cast<int>(tile % across) * WM_WARP;
        T totals[STRIP_ROWS] = {};
        for (int k = 0, first = 0; k < stage.count; first = stage.patches[k++].end) {
            fill_window(g, memory, from, static_cast<T>(stage.outside), top, left, stage.patches[k]);
            if (top + row < g.rows)
                add_runs(stage.runs + first, stage.runs + stage.patches[k].end, &memory.cells[row][lane], totals);
        }
        WM_UNROLL
        for (int r = 0; r < STRIP_ROWS; r++) {
            if (left + lane < g.columns && top + row + r < g.rows) {
                to[static_cast<size_t>(top + row + r) * g.columns + left + lane] = totals[r];
                finite &= isfinite(totals[r]);
            }
        }
    }
    return finite;
}
