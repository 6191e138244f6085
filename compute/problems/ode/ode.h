/* What the files of `ode` share. */
#pragma once

#include "compute/integrator/plan.h"
#include "compute/run/problem.h"

enum { WM_ODE_KEEP_ALL, WM_ODE_KEEP_FINAL, WM_ODE_KEEP_SUMMARY };
enum { WM_ODE_MOST_SWEPT_VALUES = 1 << 20 };
enum { WM_ODE_FAIL, WM_ODE_SKIP };

typedef struct {
    wm_value model, parameters, sets, seed, t_start, t_end, samples, times, outputs, keep, tolerance, method,
        on_failure;
    wm_value times_header; /* if it states a unit */

    wm_value columns;  /* the names of those of `parameters` that hold numbers */
    wm_value compiled; /* a wm_ode_product */
} wm_ode_input;

typedef struct {
    wm_ode_plan plan;
    wm_texts columns;          /* those that the plan reads: all but a column of numbers that only labels the sets */
    wm_texts label_like_names; /* the model's names that are spelled as such a column's header is */
} wm_ode_product;

typedef struct {
    wm_value times, names, values, final, series, mean, quantiles, drawn, kept, steps;
    wm_value set_names; /* for the legend, if there are few enough sets to draw a line for each */

    /* For pictures too: the numbers of `parameters`, as columns by sets, if they are at most WM_ODE_MOST_SWEPT_VALUES.
     */
    wm_value swept_names, swept;
    wm_value times_header, time_unit; /* the input's and the model's, for the axis */
} wm_ode_output;

/* How many sets are integrated before their values are summarised. */
size_t wm_ode_batch_of(const wm_ode_input *in);

wm_status wm_ode_solve(wm_run *run, const void *input, void *output, wm_error *err);

/* After the sets have been integrated: leaves out those that failed, if `failures` is not NULL, and adds the tables.
 * `drawn` is an array of drawn values by sets, or absent. */
wm_status wm_ode_finish_outputs(wm_run *run, const wm_ode_input *in, const wm_ode_failure *failures,
                                const wm_value *drawn, wm_ode_output *out, wm_error *err);

/* In words, as in "set 3 cannot go on at time 1.25, where x grows without bound". */
void wm_ode_describe_set(const wm_ode_input *in, size_t set, wm_ode_failure failure, char *text, size_t room);

wm_status wm_ode_picture(const void *output, const char *name, wm_picture *picture, wm_arena *arena, wm_error *err);
