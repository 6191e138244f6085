/* Runs rounds of annealing on the run's device, and owns their memory. */
#pragma once

#include "compute/problems/vrp/search/groups.h"

typedef struct {
    const wm_vrp_instance *instance;
    const wm_vrp_ops *ops;
    wm_groups groups;
    int32_t *urgency; /* on the host, for each row */
    wm_vrp_round round;
} wm_rounds;

wm_status wm_rounds_open(wm_run *run, const wm_vrp_instance *instance, wm_rounds *rounds, wm_error *err);

/* Anneals the solution for about so many trials, or builds on it. It uses no more than `most_vehicles`. */
wm_status wm_rounds_anneal(wm_run *run, wm_rounds *rounds, wm_annealing annealing, double trials, int most_vehicles,
                           wm_solution *solution, wm_error *err);

/* About what a trial takes one thread, for a day that `uses` these features. */
double wm_trial_s(unsigned uses);

/* Adds the bytes that wm_rounds_open takes. */
void wm_rounds_add_bytes(const wm_day *day, wm_cost *cost);
