/* Bodies in the user's units, moved by kick-drift-kick leapfrog on either device. */
#pragma once

#include "compute/problems/nbody/bodies.h"

/* Arrays are on the host, with a row of `axes` for each body. Masses and velocities may be NULL. */
typedef struct {
    int count, axes;
    const double *positions, *masses, *velocities;
    double g, softening, theta, dt;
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
    bool uses_tree, has_moved;
    wm_twice_energy *energies; /* of fixed runs of bodies, so that threads do not change their sum */
} wm_system;

/* It starts with the field evaluated. That, or each call to advance, takes the job's progress from `from` to `to`. */
wm_status wm_system_open(wm_run *run, wm_system *s, const wm_system_start *start, double to, wm_error *err);
wm_status wm_system_advance(wm_system *s, int64_t steps, double from, double to, wm_error *err);

/* Where to write the state. Any may be NULL. */
typedef struct {
    double *positions, *velocities, *accelerations, *potential;
    double kinetic_energy, potential_energy; /* written always */
} wm_system_state;

wm_status wm_system_read(wm_system *s, wm_system_state *state, wm_error *err);

/* For each body, beside a tree. */
enum { WM_SYSTEM_BYTES = (2 * WM_AXES + 1 + WM_FIELD_PARTS) * sizeof(double) };
