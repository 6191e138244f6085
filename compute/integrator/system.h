/* A model as an initial value problem: the variables that a set has, and expressions of them. */
#pragma once

#include "compute/formula/model/resolve.h"

/* What a job asks of a model. */
typedef struct {
    wm_texts columns;                          /* the names that each set brings a starting value for */
    wm_texts outputs;                          /* with none, every state */
    const char *columns_field, *outputs_field; /* for refusals */
    int method;
    bool interpolates; /* there are samples before the end */
    uint32_t unknowns; /* how many of the first columns the outputs are to be differentiated by; see sensitivity.h */
} wm_ode_request;

typedef struct {
    uint32_t input;
    wm_expr start, slope;
    wm_expr size; /* for a concentration with an equation of its own, its compartment's; an event may change that */
    const char *name;
    uint32_t parent, unknown; /* for a sensitivity: the variable that is differentiated, and what by */
} wm_ode_variable;

typedef struct {
    uint32_t variable; /* or WM_NONE */
    wm_expr value;
} wm_ode_change;

/* Starting values are in terms of the columns and the draws, and all else is in terms of the variables. */
typedef struct {
    const wm_model *model;
    wm_dag *dag;
    uint32_t input_count;

    wm_ode_variable *variables; /* as the layout in frame.h orders them */
    uint32_t unscaled, model_states, states, variable_count;
    uint32_t unknowns; /* that it has sensitivities to */

    wm_expr *outputs, *drawn;
    uint32_t output_count; /* the names', and their sensitivities' */
    wm_texts output_names, drawn_names;
    uint32_t *column_inputs, column_count;
    const wm_draw *draws;
    uint32_t draw_count;

    wm_expr *triggers;      /* truths, one for each of the model's events */
    wm_ode_change *changes; /* 1 + `unknowns` for each of its assignments; those with no variable do nothing */
    uint32_t event_count, change_count;
} wm_ode_system;

/* Its names point into the model or the request. */
wm_status wm_ode_system_of(wm_ode_system *system, const wm_model *model, const wm_ode_request *request,
                           wm_poller *poller, wm_arena *arena, wm_error *err);
