/* The solve on the coarsest grid, on the CPU: down the rows of its block LU and back, a dense product for each. */
#pragma once

#include "compute/cpu/simd.h"
#include "compute/problems/cavity/lid_ops.h"

typedef float wm_lid_floats __attribute__((vector_size(WM_LANES * 8), aligned(4), may_alias));

/* Adds a row's inverse times `from` to `to`, with four running sums to hide their latency. */
WM_QUAD_FUNCTION void wm_lid_apply_inverse(const wm_lid_direct *d, int row, const float *from, float *to)
{
    enum { TOGETHER = sizeof(wm_lid_floats) / sizeof(float) };
    const ptrdiff_t width = d->width, columns = 2 * d->points;
    for (int first = 0; first < width; first += TOGETHER) {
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

WM_QUAD_FUNCTION void wm_grid_whole(const wm_hierarchy *h, int level)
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
        for (int i = 0; i < points; i++) {
            rest[i] = (back ? 0 : *wm_lid_cell(&h->levels[level], WM_LID_B, row, i)) - (turn > 0 ? other[i] : 0);
            rest[points + i] = (back ? 0 : *wm_lid_cell(&h->levels[level], WM_LID_B + 4, row, i)) -
                               (turn > 0 ? to_z[i] * other[points + i] + to_p[i] * other[i] : 0);
        }
        for (int i = 0; i < d->width && !back; i++)
            own[i] = 0;
        wm_lid_apply_inverse(d, row, rest, own);
    }
    for (int row = 0; row < points; row++) {
        for (int i = 0; i < points; i++) {
            *wm_lid_cell(&h->levels[level], WM_LID_X, row, i) = d->work[row * d->width + i];
            *wm_lid_cell(&h->levels[level], WM_LID_X + 4, row, i) = d->work[row * d->width + points + i];
        }
    }
}
