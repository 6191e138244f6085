/* Runs a problem's steps on the GPU, a thread to a quad; see program_cpu.h for what the problem defines. A step on a
 * large level is a launch of its own, which memory bounds. Consecutive steps on small levels are one launch of one
 * block. Sums are taken by fixed tiles in a fixed order, and stay on the device. */
#pragma once

#include "compute/cuda/reduce.cuh"

namespace
{

constexpr int GRID_THREADS = 256, GRID_TILE = 4 * GRID_THREADS, SMALL_QUADS = 2 * GRID_TILE;

template <int STEPS>
struct grid_launch {
    wm_grid_context context;
    int count;
    wm_grid_step steps[STEPS];
};

/* Rows are padded, so that each starts on a sector. */
WM_SHARED size_t padded_quads(const wm_level &level)
{
    return static_cast<size_t>(wm_quads(level.rows)) * WM_ROUND_UP(wm_quads(level.columns), WM_GRID_PAD);
}

template <int OP>
__device__ __forceinline__ double sweep_tile(const wm_hierarchy &h, const wm_grid_step &step, int copy, size_t tile)
{
    const wm_level &level = h.levels[step.level];
    const unsigned columns = wm_quads(level.columns), width = WM_ROUND_UP(columns, WM_GRID_PAD);
    const size_t first = tile * GRID_TILE;
    const unsigned first_row = static_cast<unsigned>(first / width), rest = static_cast<unsigned>(first % width);
    const double factor = wm_step_factor(&step, h.sums, copy);
    double sum = 0;
    for (unsigned i = rest + threadIdx.x; i < rest + GRID_TILE; i += GRID_THREADS) {
        const int y = static_cast<int>(first_row + i / width), x = static_cast<int>(i % width);
        if (y >= wm_quads(level.rows) || (x >= static_cast<int>(columns) && (wm_grid_traits(OP) & WM_EDGED)))
            continue;
        wm_spot s = wm_spot_at(&h, step.level, y, x);
        s.index = step.index + copy;
        s.factor = factor;
        sum += wm_grid_apply(OP, &h, &s);
    }
    return sum;
}

template <int OP>
__global__ void __launch_bounds__(GRID_THREADS) sweep_level(const __grid_constant__ grid_launch<1> launch)
{
    const wm_hierarchy &h = launch.context.hierarchy;
    const wm_grid_step &step = launch.steps[0];
    const size_t tiles = WM_CEIL_DIV(padded_quads(h.levels[step.level]), GRID_TILE);
    for (size_t tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        for (int copy = 0; copy < step.copies; copy++) {
            double sum = sweep_tile<OP>(h, step, copy, tile);
            if (!(wm_grid_traits(OP) & WM_SUMMING))
                continue;
            sum = wm_block_sum<GRID_THREADS>(sum);
            if (threadIdx.x == 0)
                h.partials[copy * tiles + tile] = sum;
        }
    }
}

struct grid_partials {
    const double *partials;
    size_t tiles;
    double *sums;
};

/* A block to a copy. */
__global__ void __launch_bounds__(GRID_THREADS) add_partials(const grid_partials all)
{
    double sum = 0;
    for (size_t tile = threadIdx.x; tile < all.tiles; tile += GRID_THREADS)
        sum += all.partials[blockIdx.x * all.tiles + tile];
    sum = wm_block_sum<GRID_THREADS>(sum);
    if (threadIdx.x == 0)
        all.sums[blockIdx.x] = sum;
}

__global__ void __launch_bounds__(GRID_THREADS)
    sweep_small_levels(const __grid_constant__ grid_launch<WM_MOST_STEPS> launch)
{
    const wm_hierarchy &h = launch.context.hierarchy;
    for (int i = 0; i < launch.count; i++) {
        const wm_grid_step &step = launch.steps[i];
        const bool whole = wm_grid_traits(step.op) & WM_WHOLE;
        if (whole)
            wm_grid_whole(&h, step.level, static_cast<int>(threadIdx.x), GRID_THREADS);
        for (int copy = 0; copy < step.copies && !whole; copy++) {
            double sum = 0;
            for (size_t tile = 0; tile * GRID_TILE < padded_quads(h.levels[step.level]); tile++) {
                switch (step.op) {
#define WM_SWEEP_CASE(op)                           \
    case op:                                        \
        sum += sweep_tile<op>(h, step, copy, tile); \
        break;
                    WM_GRID_OPS(WM_SWEEP_CASE)
                }
            }
            if (step.sum == WM_NO_SUM)
                continue;
            sum = wm_block_sum<GRID_THREADS>(sum);
            if (threadIdx.x == 0)
                h.sums[step.sum + copy] = sum;
        }
        __syncthreads();
    }
}

wm_status launch_large(wm_run *run, const wm_grid_context &context, const wm_grid_step &step, wm_error *err)
{
#define WM_LIST_KERNEL(op) sweep_level<op>,
    static void (*const kernels[])(grid_launch<1>) = {WM_GRID_OPS(WM_LIST_KERNEL)};
    const wm_hierarchy &h = context.hierarchy;
    const size_t tiles = WM_CEIL_DIV(padded_quads(h.levels[step.level]), GRID_TILE);
    WM_TRY(wm_launch(run, kernels[step.op], {tiles, GRID_THREADS}, grid_launch<1>{context, 1, {step}}, err));
    if (step.sum == WM_NO_SUM)
        return WM_OK;
    return wm_launch(run, add_partials, {step.copies, GRID_THREADS},
                     grid_partials{h.partials, tiles, h.sums + step.sum}, err);
}

wm_status perform(wm_run *run, const wm_hierarchy *hierarchy, const wm_grid_step *steps, int count, wm_error *err)
{
    grid_launch<WM_MOST_STEPS> small = {*reinterpret_cast<const wm_grid_context *>(hierarchy), 0, {}};
    for (int i = 0; i <= count; i++) {
        if (i < count && (padded_quads(hierarchy->levels[steps[i].level]) <= SMALL_QUADS ||
                          (wm_grid_traits(steps[i].op) & WM_WHOLE))) {
            small.steps[small.count++] = steps[i];
            continue;
        }
        if (small.count > 0)
            WM_TRY(wm_launch(run, sweep_small_levels, {1, GRID_THREADS}, small, err));
        small.count = 0;
        if (i < count)
            WM_TRY(launch_large(run, small.context, steps[i], err));
    }
    return WM_OK;
}

} // namespace
