/* The driver of a sweep, on either device. */
#include "compute/problems/aggregation/sweep.h"

#include "compute/cpu/parallel.h"
#include "compute/problems/aggregation/closed_moments.h"
#include "compute/problems/aggregation/control.h"
#include "compute/problems/aggregation/joining.h"

#include <limits.h>

enum { CURVES = 3, SUMMARIES = 2, CLOSED_GROUP = 16 };

wm_space wm_space_of(wm_tiling tiling, int lengths, bool joins)
{
    const size_t runs = (size_t)wm_tiling_tiles(tiling, lengths) * (size_t)tiling.pitch;
    wm_space space = {tiling};

    /* Odd multiples of a row keep the same cell of each vector out of one cache set. */
    space.stride = WM_ROUND_UP((size_t)lengths + runs, 512) + 5 * (size_t)WM_MIN(tiling.pitch, 32);
    space.ends = WM_VECTORS * space.stride;
    space.joining = space.ends + WM_ENDS * runs;
    space.size = space.joining + (joins ? wm_joining_doubles(lengths) : 0);
    return space;
}

double wm_sweep_slot_bytes(int lengths, bool joins)
{
    return 8 * (double)wm_space_of(wm_gpu_tiling(lengths, true), lengths, joins).size + sizeof(wm_control);
}

/* Enough to fill a large GPU, within a bounded amount of memory. */
int wm_sweep_slots(int64_t count, int lengths, bool joins)
{
    const double bytes = wm_sweep_slot_bytes(lengths, joins);
    const double slots = fmax(fmin(0x1p27 / bytes, 2048), fmin(0x1p30 / bytes, 264));
    return (int)fmin(fmax(slots, 1), (double)count);
}

/* A block takes about twice as long over a set as a CPU thread. The whole grid gives a block to each few thousand
 * lengths. */
void wm_sweep_estimate(int slots, int lengths, double all_s, double longest_s, wm_cost *cost)
{
    const bool shares_threads = lengths / WM_ALL_THREADS_FROM_LENGTHS >= slots;
    const bool whole_grid = lengths / WM_WHOLE_GRID_FROM_LENGTHS >= slots;
    cost->cpu_speedup = shares_threads ? 8 : 4 * (all_s / longest_s - 1) + 1;
    cost->gpu = (wm_gpu_cost){.span_s = 2 * (whole_grid ? all_s * WM_WHOLE_GRID_FROM_LENGTHS / lengths : longest_s),
                              .work_s = all_s / (whole_grid ? 16 : 66),
                              .float64_share = 0.15,
                              .memory_share = whole_grid ? 0.7 : 0.3};
}

static void describe_start(wm_sweep *job, int given)
{
    job->occupied = (wm_extent){job->lengths + 1, 0};
    for (int length = 2; length <= given; length++) {
        const double amount = job->start[length - 1];
        if (amount == 0)
            continue;
        job->occupied = (wm_extent){WM_MIN(job->occupied.rear, length), length};
        job->start_number += amount;
        job->start_mass += length * amount;
        for (int joins = 0; joins < 2; joins++)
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

typedef struct {
    const wm_run *run;
    const wm_sweep *job;
    int64_t *steps; /* for each set; -1 unless it has been solved */
} closed_sets;

static void solve_closed_group(void *context, size_t group, int thread)
{
    const closed_sets *closed = context;
    const wm_sweep *job = closed->job;
    const bool stopping = wm_run_stopping(closed->run);
    for (size_t i = group * CLOSED_GROUP; i < WM_MIN((group + 1) * CLOSED_GROUP, (size_t)job->count); i++)
        closed->steps[i] = !stopping && wm_closed_moments_apply(&job->sets[i].kinetics)
                               ? wm_closed_moments_solve(job, &job->sets[i])
                               : -1;
}

/* Leaves in the job only the sets that need every length. */
static wm_status solve_closed_sets(wm_run *run, wm_sweep *job, int64_t *steps, wm_error *err)
{
    const size_t count = (size_t)job->count;
    closed_sets closed = {run, job, wm_arena_alloc(&run->arena, count, sizeof(int64_t), err)};
    wm_set *rest = wm_arena_alloc(&run->arena, count, sizeof *rest, err);
    if (!closed.steps || !rest)
        return WM_UNAVAILABLE;
    wm_parallel_for(wm_parallel_threads(run, 2e-5 * (double)count), WM_CEIL_DIV(count, CLOSED_GROUP),
                    solve_closed_group, &closed);
    job->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (closed.steps[i] < 0)
            rest[job->count++] = job->sets[i];
        else
            *steps += closed.steps[i];
    }
    job->sets = rest;
    return wm_run_report(run, (wm_progress){1 - (double)job->count / (double)count}, err);
}

static wm_progress progress_of(const wm_sweep *job, size_t sets, double end, const wm_tally *tally,
                               const wm_control *shown)
{
    const double left = (double)job->count - (double)tally->finished, done = (double)sets - left;
    const double fraction =
        (done + wm_share(shown->t, end) * (left <= job->slots && done == 0 ? left : 1)) / (double)sets;
    if (sets > 1)
        return (wm_progress){fraction, {{"sets", done}, {"steps", (double)tally->steps + (double)shown->steps}}};
    return (wm_progress){fraction,
                         {{"time", shown->t},
                          {"steps", (double)shown->steps},
                          {"mass", shown->now.mass},
                          {"lengths", WM_MIN(wm_window_cells(shown->window), job->lengths)}}};
}

/* The job's pointers become the device's. */
static wm_status put_inputs(wm_run *run, wm_sweep *job, wm_error *err)
{
    bool joins = false;
    for (int64_t i = 0; i < job->count; i++)
        joins |= job->sets[i].kinetics.k_join > 0;
    job->slots = wm_sweep_slots(job->count, job->lengths, joins);
    job->sets = wm_run_put(run, job->sets, (size_t)job->count * sizeof(wm_set), err);
    job->times = wm_run_put(run, job->times, (size_t)job->samples * sizeof(double), err);
    if (!job->sets || !job->times || (joins && !(job->roots = wm_joining_roots(run, job->lengths, err))))
        return err->status;
    if (job->occupied.front == 0)
        job->start = NULL;
    else if (!(job->start = wm_run_put(run, job->start, (size_t)job->occupied.front * sizeof(double), err)))
        return err->status;
    return WM_OK;
}

static wm_status integrate(wm_run *run, const wm_sweep *host, size_t sets, int64_t *steps, wm_error *err)
{
    const size_t curve_bytes = sets * (CURVES * (size_t)host->samples + SUMMARIES) * sizeof(double);
    const size_t kept_bytes =
        sets * (size_t)(host->samples - host->first_kept) * (size_t)host->lengths * sizeof(double);
    wm_sweep *job = wm_arena_alloc(&run->arena, 1, sizeof *job, err);
    if (!job)
        return WM_UNAVAILABLE;
    *job = *host;
    WM_TRY(put_inputs(run, job, err));
    double *curves = (size_t)job->count < sets ? (double *)wm_run_put(run, host->monomer, curve_bytes, err)
                                               : wm_run_mirror(run, host->monomer, curve_bytes, err);
    job->distributions = wm_run_mirror(run, host->distributions, kept_bytes, err);
    if (!curves || !job->distributions)
        return err->status;
    point_at_curves(job, curves, sets);

    void *work = NULL;
    const wm_integrator *ops = WM_OPS(run, wm_integrator_cpu, wm_integrator_cuda);
    WM_TRY(ops->open(run, job, &work, err));
    wm_tally tally = {.diverged = ULLONG_MAX};
    while (tally.finished < (unsigned long long)job->count) {
        wm_control shown;
        WM_TRY(ops->advance(run, work, &tally, &shown, err));
        WM_TRY(wm_run_report(run, progress_of(job, sets, host->times[host->samples - 1], &tally, &shown), err));
        if (tally.diverged != ULLONG_MAX)
            return wm_fail(err, WM_DIVERGED, NULL, "set %llu overflowed float64; rescale its units", tally.diverged);
    }
    *steps += (int64_t)tally.steps;
    WM_TRY(wm_run_fetch(run, host->monomer, curves, curve_bytes, err));
    return wm_run_fetch(run, host->distributions, job->distributions, kept_bytes, err);
}

wm_status wm_sweep_solve(wm_run *run, wm_sweep *job, int given, int64_t *steps, wm_error *err)
{
    const size_t sets = (size_t)job->count, kept = (size_t)(job->samples - job->first_kept);
    double *curves =
        wm_arena_alloc(&run->arena, sets, (CURVES * (size_t)job->samples + SUMMARIES) * sizeof *curves, err);
    job->distributions = wm_arena_alloc(&run->arena, sets * kept, (size_t)job->lengths * sizeof(double), err);
    if (!curves || !job->distributions)
        return WM_UNAVAILABLE;
    point_at_curves(job, curves, sets);
    describe_start(job, given);
    *steps = 0;
    if (kept == 0)
        WM_TRY(solve_closed_sets(run, job, steps, err));
    return job->count > 0 ? integrate(run, job, sets, steps, err) : WM_OK;
}
