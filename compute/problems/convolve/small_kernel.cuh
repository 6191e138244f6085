/* A pass of several steps with a kernel of up to 5 by 5, on a tile in shared memory.
 *
 * A thread has 20 rows of one column. It loads each row of its neighbourhood once and adds it to the sums that it
 * touches, which stay in registers until all have read; so one buffer is enough. Tiles overlap by a halo that goes
 * stale at each step. Every read goes through a map of rows and one of columns that applies the edge rule, so nothing
 * beyond the edge is ever filled. Shared memory's bandwidth bounds it. */
#pragma once

#include "compute/cuda/launch.cuh"

extern "C" {
#include "compute/problems/convolve/filter.h"
}

constexpr int THREADS = 256, SMALL_REACH = 2, SMALL_SIDE = 2 * SMALL_REACH + 1;
constexpr int TILE_COLUMNS = 64, THREAD_ROWS = 20, TILE_ROWS = THREADS / TILE_COLUMNS * THREAD_ROWS, TILE_HALO = 8;

struct tiled_axis {
    int side, tiles;
    int halo; /* none if there is one tile */
};

template <typename T>
struct small_filter {
    tiled_axis y, x;
    wm_border border;
    T weights[SMALL_SIDE][SMALL_SIDE]; /* of the cells round the middle one */
    T outside;
};

template <typename T>
struct small_memory {
    T cells[TILE_ROWS + 1][TILE_COLUMNS + 1]; /* the last row and column hold the constant outside */
    int rows[TILE_ROWS + 2 * SMALL_REACH];
};

/* Where a tile that starts at `first` has the value for its place `index`. For a stale cell, any place will do. */
__device__ __forceinline__ int place_in_tile(tiled_axis axis, wm_border border, int first, int index, int size)
{
    if (border != WM_WRAP || axis.tiles == 1) {
        const int cell = wm_border_cell(border, axis.side, first + index);
        if (cell == WM_OUTSIDE)
            return size;
        index = cell - first;
    }
    return WM_MIN(WM_MAX(index, 0), size - 1);
}

template <typename T, int REACH>
__device__ __forceinline__ void step_column(const small_filter<T> &f, const small_memory<T> &memory, int row,
                                            const int (&columns)[2 * REACH + 1], T (&sums)[THREAD_ROWS])
{
    WM_UNROLL
    for (int r = -REACH; r < THREAD_ROWS + REACH; r++) {
        const T *cells = memory.cells[memory.rows[SMALL_REACH + row + r]];
        WM_UNROLL
        for (int q = -REACH; q <= REACH; q++) {
            const T cell = cells[columns[REACH + q]];
            WM_UNROLL
            for (int p = -REACH; p <= REACH; p++) {
                const T weight = f.weights[SMALL_REACH + p][SMALL_REACH + q];
                if (r - p >= 0 && r - p < THREAD_ROWS)
                    sums[r - p] = p == -REACH && q == -REACH ? weight * cell : fma(weight, cell, sums[r - p]);
            }
        }
    }
}

/* Every thread must call it. Returns whether all that this one wrote is finite. */
template <typename T, int REACH>
__device__ __forceinline__ bool pass_small(const small_filter<T> &f, small_memory<T> &memory, int tile, const T *from,
                                           T *to, int steps)
{
    const int thread = static_cast<int>(threadIdx.x), row = thread / TILE_COLUMNS * THREAD_ROWS,
              column = thread % TILE_COLUMNS;
    const int top = tile / f.x.tiles * (TILE_ROWS - 2 * f.y.halo) - f.y.halo;
    const int left = tile % f.x.tiles * (TILE_COLUMNS - 2 * f.x.halo) - f.x.halo;
    const bool idle = f.y.tiles == 1 && row >= f.y.side;
    int columns[2 * REACH + 1];
    WM_UNROLL
    for (int q = -REACH; q <= REACH; q++)
        columns[REACH + q] = place_in_tile(f.x, f.border, left, column + q, TILE_COLUMNS);

    __syncthreads(); /* the last tile's readers are done */
    if (thread < TILE_ROWS + 2 * SMALL_REACH)
        memory.rows[thread] = place_in_tile(f.y, f.border, top, thread - SMALL_REACH, TILE_ROWS);
    if (thread <= TILE_ROWS)
        memory.cells[thread][TILE_COLUMNS] = f.outside;
    if (thread < TILE_COLUMNS)
        memory.cells[TILE_ROWS][thread] = f.outside;

    T sums[THREAD_ROWS];
    const T *source = from + wm_border_cell(WM_WRAP, f.x.side, left + column);
    int y = wm_border_cell(WM_WRAP, f.y.side, top + row);
    WM_UNROLL
    for (int r = 0; r < THREAD_ROWS; r++, y = y + 1 == f.y.side ? 0 : y + 1)
        sums[r] = source[static_cast<size_t>(y) * f.x.side];

    for (int step = 0; step < steps; step++) {
        if (step > 0)
            __syncthreads();
        WM_UNROLL
        for (int r = 0; r < THREAD_ROWS; r++)
            memory.cells[row + r][column] = sums[r];
        __syncthreads();
        if (!idle)
            step_column<T, REACH>(f, memory, row, columns, sums);
    }

    bool finite = true;
    const bool owns_column = column >= f.x.halo && column < TILE_COLUMNS - f.x.halo && left + column < f.x.side;
    const int end = WM_MIN(TILE_ROWS - f.y.halo, f.y.side - top);
    WM_UNROLL
    for (int r = 0; r < THREAD_ROWS; r++) {
        if (owns_column && row + r >= f.y.halo && row + r < end) {
            to[static_cast<size_t>(top + row + r) * f.x.side + left + column] = sums[r];
            finite &= isfinite(sums[r]);
        }
    }
    return finite;
}
