/* Starting and stopping the whole, and taking up what an earlier process left unfinished. */
#include "server/jobs/cluster/cluster.h"
#include "server/log.h"

#include <stdlib.h>

typedef struct {
    wm_jobs *jobs;
    int count;
    wm_status status;
    wm_error *err;
} recovery;

/* Whether an unfinished job can run again here. One whose GPU is missing stays queued until a start that has it. */
static wm_status check_inherited(wm_jobs *jobs, wm_job *job, wm_error *err)
{
    const wm_job_info *info = &job->row.info;
    if (info->status == WM_JOB_RUNNING && info->attempts >= WM_MOST_ATTEMPTS)
        return wm_fail(err, WM_INTERNAL, NULL,
                       "the server died %d times while running this job, so it is not tried again", info->attempts);
    if (!job->problem)
        return wm_fail(err, WM_INTERNAL, NULL, "this server does not have the problem %s", info->problem);
    const wm_status status = wm_devices_place(jobs, job, err);
    if (status != WM_NO_DEVICE)
        return status;
    wm_log("job %s waits: %s", info->id, err->detail);
    return WM_OK;
}

static void inherit(void *context, const wm_row *row)
{
    recovery *r = context;
    wm_job *job = wm_job_new(row, r->err);
    if (!job) {
        r->status = WM_UNAVAILABLE;
        return;
    }
    job->stored = job->inherited = true;
    wm_job_enter(r->jobs, job);
    wm_error reason;
    if (check_inherited(r->jobs, job, &reason) != WM_OK) {
        wm_job_end(r->jobs, job, &reason);
    } else if (row->info.status == WM_JOB_RUNNING) {
        wm_job_put_back(r->jobs, job);
    } else {
        wm_queue_push(r->jobs, job);
    }
    job->shown.info.status = WM_JOB_QUEUED; /* whatever its row still says, it is not running now */
    wm_job_drop(job);
    r->count++;
}

/* No other thread has started, so this needs no lock. */
static wm_status recover(wm_jobs *jobs, wm_error *err)
{
    recovery r = {.jobs = jobs, .err = err};
    for (int status = WM_JOB_QUEUED; status <= WM_JOB_RUNNING; status++)
        WM_TRY(wm_store_list(jobs->store, (wm_filter){status, NULL, NULL, -1}, inherit, &r, err));
    if (r.count > 0)
        wm_log("took up %d unfinished jobs", r.count);
    return r.status;
}

static wm_status start(wm_jobs *jobs, const char *address, wm_error *err)
{
    size_t problems = 0;
    while (wm_problems[problems])
        problems++;
    jobs->tallies = calloc(problems + 1, sizeof *jobs->tallies);
    if (!jobs->tallies)
        return wm_fail_memory(err);
    WM_TRY(wm_devices_open(jobs, err));
    WM_TRY(jobs->settings->store ? wm_cluster_open(jobs, address, err) : recover(jobs, err));
    WM_TRY(wm_thread_start(&jobs->recorder, "wm-recorder", wm_recorder_main, jobs, err));
    jobs->recorder_started = true;
    WM_TRY(wm_thread_start(&jobs->timer, "wm-timer", wm_timer_main, jobs, err));
    jobs->timer_started = true;
    if (jobs->settings->role != WM_ROLE_API)
        WM_TRY(wm_workers_start(jobs, err));
    if (jobs->settings->role != WM_ROLE_API && jobs->settings->device != WM_USE_CPU) {
        WM_TRY(wm_thread_start(&jobs->monitor, "wm-gpus", jobs->gpus ? wm_gpu_monitor_main : wm_gpu_search_main, jobs,
                               err));
        jobs->monitor_started = true;
    }
    return jobs->cluster ? wm_cluster_start(jobs, err) : WM_OK;
}

wm_status wm_jobs_open(wm_jobs **opened, const wm_settings *settings, wm_store *store, const char *address,
                       void (*ask_for_restart)(void), wm_error *err)
{
    wm_jobs *jobs = malloc(sizeof *jobs);
    if (!jobs)
        return wm_fail_memory(err);
    *jobs = (wm_jobs){.settings = settings,
                      .store = store,
                      .ask_for_restart = ask_for_restart,
                      .key_lock = PTHREAD_MUTEX_INITIALIZER,
                      .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                      .to_record = PTHREAD_COND_INITIALIZER,
                      .recorded = PTHREAD_COND_INITIALIZER,
                      .to_tick = PTHREAD_COND_INITIALIZER,
                      .to_monitor = PTHREAD_COND_INITIALIZER};
    TAILQ_INIT(&jobs->dirty);
    for (int lane = 0; lane < WM_LANES; lane++) {
        TAILQ_INIT(&jobs->lanes[lane].queue);
        pthread_cond_init(&jobs->lanes[lane].ready, NULL);
    }
    const wm_status status = start(jobs, address, err);
    if (status == WM_OK) {
        *opened = jobs;
    } else {
        wm_jobs_drain(jobs);
        wm_jobs_close(jobs);
    }
    return status;
}

bool wm_jobs_shared(const wm_jobs *jobs)
{
    return jobs->cluster != NULL;
}

void wm_jobs_drain(wm_jobs *jobs)
{
    if (!jobs)
        return;
    if (jobs->cluster)
        wm_store_hurry(jobs->store);
    wm_workers_stop(jobs);
    if (jobs->cluster)
        wm_cluster_drain(jobs);
}

void wm_jobs_close(wm_jobs *jobs)
{
    if (!jobs)
        return;
    pthread_mutex_lock(&jobs->lock);
    jobs->closing = true;
    pthread_cond_signal(&jobs->to_record);
    pthread_cond_signal(&jobs->to_tick);
    pthread_cond_signal(&jobs->to_monitor);
    pthread_mutex_unlock(&jobs->lock);
    if (jobs->recorder_started)
        pthread_join(jobs->recorder, NULL);
    if (jobs->timer_started)
        pthread_join(jobs->timer, NULL);
    if (jobs->monitor_started)
        pthread_join(jobs->monitor, NULL);
    if (jobs->cluster)
        wm_cluster_close(jobs);

    for (int bucket = 0; bucket < WM_JOB_BUCKETS; bucket++) {
        for (wm_job *job = LIST_FIRST(&jobs->live[bucket]), *next = NULL; job; job = next) {
            next = LIST_NEXT(job, in_bucket);
            wm_job_drop(job);
        }
    }
    free(jobs->tallies);
    free(jobs->workers);
    wm_devices_close(jobs);
    free(jobs);
}

wm_status wm_jobs_ready(wm_jobs *jobs, wm_error *err)
{
    pthread_mutex_lock(&jobs->lock);
    wm_status status = jobs->store_fault.status;
    if (status != WM_OK)
        *err = jobs->store_fault;
    else if (jobs->draining || jobs->poisoned)
        status = wm_fail(err, WM_UNAVAILABLE, NULL, "the server is stopping");
    pthread_mutex_unlock(&jobs->lock);
    return status;
}
