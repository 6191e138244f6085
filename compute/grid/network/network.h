/* A solver for a network of conductances on a grid, at any contrast: (A + shift C) x = r, where A has the links between
 * neighbouring cells and their ties to held values, and C has the capacities.
 *
 * It is flexible conjugate gradients, preconditioned by aggregation multigrid, and all in float32. That wins three or
 * four digits at a time. The caller keeps the answer in float64: it adds the correction x to that, and gives the exact
 * residual, as often as it needs more. The directions carry over, so that costs no iterations.
 *
 * Conductances should be scaled to 1 at most, and residuals to about 1. All memory is the run's. */
#pragma once

#include "compute/grid/network/bottom.h"
#include "compute/grid/network/steps.h"

/* A link that conducts at all should be given at least this, so that float32 keeps it. */
#define WM_WEAKEST_LINK 1e-30F

typedef struct {
    wm_cell_level cells; /* the caller fills its links, ties and capacities, and later its residual */

    wm_run *run;
    wm_cost cost;       /* what the job has reserved */
    double spare_bytes; /* of that, for levels yet to be built */

    int level_count; /* of nodes */
    wm_node_level levels[WM_MOST_NODE_LEVELS];
    wm_bottom_level bottom;

    /* The cycle. It goes through `depth` levels of nodes: with a large shift, smoothing is enough on the coarser ones.
     */
    int depth, step_count;
    wm_node_step *steps;
    wm_node_program program;

    /* About the most that the answer can change if each cell's residual does by 1, with random signs. A residual's
     * rounding is magnified so much. */
    double sensitivity;

    wm_cell_sweep sweep; /* with the step that the last estimate proposed */
    double energy;       /* of the direction that the next must be conjugate to; 0 if there is none */
    bool has_new_residual;
} wm_network;

/* The most that a network of this size takes unless it asks for more: where the run computes, and on the host. */
double wm_network_bytes(wm_place size, const bool wraps[3], bool has_capacity);
double wm_network_host_bytes(wm_place size);

/* The first axis should be a long one, and in 2-D the second should have a size of 1. An axis of size 1 may not wrap.
 * `cost` is the job's, which counts wm_network_bytes. Everything in `cells` starts as 0. */
wm_status wm_network_open(wm_network *network, wm_run *run, wm_place size, const bool wraps[3], bool has_capacity,
                          const wm_cost *cost, wm_error *err);

/* Builds the levels, once the cells are filled. */
wm_status wm_network_coarsen(wm_network *network, wm_error *err);

/* Before the first solve, each cell may be given bits here. Spreading then gives it those of all the cells that it is
 * connected to. */
WM_SHARED wm_word *wm_cell_marks(const wm_cell_level *cells)
{
    return (wm_word *)cells->correction;
}

wm_status wm_network_spread_marks(wm_network *network, wm_error *err);

/* Begins a solve with this shift. Without one, a connected part that has no tie must have no residual either. */
wm_status wm_network_begin(wm_network *network, float shift, wm_error *err);

/* Sets the correction to 0. The caller then gives every cell its residual, in any unit. */
wm_status wm_network_renew(wm_network *network, wm_error *err);

/* How far the correction is from the answer, to within a small factor. */
typedef struct {
    double largest; /* in any cell */
    double flow;    /* the sum over the cells of that, times the tie */
} wm_network_error;

/* One iteration: takes the step that the last one proposed, if the residual is not new, and proposes the next. The
 * error is that before the proposed step, and is NaN if the iteration has broken down. */
wm_status wm_network_iterate(wm_network *network, wm_network_error *error, wm_error *err);

/* Takes the proposed step. Only wm_network_begin or wm_network_renew may follow. */
wm_status wm_network_finish(wm_network *network, wm_error *err);
