/* A user's rule, compiled into programs for the engine: those that start its grids, the one that steps its fields, and
 * those that compute what is reported. */
#pragma once

#include "compute/formula/schedule.h"
#include "compute/formula/subgraph.h"
#include "compute/grid/engine/engine.h"

typedef struct {
    wm_span text;
    wm_texts sent;    /* the names of `grids` */
    bool has_main;    /* `grid` was sent */
    wm_texts outputs; /* none for the default */
    int rank;
    double spacing;
    double dt; /* 0 if steps are to be chosen */
    bool is_single;
} wm_rule_request;

typedef enum {
    WM_RULE_STILL,  /* no field evolves */
    WM_RULE_NEXT,   /* by `next` */
    WM_RULE_EULER,  /* by ' and dt */
    WM_RULE_CHOSEN, /* by ', in steps that are chosen to meet a tolerance. It is always computed in float64 */
} wm_rule_kind;

/* Numbers that are the same in every cell, and change as the rule runs. The rule's totals follow these. */
enum {
    WM_SCALAR_STEP,
    WM_SCALAR_TIME,
    WM_SCALAR_SINCE,        /* the start of a chosen step that is being tried */
    WM_SCALAR_UNTIL,        /* and its end */
    WM_SCALAR_AHEAD,        /* how long the fields were moved ahead for, in the search for pulses */
    WM_FIRST_SLIGHT_SCALAR, /* for each field, a change that is too slight for that search to stop at */
    WM_FIRST_TOTAL_SCALAR = WM_FIRST_SLIGHT_SCALAR + WM_MOST_GRIDS,
    WM_MOST_SCALARS = WM_FIRST_TOTAL_SCALAR + WM_MOST_GRIDS,
};

/* Formulas of the scalars alone. The host computes them, once for each step. */
typedef struct {
    wm_subgraph graph; /* in which a uniform is a scalar */
    bool is_single;
} wm_scalar_formulas;

/* `room` has a double for each of the graph's nodes. */
void wm_scalar_formulas_run(const wm_scalar_formulas *formulas, const double *scalars, double *room, double *values);

typedef struct {
    wm_cell_program cells;
    wm_scalar_formulas uniforms;
    const int *targets;       /* for each result: the grid that it goes to, or which of the rule's totals it is */
    const char *const *names; /* for each result, in messages */
} wm_rule_program;

/* Something that has memory for every cell: a field, a coefficient, or an output that is computed from those. */
typedef struct {
    const char *name;
    enum { WM_GRID_SENT, WM_GRID_SENT_AS_MAIN, WM_GRID_STARTED, WM_GRID_COMPUTED } origin;
} wm_rule_grid;

typedef struct {
    bool is_mean, is_negated; /* a least value is the negative of the greatest negative */
} wm_rule_total;

/* What the search for pulses finds of one term within a step. Each is the greatest over the cells. */
typedef struct {
    double hidden; /* how far the term may pass its values at the step's two ends */
    double size;   /* of those values */
    double change; /* from one of them to the other */
} wm_pulse_totals;

enum {
    WM_PULSE_TOTALS = sizeof(wm_pulse_totals) / sizeof(double),
    WM_MOST_PULSE_TERMS = WM_MOST_GRIDS / WM_PULSE_TOTALS
};

typedef struct {
    wm_rule_kind kind;
    bool is_single;

    wm_rule_grid grids[WM_MOST_GRIDS]; /* the fields are first */
    int field_count, grid_count;

    const wm_rule_program *starts; /* in the order in which to run them */
    int start_count;

    /* Its results are the fields' next values; or for chosen steps, their slopes. */
    wm_rule_program step;

    /* For chosen steps. */
    wm_rule_program rounding;    /* for each field, the greatest of the terms that its slope is rounded against */
    const wm_schedule *schedule; /* of what the slopes use that depends on the time alone; may be NULL */
    wm_rule_program pulses; /* wm_pulse_totals for each term that depends on both the time and the cell; maybe none */
    bool has_switches;      /* a slope has jumps or kinks that cells meet at times of their own */

    /* The fields that `pulses` reads moved ahead. To it, they are the grids from `first_ahead_grid` on. */
    int ahead_fields[WM_MOST_GRIDS], ahead_count, first_ahead_grid;

    /* To be run in order, since one may use the totals of those before it. */
    const wm_rule_program *reports;
    int report_count;
    wm_rule_total totals[WM_MOST_GRIDS];

    int outputs[WM_MOST_GRIDS]; /* grids */
    int output_count;
    wm_texts column_names; /* of the table of totals, after the step and the time */
    wm_scalar_formulas columns;

    wm_texts unused;    /* grids that were sent, and that the rule does not name */
    const char *frozen; /* may be NULL: a grid whose = formula uses what changes, so that := may have been meant */
    size_t most_scalar_nodes;
} wm_rule;

/* The rule lives in `arena`. */
wm_status wm_rule_compile(wm_rule *rule, const wm_rule_request *request, wm_poller *poller, wm_arena *scratch,
                          wm_arena *arena, wm_error *err);
