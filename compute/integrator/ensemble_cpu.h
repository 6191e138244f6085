/* What the CPU's threads share during a slice. */
#pragma once

#include "compute/formula/code/cpu_code.h"
#include "compute/integrator/ensemble.h"

/* Sets that are between slices: each one's kept slots, side by side. Any thread may go on with any of them. */
typedef struct {
    double *slots;
    size_t count;
} wm_parked_sets;

typedef struct {
    wm_run *run;
    wm_ensemble *ensemble;
    wm_ensemble_size size;
    wm_cpu_code code;
    double *frames;
    wm_parked_sets waiting, left; /* by the last slice, and by this one, which counts atomically */
    size_t resumed;               /* of those waiting; atomic, and may pass their count */
    double until_s;

    /* Most jobs need only one of the two methods, so each is compiled when a lane first wants it. That lane's thread
     * adds its bit to the second of these, atomically, and ends its slice. */
    unsigned uncompiled, awaited;
} wm_ensemble_slice;

typedef struct {
    wm_task *work;       /* takes a wm_ensemble_slice, and uses the frames of its index */
    wm_callee *routines; /* takes the plan */
} wm_lane_runner;

WM_SIMD_DECLARE(wm_lane_runner, wm_lane_runner_ops);
