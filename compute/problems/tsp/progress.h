/* A solve's best length and bound so far and its time limit, and the reports and checkpoints that show them to the job.
 */
#pragma once

#include "compute/problems/tsp/cost_scale.h"
#include "compute/run/checkpoint.h"

#include <math.h>

typedef struct {
    wm_run *run;
    double limit_s;       /* on the run's elapsed time; it may be INFINITY */
    double length, bound; /* INFINITY while there is no route */
    double shortcuts;     /* to subtract from a bound on merged cities before it is shown; see twins.h */
    double fraction;      /* of the present solve, which takes the job's progress from `from` to `to` */
    double from, to;
    bool timed_out;        /* it stays set; each stage then ends as soon as it has something to give */
    const wm_state *stage; /* what the next checkpoint saves; it links to the stages that enclose it */
} wm_tsp_progress;

/* Whether the time is up, or a route of this length needs no more work. */
static inline bool wm_tsp_may_stop(const wm_tsp_progress *progress, double length)
{
    return progress->timed_out || wm_bound_proves(progress->bound, length);
}

/* What to report to the job. It also sets `timed_out` if the time is up. */
static inline wm_progress wm_tsp_progress_now(wm_tsp_progress *progress)
{
    const double spent = wm_run_elapsed_s(progress->run) / progress->limit_s;
    progress->timed_out |= spent >= 1;
    return (wm_progress){
        fmax(progress->from + progress->fraction * (progress->to - progress->from), spent),
        {{"lower_bound", fmax(fmin(progress->bound, progress->length) - progress->shortcuts, 0)},
         {progress->length < INFINITY ? "length" : NULL, progress->length}},
    };
}

/* Call between slices. Fails only if the job must stop. */
static inline wm_status wm_tsp_report(wm_tsp_progress *progress, wm_error *err)
{
    return wm_run_report(progress->run, wm_tsp_progress_now(progress), err);
}

/* The same, where the state of every open stage is complete. */
static inline wm_status wm_tsp_checkpoint(wm_tsp_progress *progress, wm_error *err)
{
    return wm_run_checkpoint(progress->run, progress->stage, wm_tsp_progress_now(progress), err);
}
