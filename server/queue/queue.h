/* The queue of jobs, as the HTTP routes see it. It has two kinds, of which the settings choose one: `local`, where this
 * process alone has the store, and `cluster`, where nodes share one. watch.h waits for a job, and claim.h is the
 * workers' side.
 *
 * Every function may be called from any thread. Only those that say so can wait for the store. */
#pragma once

#include "api/documents.h"
#include "compute/cuda/residents.h"
#include "server/histogram.h"
#include "server/settings.h"
#include "server/store/store.h"

typedef struct wm_queue wm_queue;
typedef struct wm_job wm_job;

/* Opens the devices, and takes up the store's unfinished jobs. `address` is the host:port that the server has bound.
 * `ask_for_restart` is called, from any thread, when only a new process can use the GPUs. */
wm_status wm_queue_open(wm_queue **opened, const wm_settings *settings, wm_store *store, const char *address,
                        void (*ask_for_restart)(void), wm_error *err);

/* Refuses new jobs, tells running ones to save a checkpoint and go back in the queue, and ends long polls. Close the
 * queue once the workers have stopped and no request holds a job. Both accept NULL. */
void wm_queue_drain(wm_queue *queue);
void wm_queue_close(wm_queue *queue);

/* Fails, saying why, unless jobs can be stored and run. */
wm_status wm_queue_ready(wm_queue *queue, wm_error *err);

/* What a job's input has been found to be. */
typedef struct {
    const wm_record *input;
    wm_cost cost;
    double pinned_bytes; /* of what its hrefs name */
} wm_appraisal;

typedef struct {
    const char *owner;
    const wm_problem *problem;
    wm_appraisal appraisal;
    const char *device; /* as the request named it */
    int priority;
    double timeout_s, keep_s;
    const char *label;        /* empty for none */
    const char *key;          /* may be NULL */
    const char *kept_request; /* one line of JSON to keep with the job; may be NULL */
    bool durable;             /* the client will not wait for the result, so the job may as well be synced at once */
    bool batched;             /* more may follow at once, so a tiny job need not start before wm_queue_end_batch */

    /* For a job that has hrefs; else zeroed. */
    struct {
        const wm_row *name;        /* from wm_store_name: its sources are pinned under that id */
        const wm_record *request;  /* is stored in place of the input */
        const wm_record *identity; /* is what its key stands for */
        const wm_error *awaited;   /* what it is waiting for, if it could not be appraised yet */
    } referring;

    /* Called once the input is stored, if it is. Its memory can then go, before a worker loads its own copy. */
    void (*release_input)(void *context);
    void *context;
} wm_submission;

/* A job as a client may be told of it, which is only what is stored. It starts zeroed, and must be released. */
typedef struct {
    wm_row row;
    wm_job *live; /* the queue's own object, to watch or cancel it by; NULL if it had ended when it was read */
} wm_job_ref;

void wm_job_ref_release(wm_job_ref *ref);

/* The contents of the result of a job that has succeeded, if they are still in memory; else NULL. */
const char *wm_job_ref_result(const wm_job_ref *ref);

/* Makes a job, or finds the one that has the key. Before telling the client of it, watch it as WM_WATCH_SUBMISSION.
 * It waits for the store if the input is large, or if the second function says so. */
wm_status wm_queue_submit(wm_queue *queue, const wm_submission *submission, wm_job_ref *ref, wm_arena *arena,
                          wm_error *err);
bool wm_queue_submit_waits(const wm_queue *queue, const char *key);

/* Wakes a worker for the jobs that were `batched`. Waking one for each would cost more than solving it. */
void wm_queue_end_batch(wm_queue *queue);

/* Finds only the job that has the key, or gives WM_NOT_FOUND. It waits for the store. */
wm_status wm_queue_recall(wm_queue *queue, const wm_submission *submission, wm_job_ref *ref, wm_arena *arena,
                          wm_error *err);

/* Fails unless --max-disk lets the owner store a file of so many bytes, of which some are written already. It may wait
 * for the store. */
wm_status wm_queue_check_upload(wm_queue *queue, const char *owner, double bytes, double written_bytes, wm_error *err);

/* Finds a job in memory. If that fails, look it up, which waits for the store and leaves `ref` as it was on failure. */
bool wm_queue_find(wm_queue *queue, const char *id, wm_job_ref *ref);
wm_status wm_queue_look_up(wm_queue *queue, const char *id, wm_job_ref *ref, wm_arena *arena, wm_error *err);

/* As wm_store_list, but with what only the queue knows: each job's progress, or what it is waiting for. */
wm_status wm_queue_list(wm_queue *queue, wm_filter filter, wm_row_visitor *visit, void *context, wm_error *err);

/* From now on, jobs run only if they belong to one of these owners or to none; or with a `count` of 0, to anyone.
 * Others stay stored. Call it before the workers start. It copies the names; if it fails, nothing changes. */
wm_status wm_queue_allow_owners(wm_queue *queue, const char *const *owners, size_t count, wm_error *err);

/* Tells the job to stop; watch it as WM_WATCH_STOP to learn when it has. If the job had to be looked up, this may wait
 * for the store too. */
wm_status wm_queue_cancel(wm_queue *queue, const wm_job_ref *ref, wm_error *err);

/* Requests and running jobs share --max-memory. Borrowing fails if the bytes cannot be spared now; with `only_ask` it
 * takes none. */
wm_status wm_queue_borrow(wm_queue *queue, double bytes, bool only_ask, wm_error *err);
void wm_queue_repay(wm_queue *queue, double bytes);

/* Whether a GPU of this node has the array. If so, it is kept there for a job to come. */
bool wm_queue_expect_resident(wm_queue *queue, wm_resident_key key);

/* How much of --max-memory neither jobs nor requests are using. */
double wm_queue_spare_bytes(wm_queue *queue);

/* Describes, in `arena`, the devices that run jobs: this node's, or those of all the workers. */
wm_device_info *wm_queue_devices(wm_queue *queue, bool of_all_nodes, size_t *count, wm_arena *arena, wm_error *err);

/* One problem's jobs that have ended since the server started. */
typedef struct {
    _Atomic uint64_t counts[WM_JOB_STATUSES];
    wm_histogram queued, run;
} wm_tally;

typedef struct {
    int queued;
    double lent_bytes;
    double saving_s;         /* that jobs have spent on checkpoints */
    const wm_tally *tallies; /* in the order of wm_problems */
} wm_queue_figures;

wm_queue_figures wm_queue_measure(wm_queue *queue);
