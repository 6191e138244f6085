/* A bin of consecutive lengths, within which the distribution is a polynomial, and the master equation projected onto
 * those polynomials (Galerkin's method). See head.h. */
#pragma once

enum { WM_BIN_TERMS = 6 };

/* Element k is Σ cⱼ qₖ(j) over a bin. The polynomials qₖ (Gram's) are orthogonal over its lengths, and their squares
 * have a mean of 1. So element 0 is the bin's number of filaments, and cⱼ is Σ of[k] qₖ(j) over the bin's width. */
typedef struct {
    double of[WM_BIN_TERMS];
} wm_bin_sums;

typedef struct {
    wm_bin_sums columns[WM_BIN_TERMS];
} wm_bin_matrix;

typedef struct {
    double first, width; /* whole numbers, which may be too large for an int */
    double links[WM_BIN_TERMS]; /* the b of x qₖ = bₖ₊₁ qₖ₊₁ + bₖ qₖ₋₁, with x measured from the bin's middle */
    wm_bin_sums at_first, at_last; /* each qₖ at the bin's ends */
    wm_bin_sums first_of, last_of; /* the weights that give cⱼ there */

    /* The rates of the bin's sums that are due to the bin itself, for a speed of 1. Breaking is taken as
     * -(j - 1) cⱼ + 2 (P - Σ cᵢ over i ≤ j), so P and the bins below add to it, and those above do not. */
    wm_bin_matrix growing, shrinking, breaking;
} wm_bin;

/* `width` must be at least WM_BIN_TERMS. If it is just that, the projection loses nothing. */
wm_bin wm_bin_of(double first, double width);

/* Each qₖ at a length: the sums of one filament of that length. */
wm_bin_sums wm_bin_at(const wm_bin *bin, double length);

/* Without pivoting, which is stable for the matrix of an implicit step: its symmetric part is positive definite. */
wm_bin_matrix wm_bin_invert(wm_bin_matrix matrix);

static inline void wm_bin_add(wm_bin_sums *to, double factor, const wm_bin_sums *sums)
{
    for (int k = 0; k < WM_BIN_TERMS; k++)
        to->of[k] += factor * sums->of[k];
}

static inline double wm_bin_dot(const wm_bin_sums *a, const wm_bin_sums *b)
{
    double sum = 0;
    for (int k = 0; k < WM_BIN_TERMS; k++)
        sum += a->of[k] * b->of[k];
    return sum;
}

static inline wm_bin_sums wm_bin_times(const wm_bin_matrix *matrix, const wm_bin_sums *sums)
{
    wm_bin_sums product = {0};
    for (int k = 0; k < WM_BIN_TERMS; k++)
        wm_bin_add(&product, sums->of[k], &matrix->columns[k]);
    return product;
}
