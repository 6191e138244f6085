/* The explicit integrator on the CPU: control.h's loop over tiles of the vector. A tile's slope and its share of the
 * next stage are made together, while the tile is in cache. */
#include "compute/cpu/parallel.h"
#include "compute/problems/aggregation/chain.h"
#include "compute/problems/aggregation/control.h"

typedef struct {
    const wm_integration *job;
    const wm_chain_code *code;
    size_t tiles;
    wm_chain_sums *sums;
    wm_step_measures *measures; /* for each tile */

    /* What the tasks work on just now. */
    const wm_control *control;
    int stage;
    wm_flux flux;
    wm_combination next;
    double *row;
} integrator;

static wm_status open_integrator(wm_run *run, const wm_integration *job, void **work, wm_error *err)
{
    integrator *it = wm_arena_zeros(&run->arena, 1, sizeof *it, err);
    if (!it)
        return WM_UNAVAILABLE;
    it->job = job;
    it->code = WM_SIMD_PICK(run->simd, wm_chain);
    it->tiles = WM_CEIL_DIV((size_t)job->kinetics.lengths, WM_CHAIN_TILE);
    it->sums = wm_arena_alloc(&run->arena, it->tiles, sizeof *it->sums, err);
    it->measures = wm_arena_alloc(&run->arena, it->tiles, sizeof *it->measures, err);
    *work = it;
    return it->sums && it->measures ? WM_OK : WM_UNAVAILABLE;
}

static wm_combination combination_of(const integrator *it, wm_weights weights)
{
    wm_combination combination = {.base = wm_state_of(it->job, it->control)};
    for (int i = 0; i < weights.count; i++) {
        if (weights.of[i] != 0) {
            combination.terms[combination.count] = wm_slope_of(it->job, it->control, i);
            combination.weights[combination.count++] = weights.of[i];
        }
    }
    return combination;
}

static void measure_tile(integrator *it, size_t tile, wm_range range)
{
    const wm_integration *job = it->job;
    const int lengths = job->kinetics.lengths;
    const wm_range edge = {WM_MAX(range.begin, wm_edge_index(&job->kinetics)), range.end};
    double *sizes = wm_stage_state_of(job, it->control, 1);
    it->code->combine_sizes(&it->next, range, sizes);
    wm_step_measures *measures = &it->measures[tile];
    measures->error = it->code->sums(sizes, lengths, range);
    measures->error.growing += range.end == lengths ? sizes[lengths - 1] : 0;
    measures->edge_mass = it->code->sums(wm_stage_state_of(job, it->control, 0), lengths, edge).mass;
}

/* Takes the slope of `stage` unless that is before the first; then makes the next stage, or measures the step. */
static void work_on_tile(void *context, size_t tile, int thread)
{
    integrator *it = context;
    const wm_integration *job = it->job;
    const wm_control *c = it->control;
    const wm_range range = wm_chain_tile(job->kinetics.lengths, tile);

    /* Ahead of the longest filaments the state fades into subnormal numbers, which are slow and mean nothing. */
    const unsigned mode = wm_subnormals_flush();
    if (it->stage >= wm_control_first_stage(c))
        it->code->rates(&job->kinetics, &it->flux, wm_stage_state_of(job, c, it->stage), range, it->sums[tile].growing,
                        wm_slope_of(job, c, it->stage));
    if (it->stage < wm_control_last_stage(c)) {
        double *state = wm_stage_state_of(job, c, it->stage + 1);
        it->code->combine(&it->next, range, state);
        it->sums[tile] = it->code->sums(state, job->kinetics.lengths, range);
    } else {
        measure_tile(it, tile, range);
    }
    wm_subnormals_restore(mode);
}

static wm_step_measures try_step(integrator *it, wm_control *c, int threads)
{
    const wm_integration *job = it->job;
    const int last = wm_control_last_stage(c);
    for (it->stage = wm_control_first_stage(c) - 1; it->stage < last;) {
        it->next = combination_of(it, wm_stage_weights(it->stage + 1, c->h));
        wm_parallel_for(threads, it->tiles, work_on_tile, it);
        const double *state = wm_stage_state_of(job, c, ++it->stage);
        it->flux = wm_flux_of(&job->kinetics, state,
                              wm_chain_scan_tiles(it->sums, it->tiles, state[job->kinetics.lengths - 1]));
        wm_control_note(c, it->stage, &it->flux);
    }
    it->next = combination_of(it, wm_error_weights(c->h));
    wm_parallel_for(threads, it->tiles, work_on_tile, it);

    wm_step_measures total = {{0, 0}, 0};
    for (size_t tile = 0; tile < it->tiles; tile++) {
        total.error.growing += it->measures[tile].error.growing;
        total.error.mass += it->measures[tile].error.mass;
        total.edge_mass += it->measures[tile].edge_mass;
    }
    return total;
}

static void write_distribution_tile(void *context, size_t tile, int thread)
{
    const integrator *it = context;
    const wm_range range = wm_chain_tile(it->job->kinetics.lengths, tile);
    double *row = it->row;
    it->code->combine(&it->next, range, row);
    for (int i = range.begin; i < range.end; i++)
        row[i] = row[i] < 0 ? 0 : row[i];
}

static wm_status advance(wm_run *run, void *work, wm_control *c, int64_t attempts, wm_error *err)
{
    integrator *it = work;
    const wm_integration *job = it->job;
    const int threads = wm_parallel_threads(run, 2e-9 * job->kinetics.lengths);
    it->control = c;
    for (; attempts > 0 && !c->done; attempts--) {
        if (!wm_control_judge(job, c, try_step(it, c, threads)))
            continue;
        for (int sample = c->sampled; sample < c->reached; sample++) {
            wm_control_write_sample(job, c, sample);
            if (sample < job->first_kept)
                continue;
            if (wm_run_stopping(run))
                return wm_run_report(run, (wm_progress){0}, err);
            it->next = combination_of(it, wm_control_sample_weights(job, c, sample));
            it->row = job->distributions + (size_t)(sample - job->first_kept) * (size_t)job->kinetics.lengths;
            wm_parallel_for(threads, it->tiles, write_distribution_tile, it);
        }
        wm_control_commit(job, c);
    }
    return WM_OK;
}

const wm_integrator wm_integrator_cpu = {open_integrator, advance, .least_slice = 1};
