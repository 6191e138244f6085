/* One step of a stencil over a few rows, in vectors: the inner loops of the wavefront.
 *
 * Rows are folded: cut into as many equal pieces as a vector has lanes, with one piece to each lane. A cell's left and
 * right neighbours are then in the same lane of the vectors beside its own, so the loops need no shuffle and no
 * unaligned load. A step writes each row over the one above it, which nothing needs any longer. */
#pragma once

#include "compute/core/common.h"
#include "compute/cpu/simd.h"
#include "compute/grid/wavefront.h"

#include <stdbool.h>
#include <stddef.h>

enum { FIELDS = STENCIL(FIELDS), BATCH = WM_WAVEFRONT_BATCH, WINDOW = BATCH + 2 };

/* The rows of one step, each with room for one more vector. A row's second field is `stride` doubles on. */
typedef struct {
    double *rows[WINDOW];
    const double *loads[BATCH]; /* the right-hand side, or NaN where the cell is held */
    size_t stride;
    ptrdiff_t length;     /* of a row: whole vectors, counted in doubles */
    const char *ahead[2]; /* memory to prefetch meanwhile, half a row's worth at each */
    double parameter;     /* the stencil's */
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

/* Takes `count` rows from row `first`. */
WM_INLINE void step_rows(window w, bool loaded, int first, int count)
{
    double *const *rows = w.rows + first;
    wm_vec left[BATCH][FIELDS], here[BATCH][FIELDS];
    WM_UNROLL
    for (int i = 0; i < count; i++) {
        WM_UNROLL
        for (int f = 0; f < FIELDS; f++)
            join_pieces(rows[i + 1] + f * w.stride, w.length, &left[i][f], &here[i][f]);
    }
#if STENCIL(FIELDS) == 1
#pragma GCC unroll 3
#endif
    for (ptrdiff_t x = 0; x < w.length; x += WM_LANES) {
        prefetch(&w, first == 0 ? FIELDS + loaded : 0, x);
        wm_vec up[FIELDS];
        WM_UNROLL
        for (int f = 0; f < FIELDS; f++)
            up[f] = WM_VEC_AT(rows[0] + f * w.stride + x);
        WM_UNROLL
        for (int i = 0; i < count; i++) {
            wm_vec around[FIELDS][4], next[FIELDS];
            WM_UNROLL
            for (int f = 0; f < FIELDS; f++) {
                around[f][0] = up[f];
                around[f][1] = i + 1 < count ? here[i + 1][f] : WM_VEC_AT(rows[count + 1] + f * w.stride + x);
                around[f][2] = left[i][f];
                around[f][3] = WM_VEC_AT(rows[i + 1] + f * w.stride + x + WM_LANES);
            }
            STENCIL(NEXT)(next, here[i], around, w.parameter);
#if STENCIL(TAKES_LOAD)
            if (loaded) {
                const wm_vec load = WM_VEC_AT(w.loads[first + i] + x);
                next[0] = wm_vec_if_nan(load, here[i][0], STENCIL(LOADED)(around[0], load));
            }
#endif
            WM_UNROLL
            for (int f = 0; f < FIELDS; f++) {
                WM_VEC_AT(rows[i] + f * w.stride + x) = next[f];
                up[f] = left[i][f] = here[i][f];
                here[i][f] = around[f][3];
            }
        }
    }
}

/* Only AVX-512 has the registers for a whole batch of two fields. */
WM_INLINE void step(bool loaded, const window *w)
{
    if (FIELDS == 1 || WM_LANES == 8) {
        step_rows(*w, loaded, 0, BATCH);
    } else {
        step_rows(*w, loaded, 0, BATCH / 2);
        step_rows(*w, loaded, BATCH / 2, BATCH / 2);
    }
}
