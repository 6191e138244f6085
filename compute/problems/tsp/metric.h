/* Distances between points. */
#pragma once

#include "compute/core/array.h"

extern const char *const wm_metric_names[]; /* NULL ends the list; a metric is an index into it */

enum { WM_METRIC_EUCLIDEAN = 0 };

/* Checks that the points, one to a row, suit the metric. */
wm_status wm_metric_check(int metric, const wm_array *points, wm_error *err);

double wm_metric_distance(int metric, const wm_array *points, size_t from, size_t to);
