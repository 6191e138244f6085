/* What both kinds of queue have. One lock guards everything here that is not marked otherwise, and nothing slow is done
 * under it. The functions declared here are called with it held, unless they say otherwise. */
#pragma once

#include "server/queue/kind.h"
#include "server/threads.h"

enum { WM_JOB_BUCKETS = 4096 };

struct wm_queue {
    const wm_queue_kind *kind; /* this group never changes once the queue is open */
    const wm_settings *settings;
    wm_store *store;
    void (*ask_for_restart)(void);
    wm_device *devices; /* the GPUs, then the CPU */
    int gpus;
    wm_error no_gpu; /* why there is none; WM_UNAVAILABLE if that may pass */
    wm_slot *slots;
    int slot_count;

    pthread_mutex_t lock;
    LIST_HEAD(, wm_job) live[WM_JOB_BUCKETS]; /* by number */
    double lent_bytes;                        /* of the host's memory, to requests */
    _Atomic double promised_bytes;            /* of the disk: the sum over live jobs */
    wm_tally *tallies;
    double saving_s;

    LIST_HEAD(, wm_owner) owners;
    wm_buffer allowed_owners; /* names, each ending in a zero byte; empty if anyone is */
    wm_lane lanes[WM_LANE_COUNT];
    int queued;                /* the jobs in them that have that status */
    uint64_t deals;            /* so far */
    double charged_s;          /* up to when the owners' time is counted */
    double stand_ins_expire_s; /* no turn is kept for them after this, while the store is slow to answer */
    double tiny_backlog_s;     /* the estimated work in that lane */
    double least_tiny_lead_s;
    double tiny_batch_s; /* when the tiny worker began the jobs that it has not yet woken the recorder for; or 0 */
    int tiny_helpers;    /* the CPU's slots that have a tiny job */
    double drain_by_s;   /* by when a job must have begun to save */
    bool has_workers, draining, closing;
    bool poisoned; /* by a sticky CUDA error, so no GPU can be used again */

    struct wm_job_list dirty;
    wm_error store_fault; /* WM_OK while commits succeed */
    pthread_cond_t to_record, recorded;

    struct wm_watch_list sleepers;
    double next_tick_s;
    pthread_cond_t to_tick;

    pthread_cond_t to_monitor;

    bool may_be_due; /* the input that some job awaits may have come */
    pthread_cond_t to_resolve;

    pthread_t threads[3]; /* the recorder, the timer and the GPUs' monitor */
    int started;
};

static inline wm_device *wm_queue_cpu(const wm_queue *queue)
{
    return &queue->devices[queue->gpus];
}

/* The sum is changed under the lock, and may be read without. */
static inline void wm_queue_promise(wm_queue *queue, double bytes)
{
    atomic_store_explicit(&queue->promised_bytes, queue->promised_bytes + bytes, memory_order_relaxed);
}

/* limits.c; no lock. Checking says whether a new job may join those that are queued, and the bytes that are stored or
 * promised. The holdings are from a list of wm_usage, to which charging adds a job, if its owner is there or can be. */
bool wm_holding_allows(wm_holding held, double more, double limit);
wm_holding wm_holding_of_queue(const wm_buffer *usages, const char *owner);
wm_holding wm_holding_of_disk(const wm_buffer *usages, const char *owner);
void wm_limits_charge(wm_buffer *usages, const wm_job *job);
wm_status wm_limits_check(const wm_queue *queue, const wm_job *job, wm_holding queued, wm_holding bytes, wm_error *err);

typedef struct {
    const char *what;
    double more_bytes;    /* than it holds or has been promised */
    double all_bytes;     /* without which it can never be stored */
    double written_bytes; /* of the first, in a file that no row names yet */
} wm_disk_need;

/* Checks --max-disk alone. It takes the lock, and may wait for the store. */
wm_status wm_limits_check_room(wm_queue *queue, const char *owner, wm_disk_need need, wm_error *err);

/* submit.c, for the kinds' `admit`. Finding gives WM_NOT_FOUND if the job's key is free, and fails if it belongs to a
 * job with other fields. Only the last needs the lock: it enters the job, unless the queue is draining. */
wm_status wm_submit_find_by_key(wm_queue *queue, const wm_job *job, wm_job_ref *found, wm_arena *arena, wm_error *err);
wm_status wm_submit_store_input(wm_queue *queue, wm_job *job, const wm_submission *submission, wm_error *err);
wm_status wm_submit_sync_input(wm_queue *queue, const wm_job *job, const wm_blob *input, wm_error *err);
wm_status wm_submit_enter(wm_queue *queue, wm_job *job, wm_job_ref *ref, wm_error *err);

/* Gives the row its cost, its preferred device, and its input's document, which is in `json` together with
 * `kept_request` (may be NULL). It needs no lock. */
wm_status wm_submit_appraise(wm_queue *queue, wm_row *row, const wm_appraisal *appraisal, const char *kept_request,
                             wm_buffer *json, wm_error *err);

static inline const wm_record *wm_submission_payload(const wm_submission *submission)
{
    return submission->referring.request ? submission->referring.request : submission->appraisal.input;
}

/* chains.c: wakes the resolver, because the input that a job awaits may have come. */
void wm_chains_wake(wm_queue *queue);

/* find.c: makes `ref` the job of a row that was just read. It needs no lock, and leaves `ref` as it was on failure. */
wm_status wm_job_ref_adopt(wm_queue *queue, const wm_row *row, wm_job_ref *ref, wm_error *err);

/* recorder.c. The first does not wake the recorder, which the caller must soon do by `to_record`. */
void wm_recorder_note_batched(wm_queue *queue, wm_job *job);
void wm_recorder_note(wm_queue *queue, wm_job *job);
void wm_recorder_note_health(wm_queue *queue, wm_status status, const wm_error *err);
void *wm_recorder_main(void *argument);

/* tally.c: of a job whose end is stored. Neither needs the lock. */
void wm_tally_count(wm_queue *queue, const wm_job_info *info);
void wm_tally_log(const wm_job_info *info);

/* sleepers.c: gather the job's watches that have reason to wake, then unlock, then wake them */
void wm_sleepers_gather(wm_job *job, struct wm_watch_list *woken);
void wm_sleepers_wake(struct wm_watch_list *woken);
void *wm_timer_main(void *argument);
