/* Temporal blocking on the GPU: a block holds a tile of the grid in registers for a whole pass.
 *
 * A thread holds two columns by ROWS rows. A warp is 64 columns wide, so its loads and stores are whole 512-byte runs,
 * and it trades left and right neighbours by shuffle. Warps lie one above another, and trade their first and last rows
 * through shared memory at one barrier per step. Tiles overlap by a halo that goes stale one cell per step. Shuffles
 * and float64 issue bound a step; the halo's share bounds the gain from a deeper pass. */
#pragma once

#include "compute/cuda/launch.cuh"

extern "C" {
#include "compute/grid/relax_plan.h"
#include "compute/grid/tiles.h"
}

namespace
{

constexpr int FIELDS = STENCIL(FIELDS);
constexpr int TILE_WARPS = 8, TILE_THREADS = TILE_WARPS * WM_WARP, TILE_COLUMNS = 2 * WM_WARP;

/* On the device. Rows are `pitch` cells apart, an even number. */
struct device_grid {
    int rows, columns;
    int first_counted, end_counted; /* the rows whose changes are summed */
    int halo; /* of a tile. It is even, so that a thread's two cells are aligned and have one owner */
    size_t pitch;
    double *buffers[2][WM_MAX_GRID_FIELDS];
    const double *source;
    const uint8_t *fixed;
    double source_factor, parameter;
};

/* Where a thread's cells lie, with a bit in each mask for each of its rows. These live in shared memory, at an odd
 * stride. In registers, the compiler would hoist every test of a bit out of the loop of steps, and spill cells. */
struct thread_place {
    int row, column; /* of its first cell */
    unsigned owned, moving[2];
};

template <bool WITH_LOAD, int ROWS>
class register_tile
{
  public:
    static constexpr int HEIGHT = TILE_WARPS * ROWS;

    /* Each warp's first and last row. Steps alternate between two of these, so one barrier is enough. */
    using edge_rows = double2[FIELDS][2][TILE_WARPS][WM_WARP];

    __device__ __forceinline__ register_tile(const device_grid &on, thread_place &own, int tile_row, int tile_column)
        : grid(on), at(own)
    {
        const int top = tile_row * (HEIGHT - 2 * grid.halo), left = tile_column * (TILE_COLUMNS - 2 * grid.halo);
        const bool at_bottom = top + HEIGHT >= grid.rows, at_right = left + TILE_COLUMNS >= grid.columns;
        at.row = top + wm_warp_index() * ROWS;
        at.column = left + 2 * wm_lane_index();
        at_wall = top == 0 || left == 0 || at_bottom || at_right;

        present = at.column < grid.columns ? rows_between(0, grid.rows) : 0;
        const bool owns_column =
            (left == 0 || at.column >= left + grid.halo) && (at_right || at.column < left + TILE_COLUMNS - grid.halo);
        at.owned = rows_between(top == 0 ? 0 : top + grid.halo, at_bottom ? grid.rows : top + HEIGHT - grid.halo);
        at.owned &= owns_column ? present : 0;
        WM_UNROLL
        for (int c = 0; c < 2; c++)
            at.moving[c] = at.column + c > 0 && at.column + c < grid.columns - 1 ? rows_between(1, grid.rows - 1) : 0;
    }

    __device__ __forceinline__ void load(int buffer, bool blank)
    {
        WM_UNROLL
        for (int r = 0; r < ROWS; r++) {
            const bool inside = present >> r & 1;
            WM_UNROLL
            for (int f = 0; f < FIELDS; f++)
                load_pair(cells[f][r], grid.buffers[buffer][f], r, inside);
            if (WITH_LOAD)
                load_forcing(r, inside);
        }
        if (!blank)
            return;
        WM_UNROLL
        for (int i = 0; i < 2 * ROWS; i++)
            cells[0][i / 2][i % 2] = at.moving[i % 2] >> i / 2 & 1 ? 0 : cells[0][i / 2][i % 2];
    }

    /* A running pointer, or the compiler keeps each row's offset from the load, and spills them. */
    __device__ __forceinline__ void store(int buffer) const
    {
        WM_UNROLL
        for (int f = 0; f < FIELDS; f++) {
            double *to = grid.buffers[buffer][f] + offset(0);
            WM_UNROLL
            for (int r = 0; r < ROWS; r++, to += grid.pitch)
                if (at.owned >> r & 1)
                    *reinterpret_cast<double2 *>(to) = make_double2(cells[f][r][0], cells[f][r][1]);
        }
    }

    /* Every thread must call it. If `measured`, returns the sum of this thread's own scaled changes, squared. */
    __device__ __forceinline__ double step(edge_rows &edges, bool measured, double scale)
    {
        WM_UNROLL
        for (int f = 0; f < FIELDS; f++) {
            edges[f][0][wm_warp_index()][wm_lane_index()] = make_double2(cells[f][0][0], cells[f][0][1]);
            edges[f][1][wm_warp_index()][wm_lane_index()] = make_double2(cells[f][ROWS - 1][0], cells[f][ROWS - 1][1]);
        }
        __syncthreads();
        if (at.row >= grid.rows)
            return 0;
        if (measured)
            return update<true, true>(edges, scale);
        if (WITH_LOAD || at_wall)
            return update<true, false>(edges, scale);
        return update<false, false>(edges, scale);
    }

  private:
    const device_grid &grid;
    thread_place &at;
    bool at_wall;
    unsigned present;
    double cells[FIELDS][ROWS][2];
    double loads[WITH_LOAD ? ROWS : 1][2];

    __device__ __forceinline__ unsigned rows_between(int begin, int end) const
    {
        const int low = WM_MIN(WM_MAX(begin - at.row, 0), ROWS), high = WM_MIN(WM_MAX(end - at.row, 0), ROWS);
        return ((1U << high) - 1) & ~((1U << low) - 1);
    }

    __device__ __forceinline__ size_t offset(int r) const
    {
        return static_cast<size_t>(at.row + r) * grid.pitch + static_cast<size_t>(at.column);
    }

    __device__ __forceinline__ void load_pair(double (&pair)[2], const double *array, int r, bool inside) const
    {
        const double2 both = inside ? *reinterpret_cast<const double2 *>(array + offset(r)) : make_double2(0, 0);
        pair[0] = both.x;
        pair[1] = both.y;
    }

    __device__ __forceinline__ void load_forcing(int r, bool inside)
    {
        load_pair(loads[r], grid.source, r, inside && grid.source);
        const unsigned fixed = inside && grid.fixed ? *reinterpret_cast<const uint16_t *>(grid.fixed + offset(r)) : 0;
        WM_UNROLL
        for (int c = 0; c < 2; c++) {
            loads[r][c] *= grid.source_factor;
            at.moving[c] &= ~((fixed >> 8 * c & 0xFF ? 1U : 0U) << r);
        }
    }

    /* The next values of one cell, from its neighbours in the order that stencil.h names. */
    template <bool WALLS>
    __device__ __forceinline__ void next_values(double (&next)[FIELDS], double (&around)[FIELDS][4], int r, int c) const
    {
#if STENCIL(FIELDS) == 2
        const bool wall[4] = {at.row + r == 1, at.row + r == grid.rows - 2, at.column + c == 1,
                              at.column + c == grid.columns - 2};
        WM_UNROLL
        for (int side = 0; side < 4; side++)
            if (WALLS && wall[side])
                around[1][side] = STENCIL(WALL)(cells[0][r][c], around[0][side]);
#endif
        [[maybe_unused]] const double here[2] = {cells[0][r][c], cells[FIELDS - 1][r][c]};
        STENCIL(NEXT)(next, here, around, grid.parameter);
#if STENCIL(TAKES_LOAD)
        if constexpr (WITH_LOAD)
            next[0] = STENCIL(LOADED)(around[0], loads[r][c]);
#endif
    }

    template <bool WALLS, bool MEASURED>
    __device__ __forceinline__ double update(const edge_rows &edges, double scale)
    {
        double2 above[FIELDS];
        WM_UNROLL
        for (int f = 0; f < FIELDS; f++)
            above[f] = edges[f][1][WM_MAX(wm_warp_index() - 1, 0)][wm_lane_index()];

        const unsigned counted = MEASURED ? at.owned & rows_between(grid.first_counted, grid.end_counted) : 0;
        double sum = 0;
        WM_UNROLL
        for (int r = 0; r < ROWS; r++) {
            double around[2][FIELDS][4];
            WM_UNROLL
            for (int f = 0; f < FIELDS; f++) {
                const double(&here)[2] = cells[f][r];
                const double(&after)[2] = cells[f][(r + 1) % ROWS];
                const double2 below = r + 1 < ROWS
                                          ? make_double2(after[0], after[1])
                                          : edges[f][0][WM_MIN(wm_warp_index() + 1, TILE_WARPS - 1)][wm_lane_index()];
                around[0][f][0] = above[f].x;
                around[0][f][1] = below.x;
                around[0][f][2] = __shfl_up_sync(WM_ALL_LANES, here[1], 1);
                around[0][f][3] = here[1];
                around[1][f][0] = above[f].y;
                around[1][f][1] = below.y;
                around[1][f][2] = here[0];
                around[1][f][3] = __shfl_down_sync(WM_ALL_LANES, here[0], 1);
                above[f] = make_double2(here[0], here[1]);
            }
            WM_UNROLL
            for (int c = 0; c < 2; c++) {
                double next[FIELDS];
                next_values<WALLS>(next, around[c], r, c);
                WM_UNROLL
                for (int f = 0; f < FIELDS; f++) {
                    next[f] = !WALLS || at.moving[c] >> r & 1 ? next[f] : cells[f][r][c];
                    if (MEASURED) {
                        const double change = (next[f] - cells[f][r][c]) * scale;
                        sum += counted >> r & 1 ? change * change : 0;
                    }
                    cells[f][r][c] = next[f];
                }
            }
        }
        return sum;
    }
};

} // namespace
