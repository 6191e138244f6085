#include "compute/grid/multigrid.h"

#include "compute/grid/multigrid_stop.h"

#include <float.h>
#include <math.h>

enum { SENT, BLANK, NORM, RHO /* and the next, in turn */, SLOPE = RHO + 2, ENERGY };
enum { SWEEPS = 2 };

static int count_levels(size_t rows, size_t columns)
{
    int count = 1;
    for (size_t side = WM_MAX(rows, columns); side > 1; side = (side + 1) / 2)
        count++;
    return count;
}

double wm_multigrid_bytes(size_t rows, size_t columns)
{
    return wm_hierarchy_bytes((int)rows, (int)columns, count_levels(rows, columns), WM_MG_FINE_PLANES, WM_MG_PLANES);
}

static void add_coarsening(wm_program *p)
{
    for (int level = 0; level + 1 < p->context->count; level++) {
        wm_program_add(p, level ? WM_MG_WEIGH : WM_MG_WEIGH_FINE, level);
        wm_program_add(p, level ? WM_MG_CORNERS : WM_MG_CORNERS_FINE, level);
        wm_program_add(p, level ? WM_MG_GALERKIN : WM_MG_GALERKIN_FINE, level);
        wm_program_add(p, WM_MG_ADOPT, level + 1);
    }
}

/* The residual, and while it is in cache the first level's way down. */
static void add_residual(wm_program *p, double scale)
{
    wm_grid_step *step = wm_program_add(p, WM_MG_RESIDUAL, 0);
    step->factor = scale;
    step->sum = NORM;
    for (int half = 1; half < 2 * SWEEPS; half++)
        wm_program_add(p, half % 2 ? WM_MG_RED : WM_MG_BLACK, 0);
    wm_program_add(p, WM_MG_RESTRICT_FINE, 0);
}

/* The rest of the V-cycle. The way up mirrors the way down, so the cycle is symmetric. The last level is one cell. */
static void add_cycle(wm_program *p)
{
    const int last = p->context->count - 1;
    for (int level = 1; level <= last; level++) {
        wm_program_add(p, WM_MG_LOAD, level);
        for (int i = 0; i < (level < last ? 4 * SWEEPS : 1); i++)
            wm_program_add(p, WM_MG_COLOUR_0 + i % 4, level);
        if (level < last)
            wm_program_add(p, WM_MG_RESTRICT, level);
    }
    for (int level = last; level > 0; level--) {
        for (int i = 0; level < last && i < 4 * SWEEPS; i++)
            wm_program_add(p, WM_MG_COLOUR_3 - i % 4, level);
        wm_program_add(p, WM_MG_STORE, level);
        wm_program_add(p, WM_MG_PROLONG, level - 1);
    }
    for (int half = 0; half < 2 * SWEEPS; half++)
        wm_program_add(p, half % 2 ? WM_MG_BLACK : WM_MG_RED, 0);
}

/* The step is the true minimum along the direction, which rounding in the cycle cannot spoil. At first the last rho is
 * 0, and so is the old direction's share. With `restarts` that share is 0 again. */
static void add_conjugate_step(wm_program *p, int64_t iteration, double scale, bool restarts)
{
    const uint8_t rho = (uint8_t)(RHO + iteration % 2);
    wm_program_add(p, WM_MG_DOT, 0)->sum = rho;
    wm_grid_step *step = wm_program_add(p, WM_MG_TURN, 0);
    step->factor = restarts ? 0 : 1;
    step->over = rho;
    step->under = (uint8_t)(2 * RHO + 1 - rho);
    wm_program_add(p, WM_MG_SLOPE, 0)->sum = SLOPE;
    wm_program_add(p, WM_MG_ENERGY, 0)->sum = ENERGY;
    step = wm_program_add(p, WM_MG_ADVANCE, 0);
    step->factor = 1 / scale;
    step->over = SLOPE;
    step->under = ENERGY;
}

/* The 2-norms of the residuals of the grid as sent and with its free cells zero, whatever their magnitudes. */
static wm_status measure(wm_program *p, long double norms[2])
{
    double scales[2] = {1, 1};
    for (bool again = true; again;) {
        for (int which = SENT; which <= BLANK; which++) {
            wm_grid_step *step = wm_program_add(p, which == SENT ? WM_MG_MEASURE : WM_MG_MEASURE_BLANK, 0);
            step->factor = scales[which];
            step->sum = (uint8_t)which;
        }
        WM_TRY(wm_program_finish(p));
        again = false;
        for (int which = SENT; which <= BLANK; which++) {
            const double sum = p->sums[which];
            norms[which] = (long double)sqrt(sum) / scales[which];
            if (scales[which] == 1 && !(sum >= 1e-280 && sum <= DBL_MAX)) {
                scales[which] = sum < 1 ? 0x1p600 : 0x1p-600;
                again = true;
            }
        }
    }
    return WM_OK;
}

/* Takes the first residual to about 2^20. */
static double choose_scale(const long double norms[2])
{
    const long double first = fminl(norms[SENT], norms[BLANK]) > 0 ? fminl(norms[SENT], norms[BLANK]) : norms[SENT];
    return ldexp(1, first > 0 ? WM_MAX(-1000, WM_MIN(20 - ilogbl(first), 1000)) : 0);
}

typedef struct {
    const wm_hierarchy *hierarchy;
    wm_multigrid_stop *stop;
    int64_t *iterations;
} conjugate_gradients;

/* The coarse operators and the residual are made again after a restore. */
static wm_status list_state(void *context, wm_state_pass *pass, wm_error *err)
{
    const conjugate_gradients *cg = context;
    const wm_grid_view answer = cg->stop->answer;
    WM_STATE_VALUE(pass, *cg->iterations);
    WM_STATE_VALUE(pass, cg->stop->past);
    wm_state_memory(pass, cg->hierarchy->sums + RHO, 2 * sizeof(double));
    wm_state_memory(pass, (double *)answer.cells, answer.rows * answer.pitch * sizeof(double));
    wm_state_planes(pass, &cg->hierarchy->levels[0], WM_MG_DIRECTION, 4);
    return WM_OK;
}

/* A guess that is worse than none is dropped: its rounding alone might exceed the answer. Once the updates are lost in
 * the answer's rounding, directions are no longer conjugate, and an old one would only bring its error back. */
static wm_status iterate(wm_program *p, wm_multigrid_stop *stop, const long double norms[2], const wm_state *outer,
                         wm_relax_outcome *outcome)
{
    const long double reference = norms[BLANK] > 0 ? norms[BLANK] : norms[SENT];
    const double scale = stop->scale;
    const wm_state state = {list_state, &(conjugate_gradients){p->context, stop, &outcome->iterations}, outer};
    WM_TRY(wm_run_restore(p->run, &state, p->err));
    add_coarsening(p);
    if (norms[SENT] > norms[BLANK] && outcome->iterations == 0)
        wm_program_add(p, WM_MG_BLANK, 0);
    add_residual(p, scale);
    while (!stop->stopped) {
        add_cycle(p);
        add_conjugate_step(p, outcome->iterations++, scale, stop->past.rounded_updates > 0);
        add_residual(p, scale);
        WM_TRY(wm_program_finish(p));
        const double norm = sqrt(p->sums[NORM]), energy = p->sums[ENERGY];
        const double residual = outcome->residual = wm_norm_ratio((long double)norm / scale, reference);
        if (!isfinite(residual))
            break;
        const wm_multigrid_sizes sizes = {residual, norm, energy > 0 ? fabs(p->sums[SLOPE]) / sqrt(energy) : 0};
        WM_TRY(wm_multigrid_judge_iterate(stop, outcome->iterations, sizes, p->err));
        const double fraction = log(fmax(residual, DBL_EPSILON)) / log(fmax(stop->goal.tolerance, DBL_EPSILON));
        p->progress = (wm_progress){fmin(fmax(fraction, 0), 1),
                                    {{"iterations", (double)outcome->iterations}, {"residual", residual}}};
        if (!stop->stopped)
            WM_TRY(wm_run_checkpoint(p->run, &state, p->progress, p->err));
    }
    return WM_OK;
}

/* The CPU's cycle flushes subnormal numbers to zero, which takes the digits of a problem that is nearly as small. */
static wm_status check_not_tiny(const wm_relax_problem *problem, wm_error *err)
{
    const double least = 1e-290;
    double largest = 0;
    for (size_t i = 0; i < problem->rows * problem->columns && largest < least; i++) {
        const double value = problem->start[0] ? fabs(problem->start[0][i]) : 0;
        const double load = problem->source ? fabs(problem->source_factor * problem->source[i]) : 0;
        largest = WM_MAX(largest, WM_MAX(value, load));
    }
    if (largest > 0 && largest < least)
        return wm_fail(err, WM_DIVERGED, NULL,
                       "every value is below %g, where multigrid underflows float64; rescale the grid and the source",
                       least);
    return WM_OK;
}

static wm_status put_problem(wm_run *run, const wm_relax_problem *problem, wm_value *answer, wm_poisson_grids *g,
                             wm_error *err)
{
    const size_t cells = problem->rows * problem->columns, bytes = cells * sizeof(double);
    g->u = wm_run_result(run, answer, (wm_array){WM_FLOAT64, 2, {problem->rows, problem->columns}}, err);
    if (!g->u)
        return err->status;
    WM_TRY(problem->start[0] ? wm_run_copy_in(run, g->u, problem->start[0], bytes, err)
                             : wm_run_clear(run, g->u, bytes, err));
    g->source = problem->source ? wm_run_put(run, problem->source, bytes, err) : g->u;
    g->source_factor = problem->source ? problem->source_factor : 0;
    if (!g->source || (problem->fixed && !(g->fixed = wm_run_put(run, problem->fixed, cells, err))))
        return err->status;
    return wm_hierarchy_open(run, &g->hierarchy, (int)problem->rows, (int)problem->columns,
                             count_levels(problem->rows, problem->columns), WM_MG_FINE_PLANES, WM_MG_PLANES, err);
}

wm_status wm_multigrid(wm_run *run, const wm_relax_problem *problem, unsigned insulated, wm_relax_goal goal,
                       wm_relax_outcome *outcome, wm_error *err)
{
    wm_poisson_grids g = {.insulated = insulated};
    wm_value answer;
    WM_TRY(put_problem(run, problem, &answer, &g, err));

    wm_program p = {run, WM_OPS(run, *WM_SIMD_PICK(run->simd, wm_poisson_engine), wm_poisson_engine_cuda), &g.hierarchy,
                    err};
    long double norms[2];
    wm_program_add(&p, g.fixed ? WM_MG_MASK_FIXED : WM_MG_MASK, 0);
    WM_TRY(measure(&p, norms));
    *outcome = (wm_relax_outcome){{answer.array.data}, .residual = INFINITY, .zero_solves = norms[BLANK] == 0};
    if (!isfinite(norms[SENT] + norms[BLANK]))
        return WM_OK;
    if (norms[SENT] + norms[BLANK] < 1e-280) /* or else some value is large enough, and none need be read */
        WM_TRY(check_not_tiny(problem, err));

    const wm_grid_view view = {g.u, problem->rows, problem->columns, problem->columns};
    wm_multigrid_stop stop = wm_multigrid_stop_open(run, goal, view, insulated, choose_scale(norms));
    stop.finder.room =
        (wm_host_room){answer.array.data, wm_array_bytes(&answer.array)}; /* on a GPU it is idle until the end */
    outcome->residual = norms[BLANK] > 0 ? wm_norm_ratio(norms[SENT], norms[BLANK]) : norms[SENT] > 0;
    WM_TRY(wm_multigrid_judge_guess(&stop, (wm_multigrid_sizes){outcome->residual, (double)(norms[SENT] * stop.scale)},
                                    err));
    if (!stop.stopped)
        WM_TRY(iterate(&p, &stop, norms, problem->outer, outcome));
    outcome->ending = stop.ending;
    return wm_run_fetch_final(run, &answer.array, err);
}
