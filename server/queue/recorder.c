/* Group commit. One thread stores every job that has changed since its last commit, and then lets clients know. */
#include "compute/core/clock.h"
#include "server/log.h"
#include "server/queue/state.h"

#include <stdlib.h>

enum { LARGEST_GROUP = 256 };

static const double RETRY_S = 0.2, EXPIRE_EVERY_S = 1;

typedef struct {
    size_t count;
    bool sync;
    bool frees_sources; /* some of which may be hidden, and kept for these jobs alone */
    wm_job *jobs[LARGEST_GROUP];
    wm_change changes[LARGEST_GROUP];
} group;

void wm_recorder_note_batched(wm_queue *queue, wm_job *job)
{
    if (!job->dirty)
        TAILQ_INSERT_TAIL(&queue->dirty, job, in_dirty);
    job->dirty = true;
}

void wm_recorder_note(wm_queue *queue, wm_job *job)
{
    wm_recorder_note_batched(queue, job);
    pthread_cond_signal(&queue->to_record);
}

/* The row must be safe before the file of the former checkpoint goes. */
static void note_checkpoint(group *g, const wm_job *job)
{
    if (wm_job_is_checkpoint_stored(job))
        return;
    g->changes[g->count].former_checkpoint = job->shown.checkpoint.blob;
    g->sync = true;
}

static void gather(wm_queue *queue, group *g)
{
    g->sync = g->frees_sources = false;
    for (g->count = 0; g->count < LARGEST_GROUP && !TAILQ_EMPTY(&queue->dirty); g->count++) {
        wm_job *job = g->jobs[g->count] = TAILQ_FIRST(&queue->dirty);
        const bool is_new = job->storage != WM_ROW_STORED, ended = wm_job_ended(job->row.info.status);
        TAILQ_REMOVE(&queue->dirty, job, in_dirty);
        job->dirty = false;
        job->storage = is_new ? WM_ROW_SENT : WM_ROW_STORED;
        job->holders++;
        const char *contents = ended ? job->result_contents : is_new ? job->input_contents : NULL;
        g->changes[g->count] = (wm_change){job->row, contents, is_new, .input = job->input,
                                           .gives_up_lease = !ended && job->stage == WM_STAGE_HANDING_OVER};
        note_checkpoint(g, job);
        g->frees_sources |= ended && job->has_sources;
        /* If a start were lost to a power cut, the job would merely get an attempt more. */
        g->sync |= job->row.durable && (ended || !job->shown.durable);
    }
}

/* A job that is dirty again has changed during the commit. In a cluster, its end may have been shown already. */
static void publish(wm_queue *queue, wm_job *job, const wm_change *change)
{
    const wm_row *row = &change->row;
    if (change->made_due)
        wm_chains_wake(queue);
    job->storage = WM_ROW_STORED;
    if (!wm_job_ended(job->shown.info.status))
        job->shown = *row;
    if (wm_job_ended(row->info.status)) {
        wm_tally_count(queue, &row->info);
    } else if (job->row.info.status == WM_JOB_QUEUED) {
        free(job->input_contents);
        job->input_contents = NULL;
    }
    if (job->stage == WM_STAGE_HANDING_OVER && !job->dirty)
        wm_job_leave(queue, job, WM_STAGE_IN_STORE);
}

/* Nobody knows the id of a job that was never stored, so its request can be refused as if it had never come. */
static void settle(wm_queue *queue, wm_job *job, const wm_change *change, bool committed)
{
    if (job->stage == WM_STAGE_ABANDONED) /* its lease was found lost during the commit */
        return;
    if (committed && change->refused)
        queue->kind->refused(queue, job);
    else if (committed)
        publish(queue, job, change);
    else if (change->is_new)
        wm_job_abandon(queue, job, WM_STAGE_ABANDONED, &queue->store_fault);
    else
        wm_recorder_note(queue, job);
}

static void tidy(wm_queue *queue, group *g, bool committed)
{
    wm_store_clean_up(queue->store, g->changes, g->count, committed);
    for (size_t i = 0; i < g->count; i++) {
        const wm_change *change = &g->changes[i];
        if (committed && !change->refused && wm_job_ended(change->row.info.status) &&
            queue->settings->log >= WM_LOG_JOBS)
            wm_tally_log(&change->row.info);
        wm_job_drop(g->jobs[i]);
    }
}

void wm_recorder_note_health(wm_queue *queue, wm_status status, const wm_error *err)
{
    if (status != queue->store_fault.status)
        wm_log("%s", status == WM_OK ? "the store works again" : err->detail);
    if (status == WM_OK)
        queue->store_fault.status = WM_OK;
    else
        queue->store_fault = *err;
}

/* Called, and returns, with the lock held. */
static bool record(wm_queue *queue, group *g)
{
    wm_error err;
    struct wm_watch_list woken = LIST_HEAD_INITIALIZER(woken);
    wm_status status = queue->kind->screen ? queue->kind->screen(queue, &woken, &err) : WM_OK;
    gather(queue, g);
    pthread_mutex_unlock(&queue->lock);
    if (status == WM_OK)
        status = wm_store_commit(queue->store, g->changes, g->count, g->sync, &err);
    pthread_mutex_lock(&queue->lock);
    wm_recorder_note_health(queue, status, &err);

    for (size_t i = 0; i < g->count; i++) {
        settle(queue, g->jobs[i], &g->changes[i], status == WM_OK);
        wm_sleepers_gather(g->jobs[i], &woken);
    }
    pthread_cond_broadcast(&queue->recorded);
    pthread_mutex_unlock(&queue->lock);
    wm_sleepers_wake(&woken);
    tidy(queue, g, status == WM_OK);
    pthread_mutex_lock(&queue->lock);
    return status == WM_OK;
}

/* Returns when it is next due. */
static double expire(wm_queue *queue)
{
    wm_error err;
    bool more = false;
    pthread_mutex_unlock(&queue->lock);
    const wm_status status = wm_store_expire(queue->store, &more, &err);
    pthread_mutex_lock(&queue->lock);
    if (status != WM_OK)
        wm_recorder_note_health(queue, status, &err);
    else if (queue->kind->each_second)
        queue->kind->each_second(queue);
    return wm_clock_s() + (more && status == WM_OK ? 0 : EXPIRE_EVERY_S);
}

void *wm_recorder_main(void *argument)
{
    wm_queue *queue = argument;
    group g;
    double expire_s = 0, retry_s = 0;
    pthread_mutex_lock(&queue->lock);
    while (!queue->closing) {
        const double now_s = wm_clock_s();
        const bool due = !TAILQ_EMPTY(&queue->dirty) && now_s >= retry_s;
        if (due && !record(queue, &g))
            retry_s = wm_clock_s() + RETRY_S;
        if (now_s >= expire_s || (due && g.frees_sources))
            expire_s = expire(queue);
        else if (!due)
            wm_wait_until(&queue->to_record, &queue->lock, TAILQ_EMPTY(&queue->dirty) ? expire_s : retry_s);
    }
    while (!TAILQ_EMPTY(&queue->dirty) && record(queue, &g))
        continue;
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}
