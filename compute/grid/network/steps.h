/* The steps of the multigrid cycle, and each device's way of running them. cell_steps.h and node_steps.h say what each
 * one does. */
#pragma once

#include "compute/grid/network/levels.h"

// clang-format off
#define WM_CELL_STEPS(each)                                                                                 \
    each(WM_CELLS_INVERT) each(WM_CELLS_TURN) each(WM_CELLS_UPDATE) each(WM_CELLS_BEGIN)                    \
    each(WM_CELLS_PRESMOOTH) each(WM_CELLS_RESIDUAL) each(WM_CELLS_PROLONG) each(WM_CELLS_SMOOTH_BLACK)     \
    each(WM_CELLS_SMOOTH_RED) each(WM_CELLS_MEASURE)

#define WM_NODE_STEPS(each)                                                                                 \
    each(WM_NODES_RESTRICT) each(WM_NODES_PRESMOOTH) each(WM_NODES_RESIDUAL) each(WM_NODES_PROLONG)         \
    each(WM_NODES_SMOOTH_BLACK) each(WM_NODES_SMOOTH_RED) each(WM_NODES_APPLY) each(WM_NODES_UPDATE)        \
    each(WM_NODES_COMBINE) each(WM_NODES_SOLVE)
// clang-format on

#define WM_LIST_STEP(op) op,
typedef enum { WM_CELL_STEPS(WM_LIST_STEP) } wm_cell_op;
typedef enum { WM_NODE_STEPS(WM_LIST_STEP) WM_NODES_WEIGH } wm_node_op;

/* What WM_CELLS_MEASURE adds up, and what it finds the largest of. */
enum { WM_Z_R, WM_P_R, WM_Z_A_Z, WM_Z_A_P, WM_TIED_Z };
enum { WM_MOST_Z, WM_MOST_P };

typedef struct {
    wm_cell_level cells;
    const float *coarse_answer;
    float shift;       /* the matrix has this times the capacities on its diagonal */
    float alpha, beta; /* of conjugate gradients */
} wm_cell_sweep;

typedef struct {
    uint8_t op, level;
    uint8_t turn; /* which of the level's two cycles it belongs to */
} wm_node_step;

typedef struct {
    const wm_node_level *levels; /* the finest first */
    const wm_node_step *steps;
    const float *cell_residual;
    float shift;
} wm_node_program;

WM_SHARED bool wm_cell_op_keeps_totals(int op)
{
    return op == WM_CELLS_INVERT || op == WM_CELLS_MEASURE;
}

typedef struct {
    /* Only the last step may keep totals, and then `totals` gets them. */
    wm_status (*sweep_cells)(wm_run *run, const wm_cell_sweep *sweep, const wm_cell_op *ops, int count,
                             wm_totals *totals, wm_error *err);

    /* The program is given twice: with the host's copies of its lists, and with those where the run computes. */
    wm_status (*sweep_nodes)(wm_run *run, const wm_node_program *on_host, const wm_node_program *program, int count,
                             wm_error *err);
} wm_cycle_ops;

WM_SIMD_DECLARE(wm_cycle_ops, wm_cycle_on_cpu);
extern const wm_cycle_ops wm_cycle_on_gpu;
