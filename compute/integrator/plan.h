/* A model compiled for a request, on no device in particular. Many threads may read it at once. */
#pragma once

#include "compute/formula/code/code.h"
#include "compute/integrator/frame.h"
#include "compute/integrator/sparse.h"
#include "compute/integrator/system.h"

typedef struct {
    wm_ode_layout layout;
    wm_code *code;
    bool has_sensitivities; /* though they were asked for, it may not: see sensitivity.h */
    bool is_large;          /* its steps make calls */
    wm_lu_pattern lu;       /* for those calls */
    const uint64_t *draw_keys;
    wm_texts variable_names, output_names, drawn_names;
    char time_unit[WM_TIME_UNIT_BYTES]; /* the model's */
    double step_operations;             /* about how many an attempt takes, by the dearer method */
} wm_ode_plan;

/* The plan is in `arena`, and points into neither the model, the request nor `scratch`. */
wm_status wm_ode_plan_of(wm_ode_plan *plan, const wm_model *model, const wm_ode_request *request, wm_poller *poller,
                         wm_arena *scratch, wm_arena *arena, wm_error *err);
