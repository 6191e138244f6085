/* Letting a new job in: its key, the limits, and its lane. */
#include "compute/core/clock.h"
#include "server/queue/local/local.h"
#include "server/store/hash.h"

#include <string.h>

/* Summing the owners' jobs reads every row, so it may take only this part of the time. */
static const double MOST_SUMMING = 0.05;

/* With less than this left of --max-disk, a small job may find the store full. */
static const double NEARLY_FULL_BYTES = 4 << 20;

static size_t bucket_of(const wm_row *row)
{
    return (XXH3_64bits(row->key, strlen(row->key)) ^ XXH3_64bits(row->info.owner, strlen(row->info.owner))) %
           WM_JOB_BUCKETS;
}

void wm_local_index_key(wm_queue *queue, wm_job *job)
{
    if (job->row.key)
        LIST_INSERT_HEAD(&wm_local_of(queue)->keyed[bucket_of(&job->row)], job, in_index);
}

/* A job that has failed keeps its key until that is stored. */
static bool has_key(const wm_job *job, const wm_row *wanted)
{
    return job->shown.key && strcmp(job->shown.key, wanted->key) == 0 &&
           strcmp(job->shown.info.owner, wanted->info.owner) == 0;
}

/* A job leaves memory only after the store has its end, so none is missed. But an unfinished row is that of a job which
 * came between the two looks. It counts as absent, since `admit` looks again while no other can come. */
wm_status wm_local_find_key(wm_queue *queue, const wm_row *wanted, wm_job_ref *found, wm_arena *arena, wm_error *err)
{
    const size_t bucket = bucket_of(wanted);
    pthread_mutex_lock(&queue->lock);
    wm_job *job = LIST_FIRST(&wm_local_of(queue)->keyed[bucket]);
    while (job && !has_key(job, wanted))
        job = LIST_NEXT(job, in_index);
    if (job) {
        job->holders++;
        *found = (wm_job_ref){job->shown, job};
    }
    pthread_mutex_unlock(&queue->lock);
    if (job)
        return WM_OK;
    wm_row row;
    WM_TRY(wm_store_find_key(queue->store, wanted->info.owner, wanted->key, &row, arena, err));
    return wm_job_ended(row.info.status) ? wm_job_ref_adopt(queue, &row, found, err) : WM_NOT_FOUND;
}

bool wm_local_admit_waits(const wm_queue *queue)
{
    return wm_store_used_bytes(queue->store) + queue->promised_bytes + NEARLY_FULL_BYTES >
           queue->settings->max_disk_bytes;
}

/* It lets the lock go. */
static wm_status sum_usages(wm_local *local, wm_error *err)
{
    wm_buffer usages = {0};
    const double began_s = wm_clock_s();
    pthread_mutex_unlock(&local->base.lock);
    const wm_status status = wm_store_usage(local->base.store, NULL, &usages, err);
    pthread_mutex_lock(&local->base.lock);
    wm_buffer_free(&local->usages);
    local->usages = usages;
    local->usages_expire_s = status == WM_OK ? began_s + (wm_clock_s() - began_s) / MOST_SUMMING : 0;
    return status;
}

static double taken_bytes(const wm_queue *queue)
{
    return wm_store_used_bytes(queue->store) + queue->promised_bytes;
}

/* Without a token file there is one owner, who has no name. */
wm_status wm_local_weigh_disk(wm_queue *queue, const char *owner, double more, double written, wm_holding *held,
                              wm_error *err)
{
    wm_local *local = wm_local_of(queue);
    *held = (wm_holding){0};
    if (*owner && taken_bytes(queue) + more - written > queue->settings->max_disk_bytes) {
        /* Uploads are not charged to the sums, so those are also made again once the store has grown much. */
        const double stored = taken_bytes(queue) - written;
        if (wm_clock_s() >= local->usages_expire_s ||
            stored > local->summed_at_bytes + queue->settings->max_disk_bytes / 64) {
            WM_TRY(sum_usages(local, err));
            local->summed_at_bytes = stored;
        }
        *held = wm_holding_of_disk(&local->usages, owner);
    }
    held->total = taken_bytes(queue) - written;
    held->own = held->others > 0 ? held->own : held->total;
    return WM_OK;
}

static wm_holding weigh_queue(const wm_queue *queue, const char *name)
{
    wm_holding held = {queue->queued};
    if (queue->queued < queue->settings->max_queue)
        return held;
    for (const wm_owner *owner = LIST_FIRST(&queue->owners); owner; owner = LIST_NEXT(owner, in_owners)) {
        if (strcmp(owner->name, name) == 0)
            held.own = owner->queued;
        else
            held.others += owner->queued > 0;
    }
    return held;
}

/* With the lock held, which it may let go. The job's own file, if it is written, is part of what it needs and not of
 * what others hold. */
static wm_status check_room(wm_queue *queue, const wm_job *job, wm_error *err)
{
    const char *owner = job->row.info.owner;
    const double written_bytes = wm_blob_is_file(&job->row.payload) ? (double)job->row.payload.bytes : 0;
    wm_holding bytes;
    WM_TRY(wm_local_weigh_disk(queue, owner, job->row.cost.stored_bytes, written_bytes, &bytes, err));
    return wm_limits_check(queue, job, weigh_queue(queue, owner), bytes, err);
}

/* So as not to write a large input in vain. */
static wm_status check_room_early(wm_queue *queue, const wm_job *job, wm_error *err)
{
    if (job->lane == WM_LANE_TINY)
        return WM_OK;
    pthread_mutex_lock(&queue->lock);
    const wm_status status = check_room(queue, job, err);
    pthread_mutex_unlock(&queue->lock);
    return status;
}

/* A tiny job is likely to end before a commit could, so it is first stored then. */
static wm_status enter(wm_queue *queue, wm_job *job, bool batched, wm_job_ref *ref, wm_error *err)
{
    pthread_mutex_lock(&queue->lock);
    wm_status status = check_room(queue, job, err);
    if (status == WM_OK)
        status = wm_submit_enter(queue, job, ref, err);
    if (status == WM_OK) {
        wm_local_index_key(queue, job);
        (batched ? wm_lanes_push_batched : wm_lanes_push)(queue, job);
        if (job->lane != WM_LANE_TINY || job->row.durable)
            wm_recorder_note(queue, job);
        if (wm_local_of(queue)->usages_expire_s > 0)
            wm_limits_charge(&wm_local_of(queue)->usages, job);
        if (job->lane != WM_LANE_TINY)
            wm_deal(queue);
    }
    pthread_mutex_unlock(&queue->lock);
    return status;
}

wm_status wm_local_admit(wm_queue *queue, wm_job *job, const wm_submission *submission, wm_job_ref *ref,
                         wm_arena *arena, wm_error *err)
{
    WM_TRY(wm_placement_choose_lane(queue, job, err));
    if (job->row.input_form == WM_INPUT_AWAITED)
        job->lane = WM_LANE_PARKED;
    WM_TRY(check_room_early(queue, job, err));
    WM_TRY(wm_submit_store_input(queue, job, submission, err));
    if (!job->row.key)
        return enter(queue, job, submission->batched, ref, err);

    pthread_mutex_lock(&wm_local_of(queue)->key_lock);
    wm_status status = wm_submit_find_by_key(queue, job, ref, arena, err);
    if (status == WM_NOT_FOUND)
        status = enter(queue, job, submission->batched, ref, err);
    pthread_mutex_unlock(&wm_local_of(queue)->key_lock);
    return status;
}
