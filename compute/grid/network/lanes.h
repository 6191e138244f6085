/* The numbers that a step of the cycle works on at once. On the CPU they are a vector of 8, at every vector level so
 * that sums round alike. On the GPU, whose files are C++, each thread has one. */
#pragma once

#include "compute/grid/pass.h"

#include <stdint.h>

#ifdef __cplusplus

enum { WM_FLOAT_LANES = 1 };
typedef float wm_floats;

WM_SHARED_INLINE wm_floats wm_gather(const float *values, const int *places)
{
    return values[*places];
}

WM_SHARED_INLINE wm_floats wm_sizes(wm_floats a)
{
    return fabsf(a);
}

WM_SHARED_INLINE wm_floats wm_larger(wm_floats a, wm_floats b)
{
    return fmaxf(a, b);
}

WM_SHARED_INLINE wm_floats wm_inverse_or_zero(wm_floats a)
{
    return a > 0 ? 1 / a : 0;
}

WM_SHARED_INLINE wm_floats wm_with_lane(wm_floats a, int lane, float value)
{
    return value;
}

#else

enum { WM_FLOAT_LANES = 8 };
typedef float wm_floats __attribute__((vector_size(32), aligned(4)));
typedef int32_t wm_float_mask __attribute__((vector_size(32), aligned(4)));

/* Single loads are as fast as the gather instruction, and on some processors much faster. */
WM_SHARED_INLINE wm_floats wm_gather(const float *values, const int *places)
{
    return (wm_floats){values[places[0]], values[places[1]], values[places[2]], values[places[3]],
                       values[places[4]], values[places[5]], values[places[6]], values[places[7]]};
}

WM_SHARED_INLINE wm_floats wm_where(wm_float_mask mask, wm_floats then, wm_floats otherwise)
{
    return (wm_floats)((mask & (wm_float_mask)then) | (~mask & (wm_float_mask)otherwise));
}

WM_SHARED_INLINE wm_floats wm_sizes(wm_floats a)
{
    return (wm_floats)((wm_float_mask)a & INT32_MAX);
}

/* Neither may be negative, so their bits order as they do. A subtraction vectorises at every level. */
WM_SHARED_INLINE wm_floats wm_larger(wm_floats a, wm_floats b)
{
    return wm_where(((wm_float_mask)b - (wm_float_mask)a) >> 31, a, b);
}

WM_SHARED_INLINE wm_floats wm_inverse_or_zero(wm_floats a)
{
    return wm_where(a > 0, 1 / a, (wm_floats){0});
}

WM_SHARED_INLINE wm_floats wm_with_lane(wm_floats a, int lane, float value)
{
    return wm_where((wm_float_mask){0, 1, 2, 3, 4, 5, 6, 7} == lane, value + (wm_floats){0}, a);
}

#endif

#define WM_FLOATS_AT(address) (*(wm_floats *)(address))

/* What a step has added up, in each lane, since its caller last took it into a wm_totals. */
typedef struct {
    wm_floats sums[WM_TOTALS], most[2];
} wm_lane_totals;

WM_SHARED_INLINE void wm_take_lanes(wm_totals *totals, const wm_lane_totals *lanes)
{
    for (int lane = 0; lane < WM_FLOAT_LANES; lane++) {
        WM_UNROLL
        for (int i = 0; i < WM_TOTALS; i++)
            totals->sums[i] += ((const float *)&lanes->sums[i])[lane];
        WM_UNROLL
        for (int i = 0; i < 2; i++)
            wm_note_most(totals, i, ((const float *)&lanes->most[i])[lane]);
    }
}
