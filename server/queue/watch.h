/* Waiting for a job without holding a thread. The caller starts a watch, and then asks again and again what is next,
 * until the watch is over. It need not know why: the watch sees to it that a new job is stored before its id is told,
 * that two requests with one key get one job, and that the row is fresh at the end. */
#pragma once

#include "server/queue/queue.h"

#include <sys/queue.h>

typedef enum {
    WM_WATCH_POLL,       /* until the job ends, the time is up, the client leaves or the server stops */
    WM_WATCH_SUBMISSION, /* the same; and then, unless it has ended, until it would survive a power cut */
    WM_WATCH_STOP,       /* until it ends; it fails if the time is up first */
} wm_watch_purpose;

typedef enum {
    WM_WATCH_OVER,  /* the job's row is ready to be told */
    WM_WATCH_SLEEP, /* call wm_watch_sleep */
    WM_WATCH_READ,  /* call wm_watch_work, on a thread that may wait for a row from the store */
    WM_WATCH_SYNC,  /* the same, on one that may wait while the job's input goes to the disk */
} wm_watch_step;

/* The caller zeroes it and sets the first group of members. */
typedef struct wm_watch {
    wm_queue *queue;
    wm_job_ref *job;
    wm_arena *arena; /* for the texts of a row that is read again */
    wm_watch_purpose purpose;
    double deadline_s;
    const _Atomic bool *client_gone;
    void (*wake)(void *context); /* ends a sleep. It is called from any thread, with no lock held, and must be quick */
    void *context;

    enum wm_watch_phase {
        WM_PHASE_AWAIT_END,
        WM_PHASE_JOIN_KEY_HOLDER,
        WM_PHASE_SYNC_INPUT,
        WM_PHASE_AWAIT_DURABLE,
        WM_PHASE_READ_AGAIN,
        WM_PHASE_DONE,
    } phase;
    bool has_slept; /* in this phase */
    double durable_by_s;
    LIST_ENTRY(wm_watch) of_job, of_all;
} wm_watch;

wm_status wm_watch_next(wm_watch *watch, wm_watch_step *step, wm_error *err);
wm_status wm_watch_work(wm_watch *watch, wm_error *err);

/* Returns at once, and `wake` is called when the sleep is over, which may be before it returns. */
void wm_watch_sleep(wm_watch *watch);
