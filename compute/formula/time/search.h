/* Searches through time for what an expression does: where it jumps, where it turns, and how far it ranges. They rest
 * on interval arithmetic, so nothing escapes them by being brief or by falling between samples. */
#pragma once

#include "compute/formula/time/probe.h"

typedef struct {
    const wm_time_program *probe;
    double *room;
    double end; /* of the whole span, which begins at 0 */
} wm_time_search;

/* A time up to which the expression is continuous: `to` if it can be. Sets `*jumps` if it stopped at the last double
 * before a jump, and only then may it be `from`. */
double wm_time_search_jump(const wm_time_search *search, double from, double to, bool *jumps);

/* For an expression that is continuous there: a time after `from`, and `to` if it can be, such that the values at the
 * two ends show what happens between them. That is usually a peak or a trough that a step to `to` would pass over.
 * Rises and falls of up to `negligible` do not count. */
double wm_time_search_turn(const wm_time_search *search, double from, double to, double negligible);

/* The least and greatest finite values that it meets over the span, in so many probes; both 0 if it meets none. */
void wm_time_search_extremes(const wm_time_search *search, size_t probes, double *least, double *greatest);
