/* The input and the output of `fit`, as its tables of fields describe them, and the product of its model. */
#pragma once

#include "compute/integrator/plan.h"
#include "compute/run/problem.h"

typedef struct {
    wm_value model, data, curves, observe, unknowns, starts, seed, t_start;

    /* The model is compiled for the names in the tables, and not for their numbers, so those are sources of their own.
     */
    wm_value
        headers; /* of the columns that name things in the model: those of `curves` for a plate, and else of `data` */
    wm_value unknown_names;
    wm_value lines;    /* int64: for each row of `data`, its number in messages */
    wm_value compiled; /* a wm_fit_product */

    wm_value column_labels; /* from the reader of `data`: names of columns, each followed by its label for a picture */
} wm_fit_input;

/* The plan's columns are the unknowns in their table's order, then the conditions. Its outputs are what is observed. */
typedef struct {
    wm_ode_plan plan;
    wm_texts conditions;
    const char *const *deviations; /* for each output, the header of its standard deviations, or NULL */
    const double *own_values;      /* for each unknown, the model's, or NaN if it has none of its own */
} wm_fit_product;

typedef struct {
    wm_value estimates, rss, points, fitted, smooth, correlation, starts_agreeing;
    wm_value legend; /* for the picture of a few wells: each one's name and conditions */

    wm_value column_labels, time_unit; /* the input's and the model's, for the axes */
} wm_fit_output;

wm_prepare wm_fit_compile;

wm_status wm_fit_picture(const void *output, const char *name, wm_picture *picture, wm_arena *arena, wm_error *err);
