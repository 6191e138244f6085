/* The engine runs any program of a cell and its neighbours over a whole grid, on either device. A program that steps
 * fields is blocked in time: one pass over memory takes several steps.
 *
 * Every cell gets the bits that a plain loop gives it, and totals are added in an order that depends on the grid's
 * shape alone. So no result depends on the depth, the tiles, the threads or the processes. */
#pragma once

#include "compute/grid/engine/cell_program.h"
#include "compute/run/run.h"

/* A program made ready for one run. The caller fills in the members down to `steps`. */
typedef struct {
    wm_run *run;
    const wm_cell_program *program;
    wm_cell_pass pass; /* its domain; before each pass, also its grids, results, depth and step */
    int most_depth;    /* opening lowers this to the depth that is fastest */
    double steps;      /* how many it is expected to take in all */

    double *host_partials;
    void *device;
} wm_engine;

/* It lasts as long as the run's memory. */
wm_status wm_engine_open(wm_engine *engine, wm_error *err);

/* Takes one pass, which a GPU may only queue. `uniforms` has the code's for each of its steps in turn. */
wm_status wm_engine_take(wm_engine *engine, const double *uniforms, wm_error *err);

/* Waits for the passes so far, and gives their least failure, or WM_NO_FAILURE. */
wm_status wm_engine_failure(wm_engine *engine, unsigned long long *failure, wm_error *err);

/* Waits for the last pass, and gives its totals of each segment, as in wm_cell_pass. */
wm_status wm_engine_partials(wm_engine *engine, const double **partials, wm_error *err);

/* Adds to `cost` the memory of one engine, and the time of so many steps. */
void wm_engine_add_cost(const wm_cell_program *program, const wm_domain *domain, double steps, wm_cost *cost);

/* Each device's part. */
typedef struct {
    wm_status (*open)(wm_engine *engine, wm_error *err);
    wm_status (*take)(wm_engine *engine, const double *uniforms, wm_error *err);
} wm_engine_ops;

extern const wm_engine_ops wm_engine_cpu, wm_engine_cuda;
