/* The solve on the coarsest grid, by one block: down the rows of its block LU and back, a dense product for each. */
#pragma once

#include "compute/problems/cavity/lid_ops.h"

#ifdef __cplusplus
#define WM_LID_SYNC() __syncthreads()
typedef float wm_lid_floats;
#else
#include "compute/cpu/simd.h"
#define WM_LID_SYNC() (void)0
typedef float wm_lid_floats __attribute__((vector_size(WM_LANES * 8), aligned(4), may_alias));
#endif

/* A field's cell at an inner point, counted from 0. */
WM_SHARED float *wm_lid_cell(const wm_level *level, int field, int row, int i)
{
    const int y = row + 1, x = i + 1;
    return level->data + ((ptrdiff_t)(y / 2) * level->planes + field + y % 2 * 2 + x % 2) * level->pitch + x / 2;
}

/* Adds a row's inverse times `from` to `to`, with four running sums to hide their latency. */
WM_AT_SPOT void wm_lid_apply_inverse(const wm_lid_direct *d, int row, const float *from, float *to, int thread,
                                     int threads)
{
    enum { TOGETHER = sizeof(wm_lid_floats) / sizeof(float) };
    const ptrdiff_t width = d->width, columns = 2 * d->points;
    for (int first = thread * TOGETHER; first < width; first += threads * TOGETHER) {
        const float *column = d->inverses + row * width * width + first;
        const wm_lid_floats zero = {0};
        wm_lid_floats sums[4] = {zero, zero, zero, zero};
        for (ptrdiff_t k = 0; k < columns; k += 4) {
            WM_UNROLL
            for (int i = 0; i < 4; i++)
                if (i < 2 || k + i < columns)
                    sums[i] += *(const wm_lid_floats *)(column + (k + i) * width) * from[k + i];
        }
        *(wm_lid_floats *)(to + first) += (sums[0] + sums[1]) + (sums[2] + sums[3]);
    }
}

WM_AT_SPOT void wm_grid_whole(const wm_hierarchy *h, int level, int thread, int threads)
{
    const wm_lid_direct *d = &((const wm_lid_grids *)h)->direct;
    const int points = d->points;
    float *rest = d->work + (ptrdiff_t)points * d->width;
    for (int turn = 0; turn < 2 * points - 1; turn++) {
        const bool back = turn >= points;
        const int row = back ? 2 * points - 2 - turn : turn;
        float *own = d->work + (ptrdiff_t)row * d->width;
        const float *other = back ? own + d->width : own - (turn > 0 ? d->width : 0);
        const float *to_z = d->couplings + (ptrdiff_t)(4 * row + 2 * back) * points, *to_p = to_z + points;
        for (int i = thread; i < points; i += threads) {
            rest[i] = (back ? 0 : *wm_lid_cell(&h->levels[level], WM_LID_B, row, i)) - (turn > 0 ? other[i] : 0);
            rest[points + i] = (back ? 0 : *wm_lid_cell(&h->levels[level], WM_LID_B + 4, row, i)) -
                               (turn > 0 ? to_z[i] * other[points + i] + to_p[i] * other[i] : 0);
        }
        for (int i = thread; i < d->width && !back; i += threads)
            own[i] = 0;
        WM_LID_SYNC();
        wm_lid_apply_inverse(d, row, rest, own, thread, threads);
        WM_LID_SYNC();
    }
    for (int row = 0; row < points; row++) {
        for (int i = thread; i < points; i += threads) {
            *wm_lid_cell(&h->levels[level], WM_LID_X, row, i) = d->work[row * d->width + i];
            *wm_lid_cell(&h->levels[level], WM_LID_X + 4, row, i) = d->work[row * d->width + points + i];
        }
    }
}
