/* The cycle's steps on the coarser levels. Smoothing is Gauss-Seidel between the colours, and damped Jacobi within
 * each.
 *
 * A level's answer comes from one or two steps of conjugate gradients, each with a cycle on that level as its
 * preconditioner. That is Notay's K-cycle, and it makes up for the roughness of an answer that is constant on each
 * node. */
#pragma once

#include "compute/grid/network/lanes.h"
#include "compute/grid/network/steps.h"

/* What WM_NODES_APPLY adds up for an answer z. The last is only for the second. */
enum { WM_NODES_Z_R, WM_NODES_Z_A_Z, WM_NODES_Z_A_FIRST };

/* In `krylov`: how much of each answer to take, and two numbers that the first leaves for the second. */
enum { WM_FIRST_STEP = 2, WM_FIRST_ENERGY };

typedef struct {
    int first, end;
} wm_node_range;

WM_SHARED wm_node_range wm_nodes_taken(const wm_node_level *level, int op)
{
    const bool only_black = op == WM_NODES_PRESMOOTH || op == WM_NODES_SMOOTH_BLACK;
    const wm_node_range range = {only_black ? level->reds : (int)WM_SLICE,
                                 op == WM_NODES_SMOOTH_RED ? level->reds : level->count};
    return range;
}

/* What flows into some nodes along one of their lists, if they are at `own`. It adds twice the links' energy to
 * `energy`, unless that is NULL. */
WM_SHARED_INLINE wm_floats wm_node_inflow(const wm_node_level *level, int node, int list, const float *values,
                                          wm_floats own, wm_floats *energy)
{
    wm_floats sum = {0};
    const uint32_t end = level->starts[wm_list_index(node, list) + 1];
    for (uint32_t entry = level->starts[wm_list_index(node, list)]; entry < end; entry++) {
        const size_t at = wm_entry_of(node, entry);
        const wm_floats drop = wm_gather(values, level->to + at) - own;
        const wm_floats flow = WM_FLOATS_AT(level->conductance + at) * drop;
        sum += flow;
        if (energy)
            *energy += flow * drop;
    }
    return sum;
}

WM_SHARED_INLINE wm_floats wm_node_ground(const wm_node_level *level, int node, float shift)
{
    const wm_floats tie = WM_FLOATS_AT(level->tie + node);
    return level->capacity ? tie + shift * WM_FLOATS_AT(level->capacity + node) : tie;
}

/* What a step needs of the levels on either side of its own. */
typedef struct {
    wm_node_level level;
    const float *finer_residual, *coarser_answer;
    float *answer;
    float shift;
    int turn;
} wm_node_sweep;

/* For a step that restricts, `turn` is the finer level's, whose answer holds its residual just then. */
WM_SHARED wm_node_sweep wm_node_sweep_of(const wm_node_program *program, wm_node_step step)
{
    const wm_node_level *level = program->levels + step.level;
    wm_node_sweep sweep = {*level, program->cell_residual, NULL, level->answers[step.turn], program->shift, step.turn};
    if (step.op == WM_NODES_RESTRICT && step.level > 0)
        sweep.finer_residual = level[-1].answers[step.turn];
    if (step.op == WM_NODES_PROLONG)
        sweep.coarser_answer = level[1].answers[0];
    return sweep;
}

WM_SHARED_INLINE void wm_node_apply(const wm_node_sweep *sweep, int node, wm_lane_totals *totals)
{
    const wm_node_level *level = &sweep->level;
    const wm_floats z = WM_FLOATS_AT(sweep->answer + node), grounded = wm_node_ground(level, node, sweep->shift) * z;
    wm_floats across = {0}, within = {0}, applied = grounded;
    applied -= wm_node_inflow(level, node, WM_WITHIN, sweep->answer, z, &within);
    if (sweep->turn == 0 || node < level->reds)
        applied -= wm_node_inflow(level, node, WM_ACROSS, sweep->answer, z, &across);
    if (sweep->turn == 0)
        WM_FLOATS_AT(level->applied + node) = applied;
    else
        totals->sums[WM_NODES_Z_A_FIRST] += z * WM_FLOATS_AT(level->applied + node);
    totals->sums[WM_NODES_Z_R] += z * WM_FLOATS_AT(level->residual + node);
    totals->sums[WM_NODES_Z_A_Z] += grounded * z + 0.5F * within + (node < level->reds ? 1.0F : 0.0F) * across;
}

/* WM_NODES_WEIGH: from the sums of WM_NODES_APPLY, the mix of the answers so far that leaves the least energy. */
WM_SHARED void wm_node_weigh(double *krylov, int turn, const double *sums)
{
    if (turn == 0) {
        krylov[WM_FIRST_ENERGY] = sums[WM_NODES_Z_A_Z];
        krylov[0] = krylov[WM_FIRST_STEP] = sums[WM_NODES_Z_A_Z] > 0 ? sums[WM_NODES_Z_R] / sums[WM_NODES_Z_A_Z] : 0;
        krylov[1] = 0;
        return;
    }
    const double overlap = krylov[WM_FIRST_ENERGY] > 0 ? sums[WM_NODES_Z_A_FIRST] / krylov[WM_FIRST_ENERGY] : 0;
    const double energy = sums[WM_NODES_Z_A_Z] - overlap * sums[WM_NODES_Z_A_FIRST];
    krylov[1] = energy > 1e-4 * sums[WM_NODES_Z_A_Z] ? sums[WM_NODES_Z_R] / energy : 0;
    krylov[0] = krylov[WM_FIRST_STEP] - overlap * krylov[1];
}

/* The inverse is symmetric, so its rows serve as its columns. Its entries may be large and nearly equal, hence float64.
 */
WM_SHARED_INLINE void wm_node_solve(const wm_node_level *level, int node)
{
    double sums[WM_FLOAT_LANES] = {0};
    for (int other = WM_SLICE; other < level->count; other++)
        for (int lane = 0; lane < WM_FLOAT_LANES; lane++)
            sums[lane] += level->dense[other * level->count + node + lane] * level->residual[other];
    for (int lane = 0; lane < WM_FLOAT_LANES; lane++)
        level->answers[0][node + lane] = (float)sums[lane];
}

WM_SHARED_INLINE void wm_node_step_at(int op, const wm_node_sweep *sweep, int node, wm_lane_totals *totals)
{
    const wm_node_level *level = &sweep->level;
    wm_floats *r = &WM_FLOATS_AT(level->residual + node), *y = &WM_FLOATS_AT(level->smoothed + node);
    wm_floats *z = &WM_FLOATS_AT(sweep->answer + node);
    const wm_floats *inverse = &WM_FLOATS_AT(level->inverse + node);
    wm_floats sum = {0};
    switch (op) {
    case WM_NODES_RESTRICT: /* and smooths the red nodes from 0 */
        for (uint32_t entry = level->child_starts[node / WM_SLICE]; entry < level->child_starts[node / WM_SLICE + 1];
             entry++)
            sum += wm_gather(sweep->finer_residual, level->children + wm_entry_of(node, entry));
        *r = sum;
        *y = sum * *inverse;
        break;
    case WM_NODES_PRESMOOTH:
        *y = (*r + wm_node_inflow(level, node, WM_ACROSS, level->smoothed, sum, NULL)) * *inverse;
        break;
    case WM_NODES_RESIDUAL: /* it is just the terms that the smoothing left out */
        if (node < level->reds)
            sum = wm_node_inflow(level, node, WM_ACROSS, level->smoothed, sum, NULL);
        *z = sum + wm_node_inflow(level, node, WM_WITHIN, level->smoothed, -WM_JACOBI_DAMPING * *y, NULL);
        break;
    case WM_NODES_PROLONG:
        *y += wm_gather(sweep->coarser_answer, level->parent + node);
        break;
    case WM_NODES_APPLY:
        wm_node_apply(sweep, node, totals);
        break;
    case WM_NODES_UPDATE: /* the residual after the first answer, smoothed as in WM_NODES_RESTRICT */
        *r -= (float)level->krylov[0] * WM_FLOATS_AT(level->applied + node);
        *y = *r * *inverse;
        break;
    case WM_NODES_COMBINE:
        WM_FLOATS_AT(level->answers[0] + node) =
            (float)level->krylov[0] * WM_FLOATS_AT(level->answers[0] + node) + (float)level->krylov[1] * *z;
        break;
    case WM_NODES_SOLVE:
        wm_node_solve(level, node);
        break;
    default:
        sum = wm_node_inflow(level, node, WM_ACROSS, op == WM_NODES_SMOOTH_RED ? sweep->answer : level->smoothed, *y,
                             NULL) +
              wm_node_inflow(level, node, WM_WITHIN, level->smoothed, *y, NULL);
        *z = *y + (*r + sum - wm_node_ground(level, node, sweep->shift) * *y) * *inverse;
    }
}
