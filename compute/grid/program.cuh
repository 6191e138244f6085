/* Runs a problem's steps on the GPU, a thread to a quad; see program_cpu.h for what the problem defines.
 *
 * A step on a large level is a launch of its own, which memory bounds. Consecutive steps on the other levels are one
 * cooperative launch, since a grid sync costs less than a launch; and in that, one block takes the smallest levels
 * alone. Sums are taken by fixed tiles in a fixed order, and stay on the device. */
#pragma once

#include "compute/cuda/reduce.cuh"
#include "compute/cuda/team.cuh"

namespace
{

constexpr int LARGE_THREADS = 256, CHAIN_THREADS = WM_WHOLE_THREADS, SUM_TILE = 1024;
constexpr size_t CHAINED_QUADS = 80000, ONE_BLOCK_QUADS = 512; /* the largest levels that are taken so */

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

/* A block's threads take `count` quads from `first`, `stride` apart. */
struct quad_range {
    size_t first;
    unsigned count, stride;
};

template <int OP>
__device__ __forceinline__ double sweep(const wm_hierarchy &h, const wm_grid_step &step, int copy, quad_range range)
{
    const wm_level &level = h.levels[step.level];
    const unsigned columns = wm_quads(level.columns), width = WM_ROUND_UP(columns, WM_GRID_PAD);
    const unsigned first_row = static_cast<unsigned>(range.first / width),
                   rest = static_cast<unsigned>(range.first % width);
    const double factor = wm_step_factor(&step, h.sums, copy);
    double sum = 0;
    for (unsigned i = rest + threadIdx.x; i < rest + range.count; i += range.stride) {
        const int y = static_cast<int>(first_row + i / width), x = static_cast<int>(i % width);
        if (y >= wm_quads(level.rows) || (x >= static_cast<int>(columns) && (wm_grid_traits(OP) & WM_EDGED)))
            continue;
        wm_grid_position s = wm_grid_position_at(&h, step.level, y, x);
        s.index = step.index + copy;
        s.factor = factor;
        sum += wm_grid_apply(OP, &h, &s);
    }
    return sum;
}

/* Every thread must call it. */
template <int THREADS>
__device__ __forceinline__ void hand_in(double sum, double *to)
{
    sum = wm_block_sum<THREADS>(sum);
    if (threadIdx.x == 0)
        *to = sum;
}

template <int THREADS>
__device__ __forceinline__ void add_up(const double *partials, size_t tiles, double *to)
{
    double sum = 0;
    for (size_t tile = threadIdx.x; tile < tiles; tile += THREADS)
        sum += partials[tile];
    hand_in<THREADS>(sum, to);
}

WM_SHARED unsigned tile_quads(int op)
{
    return wm_grid_traits(op) & WM_SUMMING ? SUM_TILE : LARGE_THREADS;
}

template <int OP>
__global__ void __launch_bounds__(LARGE_THREADS) sweep_level(const __grid_constant__ grid_launch<1> launch)
{
    const wm_hierarchy &h = launch.context.hierarchy;
    const wm_grid_step &step = launch.steps[0];
    const unsigned size = tile_quads(OP);
    const size_t tiles = WM_CEIL_DIV(padded_quads(h.levels[step.level]), size);
    for (size_t tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        for (int copy = 0; copy < step.copies; copy++) {
            const double sum = sweep<OP>(h, step, copy, {tile * size, size, LARGE_THREADS});
            if (wm_grid_traits(OP) & WM_SUMMING)
                hand_in<LARGE_THREADS>(sum, h.partials + copy * tiles + tile);
        }
    }
}

struct grid_partials {
    const double *partials;
    size_t tiles;
    double *sums;
};

/* A block to a copy. */
__global__ void __launch_bounds__(LARGE_THREADS) add_partials(const grid_partials all)
{
    add_up<LARGE_THREADS>(all.partials + blockIdx.x * all.tiles, all.tiles, all.sums + blockIdx.x);
}

__device__ __forceinline__ double sweep_any(const wm_hierarchy &h, const wm_grid_step &step, int copy, quad_range range)
{
    switch (step.op) {
#define WM_SWEEP_CASE(op) \
    case op:              \
        return sweep<op>(h, step, copy, range);
        WM_GRID_OPS(WM_SWEEP_CASE)
    }
    return 0;
}

WM_SHARED bool is_for_one_block(const wm_hierarchy &h, const wm_grid_step &step)
{
    return padded_quads(h.levels[step.level]) <= ONE_BLOCK_QUADS || (wm_grid_traits(step.op) & WM_WHOLE);
}

/* The copies of a sum only read, so they may go side by side. Other copies go in turn, each quad with one thread. */
__device__ __forceinline__ void take_step(const wm_hierarchy &h, const wm_grid_step &step, unsigned blocks)
{
    const bool sums = step.sum != WM_NO_SUM;
    const unsigned quads = static_cast<unsigned>(padded_quads(h.levels[step.level])),
                   tiles = WM_CEIL_DIV(quads, SUM_TILE);
    const unsigned first = WM_MIN(blockIdx.x * CHAIN_THREADS, quads);
    for (unsigned i = sums ? blockIdx.x : 0; i < step.copies * (sums ? tiles : 1); i += sums ? blocks : 1) {
        const double sum = sweep_any(h, step, static_cast<int>(sums ? i / tiles : i),
                                     sums ? quad_range{i % tiles * size_t{SUM_TILE}, SUM_TILE, CHAIN_THREADS}
                                          : quad_range{first, quads - first, blocks * CHAIN_THREADS});
        if (sums)
            hand_in<CHAIN_THREADS>(sum, tiles == 1 ? h.sums + step.sum + i : h.partials + i);
    }
    if (!sums || tiles == 1)
        return;
    wm_blocks{static_cast<int>(blocks)}.sync();
    for (size_t copy = blockIdx.x; copy < step.copies; copy += blocks)
        add_up<CHAIN_THREADS>(h.partials + copy * tiles, tiles, h.sums + step.sum + copy);
}

__global__ void __launch_bounds__(CHAIN_THREADS, 1)
    take_steps(const __grid_constant__ grid_launch<WM_MOST_STEPS> launch)
{
    const wm_hierarchy &h = launch.context.hierarchy;
    for (int i = 0; i < launch.count; i++) {
        const wm_grid_step &step = launch.steps[i];
        const bool alone = is_for_one_block(h, step);
        if (blockIdx.x == 0 && (wm_grid_traits(step.op) & WM_WHOLE))
            wm_grid_whole(&h, step.level);
        else if (blockIdx.x == 0 || !alone)
            take_step(h, step, alone ? 1 : gridDim.x);
        if (i + 1 == launch.count || (alone && is_for_one_block(h, launch.steps[i + 1])))
            __syncthreads();
        else
            wm_grid_sync();
    }
}

wm_status launch_large(wm_run *run, const wm_grid_context &context, const wm_grid_step &step, wm_error *err)
{
#define WM_LIST_KERNEL(op) sweep_level<op>,
    static void (*const kernels[])(grid_launch<1>) = {WM_GRID_OPS(WM_LIST_KERNEL)};
    const wm_hierarchy &h = context.hierarchy;
    const size_t tiles = WM_CEIL_DIV(padded_quads(h.levels[step.level]), tile_quads(step.op));
    WM_TRY(wm_launch(run->stream, kernels[step.op], {tiles, LARGE_THREADS}, grid_launch<1>{context, 1, {step}}, err));
    if (step.sum == WM_NO_SUM)
        return WM_OK;
    return wm_launch(run->stream, add_partials, {step.copies, LARGE_THREADS},
                     grid_partials{h.partials, tiles, h.sums + step.sum}, err);
}

wm_status perform(wm_run *run, const wm_hierarchy *hierarchy, const wm_grid_step *steps, int count, wm_error *err)
{
    grid_launch<WM_MOST_STEPS> chain = {*reinterpret_cast<const wm_grid_context *>(hierarchy), 0, {}};
    size_t blocks = 1;
    for (int i = 0; i <= count; i++) {
        const size_t quads = i < count ? padded_quads(hierarchy->levels[steps[i].level]) : SIZE_MAX;
        if (i < count && (quads <= CHAINED_QUADS || (wm_grid_traits(steps[i].op) & WM_WHOLE))) {
            chain.steps[chain.count++] = steps[i];
            if (!is_for_one_block(*hierarchy, steps[i]))
                blocks = WM_MAX(blocks, WM_CEIL_DIV(quads, CHAIN_THREADS));
            continue;
        }
        if (chain.count > 0)
            WM_TRY(wm_launch_cooperative(run->stream, take_steps, {blocks, CHAIN_THREADS}, chain, err));
        chain.count = 0;
        blocks = 1;
        if (i < count)
            WM_TRY(launch_large(run, chain.context, steps[i], err));
    }
    return WM_OK;
}

} // namespace
