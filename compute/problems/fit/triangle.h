/* Least squares by QR, a few rows at a time. A triangle R stands for all the rows that it has absorbed: for any x, R x
 * is as long as those rows times x. So a curve's thousands of points shrink to a few numbers where they were computed,
 * and without the digits that the normal equations would lose. */
#pragma once

#include "compute/core/common.h"

#include <math.h>
#include <stddef.h>

WM_SHARED size_t wm_triangle_size(int width)
{
    return (size_t)width * (size_t)(width + 1) / 2;
}

/* Rows are packed, each from its diagonal on. Row k's entry in column j is at this place plus j. */
WM_SHARED size_t wm_triangle_row(int width, int k)
{
    return (size_t)k * (size_t)(2 * width - k - 1) / 2;
}

/* In the same order at every vector level. */
static inline double wm_dot(const double *a, const double *b, int count)
{
    double sums[4] = {0, 0, 0, 0};
    int i = 0;
    for (; i + 4 <= count; i += 4) {
        WM_UNROLL
        for (int k = 0; k < 4; k++)
            sums[k] += a[i + k] * b[i + k];
    }
    for (; i < count; i++)
        sums[0] += a[i] * b[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* Householder's reflection that folds a column of new rows into the triangle's diagonal. */
typedef struct {
    double diagonal;     /* afterwards */
    double head, factor; /* the reflection adds `factor` v vᵀ, where v is `head` above the column; 0 does nothing */
} wm_reflection;

/* `squares` is the column's product with itself. */
WM_SHARED wm_reflection wm_reflection_of(double diagonal, double squares)
{
    const double length = sqrt(diagonal * diagonal + squares);
    const double folded = diagonal < 0 ? length : -length, head = diagonal - folded;
    const wm_reflection none = {diagonal, 0, 0}, some = {folded, head, 1 / (folded * head)};
    return squares < 1e-290 ? none : some;
}

/* How much of v it adds to a later column, from that column's entry in the triangle and its product with the folded
 * one. */
WM_SHARED double wm_reflected_share(wm_reflection by, double entry, double product)
{
    return by.factor * (by.head * entry + product);
}

static inline void wm_add_multiple(double *__restrict__ to, double factor, const double *__restrict__ of, int count)
{
    for (int i = 0; i < count; i++)
        to[i] += factor * of[i];
}

/* On the host. `block` has the new rows by columns, which are `stride` apart. It is overwritten. */
static inline void wm_triangle_absorb(double *triangle, int width, double *block, size_t stride, int rows)
{
    for (int k = 0; k < width; k++) {
        double *row = triangle + wm_triangle_row(width, k);
        const double *folded = block + (size_t)k * stride;
        const wm_reflection by = wm_reflection_of(row[k], wm_dot(folded, folded, rows));
        row[k] = by.diagonal;
        for (int j = k + 1; by.factor != 0 && j < width; j++) {
            double *column = block + (size_t)j * stride;
            const double share = wm_reflected_share(by, row[j], wm_dot(folded, column, rows));
            row[j] += share * by.head;
            wm_add_multiple(column, share, folded, rows);
        }
    }
}
