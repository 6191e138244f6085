/* What a problem is. Each lives in compute/problems/<name>/ and has one line in compute/problems/registry.h. */
#pragma once

#include "compute/core/cost.h"
#include "compute/core/field.h"
#include "compute/core/picture.h"
#include "compute/run/prepare.h"
#include "compute/run/run.h"

typedef struct {
    const char *name;
    const char *summary;
    const char *example; /* a request body that runs in milliseconds */

    /* Optional. If the example's result has arrays in groups, their names, such as "grids.v"; NULL ends the list. The
     * schema lists them under `properties`, beside the pattern that matches any member. */
    const char *const *example_members;

    const wm_field *inputs, *outputs;

    /* Optional. Renames, splits or adds readings before the field table sees them, and turns tables into arrays. */
    wm_status (*adopt)(wm_readings *readings, wm_arena *arena, wm_error *err);

    /* Optional. Parses or compiles the WM_SOURCE inputs. `check` and `solve` find its product in the input of kind
     * WM_PRODUCT, which must be WM_HIDDEN. `check` must not change the sources. A request for a problem that has this
     * is never decoded on an event loop. */
    wm_prepare *prepare;

    /* Checks what the table cannot say, fills defaults that depend on other fields, and estimates the cost. It runs
     * again on the stored input, so it must accept its own changes. `scratch` counts towards the server's limit on
     * memory and is freed on return, so the input must not point into it. */
    wm_status (*check)(void *input, wm_cost *cost, wm_arena *scratch, wm_error *err);

    /* The driver, shared by both devices. It must not write to the input's arrays. Outputs start absent. */
    wm_status (*solve)(wm_run *run, const void *input, void *output, wm_error *err);

    /* Optional. Improves on the plain picture of the output array `name`, which it is given: a map if the array has
     * rows and columns, and else a line. A 4-D array is given whole, and has no picture unless this makes one. For a
     * table marked WM_PICTURED it is given a blank picture. A result stored by an earlier release may lack newer
     * outputs. */
    wm_status (*picture)(const void *output, const char *name, wm_picture *picture, wm_arena *arena, wm_error *err);

    /* Optional. Whether the WM_PICTURED or WM_SUMMARY of a table's field holds for this table of a result, to judge by
     * its rows and width. Its cells may not be read. */
    bool (*table_is)(const wm_table *table, unsigned flag);
} wm_problem;

/* Every problem, in order of name; NULL ends the list. */
extern const wm_problem *const wm_problems[];
const wm_problem *wm_problem_find(const char *name);

/* Readings to a checked input, with its cost. Fails with WM_CANCELLED if `prepare` is interrupted. */
wm_status wm_problem_accept(const wm_problem *problem, wm_readings *readings, wm_record *input, wm_cost *cost,
                            wm_interrupt interrupt, wm_arena *arena, wm_error *err);

/* A checked input to its result, which lives in the run's arena and holds no NaN or infinity. */
wm_status wm_problem_solve(const wm_problem *problem, wm_run *run, const wm_record *input, wm_record *result,
                           wm_error *err);

/* Whether a table of a result is WM_PICTURED, or a WM_SUMMARY. The problem may be NULL. */
bool wm_problem_table_is(const wm_problem *problem, const struct wm_entry *table, unsigned flag);

/* Describes the picture of `name`, which must be an array of the result, or a table of it that is WM_PICTURED. */
wm_status wm_problem_picture(const wm_problem *problem, const wm_record *result, const char *name, wm_picture *picture,
                             wm_arena *arena, wm_error *err);
