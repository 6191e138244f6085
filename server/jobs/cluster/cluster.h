/* A node that shares its store. The queue is then the store's, and memory holds two kinds of job, which never meet:
 *
 *   held     claimed under a lease. It goes through the same lanes, workers and recorder as on a lone server
 *   watched  a copy for one request, which is either on its way into the store or waiting for the job's end
 *
 * So a node that is both an API and a worker talks to itself through the store, like any other pair. The jobs' lock
 * guards all this, and is held on calling these functions unless they say otherwise. */
#pragma once

#include "server/jobs/state.h"
#include "server/store/shared.h"

enum { WM_CLUSTER_THREADS = 4 };

struct wm_cluster {
    wm_holder holder; /* these never change */
    char node[WM_NODE_BYTES];
    bool serves, works;

    LIST_HEAD(, wm_job) held;
    bool hungry[WM_LANES]; /* the store may have a job for that lane */
    pthread_cond_t to_claim;

    LIST_HEAD(, wm_job) watched[WM_JOB_BUCKETS], stale; /* those with a waiter; and those to be read again */
    pthread_cond_t to_watch;

    wm_buffer members; /* of wm_member */
    wm_census census;
    bool beat_due;
    pthread_cond_t to_beat;

    pthread_t threads[WM_CLUSTER_THREADS]; /* the claimer, if there is one, is the last */
    int started;
};

/* cluster.c; these take the lock. Open before the recorder and the workers start, and start after them. */
wm_status wm_cluster_open(wm_jobs *jobs, const char *address, wm_error *err);
wm_status wm_cluster_start(wm_jobs *jobs, wm_error *err);
void wm_cluster_drain(wm_jobs *jobs); /* once the workers have stopped */
void wm_cluster_close(wm_jobs *jobs); /* once the recorder has stopped */

/* claimer.c */
void *wm_claimer_main(void *argument);
void wm_claimer_wake(wm_jobs *jobs, unsigned lanes);     /* a bit for each lane that may have work */
void wm_claimer_note_return(wm_jobs *jobs, wm_job *job); /* a held job has ended or been put back */

/* keeper.c */
void *wm_keeper_main(void *argument);
wm_status wm_keeper_join(wm_jobs *jobs, wm_error *err);    /* the first beat; takes the lock */
void wm_keeper_leave(wm_jobs *jobs);                       /* takes the lock */
void wm_keeper_note_reaped(void *jobs, const wm_row *row); /* a wm_row_visitor, for an end that the store wrote */

/* watcher.c */
void *wm_watcher_main(void *argument);
void wm_watcher_add(wm_jobs *jobs, wm_job *job);
void wm_watcher_remove(wm_job *job);
void wm_watcher_note(wm_jobs *jobs, const char *id); /* that job may have ended; or with NULL, any */

/* listener.c */
void *wm_listener_main(void *argument);

/* fleet.c */
double wm_fleet_gpu_bytes(const wm_cluster *cluster);          /* of the largest that is present; -1 if none is */
bool wm_fleet_favours_cpu(wm_jobs *jobs, const wm_cost *cost); /* takes the lock */
wm_status wm_fleet_check(wm_jobs *jobs, const wm_row *row, wm_error *err); /* takes the lock */
wm_device_info *wm_fleet_describe(wm_jobs *jobs, size_t *count, wm_arena *arena, wm_error *err);

/* admission.c: abandons the recorder's new jobs that would pass a limit. It lets the lock go for a while. */
wm_status wm_admission_screen(wm_jobs *jobs, struct wm_waiters *woken, wm_error *err);
