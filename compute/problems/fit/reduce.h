/* From integrated curves to their triangles (see triangle.h), on the device that integrated them. A row of a curve's
 * least-squares problem is one point: its derivative by each unknown, then its residual, all times its weight. */
#pragma once

#include "compute/problems/fit/triangle.h"
#include "compute/run/run.h"

enum { WM_FIT_MOST_UNKNOWNS = 128 };

typedef struct {
    double observed, weight;
    uint32_t sample, output; /* which of its curve's times, and which of the plan's named outputs */
} wm_fit_point;

/* One curve at one choice of the unknowns. Where differences are taken, its set is followed by one with the first
 * unknown raised, one with it lowered, and so on. */
typedef struct {
    uint64_t first_value;
    uint32_t set_values; /* how many each of those sets has */
    uint32_t first_point, points;
} wm_fit_trial;

/* Its pointers are where the run computes. */
typedef struct {
    const wm_fit_point *points;
    const wm_fit_trial *trials;
    const double *values;
    const double
        *inverse_nudges; /* NULL with sensitivities; else for each trial and unknown, up and down, or 0 at a bound */
    double *triangles;
    uint32_t trial_count, sample_values;
    int unknowns;
    uint8_t columns[WM_FIT_MOST_UNKNOWNS]; /* for each of the plan's unknowns, its place in a row */
} wm_fit_reduction;

typedef struct {
    wm_status (*reduce)(wm_run *run, const wm_fit_reduction *reduction, double points, wm_error *err);
} wm_fit_ops;

WM_SIMD_DECLARE(wm_fit_ops, wm_fit_cpu);
extern const wm_fit_ops wm_fit_cuda;

/* The central difference, unless the two sides are far apart. One of them then has a jump in it, as when a nudge moves
 * an event past the point's time, and the slope is the other's. */
WM_SHARED double wm_fit_difference(double rise, double fall, const double *inverse_nudges)
{
    const double above = rise * inverse_nudges[0], below = fall * inverse_nudges[1];
    if (inverse_nudges[0] == 0 || inverse_nudges[1] == 0)
        return above + below;
    return fabs(above) > 3 * fabs(below) ? below : fabs(below) > 3 * fabs(above) ? above : (above + below) / 2;
}

/* Writes one point's row, whose entries are `stride` apart. */
WM_SHARED void wm_fit_write_row(const wm_fit_reduction *r, uint32_t trial_index, wm_fit_trial trial, uint32_t index,
                                double *row, size_t stride)
{
    const wm_fit_point point = r->points[trial.first_point + index];
    const size_t unknowns = (size_t)r->unknowns;
    const double *value = r->values + trial.first_value + (size_t)point.sample * r->sample_values +
                          point.output * (r->inverse_nudges ? 1 : 1 + unknowns);
    for (size_t j = 0; j < unknowns; j++) {
        const double slope = r->inverse_nudges ? wm_fit_difference(value[(2 * j + 1) * trial.set_values] - *value,
                                                                   *value - value[(2 * j + 2) * trial.set_values],
                                                                   r->inverse_nudges + 2 * (trial_index * unknowns + j))
                                               : value[1 + j];
        row[r->columns[j] * stride] = point.weight * slope;
    }
    row[unknowns * stride] = point.weight * (point.observed - *value);
}
