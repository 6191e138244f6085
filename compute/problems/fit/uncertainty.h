/* How well the data fix the estimates, from the Jacobian at the optimum. */
#pragma once

#include "compute/problems/fit/search.h"

/* Its vectors are for all the curves, as unknowns.h has it. */
typedef struct {
    const wm_fit_problem *problem;
    const wm_fit_best *best;
    size_t count;
    double rss;        /* with the data's scale */
    double variance;   /* of one weighted point; NaN if there are too few to tell */
    double t_quantile; /* half a 95% interval, in standard errors; NaN unless there are more points than estimates */
    double *errors;    /* NaN where the data do not fix the estimate */
    double *rows;      /* for each estimate, its row of the factor's inverse, of length 1 */
    double *spreads;   /* the lengths that those had, in the estimates' own units */
} wm_fit_uncertainty;

wm_status wm_fit_uncertainty_of(wm_fit_uncertainty *uncertainty, const wm_fit_problem *problem, const wm_fit_best *best,
                                const double *triangles, wm_arena *arena, wm_error *err);

/* Estimates that the data cannot tell apart have one of 1 or -1. */
double wm_fit_correlation(const wm_fit_uncertainty *uncertainty, size_t a, size_t b);

/* Whether the start ended within 0.1% of the best sum of squares, or plus `more`, as far as its accuracy shows. */
bool wm_fit_start_agrees(const wm_fit_uncertainty *uncertainty, size_t start, double more);
