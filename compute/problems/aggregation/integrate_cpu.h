/* Between the CPU's scheduling of sets and its vector code. */
#pragma once

#include "compute/problems/aggregation/integrator.h"

/* The CPU threads that integrate one set. */
typedef struct {
    const wm_sweep *job;
    const wm_slot_layout *space;
    double *memory;
    wm_control *control;
    const wm_run *run;
    bool alone; /* it may use more threads than the one that calls it */
} wm_team;

typedef struct {
    /* Works until the set is no longer busy, or the clock reaches `until_s`. Returns whether it is still busy. */
    bool (*work)(wm_team *team, double until_s);
} wm_team_code;

WM_SIMD_DECLARE(wm_team_code, wm_team_cpu);
