/* The disc's formulas. A cell and its three mirror images share an angle and a radius, so places are counted from the
 * middle of the output, down and to the right. */
#pragma once

#include "compute/problems/resample/resampling.h"

#include <math.h>

/* Places in the source. The column is negative outside the disc. */
typedef struct {
    double row, column;
} wm_polar;

WM_SHARED int wm_half_side(const wm_resampling *job, int axis)
{
    return (job->to[axis] + 1) / 2;
}

/* atan2 for the first quadrant, with no branch, so that it vectorises. The point is turned back by the nearest multiple
 * of pi/8, which leaves a tangent so small that twelve terms of the series are exact. */
WM_SHARED double wm_quadrant_angle(double y, double x)
{
    const double low = WM_MIN(x, y), high = WM_MAX(x, y);
    const bool past_first = low > 0.2 * high, past_second = low > 0.67 * high;
    const double slope = past_second ? 1 : past_first ? M_SQRT2 - 1 : 0;
    const double turn = past_second ? M_PI / 4 : past_first ? M_PI / 8 : 0;
    const double tangent = (low - slope * high) / WM_MAX(high + slope * low, DBL_MIN);
    const double square = tangent * tangent, sixth = square * square * square;
    double series[3] = {0}; /* every third term each, so that they do not wait for one another */
    WM_UNROLL
    for (int term = 11; term >= 0; term--)
        series[term % 3] = 1.0 / (2 * term + 1) - sixth * series[term % 3];
    const double angle = turn + tangent * (series[0] - square * (series[1] - square * series[2]));
    return y > x ? M_PI / 2 - angle : angle;
}

WM_SHARED wm_polar wm_polar_at(const wm_resampling *job, int down, int across)
{
    /* In half cells, which are whole numbers, so that the test for the rim is exact. */
    const double y = 2 * down + 1 - job->to[0] % 2, x = 2 * across + 1 - job->to[1] % 2;
    const double radius = WM_MIN(job->to[0], job->to[1]), squared = x * x + y * y;
    const double column = sqrt(squared) * (job->from[1] / radius), last = job->from[1] - 1;
    const wm_polar polar = {wm_quadrant_angle(y, x) * (job->from[0] / (2 * M_PI)),
                            squared > radius * radius ? -1 : WM_MIN(column, last)};
    return polar;
}

/* A place has four images: itself, turned through half a circle, and each of those flipped top to bottom. They coincide
 * on the axes, so write the plain one last: its angle is right even at the centre. */
WM_SHARED ptrdiff_t wm_image_cell(const wm_resampling *job, bool turned, bool flipped, int down, int across)
{
    const ptrdiff_t y = turned != flipped ? wm_half_side(job, 0) - 1 - down : job->to[0] / 2 + down;
    return y * job->to[1] + (turned ? wm_half_side(job, 1) - 1 - across : job->to[1] / 2 + across);
}

/* The source row whose spoke is this one's, flipped. */
WM_SHARED int wm_flipped_row(const wm_resampling *job, int row)
{
    return row == 0 ? 0 : job->from[0] - row;
}

/* The source cells round a place, and how far it is past the first. The last row joins the first. */
typedef struct {
    int upper, lower, column;
    double down, across;
} wm_corners;

/* From a source cell to the other in its row that is read with it. */
WM_SHARED int wm_column_step(const wm_resampling *job)
{
    return job->from[1] > 1;
}

WM_SHARED wm_corners wm_corners_of(const wm_resampling *job, bool turned, wm_polar polar)
{
    const double row = polar.row + turned * (job->from[0] / 2.0); /* at most three quarters of the way round */
    const int upper = (int)row, column = WM_MAX(WM_MIN((int)polar.column, job->from[1] - 2), 0);
    const wm_corners corners = {upper, upper + 1 == job->from[0] ? 0 : upper + 1, column, row - upper,
                                polar.column - column};
    return corners;
}

/* For floats or doubles; `upper` and `lower` each point at two cells. It is worked in halves, so that no difference
 * overflows, and a level field stays exactly level. */
#define WM_BETWEEN(first, second, share) ((first) + (share) * ((second) - (first)))
#define WM_BILINEAR(upper, lower, down, across)                       \
    (2 * WM_BETWEEN(WM_BETWEEN((upper)[0] / 2, (lower)[0] / 2, down), \
                    WM_BETWEEN((upper)[1] / 2, (lower)[1] / 2, down), across))
