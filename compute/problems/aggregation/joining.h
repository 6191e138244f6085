/* Joining, for both devices and both aggregation problems: a gain that is the filaments' convolution with themselves,
 * and a loss that needs their running sum.
 *
 * A long convolution is a polynomial's square modulo X^size - i. The coefficients are real, so the terms that wrap
 * round land in the imaginary part and no padding is needed. X^n - r² splits into X^(n/2) - r and X^(n/2) + r, down to
 * pieces of four that are squared directly. Each piece has one root, and nothing is reordered. Piece p splits into 2p
 * and 2p + 1, and the whole is piece 2.
 *
 * The order is: load; split, square and merge; and the running sums; then wm_joining_rate. */
#pragma once

#include "compute/problems/aggregation/model.h"
#include "compute/run/run.h"

enum { WM_JOIN_DIRECT = 64, WM_JOIN_CHUNK = 1024, WM_JOIN_LEAF = 4, WM_JOIN_WHOLE = 2 };

typedef struct {
    int lengths, shortest;
    int size;     /* a power of two, at least `lengths`; the convolution is direct up to WM_JOIN_DIRECT */
    double scale; /* the root of k_join, by which the values are multiplied, since their squares may overflow */
    const double *roots;
    double *rates;   /* holds the concentrations, and then their rates */
    double *re, *im; /* `size` of each */
    double *within;  /* the running sum within each chunk */
    double *before;  /* for each chunk, its own sum and then that of all before it */
} wm_joining;

WM_SHARED int wm_joining_size(int lengths)
{
    int size = WM_JOIN_LEAF;
    while (size < lengths)
        size *= 2;
    return size;
}

/* The odd cache lines keep the same element of each array out of one cache set. */
WM_SHARED size_t wm_joining_doubles(int lengths)
{
    const size_t size = (size_t)wm_joining_size(lengths);
    return WM_ROUND_UP(4 * (size + 24) + size / WM_JOIN_CHUNK + 1, 16);
}

WM_SHARED wm_joining wm_joining_in(double *memory, const double *roots, const wm_kinetics *k, int lengths)
{
    const int size = wm_joining_size(lengths);
    const ptrdiff_t apart = size + 24;
    const wm_joining joining = {lengths,
                                k->n_c,
                                size,
                                sqrt(k->k_join),
                                roots,
                                memory,
                                memory + apart,
                                memory + 2 * apart,
                                memory + 3 * apart,
                                memory + 4 * apart};
    return joining;
}

WM_SHARED double wm_joining_value(const wm_joining *j, int index)
{
    return index + 1 >= j->shortest && index < j->lengths ? j->scale * j->rates[index] : 0;
}

/* On elements `low` and `low + half` of a piece, whose root is (c, s). */
WM_SHARED void wm_joining_split(double *re, double *im, int low, int half, double c, double s)
{
    const double x = re[low], y = im[low];
    const double u = c * re[low + half] - s * im[low + half], v = c * im[low + half] + s * re[low + half];
    re[low] = x + u;
    im[low] = y + v;
    re[low + half] = x - u;
    im[low + half] = y - v;
}

/* Undoes that, but for a factor of 2. */
WM_SHARED void wm_joining_merge(double *re, double *im, int low, int half, double c, double s)
{
    const double u = re[low] - re[low + half], v = im[low] - im[low + half];
    re[low] += re[low + half];
    im[low] += im[low + half];
    re[low + half] = c * u + s * v;
    im[low + half] = c * v - s * u;
}

/* Squares the four elements of a piece, modulo X⁴ - (c + i s): that is its parent's root, negated if the piece is odd.
 */
WM_SHARED void wm_joining_square(double *re, double *im, double c, double s)
{
    double x[2 * WM_JOIN_LEAF] = {0}, y[2 * WM_JOIN_LEAF] = {0};
    WM_UNROLL
    for (int i = 0; i < WM_JOIN_LEAF; i++) {
        WM_UNROLL
        for (int k = 0; k < WM_JOIN_LEAF; k++) {
            if (k >= i) {
                x[i + k] += (k > i ? 2 : 1) * (re[i] * re[k] - im[i] * im[k]);
                y[i + k] += (k > i ? 2 : 1) * (re[i] * im[k] + im[i] * re[k]);
            }
        }
    }
    WM_UNROLL
    for (int i = 0; i < WM_JOIN_LEAF; i++) {
        re[i] = x[i] + (c * x[i + WM_JOIN_LEAF] - s * y[i + WM_JOIN_LEAF]);
        im[i] = y[i] + (c * y[i + WM_JOIN_LEAF] + s * x[i + WM_JOIN_LEAF]);
    }
}

/* If the convolution is direct, `re` still holds the values. */
WM_SHARED double wm_joining_rate(const wm_joining *j, int index)
{
    if (index + 1 < j->shortest)
        return 0;
    double gain = 0;
    if (j->size <= WM_JOIN_DIRECT) {
        for (int other = j->shortest - 1; other <= index - j->shortest; other++)
            gain += j->re[other] * j->re[index - 1 - other];
    } else if (index + 1 >= 2 * j->shortest) {
        gain = j->re[index - 1] * ((double)WM_JOIN_LEAF / j->size);
    }
    const int partner = j->lengths - index - 2; /* the longest that fits */
    const double partners = partner < 0 ? 0 : j->before[partner / WM_JOIN_CHUNK] + j->within[partner];
    return gain - 2 * wm_joining_value(j, index) * partners;
}

/* The root of each piece, as a pair, in the memory of the run's device. */
const double *wm_joining_roots(wm_run *run, int lengths, wm_error *err);

typedef struct {
    void (*join)(const wm_run *run, const wm_joining *joining);
} wm_joining_code;

WM_SIMD_DECLARE(wm_joining_code, wm_joining_cpu);
