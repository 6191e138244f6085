/* What the files of the stencil problem share. */
#pragma once

#include "compute/grid/strip.h"
#include "compute/problems/stencil/rule/rule.h"
#include "compute/run/problem.h"

typedef struct {
    wm_value rule, grid, grids, shape, spacing, mode, cval, steps, t_end, tolerance, dt, frames, outputs, dtype, seed;
    wm_value sent, has_main, rank, compiled; /* the rule is compiled for the grids' names and rank, not their cells */
} wm_stencil_input;

typedef struct {
    wm_value grid, grids, frames, totals, steps;
    wm_value spacing, first_output;
} wm_stencil_output;

/* What the fields come to, once they have been checked against each other. */
typedef struct {
    const wm_rule *rule;
    wm_domain domain;
    wm_array shape;   /* of this process's part of a grid, with the dtype that is computed in */
    wm_dtype dtype;   /* of the results */
    int64_t steps;    /* 0 if they are chosen */
    int64_t frames;   /* 0 if none is kept */
    int64_t moments;  /* how many states are reported: the frames, or else the end */
    double all_cells; /* of the whole grid */
} wm_stencil_plan;

extern const wm_problem wm_stencil;

/* `strip` is NULL for a whole grid. */
wm_status wm_stencil_plan_of(wm_stencil_plan *plan, const wm_stencil_input *in, const wm_strip *strip, wm_error *err);
void wm_stencil_estimate(const wm_stencil_plan *plan, const wm_stencil_input *in, wm_cost *cost);

/* Warns of fields that were given, and that make no difference. */
wm_status wm_stencil_warn(wm_run *run, const wm_stencil_plan *plan, const wm_stencil_input *in, wm_error *err);

wm_status wm_stencil_solve(wm_run *run, const wm_strip *strip, const void *input, void *output, wm_error *err);

/* The problem's `picture` and `table_is`. */
wm_status wm_stencil_picture(const void *output, const char *name, wm_picture *picture, wm_arena *arena, wm_error *err);
bool wm_stencil_table_is(const wm_table *totals, unsigned flag);
