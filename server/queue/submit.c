/* Making a job: the part that is the same for both kinds of queue. */
#include "server/queue/state.h"

#include <string.h>

static wm_job *describe(wm_queue *queue, const wm_submission *submission, wm_error *err)
{
    wm_row row = {.info.priority = submission->priority,
                  .timeout_s = submission->timeout_s,
                  .cost = submission->cost,
                  .cpu_preferred =
                      wm_placement_is_tiny(&submission->cost) || queue->kind->favours_cpu(queue, &submission->cost),
                  .key = submission->key,
                  .durable = submission->durable};
    wm_text_copy(row.info.problem, sizeof row.info.problem, submission->problem->name);
    wm_text_copy(row.info.owner, sizeof row.info.owner, submission->owner);
    wm_text_copy(row.wanted_device, sizeof row.wanted_device, submission->device);
    if (submission->key)
        row.fingerprint = wm_store_fingerprint(submission->problem, submission->input);

    wm_buffer input = {0};
    wm_document_input(&input, submission->input);
    wm_buffer_append(&input, "", 1);
    row.info.input_json = input.data;
    const wm_status status = input.failed ? wm_fail_memory(err) : wm_store_name(queue->store, &row, err);
    wm_job *job = status == WM_OK ? wm_job_new(&row, err) : NULL;
    wm_buffer_free(&input);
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
    const wm_blob_source source = {job->row.info.id, "input", submission->input};
    WM_TRY(wm_store_write(queue->store, source, &job->row.payload, &job->input_contents, err));
    submission->release_input(submission->context);
    return job->row.durable ? wm_store_sync(queue->store, &job->row.payload, err) : WM_OK;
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

bool wm_queue_submit_waits(const wm_queue *queue, const char *key)
{
    return key || queue->kind->admit_waits(queue);
}
