/* The queue of a node that shares its store. The queue is then the store's, and memory holds three kinds of job, which
 * never meet:
 *
 *   stand-in  a copy of one that is near the head of its owner's queue. If a deal chooses it, a job is claimed
 *   held      claimed under a lease. It goes through the same lanes, workers and recorder as on a lone server
 *   watched   a copy for one request, which is either on its way into the store or waiting for the job's end
 *
 * So a node that is both an API and a worker talks to itself through the store, like any other pair. The queue's lock
 * guards all this, and is held on calling these functions unless they say otherwise. */
#pragma once

#include "server/queue/state.h"
#include "server/store/shared.h"

enum { WM_CLUSTER_THREADS = 4 };

typedef struct {
    wm_queue base;
    wm_holder holder; /* these never change */
    char node[WM_NODE_BYTES];
    bool serves, works;

    LIST_HEAD(, wm_job) held;          /* by `in_index` */
    bool may_have_work[WM_LANE_COUNT]; /* the store may have a job for that lane that has not been seen */
    pthread_cond_t to_claim;

    LIST_HEAD(, wm_job) watched[WM_JOB_BUCKETS], stale; /* those with a sleeping watch; and those to be read again */
    pthread_cond_t to_watch;

    wm_buffer refused_ids; /* of new jobs that were over a limit, and whose sources are still pinned */

    wm_buffer members;    /* of wm_member */
    int queued;           /* in the store */
    wm_buffer own_owners; /* who has a token at this node, as in `allowed_owners` */
    enum { WM_OWNERS_UNKNOWN, WM_OWNERS_GIVEN, WM_OWNERS_AGREED } owners_state; /* nothing is claimed before the last */
    double reported_s; /* when the other nodes were last told the owners' rates */
    bool beat_due;
    pthread_cond_t to_beat;

    pthread_t threads[WM_CLUSTER_THREADS]; /* the claimer, if there is one, is the last */
    int started;
} wm_cluster;

static inline wm_cluster *wm_cluster_of(wm_queue *queue)
{
    return (wm_cluster *)queue;
}

static inline wm_lane_kind wm_lane_of(const wm_queue *queue, const wm_device *device)
{
    return device == wm_queue_cpu(queue) ? WM_LANE_CPU : WM_LANE_CUDA;
}

/* What a job that is in the lane for this device alone has as its `gpu`. */
static inline int wm_ordinal_of(const wm_queue *queue, const wm_device *device)
{
    return device == wm_queue_cpu(queue) ? WM_ANY_GPU : device->gpu.ordinal;
}

/* cluster.c: abandons a held job whose lease is lost */
void wm_cluster_fence(wm_queue *queue, wm_job *job);

/* claimer.c */
void *wm_claimer_main(void *argument);
void wm_claimer_wake(wm_queue *queue, unsigned lanes);         /* a bit for each lane that may have work */
void wm_claimer_note_room(wm_queue *queue, const wm_job *job); /* a held job has ended, or was put back */
void wm_claimer_return_unstarted(wm_queue *queue);             /* held jobs that have found no slot */

/* stand_ins.c. Peeking replaces a device's stand-ins, and lets the lock go. Ordering fills a buffer with a wm_order for
 * each owner whose stand-ins the last deal chose. */
void wm_stand_ins_peek(wm_queue *queue, const wm_device *device, const wm_offer *offer);
void wm_stand_ins_order(wm_queue *queue, const wm_device *device, wm_buffer *orders);
void wm_stand_ins_drop(wm_queue *queue, const wm_device *device, bool only_wanted);

/* notices.c; it takes the lock. With a lease of 0, the node only announces that it is leaving. */
wm_status wm_notices_exchange(wm_queue *queue, const wm_holder *holder, wm_error *err);

/* keeper.c */
void *wm_keeper_main(void *argument);
wm_status wm_keeper_join(wm_queue *queue, wm_error *err);   /* the first beat; takes the lock */
void wm_keeper_leave(wm_queue *queue);                      /* takes the lock */
void wm_keeper_note_reaped(void *queue, const wm_row *row); /* a wm_row_visitor, for an end that the store wrote */

/* watcher.c */
void *wm_watcher_main(void *argument);
void wm_watcher_add(wm_queue *queue, wm_job *job);
void wm_watcher_remove(wm_job *job);
void wm_watcher_note(wm_queue *queue, const char *id); /* that job may have ended; or with NULL, any */

/* listener.c */
void *wm_listener_main(void *argument);

/* fleet.c */
double wm_fleet_gpu_bytes(const wm_cluster *cluster);            /* of the largest that is present; -1 if none is */
bool wm_fleet_favours_cpu(wm_queue *queue, const wm_cost *cost); /* takes the lock */
void wm_fleet_explain_wait(wm_queue *queue, wm_row *row);        /* takes the lock */
wm_status wm_fleet_check(wm_queue *queue, const wm_row *row, wm_error *err); /* takes the lock */
__typeof__(*(wm_queue_kind){0}.has_room_elsewhere) wm_fleet_has_room_elsewhere;
wm_device_info *wm_fleet_describe(wm_queue *queue, size_t *count, wm_arena *arena, wm_error *err);

/* admission.c: members of the wm_queue_kind */
__typeof__(*(wm_queue_kind){0}.find_key) wm_cluster_find_key;
__typeof__(*(wm_queue_kind){0}.admit) wm_cluster_admit;
__typeof__(*(wm_queue_kind){0}.resolve) wm_cluster_resolve;
__typeof__(*(wm_queue_kind){0}.screen) wm_cluster_screen;
__typeof__(*(wm_queue_kind){0}.each_second) wm_cluster_unpin_refused;
__typeof__(*(wm_queue_kind){0}.weigh_disk) wm_cluster_weigh_disk;
