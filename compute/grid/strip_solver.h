/* What a problem adds to run in strips. Each of its arrays, in and out and in groups, is shaped as its grid, but an
 * output may have one more axis in front. Every strip has the whole of each other input and output. */
#pragma once

#include "compute/grid/strip.h"
#include "compute/run/problem.h"

typedef struct {
    const wm_problem *problem;

    /* Refuses what strips cannot do. It runs after the problem's `prepare` and before its own check, which runs only
     * once, on the whole grid's shapes, and must then read no array's cells. */
    wm_status (*check)(const void *input, wm_error *err);

    /* For an input that has passed both checks. */
    wm_strip_plan (*plan)(const void *input);

    /* As the problem's own, but input arrays have the rows that the strip holds, and output arrays those it owns. */
    wm_status (*solve)(wm_run *run, const wm_strip *strip, const void *input, void *output, wm_error *err);
} wm_strip_solver;

extern const wm_strip_solver wm_cavity_strips, wm_poisson_strips, wm_stencil_strips;
