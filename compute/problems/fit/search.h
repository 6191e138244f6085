/* The search for the least sum of squares, from all the starts at once. */
#pragma once

#include "compute/problems/fit/trials.h"

/* Its vectors are for all the curves, as unknowns.h has it. */
typedef struct {
    double *values, *norms;
    double *ends, *end_rss; /* for each start, where it ended, and its sum of squares there or an infinity */

    /* These are plain numbers for a checkpoint's sake. */
    struct {
        wm_fit_accuracy accuracy; /* of the last descent */
        double end_error;         /* of the model at those ends, as a share of the data's size */
        int64_t failed_curve;     /* the first for which no start could be integrated, or -1; `values` is then the first
                                     start */
        int64_t has_converged;    /* at `values` */
        int64_t any_converged;
        int64_t slow_starts; /* that were dropped for taking over `slow_steps` steps */
        double slow_steps;
    } outcome;
} wm_fit_best;

wm_status wm_fit_search(wm_run *run, const wm_fit_problem *problem, wm_fit_best *best, wm_error *err);
void wm_fit_search_add_cost(const wm_fit_problem *problem, wm_cost *cost);
