/* Relaxation on the CPU: cuts each pass into tiles for the threads.
 *
 * Strips of columns depend only on the grid, and each row of a strip has a sum of its own, so the bands of rows that
 * threads take may change from pass to pass without changing a bit of the residual. */
#include "compute/cpu/subnormals.h"
#include "compute/grid/relax.h"
#include "compute/grid/wavefront.h"

/* The second keeps a tile to about ten milliseconds, so that a pass over a huge grid can be paused. */
enum { LEAST_BAND_ROWS = 3 * WM_WAVEFRONT_DEPTH, MOST_BAND_ROWS = 4096 };

typedef struct {
    const wm_relax_problem *problem;
    const wm_wavefront_code *code;
    double *buffers[2][WM_MAX_GRID_FIELDS];
    size_t strips, strip_columns, bands;
    double *row_sums; /* strips by rows */
    double **scratch; /* for each thread, made when it is first needed */
    wm_wavefront_pass sweep;
} grid;

static size_t most_bands(size_t rows)
{
    return WM_MAX(rows / LEAST_BAND_ROWS, 1);
}

double wm_relax_scratch_bytes(const wm_relax_stencil *stencil, size_t rows, size_t columns)
{
    const size_t strips = WM_CEIL_DIV(columns, stencil->widest_strip);
    const size_t thread_bytes = wm_wavefront_scratch_count(stencil, WM_CEIL_DIV(columns, strips)) * sizeof(double);
    return (double)(strips * rows * sizeof(double)) +
           wm_cost_scratch_bytes((double)thread_bytes, (double)(strips * most_bands(rows)));
}

static wm_status open_grid(wm_run *run, const wm_relax_problem *problem, void **work, wm_error *err)
{
    grid *g = wm_arena_zeros(&run->arena, 1, sizeof *g, err);
    if (!g)
        return WM_UNAVAILABLE;
    g->problem = problem;
    g->code = problem->stencil->cpu_code(run->simd);
    g->strips = WM_CEIL_DIV(problem->columns, problem->stencil->widest_strip);
    g->strip_columns = WM_CEIL_DIV(problem->columns, g->strips);
    g->row_sums = wm_arena_zeros(&run->arena, g->strips * problem->rows, sizeof(double), err);
    g->scratch = wm_arena_zeros(&run->arena, (size_t)run->max_threads, sizeof(double *), err);
    if (!g->row_sums || !g->scratch)
        return WM_UNAVAILABLE;
    for (int i = 0; i < 2 * problem->stencil->fields; i++) {
        g->buffers[i % 2][i / 2] = wm_arena_alloc(&run->arena, problem->rows * problem->columns, sizeof(double), err);
        if (!g->buffers[i % 2][i / 2])
            return WM_UNAVAILABLE;
    }
    *work = g;
    return WM_OK;
}

static const double *iterate_of(const grid *g, const wm_relax_state *state, int field)
{
    return state->passes == 0 ? g->problem->start[field] : g->buffers[(state->passes + 1) % 2][field];
}

static void sweep_tile(void *context, size_t index, int thread)
{
    const grid *g = context;
    const size_t rows = g->problem->rows, strip = index % g->strips, band = index / g->strips;
    const wm_wavefront_tile tile = {.row_begin = rows * band / g->bands,
                                    .row_end = rows * (band + 1) / g->bands,
                                    .column_begin = g->problem->columns * strip / g->strips,
                                    .column_end = g->problem->columns * (strip + 1) / g->strips,
                                    .row_sums = g->row_sums + strip * rows,
                                    .scratch = g->scratch[thread]};
    if (wm_run_stopping(g->sweep.run))
        return;
    const unsigned mode = g->problem->may_flush ? wm_subnormals_flush() : 0;
    g->code->sweep(&g->sweep, &tile);
    if (g->problem->may_flush)
        wm_float_mode_set(mode);
}

/* The fewest bands that give every thread the same number of tiles, unless they would be mostly halo. */
static size_t count_bands(const grid *g, size_t threads)
{
    const size_t most = most_bands(g->problem->rows);
    size_t bands = WM_CEIL_DIV(g->problem->rows, MOST_BAND_ROWS);
    while (bands < most && bands * g->strips % threads != 0)
        bands++;
    return bands;
}

static wm_status run_pass(wm_run *run, grid *g, double *sum, wm_error *err)
{
    const wm_relax_problem *problem = g->problem;
    const wm_relax_goal pass_goal = {.max_iterations = g->sweep.pass.steps};
    wm_cost pass_cost;
    wm_relax_estimate(problem->stencil, problem->rows, problem->columns, pass_goal, &pass_cost);
    const int threads = wm_run_scratch_threads(run, pass_cost.cpu_s, g->strips * most_bands(problem->rows));
    const size_t scratch_count = wm_wavefront_scratch_count(problem->stencil, g->strip_columns);
    for (int thread = 0; thread < threads; thread++) {
        if (!g->scratch[thread])
            g->scratch[thread] = wm_arena_zeros(&run->arena, scratch_count, sizeof(double), err);
        if (!g->scratch[thread])
            return WM_UNAVAILABLE;
    }
    g->bands = count_bands(g, (size_t)threads);
    WM_TRY(wm_run_loop(run, threads, (wm_loop){sweep_tile, g, g->strips * g->bands, pass_cost.cpu_s}, err));

    *sum = 0;
    const wm_rows counted = wm_relax_counted(problem);
    for (size_t strip = 0; g->sweep.pass.measured != WM_NO_STEP && strip < g->strips; strip++)
        for (size_t row = counted.begin; row < counted.end; row++)
            *sum += g->row_sums[strip * problem->rows + row];
    return WM_OK;
}

static wm_status advance(wm_run *run, void *work, const wm_relax_rule *rule, wm_relax_state *state, int64_t until,
                         wm_error *err)
{
    grid *g = work;
    while (!state->halted && state->iteration < until) {
        g->sweep = (wm_wavefront_pass){run, g->problem, rule, .pass = wm_relax_plan(rule, state, WM_WAVEFRONT_DEPTH)};
        for (int field = 0; field < g->problem->stencil->fields; field++) {
            g->sweep.from[field] = iterate_of(g, state, field);
            g->sweep.to[field] = g->buffers[state->passes % 2][field];
        }
        double sum = 0;
        WM_TRY(run_pass(run, g, &sum, err));
        wm_relax_record(rule, state, g->sweep.pass, sum);
    }
    return WM_OK;
}

static wm_relax_buffer locate(void *work, const wm_relax_state *state, int field)
{
    const grid *g = work;
    return (wm_relax_buffer){(double *)iterate_of(g, state, field), g->problem->columns};
}

static const double *row_sums(void *work, size_t *sets)
{
    const grid *g = work;
    *sets = g->strips;
    return g->row_sums;
}

const wm_relax_ops wm_relax_cpu = {open_grid, advance, WM_WAVEFRONT_DEPTH, locate, row_sums};
