/* A range of values: the round numbers along it, and its colours. Nothing here overflows, whatever the range. */
#pragma once

#include "api/picture/font.h"

#include <math.h>

typedef struct {
    double from, to; /* in either order */
} wm_scale;

/* The range of no values, which wm_scale_widen makes the range of the first. */
#define WM_NO_RANGE ((wm_scale){INFINITY, -INFINITY})

static inline wm_scale wm_scale_widen(wm_scale range, double value)
{
    return (wm_scale){fmin(range.from, value), fmax(range.to, value)};
}

enum { WM_MOST_TICKS = 16 };

typedef struct {
    int count;
    double values[WM_MOST_TICKS];
    char labels[WM_MOST_TICKS][WM_FONT_LABEL_BYTES];
    double step; /* from one to the next, if wm_scale_ticks made them */
} wm_ticks;

/* From `least` to `most`, with `margin` of that added at both ends. It is widened if too narrow to label. */
wm_scale wm_scale_over(double least, double most, double margin);

/* Whether the range reaches far enough to both sides of 0 for colours that tell the signs apart. */
static inline bool wm_scale_is_signed(wm_scale range)
{
    return fmin(-range.from, range.to) > 0.05 * fmax(-range.from, range.to);
}

/* 0 at `from` and 1 at `to`. */
double wm_scale_share(wm_scale scale, double value);

/* About `wanted` ticks, at multiples of 1, 2 or 5 times a power of ten; with `whole`, none between whole numbers. */
wm_ticks wm_scale_ticks(wm_scale scale, double wanted, bool whole);

/* At most about `wanted` ticks at powers of ten, or between them if those are few, for a scale of exponents that rises.
 * `with_zero` puts 0 before them. */
wm_ticks wm_scale_decades(wm_scale exponents, double wanted, bool with_zero);

/* About `wanted` ticks at round times, such as 9:30, for a scale of minutes from midnight. */
wm_ticks wm_scale_clock_ticks(wm_scale minutes, double wanted);

typedef enum { WM_PALETTE_RISING, WM_PALETTE_SIGNED } wm_palette;

/* A share beyond 0 or 1 has the colour of that end. */
wm_colour wm_palette_colour(wm_palette palette, double share);
