/* What the programs are built from: the parts of a system that they paste, its Jacobian, and where it jumps. */
#pragma once

#include "compute/formula/time/watch.h"
#include "compute/integrator/sparse.h"
#include "compute/integrator/system.h"

/* Within a step, a state is origin + θ (change + (1 - θ) (bend[0] + θ (bend[1] + θ bend[2]))), for θ from 0 to 1. */
typedef struct {
    wm_expr origin, change, bend[3];
} wm_ode_interpolant;

enum { WM_INTERPOLANT_TERMS = 5 };

typedef struct {
    const wm_ode_system *system;
    uint32_t input_count; /* the system's, then a step's start and span, then an interpolant for each state */

    /* The slope of each state, and then a number that changes whenever a condition on the states in them does. */
    wm_subgraph slopes;
    bool has_state_switches;
    wm_subgraph sizes; /* of the slopes, if nothing in them cancelled */
    bool is_driven;    /* they vary smoothly with the time itself */

    /* Whether a step may miss part of a slope, and if so how much; see corners.h. */
    bool may_hide;
    wm_subgraph hidden;

    wm_watch time_switches, state_triggers;

    /* The Jacobian's entries, in the order of `places`, and then the slopes' derivatives in time. It has columns only
     * for the model's own states. Each unknown's sensitivities have the same square block as those, so one LU serves
     * all. */
    bool has_jacobian;
    wm_subgraph jacobian;
    const wm_matrix_place *places;
    uint32_t place_count;
    wm_lu_plan lu;
    double algebra_operations; /* in one implicit step */

    bool is_large; /* a step calls the slopes and the linear algebra, which would be too long to repeat within it */
} wm_ode_analysis;

/* `has_jacobian` is false if none is wanted, or if it would be too large. */
wm_status wm_ode_analyse(wm_ode_analysis *analysis, const wm_ode_system *system, bool wants_jacobian, wm_poller *poller,
                         wm_arena *arena, wm_error *err);

wm_expr wm_ode_interpolate(wm_dag *dag, const wm_ode_interpolant *curve, wm_expr theta);

/* Gives the inputs that `state_triggers` has beyond the system's their values. */
void wm_ode_bind_step(const wm_ode_system *system, wm_expr *inputs, wm_expr before, wm_expr span,
                      const wm_ode_interpolant *curves);
