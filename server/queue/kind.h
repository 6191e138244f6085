/* What each kind of queue fills in. Nothing outside the folders `local` and `cluster` asks which kind it has.
 *
 * The queue's lock is held for an operation unless it is marked "no lock". Those marked "optional" may be NULL. */
#pragma once

#include "server/queue/schedule/schedule.h"

/* How much of a limit is taken: by all, and by one owner; and how many other owners have taken any. */
typedef struct {
    double total, own;
    int others;
} wm_holding;

typedef struct {
    size_t bytes; /* of the kind's own struct, whose first member is the wm_queue */

    /* No lock. `open` comes once the devices are open, and before any thread starts; `start` after the recorder has;
     * `drain` once no job can start; and `close` after the recorder has stopped, even if `open` failed. */
    wm_status (*open)(wm_queue *queue, const char *address, wm_error *err);
    wm_status (*start)(wm_queue *queue, wm_error *err); /* optional, as are the next two */
    void (*drain)(wm_queue *queue);
    void (*close)(wm_queue *queue);

    /* Submitting; no lock. `admit` gets a job that is named and whose key is free. It places it, stores its input and
     * enters it, and then `ref` has taken over the caller's hold on it; or it finds that another has taken the key. */
    bool (*favours_cpu)(wm_queue *queue, const wm_cost *cost); /* for `device=auto` */
    wm_status (*find_key)(wm_queue *queue, const wm_row *wanted, wm_job_ref *found, wm_arena *arena, wm_error *err);
    wm_status (*admit)(wm_queue *queue, wm_job *job, const wm_submission *submission, wm_job_ref *ref, wm_arena *arena,
                       wm_error *err);
    bool (*admit_waits)(const wm_queue *queue); /* for the store, even for a small job without a key */

    /* For a job that has awaited its input; no lock. The first fails unless some device could run it. The second gives
     * it the row's cost, input and status, unless it has ended or been resolved meanwhile. */
    wm_status (*check_fit)(wm_queue *queue, const wm_row *row, wm_error *err);
    wm_status (*resolve)(wm_queue *queue, const wm_row *row, wm_error *err);

    /* Finding and cancelling; no lock. */
    bool (*find)(wm_queue *queue, const char *id, wm_job_ref *ref); /* optional: in memory */
    void (*annotate)(wm_queue *queue, wm_row *row);                 /* adds what the store does not know to its row */
    wm_status (*copy_to_watch)(wm_job_ref *ref, wm_error *err);     /* optional: sets `live`, for such a row */
    wm_status (*cancel)(wm_queue *queue, wm_job *job, wm_error *err);

    /* Optional: a watch has begun to sleep until the job ends; and any watch of it has woken. */
    void (*watch)(wm_queue *queue, wm_job *job);
    void (*unwatch)(wm_job *job);

    /* Running. The first is optional, and may let the lock go. The second moves a job that has ended, or has been put
     * back, to its next stage. */
    void (*record_attempt)(wm_queue *queue, wm_job *job);
    void (*release)(wm_queue *queue, wm_job *job);

    /* Dealing. The first takes a new list of who has a token, as wm_owners_allow does. The second says whether a paused
     * job could run on another device at once. The third is called when a deal has chosen a stand-in. */
    void (*allow_owners)(wm_queue *queue, wm_buffer *names);
    bool (*has_room_elsewhere)(wm_queue *queue, const wm_device *device, const wm_job *job);
    void (*claim_wanted)(wm_queue *queue);

    /* Optional, for the recorder. The first comes before each commit, may abandon new jobs, and may let the lock go.
     * The second is for a change that the store refused. The third comes once a second, and may let the lock go. */
    wm_status (*screen)(wm_queue *queue, struct wm_watch_list *woken, wm_error *err);
    void (*refused)(wm_queue *queue, wm_job *job);
    void (*each_second)(wm_queue *queue);

    /* Figures. The first is what jobs have stored or been promised, and may let the lock go. It need tell the owner's
     * part only if `more` bytes would pass the limit. It leaves out the `written` of those that are in a file already.
     */
    wm_status (*weigh_disk)(wm_queue *queue, const char *owner, double more, double written, wm_holding *held,
                            wm_error *err);
    int (*count_queued)(wm_queue *queue);
    wm_device_info *(*describe_devices)(wm_queue *queue, size_t *count, wm_arena *arena, wm_error *err);
} wm_queue_kind;

extern const wm_queue_kind wm_local_queue, wm_cluster_queue;
