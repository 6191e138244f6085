/* One step of a stencil over a few rows, in vectors: the inner loops of the wavefront.
 *
 * Rows are folded: cut into as many equal pieces as a vector has lanes, with one piece to each lane. A cell's left and
 * right neighbours are then in the same lane of the vectors beside its own, so the loops need no shuffle and no
 * unaligned load. A step writes each row over the one above it, which nothing needs any longer. */
#pragma once

#include "compute/core/common.h"
#include "compute/cpu/simd.h"
#include "compute/grid/stencil.h"

#include <stdbool.h>
#include <stddef.h>

enum { BATCH = 4, WINDOW = BATCH + 2 };

/* The rows of one step, each with room for one more vector. A row's second field is `stride` doubles on. */
typedef struct {
    double *rows[WINDOW];
    const double *loads[BATCH]; /* the right-hand side, or NaN where the cell is held */
    size_t stride;
    ptrdiff_t length;     /* of a row: whole vectors, counted in doubles */
    const char *ahead[2]; /* memory to prefetch meanwhile, half a row's worth at each */
    double advection;
} window;

static inline ptrdiff_t folded_place(ptrdiff_t cell, ptrdiff_t length)
{
    const ptrdiff_t piece = length / WM_LANES;
    return cell % piece * WM_LANES + cell / piece;
}

static inline void fold(double *folded, const double *straight, ptrdiff_t length)
{
    const ptrdiff_t piece = length / WM_LANES;
    ptrdiff_t i = 0;
    for (; i + WM_LANES <= piece; i += WM_LANES)
        wm_transpose(folded + i * WM_LANES, WM_LANES, straight + i, piece);
    for (; i < piece; i++)
        for (ptrdiff_t lane = 0; lane < WM_LANES; lane++)
            folded[i * WM_LANES + lane] = straight[lane * piece + i];
}

static inline void unfold(double *straight, const double *folded, ptrdiff_t length)
{
    const ptrdiff_t piece = length / WM_LANES;
    ptrdiff_t i = 0;
    for (; i + WM_LANES <= piece; i += WM_LANES)
        wm_transpose(straight + i, piece, folded + i * WM_LANES, WM_LANES);
    for (; i < piece; i++)
        for (ptrdiff_t lane = 0; lane < WM_LANES; lane++)
            straight[lane * piece + i] = folded[i * WM_LANES + lane];
}

/* Where two pieces meet, the neighbour is in the next lane, at the row's other end. */
WM_INLINE void join_pieces(double *row, ptrdiff_t length, wm_vec *before, wm_vec *first)
{
    *first = WM_VEC_AT(row);
    *before = wm_vec_shift_up(WM_VEC_AT(row + length - WM_LANES));
    WM_VEC_AT(row + length) = wm_vec_shift_down(*first);
}

WM_INLINE void prefetch(const window *w, int streams, ptrdiff_t x)
{
    for (int i = 0; i < streams; i++)
        __builtin_prefetch(w->ahead[i] + x * 4, 0, 2);
}

WM_INLINE void step_one_field(window w, bool loaded)
{
    wm_vec left[BATCH], here[BATCH];
    WM_UNROLL
    for (int i = 0; i < BATCH; i++)
        join_pieces(w.rows[i + 1], w.length, &left[i], &here[i]);
#pragma GCC unroll 3
    for (ptrdiff_t x = 0; x < w.length; x += WM_LANES) {
        prefetch(&w, loaded ? 2 : 1, x);
        wm_vec up = WM_VEC_AT(w.rows[0] + x);
        WM_UNROLL
        for (int i = 0; i < BATCH; i++) {
            const wm_vec right = WM_VEC_AT(w.rows[i + 1] + x + WM_LANES);
            const wm_vec down = i + 1 < BATCH ? here[i + 1] : WM_VEC_AT(w.rows[BATCH + 1] + x);
            if (loaded) {
                const wm_vec b = WM_VEC_AT(w.loads[i] + x);
                WM_VEC_AT(w.rows[i] + x) = wm_vec_if_nan(b, here[i], WM_POISSON(up, down, left[i], right, b));
            } else {
                WM_VEC_AT(w.rows[i] + x) = WM_LAPLACE(up, down, left[i], right);
            }
            up = left[i] = here[i];
            here[i] = right;
        }
    }
}

/* Takes `count` rows from row `first`: as many as the registers hold. */
WM_INLINE void step_two_fields(window w, int first, int count)
{
    double *const *rows = w.rows + first;
    wm_vec left[2][BATCH], here[2][BATCH];
    WM_UNROLL
    for (int i = 0; i < 2 * count; i++)
        join_pieces(rows[i / 2 + 1] + i % 2 * w.stride, w.length, &left[i % 2][i / 2], &here[i % 2][i / 2]);
    for (ptrdiff_t x = 0; x < w.length; x += WM_LANES) {
        prefetch(&w, first == 0 ? 2 : 0, x);
        wm_vec up[2] = {WM_VEC_AT(rows[0] + x), WM_VEC_AT(rows[0] + w.stride + x)};
        WM_UNROLL
        for (int i = 0; i < count; i++) {
            wm_vec around[2][4];
            WM_UNROLL
            for (int f = 0; f < 2; f++) {
                around[f][0] = up[f];
                around[f][1] = i + 1 < count ? here[f][i + 1] : WM_VEC_AT(rows[count + 1] + f * w.stride + x);
                around[f][2] = left[f][i];
                around[f][3] = WM_VEC_AT(rows[i + 1] + f * w.stride + x + WM_LANES);
                up[f] = left[f][i] = here[f][i];
                here[f][i] = around[f][3];
            }
            WM_VEC_AT(rows[i] + x) = WM_VISCOUS_P(around[0], up[1]);
            WM_VEC_AT(rows[i] + w.stride + x) = WM_VISCOUS_Z(around[0], around[1], w.advection);
        }
    }
}

WM_INLINE void step(wm_stencil stencil, const window *w)
{
    if (stencil != WM_STENCIL_VISCOUS) {
        step_one_field(*w, stencil == WM_STENCIL_POISSON);
    } else if (WM_LANES == 8) {
        step_two_fields(*w, 0, BATCH);
    } else {
        step_two_fields(*w, 0, BATCH / 2);
        step_two_fields(*w, BATCH / 2, BATCH / 2);
    }
}
