/* Relaxation of one strip among several, as a device over the real one.
 *
 * A pass here is as deep as the halo, and the real device takes it in passes of its own. It never stops on its own
 * residual: the strips add theirs, and all reach one verdict. Between passes the halo is up to date. */
#include "compute/grid/halo.h"
#include "compute/grid/relax_plan.h"

typedef struct {
    const wm_relax_problem *problem;
    const wm_relax_ops *ops;
    void *work;
    int fields;
    wm_halo_room room;
} strip_grid;

static wm_status open_grid(wm_run *run, const wm_relax_problem *problem, void **work, wm_error *err)
{
    strip_grid *g = NULL;
    WM_TRY_ALLOC(&run->arena, g, 1, err);
    *g = (strip_grid){problem, WM_OPS(run, wm_relax_cpu, *problem->stencil->cuda_ops),
                      .fields = problem->stencil->fields};
    *work = g;
    return g->ops->open(run, problem, &g->work, err);
}

static wm_status renew_halo(wm_run *run, strip_grid *g, const wm_relax_state *state, wm_error *err)
{
    const wm_strip *strip = g->problem->strip;
    wm_halo halo = {.rows = wm_strip_relaxation_halo(strip->depth)};
    void *grids[WM_MAX_GRID_FIELDS];
    for (int field = 0; field < g->fields; field++) {
        const wm_relax_buffer iterate = g->ops->locate(g->work, state, field);
        halo.row_bytes = iterate.pitch * sizeof(double);
        grids[field] = iterate.cells + wm_strip_inner(strip).begin * iterate.pitch;
    }
    return wm_halo_renew(run, strip, halo, grids, (size_t)g->fields, &g->room, err);
}

/* In the order of the whole grid's own sum, where the device keeps one for each row. */
static wm_status add_in_order(const strip_grid *g, double own_sum, double *sum, wm_error *err)
{
    const wm_strip *strip = g->problem->strip;
    *sum = 0;
    if (!g->ops->row_sums)
        return strip->links->add_in_turn(strip, &own_sum, 1, sum, err);
    size_t sets = 0;
    const double *terms = g->ops->row_sums(g->work, &sets) + wm_strip_inner(strip).begin;
    for (size_t set = 0; set < sets; set++)
        WM_TRY(strip->links->add_in_turn(strip, terms + set * g->problem->rows, wm_rows_count(strip->own), sum, err));
    return WM_OK;
}

/* The order of a sum decides its last bits, and through them where the run may stop. Adding in order is slow, so it is
 * done only if the least sum that any order could give would end the run. */
static wm_status add_up(const strip_grid *g, const wm_relax_rule *rule, wm_relax_state state, wm_relax_pass pass,
                        double own_sum, double *sum, wm_error *err)
{
    const wm_strip *strip = g->problem->strip;
    *sum = own_sum;
    WM_TRY(strip->links->add(strip, sum, err));
    const double cells = (double)strip->rows * (double)g->problem->columns;
    wm_relax_record(rule, &state, pass, *sum / (1 + cells * DBL_EPSILON));
    return state.halted ? add_in_order(g, own_sum, sum, err) : WM_OK;
}

static wm_status take_pass(wm_run *run, strip_grid *g, const wm_relax_rule *rule, wm_relax_state *state, wm_error *err)
{
    const wm_relax_pass pass = wm_relax_plan(rule, state, g->problem->strip->depth);
    const bool measured = pass.measured != WM_NO_STEP;

    /* A rule under which the device takes this pass's steps and no more, and measures the same one of them. */
    wm_relax_rule own_rule = *rule;
    own_rule.last = state->iteration + (pass.stores ? pass.steps : 0);
    own_rule.looks_ahead = rule->looks_ahead || !measured;
    own_rule.tolerance = 0;
    wm_relax_state own = *state;
    own.tested = measured ? -1 : state->iteration;

    /* The device's second pass overwrites the iterate, so a test of that iterate is settled after the first. */
    const int64_t pause = measured && rule->looks_ahead ? state->iteration + 1 : own_rule.last;
    WM_TRY(g->ops->advance(run, g->work, &own_rule, &own, pause, err));
    double sum = 0;
    if (measured)
        WM_TRY(add_up(g, rule, *state, pass, own.sum, &sum, err));
    wm_relax_record(rule, state, pass, sum);
    if (state->halted && rule->looks_ahead)
        return WM_OK;
    if (own.iteration < own_rule.last)
        WM_TRY(g->ops->advance(run, g->work, &own_rule, &own, own_rule.last, err));
    state->passes = own.passes;
    return renew_halo(run, g, state, err);
}

/* Slices end by each process's own clock, so `until` must not shape a pass. */
static wm_status advance(wm_run *run, void *work, const wm_relax_rule *rule, wm_relax_state *state, int64_t until,
                         wm_error *err)
{
    while (!state->halted && state->iteration < until)
        WM_TRY(take_pass(run, work, rule, state, err));
    return WM_OK;
}

static wm_relax_buffer locate(void *work, const wm_relax_state *state, int field)
{
    const strip_grid *g = work;
    return g->ops->locate(g->work, state, field);
}

const wm_relax_ops wm_relax_strips = {open_grid, advance, .least_slice = 1, .locate = locate};
