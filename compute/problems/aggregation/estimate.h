/* What a sweep takes of memory and time. `check` estimates by this, and an unbounded sweep reserves by it as it grows.
 */
#pragma once

#include "compute/problems/aggregation/sweep.h"

/* All of a request that its memory depends on, but for the lengths. */
typedef struct {
    int64_t sets;
    int64_t open_sets; /* whose moments are not expected to close, so that even their curves may need every length */
    int samples, kept; /* times, and those with a whole distribution */
    int given;         /* lengths of the start */
    bool has_history;  /* so `final` is a copy of its last row */
    bool joins, unbounded;
    int least_lengths; /* of a distribution: N, if there is one */
    int reach;         /* the longest of the sets' guesses; N, if there is one */
} wm_outline;

/* How many sets may be in progress at once. */
int wm_sweep_slots(int64_t sets, int lengths, bool joins);

/* The rows of distributions that each set has: those that are kept, or one to be parked in, or none. */
int wm_sweep_rows(const wm_outline *outline, int lengths);

/* Fills in the cost's bytes, with room for `lengths` and so many sets in progress; and what `keep: none` would take. */
void wm_sweep_memory(const wm_outline *outline, int lengths, int slots, wm_cost *cost);

/* The room that an unbounded sweep is expected to need in the end. */
int wm_sweep_guessed_lengths(const wm_outline *outline);

/* The lengths that a job has room for when it starts. */
int wm_sweep_first_lengths(const wm_outline *outline);

/* Before a job exists. */
typedef struct {
    wm_outline outline;
    double all_s, longest_s; /* on one thread: for all the sets that are integrated in full, and for the slowest */
    double moments_s;        /* for the others, which the host solves whichever the device */
} wm_estimate;

/* `job` needs its method, its samples, `first_kept`, and its start described. Begin, add each set, and finish. */
wm_estimate wm_estimate_begin(const wm_sweep *job, int given, bool has_history);
void wm_estimate_add_set(wm_estimate *estimate, const wm_sweep *job, const wm_set *set, double t_end);
void wm_estimate_finish(const wm_estimate *estimate, wm_cost *cost);
