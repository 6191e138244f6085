/* Integrating many sets of one plan, each in a lane of its own and with its own steps. */
#pragma once

#include "compute/integrator/plan.h"
#include "compute/run/checkpoint.h"

/* The caller fills in the first three, but for the job's counters, failures and draw keys. */
typedef struct wm_ensemble {
    const wm_ode_plan *plan;
    wm_ode_job job;
    uint64_t seed;

    wm_ode_counters counters;              /* as they were after the last slice */
    size_t earliest_set;                   /* none before this is still to be finished */
    double begun_share;                    /* the sum over the sets under way of how far each has come, from 0 to 1 */
    double finished_before, expected_sets; /* before the last rewind, and in all: they say whether compiling pays */
    const double *pool;                    /* the code's, on the host, with the uniforms filled in */
    const struct wm_ensemble_ops *ops;
    void *device; /* what the ops keep */
} wm_ensemble;

/* `most_sets` is the most that will be integrated between two calls of wm_ensemble_begin_batch. */
wm_status wm_ensemble_open(wm_run *run, wm_ensemble *ensemble, size_t most_sets, wm_error *err);

/* Makes the next sets, up to `end_set`, the ones to integrate. The last ones must be done. */
void wm_ensemble_begin_batch(wm_ensemble *ensemble, size_t end_set);

/* Begins again with `sets` sets, whose columns and schedules are new. The last ones must be done. About `later_sets`
 * will follow these. */
wm_status wm_ensemble_rewind(wm_run *run, wm_ensemble *ensemble, size_t sets, double later_sets, wm_error *err);

/* Whether they are done. If the job stops at a failure, that is when no earlier set than one that failed is left. */
bool wm_ensemble_is_done(const wm_ensemble *ensemble);

/* Works for one slice. */
wm_status wm_ensemble_advance(wm_run *run, wm_ensemble *ensemble, wm_error *err);

/* For a checkpoint: the sets under way, the counters and the failures, but not the outputs. */
void wm_ensemble_list_state(wm_ensemble *ensemble, wm_state_pass *pass);

/* Adds what integrating takes, beside the inputs and outputs. */
void wm_ensemble_add_cost(const wm_ode_plan *plan, double sets, double most_sets, double samples, wm_cost *cost);

/* The least time to estimate for a whole job. The number of steps is not known beforehand, so no job may look short
 * enough to skip the queue. */
#define WM_ENSEMBLE_LEAST_CPU_S 2e-3

/* In words, as in "cannot go on at time 1.25, where x grows without bound". */
void wm_ode_describe_failure(const wm_ode_plan *plan, wm_ode_failure failure, char *text, size_t room);

/* Whether it has too many states for a generated kernel to hold its frame in registers. */
bool wm_ensemble_spills(const wm_ode_plan *plan);

/* About how long NVRTC takes over its kernel. */
double wm_ensemble_compiling_s(const wm_ode_plan *plan);

/* A device's `advance` calls this for each set that it leaves under way. */
void wm_ensemble_note_set(wm_ensemble *ensemble, double set, double time);

/* What each device supplies. */
typedef struct wm_ensemble_ops {
    wm_status (*open)(wm_run *run, wm_ensemble *ensemble, size_t most_sets, wm_error *err);
    wm_status (*advance)(wm_run *run, wm_ensemble *ensemble, wm_error *err);
    void (*list_state)(wm_ensemble *ensemble, wm_state_pass *pass);
} wm_ensemble_ops;

extern const wm_ensemble_ops wm_ensemble_cpu, wm_ensemble_cuda;

/* How many lanes a device has for a job. They depend on nothing else, so neither does a checkpoint's layout. */
typedef struct {
    size_t cpu_frames_each, cpu_threads; /* each frame has WM_FRAME_LANES */
    size_t gpu_lanes;                    /* that hold a set between launches */
    size_t gpu_frames;                   /* whole ones, for the interpreter */
    size_t gpu_frame_slots;              /* room for those, or for a generated kernel's */
} wm_ensemble_size;

enum { WM_ENSEMBLE_BLOCK = 64 }; /* GPU threads */

wm_ensemble_size wm_ensemble_size_of(const wm_ode_plan *plan, size_t most_sets);
