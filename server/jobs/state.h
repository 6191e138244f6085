/* The inside of the jobs. One lock guards everything here that is not marked otherwise, and nothing slow is done under
 * it. The functions declared here are called with it held, unless they say that they take it.
 *
 * A job has two rows. `row` is the truth. The recorder commits it, with all others that have changed, and only then
 * copies it to `shown`, which is what clients are told. So nothing that a client has seen can be lost. Changes
 * coalesce: a tiny job that ends before anyone knows its id costs the store a single insert.
 *
 * cluster/cluster.h says what changes when nodes share the store. */
#pragma once

#include "compute/cuda/stream.h"
#include "server/jobs/jobs.h"
#include "server/threads.h"

#include <stdatomic.h>

enum { WM_MOST_ATTEMPTS = 3, WM_JOB_BUCKETS = 4096 };

/* Smaller jobs may pass one that does not fit for this long; then the memory is left to drain for it. */
enum { WM_PASSING_S = 5 };

typedef struct wm_cluster wm_cluster;

typedef enum { WM_LANE_TINY, WM_LANE_CPU, WM_LANE_CUDA, WM_LANES } wm_lane_kind;

LIST_HEAD(wm_waiters, wm_waiter);
TAILQ_HEAD(wm_job_queue, wm_job);

struct wm_job {
    wm_row row, shown;
    const wm_problem *problem;
    char *input_contents,
        *result_contents; /* small payloads; the input goes once it is stored, if the job is waiting */
    wm_blob input;
    double promised_bytes; /* of the disk, for its result */
    _Atomic int holders;   /* those with a wm_job_ref, the table of live jobs, a worker, the recorder */

    wm_lane_kind lane;
    int gpu;         /* for WM_LANE_CUDA: an ordinal, or WM_ANY_GPU */
    bool inherited;  /* from an earlier process, which it may have killed */
    double passed_s; /* when a job behind it first started because this did not fit; 0 if none has */

    bool in_queue, dirty, stored;
    bool offered; /* to the store, so other nodes may know of it */
    bool lost;    /* it could not be stored, so it never was a job; or it is no longer this node's to store */

    bool returning;              /* a held job, which is no more work: its end or its return is yet to be stored */
    bool watched, stale, outrun; /* of a watched job */

    _Atomic int stop; /* a wm_status: WM_CANCELLED, WM_TIMEOUT, or WM_UNAVAILABLE to put it back */
    struct wm_waiters waiters;
    LIST_ENTRY(wm_job) in_bucket, in_cluster, in_stale;
    TAILQ_ENTRY(wm_job) in_lane, in_dirty;
    char texts[]; /* what the rows point to */
};

typedef struct {
    wm_gpu gpu; /* unused for the CPU */
    char id[WM_NAME_BYTES], name[256];
    int streams, busy;
    wm_stream *stream[WM_MOST_STREAMS]; /* a GPU's */
    double total_bytes;                 /* the most that jobs could ever take */
    double room_bytes;                  /* how much of that other programs leave */
    double used_bytes, peak_bytes;      /* by running jobs: now, and at most since the last trim */
    bool crowding_logged;
} wm_device;

typedef struct {
    struct wm_job_queue queue; /* most urgent first */
    pthread_cond_t ready;
} wm_lane;

/* A running job's last request for memory; see growth.c. Only its worker touches this. */
typedef struct {
    bool asked;
    wm_cost wanted;
    wm_status answer;
} wm_growth;

typedef struct {
    wm_jobs *jobs;
    wm_lane_kind lane;
    wm_device *device;
    wm_stream *stream;
    pthread_t thread;
    bool started;
    wm_job *job; /* that it is running */
    double began_s;
    wm_growth growth; /* of that job */
} wm_worker;

struct wm_jobs {
    const wm_settings *settings; /* these never change once it is open */
    wm_store *store;
    wm_cluster *cluster; /* NULL unless the store is shared */
    void (*ask_for_restart)(void);
    wm_device *devices; /* the GPUs, then the CPU */
    int gpus;
    wm_error no_gpu; /* why there is none; WM_UNAVAILABLE if that may pass */
    wm_worker *workers;
    int worker_count;

    pthread_mutex_t key_lock; /* held from looking a key up to entering its job; taken before `lock` */
    pthread_mutex_t lock;
    LIST_HEAD(, wm_job) live[WM_JOB_BUCKETS];
    wm_lane lanes[WM_LANES];
    int queued;
    double lent_bytes;     /* of the host's memory, to requests */
    double promised_bytes; /* the sum over live jobs */
    wm_tally *tallies;
    double tiny_backlog_s;      /* the estimated work in that lane */
    _Atomic int cpu_jobs;       /* running, outside the tiny lane */
    const wm_job *last_attempt; /* the one that is running its last on a GPU */
    bool draining, closing, poisoned;

    struct wm_job_queue dirty;
    wm_error store_fault; /* WM_OK while commits succeed */
    pthread_cond_t to_record, recorded;

    struct wm_waiters waiters;
    double next_tick_s;
    pthread_cond_t to_tick;

    pthread_cond_t to_monitor;

    pthread_t recorder, timer, monitor;
    bool recorder_started, timer_started, monitor_started;
};

static inline wm_device *wm_jobs_cpu(const wm_jobs *jobs)
{
    return &jobs->devices[jobs->gpus];
}

/* devices.c; none is called with the lock */
wm_status wm_devices_open(wm_jobs *jobs, wm_error *err);
void wm_devices_close(wm_jobs *jobs);

/* gpu_monitor.c and gpu_search.c: the monitor thread runs the first if the server has a GPU, and else the second */
void *wm_gpu_monitor_main(void *argument);
void *wm_gpu_search_main(void *argument);
void wm_gpu_monitor_measure(wm_jobs *jobs, wm_device *device); /* updates `room_bytes`; lets the lock go for a while */

/* placement.c; the first two may take the lock */
bool wm_devices_favour_cpu(wm_jobs *jobs, const wm_cost *cost); /* for `device=auto` */
wm_status wm_devices_place(wm_jobs *jobs, wm_job *job, wm_error *err);
wm_status wm_devices_check_fit(const wm_cost *cost, bool on_gpu, double device_bytes, double host_bytes, wm_error *err);

/* Whether a job in the device's lane may run on it: it named that GPU or any, or left the choice and would gain by it.
 */
bool wm_devices_suit(const wm_jobs *jobs, const wm_device *device, const wm_job *job);

/* submit.c: whether a new job may join so many that are queued, and so many bytes that are stored or promised */
wm_status wm_jobs_check_limits(const wm_jobs *jobs, const wm_job *job, int queued, double taken_bytes, wm_error *err);

/* job.c */
extern const wm_error wm_cancelled;
wm_job *wm_job_new(const wm_row *row, wm_error *err); /* with one holder; needs no lock */
void wm_job_drop(wm_job *job);                        /* needs no lock */
char *wm_job_copy_contents(const wm_row *row,
                           const char *contents); /* NULL if there is none, or no memory; needs no lock */
/* Makes `ref` the job of a row just read, with a copy to watch if another node may end it. Needs no lock. */
wm_status wm_job_adopt(wm_jobs *jobs, const wm_row *row, wm_job_ref *ref, wm_error *err);
void wm_job_enter(wm_jobs *jobs, wm_job *job);
void wm_job_leave(wm_jobs *jobs, wm_job *job);
void wm_job_end(wm_jobs *jobs, wm_job *job, const wm_error *error); /* NULL if it succeeded */
void wm_job_put_back(wm_jobs *jobs, wm_job *job);
void wm_job_cancel(wm_jobs *jobs, wm_job *job);
void wm_job_abandon(wm_jobs *jobs, wm_job *job, const wm_error *why); /* it leaves, and nothing more is stored of it */
void wm_job_fence(wm_jobs *jobs, wm_job *job);                        /* abandons a held job whose lease is lost */

/* memory.c. Accounting adds the job to its device's account, or with a sign of -1 takes it off. */
bool wm_memory_fits(const wm_jobs *jobs, const wm_device *device, const wm_job *job);
void wm_memory_account(wm_jobs *jobs, wm_device *device, const wm_job *job, int sign);

/* Gives a running job the bytes of `wanted` in place of its own, if they fit beside what others hold. */
bool wm_memory_resize(wm_jobs *jobs, wm_device *device, wm_job *job, const wm_cost *wanted);

static inline double wm_job_bytes(const wm_job *job)
{
    return job->row.cost.io_bytes + job->row.cost.work_bytes;
}

static inline void wm_job_set_bytes(wm_job *job, const wm_cost *cost)
{
    job->row.cost.io_bytes = cost->io_bytes;
    job->row.cost.work_bytes = cost->work_bytes;
}

/* growth.c; the first two take the lock */
wm_status wm_growth_reserve(void *worker, const wm_cost *wanted, wm_error *err); /* the hook of wm_run_reserve */
wm_status wm_growth_claim_disk(wm_worker *worker, const wm_record *result, wm_error *err);

/* Of a job whose run ended with `status`: puts it back if it stopped for memory that it can have later, or on the CPU.
 */
bool wm_growth_requeue(wm_worker *worker, wm_job *job, wm_status status);

/* queue.c */
void wm_queue_wake(wm_jobs *jobs); /* when memory has come free */
void wm_queue_push(wm_jobs *jobs, wm_job *job);
void wm_queue_remove(wm_jobs *jobs, wm_job *job);
wm_job *wm_queue_pull(wm_jobs *jobs, wm_worker *worker); /* sets its memory aside */
void wm_queue_give_back(wm_jobs *jobs, wm_worker *worker, const wm_job *job);

/* worker.c; these take the lock */
wm_status wm_workers_start(wm_jobs *jobs, wm_error *err);
void wm_workers_stop(wm_jobs *jobs);

/* recorder.c */
void wm_recorder_note(wm_jobs *jobs, wm_job *job);
void wm_recorder_note_health(wm_jobs *jobs, wm_status status, const wm_error *err);
void *wm_recorder_main(void *argument);

/* tally.c: of a job whose end is stored. Neither needs the lock. */
void wm_tally_count(wm_jobs *jobs, const wm_job_info *info);
void wm_tally_log(const wm_job_info *info);

/* waiters.c: gather those whose wait is over, then unlock, then wake them */
void wm_waiters_gather(wm_jobs *jobs, wm_job *job, struct wm_waiters *woken);
void wm_waiters_wake(struct wm_waiters *woken);
void *wm_timer_main(void *argument);
