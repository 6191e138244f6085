/* The head of the distribution: its short end, on a coarse grid. With `k_off`, the number and the mass of the filaments
 * depend on one more quantity, the speed at which the shortest ones dissolve, and the head exists to give that speed.
 *
 * The lengths are cut into bins that widen geometrically; see bin.h. The projection conserves number and mass, and is
 * stable at any width. The first bins have as many lengths as coefficients, so there it is the master equation itself.
 *
 * The head ends where no filament could shrink back to nothing in the time that there is. Longer filaments affect it
 * only by breaking and joining, and for those their number is enough. */
#pragma once

#include "compute/problems/aggregation/bin.h"
#include "compute/problems/aggregation/control.h"

enum { WM_MOST_BINS = 96 };

/* Joining is bracketed and not followed, since its gains would take a convolution. */
typedef enum {
    WM_JOINED_ARE_LOST, /* both filaments leave the head for good, so too few dissolve */
    WM_LONGER_STAYS     /* a filament stays as it was unless it joins one of a higher bin, so too many dissolve */
} wm_joining_bound;

/* A bin's part of a step's linear system, once the bins above it are eliminated. */
typedef struct {
    wm_bin_matrix inverse;
    wm_bin_sums per_previous, per_shorter; /* its solution for a unit of the length just below, and of all below */
} wm_bin_factors;

typedef struct {
    int count;
    wm_bin bins[WM_MOST_BINS];
    int nucleus_bin;     /* which holds the length of a secondary nucleus */
    wm_bin_sums nucleus; /* the sums of one */
    wm_joining_bound joining;
    wm_bin_sums state[WM_MOST_BINS];

    /* Of the step that is being tried. */
    wm_bin_factors factors[WM_MOST_BINS];
    wm_bin_sums stages[WM_MOST_STAGES][WM_MOST_BINS];
    wm_bin_sums per_number[WM_MOST_BINS], per_monomer[WM_MOST_BINS]; /* how a stage changes with those of its own */
} wm_head;

/* Lays out bins, each about `widening` times as wide as its first length, and fills them from the job's start. Returns
 * false if that takes too many. */
bool wm_head_begin(wm_head *head, const wm_sweep *job, const wm_kinetics *k, double widening, wm_joining_bound joining);

/* The rest is the head's part in a Rosenbrock step, for a control whose stage is planned. */

/* Factors the step's matrix. Returns how a stage's speed of dissolving changes with its number and its monomer. */
wm_moments wm_head_factor(wm_head *head, const wm_control *c);

/* Solves a stage as if its number and monomer were 0, and returns its speed of dissolving. */
double wm_head_start_stage(wm_head *head, const wm_control *c, int stage);

/* Once the control has the stage's number and monomer. */
void wm_head_finish_stage(wm_head *head, const wm_control *c, int stage);

/* Once the step stands. */
void wm_head_commit(wm_head *head, const wm_control *c);
