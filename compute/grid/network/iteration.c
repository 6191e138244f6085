/* A network's conjugate gradients, and the order of the steps in the cycle that preconditions them. */
#include "compute/grid/network/coarsening.h"
#include "compute/grid/network/network.h"

/* Where links are no more than this share of any diagonal, smoothing alone solves a level well enough. */
static const double SMOOTHABLE_SHARE = 0.8;

/* A level gets a second cycle only if the work on it then stays below this share of that on the one before. */
static const double MOST_WORK_RATIO = 0.75;

static const wm_cycle_ops *ops_of(const wm_run *run)
{
    return WM_OPS(run, *WM_SIMD_PICK(run->simd, wm_cycle_on_cpu), wm_cycle_on_gpu);
}

#define SWEEP(network, totals, err, ...)                                                    \
    ops_of((network)->run)                                                                  \
        ->sweep_cells((network)->run, &(network)->sweep, (const wm_cell_op[]){__VA_ARGS__}, \
                      WM_COUNT(((const wm_cell_op[]){__VA_ARGS__})), totals, err)

/* Before there is a list, this only counts. */
static void add_step(wm_network *network, wm_node_op op, int level, int turn)
{
    if (network->steps)
        network->steps[network->step_count] = (wm_node_step){(uint8_t)op, (uint8_t)level, (uint8_t)turn};
    network->step_count++;
}

/* Lists the steps that give a level's answer. `allowed` is how many nodes a second cycle may be spent on. */
static void list_steps(wm_network *network, int level, int finer_turn, double allowed) // NOLINT(misc-no-recursion)
{
    add_step(network, WM_NODES_RESTRICT, level, finer_turn);
    if (level == network->level_count - 1) {
        add_step(network, WM_NODES_SOLVE, level, 0);
        return;
    }
    const bool is_last = level == network->depth - 1;
    const int turns = !is_last && 2.0 * network->levels[level].count <= allowed ? 2 : 1;
    for (int turn = 0; turn < turns; turn++) {
        if (turn > 0)
            add_step(network, WM_NODES_UPDATE, level, 0);
        add_step(network, WM_NODES_PRESMOOTH, level, turn);
        if (!is_last) {
            add_step(network, WM_NODES_RESIDUAL, level, turn);
            list_steps(network, level + 1, turn, MOST_WORK_RATIO * allowed / turns);
            add_step(network, WM_NODES_PROLONG, level, turn);
        }
        add_step(network, WM_NODES_SMOOTH_BLACK, level, turn);
        add_step(network, WM_NODES_SMOOTH_RED, level, turn);
        if (is_last)
            return;
        add_step(network, WM_NODES_APPLY, level, turn);
        add_step(network, WM_NODES_WEIGH, level, turn);
    }
    add_step(network, WM_NODES_COMBINE, level, turns - 1);
}

static void list_cycle(wm_network *network, int depth)
{
    network->depth = depth;
    network->step_count = 0;
    if (depth > 0)
        list_steps(network, 0, 0, 1.1 * (double)wm_place_count(network->cells.size));
}

/* The list has room for the deepest cycle. */
static wm_status open_program(wm_network *network, wm_error *err)
{
    wm_run *run = network->run;
    list_cycle(network, network->level_count);
    network->depth = -1;
    WM_TRY_ALLOC(&run->arena, network->steps, network->step_count, err);
    network->sweep = (wm_cell_sweep){network->cells, network->levels[0].answers[0]};
    network->program.cell_residual = network->cells.estimate;
    network->program.steps =
        wm_run_mirror(run, network->steps, (size_t)network->step_count * sizeof *network->steps, err);
    if (!network->program.steps)
        return err->status;
    network->program.levels =
        wm_run_put(run, network->levels, (size_t)network->level_count * sizeof *network->levels, err);
    return network->program.levels ? WM_OK : err->status;
}

wm_status wm_network_begin(wm_network *network, float shift, wm_error *err)
{
    wm_run *run = network->run;
    network->energy = 0;
    if (!network->steps)
        WM_TRY(open_program(network, err));
    else if (shift == network->sweep.shift)
        return WM_OK;
    network->sweep.shift = network->program.shift = shift;

    wm_totals found;
    WM_TRY(SWEEP(network, &found, err, WM_CELLS_INVERT));
    network->sensitivity = found.most[1];
    int depth = 0;
    for (; depth < network->level_count && found.most[0] > SMOOTHABLE_SHARE; depth++) {
        const wm_coarsening a = {.level = network->levels[depth], .shift = shift};
        const wm_coarsening_passes *passes = WM_OPS(run, wm_coarsening_on_cpu, wm_coarsening_on_gpu);
        WM_TRY(depth == network->level_count - 1
                   ? wm_bottom_invert(&network->bottom, run, shift, &found.most[1], err)
                   : passes->invert_node(run, &a, wm_row_of((size_t)a.level.count, 10e-9, &found), err));
        const double cells_each = (double)wm_place_count(network->cells.size) / (double)wm_place_count(a.level.extent);
        network->sensitivity = fmax(network->sensitivity, found.most[1] * sqrt(cells_each));
    }
    if (depth == network->depth)
        return WM_OK;
    list_cycle(network, depth);
    return depth == 0 ? WM_OK
                      : wm_run_copy_in(run, (void *)network->program.steps, network->steps,
                                       (size_t)network->step_count * sizeof *network->steps, err);
}

wm_status wm_network_renew(wm_network *network, wm_error *err)
{
    const wm_cell_level *cells = &network->cells;
    const size_t bytes = wm_cell_slots(cells) * sizeof(float);
    network->has_new_residual = true;
    if (wm_place_count(cells->extent) > wm_place_count(cells->size))
        WM_TRY(wm_run_clear(network->run, cells->residual, bytes, err));
    return wm_run_clear(network->run, cells->correction, bytes, err);
}

/* Leaves the cycle's answer to the residual in `estimate`. */
static wm_status cycle(wm_network *network, wm_totals *totals, wm_error *err)
{
    if (network->depth == 0)
        return network->has_new_residual ? SWEEP(network, totals, err, WM_CELLS_BEGIN, WM_CELLS_PRESMOOTH,
                                                 WM_CELLS_SMOOTH_RED, WM_CELLS_MEASURE)
                                         : SWEEP(network, totals, err, WM_CELLS_TURN, WM_CELLS_UPDATE,
                                                 WM_CELLS_PRESMOOTH, WM_CELLS_SMOOTH_RED, WM_CELLS_MEASURE);
    WM_TRY(network->has_new_residual
               ? SWEEP(network, NULL, err, WM_CELLS_BEGIN, WM_CELLS_PRESMOOTH, WM_CELLS_RESIDUAL)
               : SWEEP(network, NULL, err, WM_CELLS_TURN, WM_CELLS_UPDATE, WM_CELLS_PRESMOOTH, WM_CELLS_RESIDUAL));
    wm_node_program on_host = network->program;
    on_host.levels = network->levels;
    on_host.steps = network->steps;
    WM_TRY(ops_of(network->run)->sweep_nodes(network->run, &on_host, &network->program, network->step_count, err));

    /* The cells are in the cache by now, so a second pair of sweeps costs less than it saves. */
    return SWEEP(network, totals, err, WM_CELLS_PROLONG, WM_CELLS_SMOOTH_BLACK, WM_CELLS_SMOOTH_RED,
                 WM_CELLS_SMOOTH_BLACK, WM_CELLS_SMOOTH_RED, WM_CELLS_MEASURE);
}

wm_status wm_network_iterate(wm_network *network, wm_network_error *error, wm_error *err)
{
    wm_totals totals;
    WM_TRY(cycle(network, &totals, err));
    network->has_new_residual = false;

    /* The new direction is the estimate, made conjugate to the last direction unless next to nothing would be left. */
    const double *sums = totals.sums;
    double beta = network->energy > 0 ? -sums[WM_Z_A_P] / network->energy : 0;
    if (-beta * sums[WM_Z_A_P] > 0.999 * sums[WM_Z_A_Z])
        beta = 0;
    network->energy = sums[WM_Z_A_Z] + (beta != 0 ? beta * sums[WM_Z_A_P] : 0);
    const double alpha =
        network->energy > 0 ? (sums[WM_Z_R] + (beta != 0 ? beta * sums[WM_P_R] : 0)) / network->energy : 0;
    network->sweep.alpha = (float)alpha;
    network->sweep.beta = (float)beta;

    const double estimate = totals.most[WM_MOST_Z],
                 step = fabs(alpha) * (estimate + fabs(beta) * totals.most[WM_MOST_P]);
    const double growth = !isfinite(network->energy + alpha) ? NAN : step > estimate ? step / estimate : 1;
    *error = (wm_network_error){growth * estimate, growth * sums[WM_TIED_Z]};
    return WM_OK;
}

wm_status wm_network_finish(wm_network *network, wm_error *err)
{
    return SWEEP(network, NULL, err, WM_CELLS_TURN);
}
