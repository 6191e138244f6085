/* A job in memory. The queue's lock guards it, and is held for these functions unless they say otherwise.
 *
 * A job has two rows. `row` is the truth. The recorder commits it, with all others that have changed, and only then
 * copies it to `shown`, which is what clients are told. So nothing that a client has seen can be lost. Changes
 * coalesce: a tiny job that ends before anyone knows its id costs the store a single insert. */
#pragma once

#include "server/queue/watch.h"

#include <stdatomic.h>
#include <string.h>

enum { WM_MOST_ATTEMPTS = 3 };

/* Where the job is in this process. job.c lists the moves between these. */
typedef enum {
    WM_STAGE_NEW,
    WM_STAGE_STAND_IN,      /* it stands in a lane for a job in a shared store, to see whether that should be claimed */
    WM_STAGE_IN_LANE,       /* it waits for a slot: queued, or evicted, in which case its status is still running */
    WM_STAGE_RUNNING,       /* it has a slot, though it may be paused there */
    WM_STAGE_HANDING_OVER,  /* this node is done with it, and forgets it once that is stored */
    WM_STAGE_IN_STORE,      /* it has ended, or is a cluster's to run. Only requests still hold this object */
    WM_STAGE_ABANDONED,     /* it could not be stored, so it never was a job; or it is no longer this node's to store */
    WM_STAGE_LOST_KEY_RACE, /* it was not stored, because another request's job took its idempotency key first */
    WM_STAGE_COUNT
} wm_job_stage;

/* No worker takes from the last: its jobs await their input, or a start of the server that has the device or memory for
 * them. */
typedef enum { WM_LANE_TINY, WM_LANE_CPU, WM_LANE_CUDA, WM_LANE_PARKED, WM_LANE_COUNT } wm_lane_kind;

typedef struct wm_owner wm_owner;

LIST_HEAD(wm_watch_list, wm_watch);
TAILQ_HEAD(wm_job_list, wm_job);

struct wm_job {
    wm_row row, shown;
    wm_job_stage stage;
    _Atomic int stop;    /* a wm_status: WM_CANCELLED, WM_TIMEOUT, or WM_UNAVAILABLE to put it back */
    _Atomic int holders; /* each wm_job_ref, the table of live jobs, a slot, the recorder */
    const wm_problem *problem;
    wm_blob input;
    char *input_contents, *result_contents; /* of small blobs; a waiting job's input goes once it is stored */
    bool has_sources;                       /* its request has hrefs; this never changes */
    double pinned_bytes;                    /* of those, for a new job */
    char *resolved_json;                    /* what its rows say of an input that it had to await */
    double promised_bytes;                  /* of the disk, for its result */

    /* For the scheduler. */
    wm_owner *owner;
    struct wm_slot *slot; /* while it has one */
    wm_lane_kind lane;
    int gpu;            /* for WM_LANE_CUDA: an ordinal, or WM_ANY_GPU */
    bool inherited;     /* from an earlier process, which it may have killed */
    double pushed_s;    /* when it joined its lane */
    double retry_s;     /* after a shortage, it does not start before then */
    double defer_s;     /* until then it takes nothing from a running job, since another node may have room for it */
    double save_s;      /* how long its last checkpoint took to save, if that was in this process */
    uint64_t wanted_in; /* the last deal that chose it, and could not start it at once */
    TAILQ_ENTRY(wm_job) in_lane;

    /* For the recorder. Once a job's first row has been sent to the store, other nodes may know of it. */
    enum { WM_ROW_UNSENT, WM_ROW_SENT, WM_ROW_STORED } storage;
    bool dirty;
    TAILQ_ENTRY(wm_job) in_dirty;

    /* Each of the last three is for the kind of queue to use, and its `le_prev` is NULL while it is in no list. */
    struct wm_watch_list sleepers;
    LIST_ENTRY(wm_job) in_live, in_index, in_watched, in_stale;
    char texts[]; /* what the rows point to */
};

#define WM_IS_LISTED(job, link) ((job)->link.le_prev != NULL)
#define WM_UNLIST(job, link)         \
    do {                             \
        if (WM_IS_LISTED(job, link)) \
            LIST_REMOVE(job, link);  \
        (job)->link.le_prev = NULL;  \
    } while (0)

extern const wm_error wm_cancelled;

/* These need no lock. A new job has one holder. The copy is NULL if there are no contents, or no memory. */
wm_job *wm_job_new(const wm_row *row, wm_error *err);
void wm_job_drop(wm_job *job);
char *wm_job_copy_contents(const wm_row *row, const char *contents);

/* Once for a job at most. */
wm_status wm_job_set_input(wm_job *job, const char *input_json, wm_error *err);

/* Promises it the disk that its cost says, in place of what it had. */
void wm_job_promise_disk(wm_queue *queue, wm_job *job);

/* Ends the row alone, and needs no lock. */
void wm_row_end(wm_row *row, const wm_settings *settings, const wm_error *error);

void wm_job_move(wm_job *job, wm_job_stage stage);

/* Into the table of live jobs, and out of it into a last stage. Leaving takes it off `in_index` too. */
wm_status wm_job_enter(wm_queue *queue, wm_job *job, wm_error *err);
void wm_job_leave(wm_queue *queue, wm_job *job, wm_job_stage stage);
wm_job *wm_job_find_live(wm_queue *queue, const char *id, int64_t lease);

void wm_job_end(wm_queue *queue, wm_job *job, const wm_error *error); /* NULL if it succeeded */
void wm_job_cancel(wm_queue *queue, wm_job *job);                     /* nothing, unless it is in a lane or running */
void wm_job_stop(wm_job *job, wm_status why);                         /* tells its worker, even if that is paused */

/* For a job that is in no lane: each sends it to wait again, as it stood at its last checkpoint. The first two make it
 * queued; with the second, an attempt that it had begun does not count. With the third its status stays as it is. */
void wm_job_put_back(wm_queue *queue, wm_job *job);
void wm_job_put_back_uncounted(wm_queue *queue, wm_job *job);
void wm_job_suspend(wm_queue *queue, wm_job *job);

/* It leaves, as WM_STAGE_ABANDONED or WM_STAGE_LOST_KEY_RACE, and nothing more is stored of it. */
void wm_job_abandon(wm_queue *queue, wm_job *job, wm_job_stage stage, const wm_error *why);

/* How long it has run, in this slot and up to the checkpoint that it began from. Pauses do not count. */
double wm_job_run_s(const wm_job *job);

/* The shown row, with the progress of a running job, or what a queued one is waiting for. */
void wm_job_show(const wm_queue *queue, const wm_job *job, wm_row *row);

static inline bool wm_job_is_checkpoint_stored(const wm_job *job)
{
    return strcmp(job->shown.checkpoint.blob.file, job->row.checkpoint.blob.file) == 0;
}

static inline double wm_job_bytes(const wm_job *job)
{
    return job->row.cost.host_bytes + job->row.cost.device_bytes;
}

static inline void wm_job_set_bytes(wm_job *job, const wm_cost *cost)
{
    job->row.cost.host_bytes = cost->host_bytes;
    job->row.cost.device_bytes = cost->device_bytes;
}
