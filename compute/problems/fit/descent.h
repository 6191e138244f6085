/* One descent from one start, by Levenberg and Marquardt's method within bounds. It integrates nothing itself: it sets
 * the values to try next, and the caller brings the residuals there. So thousands of descents can share one ensemble.
 */
#pragma once

#include "compute/problems/fit/trials.h"

typedef enum {
    WM_DESCENT_BEGINNING, /* its first values have yet to be tried */
    WM_DESCENT_GOING,
    WM_DESCENT_CONVERGED,
    WM_DESCENT_AT_KINK,   /* no step helps, though the slope says that one should: the minimum is at a kink or a jump */
    WM_DESCENT_BLOCKED,   /* the model fails just beyond where it is */
    WM_DESCENT_ABANDONED, /* it was too slow */
    WM_DESCENT_FAILED,    /* the model fails at its first values */
} wm_descent_status;

/* It has no pointers and no padding, so a checkpoint holds it as it is. */
typedef struct {
    double rss;       /* infinite until its first values have been tried */
    double predicted; /* the linear model's fall in `rss` at the values to try next */
    double lambda, growth;
    double known_rss, reviewed_rss;
    double least_predicted; /* of an undamped step, since gains became too small to measure */
    int32_t status, trials;
    int32_t first_held, end_held; /* the range of unknowns that it keeps fixed */
    int32_t is_out_of_steps;      /* the model's last failure was at the limit on steps */
    int32_t stalled_steps;        /* steps since `least_predicted` last fell */
} wm_descent_state;

/* Its arrays are its owner's. The vectors are for its curves, as unknowns.h has it. */
typedef struct {
    wm_descent_state *state;
    size_t first_curve, curves;
    double *values, *norms, *next;
    double *triangles; /* at `values` */
} wm_descent;

typedef struct {
    const wm_fit_problem *problem;
    wm_fit_accuracy accuracy;
    double goal; /* a descent ends when a step could gain less than this share of its sum of squares */
} wm_descent_rules;

size_t wm_descent_scratch(const wm_fit_unknowns *unknowns, size_t curves); /* in doubles */

/* From its `values`. Its `norms` may be zeros. `known_rss` is what an earlier descent found there, or an infinity; it
 * stands if the model now fails. */
void wm_descent_begin(const wm_descent *descent, const wm_fit_unknowns *unknowns, double known_rss);

static inline bool wm_descent_is_going(const wm_descent_state *state)
{
    return state->status <= WM_DESCENT_GOING;
}

static inline bool wm_descent_has_converged(const wm_descent_state *state)
{
    return state->status == WM_DESCENT_CONVERGED || state->status == WM_DESCENT_AT_KINK;
}

/* Takes the trials of `next`, which are in the batch from `first_trial` on, and either ends or sets `next` again. */
void wm_descent_advance(const wm_descent *descent, const wm_descent_rules *rules, const wm_fit_batch *batch,
                        size_t first_trial, double *scratch);

/* Every so many trials, ends one that gains nothing, or that at its pace will not reach the best sum of squares so far.
 */
void wm_descent_review(wm_descent_state *state, const wm_descent_rules *rules, double best_rss);
