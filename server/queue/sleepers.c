/* The watches that are asleep, and the timer that keeps their deadlines and those of jobs. Whoever unlinks a watch
 * wakes it, once. */
#include "compute/core/clock.h"
#include "server/queue/state.h"

#include <math.h>

static const double TICK_S = 0.05;

/* A job that overstays this in the tiny lane was misjudged, and starts again among the others. */
static const double LONGEST_TINY_S = 0.05;

static double deadline_of(const wm_watch *watch)
{
    return watch->phase == WM_PHASE_AWAIT_DURABLE ? watch->durable_by_s : watch->deadline_s;
}

static bool has_reason_to_wake(const wm_watch *watch)
{
    const wm_row *shown = &watch->job->live->shown;
    if (wm_job_ended(shown->info.status))
        return true;
    if (watch->phase == WM_PHASE_AWAIT_DURABLE)
        return shown->durable;
    return watch->purpose != WM_WATCH_STOP && (watch->queue->draining || *watch->client_gone);
}

static void take(wm_watch *watch, struct wm_watch_list *woken)
{
    LIST_REMOVE(watch, of_job);
    LIST_REMOVE(watch, of_all);
    if (watch->queue->kind->unwatch)
        watch->queue->kind->unwatch(watch->job->live);
    LIST_INSERT_HEAD(woken, watch, of_all);
}

void wm_sleepers_gather(wm_job *job, struct wm_watch_list *woken)
{
    for (wm_watch *watch = LIST_FIRST(&job->sleepers), *next = NULL; watch; watch = next) {
        next = LIST_NEXT(watch, of_job);
        if (has_reason_to_wake(watch))
            take(watch, woken);
    }
}

void wm_sleepers_wake(struct wm_watch_list *woken)
{
    for (wm_watch *watch = LIST_FIRST(woken), *next = NULL; watch; watch = next) {
        next = LIST_NEXT(watch, of_all);
        watch->wake(watch->context);
    }
}

void wm_watch_sleep(wm_watch *watch)
{
    wm_queue *queue = watch->queue;
    wm_job *job = watch->job->live;
    watch->has_slept = true;
    pthread_mutex_lock(&queue->lock);
    const bool is_over = has_reason_to_wake(watch);
    if (!is_over) {
        LIST_INSERT_HEAD(&job->sleepers, watch, of_job);
        LIST_INSERT_HEAD(&queue->sleepers, watch, of_all);
        if (queue->kind->watch && watch->phase == WM_PHASE_AWAIT_END)
            queue->kind->watch(queue, job);
        if (deadline_of(watch) < queue->next_tick_s)
            pthread_cond_signal(&queue->to_tick);
    }
    pthread_mutex_unlock(&queue->lock);
    if (is_over)
        watch->wake(watch->context);
}

static void stop_overdue_jobs(wm_queue *queue, double now_s)
{
    WM_FOR_EACH_SLOT (slot, queue) {
        wm_job *job = slot->job;
        if (!job || job->stop != WM_OK)
            continue;
        if (wm_job_run_s(job) >= job->row.timeout_s)
            wm_job_stop(job, WM_TIMEOUT);
        else if ((job->lane == WM_LANE_TINY && now_s - slot->began_s >= LONGEST_TINY_S) ||
                 (queue->draining && now_s >= queue->drain_by_s && !slot->checkpoints.is_saving))
            wm_job_stop(job, WM_UNAVAILABLE);
    }
}

static void tick(wm_queue *queue, double now_s)
{
    stop_overdue_jobs(queue, now_s);
    wm_shares_charge(queue, now_s);
    wm_shares_settle(queue);
    wm_owners_forget_idle(queue);
    wm_deal(queue);
    if (queue->tiny_batch_s > 0) /* the job after that batch may not be tiny after all */
        pthread_cond_signal(&queue->to_record);
}

void *wm_timer_main(void *argument)
{
    wm_queue *queue = argument;
    pthread_mutex_lock(&queue->lock);
    while (!queue->closing) {
        const double now_s = wm_clock_s();
        tick(queue, now_s);
        queue->next_tick_s = now_s + TICK_S;

        struct wm_watch_list woken = LIST_HEAD_INITIALIZER(woken);
        for (wm_watch *watch = LIST_FIRST(&queue->sleepers), *next = NULL; watch; watch = next) {
            next = LIST_NEXT(watch, of_all);
            if (deadline_of(watch) <= now_s || has_reason_to_wake(watch))
                take(watch, &woken);
            else
                queue->next_tick_s = fmin(queue->next_tick_s, deadline_of(watch));
        }
        if (LIST_EMPTY(&woken)) {
            wm_wait_until(&queue->to_tick, &queue->lock, queue->next_tick_s);
        } else {
            pthread_mutex_unlock(&queue->lock);
            wm_sleepers_wake(&woken);
            pthread_mutex_lock(&queue->lock);
        }
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}
