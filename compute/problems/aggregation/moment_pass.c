#include "compute/problems/aggregation/moment_pass.h"

#include "compute/problems/aggregation/closed_moments.h"
#include "compute/problems/aggregation/open_moments.h"

/* A task is so many sets whose moments close, or one set whose moments are open. Either takes about this long. */
enum { CLOSED_GROUP = 16 };
static const double MOMENTS_TASK_S = 1.6e-3;

typedef struct {
    const wm_run *run;
    const wm_sweep *job;
    size_t count, tried; /* sets */
    size_t group;        /* the sets of one task */
    int64_t *steps;      /* for each set that was tried; -1 unless it has been solved */
} moment_sets;

static int64_t solve_moments(const wm_run *run, const wm_sweep *job, const wm_set *set)
{
    if (wm_closed_moments_apply(&set->kinetics, job->unbounded))
        return wm_closed_moments_solve(job, set);
    return wm_open_moments_apply(job, set, job->times[job->samples - 1]) ? wm_open_moments_solve(run, job, set) : -1;
}

static void solve_group(void *context, size_t group, int thread)
{
    const moment_sets *moments = context;
    const wm_sweep *job = moments->job;
    for (size_t i = group * moments->group; i < WM_MIN((group + 1) * moments->group, moments->count); i++)
        moments->steps[i] = solve_moments(moments->run, job, &job->sets[i]);
}

/* Once all are tried, the curves are a later stage's to list. */
static wm_status list_tried(void *context, wm_state_pass *pass, wm_error *err)
{
    moment_sets *moments = context;
    const wm_sweep *job = moments->job;
    WM_STATE_VALUE(pass, moments->tried);
    wm_state_host(pass, moments->steps, moments->tried * sizeof *moments->steps);
    if (moments->tried == moments->count)
        return WM_OK;
    enum { CURVES = 3 }; /* with a value for each sample; the rest have one for each set */
    double *const curves[] = {job->monomer, job->number, job->mass, job->half_time, job->truncation};
    for (size_t i = 0; i < WM_COUNT(curves); i++)
        wm_state_host(pass, curves[i], moments->tried * (i < CURVES ? (size_t)job->samples : 1) * sizeof(double));
    return WM_OK;
}

static wm_status try_sets(wm_run *run, moment_sets *moments, wm_sweep_progress *progress, wm_error *err)
{
    const size_t count = moments->count;
    const double set_s = MOMENTS_TASK_S / (double)moments->group + 5e-8 * moments->job->samples;
    wm_loop groups = {solve_group, moments, WM_CEIL_DIV(count, moments->group), set_s * (double)count,
                      moments->tried / moments->group};
    while (moments->tried < count) {
        wm_run_slice(run, wm_run_threads(run, groups.work_s), &groups);
        for (; moments->tried < WM_MIN(groups.done * moments->group, count); moments->tried++) {
            progress->finished += moments->steps[moments->tried] >= 0;
            progress->steps += WM_MAX(moments->steps[moments->tried], 0);
        }
        progress->shown.fraction = (double)progress->finished / (double)count;
        WM_TRY(wm_run_checkpoint(run, moments->tried < count ? progress->stage : NULL, progress->shown, err));
    }
    return WM_OK;
}

wm_status wm_sweep_solve_moments(wm_run *run, wm_sweep *job, wm_sweep_progress *progress, wm_error *err)
{
    const size_t count = (size_t)job->count;
    moment_sets *moments = NULL;
    wm_set *rest = NULL;
    WM_TRY_ALLOC(&run->arena, moments, 1, err);
    *moments = (moment_sets){run, job, count, .group = CLOSED_GROUP};
    for (size_t i = 0; i < count && moments->group > 1; i++) {
        if (wm_open_moments_apply(job, &job->sets[i], job->times[job->samples - 1]))
            moments->group = 1;
        WM_TRY(wm_sweep_yield(run, i, 1, err));
    }
    WM_TRY_ALLOC(&run->arena, moments->steps, count, err);
    WM_TRY_ALLOC(&run->arena, rest, count, err);
    WM_TRY(wm_sweep_open_stage(run, progress, (wm_state){list_tried, moments}, err));
    WM_TRY(try_sets(run, moments, progress, err));
    job->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (moments->steps[i] < 0)
            rest[job->count++] = job->sets[i];
        WM_TRY(wm_sweep_yield(run, i, 1, err));
    }
    job->sets = rest;
    return WM_OK;
}
