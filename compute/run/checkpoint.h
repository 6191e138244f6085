/* Checkpoints. A solver says what its state is, and where in its loop that state is complete. Whoever runs it decides
 * when to save.
 *
 * The state is all that the solver cannot cheaply work out again from its input. It is listed by one function, which is
 * called to measure it, to save it and to restore it. A restored solve must reach the same bits as one left alone, in
 * another process and on another machine with the same kind of device. So the state holds no pointers, and nothing
 * whose layout depends on threads, vector width or the model of GPU. */
#pragma once

#include "compute/run/run.h"

/* One call of a `list` function. A list may read `run` and `purpose`. */
typedef struct {
    wm_run *run;
    enum { WM_STATE_MEASURE, WM_STATE_SAVE, WM_STATE_RESTORE } purpose;

    size_t bytes;   /* listed so far */
    wm_span unread; /* of what is being restored */
    wm_checkpoint_sink *sink;
    void *sink_context;
    wm_status status;
    wm_error *err;
} wm_state_pass;

/* A stage within a longer solve names the state of the stage around it as `outer`. A checkpoint holds them all. */
typedef struct wm_state {
    wm_status (*list)(void *context, wm_state_pass *pass, wm_error *err);
    void *context;
    const struct wm_state *outer;
} wm_state;

/* For a list: bytes on the host, and bytes where the run computes. Each is copied at once, so on restoring, what comes
 * next may depend on it. After a failure they do nothing, and the pass fails whatever the list returns. */
void wm_state_host(wm_state_pass *pass, void *data, size_t bytes);
void wm_state_memory(wm_state_pass *pass, void *data, size_t bytes);
#define WM_STATE_VALUE(pass, value) wm_state_host(pass, &(value), sizeof(value))

/* Whether the run was given a checkpoint of which some stage has yet to be restored. */
static inline bool wm_run_is_resuming(const wm_run *run)
{
    return run->saved.size > 0;
}

/* For wm_problem_solve, before the solver starts: checks the kind of device, and takes up the saved progress. */
wm_status wm_run_open_checkpoint(wm_run *run, wm_error *err);

/* Restores the checkpoint's next stage, outermost first; with none left it does nothing. After restoring a stage, a
 * solver must go straight to the inner one that was in progress, if any was. */
wm_status wm_run_restore(wm_run *run, const wm_state *state, wm_error *err);

/* As wm_run_report, at a point where the state is complete. With a NULL state it only reports. */
wm_status wm_run_checkpoint(wm_run *run, const wm_state *state, wm_progress progress, wm_error *err);

/* The owner's side: a state that can be written out, for as long as its `save` hook lasts. */
struct wm_checkpoint {
    wm_run *run;
    const wm_state *state;
    size_t bytes;
};

wm_status wm_checkpoint_write(const wm_checkpoint *checkpoint, wm_checkpoint_sink *sink, void *context, wm_error *err);
