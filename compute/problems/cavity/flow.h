/* The arrays of `cavity`'s result, made from p and z in grid units. All are [y][x], with row 0 the floor. */
#pragma once

#include "compute/core/run.h"

typedef struct {
    const wm_run *run;
    size_t side;
    bool has_lid;    /* and so is a unit square; the box's cells are units */
    double *p;       /* becomes psi */
    const double *z; /* NULL for potential flow; not read on the walls */
    double *vorticity, *u, *v;
} wm_flow;

/* Builds the box's first p and z in `u` and `v`, which are free until the end. */
wm_status wm_flow_write_box_start(wm_run *run, wm_flow *flow, wm_error *err);

wm_status wm_flow_write_result(wm_run *run, wm_flow *flow, wm_error *err);
