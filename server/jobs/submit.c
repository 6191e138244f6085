/* Making a job. */
#include "server/jobs/state.h"
#include "server/sizes.h"

#include <string.h>

/* A job's input and result together are its `io_bytes`; `written_bytes` of them are in the store already. */
static wm_status check_quota(const wm_jobs *jobs, const wm_job *job, wm_error *err)
{
    const double needed = job->row.cost.io_bytes, limit = jobs->settings->max_disk_bytes;
    const double written_bytes = job->row.payload.filed ? (double)job->row.payload.bytes : 0;
    const double taken = wm_store_used_bytes(jobs->store) - written_bytes + jobs->promised_bytes;
    if (needed > limit)
        return wm_fail(err, WM_EXCEEDS_LIMIT, NULL, "the job needs %s of disk, and there is %s (--max-disk)",
                       wm_size_of(needed).text, wm_size_of(limit).text);
    if (taken + needed > limit)
        return wm_fail(
            err, WM_UNAVAILABLE, NULL,
            "the job needs %s of disk, and others hold %s of %s (--max-disk); delete some, or let them expire",
            wm_size_of(needed).text, wm_size_of(taken).text, wm_size_of(limit).text);
    return WM_OK;
}

static wm_status check_room(const wm_jobs *jobs, const wm_job *job, wm_error *err)
{
    if (jobs->draining)
        return wm_fail(err, WM_UNAVAILABLE, NULL, "the server is stopping");
    if (jobs->queued >= jobs->settings->max_queue)
        return wm_fail(err, WM_QUEUE_FULL, NULL, "%d jobs are waiting, which is the limit (--max-queue)", jobs->queued);
    return check_quota(jobs, job, err);
}

static wm_job *describe(wm_jobs *jobs, const wm_submission *submission, wm_error *err)
{
    wm_row row = {.info.priority = submission->priority,
                  .timeout_s = submission->timeout_s,
                  .cost = submission->cost,
                  .key = submission->key,
                  .durable = submission->durable};
    wm_text_copy(row.info.problem, sizeof row.info.problem, submission->problem->name);
    wm_text_copy(row.owner, sizeof row.owner, submission->owner);
    wm_text_copy(row.wanted_device, sizeof row.wanted_device, submission->device);
    if (submission->key)
        row.fingerprint = wm_store_fingerprint(row.info.problem, submission->input);

    wm_buffer input = {0};
    wm_document_input(&input, submission->input);
    wm_buffer_append(&input, "", 1);
    row.info.input_json = input.data;
    const wm_status status = input.failed ? wm_fail_memory(err) : wm_store_name(jobs->store, &row, err);
    wm_job *job = status == WM_OK ? wm_job_new(&row, err) : NULL;
    wm_buffer_free(&input);
    return job;
}

static bool find_live_key(wm_jobs *jobs, const wm_row *wanted, wm_job_ref *found)
{
    pthread_mutex_lock(&jobs->lock);
    for (int bucket = 0; bucket < WM_JOB_BUCKETS && !found->live; bucket++) {
        for (wm_job *job = LIST_FIRST(&jobs->live[bucket]); job && !found->live; job = LIST_NEXT(job, in_bucket)) {
            if (job->shown.key && strcmp(job->shown.key, wanted->key) == 0 &&
                strcmp(job->shown.owner, wanted->owner) == 0) {
                job->holders++;
                *found = (wm_job_ref){job, job->shown};
            }
        }
    }
    pthread_mutex_unlock(&jobs->lock);
    return found->live != NULL;
}

/* WM_NOT_FOUND if the job's key is free. A job leaves memory only after the store has it, so none is missed. */
static wm_status find_earlier(wm_jobs *jobs, const wm_job *job, wm_job_ref *found, wm_arena *arena, wm_error *err)
{
    if (!job->row.key)
        return WM_NOT_FOUND;
    if (!find_live_key(jobs, &job->row, found))
        WM_TRY(wm_store_find_key(jobs->store, job->row.owner, job->row.key, &found->row, arena, err));
    if (memcmp(&found->row.fingerprint, &job->row.fingerprint, sizeof job->row.fingerprint) == 0)
        return WM_OK;
    return wm_fail(err, WM_KEY_REUSED, "Idempotency-Key", "belongs to job %s, which has other fields",
                   found->row.info.id);
}

/* Everything slow: afterwards the request's memory is no longer needed. */
static wm_status prepare(wm_jobs *jobs, wm_job *job, const wm_record *input, wm_error *err)
{
    WM_TRY(wm_devices_place(jobs, job, err));
    if (job->lane != WM_LANE_TINY) { /* not to write a large input in vain */
        pthread_mutex_lock(&jobs->lock);
        const wm_status room = check_room(jobs, job, err);
        pthread_mutex_unlock(&jobs->lock);
        WM_TRY(room);
    }
    WM_TRY(wm_store_check_disk(jobs->store, job->row.cost.io_bytes, err));
    WM_TRY(wm_store_stage(jobs->store, job->row.info.id, WM_INPUT, input, &job->row.payload, &job->input_blob, err));
    return job->row.durable && job->row.payload.filed ? wm_store_sync(jobs->store, job->row.info.id, WM_INPUT, err)
                                                      : WM_OK;
}

static wm_status enter(wm_jobs *jobs, wm_job *job, wm_job_ref *ref, wm_error *err)
{
    pthread_mutex_lock(&jobs->lock);
    const wm_status status = check_room(jobs, job, err);
    if (status == WM_OK) {
        wm_job_enter(jobs, job);
        wm_queue_push(jobs, job);
        if (job->lane != WM_LANE_TINY || job->row.durable)
            wm_recorder_note(jobs, job);
        *ref = (wm_job_ref){job, job->shown};
    }
    pthread_mutex_unlock(&jobs->lock);
    return status;
}

/* The key is looked up twice: first so that a retry writes nothing, and again in case a twin came meanwhile. */
static wm_status admit(wm_jobs *jobs, wm_job *job, const wm_record *input, wm_job_ref *ref, wm_arena *arena,
                       wm_error *err)
{
    wm_status status = find_earlier(jobs, job, ref, arena, err);
    if (status != WM_NOT_FOUND)
        return status;
    WM_TRY(prepare(jobs, job, input, err));
    if (!job->row.key)
        return enter(jobs, job, ref, err);

    pthread_mutex_lock(&jobs->key_lock);
    status = find_earlier(jobs, job, ref, arena, err);
    if (status == WM_NOT_FOUND)
        status = enter(jobs, job, ref, err);
    pthread_mutex_unlock(&jobs->key_lock);
    return status;
}

wm_status wm_jobs_submit(wm_jobs *jobs, const wm_submission *submission, wm_job_ref *ref, wm_arena *arena,
                         wm_error *err)
{
    ref->live = NULL;
    wm_job *job = describe(jobs, submission, err);
    if (!job)
        return err->status;
    const wm_status status = admit(jobs, job, submission->input, ref, arena, err);
    if (ref->live != job) {
        if (job->row.payload.filed)
            wm_store_discard(jobs->store, job->row.info.id, WM_INPUT);
        wm_job_drop(job);
    }
    return status;
}
