/* Making a job. */
#include "server/jobs/cluster/cluster.h"
#include "server/sizes.h"

#include <string.h>

/* A job's input and result together are its `io_bytes`. */
wm_status wm_jobs_check_limits(const wm_jobs *jobs, const wm_job *job, int queued, double taken_bytes, wm_error *err)
{
    const double needed = job->row.cost.io_bytes, limit = jobs->settings->max_disk_bytes;
    if (queued >= jobs->settings->max_queue)
        return wm_fail(err, WM_QUEUE_FULL, NULL, "%d jobs are waiting, which is the limit (--max-queue)", queued);
    if (needed > limit)
        return wm_fail(err, WM_EXCEEDS_LIMIT, NULL, "the job needs %s of disk, and there is %s (--max-disk)",
                       wm_size_of(needed).text, wm_size_of(limit).text);
    if (taken_bytes + needed > limit)
        return wm_fail(
            err, WM_UNAVAILABLE, NULL,
            "the job needs %s of disk, and others hold %s of %s (--max-disk); delete some, or let them expire",
            wm_size_of(needed).text, wm_size_of(taken_bytes).text, wm_size_of(limit).text);
    return WM_OK;
}

/* With a shared store the limits are checked as the job is recorded. */
static wm_status check_room(const wm_jobs *jobs, const wm_job *job, wm_error *err)
{
    if (jobs->draining)
        return wm_fail(err, WM_UNAVAILABLE, NULL, "the server is stopping");
    if (jobs->cluster)
        return WM_OK;
    const double written_bytes = wm_blob_is_file(&job->row.payload) ? (double)job->row.payload.bytes : 0;
    const double taken_bytes = wm_store_used_bytes(jobs->store) - written_bytes + jobs->promised_bytes;
    return wm_jobs_check_limits(jobs, job, jobs->queued, taken_bytes, err);
}

/* Not to write a large input in vain. */
static wm_status check_room_early(wm_jobs *jobs, const wm_job *job, const wm_record *input, wm_error *err)
{
    if (jobs->cluster && wm_record_bytes(input) > WM_LARGEST_SMALL_BLOB_BYTES) {
        wm_census census;
        WM_TRY(wm_store_census(jobs->store, &census, err));
        return wm_jobs_check_limits(jobs, job, census.queued, census.bytes, err);
    }
    if (job->row.demand.kind == WM_NEEDS_LITTLE)
        return WM_OK;
    pthread_mutex_lock(&jobs->lock);
    const wm_status status = check_room(jobs, job, err);
    pthread_mutex_unlock(&jobs->lock);
    return status;
}

static wm_job *describe(wm_jobs *jobs, const wm_submission *submission, wm_error *err)
{
    wm_row row = {.info.priority = submission->priority,
                  .timeout_s = submission->timeout_s,
                  .cost = submission->cost,
                  .cpu_preferred = wm_devices_favour_cpu(jobs, &submission->cost),
                  .key = submission->key,
                  .durable = submission->durable || jobs->cluster};
    wm_text_copy(row.info.problem, sizeof row.info.problem, submission->problem->name);
    wm_text_copy(row.owner, sizeof row.owner, submission->owner);
    wm_text_copy(row.wanted_device, sizeof row.wanted_device, submission->device);
    if (submission->key)
        row.fingerprint = wm_store_fingerprint(submission->problem, submission->input);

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
    if (jobs->cluster || !find_live_key(jobs, &job->row, found)) {
        wm_row row;
        WM_TRY(wm_store_find_key(jobs->store, job->row.owner, job->row.key, &row, arena, err));
        if (!jobs->cluster && !wm_job_ended(row.info.status)) /* a twin just came; the look under key_lock finds it */
            return WM_NOT_FOUND;
        WM_TRY(wm_job_adopt(jobs, &row, found, err));
    }
    if (memcmp(&found->row.fingerprint, &job->row.fingerprint, sizeof job->row.fingerprint) == 0)
        return WM_OK;
    return wm_fail(err, WM_KEY_REUSED, "Idempotency-Key", "belongs to job %s, which has other fields",
                   found->row.info.id);
}

wm_status wm_jobs_join_twin(wm_jobs *jobs, wm_job_ref *ref, wm_arena *arena, wm_error *err)
{
    wm_job *own = ref->live;
    own->holders++;
    const wm_status status = find_earlier(jobs, own, ref, arena, err);
    wm_job_drop(own);
    if (status == WM_NOT_FOUND)
        return wm_fail(err, WM_UNAVAILABLE, NULL, "another job had this key for a moment; send the request again");
    return status;
}

/* Everything slow: afterwards the request's memory is no longer needed. */
static wm_status prepare(wm_jobs *jobs, wm_job *job, const wm_record *input, wm_error *err)
{
    WM_TRY(wm_devices_place(jobs, job, err));
    WM_TRY(check_room_early(jobs, job, input, err));
    WM_TRY(wm_store_check_disk(jobs->store, job->row.cost.io_bytes, err));
    const wm_blob_source source = {job->row.info.id, "input", input};
    WM_TRY(wm_store_write(jobs->store, source, &job->row.payload, &job->input_contents, err));
    return job->row.durable ? wm_store_sync(jobs->store, &job->row.payload, err) : WM_OK;
}

static wm_status enter(wm_jobs *jobs, wm_job *job, wm_job_ref *ref, wm_error *err)
{
    pthread_mutex_lock(&jobs->lock);
    const wm_status status = check_room(jobs, job, err);
    if (status == WM_OK) {
        wm_job_enter(jobs, job);
        if (!jobs->cluster)
            wm_queue_push(jobs, job);
        if (job->lane != WM_LANE_TINY || job->row.durable)
            wm_recorder_note(jobs, job);
        *ref = (wm_job_ref){job, job->shown};
    }
    pthread_mutex_unlock(&jobs->lock);
    return status;
}

/* The key is looked up twice: first so that a retry writes nothing, and again in case a twin came meanwhile. A
 * shared store finds such a twin by itself. */
static wm_status admit(wm_jobs *jobs, wm_job *job, const wm_record *input, wm_job_ref *ref, wm_arena *arena,
                       wm_error *err)
{
    wm_status status = find_earlier(jobs, job, ref, arena, err);
    if (status != WM_NOT_FOUND)
        return status;
    WM_TRY(prepare(jobs, job, input, err));
    if (!job->row.key || jobs->cluster)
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
        wm_store_discard(jobs->store, &job->row.payload);
        wm_job_drop(job);
    }
    return status;
}
