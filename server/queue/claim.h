/* The queue as the workers see it. A slot is a place where one job runs at a time: a CUDA stream, a CPU thread, or the
 * thread for tiny jobs. Its worker claims a job, runs it, and finishes it. No function here needs a lock. */
#pragma once

#include "server/queue/queue.h"

typedef struct wm_slot wm_slot;

/* By index, until NULL. A node that only serves the API has none. */
wm_slot *wm_queue_slot(wm_queue *queue, int index);
const char *wm_slot_thread_name(const wm_slot *slot);

/* All that it points to lasts until the job is finished. */
typedef struct {
    wm_row row;
    const wm_problem *problem;
    const char *input_contents; /* NULL unless they are in memory */
    wm_stream *stream;          /* NULL on the CPU */
    const _Atomic int *stop;    /* a wm_status; once it is not WM_OK, the worker should give up */
} wm_claim;

/* Waits for a job. False once the queue is draining. */
bool wm_slot_claim(wm_slot *slot, wm_claim *claim);

/* For the run of the slot's job, with the slot as their owner. */
extern const wm_run_hooks wm_slot_hooks;

/* Gives the run the checkpoint of the claim's row, if it has one. */
wm_status wm_slot_restore(wm_slot *slot, const wm_row *row, wm_run *run, wm_error *err);

/* For a job on a GPU. Making room has idle arrays give way to it; call that before it allocates. It also counts so many
 * bytes of resident arrays as the job's, and returns false if they do not fit. */
wm_gpu *wm_slot_gpu(wm_slot *slot);
bool wm_slot_make_room(wm_slot *slot, size_t resident_bytes);

/* Call before storing the result. It fails if a job that has grown would take the store past --max-disk. */
wm_status wm_slot_reserve_disk(wm_slot *slot, const wm_record *result, wm_error *err);

typedef struct {
    wm_status status;
    wm_error error; /* unless the status is WM_OK, or the job was told to stop */
    bool checkpoint_is_unusable;
    double run_s;
    wm_blob result;
    char *result_contents; /* of a small one */
} wm_outcome;

/* Ends the job, or puts it back if the failure was not its own. It takes over the result. Free the run's memory first.
 */
void wm_slot_finish(wm_slot *slot, wm_outcome *outcome);
