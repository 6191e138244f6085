/* Letting a new job in: its key, the limits, and its lane. */
#include "server/queue/local/local.h"
#include "server/store/hash.h"

#include <string.h>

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

/* With the lock held. The job's own file, if it is written, is part of what it needs and not of what others hold. */
static wm_status check_room(const wm_queue *queue, const wm_job *job, wm_error *err)
{
    const double written_bytes = wm_blob_is_file(&job->row.payload) ? (double)job->row.payload.bytes : 0;
    const double taken_bytes = wm_store_used_bytes(queue->store) - written_bytes + queue->promised_bytes;
    return wm_submit_check_limits(queue, job, queue->queued, taken_bytes, err);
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
static wm_status enter(wm_queue *queue, wm_job *job, wm_job_ref *ref, wm_error *err)
{
    pthread_mutex_lock(&queue->lock);
    wm_status status = check_room(queue, job, err);
    if (status == WM_OK)
        status = wm_submit_enter(queue, job, ref, err);
    if (status == WM_OK) {
        wm_local_index_key(queue, job);
        wm_lanes_push(queue, job);
        if (job->lane != WM_LANE_TINY || job->row.durable)
            wm_recorder_note(queue, job);
    }
    pthread_mutex_unlock(&queue->lock);
    return status;
}

wm_status wm_local_admit(wm_queue *queue, wm_job *job, const wm_submission *submission, wm_job_ref *ref,
                         wm_arena *arena, wm_error *err)
{
    WM_TRY(wm_placement_choose_lane(queue, job, err));
    WM_TRY(check_room_early(queue, job, err));
    WM_TRY(wm_submit_store_input(queue, job, submission, err));
    if (!job->row.key)
        return enter(queue, job, ref, err);

    pthread_mutex_lock(&wm_local_of(queue)->key_lock);
    wm_status status = wm_submit_find_by_key(queue, job, ref, arena, err);
    if (status == WM_NOT_FOUND)
        status = enter(queue, job, ref, err);
    pthread_mutex_unlock(&wm_local_of(queue)->key_lock);
    return status;
}
