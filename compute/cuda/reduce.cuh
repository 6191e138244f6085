/* Sums over a block, in a fixed order. Every thread must call these. */
#pragma once

#include "compute/cuda/launch.cuh"

#include <cub/warp/warp_reduce.cuh>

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
