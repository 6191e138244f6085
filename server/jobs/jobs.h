/* The jobs that have not ended: their queue, the workers that pull from it, and those who wait for them. Every function
 * may be called from any thread. Only those that say so can wait for the store. */
#pragma once

#include "api/documents.h"
#include "server/histogram.h"
#include "server/settings.h"
#include "server/store/store.h"

#include <sys/queue.h>

typedef struct wm_jobs wm_jobs;
typedef struct wm_job wm_job;

/* Opens the devices, takes up the store's unfinished jobs, and starts the workers. `address` is the host:port that the
 * server has bound. `ask_for_restart` is called, from any thread, when only a new process can use the GPUs. */
wm_status wm_jobs_open(wm_jobs **opened, const wm_settings *settings, wm_store *store, const char *address,
                       void (*ask_for_restart)(void), wm_error *err);

/* Whether other nodes share the store. Then only the store knows how a job stands. */
bool wm_jobs_shared(const wm_jobs *jobs);

/* Refuses new jobs, puts running ones back, and ends long polls. Then, once nobody holds a job, close. */
void wm_jobs_drain(wm_jobs *jobs);
void wm_jobs_close(wm_jobs *jobs);

/* Fails, saying why, unless jobs can be stored and run. */
wm_status wm_jobs_ready(wm_jobs *jobs, wm_error *err);

/* Describes, in `arena`, the devices that run jobs: this node's, or those of all the workers. */
wm_device_info *wm_jobs_devices(wm_jobs *jobs, bool of_all_nodes, size_t *count, wm_arena *arena, wm_error *err);

/* One problem's jobs that have ended since the server started. */
typedef struct {
    _Atomic uint64_t counts[WM_JOB_STATUSES];
    wm_histogram queued, run;
} wm_tally;

typedef struct {
    int queued;
    double lent_bytes;
    const wm_tally *tallies; /* in the order of wm_problems */
} wm_jobs_figures;

wm_jobs_figures wm_jobs_measure(wm_jobs *jobs);

/* Requests and running jobs share --max-memory. Borrowing fails if the bytes cannot be spared now; with `only_ask` it
 * takes none. */
wm_status wm_jobs_borrow(wm_jobs *jobs, double bytes, bool only_ask, wm_error *err);
void wm_jobs_repay(wm_jobs *jobs, double bytes);

typedef struct {
    const char *owner;
    const wm_problem *problem;
    const wm_record *input;
    wm_cost cost;
    const char *device; /* as the request named it */
    int priority;
    double timeout_s;
    const char *key; /* may be NULL */
    bool durable;
} wm_submission;

/* A job: the live one, which the holder must release, or else the stored row of one that has ended. */
typedef struct {
    wm_job *live;
    wm_row row;  /* of a live job, as of the last wm_jobs_refresh */
    bool outrun; /* as of then: it was not stored, because a job from another request took its key first */
} wm_job_ref;

/* Makes a job, or finds the one that has the key. Waits for the store if there is a key, the input is large, or the
 * store is shared. */
wm_status wm_jobs_submit(wm_jobs *jobs, const wm_submission *submission, wm_job_ref *ref, wm_arena *arena,
                         wm_error *err);

/* Turns a job that was outrun into the one that has its key. Waits for the store. */
wm_status wm_jobs_join_twin(wm_jobs *jobs, wm_job_ref *ref, wm_arena *arena, wm_error *err);

/* Whether the job is live. If it is not, and it exists, the store has it. */
bool wm_jobs_find(wm_jobs *jobs, const char *id, wm_job_ref *ref);
void wm_jobs_release(wm_job_ref *ref);

/* Reads the job from the store, and waits for that. A failure leaves `ref` as it was. */
wm_status wm_jobs_look_up(wm_jobs *jobs, const char *id, wm_job_ref *ref, wm_arena *arena, wm_error *err);

/* Updates the row to what clients may be told, which is only what is stored. Fails if the job could not be, or has
 * been removed. A shared store tells only of its end: for its progress, look it up. */
wm_status wm_jobs_refresh(wm_jobs *jobs, wm_job_ref *ref, wm_error *err);

/* The encoded result of a job that has succeeded, if it is still in memory; else NULL. */
const char *wm_jobs_result_contents(const wm_job_ref *ref);

/* Tells the job to stop; WM_UNTIL_ENDED tells when it has. Waits for the store if that is shared. */
wm_status wm_jobs_cancel(wm_jobs *jobs, wm_job *job, wm_error *err);

/* Gives up a new job that the store has been too slow to take. A shared store may take it yet. */
void wm_jobs_withdraw(wm_jobs *jobs, wm_job *job);

/* Sets about making the job survive power loss; WM_UNTIL_DURABLE tells when it does. Waits for the disk. */
wm_status wm_jobs_secure(wm_jobs *jobs, wm_job *job, wm_error *err);

typedef enum {
    WM_UNTIL_ENDED,
    WM_UNTIL_ENDED_OR_DRAINING,
    WM_UNTIL_DURABLE, /* or ended */
} wm_until;

typedef struct wm_waiter {
    wm_until until;
    double deadline_s;
    void (*wake)(void *context); /* called once, from any thread, with no lock held; it must be quick */
    void *context;
    const _Atomic bool *gone; /* ends the wait early, once set; may be NULL */

    wm_job *job;
    LIST_ENTRY(wm_waiter) of_job, of_all;
} wm_waiter;

void wm_jobs_wait(wm_jobs *jobs, wm_job *job, wm_waiter *waiter);
