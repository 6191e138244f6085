/* Newton's linear equations for the lid-driven cavity: flexible GMRES round a V-cycle. */
#pragma once

#include "compute/problems/cavity/lid_ops.h"

typedef struct {
    wm_lid_grids grids;
    wm_program program;
    wm_lid_direct host; /* the block LU as it is made */
    float *coarsest;    /* and the host's copy of that level */
} wm_lid_solver;

/* A correction, as weights of the images that the last solve left. */
typedef struct {
    int count;
    double weights[WM_LID_KRYLOV];
    double left; /* the share of the right side that it leaves */
} wm_lid_correction;

enum { WM_LID_SUM_OF_SQUARES = WM_GRID_SUMS - 1 };

void wm_lid_add_linear_bytes(int n, double reynolds, wm_cost *cost);
wm_status wm_lid_open(wm_run *run, wm_lid_solver *s, int n, double reynolds, wm_error *err);

/* Takes the Jacobian at the level's flow, for it and all below; and with `factors`, the coarsest's LU afresh. */
wm_status wm_lid_linearise(wm_lid_solver *s, int level, double cell_reynolds, bool factors);

/* The right side, of this 2-norm, is in the level's B. Stops once `share` of it is left. */
wm_status wm_lid_correct(wm_lid_solver *s, int level, double norm, double share, wm_lid_correction *correction);

/* For a state's list: the coarsest grid's LU. */
void wm_lid_list_factors(const wm_lid_solver *s, wm_state_pass *pass);
