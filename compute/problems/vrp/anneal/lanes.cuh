/* The lanes of a warp, under the names that lanes_cpu.h explains. A load or a store touches only the lanes that matter.
 */
#pragma once

#define TEAM_IS_WARP
#include "compute/routing/team.cuh"

extern "C" {
#include "compute/problems/vrp/anneal/round.h"
}

/* A real call puts the trial's state in local memory. It is made only where inlining would make the kernel too large.
 */
#ifndef __CUDACC__
#define TEAM_SUBROUTINE inline
#elif defined(KEEPS_SUBROUTINES)
#define TEAM_SUBROUTINE __device__ __noinline__
#else
#define TEAM_SUBROUTINE TEAM_FUNCTION
#endif

#define LANES WM_WARP
#define load_floats load_lanes
#define load_ints load_lanes
#define store_floats store_lanes
#define store_ints store_lanes
#define first_lane(value) __shfl_sync(WM_ALL_LANES, value, 0)
#define all_floats(x) (x)
#define all_ints(x) (x)
#define lowest_bit(word) (__ffsll(static_cast<long long>(word)) - 1)
#define lane_numbers() wm_lane_index()
#define next_lane(v) __shfl_down_sync(WM_ALL_LANES, v, 1)
#define lanes_min fminf
#define lanes_max fmaxf
#define lanes_sqrt sqrtf
#define lanes_trunc truncf
#define lane_bits(test) __ballot_sync(WM_ALL_LANES, test)
#define choose_floats(test, a, b) ((test) ? (a) : (b))
#define choose_ints(test, a, b) ((test) ? (a) : (b))

namespace
{

using floats = float;
using ints = int32_t;

template <typename T>
TEAM_FUNCTION T load_lanes(const T *from, int count)
{
    return wm_lane_index() < count ? from[wm_lane_index()] : T{};
}

/* Every lane has made its loads before any stores, so a run of cells may be moved onto itself. */
template <typename T>
TEAM_FUNCTION void store_lanes(T *to, T value, int count)
{
    __syncwarp();
    if (wm_lane_index() < count)
        to[wm_lane_index()] = value;
}

TEAM_FUNCTION ints least_int(ints v)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
    for (int distance = WM_WARP / 2; distance > 0; distance /= 2)
        v = min(v, __shfl_xor_sync(WM_ALL_LANES, v, distance));
    return v;
#else
    return __reduce_min_sync(WM_ALL_LANES, v);
#endif
}

/* A float's bits rank as it does once a negative one's have been turned over. */
TEAM_FUNCTION floats least_float(floats v)
{
    const auto ranked = [](ints bits) { return bits < 0 ? bits ^ INT32_MAX : bits; };
    return __int_as_float(ranked(least_int(ranked(__float_as_int(v)))));
}

struct ways {
    floats to, from, time_to, time_from;
};

TEAM_FUNCTION ways gather_ways(const wm_two_ways *row, const int32_t *columns, int count)
{
    const wm_two_ways cell = row[columns[WM_MIN(wm_lane_index(), count - 1)]];
    return {cell.to_row, cell.from_row, cell.time_to_row, cell.time_from_row};
}

} // namespace
