/* What a solve has found so far, and whether its time is up. */
#pragma once

#include "compute/problems/tsp/cost_scale.h"
#include "compute/run/checkpoint.h"

#include <math.h>

typedef struct {
    wm_run *run;
    double limit_s;       /* on the run's elapsed time; it may be INFINITY */
    double length, bound; /* INFINITY while there is no route */
    double shortcuts;     /* to take off a bound on merged cities before it is shown */
    double fraction;      /* of the present solve, which takes the job's progress from `from` to `to` */
    double from, to;
    bool timed_out;        /* it stays set; each stage then ends as soon as it has something to give */
    const wm_state *stage; /* the innermost that is open */
} wm_watch;

/* Whether the time is up, or a route of this length needs no more work. */
static inline bool wm_watch_has_ended(const wm_watch *watch, double length)
{
    return watch->timed_out || wm_bound_proves(watch->bound, length);
}

/* It also notes whether the time is up. */
static inline wm_progress wm_watch_progress(wm_watch *watch)
{
    const double spent = wm_run_elapsed_s(watch->run) / watch->limit_s;
    watch->timed_out |= spent >= 1;
    return (wm_progress){
        fmax(watch->from + watch->fraction * (watch->to - watch->from), spent),
        {{"lower_bound", fmax(fmin(watch->bound, watch->length) - watch->shortcuts, 0)},
         {watch->length < INFINITY ? "length" : NULL, watch->length}},
    };
}

/* Call between slices. Fails only if the job must stop. */
static inline wm_status wm_watch_report(wm_watch *watch, wm_error *err)
{
    return wm_run_report(watch->run, wm_watch_progress(watch), err);
}

/* The same, where the state of every open stage is complete. */
static inline wm_status wm_watch_checkpoint(wm_watch *watch, wm_error *err)
{
    return wm_run_checkpoint(watch->run, watch->stage, wm_watch_progress(watch), err);
}
