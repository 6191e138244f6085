/* The backward differentiation formulas, of orders 1 to 5, with steps of any length: their weights, and the choice of
 * each step's length and order. All orders damp the fastest modes completely, and none is unstable for an equation like
 * this one, whose modes do not oscillate. */
#pragma once

#include "compute/problems/conduction/passes.h"

/* Where a job in time has got to. A checkpoint holds this and the arrays. */
typedef struct {
    double times[WM_PAST_STEPS]; /* the latest first */
    int past_count, order;
    int steps_alike;      /* since the length or the order changed */
    int forced_steps;     /* in a row that failed their test, but could be no shorter */
    double length;        /* of the next step */
    double first_length;  /* what would have suited the first after the last start */
    double started;       /* the time of that start */
    double assumed_range; /* a floor for the range, from transient.c; 0 once the job has begun again */
    double steps, recorded;
    double least_range, highest, negated_lowest; /* the last two over the history so far */
    double allowed;                              /* the error that the last step could make in a value */
} wm_bdf_state;

/* For the step's own order, the one below and the one above: its error over what is allowed, or infinity if that order
 * cannot be judged. A first step has nothing to extrapolate from, so all its change counts as error. */
typedef struct {
    int orders[3];
    double excesses[3], range, allowed;
} wm_bdf_verdict;

/* The weights of the latest `count` values in the polynomial through them, at `time`, each times `factor`. */
void wm_bdf_weights(const wm_bdf_state *at, int count, double time, double factor, double *weights);

/* By how much a step could grow at the verdict's order number `which`, leaving a margin. */
double wm_bdf_growth(const wm_bdf_state *at, const wm_bdf_verdict *v, int which);

/* Sets the next step's length and order, after a step of `length`. */
void wm_bdf_plan_next(wm_bdf_state *at, const wm_bdf_verdict *v, double length, bool is_accepted);
