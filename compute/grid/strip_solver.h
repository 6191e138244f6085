/* What a problem adds to run in strips. Each of its arrays, in and out, is shaped as its grid. */
#pragma once

#include "compute/grid/strip.h"
#include "compute/run/problem.h"

typedef struct {
    const wm_problem *problem;

    /* Refuses what strips cannot do. It runs before the problem's own check, which must then read no array's cells. */
    wm_status (*check)(const void *input, wm_error *err);

    /* The whole grid's, for an input that has passed both checks. */
    size_t (*rows)(const void *input);

    /* As the problem's own, but input arrays have the rows that the strip holds, and output arrays those it owns. */
    wm_status (*solve)(wm_run *run, const wm_strip *strip, const void *input, void *output, wm_error *err);
} wm_strip_solver;

extern const wm_strip_solver wm_cavity_strips, wm_poisson_strips;
