/* What a run is asked to do between two scans. Several tasks in one visit find its cells in cache. */
#pragma once

#include "compute/problems/aggregation/runs.h"
#include "compute/problems/aggregation/solve.h"

enum {
    WM_TASK_SOLVE = 1 << 0, /* the stage before the one that is planned */
    WM_TASK_MAP = 1 << 1,
    WM_TASK_FACTOR = 1 << 2,
    WM_TASK_EXPORT = 1 << 3,
    WM_TASK_IMPORT = 1 << 4,
    WM_TASK_STAGE = 1 << 5, /* the planned stage's rates, added to what was imported; and their first time down */
    WM_TASK_MEASURE = 1 << 6,
};

typedef struct {
    unsigned tasks; /* done in the order above */
    double *exported, least;
    const double *imported;
    wm_occupied_lengths known;
    int vector; /* that is imported to */
} wm_orders;

WM_DEVICE void wm_runs_stage(const wm_runs *runs, bool adds)
{
    const wm_control *c = runs->control;
    double *to = wm_runs_vector(runs, wm_control_vector(c, c->blend.count));
    const bool implicit = wm_control_is_implicit(c);

    /* A constant count keeps the weights and addresses in registers. */
    WM_UNROLL
    for (int count = 0; count < WM_MOST_STAGES; count++) {
        if (count == c->blend.count && implicit)
            wm_runs_rates(runs, count, true, &c->speeds, adds, to);
        else if (count == c->blend.count && count < WM_MOST_STAGES - 1)
            wm_runs_rates(runs, count, false, &c->speeds, adds, to);
    }
    if (implicit)
        wm_runs_reduce(runs, to, WM_OF_STAGE);
}

WM_DEVICE void wm_runs_perform(const wm_runs *runs, const wm_orders *orders)
{
    const wm_control *c = runs->control;
    if (orders->tasks & WM_TASK_SOLVE)
        wm_runs_solve(runs, c->blend.count - 1);
    if (orders->tasks & WM_TASK_MAP)
        wm_runs_map(runs);
    if (orders->tasks & WM_TASK_FACTOR) {
        wm_runs_factor(runs);
        wm_runs_reduce(runs, NULL, WM_PER_BETA);
        wm_runs_reduce(runs, NULL, WM_PER_TAU);
        wm_runs_rates(runs, 0, true, &c->slope, false, wm_runs_vector(runs, WM_BORDER));
        wm_runs_reduce(runs, wm_runs_vector(runs, WM_BORDER), WM_OF_BORDER);
    }
    if (orders->tasks & WM_TASK_EXPORT)
        wm_runs_export(runs, orders->least, orders->exported);
    if (orders->tasks & WM_TASK_IMPORT)
        wm_runs_import(runs, orders->imported, orders->known, wm_runs_vector(runs, orders->vector));
    if (orders->tasks & WM_TASK_STAGE)
        wm_runs_stage(runs, orders->tasks & WM_TASK_IMPORT);
    if ((orders->tasks & WM_TASK_MEASURE) && c->method == WM_RODAS5P)
        wm_runs_measure(runs, 8);
    else if ((orders->tasks & WM_TASK_MEASURE) && c->method == WM_DORMAND_PRINCE)
        wm_runs_measure(runs, 7);
    else if (orders->tasks & WM_TASK_MEASURE)
        wm_runs_measure(runs, 4);
}
