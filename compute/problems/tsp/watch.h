/* What a solve has found so far, and whether its time is up. */
#pragma once

#include "compute/core/clock.h"
#include "compute/problems/tsp/cost_scale.h"

#include <math.h>

typedef struct {
    wm_run *run;
    double began_s, limit_s; /* the limit may be INFINITY */
    double length, bound;    /* INFINITY while there is no route */
    double shortcuts;        /* to take off a bound on merged cities before it is shown */
    double fraction;
    bool timed_out; /* it stays set; each stage then ends as soon as it has something to give */
} wm_watch;

/* Whether the time is up, or a route of this length needs no more work. */
static inline bool wm_watch_has_ended(const wm_watch *watch, double length)
{
    return watch->timed_out || wm_bound_proves(watch->bound, length);
}

/* Call between slices. Fails only if the job must stop. */
static inline wm_status wm_watch_report(wm_watch *watch, wm_error *err)
{
    const double spent = (wm_clock_s() - watch->began_s) / watch->limit_s;
    watch->timed_out = spent >= 1;
    const wm_progress progress = {
        fmax(watch->fraction, spent),
        {{"lower_bound", fmax(fmin(watch->bound, watch->length) - watch->shortcuts, 0)},
         {watch->length < INFINITY ? "length" : NULL, watch->length}},
    };
    return wm_run_report(watch->run, progress, err);
}
