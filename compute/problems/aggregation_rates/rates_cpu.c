/* Rates on the CPU. A row is summed and then scanned while it is still in cache. Threads take groups of rows, or the
 * tiles of each row when rows are too few; the bits are the same. */
#include "compute/cpu/parallel.h"
#include "compute/problems/aggregation/joining.h"
#include "compute/problems/aggregation_rates/chain.h"
#include "compute/problems/aggregation_rates/rates.h"

#include <string.h>

enum { GROUP_VALUES = 1 << 16 };

typedef struct {
    const wm_run *run;
    const wm_rates_batch *batch;
    const wm_chain_code *code;
    size_t tiles, group_rows;
    int threads_per_row;
    wm_chain_sums *sums; /* `tiles` for each thread */
} evaluation;

typedef struct {
    const evaluation *of;
    const double *c;
    double *rates;
    wm_chain_sums *sums;
    wm_flux flux;
} row;

static void sum_tile(void *context, size_t tile, int thread)
{
    const row *r = context;
    const int lengths = r->of->batch->kinetics.lengths;
    if (tile == 0 || !wm_run_stopping(r->of->run))
        r->sums[tile] = r->of->code->sums(r->c, lengths, wm_chain_tile(lengths, tile));
}

static void rate_tile(void *context, size_t tile, int thread)
{
    const row *r = context;
    const wm_kinetics *k = &r->of->batch->kinetics;
    if (tile == 0 || !wm_run_stopping(r->of->run))
        r->of->code->rates(k, &r->flux, r->c, wm_chain_tile(k->lengths, tile), r->sums[tile].growing, r->rates);
}

static void evaluate_group(void *context, size_t group, int thread)
{
    const evaluation *e = context;
    const wm_rates_batch *batch = e->batch;
    const size_t lengths = (size_t)batch->kinetics.lengths, end = WM_MIN((group + 1) * e->group_rows, batch->rows);
    if (wm_run_stopping(e->run))
        return;
    for (size_t index = group * e->group_rows; index < end; index++) {
        row r = {e, batch->concentrations + index * lengths, batch->rates + index * lengths,
                 .sums = e->sums + (size_t)thread * e->tiles};
        wm_parallel_for(e->threads_per_row, e->tiles, sum_tile, &r);
        r.flux = wm_flux_of(&batch->kinetics, r.c, wm_chain_scan_tiles(r.sums, e->tiles, r.c[lengths - 1]));
        wm_parallel_for(e->threads_per_row, e->tiles, rate_tile, &r);
    }
}

static wm_status evaluate(wm_run *run, const wm_rates_batch *batch, wm_error *err)
{
    const size_t lengths = (size_t)batch->kinetics.lengths;
    const double work_s = 1e-9 * (double)(batch->rows * lengths);
    const int threads = wm_run_threads(run, work_s);
    const bool by_rows = batch->rows >= (size_t)threads;
    evaluation e = {.run = run,
                    .batch = batch,
                    .code = WM_SIMD_PICK(run->simd, wm_chain),
                    .tiles = WM_CEIL_DIV(lengths, WM_CHAIN_TILE),
                    .group_rows = WM_CEIL_DIV(GROUP_VALUES, lengths),
                    .threads_per_row = by_rows ? 1 : threads};
    e.sums = wm_arena_alloc(&run->arena, (size_t)threads * e.tiles, sizeof *e.sums, err);
    if (!e.sums)
        return WM_UNAVAILABLE;
    const wm_loop groups = {evaluate_group, &e, WM_CEIL_DIV(batch->rows, e.group_rows), work_s};
    return wm_run_loop(run, by_rows ? threads : 1, groups, err);
}

typedef struct {
    const wm_run *run;
    const wm_rates_batch *batch;
    const double *roots;
    double *memory; /* a joining's for each thread */
    size_t group_rows;
} joins;

static void join_group(void *context, size_t group, int thread)
{
    const joins *all = context;
    const wm_rates_batch *batch = all->batch;
    const int lengths = batch->kinetics.lengths;
    const wm_joining joining = wm_joining_in(all->memory + (size_t)thread * wm_joining_doubles(lengths), all->roots,
                                             &batch->kinetics, lengths);
    if (wm_run_stopping(all->run))
        return;
    for (size_t index = group * all->group_rows; index < WM_MIN((group + 1) * all->group_rows, batch->rows); index++) {
        double *rates = batch->rates + index * (size_t)lengths;
        memcpy(joining.rates, batch->concentrations + index * (size_t)lengths, (size_t)lengths * sizeof *rates);
        WM_SIMD_PICK(all->run->simd, wm_joining_cpu)->join(all->run, &joining);
        for (int i = 0; i < lengths; i++)
            rates[i] += joining.rates[i];
    }
}

static wm_status add_joining(wm_run *run, const wm_rates_batch *batch, const double *roots, size_t slots, wm_error *err)
{
    const int lengths = batch->kinetics.lengths;
    const double work_s = 20e-9 * (double)batch->rows * lengths;
    const int worthwhile = wm_run_threads(run, work_s);
    const size_t threads = WM_MIN((size_t)worthwhile, slots);
    joins all = {run, batch, roots,
                 wm_arena_alloc(&run->arena, threads, wm_joining_doubles(lengths) * sizeof(double), err),
                 WM_CEIL_DIV(GROUP_VALUES / 8, (size_t)lengths)};
    if (!all.memory)
        return WM_UNAVAILABLE;
    const wm_loop groups = {join_group, &all, WM_CEIL_DIV(batch->rows, all.group_rows), work_s};
    return wm_run_loop(run, (int)threads, groups, err);
}

const wm_rates_ops wm_rates_cpu = {evaluate, add_joining};
