/* The data as curves of points, whichever form they came in. */
#pragma once

#include "compute/problems/fit/fields.h"
#include "compute/problems/fit/reduce.h"

typedef struct {
    const char *name;
    const double *conditions;
    uint32_t first_time, times;   /* they rise, and each has a point */
    uint32_t first_point, points; /* by output, and then by time */
    double size;                  /* the length of the vector of its observations, with their weights */
} wm_fit_curve;

/* A point's weight is `scale` over its standard deviation. The scale is a power of two that makes the largest weighted
 * observation about 1, so that no square overflows or vanishes in any units. */
typedef struct {
    wm_fit_curve *curves; /* in order of first appearance */
    double *times;
    wm_fit_point *points;
    size_t curve_count, time_count, point_count;
    size_t deviation_count; /* points that came with one */
    double scale, last_time;
    const char *empty_curve; /* the first that was left out for having no points, or NULL */
    size_t empty_count;
} wm_fit_data;

wm_status wm_fit_data_of(wm_fit_data *data, const wm_fit_input *in, wm_arena *arena, wm_error *err);

/* The most memory that it takes. */
double wm_fit_data_bytes(const wm_fit_input *in);
