/* The formulas of a view of the Mandelbrot set, and of its subdivision, for every device. */
#pragma once

#include "compute/core/common.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Subdivision starts from a lattice of lines this far apart, and iterates outright within the finest. */
enum { WM_ROOT_SIDE = 64, WM_LEAF_SIDE = 8 };

/* A pixel is named by its place in `counts`, which fits 32 bits. */
typedef struct {
    double re, im, step;
    double middle_row, middle_column;
    int rows, columns; /* `rows` leaves out any that are a mirror image */
    uint32_t limit;
    uint32_t *counts; /* in the memory of the run's device */
} wm_view;

/* A view that is centred on the real axis keeps only its upper half. */
WM_SHARED wm_view wm_view_of(double re, double im, double span, int rows, int columns, uint32_t limit)
{
    const wm_view view = {
        re,    im,  span / columns, (rows - 1) / 2.0, (columns - 1) / 2.0, im == 0 ? (rows + 1) / 2 : rows, columns,
        limit, NULL};
    return view;
}

WM_SHARED double wm_view_re(const wm_view *v, int column)
{
    return v->re + (column - v->middle_column) * v->step;
}

WM_SHARED double wm_view_im(const wm_view *v, int row)
{
    return v->im - (row - v->middle_row) * v->step;
}

WM_SHARED uint32_t wm_view_pixel(const wm_view *v, int row, int column)
{
    return (uint32_t)row * (uint32_t)v->columns + (uint32_t)column;
}

/* For doubles and vectors of them. The order of operations is a promise. */
#define WM_ORBIT_STEP(type, x, y, a, b)      \
    do {                                     \
        const type product_ = (x) * (y);     \
        (x) = ((x) * (x) - (y) * (y)) + (a); \
        (y) = (product_ + product_) + (b);   \
    } while (0)
#define WM_ORBIT_SIZE(x, y) ((x) * (x) + (y) * (y))

/* An orbit that has escaped stays out; but where c is larger than this, rounding might bring it back. */
#define WM_LARGEST_SAFE_SIZE 3.9

/* In the main cardioid or the disc of period 2, by far more than rounding could undo. */
WM_SHARED bool wm_surely_inside(double a, double b)
{
    const double margin = 1e-9, p = a - 0.25, q = p * p + b * b;
    return q * (q + p) + margin < 0.25 * b * b || (a + 1) * (a + 1) + b * b + margin < 0.0625;
}

/* Its border is its own, so neighbours share one. */
typedef struct {
    int top, left, bottom, right;
} wm_rectangle;

WM_SHARED int wm_rectangles_along(int pixels, int side)
{
    return WM_CEIL_DIV(pixels - 1, side);
}

/* A cell of the lattice whose lines are `side` apart, cut off at the last row and column. */
WM_SHARED wm_rectangle wm_rectangle_at(const wm_view *v, int top, int left, int side)
{
    const wm_rectangle r = {top, left, WM_MIN(top + side, v->rows - 1), WM_MIN(left + side, v->columns - 1)};
    return r;
}

WM_SHARED bool wm_rectangle_is_all_border(wm_rectangle r)
{
    return r.bottom - r.top < 2 || r.right - r.left < 2;
}

/* Whether a border that has one count may stand for what it encloses. One round the origin may enclose the whole set.
 */
WM_SHARED bool wm_may_fill(const wm_view *v, wm_rectangle r, uint32_t count)
{
    return count == 0 || wm_view_re(v, r.left) > 0 || wm_view_re(v, r.right) < 0 || wm_view_im(v, r.top) < 0 ||
           wm_view_im(v, r.bottom) > 0;
}

/* Whether the border has the count of its first corner at every `stride`th place along its sides, from `first`. */
WM_SHARED bool wm_border_is_uniform(const wm_view *v, wm_rectangle r, int first, int stride)
{
    const uint32_t count = v->counts[wm_view_pixel(v, r.top, r.left)];
    uint32_t differences = 0;
    for (int x = r.left + first; x <= r.right; x += stride)
        differences |=
            (v->counts[wm_view_pixel(v, r.top, x)] ^ count) | (v->counts[wm_view_pixel(v, r.bottom, x)] ^ count);
    for (int y = r.top + first; differences == 0 && y <= r.bottom; y += stride)
        differences |=
            (v->counts[wm_view_pixel(v, y, r.left)] ^ count) | (v->counts[wm_view_pixel(v, y, r.right)] ^ count);
    return differences == 0;
}

/* What a rectangle that is not filled needs next: the cross that quarters it, or if it is a leaf all that it encloses.
 */
WM_SHARED int wm_inner_pixels(int side)
{
    return side == WM_LEAF_SIDE ? (side - 1) * (side - 1) : 2 * side - 3;
}

/* False for one that is cut off. */
WM_SHARED bool wm_inner_pixel(wm_rectangle r, int side, int index, int *row, int *column)
{
    const int half = side / 2, down = index - (side - 1);
    if (side == WM_LEAF_SIDE) {
        *row = r.top + 1 + index / (WM_LEAF_SIDE - 1);
        *column = r.left + 1 + index % (WM_LEAF_SIDE - 1);
    } else {
        *row = r.top + (down < 0 ? half : 1 + down + (1 + down >= half));
        *column = r.left + (down < 0 ? 1 + index : half);
    }
    return *row < r.bottom && *column < r.right;
}

/* The lattice that subdivision starts from, as a list: its rows, and then its columns where they cross no row. */
WM_SHARED size_t wm_lattice_pixels(const wm_view *v)
{
    return (size_t)(wm_rectangles_along(v->rows, WM_ROOT_SIDE) + 1) * (size_t)v->columns +
           (size_t)(wm_rectangles_along(v->columns, WM_ROOT_SIDE) + 1) * (size_t)v->rows;
}

WM_SHARED bool wm_lattice_pixel(const wm_view *v, size_t index, int *row, int *column)
{
    const int in_rows = (wm_rectangles_along(v->rows, WM_ROOT_SIDE) + 1) * v->columns, at = (int)index;
    *row = at < in_rows ? WM_MIN(at / v->columns * WM_ROOT_SIDE, v->rows - 1) : (at - in_rows) % v->rows;
    *column = at < in_rows ? at % v->columns : WM_MIN((at - in_rows) / v->rows * WM_ROOT_SIDE, v->columns - 1);
    return at < in_rows || (*row % WM_ROOT_SIDE != 0 && *row != v->rows - 1);
}
