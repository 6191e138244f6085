/* The arrays of `cavity`'s result, made from p and z in grid units. All are [y][x], with row 0 the floor. */
#pragma once

#include "compute/grid/strip.h"
#include "compute/run/run.h"

typedef struct {
    const wm_run *run;
    const wm_strip *strip; /* each array has the rows that it holds */
    size_t side;
    bool has_lid;    /* and so is a unit square; the box's cells are units */
    double *p;       /* becomes psi */
    const double *z; /* NULL for potential flow; not read on the walls */
    double *vorticity, *u, *v;
} wm_flow;

/* Builds the box's first p and z in `u` and `v`, which are free until the end. */
wm_status wm_flow_write_box_start(wm_run *run, wm_flow *flow, wm_error *err);

/* The 2-norm of that start over the whole box. */
double wm_flow_box_start_norm(size_t side, bool viscous);

/* Fills the strip's own rows. */
wm_status wm_flow_write_result(wm_run *run, wm_flow *flow, wm_error *err);
