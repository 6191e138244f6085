/* One thread hears the store's events, and wakes whoever they concern. */
#include "server/queue/cluster/cluster.h"

#include <string.h>
#include <unistd.h>

enum { RETRY_US = 100000 };

static const unsigned lanes_of[] = {[WM_NEEDS_LITTLE] = 1 << WM_LANE_TINY,
                                    [WM_NEEDS_CPU] = 1 << WM_LANE_CPU,
                                    [WM_NEEDS_GPU] = 1 << WM_LANE_CUDA,
                                    [WM_PREFERS_GPU] = 1 << WM_LANE_CPU | 1 << WM_LANE_CUDA};

static void stop(wm_queue *queue, const char *id)
{
    for (wm_job *job = LIST_FIRST(&wm_cluster_of(queue)->held); job; job = LIST_NEXT(job, in_index))
        if (job->stage != WM_STAGE_HANDING_OVER && strcmp(job->row.info.id, id) == 0)
            wm_job_cancel(queue, job);
}

static void act(void *context, wm_event event)
{
    wm_queue *queue = context;
    pthread_mutex_lock(&queue->lock);
    if (event.kind == WM_EVENT_QUEUED && event.demand.kind == WM_NEEDS_INPUT)
        wm_chains_wake(queue);
    else if (event.kind == WM_EVENT_QUEUED)
        wm_claimer_wake(queue, lanes_of[event.demand.kind]);
    if (event.kind == WM_EVENT_STOP)
        stop(queue, event.id);
    if (event.kind == WM_EVENT_ENDED || event.kind == WM_EVENT_GAP)
        wm_watcher_note(queue, event.id);
    if (event.kind == WM_EVENT_MEMBERS || event.kind == WM_EVENT_GAP) { /* a beat makes up for all else */
        wm_cluster_of(queue)->beat_due = true;
        pthread_cond_signal(&wm_cluster_of(queue)->to_beat);
    }
    pthread_mutex_unlock(&queue->lock);
}

void *wm_listener_main(void *argument)
{
    wm_queue *queue = argument;
    const unsigned kinds = 1 << WM_EVENT_MEMBERS | (wm_cluster_of(queue)->serves ? 1 << WM_EVENT_ENDED : 0) |
                           (wm_cluster_of(queue)->works ? 1 << WM_EVENT_QUEUED | 1 << WM_EVENT_STOP : 0);
    for (bool closing = false; !closing;) {
        if (wm_store_listen(queue->store, kinds, act, queue, &(wm_error){0}) != WM_OK)
            usleep(RETRY_US);
        pthread_mutex_lock(&queue->lock);
        closing = queue->closing;
        pthread_mutex_unlock(&queue->lock);
    }
    return NULL;
}
