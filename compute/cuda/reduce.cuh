/* Sums over a block, in a fixed order, and the barrier of a cooperative grid. Every thread must call these. */
#pragma once

#include "compute/cuda/launch.cuh"

#include <cooperative_groups.h>
#include <cub/warp/warp_reduce.cuh>

/* Every lane gets the sum over its warp. The one instruction for this needs sm_80. */
__device__ __forceinline__ unsigned wm_warp_sum(unsigned value)
{
    WM_UNROLL
    for (int distance = WM_WARP / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(WM_ALL_LANES, value, distance);
    return value;
}

/* Replaces each of a thread's `values` with its sum over the block. */
template <int THREADS, int N>
__device__ __forceinline__ void wm_block_sum(double (&values)[N])
{
    constexpr int WARPS = THREADS / WM_WARP;
    using warp_reduce = cub::WarpReduce<double>;
    __shared__ typename warp_reduce::TempStorage storage[WARPS];
    __shared__ double of_warp[N][WARPS];

    const int warp = wm_warp_index();
    WM_UNROLL
    for (int n = 0; n < N; n++) {
        const double sum = warp_reduce(storage[warp]).Sum(values[n]);
        if (wm_lane_index() == 0)
            of_warp[n][warp] = sum;
    }
    __syncthreads();
    WM_UNROLL
    for (int n = 0; n < N; n++) {
        values[n] = 0;
        WM_UNROLL
        for (int w = 0; w < WARPS; w++)
            values[n] += of_warp[n][w];
    }
    __syncthreads();
}

template <int THREADS>
__device__ __forceinline__ double wm_block_sum(double value)
{
    double values[1] = {value};
    wm_block_sum<THREADS>(values);
    return values[0];
}

/* After this, every thread of the grid sees what every other wrote before it. */
__device__ __forceinline__ void wm_grid_sync()
{
    if (gridDim.x == 1)
        __syncthreads();
    else
        cooperative_groups::this_grid().sync();
}
