#include "compute/problems/aggregation/sweep_pass.h"

#include "compute/problems/aggregation/integrator.h"
#include "compute/problems/aggregation/joining.h"

#include <limits.h>

enum { CURVES = 3, SUMMARIES = 2 };

wm_status wm_sweep_open_stage(wm_run *run, wm_sweep_progress *progress, wm_state stage, wm_error *err)
{
    wm_state *kept = NULL;
    WM_TRY_ALLOC(&run->arena, kept, 1, err);
    *kept = (wm_state){stage.list, stage.context, progress->stage};
    progress->stage = kept;
    return wm_run_restore(run, kept, err);
}

static wm_status list_progress(void *context, wm_state_pass *pass, wm_error *err)
{
    wm_sweep_progress *progress = context;
    WM_STATE_VALUE(pass, progress->finished);
    WM_STATE_VALUE(pass, progress->steps);
    return WM_OK;
}

wm_status wm_sweep_begin(wm_run *run, wm_sweep_progress *progress, int64_t sets, wm_error *err)
{
    *progress = (wm_sweep_progress){.sets = sets};
    return wm_sweep_open_stage(run, progress, (wm_state){list_progress, progress}, err);
}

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

static size_t row_bytes(const wm_sweep *job, size_t sets)
{
    return sets * (size_t)job->rows * (size_t)job->lengths * sizeof(double);
}

void wm_sweep_list_results(wm_state_pass *pass, const wm_sweep *job, int64_t sets,
                           void (*list)(wm_state_pass *, void *, size_t))
{
    list(pass, job->monomer, curve_bytes(job, (size_t)sets));
    list(pass, job->distributions, row_bytes(job, (size_t)sets));
}

/* `shown` is the control of one set in progress, which stands for all that began with it. */
static void note_progress(wm_sweep_progress *progress, const wm_sweep *host, const wm_sweep_tally *tally,
                          const wm_control *shown)
{
    const double sets = (double)progress->sets, done = (double)progress->finished + (double)tally->finished;
    const double left = sets - done, steps = (double)progress->steps + (double)tally->steps + (double)shown->steps;
    const double share = wm_share(shown->t, host->times[host->samples - 1]);
    const double fraction = (done + share * (left <= host->slots && done == 0 ? left : 1)) / sets;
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

typedef struct {
    const wm_sweep *job; /* the device's */
    int64_t sets;
    const wm_integrator *ops;
    void *work;
    wm_sweep_tally tally;
} sweep_pass;

static wm_status list_pass(void *context, wm_state_pass *pass, wm_error *err)
{
    sweep_pass *p = context;
    WM_STATE_VALUE(pass, p->tally);
    wm_sweep_list_results(pass, p->job, p->sets, wm_state_memory);
    if (p->job->controls && pass->run->stream) /* the host's are listed with the rounds */
        wm_state_memory(pass, p->job->controls, (size_t)p->job->count * sizeof(wm_control));
    return p->ops->list(p->work, pass, err);
}

static wm_status advance_to_end(wm_run *run, sweep_pass *p, wm_sweep_progress *progress, const wm_sweep *host,
                                wm_error *err)
{
    const wm_state state = {list_pass, p, progress->stage};
    WM_TRY(p->ops->open(run, p->job, &p->work, err));
    WM_TRY(wm_run_restore(run, &state, err));
    while (p->tally.finished + p->tally.parked < (size_t)host->count) {
        wm_control shown;
        WM_TRY(p->ops->advance(run, p->work, &p->tally, &shown, err));
        if (p->tally.diverged != ULLONG_MAX)
            return wm_fail(err, WM_DIVERGED, NULL, "set %llu overflowed float64; rescale its units", p->tally.diverged);
        note_progress(progress, host, &p->tally, &shown);
        WM_TRY(wm_run_checkpoint(run, &state, progress->shown, err));
    }
    progress->finished += (int64_t)p->tally.finished;
    progress->steps += (int64_t)p->tally.steps;
    return WM_OK;
}

wm_status wm_sweep_integrate(wm_run *run, const wm_sweep *host, bool has_rows, wm_sweep_progress *progress,
                             wm_error *err)
{
    const size_t sets = (size_t)progress->sets, count = (size_t)host->count;
    const bool is_fresh = !wm_run_is_resuming(run); /* or else a checkpoint fills the outputs */
    wm_sweep *job = NULL;
    WM_TRY_ALLOC(&run->arena, job, 1, err);
    *job = *host;
    WM_TRY(put_inputs(run, job, err));
    double *curves =
        put_output(run, host->monomer, curve_bytes(host, sets), is_fresh && (has_rows || count < sets), err);
    if (!curves ||
        !(job->distributions = put_output(run, host->distributions, row_bytes(host, sets), is_fresh && has_rows, err)))
        return err->status;
    point_at_curves(job, curves, sets);

    sweep_pass p = {job, progress->sets, WM_OPS(run, wm_integrator_cpu, wm_integrator_cuda),
                    .tally.diverged = ULLONG_MAX};
    WM_TRY(advance_to_end(run, &p, progress, host, err));
    if (host->controls)
        WM_TRY(wm_run_copy_out(run, host->controls, job->controls, count * sizeof(wm_control), err));
    WM_TRY(wm_run_copy_out(run, host->monomer, curves, curve_bytes(host, sets), err));
    if (host->first_kept == host->samples && p.tally.parked == 0) /* the rows were only for parking */
        return WM_OK;
    return wm_run_copy_out(run, host->distributions, job->distributions, row_bytes(host, sets), err);
}
