/* What each device supplies, to integrate a sweep. */
#pragma once

#include "compute/problems/aggregation/control.h"
#include "compute/run/checkpoint.h"

typedef struct {
    wm_status (*open)(wm_run *run, const wm_sweep *job, void **work, wm_error *err);

    /* One slice. `shown` becomes a copy of one set's control. */
    wm_status (*advance)(wm_run *run, void *work, wm_sweep_tally *tally, wm_control *shown, wm_error *err);

    /* For a checkpoint, between slices: the sets in progress, and all else that it keeps. */
    wm_status (*list)(void *work, wm_state_pass *pass, wm_error *err);
} wm_integrator;

/* Lists what a set in progress still needs of its slot's memory, given its control. */
void wm_integrator_list_set(wm_state_pass *pass, const wm_slot_layout *space, double *memory, const wm_control *c);

extern const wm_integrator wm_integrator_cpu, wm_integrator_cuda;
