/* Opening and closing the queue, and how it stands as a whole. */
#include "compute/core/clock.h"
#include "server/queue/state.h"

#include <stdlib.h>

/* At a clean stop, a job that has run for less than the first simply starts again. Others have the second in which to
 * come to a place where they can save. */
static const double WORTH_SAVING_S = 0.5, DRAIN_S = 3;

static wm_status start_thread(wm_queue *queue, const char *name, void *(*run)(void *), wm_error *err)
{
    WM_TRY(wm_thread_start(&queue->threads[queue->started], name, run, queue, err));
    queue->started++;
    return WM_OK;
}

static wm_status start(wm_queue *queue, const char *address, wm_error *err)
{
    size_t problems = 0;
    while (wm_problems[problems])
        problems++;
    queue->tallies = calloc(problems + 1, sizeof *queue->tallies);
    if (!queue->tallies)
        return wm_fail_memory(err);
    WM_TRY(wm_devices_open(queue, err));
    WM_TRY(queue->kind->open(queue, address, err));
    WM_TRY(start_thread(queue, "wm-recorder", wm_recorder_main, err));
    WM_TRY(start_thread(queue, "wm-timer", wm_timer_main, err));
    if (queue->slot_count > 0 && queue->settings->device != WM_USE_CPU)
        WM_TRY(start_thread(queue, "wm-gpus", queue->gpus ? wm_gpu_monitor_main : wm_gpu_search_main, err));
    return queue->kind->start ? queue->kind->start(queue, err) : WM_OK;
}

wm_status wm_queue_open(wm_queue **opened, const wm_settings *settings, wm_store *store, const char *address,
                        void (*ask_for_restart)(void), wm_error *err)
{
    const wm_queue_kind *kind = settings->store ? &wm_cluster_queue : &wm_local_queue;
    wm_queue *queue = calloc(1, kind->bytes);
    if (!queue)
        return wm_fail_memory(err);
    *queue = (wm_queue){.kind = kind,
                        .settings = settings,
                        .store = store,
                        .ask_for_restart = ask_for_restart,
                        .charged_s = wm_clock_s(),
                        .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                        .to_record = PTHREAD_COND_INITIALIZER,
                        .recorded = PTHREAD_COND_INITIALIZER,
                        .to_tick = PTHREAD_COND_INITIALIZER,
                        .to_monitor = PTHREAD_COND_INITIALIZER,
                        .to_resolve = PTHREAD_COND_INITIALIZER};
    TAILQ_INIT(&queue->dirty);
    for (int lane = 0; lane < WM_LANE_COUNT; lane++)
        TAILQ_INIT(&queue->lanes[lane].accounts);
    const wm_status status = start(queue, address, err);
    if (status == WM_OK) {
        *opened = queue;
    } else {
        wm_queue_drain(queue);
        wm_queue_close(queue);
    }
    return status;
}

void wm_queue_drain(wm_queue *queue)
{
    if (!queue)
        return;
    pthread_mutex_lock(&queue->lock);
    queue->draining = true;
    queue->drain_by_s = wm_clock_s() + DRAIN_S;
    WM_FOR_EACH_SLOT (slot, queue) {
        if (slot->job && slot->job->stop == WM_OK && wm_job_run_s(slot->job) < WORTH_SAVING_S)
            wm_job_stop(slot->job, WM_UNAVAILABLE);
        pthread_cond_signal(&slot->wake);
    }
    wm_lanes_requeue_evicted(queue);
    wm_deal(queue);
    pthread_cond_broadcast(&queue->recorded);
    pthread_cond_signal(&queue->to_resolve);
    pthread_cond_signal(&queue->to_tick);
    pthread_mutex_unlock(&queue->lock);
    if (queue->kind->drain)
        queue->kind->drain(queue);
}

void wm_queue_close(wm_queue *queue)
{
    if (!queue)
        return;
    pthread_mutex_lock(&queue->lock);
    queue->closing = true;
    pthread_cond_signal(&queue->to_record);
    pthread_cond_signal(&queue->to_tick);
    pthread_cond_signal(&queue->to_monitor);
    pthread_mutex_unlock(&queue->lock);
    for (int i = 0; i < queue->started; i++)
        pthread_join(queue->threads[i], NULL);
    if (queue->kind->close)
        queue->kind->close(queue);

    for (int bucket = 0; bucket < WM_JOB_BUCKETS; bucket++) {
        for (wm_job *job = LIST_FIRST(&queue->live[bucket]), *next = NULL; job; job = next) {
            next = LIST_NEXT(job, in_live);
            wm_job_drop(job);
        }
    }
    WM_FOR_EACH_SLOT (slot, queue)
        if (slot->job) /* its worker could not be started */
            wm_job_drop(slot->job);
    free(queue->tallies);
    wm_owners_free(queue);
    wm_devices_close(queue);
    free(queue);
}

wm_status wm_queue_ready(wm_queue *queue, wm_error *err)
{
    pthread_mutex_lock(&queue->lock);
    wm_status status = queue->store_fault.status;
    if (status != WM_OK)
        *err = queue->store_fault;
    else if (queue->draining || queue->poisoned)
        status = wm_fail(err, WM_UNAVAILABLE, NULL, "the server is stopping");
    pthread_mutex_unlock(&queue->lock);
    return status;
}

wm_queue_figures wm_queue_measure(wm_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    const wm_queue_figures figures = {queue->kind->count_queued(queue), queue->lent_bytes, queue->saving_s,
                                      queue->tallies};
    pthread_mutex_unlock(&queue->lock);
    return figures;
}

wm_device_info *wm_queue_devices(wm_queue *queue, bool of_all_nodes, size_t *count, wm_arena *arena, wm_error *err)
{
    pthread_mutex_lock(&queue->lock);
    wm_device_info *infos =
        (of_all_nodes ? queue->kind->describe_devices : wm_devices_describe)(queue, count, arena, err);
    pthread_mutex_unlock(&queue->lock);
    return infos;
}
