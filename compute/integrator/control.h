/* Step size control, as expressions: how long an attempt is, and what becomes of it. */
#pragma once

#include "compute/integrator/builder.h"

/* Its arrays have an item for each state, and those of slopes have one more. */
typedef struct {
    int program;
    wm_expr time, length, end; /* `end` is the time afterwards, which a very short step does not change */
    wm_expr *start, *start_slopes;

    /* The method fills these in. */
    wm_expr *finish, *finish_slopes;
    wm_ode_interpolant *curves;
    wm_expr *errors;  /* not negative */
    wm_expr *allowed; /* the most that each may be, once the attempt is judged */
    wm_expr *damping; /* how long an error in a state's slope acts on it */

    /* Explicit: two points at the end's time and their slopes, as differences, whose ratio measures stiffness. */
    wm_expr *point_gaps, *slope_gaps;
    wm_expr fastest_rate; /* implicit: the largest entry on the Jacobian's diagonal */

    wm_expr has_switched; /* a condition on the states changed at some stage */
    wm_expr is_euler;     /* so Euler's step is taken in place of the method's */
    wm_expr *spreads;     /* the most that each slope has differed from its first */
} wm_ode_attempt;

wm_status wm_ode_attempt_begin(const wm_ode_builder *b, int program, wm_ode_attempt *attempt);

/* The slopes at a stage, after the share `theta` of the step. */
void wm_ode_attempt_evaluate(const wm_ode_builder *b, wm_ode_attempt *attempt, double theta, const wm_expr *states,
                             wm_expr *slopes);

/* Once each curve has its origin and its change: computes the end of the step, and the slopes there. */
void wm_ode_attempt_finish(const wm_ode_builder *b, wm_ode_attempt *attempt);

/* After that, completes a state's curve. */
void wm_ode_attempt_bend(const wm_ode_builder *b, wm_ode_attempt *attempt, int state, const wm_expr *bend);

/* Accepts or rejects it, chooses the next length, and writes the frame. */
wm_status wm_ode_attempt_end(const wm_ode_builder *b, const wm_ode_attempt *attempt);
