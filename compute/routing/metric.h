/* Distances between points. */
#pragma once

#include "compute/core/array.h"
#include "compute/core/common.h"

#include <math.h>

extern const char *const wm_metric_names[]; /* NULL ends the list */

enum { WM_METRIC_EUCLIDEAN = 0 };

typedef struct {
    double x, y, z;
} wm_point;

enum wm_norm { WM_STRAIGHT, WM_MANHATTAN, WM_CHEBYSHEV, WM_PSEUDO_STRAIGHT, WM_HAVERSINE, WM_GEO };
enum wm_rounding { WM_UNROUNDED, WM_NEAREST, WM_UPWARDS, WM_NEXT_WHOLE, WM_DOWN_TO_TENTHS };

typedef struct {
    size_t columns; /* 0 for 2 or 3 */
    enum wm_norm norm;
    enum wm_rounding rounding;
} wm_metric;

/* The metric that is called wm_metric_names[choice]. */
wm_metric wm_metric_at(int choice);

/* Checks that the points, one to a row, suit that metric. */
wm_status wm_metric_check(int choice, const wm_array *points, wm_error *err);

/* The distance as it is defined, between coordinates as they were written. */
double wm_metric_distance(wm_metric metric, wm_point from, wm_point to);

/* Coordinates as a place in space: themselves, or on the globe a unit vector. */
wm_point wm_metric_place(wm_metric metric, wm_point written);

#define WM_FORBIDDEN_FROM 1e15 /* in a matrix, this or more forbids that way */
#define WM_HAVERSINE_KM 6371.0088
#define WM_GEO_KM 6378.388

WM_SHARED bool wm_metric_on_globe(wm_metric metric)
{
    return metric.norm >= WM_HAVERSINE;
}

/* For distances from 0 to 2^52. */
WM_SHARED double wm_metric_round(wm_metric metric, double distance)
{
    if (metric.rounding == WM_UNROUNDED)
        return distance;
    if (metric.rounding == WM_DOWN_TO_TENTHS)
        return (double)(int64_t)(10 * distance) / 10;
    const double whole = (double)(int64_t)(distance + (metric.rounding == WM_NEAREST ? 0.5 : 0));
    return whole + (metric.rounding == WM_UPWARDS ? whole < distance : metric.rounding == WM_NEXT_WHOLE);
}

WM_SHARED double wm_straight_length(double x, double y, double z)
{
    const double square = x * x + y * y + z * z, big = 0x1p600;
    if (square > 1e-280)
        return sqrt(square);
    return sqrt((x * big) * (x * big) + (y * big) * (y * big) + (z * big) * (z * big)) / big;
}

/* The distance between places that differ by x, y and z, before it is rounded. It never falls as they grow. On the
 * globe its last digits are not the definition's. */
WM_SHARED double wm_metric_reach(wm_metric metric, double x, double y, double z)
{
    if (metric.norm == WM_STRAIGHT)
        return wm_straight_length(x, y, z);
    if (metric.norm == WM_MANHATTAN)
        return fabs(x) + fabs(y) + fabs(z);
    if (metric.norm == WM_CHEBYSHEV)
        return WM_MAX(WM_MAX(fabs(x), fabs(y)), fabs(z));
    if (metric.norm == WM_PSEUDO_STRAIGHT)
        return sqrt((x * x + y * y) / 10);
    const double half_chord = sqrt(x * x + y * y + z * z) / 2;
    return 2 * (metric.norm == WM_GEO ? WM_GEO_KM : WM_HAVERSINE_KM) * asin(WM_MIN(half_chord, 1));
}

/* No two places that differ by at least x, y and z are nearer than this. The margins on the globe cover what a cosine
 * near 1, and a sine near 1, lose to rounding. */
WM_SHARED double wm_metric_at_least(wm_metric metric, double x, double y, double z)
{
    double distance = wm_metric_reach(metric, x, y, z);
    if (wm_metric_on_globe(metric))
        distance = distance * (1 - 1e-7) - (metric.norm == WM_GEO ? 1e-3 : 1e-10);
    return wm_metric_round(metric, WM_MAX(distance, 0));
}
