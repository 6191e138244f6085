/* The node's heartbeat. Each beat renews its leases with their jobs' progress, takes back the leases of others that
 * have lapsed, and learns of the queue and the workers. It also finds out when a failed store works again. */
#include "compute/core/clock.h"
#include "server/log.h"
#include "server/queue/cluster/cluster.h"

#include <math.h>

static const double BEAT_S = 0.5;

/* The job may be running elsewhere by now. One that is being handed over hears of it from its commit. */
static void note_renewal(wm_queue *queue, const wm_renewal *renewal)
{
    wm_job *job = wm_job_find_live(queue, renewal->id, renewal->lease);
    if (!job || job->stage == WM_STAGE_HANDING_OVER)
        return;
    if (!renewal->held) {
        wm_claimer_note_room(queue, job);
        wm_cluster_fence(queue, job);
    } else if (renewal->stopping) {
        wm_job_cancel(queue, job);
    }
}

static wm_status renew(wm_queue *queue, wm_error *err)
{
    wm_buffer list = {0};
    pthread_mutex_lock(&queue->lock);
    for (const wm_job *job = LIST_FIRST(&wm_cluster_of(queue)->held); job; job = LIST_NEXT(job, in_index)) {
        wm_renewal renewal = {.lease = job->row.lease, .run_s = wm_job_run_s(job), .progress = job->row.info.progress};
        wm_text_copy(renewal.id, sizeof renewal.id, job->row.info.id);
        wm_buffer_append(&list, &renewal, sizeof renewal);
    }
    pthread_mutex_unlock(&queue->lock);

    wm_renewal *renewals = (wm_renewal *)list.data;
    const size_t count = list.size / sizeof *renewals;
    const wm_status status = list.failed
                                 ? wm_fail_memory(err)
                                 : wm_store_renew(queue->store, &wm_cluster_of(queue)->holder, renewals, count, err);
    pthread_mutex_lock(&queue->lock);
    for (size_t i = 0; i < count && status == WM_OK; i++)
        note_renewal(queue, &renewals[i]);
    pthread_mutex_unlock(&queue->lock);
    wm_buffer_free(&list);
    return status;
}

static wm_status enrol(wm_queue *queue, const wm_holder *holder, wm_error *err)
{
    wm_buffer list = {0};
    pthread_mutex_lock(&queue->lock);
    for (const wm_device *d = queue->devices; wm_cluster_of(queue)->works && d <= wm_queue_cpu(queue); d++) {
        wm_member member = {.ordinal = d == wm_queue_cpu(queue) ? -1 : d->gpu.ordinal,
                            .streams = d->turns,
                            .busy = wm_device_busy(d),
                            .total_bytes = d->total_bytes,
                            .used_bytes = d->used_bytes,
                            .host_bytes = wm_queue_cpu(queue)->total_bytes,
                            .speed = d->gpu.speed};
        wm_text_copy(member.id, sizeof member.id, d->id);
        wm_text_copy(member.name, sizeof member.name, d->name);
        wm_text_copy(member.node, sizeof member.node, wm_cluster_of(queue)->node);
        wm_buffer_append(&list, &member, sizeof member);
    }
    pthread_mutex_unlock(&queue->lock);
    const wm_status status =
        list.failed ? wm_fail_memory(err)
                    : wm_store_enrol(queue->store, holder, (wm_member *)list.data, list.size / sizeof(wm_member), err);
    wm_buffer_free(&list);
    return status;
}

static wm_status survey(wm_queue *queue, wm_error *err)
{
    wm_buffer usages = {0}, members = {0};
    wm_status status = wm_store_census(queue->store, &usages, err);
    if (status == WM_OK)
        status = wm_store_members(queue->store, &members, err);
    if (status == WM_OK) {
        pthread_mutex_lock(&queue->lock);
        const wm_buffer former = wm_cluster_of(queue)->members;
        wm_cluster_of(queue)->members = members;
        wm_cluster_of(queue)->queued = (int)wm_holding_of_queue(&usages, "").total;
        members = former;
        pthread_mutex_unlock(&queue->lock);
    }
    wm_buffer_free(&usages);
    wm_buffer_free(&members);
    return status;
}

void wm_keeper_note_reaped(void *queue, const wm_row *row)
{
    const wm_job_info *info = &row->info;
    if (!wm_job_ended(info->status)) {
        wm_log("job %s is queued again: the worker of attempt %d is lost", info->id, info->attempts);
        return;
    }
    wm_tally_count(queue, info);
    if (((const wm_queue *)queue)->settings->log >= WM_LOG_JOBS)
        wm_tally_log(info);
}

/* Lapsed leases are taken only until `reap_until_s`: a beat that has been held up says nothing about other nodes. */
static wm_status beat(wm_queue *queue, const char *dead_holder, double reap_until_s, wm_error *err)
{
    WM_TRY(renew(queue, err));
    WM_TRY(enrol(queue, &wm_cluster_of(queue)->holder, err));
    WM_TRY(survey(queue, err));
    WM_TRY(wm_notices_exchange(queue, &wm_cluster_of(queue)->holder, err));
    const wm_reaping reaping = {wm_clock_s() < reap_until_s, dead_holder, WM_MOST_ATTEMPTS};
    return wm_store_reap(queue->store, reaping, wm_keeper_note_reaped, queue, err);
}

wm_status wm_keeper_join(wm_queue *queue, wm_error *err)
{
    return beat(queue, wm_cluster_of(queue)->holder.name, 0, err);
}

void wm_keeper_leave(wm_queue *queue)
{
    wm_holder leaving = wm_cluster_of(queue)->holder;
    leaving.lease_s = 0;
    if (enrol(queue, &leaving, &(wm_error){0}) == WM_OK)
        (void)wm_notices_exchange(queue, &leaving, &(wm_error){0});
}

/* While the database is away nobody can renew, so every lease lapses. A node therefore reaps only once it has itself
 * been in touch for the length of a lease: by then all who are alive have had their chance. */
void *wm_keeper_main(void *argument)
{
    wm_queue *queue = argument;
    wm_cluster *cluster = wm_cluster_of(queue);
    const double lease_s = cluster->holder.lease_s, beat_s = fmin(BEAT_S, lease_s / 4);
    double in_touch_s = wm_clock_s(), last_s = in_touch_s;
    pthread_mutex_lock(&queue->lock);
    while (!queue->closing) {
        if (!cluster->beat_due && wm_clock_s() < last_s + beat_s) {
            wm_wait_until(&cluster->to_beat, &queue->lock, last_s + beat_s);
            continue;
        }
        const bool failing = queue->store_fault.status != WM_OK;
        const double began_s = wm_clock_s();
        if (failing || began_s - last_s > lease_s / 2)
            in_touch_s = began_s;
        last_s = began_s;
        cluster->beat_due = false;
        pthread_mutex_unlock(&queue->lock);
        wm_error err;
        wm_status status = failing ? wm_store_probe(queue->store, &err) : WM_OK;
        if (status == WM_OK)
            status = beat(queue, NULL, began_s - in_touch_s >= lease_s ? began_s + lease_s / 2 : 0, &err);
        pthread_mutex_lock(&queue->lock);
        if (failing || status != WM_OK)
            wm_recorder_note_health(queue, status, &err);
        wm_claimer_return_unstarted(queue);
        wm_claimer_wake(queue, ~0U);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}
