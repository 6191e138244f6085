/* Group commit. One thread stores every job that has changed since its last commit, and then lets clients know. */
#include "compute/core/clock.h"
#include "server/jobs/cluster/cluster.h"
#include "server/log.h"

#include <stdlib.h>

enum { LARGEST_GROUP = 256 };

static const double RETRY_S = 0.2, EXPIRE_EVERY_S = 1;

typedef struct {
    size_t count;
    bool sync;
    wm_job *jobs[LARGEST_GROUP];
    wm_change changes[LARGEST_GROUP];
} group;

void wm_recorder_note(wm_jobs *jobs, wm_job *job)
{
    if (job->dirty)
        return;
    job->dirty = true;
    TAILQ_INSERT_TAIL(&jobs->dirty, job, in_dirty);
    pthread_cond_signal(&jobs->to_record);
}

static void gather(wm_jobs *jobs, group *g)
{
    g->sync = false;
    for (g->count = 0; g->count < LARGEST_GROUP && !TAILQ_EMPTY(&jobs->dirty); g->count++) {
        wm_job *job = g->jobs[g->count] = TAILQ_FIRST(&jobs->dirty);
        TAILQ_REMOVE(&jobs->dirty, job, in_dirty);
        job->dirty = false;
        job->offered = true;
        job->holders++;
        const bool ended = wm_job_ended(job->row.info.status);
        g->changes[g->count] = (wm_change){job->row,
                                           ended         ? job->result_contents
                                           : job->stored ? NULL
                                                         : job->input_contents,
                                           !job->stored, .input = job->input};
        /* If a start were lost to a power cut, the job would merely get an attempt more. */
        g->sync |= job->row.durable && (ended || !job->shown.durable);
    }
}

/* In a shared store the job is now out of this node's hands. Its watcher may have heard of its end already. */
static void publish(wm_jobs *jobs, wm_job *job, const wm_row *row)
{
    job->stored = true;
    if (!wm_job_ended(job->shown.info.status))
        job->shown = *row;
    if (wm_job_ended(row->info.status)) {
        wm_tally_count(jobs, &row->info);
    } else if (job->row.info.status == WM_JOB_QUEUED) {
        free(job->input_contents);
        job->input_contents = NULL;
    }
    if (jobs->cluster || wm_job_ended(row->info.status))
        wm_job_leave(jobs, job);
}

/* Nobody knows the id of a job that was never stored, so its request can be refused as if it had never come. */
static void settle(wm_jobs *jobs, wm_job *job, const wm_change *change, bool committed)
{
    static const wm_error too_late = {WM_UNAVAILABLE, "", "the store took so long that it dropped the job's data"};
    if (committed && !change->refused) {
        publish(jobs, job, &change->row);
    } else if (change->is_new) {
        job->outrun = committed && change->row.key;
        wm_job_abandon(jobs, job, committed ? &too_late : &jobs->store_fault);
    } else if (committed) {
        wm_job_fence(jobs, job);
    } else {
        wm_recorder_note(jobs, job);
    }
}

static void tidy(wm_jobs *jobs, group *g, bool committed)
{
    wm_store_clean_up(jobs->store, g->changes, g->count, committed);
    for (size_t i = 0; i < g->count; i++) {
        const wm_change *change = &g->changes[i];
        if (committed && !change->refused && wm_job_ended(change->row.info.status) &&
            jobs->settings->log >= WM_LOG_JOBS)
            wm_tally_log(&change->row.info);
        wm_job_drop(g->jobs[i]);
    }
}

void wm_recorder_note_health(wm_jobs *jobs, wm_status status, const wm_error *err)
{
    if (status != jobs->store_fault.status)
        wm_log("%s", status == WM_OK ? "the store works again" : err->detail);
    if (status == WM_OK)
        jobs->store_fault.status = WM_OK;
    else
        jobs->store_fault = *err;
}

/* Called, and returns, with the lock held. */
static bool record(wm_jobs *jobs, group *g)
{
    wm_error err;
    struct wm_waiters woken = LIST_HEAD_INITIALIZER(woken);
    wm_status status = jobs->cluster ? wm_admission_screen(jobs, &woken, &err) : WM_OK;
    gather(jobs, g);
    pthread_mutex_unlock(&jobs->lock);
    if (status == WM_OK)
        status = wm_store_commit(jobs->store, g->changes, g->count, g->sync, &err);
    pthread_mutex_lock(&jobs->lock);
    wm_recorder_note_health(jobs, status, &err);

    for (size_t i = 0; i < g->count; i++) {
        settle(jobs, g->jobs[i], &g->changes[i], status == WM_OK);
        wm_waiters_gather(jobs, g->jobs[i], &woken);
    }
    pthread_cond_broadcast(&jobs->recorded);
    pthread_mutex_unlock(&jobs->lock);
    wm_waiters_wake(&woken);
    tidy(jobs, g, status == WM_OK);
    pthread_mutex_lock(&jobs->lock);
    return status == WM_OK;
}

/* Also asks a failed store whether it has recovered: with the server unready, no job may come to find out. A shared
 * store is asked by the keeper. Returns when it is next due. */
static double expire(wm_jobs *jobs)
{
    wm_error err;
    bool more = false;
    const bool failing = !jobs->cluster && jobs->store_fault.status != WM_OK && TAILQ_EMPTY(&jobs->dirty);
    pthread_mutex_unlock(&jobs->lock);
    wm_status status = wm_store_expire(jobs->store, &more, &err);
    if (failing)
        status = wm_store_probe(jobs->store, &err);
    pthread_mutex_lock(&jobs->lock);
    if (failing || status != WM_OK)
        wm_recorder_note_health(jobs, status, &err);
    return wm_clock_s() + (more && status == WM_OK ? 0 : EXPIRE_EVERY_S);
}

void *wm_recorder_main(void *argument)
{
    wm_jobs *jobs = argument;
    group g;
    double expire_s = 0, retry_s = 0;
    pthread_mutex_lock(&jobs->lock);
    while (!jobs->closing) {
        const double now_s = wm_clock_s();
        const bool due = !TAILQ_EMPTY(&jobs->dirty) && now_s >= retry_s;
        if (due && !record(jobs, &g))
            retry_s = wm_clock_s() + RETRY_S;
        if (now_s >= expire_s)
            expire_s = expire(jobs);
        else if (!due)
            wm_wait_until(&jobs->to_record, &jobs->lock, TAILQ_EMPTY(&jobs->dirty) ? expire_s : retry_s);
    }
    while (!TAILQ_EMPTY(&jobs->dirty) && record(jobs, &g))
        continue;
    pthread_mutex_unlock(&jobs->lock);
    return NULL;
}
