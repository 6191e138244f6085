#include "server/queue/local/local.h"

static wm_status open_local(wm_queue *queue, const char *address, wm_error *err)
{
    pthread_mutex_init(&wm_local_of(queue)->key_lock, NULL);
    return wm_local_recover(queue, err);
}

static void close_local(wm_queue *queue)
{
    wm_buffer_free(&wm_local_of(queue)->usages);
}

static bool find(wm_queue *queue, const char *id, wm_job_ref *ref)
{
    pthread_mutex_lock(&queue->lock);
    wm_job *job = ref->live = wm_job_find_live(queue, id, 0);
    if (job) {
        job->holders++;
        wm_job_show(queue, job, &ref->row);
    }
    pthread_mutex_unlock(&queue->lock);
    return job != NULL;
}

/* The row may have been chosen by its status, so that stays as it was read. */
static void annotate(wm_queue *queue, wm_row *row)
{
    wm_job_ref now = {0};
    if (find(queue, row->info.id, &now) && now.row.info.status == row->info.status) {
        now.row.info.input_json = row->info.input_json;
        row->info = now.row.info;
    }
    wm_job_ref_release(&now);
}

static wm_status cancel(wm_queue *queue, wm_job *job, wm_error *err)
{
    pthread_mutex_lock(&queue->lock);
    wm_job_cancel(queue, job);
    pthread_mutex_unlock(&queue->lock);
    return WM_OK;
}

/* An attempt is on record before it begins, so that one which kills the process still counts. A new tiny job is spared
 * that wait; should it kill the process, it is inherited, and counted from then on. */
static void record_attempt(wm_queue *queue, wm_job *job)
{
    if (job->lane == WM_LANE_TINY && !job->inherited)
        return;
    wm_recorder_note(queue, job);
    while ((job->shown.info.started_us != job->row.info.started_us || !wm_job_is_checkpoint_stored(job)) &&
           job->stage == WM_STAGE_RUNNING && !queue->draining)
        pthread_cond_wait(&queue->recorded, &queue->lock);
}

static void release(wm_queue *queue, wm_job *job)
{
    if (wm_job_ended(job->row.info.status))
        wm_job_move(job, WM_STAGE_HANDING_OVER);
    else
        wm_lanes_push(queue, job);
}

/* Asks a failed store whether it has recovered: with the server unready, no job may come to find out. */
static void check_health(wm_queue *queue)
{
    if (queue->store_fault.status == WM_OK || !TAILQ_EMPTY(&queue->dirty))
        return;
    wm_error err;
    pthread_mutex_unlock(&queue->lock);
    const wm_status status = wm_store_probe(queue->store, &err);
    pthread_mutex_lock(&queue->lock);
    wm_recorder_note_health(queue, status, &err);
}

static int count_queued(wm_queue *queue)
{
    return queue->queued;
}

const wm_queue_kind wm_local_queue = {
    .bytes = sizeof(wm_local),
    .open = open_local,
    .close = close_local,
    .favours_cpu = wm_placement_favours_cpu,
    .find_key = wm_local_find_key,
    .admit = wm_local_admit,
    .admit_waits = wm_local_admit_waits,
    .check_fit = wm_local_check_fit,
    .resolve = wm_local_resolve,
    .find = find,
    .annotate = annotate,
    .cancel = cancel,
    .record_attempt = record_attempt,
    .release = release,
    .allow_owners = wm_owners_allow,
    .has_room_elsewhere = wm_placement_has_room_elsewhere,
    .each_second = check_health,
    .weigh_disk = wm_local_weigh_disk,
    .count_queued = count_queued,
    .describe_devices = wm_devices_describe,
};
