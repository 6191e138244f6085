/* An expression of time as programs for the host: one for its value, and one that probes a whole interval of time. */
#pragma once

#include "compute/formula/subgraph.h"

typedef struct {
    const wm_dag_node *nodes;
    const uint32_t *results;
    uint32_t count; /* of nodes, and so of the doubles of room that running it takes */
} wm_time_program;

/* What is known of the expression over an interval. A bound that is NaN means that nothing is. */
typedef struct {
    double first, last; /* its values at the two ends */
    double low, high;
    double least_slope, greatest_slope;
    bool may_jump;          /* if not, it is surely continuous */
    bool has_jumped;        /* a condition, a floor or the like differs between the ends, and so does the value */
    bool condition_differs; /* one differs between the ends, whether or not that shows in the value */
} wm_time_probe;

/* The programs live in `arena`. The time must be the graph's only input. */
wm_status wm_time_value_compile(wm_time_program *program, const wm_dag *dag, wm_expr value, wm_arena *arena,
                                wm_error *err);
wm_status wm_time_probe_compile(wm_time_program *program, const wm_dag *dag, wm_expr value, wm_arena *arena,
                                wm_error *err);

double wm_time_value_at(const wm_time_program *program, double time, double *room);
wm_time_probe wm_time_probe_over(const wm_time_program *program, double from, double to, double *room);
