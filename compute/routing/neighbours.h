/* The nearest few of a set of places to each of them. */
#pragma once

#include "compute/routing/metric.h"
#include "compute/run/run.h"

typedef struct {
    int rows;
    const double *matrix;    /* with a row for each origin; or NULL */
    const wm_point *written; /* without a matrix: the coordinates */
    wm_metric metric;
} wm_places;

/* For each of the `count` rows in `chosen`, lists the `each` nearest others of them, nearest first, from
 * neighbours[row * each]. `each` must be less than `count`, and at most 64. In a matrix the shorter of the two ways
 * counts. */
wm_status wm_find_neighbours(wm_run *run, const wm_places *places, const int32_t *chosen, int count, int each,
                             int32_t *neighbours, wm_error *err);

/* The most that it allocates. It frees that again. */
double wm_neighbours_bytes(int count);
