/* The node's heartbeat. Each beat renews its leases with their jobs' progress, takes back the leases of others that
 * have lapsed, and learns of the queue and the workers. It also finds out when a failed store works again. */
#include "compute/core/clock.h"
#include "server/jobs/cluster/cluster.h"
#include "server/log.h"

#include <math.h>
#include <string.h>

static const double BEAT_S = 0.5;

/* The job may be running elsewhere by now. One that is returning hears of it from its commit. */
static void note_renewal(wm_jobs *jobs, const wm_renewal *renewal)
{
    wm_job *job = LIST_FIRST(&jobs->live[wm_store_number(renewal->id) % WM_JOB_BUCKETS]);
    while (job && (job->row.lease != renewal->lease || strcmp(job->row.info.id, renewal->id) != 0))
        job = LIST_NEXT(job, in_bucket);
    if (!job || job->returning)
        return;
    if (!renewal->held) {
        wm_claimer_note_return(jobs, job);
        wm_job_fence(jobs, job);
    } else if (renewal->stopping) {
        wm_job_cancel(jobs, job);
    }
}

static wm_status renew(wm_jobs *jobs, wm_error *err)
{
    wm_buffer list = {0};
    pthread_mutex_lock(&jobs->lock);
    for (const wm_job *job = LIST_FIRST(&jobs->cluster->held); job; job = LIST_NEXT(job, in_cluster)) {
        wm_renewal renewal = {.lease = job->row.lease, .progress = job->row.info.progress};
        wm_text_copy(renewal.id, sizeof renewal.id, job->row.info.id);
        wm_buffer_append(&list, &renewal, sizeof renewal);
    }
    pthread_mutex_unlock(&jobs->lock);

    wm_renewal *renewals = (wm_renewal *)list.data;
    const size_t count = list.size / sizeof *renewals;
    const wm_status status =
        list.failed ? wm_fail_memory(err) : wm_store_renew(jobs->store, &jobs->cluster->holder, renewals, count, err);
    pthread_mutex_lock(&jobs->lock);
    for (size_t i = 0; i < count && status == WM_OK; i++)
        note_renewal(jobs, &renewals[i]);
    pthread_mutex_unlock(&jobs->lock);
    wm_buffer_free(&list);
    return status;
}

static wm_status enrol(wm_jobs *jobs, const wm_holder *holder, wm_error *err)
{
    wm_buffer list = {0};
    pthread_mutex_lock(&jobs->lock);
    for (const wm_device *d = jobs->devices; jobs->cluster->works && d <= wm_jobs_cpu(jobs); d++) {
        wm_member member = {.ordinal = d == wm_jobs_cpu(jobs) ? -1 : d->gpu.ordinal,
                            .streams = d->streams,
                            .busy = d->busy,
                            .total_bytes = d->total_bytes,
                            .used_bytes = d->used_bytes,
                            .host_bytes = wm_jobs_cpu(jobs)->total_bytes,
                            .speed = d->gpu.speed};
        wm_text_copy(member.id, sizeof member.id, d->id);
        wm_text_copy(member.name, sizeof member.name, d->name);
        wm_text_copy(member.node, sizeof member.node, jobs->cluster->node);
        wm_buffer_append(&list, &member, sizeof member);
    }
    pthread_mutex_unlock(&jobs->lock);
    const wm_status status =
        list.failed ? wm_fail_memory(err)
                    : wm_store_enrol(jobs->store, holder, (wm_member *)list.data, list.size / sizeof(wm_member), err);
    wm_buffer_free(&list);
    return status;
}

static wm_status survey(wm_jobs *jobs, wm_error *err)
{
    wm_census census;
    wm_buffer members = {0};
    WM_TRY(wm_store_census(jobs->store, &census, err));
    const wm_status status = wm_store_members(jobs->store, &members, err);
    if (status == WM_OK) {
        pthread_mutex_lock(&jobs->lock);
        const wm_buffer former = jobs->cluster->members;
        jobs->cluster->members = members;
        jobs->cluster->census = census;
        members = former;
        pthread_mutex_unlock(&jobs->lock);
    }
    wm_buffer_free(&members);
    return status;
}

void wm_keeper_note_reaped(void *jobs, const wm_row *row)
{
    const wm_job_info *info = &row->info;
    if (!wm_job_ended(info->status)) {
        wm_log("job %s is queued again: the worker of attempt %d is lost", info->id, info->attempts);
        return;
    }
    wm_tally_count(jobs, info);
    if (((const wm_jobs *)jobs)->settings->log >= WM_LOG_JOBS)
        wm_tally_log(info);
}

/* Lapsed leases are taken only until `reap_until_s`: a beat that has been held up says nothing about other nodes. */
static wm_status beat(wm_jobs *jobs, const char *dead_holder, double reap_until_s, wm_error *err)
{
    WM_TRY(renew(jobs, err));
    WM_TRY(enrol(jobs, &jobs->cluster->holder, err));
    WM_TRY(survey(jobs, err));
    const wm_reaping reaping = {wm_clock_s() < reap_until_s, dead_holder, WM_MOST_ATTEMPTS};
    return wm_store_reap(jobs->store, reaping, wm_keeper_note_reaped, jobs, err);
}

wm_status wm_keeper_join(wm_jobs *jobs, wm_error *err)
{
    return beat(jobs, jobs->cluster->holder.name, 0, err);
}

void wm_keeper_leave(wm_jobs *jobs)
{
    wm_holder leaving = jobs->cluster->holder;
    leaving.lease_s = 0;
    (void)enrol(jobs, &leaving, &(wm_error){0});
}

/* While the database is away nobody can renew, so every lease lapses. A node therefore reaps only once it has itself
 * been in touch for the length of a lease: by then all who are alive have had their chance. */
void *wm_keeper_main(void *argument)
{
    wm_jobs *jobs = argument;
    wm_cluster *cluster = jobs->cluster;
    const double lease_s = cluster->holder.lease_s, beat_s = fmin(BEAT_S, lease_s / 4);
    double in_touch_s = wm_clock_s(), last_s = in_touch_s;
    pthread_mutex_lock(&jobs->lock);
    while (!jobs->closing) {
        if (!cluster->beat_due && wm_clock_s() < last_s + beat_s) {
            wm_wait_until(&cluster->to_beat, &jobs->lock, last_s + beat_s);
            continue;
        }
        const bool failing = jobs->store_fault.status != WM_OK;
        const double began_s = wm_clock_s();
        if (failing || began_s - last_s > lease_s / 2)
            in_touch_s = began_s;
        last_s = began_s;
        cluster->beat_due = false;
        pthread_mutex_unlock(&jobs->lock);
        wm_error err;
        wm_status status = failing ? wm_store_probe(jobs->store, &err) : WM_OK;
        if (status == WM_OK)
            status = beat(jobs, NULL, began_s - in_touch_s >= lease_s ? began_s + lease_s / 2 : 0, &err);
        pthread_mutex_lock(&jobs->lock);
        if (failing || status != WM_OK)
            wm_recorder_note_health(jobs, status, &err);
        wm_claimer_wake(jobs, ~0U);
    }
    pthread_mutex_unlock(&jobs->lock);
    return NULL;
}
