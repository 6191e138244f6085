/* Rosenbrock steps for the number and the mass of the filaments, without their whole distribution. All on the host. */
#pragma once

#include "compute/problems/aggregation/head.h"

/* Between calls, the control holds a step that stands. The start counts as one, of size 0. */
typedef struct {
    const wm_sweep *job;
    wm_control control;
    wm_head *head; /* NULL if the set has no `k_off` */
    int attempts_left;
    double growth; /* the most monomers that a filament can have gained on average, net of those lost */
} wm_moment_steps;

/* Whether no filament can come near N, if each gains a net `growth` monomers on average within the time `t`. */
bool wm_moments_are_clear_of_n(const wm_kinetics *k, int longest, double growth, double t);

/* Each returns false if the moments cannot be followed: they overflow, use up the attempts, or N may be in reach. */
bool wm_moment_steps_begin(wm_moment_steps *s, const wm_sweep *job, const wm_set *set, wm_head *head, int attempts);

/* Writes the samples of the step that stands, and takes another, no longer than `longest`. After the last it writes
 * the half time and the truncation instead, and the control's phase is WM_FINISHED. */
bool wm_moment_steps_advance(wm_moment_steps *s, double longest);
