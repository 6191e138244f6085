/* Morton's order on the coordinates themselves, as if they were fixed-point numbers of unlimited length. Keys of a
 * fixed width would put a whole cluster in one place beside a distant outlier. */
#pragma once

#include "compute/cuda/launch.cuh"

extern "C" {
#include "compute/problems/nbody/cells.h"
}

/* The highest bit in which two numbers differ, counted from the least that float64 has; 0 if none. Neither may be -0.
 */
__device__ __forceinline__ int highest_difference(double a, double b)
{
    constexpr int FRACTION = 52, SIGN = 4096;
    const uint64_t p = __double_as_longlong(a), q = __double_as_longlong(b);
    const int exponent = static_cast<int>(WM_MAX(p, q) >> FRACTION & 0x7FF),
              bits = 64 - __clzll(static_cast<int64_t>(p ^ q));
    return bits == 0 ? 0 : bits == 64 ? SIGN : WM_MAX(exponent, 1) + WM_MIN(bits, FRACTION + 1);
}

/* The plane that parts two bodies first. */
struct parting {
    int axis, bit;
};

__device__ __forceinline__ parting parting_of(const wm_point_mass &a, const wm_point_mass &b)
{
    parting found = {0, 0};
    WM_UNROLL
    for (int axis = 0; axis < WM_AXES; axis++) {
        const int bit = highest_difference(a.x[axis], b.x[axis]);
        found = bit > found.bit ? parting{axis, bit} : found;
    }
    return found;
}

struct morton_less {
    __device__ __forceinline__ bool operator()(const wm_point_mass &a, const wm_point_mass &b) const
    {
        const int axis = parting_of(a, b).axis;
        return axis == 0 ? a.x[0] < b.x[0] : axis == 1 ? a.x[1] < b.x[1] : a.x[2] < b.x[2];
    }
};

/* How many of a sorted run lie before the plane that parts its ends; half, if they are at one point. */
__device__ __forceinline__ int count_before_parting(const wm_point_mass *run, int count)
{
    const parting plane = parting_of(run[0], run[count - 1]);
    if (plane.bit == 0)
        return count / 2;
    int before = 0, after = count - 1;
    while (after - before > 1) {
        const int middle = (before + after) / 2;
        (highest_difference(run[0].x[plane.axis], run[middle].x[plane.axis]) < plane.bit ? before : after) = middle;
    }
    return after;
}
