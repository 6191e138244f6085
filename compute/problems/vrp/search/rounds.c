#include "compute/problems/vrp/search/rounds.h"

#include <string.h>

/* A trial looks at every gap that has room, so it takes longer in a group of long routes. Such a group gets fewer. */
static double slowness_of(int stops)
{
    return stops < 1000 ? 1 : pow(stops / 1000.0, 1.5);
}

double wm_trial_s(unsigned uses)
{
    return uses & (WM_USES_BREAKS | WM_USES_SHIPMENTS) ? 8e-6 : uses & ~(unsigned)WM_LOADS_ONLY ? 3e-6 : 1.5e-6;
}

static const wm_vrp_ops *ops_for(const wm_run *run, unsigned uses)
{
    if (!(uses & ~(unsigned)WM_LOADS_ONLY))
        return WM_OPS(run, *WM_SIMD_PICK(run->simd, wm_vrp_loads_cpu), wm_vrp_loads_cuda);
    if (!(uses & ~(unsigned)WM_WINDOWS_ONLY))
        return WM_OPS(run, *WM_SIMD_PICK(run->simd, wm_vrp_windows_cpu), wm_vrp_anything_cuda);
    return WM_OPS(run, *WM_SIMD_PICK(run->simd, wm_vrp_anything_cpu), wm_vrp_anything_cuda);
}

/* In each column. The last term keeps the columns from falling on the same lines of a cache. */
static size_t most_cells(int stops, int teams)
{
    const size_t pool = (size_t)wm_pool_cells(stops) + (size_t)(wm_most_groups(stops) - 1) * (size_t)wm_pool_cells(0);
    return WM_ROUND_UP((size_t)(2 + teams) * pool + WM_SPARE_CELLS, 1024) + 80;
}

static size_t floats_in_a_cell(unsigned uses)
{
    size_t count = uses & WM_USES_SHIPMENTS ? WM_PAIR_NOTES : 0;
    for (int column = 0; column < WM_CELL_COLUMNS; column++)
        count += wm_uses_column(uses, column);
    return count;
}

static wm_status make_cells(wm_run *run, wm_rounds *rounds, wm_error *err)
{
    wm_vrp_round *round = &rounds->round;
    const size_t cells = most_cells(rounds->instance->count, rounds->ops->teams);
    float *next;
    WM_TRY_RUN_ALLOC(run, round->cell_rows, cells, err);
    WM_TRY_RUN_ALLOC(run, next, cells * floats_in_a_cell(round->model.uses), err);
    for (int column = 0; column < WM_CELL_COLUMNS; column++) {
        if (wm_uses_column(round->model.uses, column)) {
            round->columns[column] = next;
            next += cells;
        }
    }
    round->pair_notes = next;
    return WM_OK;
}

wm_status wm_rounds_open(wm_run *run, const wm_vrp_instance *instance, wm_rounds *rounds, wm_error *err)
{
    *rounds = (wm_rounds){instance, ops_for(run, instance->model.uses)};
    wm_vrp_round *round = &rounds->round;
    wm_groups *g = &rounds->groups;
    const size_t stops = (size_t)instance->count, rows = (size_t)instance->day->rows;
    const size_t groups = (size_t)wm_most_groups(instance->count);
    WM_TRY(wm_vrp_put_tables(run, instance, round, err));
    WM_TRY(wm_groups_open(instance, g, &run->arena, err));
    WM_TRY_ALLOC(&run->arena, rounds->urgency, rows, err);
    memset(rounds->urgency, 0, rows * sizeof *rounds->urgency);
    if (!(round->groups = wm_run_mirror(run, g->groups, groups * sizeof *g->groups, err)) ||
        !(round->slots = wm_run_mirror(run, g->slots, groups * WM_GROUP_SLOTS * sizeof *g->slots, err)) ||
        !(round->order = wm_run_mirror(run, g->order, stops * sizeof *g->order, err)) ||
        !(round->rank = wm_run_mirror(run, g->rank, rows * sizeof *g->rank, err)) ||
        !(round->urgency = wm_run_mirror(run, rounds->urgency, rows * sizeof *rounds->urgency, err)))
        return err->status;
    WM_TRY_RUN_ALLOC(run, round->whereabouts, stops, err);
    WM_TRY_RUN_ALLOC(run, round->unserved, stops, err);
    return make_cells(run, rounds, err);
}

static int count_unserved(const wm_groups *groups, const wm_vrp_group *group)
{
    int count = group->count;
    for (int slot = 0; slot < group->slots; slot++)
        count -= groups->slots[group->first_slot + slot].count;
    return count;
}

/* Gives each group its cells and its trials. Returns about how long they take one thread. */
static double share_out(wm_rounds *rounds, double trials)
{
    enum { MOST_BUILT = 2000 };
    const wm_groups *g = &rounds->groups;
    double work = 0;
    int cells = 0;
    for (wm_vrp_group *group = g->groups; group < g->groups + g->count; group++) {
        const double slowness = slowness_of(group->count), share = (double)group->count / rounds->instance->count;
        group->trials = (int)ceil(rounds->round.annealing.is_building ? fmin(count_unserved(g, group), MOST_BUILT)
                                                                      : trials * share / slowness);
        group->first_cell = cells;
        cells += (2 + rounds->ops->teams) * wm_pool_cells(group->count);
        work += group->trials * slowness;
    }
    return work * wm_trial_s(rounds->instance->model.uses);
}

wm_status wm_rounds_anneal(wm_run *run, wm_rounds *rounds, wm_annealing annealing, double trials, int most_vehicles,
                           wm_solution *solution, wm_error *err)
{
    const wm_vrp_instance *instance = rounds->instance;
    wm_vrp_round *round = &rounds->round;
    wm_groups *g = &rounds->groups;
    wm_groups_split(instance, solution, (wm_splitting){~annealing.seed, annealing.is_building, most_vehicles}, g);
    round->annealing = annealing;
    round->group_count = g->count;
    const double work_s = share_out(rounds, trials);

    const size_t slot_bytes = (size_t)g->slot_count * sizeof *g->slots,
                 order_bytes = (size_t)instance->count * sizeof *g->order;
    const size_t row_bytes = (size_t)instance->day->rows * sizeof *g->rank;
    WM_TRY(wm_run_copy_in(run, (void *)round->groups, g->groups, (size_t)g->count * sizeof *g->groups, err));
    WM_TRY(wm_run_copy_in(run, round->slots, g->slots, slot_bytes, err));
    WM_TRY(wm_run_copy_in(run, round->order, g->order, order_bytes, err));
    WM_TRY(wm_run_copy_in(run, (void *)round->rank, g->rank, row_bytes, err));
    WM_TRY(wm_run_copy_in(run, round->urgency, rounds->urgency, row_bytes, err));
    WM_TRY(rounds->ops->anneal(run, round, work_s, err));
    WM_TRY(wm_run_copy_out(run, g->slots, round->slots, slot_bytes, err));
    WM_TRY(wm_run_copy_out(run, g->order, round->order, order_bytes, err));
    if (annealing.raises_urgency)
        WM_TRY(wm_run_copy_out(run, rounds->urgency, round->urgency, row_bytes, err));
    wm_groups_gather(instance, g, solution);
    return WM_OK;
}

void wm_rounds_add_bytes(const wm_day *day, wm_cost *cost)
{
    const double cell_bytes = sizeof(int32_t) + (double)floats_in_a_cell(wm_vrp_uses(day)) * sizeof(float);
    cost->host_bytes += wm_vrp_tables_bytes(day) + wm_groups_bytes(day->rows, day->type_count) + 4.0 * day->rows;
    cost->device_bytes += (double)most_cells(day->rows, WM_GPU_TEAMS) * cell_bytes + 8.0 * day->rows;
}
