/* Making a job: the part that is the same for both kinds of queue. */
#include "server/queue/state.h"
#include "server/store/sources.h"

#include <string.h>

wm_status wm_submit_appraise(wm_queue *queue, wm_row *row, const wm_appraisal *appraisal, const char *kept_request,
                             wm_buffer *json, wm_error *err)
{
    row->cost = appraisal->cost;
    row->cpu_preferred = wm_placement_is_tiny(&row->cost) || queue->kind->favours_cpu(queue, &row->cost);
    wm_document_input(json, appraisal->input);
    if (kept_request) {
        wm_buffer_text(json, "\n");
        wm_buffer_text(json, kept_request);
        row->cost.stored_bytes += (double)json->size;
    }
    wm_buffer_append(json, "", 1);
    row->info.input_json = json->data;
    return json->failed ? wm_fail_memory(err) : WM_OK;
}

static wm_status name(wm_queue *queue, const wm_row *named, wm_row *row, wm_error *err)
{
    if (!named)
        return wm_store_name(queue->store, row, err);
    row->number = named->number;
    row->info.created_us = named->info.created_us;
    memcpy(row->info.id, named->info.id, sizeof row->info.id);
    return WM_OK;
}

static wm_job *describe(wm_queue *queue, const wm_submission *submission, wm_error *err)
{
    const wm_record *identity = submission->referring.identity;
    wm_row row = {.info.priority = submission->priority,
                  .timeout_s = submission->timeout_s,
                  .keep_s = submission->keep_s,
                  .input_form = submission->referring.request ? WM_INPUT_REFERRING : WM_INPUT_WHOLE,
                  .key = submission->key,
                  .durable = submission->durable};
    wm_text_copy(row.info.problem, sizeof row.info.problem, submission->problem->name);
    wm_text_copy(row.info.owner, sizeof row.info.owner, submission->owner);
    wm_text_copy(row.info.label, sizeof row.info.label, submission->label);
    wm_text_copy(row.wanted_device, sizeof row.wanted_device, submission->device);
    if (submission->key)
        row.fingerprint = wm_store_fingerprint(submission->problem, identity ? identity : submission->appraisal.input);
    if (submission->referring.awaited) {
        row.input_form = WM_INPUT_AWAITED;
        row.info.error = *submission->referring.awaited;
    }

    wm_buffer json = {0};
    wm_job *job = NULL;
    if (wm_submit_appraise(queue, &row, &submission->appraisal, submission->kept_request, &json, err) == WM_OK &&
        name(queue, submission->referring.name, &row, err) == WM_OK && (job = wm_job_new(&row, err)))
        job->pinned_bytes = submission->appraisal.pinned_bytes;
    wm_buffer_free(&json);
    return job;
}

wm_status wm_submit_find_by_key(wm_queue *queue, const wm_job *job, wm_job_ref *found, wm_arena *arena, wm_error *err)
{
    if (!job->row.key)
        return WM_NOT_FOUND;
    WM_TRY(queue->kind->find_key(queue, &job->row, found, arena, err));
    if (memcmp(&found->row.fingerprint, &job->row.fingerprint, sizeof job->row.fingerprint) == 0)
        return WM_OK;
    return wm_fail(err, WM_KEY_REUSED, "Idempotency-Key", "belongs to job %s, which has other fields",
                   found->row.info.id);
}

wm_status wm_submit_store_input(wm_queue *queue, wm_job *job, const wm_submission *submission, wm_error *err)
{
    WM_TRY(wm_store_check_disk(queue->store, job->row.cost.stored_bytes, err));
    const wm_blob_source source = {job->row.info.id, "input", wm_submission_payload(submission)};
    WM_TRY(wm_store_write(queue->store, source, &job->row.payload, &job->input_contents, err));
    submission->release_input(submission->context);
    return job->row.durable ? wm_submit_sync_input(queue, job, &job->row.payload, err) : WM_OK;
}

wm_status wm_submit_sync_input(wm_queue *queue, const wm_job *job, const wm_blob *input, wm_error *err)
{
    WM_TRY(wm_store_sync(queue->store, input, err));
    return job->has_sources ? wm_sources_sync(queue->store, job->row.info.id, err) : WM_OK;
}

wm_status wm_submit_enter(wm_queue *queue, wm_job *job, wm_job_ref *ref, wm_error *err)
{
    if (queue->draining)
        return wm_fail(err, WM_UNAVAILABLE, NULL, "the server is stopping");
    WM_TRY(wm_job_enter(queue, job, err));
    *ref = (wm_job_ref){job->shown, job};
    return WM_OK;
}

/* The key comes first, so that a retry writes nothing, and finds its job whatever devices there are now. */
static wm_status find_or_admit(wm_queue *queue, wm_job *job, const wm_submission *submission, wm_job_ref *ref,
                               wm_arena *arena, wm_error *err)
{
    const wm_status status = wm_submit_find_by_key(queue, job, ref, arena, err);
    if (status != WM_NOT_FOUND)
        return status;
    WM_TRY(wm_placement_find_demand(&job->row, err));
    return queue->kind->admit(queue, job, submission, ref, arena, err);
}

wm_status wm_queue_submit(wm_queue *queue, const wm_submission *submission, wm_job_ref *ref, wm_arena *arena,
                          wm_error *err)
{
    wm_job *job = describe(queue, submission, err);
    if (!job)
        return err->status;
    const wm_status status = find_or_admit(queue, job, submission, ref, arena, err);
    if (ref->live != job) {
        wm_store_discard(queue->store, &job->row.payload);
        wm_job_drop(job);
    }
    return status;
}

wm_status wm_queue_recall(wm_queue *queue, const wm_submission *submission, wm_job_ref *ref, wm_arena *arena,
                          wm_error *err)
{
    wm_job *job = describe(queue, submission, err);
    if (!job)
        return err->status;
    const wm_status status = wm_submit_find_by_key(queue, job, ref, arena, err);
    wm_job_drop(job);
    return status;
}

bool wm_queue_submit_waits(const wm_queue *queue, const char *key)
{
    return key || queue->kind->admit_waits(queue);
}
