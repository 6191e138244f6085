/* Letting a new job in. The store's unique index settles who has a key.
 *
 * The limits on the queue and the disk are for all nodes together. They are checked once for each group of new jobs,
 * just before its commit. No lock spans the nodes, so those that commit at one instant may each take the last room. */
#include "server/queue/cluster/cluster.h"
#include "server/store/sources.h"

wm_status wm_cluster_find_key(wm_queue *queue, const wm_row *wanted, wm_job_ref *found, wm_arena *arena, wm_error *err)
{
    wm_row row;
    WM_TRY(wm_store_find_key(queue->store, wanted->info.owner, wanted->key, &row, arena, err));
    return wm_job_ref_adopt(queue, &row, found, err);
}

static wm_status check_limits(const wm_queue *queue, const wm_job *job, const wm_buffer *usages, wm_error *err)
{
    const char *owner = job->row.info.owner;
    return wm_limits_check(queue, job, wm_holding_of_queue(usages, owner), wm_holding_of_disk(usages, owner), err);
}

/* So as not to write a large input in vain. */
static wm_status check_room_early(wm_queue *queue, const wm_job *job, const wm_submission *submission, wm_error *err)
{
    wm_buffer usages = {0};
    if (wm_record_bytes(wm_submission_payload(submission)) <= WM_LARGEST_SMALL_BLOB_BYTES)
        return WM_OK;
    wm_status status = wm_store_census(queue->store, &usages, err);
    if (status == WM_OK)
        status = check_limits(queue, job, &usages, err);
    wm_buffer_free(&usages);
    return status;
}

/* With the lock held, which it lets go. */
static wm_status take_census(wm_queue *queue, wm_buffer *usages, wm_error *err)
{
    pthread_mutex_unlock(&queue->lock);
    const wm_status status = wm_store_census(queue->store, usages, err);
    pthread_mutex_lock(&queue->lock);
    return status;
}

wm_status wm_cluster_weigh_disk(wm_queue *queue, const char *owner, double more, double written, wm_holding *held,
                                wm_error *err)
{
    wm_buffer usages = {0};
    const wm_status status = take_census(queue, &usages, err);
    *held = wm_holding_of_disk(&usages, owner);
    wm_buffer_free(&usages);
    return status;
}

/* Every commit to a shared store is synced, so every job is durable. */
wm_status wm_cluster_admit(wm_queue *queue, wm_job *job, const wm_submission *submission, wm_job_ref *ref,
                           wm_arena *arena, wm_error *err)
{
    job->row.durable = true;
    WM_TRY(wm_fleet_check(queue, &job->row, err));
    if (job->row.input_form == WM_INPUT_AWAITED)
        job->row.demand.kind = WM_NEEDS_INPUT;
    WM_TRY(check_room_early(queue, job, submission, err));
    WM_TRY(wm_submit_store_input(queue, job, submission, err));
    pthread_mutex_lock(&queue->lock);
    const wm_status status = wm_submit_enter(queue, job, ref, err);
    if (status == WM_OK) {
        wm_job_move(job, WM_STAGE_HANDING_OVER);
        wm_recorder_note(queue, job);
    }
    pthread_mutex_unlock(&queue->lock);
    return status;
}

wm_status wm_cluster_resolve(wm_queue *queue, const wm_row *row, wm_error *err)
{
    wm_row resolved = *row;
    bool changed = false;
    if (row->input_form == WM_INPUT_AWAITED)
        resolved.demand.kind = WM_NEEDS_INPUT;
    WM_TRY(wm_store_resolve(queue->store, &resolved, &changed, err));
    if (changed && wm_job_ended(row->info.status))
        wm_keeper_note_reaped(queue, row);
    return WM_OK;
}

/* Only the recorder touches the list. */
void wm_cluster_unpin_refused(wm_queue *queue)
{
    wm_buffer *ids = &wm_cluster_of(queue)->refused_ids;
    pthread_mutex_unlock(&queue->lock);
    for (size_t at = 0; at < ids->size; at += WM_ID_BYTES)
        wm_sources_unpin(queue->store, ids->data + at);
    wm_buffer_free(ids);
    pthread_mutex_lock(&queue->lock);
}

static bool has_new_job(const wm_queue *queue)
{
    const wm_job *job = TAILQ_FIRST(&queue->dirty);
    while (job && job->storage == WM_ROW_STORED)
        job = TAILQ_NEXT(job, in_dirty);
    return job != NULL;
}

wm_status wm_cluster_screen(wm_queue *queue, struct wm_watch_list *woken, wm_error *err)
{
    if (!has_new_job(queue))
        return WM_OK;
    wm_buffer usages = {0};
    const wm_status status = take_census(queue, &usages, err);
    for (wm_job *job = TAILQ_FIRST(&queue->dirty), *next = NULL; job && status == WM_OK; job = next) {
        next = TAILQ_NEXT(job, in_dirty);
        wm_error refusal;
        if (job->storage == WM_ROW_STORED)
            continue;
        if (check_limits(queue, job, &usages, &refusal) == WM_OK) {
            wm_limits_charge(&usages, job);
        } else {
            if (job->has_sources)
                wm_buffer_append(&wm_cluster_of(queue)->refused_ids, job->row.info.id, WM_ID_BYTES);
            job->holders++;
            wm_job_abandon(queue, job, WM_STAGE_ABANDONED, &refusal);
            wm_sleepers_gather(job, woken);
            wm_job_drop(job);
        }
    }
    wm_buffer_free(&usages);
    return status;
}
