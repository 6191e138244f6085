/* What each device supplies to `aggregation-rates`. */
#pragma once

#include "compute/problems/aggregation/model.h"
#include "compute/run/run.h"

/* `rows` vectors, one after another, in the memory of the run's device. */
typedef struct {
    wm_kinetics kinetics;
    size_t rows;
    const double *concentrations;
    double *rates;
} wm_rates_batch;

typedef struct {
    wm_status (*evaluate)(wm_run *run, const wm_rates_batch *batch, wm_error *err);

    /* Works on at most `slots` rows at once. */
    wm_status (*add_joining)(wm_run *run, const wm_rates_batch *batch, const double *roots, size_t slots,
                             wm_error *err);
} wm_rates_ops;

extern const wm_rates_ops wm_rates_cpu, wm_rates_cuda;
