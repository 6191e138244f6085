/* A resampling as both devices run it. Sums and places are in float64 whatever the cells are. */
#pragma once

#include "compute/core/common.h"
#include "compute/run/run.h"

#include <float.h>

/* The source cells along one axis that an output cell is made from. If there is one, its weight is 1. */
typedef struct {
    int first, count;
    double head, middle, tail; /* the weight of the first, of each between, and of the last */
} wm_footprint;

typedef struct {
    int from[2], to[2]; /* rows, and columns */
    bool single;        /* the cells are floats, not doubles */
    const void *source; /* these two are in the memory of the run's device */
    void *target;
    const wm_footprint *footprints[2]; /* for resizing; on the host */
    double fill;                       /* for the disc */
} wm_resampling;

/* What each device supplies for each mapping. */
typedef struct {
    wm_status (*fill)(wm_run *run, const wm_resampling *job, wm_error *err);
} wm_mapping_ops;

WM_SIMD_DECLARE(wm_mapping_ops, wm_resize);
WM_SIMD_DECLARE(wm_mapping_ops, wm_disc);
extern const wm_mapping_ops wm_resize_cuda, wm_disc_cuda;

WM_SHARED double wm_footprint_weight(const wm_footprint *f, int i)
{
    return i == 0 ? f->head : i + 1 == f->count ? f->tail : f->middle;
}

WM_SHARED double wm_cell_get(const void *cells, ptrdiff_t index, bool single)
{
    return single ? ((const float *)cells)[index] : ((const double *)cells)[index];
}

/* A mean of finite values is finite, but rounding might carry one at the very end of the range past it. */
WM_SHARED double wm_within_range(double mean)
{
    mean = mean < DBL_MAX ? mean : DBL_MAX;
    return mean > -DBL_MAX ? mean : -DBL_MAX;
}

WM_SHARED void wm_cell_set(void *cells, ptrdiff_t index, double mean, bool single)
{
    const float capped = WM_MIN((float)mean, FLT_MAX);
    if (single)
        ((float *)cells)[index] = WM_MAX(capped, -FLT_MAX);
    else
        ((double *)cells)[index] = wm_within_range(mean);
}
