/* The blocks that share one piece of work: a single block, or a whole cooperative grid. Blocks are whole warps, and at
 * most WM_TEAM_THREADS. Every thread must call these. */
#pragma once

#include "compute/cuda/grid_sync.cuh"

#include <cub/warp/warp_scan.cuh>

constexpr int WM_TEAM_THREADS = 256;

struct wm_blocks {
    int count, own;

    static __device__ __forceinline__ wm_blocks of(bool whole_grid)
    {
        return {whole_grid ? static_cast<int>(gridDim.x) : 1, whole_grid ? static_cast<int>(blockIdx.x) : 0};
    }

    __device__ __forceinline__ int thread() const
    {
        return own * static_cast<int>(blockDim.x) + static_cast<int>(threadIdx.x);
    }

    __device__ __forceinline__ int threads() const
    {
        return count * static_cast<int>(blockDim.x);
    }

    /* After this, each of their threads sees what every other wrote before it. */
    __device__ __forceinline__ void sync() const
    {
        if (count == 1)
            __syncthreads();
        else
            wm_grid_sync();
    }
};

/* Gives what the threads before this one hold, combined in order by `then`, and sets `total` to that of them all. The
 * order of operations is fixed, and `then` need not commute. */
template <typename T, typename Then>
__device__ __forceinline__ T wm_block_scan(const T &own, const T &none, Then then, T &total)
{
    constexpr int MOST_WARPS = WM_TEAM_THREADS / WM_WARP;
    __shared__ typename cub::WarpScan<T>::TempStorage storage[MOST_WARPS];
    __shared__ T of_warp[MOST_WARPS];

    const int warp = wm_warp_index(), warps = static_cast<int>(blockDim.x) / WM_WARP;
    T in_warp = none, before = none;
    cub::WarpScan<T>(storage[warp]).ExclusiveScan(own, in_warp, none, then, total);
    if (warps == 1)
        return in_warp;
    if (wm_lane_index() == 0)
        of_warp[warp] = total;
    __syncthreads();
    total = of_warp[0];
    for (int other = 1; other < warps; other++) {
        if (other == warp)
            before = total;
        total = then(total, of_warp[other]);
    }
    __syncthreads();
    return then(before, in_warp);
}
