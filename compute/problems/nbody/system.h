/* Bodies in the user's units, moved by kick-drift-kick leapfrog on either device. */
#pragma once

#include "compute/problems/nbody/bodies.h"

/* Arrays are on the host, with a row of `axes` for each body. Masses and velocities may be NULL. */
typedef struct {
    int count, axes;
    const double *positions, *masses, *velocities;
    double g, softening, theta, dt;
    int64_t steps; /* of the whole job */
    bool by_tree;
} wm_system_start;

/* Sums of m v^2, in the caller's units, and of m times the depth, in the scaled ones. */
typedef struct {
    double kinetic, depth;
} wm_twice_energy;

typedef struct {
    const wm_system_start *start;
    wm_run *run;
    const wm_gravity_ops *ops;
    void *work;
    wm_bodies host, there; /* the same on the CPU */
    double length, mass;   /* the units */
    wm_pacer pacer;
    bool uses_tree;
    wm_state state;
    double step_share;         /* of the job's progress */
    int64_t step;              /* the field is that after so many steps; -1 before the first */
    bool evaluating;           /* the next field is being filled, so the bodies have drifted to it */
    wm_twice_energy *energies; /* of fixed runs of bodies, so that threads do not change their sum */
} wm_system;

/* The system is a stage within `outer`, which must have been restored already. It must not move once it is open. */
wm_status wm_system_open(wm_run *run, wm_system *s, const wm_system_start *start, const wm_state *outer, wm_error *err);

/* Goes on until it has taken so many steps in all, and has their field. */
wm_status wm_system_advance(wm_system *s, int64_t until, wm_error *err);

/* Where to write the state. Any may be NULL. */
typedef struct {
    double *positions, *velocities, *accelerations, *potential;
    double kinetic_energy, potential_energy; /* written always */
} wm_system_state;

wm_status wm_system_read(wm_system *s, wm_system_state *state, wm_error *err);

/* For each body, beside a tree. */
enum { WM_SYSTEM_BYTES = (2 * WM_AXES + 1 + WM_FIELD_PARTS) * sizeof(double) };
