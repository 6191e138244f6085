/* The block LU of the coarsest grid. It is made on the host, once for several cycles. The cycle's added diffusion keeps
 * the pivots large, so no rows are exchanged. */
#include "compute/cpu/simd.h"
#include "compute/cpu/subnormals.h"
#include "compute/problems/cavity/lid_ops.h"

#include <string.h>

/* The entry in row i and column k. */
#define AT(block, i, k) (block)[(ptrdiff_t)(k)*d->width + (i)]

static void write_own_terms(const wm_level *level, const wm_lid_direct *d, int row, float *block)
{
    const int n = d->points;
    float *couplings = d->couplings + (ptrdiff_t)4 * row * n;
    memset(block, 0, (size_t)d->width * (size_t)d->width * sizeof *block);
    for (int i = 0; i < n; i++) {
        const float diffusion = *wm_lid_cell(level, WM_LID_DIFFUSION, row, i);
        const float u = *wm_lid_cell(level, WM_LID_U, row, i), v = *wm_lid_cell(level, WM_LID_V, row, i);
        const float gx = *wm_lid_cell(level, WM_LID_GX, row, i), gy = *wm_lid_cell(level, WM_LID_GY, row, i);
        AT(block, i, i) = -4;
        AT(block, i, n + i) = -1;
        AT(block, n + i, n + i) = -4 * diffusion;
        AT(block, n + i, i) = *wm_lid_cell(level, WM_LID_FOLD, row, i);
        for (int side = -1; side <= 1; side += 2) {
            couplings[(side + 1) * n + i] = diffusion - (float)side * v;
            couplings[(side + 2) * n + i] = (float)-side * gx;
            if (i + side < 0 || i + side == n)
                continue;
            AT(block, i, i + side) = 1;
            AT(block, n + i, n + i + side) = diffusion - (float)side * u;
            AT(block, n + i, i + side) = (float)side * gy;
        }
    }
}

/* Subtracts this row's coupling to the south, times that row's inverse, times its coupling to the north. */
static void eliminate_south(const wm_lid_direct *d, int row, float *restrict block, const float *restrict inverse)
{
    const int n = d->points;
    const float *south = d->couplings + (ptrdiff_t)4 * row * n, *north = south - (ptrdiff_t)2 * n;
    for (int k = 0; k < 2 * n; k++) {
        const int point = k % n;
        const float by_p = k < n, by_z = north[k < n ? n + point : point];
        for (int i = 0; i < n; i++) {
            const float p = by_p * AT(inverse, i, point) + by_z * AT(inverse, i, n + point);
            const float z = by_p * AT(inverse, n + i, point) + by_z * AT(inverse, n + i, n + point);
            AT(block, i, k) -= p;
            AT(block, n + i, k) -= south[i] * z + south[n + i] * p;
        }
    }
}

/* Gauss and Jordan's method, in place and by columns. */
static void invert(const wm_lid_direct *d, float *block)
{
    for (int k = 0; k < 2 * d->points; k++) {
        float *pivots = &AT(block, 0, k);
        const float scale = 1 / pivots[k];
        pivots[k] = 1;
        for (int i = 0; i < d->width; i++)
            pivots[i] *= scale;
        for (int other = 0; other < 2 * d->points; other++) {
            float *column = &AT(block, 0, other);
            const float share = column[k];
            if (other == k)
                continue;
            for (int first = 0; first < d->width; first += 16) {
#pragma omp simd
                for (int i = first; i < first + 16; i++)
                    column[i] -= share * pivots[i];
            }
            column[k] = -share * scale;
        }
    }
}

static void factor(const wm_run *run, const wm_level *level, const wm_lid_direct *d)
{
    const ptrdiff_t size = (ptrdiff_t)d->width * d->width;
    const unsigned mode = wm_subnormals_flush();
    for (int row = 0; row < d->points && (row % 32 < 31 || !wm_run_stopping(run)); row++) {
        float *block = d->inverses + row * size;
        write_own_terms(level, d, row, block);
        if (row > 0)
            eliminate_south(d, row, block, block - size);
        invert(d, block);
    }
    wm_float_mode_set(mode);
}

const wm_lid_factor_code WM_SIMD_NAME(wm_lid_factor) = {factor};
