/* A team on the GPU: a block, unless the including file defines TEAM_IS_GRID for a whole cooperative grid, or
 * TEAM_IS_WARP for each warp of a block. See team_cpu.h. A block that is one warp needs no shared memory and no barrier
 * for its sums. */
#pragma once

#include "compute/cuda/team.cuh"

#define TEAM_FUNCTION __device__ __forceinline__
#define FOR_SHARE(i, count) for (int i = team().thread(), i##_end = (count); (i) < i##_end; (i) += team().threads())

namespace
{

#if defined(TEAM_IS_WARP)

struct warp {
    TEAM_FUNCTION int thread() const
    {
        return wm_lane_index();
    }

    TEAM_FUNCTION int threads() const
    {
        return WM_WARP;
    }

    TEAM_FUNCTION void sync() const
    {
        __syncwarp();
    }
};

TEAM_FUNCTION warp team()
{
    return {};
}

#else

TEAM_FUNCTION wm_blocks team()
{
#ifdef TEAM_IS_GRID
    return wm_blocks::of(true);
#else
    return wm_blocks::of(false);
#endif
}

#endif

TEAM_FUNCTION bool team_leads()
{
    return team().thread() == 0;
}

TEAM_FUNCTION void team_sync()
{
    if (team().threads() == WM_WARP)
        __syncwarp();
    else
        team().sync();
}

TEAM_FUNCTION int32_t team_add(int32_t *to, int32_t x)
{
    return atomicAdd(to, x);
}

TEAM_FUNCTION void team_count(int32_t *to, int32_t x)
{
    if (x != 0)
        atomicAdd(to, x);
}

TEAM_FUNCTION void team_lower(int64_t *to, int64_t x)
{
    atomicMin(reinterpret_cast<long long *>(to), static_cast<long long>(x));
}

#if !defined(TEAM_IS_GRID) && !defined(TEAM_IS_WARP)

/* Each thread brings its warp's value, and gets that of them all, combined in order. */
template <typename T, typename Combine>
TEAM_FUNCTION T across_warps(T x, Combine combine)
{
    __shared__ T of_warp[WM_TEAM_THREADS / WM_WARP];
    if (blockDim.x == WM_WARP)
        return x;
    if (wm_lane_index() == 0)
        of_warp[wm_warp_index()] = x;
    __syncthreads();
    x = of_warp[0];
    for (unsigned warp = 1; warp < blockDim.x / WM_WARP; warp++)
        x = combine(x, of_warp[warp]);
    __syncthreads();
    return x;
}

/* Every lane adds the same pairs, so all get the same bits. */
template <typename T>
TEAM_FUNCTION T team_sum(T x)
{
    return across_warps(wm_warp_sum(x), [](T a, T b) { return a + b; });
}

TEAM_FUNCTION int64_t team_min(int64_t x)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
    for (int distance = WM_WARP / 2; distance > 0; distance /= 2) {
        const int64_t other = __shfl_xor_sync(WM_ALL_LANES, x, distance);
        x = WM_MIN(x, other);
    }
#else
    const int high = __reduce_min_sync(WM_ALL_LANES, static_cast<int>(x >> 32));
    const unsigned low = __reduce_min_sync(WM_ALL_LANES, x >> 32 == high ? static_cast<unsigned>(x) : UINT32_MAX);
    x = high * (int64_t{1} << 32) + low;
#endif
    return across_warps(x, [](int64_t a, int64_t b) { return WM_MIN(a, b); });
}

#endif

} // namespace
