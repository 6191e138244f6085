/* Waiting for a job that another node runs. One thread reads, in groups, the watched jobs that may have ended.
 *
 * A job is stale when its end is announced, when announcements may have been missed, and when a watch of it begins to
 * sleep, since it may have ended just before. */
#include "compute/core/clock.h"
#include "server/queue/cluster/cluster.h"

#include <string.h>

enum { LARGEST_GROUP = 256 };

static const double RETRY_S = 0.2;

static void mark_stale(wm_cluster *cluster, wm_job *job)
{
    if (WM_IS_LISTED(job, in_stale) || !WM_IS_LISTED(job, in_watched))
        return;
    LIST_INSERT_HEAD(&cluster->stale, job, in_stale);
    pthread_cond_signal(&cluster->to_watch);
}

void wm_watcher_add(wm_queue *queue, wm_job *job)
{
    LIST_INSERT_HEAD(&wm_cluster_of(queue)->watched[job->row.number % WM_JOB_BUCKETS], job, in_watched);
    if (job->storage != WM_ROW_UNSENT)
        mark_stale(wm_cluster_of(queue), job);
}

void wm_watcher_remove(wm_job *job)
{
    WM_UNLIST(job, in_watched);
    WM_UNLIST(job, in_stale);
}

void wm_watcher_note(wm_queue *queue, const char *id)
{
    const int first = id ? (int)(wm_store_number(id) % WM_JOB_BUCKETS) : 0, end = id ? first + 1 : WM_JOB_BUCKETS;
    for (int bucket = first; bucket < end; bucket++)
        for (wm_job *job = LIST_FIRST(&wm_cluster_of(queue)->watched[bucket]); job; job = LIST_NEXT(job, in_watched))
            if (!id || strcmp(job->row.info.id, id) == 0)
                mark_stale(wm_cluster_of(queue), job);
}

typedef struct {
    wm_queue *queue;
    size_t count;
    wm_job *members[LARGEST_GROUP];
    const char *ids[LARGEST_GROUP];
    bool missing[LARGEST_GROUP]; /* it had been stored before the read began, and has not been found */
} group;

static void show_end(wm_job *job, const wm_row *row, const char *contents)
{
    if (job->row.input_form == WM_INPUT_AWAITED) /* short of memory, it shows the request's hrefs */
        (void)wm_job_set_input(job, row->info.input_json, &(wm_error){0});
    job->shown = *row;
    job->shown.info.input_json = job->row.info.input_json;
    job->shown.key = row->key ? job->row.key : NULL;
    job->result_contents = wm_job_copy_contents(row, contents);
}

/* Several requests may be waiting for one job. */
static void note_row(void *context, const wm_row *row, const char *contents)
{
    group *g = context;
    pthread_mutex_lock(&g->queue->lock);
    for (size_t i = 0; i < g->count; i++) {
        wm_job *job = g->members[i];
        if (job->row.number != row->number || strcmp(g->ids[i], row->info.id) != 0)
            continue;
        g->missing[i] = false;
        if (wm_job_ended(row->info.status) && !wm_job_ended(job->shown.info.status))
            show_end(job, row, contents);
    }
    pthread_mutex_unlock(&g->queue->lock);
}

static void gather(wm_cluster *cluster, group *g)
{
    for (g->count = 0; g->count < LARGEST_GROUP && !LIST_EMPTY(&cluster->stale); g->count++) {
        wm_job *job = g->members[g->count] = LIST_FIRST(&cluster->stale);
        g->ids[g->count] = job->row.info.id;
        g->missing[g->count] = job->storage == WM_ROW_STORED;
        job->holders++;
        WM_UNLIST(job, in_stale);
    }
}

/* Called, and returns, with the lock held. */
static bool read_group(wm_queue *queue, group *g)
{
    gather(wm_cluster_of(queue), g);
    pthread_mutex_unlock(&queue->lock);
    const bool read = wm_store_read(queue->store, g->ids, g->count, note_row, g, &(wm_error){0}) == WM_OK;
    pthread_mutex_lock(&queue->lock);

    struct wm_watch_list woken = LIST_HEAD_INITIALIZER(woken);
    for (size_t i = 0; i < g->count; i++) {
        wm_job *job = g->members[i];
        if (!read) {
            mark_stale(wm_cluster_of(queue), job);
        } else if (g->missing[i] && !wm_job_ended(job->shown.info.status)) {
            wm_job_move(job, WM_STAGE_ABANDONED);
            job->shown.info.status = WM_JOB_FAILED;
            (void)wm_store_no_job(g->ids[i], &job->shown.info.error);
        }
        wm_sleepers_gather(job, &woken);
        wm_job_drop(job);
    }
    pthread_mutex_unlock(&queue->lock);
    wm_sleepers_wake(&woken);
    pthread_mutex_lock(&queue->lock);
    return read;
}

void *wm_watcher_main(void *argument)
{
    wm_queue *queue = argument;
    wm_cluster *cluster = wm_cluster_of(queue);
    group g = {.queue = queue};
    double retry_s = 0;
    pthread_mutex_lock(&queue->lock);
    while (!queue->closing) {
        if (LIST_EMPTY(&cluster->stale))
            pthread_cond_wait(&cluster->to_watch, &queue->lock);
        else if (wm_clock_s() < retry_s)
            wm_wait_until(&cluster->to_watch, &queue->lock, retry_s);
        else if (!read_group(queue, &g))
            retry_s = wm_clock_s() + RETRY_S;
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}
