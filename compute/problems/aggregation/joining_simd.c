/* Joining on one CPU thread. It goes depth first, so all but the largest pieces are split and merged in cache. */
#include "compute/cpu/simd.h"
#include "compute/problems/aggregation/joining.h"

enum { SMALL = 64 };

/* The longest convolution takes a good part of a second, and far more on subnormal numbers. So it checks for a stop
 * after about this many elements. */
enum { STOP_ELEMENTS = 1 << 14 };

WM_INLINE void pass(double *restrict re, double *restrict im, int half, const double *root, bool merging)
{
    const double c = root[0], s = root[1];
#pragma omp simd
    for (int low = 0; low < half; low++)
        (merging ? wm_joining_merge : wm_joining_split)(re, im, low, half, c, s);
}

/* Every piece of `size` within one of SMALL. The sizes are constants, so these loops unroll. */
WM_INLINE void level(double *re, double *im, int size, const double *roots, int piece, bool merging)
{
    for (ptrdiff_t i = 0; i < SMALL / size; i++)
        pass(re + i * size, im + i * size, size / 2, roots + 2 * (piece * (SMALL / size) + i), merging);
}

static void square_small(double *restrict re, double *restrict im, const double *roots, int piece)
{
    WM_UNROLL
    for (int shift = 0; shift < 4; shift++)
        level(re, im, SMALL >> shift, roots, piece, false);
    double c[SMALL / WM_JOIN_LEAF], s[SMALL / WM_JOIN_LEAF];
    const double *parents = roots + (ptrdiff_t)piece * (SMALL / WM_JOIN_LEAF);
    for (ptrdiff_t i = 0; i < SMALL / WM_JOIN_LEAF; i += 2) {
        c[i + 1] = -(c[i] = parents[i]);
        s[i + 1] = -(s[i] = parents[i + 1]);
    }
    for (ptrdiff_t i = 0; i < SMALL / WM_JOIN_LEAF; i++)
        wm_joining_square(re + i * WM_JOIN_LEAF, im + i * WM_JOIN_LEAF, c[i], s[i]);
    WM_UNROLL
    for (int shift = 3; shift >= 0; shift--)
        level(re, im, SMALL >> shift, roots, piece, true);
}

// NOLINTNEXTLINE(misc-no-recursion): at most 17 deep
static void square(const wm_run *run, double *re, double *im, int size, const double *roots, int piece)
{
    if (size == SMALL) {
        square_small(re, im, roots, piece);
        return;
    }
    if (size >= STOP_ELEMENTS && wm_run_stopping(run))
        return;
    pass(re, im, size / 2, roots + 2 * (ptrdiff_t)piece, false);
    square(run, re, im, size / 2, roots, 2 * piece);
    square(run, re + size / 2, im + size / 2, size / 2, roots, 2 * piece + 1);
    if (size < STOP_ELEMENTS || !wm_run_stopping(run))
        pass(re, im, size / 2, roots + 2 * (ptrdiff_t)piece, true);
}

static void join(const wm_run *run, const wm_joining *joining)
{
    const wm_joining j = *joining;
    double before = 0;
    for (int begin = 0; begin < j.size; begin += WM_JOIN_CHUNK) {
        if (begin > 0 && begin % STOP_ELEMENTS == 0 && wm_run_stopping(run))
            return;
        double within = 0;
        for (int i = begin; i < WM_MIN(begin + WM_JOIN_CHUNK, j.size); i++) {
            j.within[i] = within += j.re[i] = wm_joining_value(&j, i);
            j.im[i] = 0;
        }
        j.before[begin / WM_JOIN_CHUNK] = before;
        before += within;
    }
    if (j.size > WM_JOIN_DIRECT)
        square(run, j.re, j.im, j.size, j.roots, WM_JOIN_WHOLE);
    for (int begin = 0; begin < j.lengths && (begin == 0 || !wm_run_stopping(run)); begin += STOP_ELEMENTS)
        for (int i = begin; i < WM_MIN(begin + STOP_ELEMENTS, j.lengths); i++)
            j.rates[i] = wm_joining_rate(&j, i);
}

const wm_joining_code WM_SIMD_NAME(wm_joining_cpu) = {join};
