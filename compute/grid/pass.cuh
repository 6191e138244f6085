/* Passes on the GPU, a thread to an item; see pass.h. The file that includes this names the type of their arguments
 * `wm_pass_arguments`. */
#pragma once

#include "compute/cuda/launch.cuh"

extern "C" {
#include "compute/grid/pass.h"
}

constexpr int WM_PASS_THREADS = 256;

/* Every thread of the block must call it. */
template <int THREADS>
__device__ __forceinline__ void wm_block_totals(const wm_totals &own, wm_totals *to)
{
    __shared__ wm_totals of_warp[THREADS / WM_WARP];
    WM_UNROLL
    for (int i = 0; i < WM_TOTALS; i++) {
        const double sum = wm_warp_sum(own.sums[i]);
        double most = own.most[i];
        WM_UNROLL
        for (int distance = WM_WARP / 2; distance > 0; distance /= 2)
            most = fmax(most, __shfl_xor_sync(WM_ALL_LANES, most, distance));
        if (wm_lane_index() == 0) {
            of_warp[wm_warp_index()].sums[i] = sum;
            of_warp[wm_warp_index()].most[i] = most;
        }
    }
    __syncthreads();
    if (threadIdx.x < WM_TOTALS) {
        double sum = 0, most = -INFINITY;
        for (const wm_totals &warp : of_warp) {
            sum += warp.sums[threadIdx.x];
            most = fmax(most, warp.most[threadIdx.x]);
        }
        to->sums[threadIdx.x] = sum;
        to->most[threadIdx.x] = most;
    }
    __syncthreads();
}

template <typename Arguments>
struct wm_pass_launch {
    Arguments arguments;
    wm_place size;
    unsigned tiles;
    wm_totals *totals;
};

/* A tile is every `tiles`-th run of a block's worth of items, so blocks that run together read memory close together.
 */
template <typename Item, typename Arguments>
__global__ void __launch_bounds__(WM_PASS_THREADS)
    wm_take_pass(const __grid_constant__ wm_pass_launch<Arguments> launch)
{
    const size_t count = wm_place_count(launch.size), stride = size_t{launch.tiles} * WM_PASS_THREADS;
    for (size_t tile = blockIdx.x; tile < launch.tiles; tile += gridDim.x) {
        wm_totals totals = wm_no_totals();
        for (size_t item = tile * WM_PASS_THREADS + threadIdx.x; item < count; item += stride)
            Item::take(&launch.arguments, wm_place_of(launch.size, static_cast<unsigned>(item)), &totals);
        if constexpr (Item::KEEPS_TOTALS)
            wm_block_totals<WM_PASS_THREADS>(totals, launch.totals + tile);
    }
}

template <typename Item, typename Arguments>
wm_status wm_pass_on_gpu(wm_run *run, const Arguments &arguments, wm_box box, wm_error *err)
{
    const size_t blocks = WM_MAX(WM_CEIL_DIV(wm_place_count(box.size), WM_PASS_THREADS), 1);
    const size_t tiles = Item::KEEPS_TOTALS ? WM_MIN(blocks, size_t{WM_MOST_TILES}) : blocks;
    wm_pass_launch<Arguments> launch = {arguments, box.size, static_cast<unsigned>(tiles), nullptr};
    const wm_run_mark mark = wm_run_take_mark(run);
    if (Item::KEEPS_TOTALS)
        WM_TRY_RUN_ALLOC(run, launch.totals, tiles, err);
    WM_TRY(wm_launch(run->stream, wm_take_pass<Item, Arguments>, {tiles, WM_PASS_THREADS}, launch, err));
    if (Item::KEEPS_TOTALS)
        WM_TRY(wm_totals_collect(run, launch.totals, tiles, box.totals, err));
    return wm_run_release(run, mark, wm_run_check_stop(run, err), err);
}

#define WM_DEFINE_PASS(name, keeps_totals)                                                                      \
    struct name##_item {                                                                                        \
        static constexpr bool KEEPS_TOTALS = keeps_totals;                                                      \
        static __device__ __forceinline__ void take(const wm_pass_arguments *a, wm_place at, wm_totals *totals) \
        {                                                                                                       \
            name(a, at, totals);                                                                                \
        }                                                                                                       \
    };                                                                                                          \
    static wm_status name##_pass(wm_run *run, const void *arguments, wm_box box, wm_error *err)                 \
    {                                                                                                           \
        return wm_pass_on_gpu<name##_item>(run, *static_cast<const wm_pass_arguments *>(arguments), box, err);  \
    }
