/* The queue of a server that has its store to itself. Every job that has not ended is in memory, in a lane or running,
 * and the store is only its record. */
#pragma once

#include "server/queue/state.h"

typedef struct {
    wm_queue base;
    pthread_mutex_t key_lock;                  /* held from looking a key up to entering its job; taken before `lock` */
    LIST_HEAD(, wm_job) keyed[WM_JOB_BUCKETS]; /* by `in_index` */
    wm_buffer usages;                          /* of wm_usage: who holds the disk. It is read only once that is full */
    double usages_expire_s;
    double summed_at_bytes; /* what the store held when they were summed */
} wm_local;

static inline wm_local *wm_local_of(wm_queue *queue)
{
    return (wm_local *)queue;
}

/* admission.c. The first is for a live job, with the lock held. The others are members of the wm_queue_kind. */
void wm_local_index_key(wm_queue *queue, wm_job *job);
__typeof__(*(wm_queue_kind){0}.find_key) wm_local_find_key;
__typeof__(*(wm_queue_kind){0}.admit) wm_local_admit;
__typeof__(*(wm_queue_kind){0}.admit_waits) wm_local_admit_waits;
__typeof__(*(wm_queue_kind){0}.weigh_disk) wm_local_weigh_disk;

/* parking.c. The first chooses the lane of a job that is in none, with the lock held. The others are members of the
 * kind. */
void wm_local_place(wm_queue *queue, wm_job *job);
__typeof__(*(wm_queue_kind){0}.check_fit) wm_local_check_fit;
__typeof__(*(wm_queue_kind){0}.resolve) wm_local_resolve;

/* recovery.c: takes up what an earlier process left unfinished. No other thread has started, so it needs no lock. */
wm_status wm_local_recover(wm_queue *queue, wm_error *err);
