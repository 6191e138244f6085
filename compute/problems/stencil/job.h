/* A rule while it runs: its grids, and what it has reported so far. */
#pragma once

#include "compute/grid/halo.h"
#include "compute/grid/pass.h"
#include "compute/problems/stencil/stencil.h"
#include "compute/run/checkpoint.h"

/* Chosen steps keep so many slopes of each field, and are taken to need so many in all. */
enum { WM_KEPT_SLOPES = 6, WM_EXPECTED_SLOPES = 1000 };

typedef struct {
    wm_run *run;
    const wm_strip *strip; /* NULL for a whole grid */
    const wm_stencil_input *in;
    const wm_rule *rule;
    wm_stencil_plan plan;
    size_t grid_bytes, halo_bytes; /* of the own cells of one grid, and of the halo on each side of them */

    /* Where the run computes. A field is in one of its two buffers, or until it first moves, may be in the input. */
    void *grids[WM_MOST_GRIDS];
    void *buffers[WM_MOST_GRIDS][2];
    int spare; /* which of the two is free */

    int64_t step, moments_done;
    double time;
    double scalars[WM_MOST_SCALARS];
    double *room, *uniforms; /* for formulas of scalars */

    wm_engine *reports;
    char *frames[WM_MOST_GRIDS]; /* on the host, for each output */
    int64_t *step_column;
    double *table; /* the other columns, one after another */

    wm_halo halo; /* the rows that a trade renews, which are none for a whole grid */
    wm_halo_room halo_room;
} wm_stencil_job;

/* job.c */
wm_status wm_stencil_open_engine(wm_stencil_job *job, wm_engine *engine, const wm_rule_program *program, int most_depth,
                                 double steps, wm_error *err);

/* Takes `depth` steps from the job's step and this time. `results` is a grid for each that the program stores, or NULL
 * for its targets. `fields` stands in for the job's own, and may be NULL. */
typedef struct {
    double time;
    int depth;
    void *const *fields, *const *results;
} wm_stencil_pass;

wm_status wm_stencil_take(wm_stencil_job *job, wm_engine *engine, const wm_rule_program *program, wm_stencil_pass pass,
                          wm_error *err);

/* Fails with WM_DIVERGED if a result of the engine's passes so far was not finite. */
wm_status wm_stencil_check(wm_stencil_job *job, wm_engine *engine, const wm_rule_program *program, wm_error *err);
wm_status wm_stencil_fail(const wm_stencil_job *job, const char *name, int64_t step, wm_error *err);

/* The last pass's value of each of the program's totals, over the whole grid. */
wm_status wm_stencil_collect(wm_stencil_job *job, wm_engine *engine, double *totals, wm_error *err);

/* The buffers that the fields' next values go to, and the move there. */
void wm_stencil_spares(const wm_stencil_job *job, void **spares);
void wm_stencil_flip(wm_stencil_job *job);

/* The time after so many steps of `next` or `dt`, as the rule sees it. */
double wm_stencil_time_at(const wm_stencil_job *job, int64_t step);

/* What a checkpoint holds of any job, which is the context. */
wm_status wm_stencil_list_state(void *context, wm_state_pass *pass, wm_error *err);

/* report.c. Opens the results; reports the present state as the next moment; and hands the results over. */
wm_status wm_stencil_open_reports(wm_stencil_job *job, wm_error *err);
wm_status wm_stencil_report(wm_stencil_job *job, wm_error *err);
wm_status wm_stencil_give_results(wm_stencil_job *job, wm_stencil_output *out, wm_error *err);

/* fixed_steps.c and chosen_steps.c. Each goes on to the end, and reports every moment. */
wm_status wm_stencil_take_fixed_steps(wm_stencil_job *job, wm_error *err);
wm_status wm_stencil_take_chosen_steps(wm_stencil_job *job, wm_error *err);

/* pulse_search.c. Brings a step's `end` forward if need be. `engine` runs the rule's program for pulses, which finds
 * the fields that it reads moved ahead in their spare buffers. */
wm_status wm_stencil_stop_at_pulse(wm_stencil_job *job, wm_engine *engine, double *end, wm_error *err);

/* strips.c. What the strips do together. With a whole grid there is nothing to trade or to agree on. */
wm_status wm_stencil_renew_halos(wm_stencil_job *job, void *const *grids, int count, wm_error *err);
wm_status wm_stencil_agree_on_least(wm_stencil_job *job, unsigned long long *key, wm_error *err);

/* The halo that a strip needs for passes of so many steps, and for the programs that start and report its grids. */
wm_halo wm_stencil_halo(const wm_stencil_job *job, int depth);

/* Lowers the depth of a pass to the least of any strip's, and the job's halo to what that needs. */
wm_status wm_stencil_agree_on_depth(wm_stencil_job *job, int *depth, wm_error *err);

/* The sum of every strip's partial totals in order, or the greatest of them. */
wm_status wm_stencil_total(wm_stencil_job *job, const double *partials, size_t count, bool is_greatest, double *total,
                           wm_error *err);
