/* Relaxation on the GPU: one persistent cooperative kernel per slice, with one grid sync per pass. The kernel tests the
 * residual and stops by itself; only its small state crosses the bus between slices. */
#pragma once

#include "compute/cuda/grid_sync.cuh"
#include "compute/cuda/reduce.cuh"
#include "compute/grid/relax_tile.cuh"

namespace
{

struct slice {
    device_grid grid;
    int tiles_across, tiles;
    double *tile_sums; /* two sets, used in turn, so that a fast block cannot overwrite what a slow one reads */
    wm_relax_rule rule;
    wm_relax_state state, *state_after;
    int64_t until;
};

/* A block's own copy of where the run stands. It is in shared memory because the tile needs every register. */
struct block_state {
    wm_relax_state state;
    wm_relax_pass pass;
    int to; /* the buffer that the pass writes */
    bool goes_on;

    __device__ __forceinline__ void plan(const slice &s)
    {
        pass = wm_relax_plan(&s.rule, &state, s.tiles == 1 ? WM_TEST_EVERY : s.grid.halo);
        to = static_cast<int>(state.passes & 1);
        goes_on = !state.halted && state.iteration < s.until;
    }

    __device__ __forceinline__ double *tile_sums(const slice &s) const
    {
        return s.tile_sums + static_cast<size_t>(to) * s.tiles;
    }
};

/* A block takes every gridDim-th tile. Each tile has a sum of its own, so the total does not depend on gridDim. */
template <bool WITH_LOAD, int ROWS>
__global__ void __launch_bounds__(TILE_THREADS, 2) relax(const __grid_constant__ slice s)
{
    using tile_type = register_tile<WITH_LOAD, ROWS>;
    __shared__ typename tile_type::edge_rows edges[2];
    __shared__ thread_place places[TILE_THREADS];
    __shared__ block_state now;
    if (threadIdx.x == 0) {
        now.state = s.state;
        now.plan(s);
    }
    __syncthreads();

    while (now.goes_on) {
        for (int index = static_cast<int>(blockIdx.x); index < s.tiles; index += static_cast<int>(gridDim.x)) {
            tile_type tile(s.grid, places[threadIdx.x], index / s.tiles_across, index % s.tiles_across);
            tile.load(now.to ^ 1, s.rule.blank);
            for (int step = 0; step < now.pass.steps; step++) {
                double sum = tile.step(edges[step % 2], step == now.pass.measured, s.rule.scale);
                if (step == now.pass.measured) {
                    sum = wm_block_sum<TILE_THREADS>(sum);
                    if (threadIdx.x == 0)
                        now.tile_sums(s)[index] = sum;
                }
            }
            if (now.pass.steps % 2 == 1) /* the next tile starts with the edges that this one ended with */
                __syncthreads();
            if (now.pass.stores)
                tile.store(now.to);
        }
        const bool measured = now.pass.measured != WM_NO_STEP;
        wm_grid_sync();

        double sum = 0;
        if (measured) {
            for (int index = static_cast<int>(threadIdx.x); index < s.tiles; index += TILE_THREADS)
                sum += now.tile_sums(s)[index];
            sum = wm_block_sum<TILE_THREADS>(sum);
        }
        if (threadIdx.x == 0) {
            wm_relax_record(&s.rule, &now.state, now.pass, sum);
            now.plan(s);
        }
        __syncthreads();
    }
    if (blockIdx.x == 0 && threadIdx.x == 0)
        *s.state_after = now.state;
}

struct job {
    slice args;
    void (*kernel)(slice);
};

template <bool WITH_LOAD, int ROWS>
void use_kernel(job *j, int halo = 10)
{
    slice &s = j->args;
    j->kernel = relax<WITH_LOAD, ROWS>;
    s.grid.halo = halo;
    s.tiles_across = wm_tiles_along(s.grid.columns, TILE_COLUMNS, s.grid.halo);
    s.tiles = s.tiles_across * wm_tiles_along(s.grid.rows, register_tile<WITH_LOAD, ROWS>::HEIGHT, s.grid.halo);
}

} // namespace
