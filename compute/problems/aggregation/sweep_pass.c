#include "compute/problems/aggregation/sweep_pass.h"

#include "compute/cpu/parallel.h"
#include "compute/problems/aggregation/closed_moments.h"
#include "compute/problems/aggregation/control.h"
#include "compute/problems/aggregation/joining.h"

#include <limits.h>

enum { CURVES = 3, SUMMARIES = 2, CLOSED_GROUP = 16 };

void wm_sweep_describe_start(wm_sweep *job, int given)
{
    job->occupied = (wm_occupied_lengths){job->lengths + 1, 0};
    for (int length = 2; length <= given; length++) {
        const double amount = job->start[length - 1];
        if (amount == 0)
            continue;
        job->occupied = (wm_occupied_lengths){WM_MIN(job->occupied.rear, length), length};
        job->start_number += amount;
        job->start_mass += length * amount;
        for (int joins = 0; joins < 2 && !job->unbounded; joins++)
            job->start_edge_masses[joins] += length >= wm_edge_length(job->lengths, joins) ? length * amount : 0;
    }
}

static void point_at_curves(wm_sweep *job, double *curves, size_t sets)
{
    const size_t values = sets * (size_t)job->samples;
    job->monomer = curves;
    job->number = curves + values;
    job->mass = curves + 2 * values;
    job->half_time = curves + CURVES * values;
    job->truncation = job->half_time + sets;
}

static size_t curve_bytes(const wm_sweep *job, size_t sets)
{
    return sets * (CURVES * (size_t)job->samples + SUMMARIES) * sizeof(double);
}

wm_status wm_sweep_make_curves(wm_run *run, wm_sweep *job, wm_error *err)
{
    double *curves = wm_arena_alloc(&run->arena, (size_t)job->count, curve_bytes(job, 1), err);
    if (!curves)
        return WM_UNAVAILABLE;
    point_at_curves(job, curves, (size_t)job->count);
    return WM_OK;
}

typedef struct {
    const wm_run *run;
    const wm_sweep *job;
    int64_t *steps; /* for each set; -1 unless it has been solved */
} closed_sets;

static void solve_closed_group(void *context, size_t group, int thread)
{
    const closed_sets *closed = context;
    const wm_sweep *job = closed->job;
    for (size_t i = group * CLOSED_GROUP; i < WM_MIN((group + 1) * CLOSED_GROUP, (size_t)job->count); i++)
        closed->steps[i] =
            !wm_run_stopping(closed->run) && wm_closed_moments_apply(&job->sets[i].kinetics, job->unbounded)
                ? wm_closed_moments_solve(job, &job->sets[i])
                : -1;
}

wm_status wm_sweep_solve_closed(wm_run *run, wm_sweep *job, wm_sweep_progress *progress, wm_error *err)
{
    const size_t count = (size_t)job->count;
    closed_sets closed = {run, job, wm_arena_alloc(&run->arena, count, sizeof(int64_t), err)};
    wm_set *rest = wm_arena_alloc(&run->arena, count, sizeof *rest, err);
    if (!closed.steps || !rest)
        return WM_UNAVAILABLE;
    wm_parallel_for(wm_run_threads(run, 2e-5 * (double)count), WM_CEIL_DIV(count, CLOSED_GROUP), solve_closed_group,
                    &closed);
    job->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (closed.steps[i] < 0)
            rest[job->count++] = job->sets[i];
        else
            progress->steps += closed.steps[i];
    }
    job->sets = rest;
    progress->finished = (int64_t)count - job->count;
    progress->shown.fraction = (double)progress->finished / (double)count;
    return wm_run_report(run, progress->shown, err);
}

/* `shown` is the control of one set in progress, which stands for all that began with it. */
static void note_progress(wm_sweep_progress *progress, const wm_sweep *host, const wm_sweep_tally *tally,
                          const wm_control *shown)
{
    const double sets = (double)progress->sets, done = (double)progress->finished + (double)tally->finished;
    const double left = sets - done, steps = (double)progress->steps + (double)tally->steps + (double)shown->steps;
    const double share = wm_share(shown->t, host->times[host->samples - 1]);
    const double fraction =
        fmax((done + share * (left <= host->slots && done == 0 ? left : 1)) / sets, progress->shown.fraction);
    if (progress->sets > 1)
        progress->shown = (wm_progress){fraction, {{"sets", done}, {"steps", steps}}};
    else if (shown->phase != WM_IDLE)
        progress->shown = (wm_progress){fraction,
                                        {{"time", shown->t},
                                         {"steps", steps},
                                         {"mass", shown->now.mass},
                                         {"lengths", WM_MIN(wm_window_cells(shown->window), host->lengths)}}};
    progress->shown.fraction = fraction;
}

static bool any_joins(const wm_sweep *job)
{
    bool joins = false;
    for (int64_t i = 0; i < job->count; i++)
        joins |= (job->controls ? job->controls[i].set : job->sets[i]).kinetics.k_join > 0;
    return joins;
}

/* The job's pointers become the device's. */
static wm_status put_inputs(wm_run *run, wm_sweep *job, wm_error *err)
{
    const size_t count = (size_t)job->count;
    if (any_joins(job) && !(job->roots = wm_joining_roots(run, job->lengths, err)))
        return err->status;
    if (job->controls && !(job->controls = (void *)wm_run_put(run, job->controls, count * sizeof(wm_control), err)))
        return err->status;
    if (!job->controls && !(job->sets = wm_run_put(run, job->sets, count * sizeof(wm_set), err)))
        return err->status;
    if (!(job->times = wm_run_put(run, job->times, (size_t)job->samples * sizeof(double), err)))
        return err->status;
    if (job->occupied.front == 0)
        job->start = NULL;
    else if (!(job->start = wm_run_put(run, job->start, (size_t)job->occupied.front * sizeof(double), err)))
        return err->status;
    return WM_OK;
}

/* A place on the device for an output. It starts as a copy of the host's if that is partly `filled`. */
static double *put_output(wm_run *run, double *host, size_t bytes, bool filled, wm_error *err)
{
    return filled ? (void *)wm_run_put(run, host, bytes, err) : wm_run_mirror(run, host, bytes, err);
}

wm_status wm_sweep_integrate(wm_run *run, const wm_sweep *host, bool resumes, wm_sweep_progress *progress,
                             wm_error *err)
{
    const size_t sets = (size_t)progress->sets, count = (size_t)host->count;
    const size_t row_bytes = sets * (size_t)host->rows * (size_t)host->lengths * sizeof(double);
    wm_sweep *job = NULL;
    WM_TRY_ALLOC(&run->arena, job, 1, err);
    *job = *host;
    WM_TRY(put_inputs(run, job, err));
    double *curves = put_output(run, host->monomer, curve_bytes(host, sets), resumes || count < sets, err);
    if (!curves || !(job->distributions = put_output(run, host->distributions, row_bytes, resumes, err)))
        return err->status;
    point_at_curves(job, curves, sets);

    void *work = NULL;
    const wm_integrator *ops = WM_OPS(run, wm_integrator_cpu, wm_integrator_cuda);
    WM_TRY(ops->open(run, job, &work, err));
    wm_sweep_tally tally = {.diverged = ULLONG_MAX};
    while (tally.finished + tally.parked < count) {
        wm_control shown;
        WM_TRY(ops->advance(run, work, &tally, &shown, err));
        note_progress(progress, host, &tally, &shown);
        WM_TRY(wm_run_report(run, progress->shown, err));
        if (tally.diverged != ULLONG_MAX)
            return wm_fail(err, WM_DIVERGED, NULL, "set %llu overflowed float64; rescale its units", tally.diverged);
    }
    progress->finished += (int64_t)tally.finished;
    progress->steps += (int64_t)tally.steps;
    if (host->controls)
        WM_TRY(wm_run_copy_out(run, host->controls, job->controls, count * sizeof(wm_control), err));
    WM_TRY(wm_run_copy_out(run, host->monomer, curves, curve_bytes(host, sets), err));
    if (host->first_kept == host->samples && tally.parked == 0) /* the rows were only for parking */
        return WM_OK;
    return wm_run_copy_out(run, host->distributions, job->distributions, row_bytes, err);
}
