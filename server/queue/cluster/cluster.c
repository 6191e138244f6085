#include "server/queue/cluster/cluster.h"

#include "compute/core/common.h"
#include "server/log.h"
#include "server/machine.h"

#include <string.h>
#include <unistd.h>

/* One process at a time can listen on an address of a network. So whoever held leases under this name is dead. */
static void name_node(wm_cluster *cluster, const char *address)
{
    char host[65] = "", network[64];
    gethostname(host, sizeof host - 1);
    wm_machine_network(network, sizeof network);
    snprintf(cluster->node, sizeof cluster->node, "%s%s", host, strrchr(address, ':'));
    snprintf(cluster->holder.name, sizeof cluster->holder.name, "%s %s %s", host, address, network);
}

static wm_status open_cluster(wm_queue *queue, const char *address, wm_error *err)
{
    const wm_settings *settings = queue->settings;
    wm_cluster *cluster = wm_cluster_of(queue);
    cluster->holder.lease_s = settings->lease_s;
    cluster->serves = settings->role != WM_ROLE_WORKER;
    cluster->works = settings->role != WM_ROLE_API;
    pthread_cond_init(&cluster->to_claim, NULL);
    pthread_cond_init(&cluster->to_watch, NULL);
    pthread_cond_init(&cluster->to_beat, NULL);
    name_node(cluster, address);
    return wm_keeper_join(queue, err);
}

static wm_status start(wm_queue *queue, wm_error *err)
{
    static const struct {
        const char *name;
        void *(*run)(void *);
    } threads[WM_CLUSTER_THREADS] = {{"wm-keeper", wm_keeper_main},
                                     {"wm-listener", wm_listener_main},
                                     {"wm-watcher", wm_watcher_main},
                                     {"wm-claimer", wm_claimer_main}};
    wm_cluster *cluster = wm_cluster_of(queue);
    for (int i = 0; i < WM_CLUSTER_THREADS - !cluster->works; i = ++cluster->started)
        WM_TRY(wm_thread_start(&cluster->threads[i], threads[i].name, threads[i].run, queue, err));
    return WM_OK;
}

/* Jobs that were claimed and never begun go back too, and it costs them no attempt. */
static void drain(wm_queue *queue)
{
    wm_cluster *cluster = wm_cluster_of(queue);
    wm_store_hurry(queue->store);
    pthread_mutex_lock(&queue->lock);
    pthread_cond_signal(&cluster->to_claim);
    pthread_mutex_unlock(&queue->lock);
    if (cluster->started == WM_CLUSTER_THREADS)
        pthread_join(cluster->threads[--cluster->started], NULL);

    pthread_mutex_lock(&queue->lock);
    wm_claimer_return_unstarted(queue);
    pthread_mutex_unlock(&queue->lock);
}

static void close_cluster(wm_queue *queue)
{
    wm_cluster *cluster = wm_cluster_of(queue);
    pthread_mutex_lock(&queue->lock);
    pthread_cond_signal(&cluster->to_watch);
    pthread_cond_signal(&cluster->to_beat);
    pthread_mutex_unlock(&queue->lock);
    while (cluster->started > 0)
        pthread_join(cluster->threads[--cluster->started], NULL);
    wm_keeper_leave(queue);
    wm_buffer_free(&cluster->members);
    wm_buffer_free(&cluster->refused_ids);
    wm_buffer_free(&cluster->own_owners);
}

static wm_status copy_to_watch(wm_job_ref *ref, wm_error *err)
{
    wm_job *copy = ref->live = wm_job_new(&ref->row, err);
    if (!copy)
        return WM_UNAVAILABLE;
    copy->shown = copy->row;
    copy->storage = WM_ROW_STORED;
    wm_job_move(copy, WM_STAGE_IN_STORE);
    return WM_OK;
}

static wm_status cancel(wm_queue *queue, wm_job *job, wm_error *err)
{
    return wm_store_cancel(queue->store, job->row.info.id, wm_keeper_note_reaped, queue, err);
}

/* Whether it has ended or was put back, it goes to the store, where any node may claim it. */
static void release(wm_queue *queue, wm_job *job)
{
    wm_job_move(job, WM_STAGE_HANDING_OVER);
    wm_claimer_note_room(queue, job);
}

void wm_cluster_fence(wm_queue *queue, wm_job *job)
{
    wm_log("job %s is no longer this node's: its lease is lost, so its work here is dropped", job->row.info.id);
    wm_job_abandon(queue, job, WM_STAGE_ABANDONED, &wm_cancelled);
}

static void refused(wm_queue *queue, wm_job *job)
{
    static const wm_error too_late = {WM_UNAVAILABLE, "", "the store took so long that it dropped the job's data"};
    if (job->row.lease)
        wm_cluster_fence(queue, job);
    else
        wm_job_abandon(queue, job, job->row.key ? WM_STAGE_LOST_KEY_RACE : WM_STAGE_ABANDONED, &too_late);
}

static bool admit_waits(const wm_queue *queue)
{
    return true;
}

/* What counts is what all the nodes say together, which the next beat finds out. */
static void allow_owners(wm_queue *queue, wm_buffer *names)
{
    wm_cluster *cluster = wm_cluster_of(queue);
    const wm_buffer former = cluster->own_owners;
    cluster->own_owners = *names;
    *names = former;
    cluster->owners_state = WM_MAX(cluster->owners_state, WM_OWNERS_GIVEN);
    cluster->beat_due = true;
    pthread_cond_signal(&cluster->to_beat);
}

static void claim_wanted(wm_queue *queue)
{
    wm_claimer_wake(queue, 0);
}

static int count_queued(wm_queue *queue)
{
    return wm_cluster_of(queue)->queued;
}

/* It has no `record_attempt`, since a claim is on record. The keeper sees to the store's health. */
const wm_queue_kind wm_cluster_queue = {
    .bytes = sizeof(wm_cluster),
    .open = open_cluster,
    .start = start,
    .drain = drain,
    .close = close_cluster,
    .favours_cpu = wm_fleet_favours_cpu,
    .find_key = wm_cluster_find_key,
    .admit = wm_cluster_admit,
    .admit_waits = admit_waits,
    .check_fit = wm_fleet_check,
    .resolve = wm_cluster_resolve,
    .annotate = wm_fleet_explain_wait,
    .copy_to_watch = copy_to_watch,
    .cancel = cancel,
    .watch = wm_watcher_add,
    .unwatch = wm_watcher_remove,
    .release = release,
    .allow_owners = allow_owners,
    .has_room_elsewhere = wm_fleet_has_room_elsewhere,
    .claim_wanted = claim_wanted,
    .screen = wm_cluster_screen,
    .refused = refused,
    .each_second = wm_cluster_unpin_refused,
    .weigh_disk = wm_cluster_weigh_disk,
    .count_queued = count_queued,
    .describe_devices = wm_fleet_describe,
};
