#include "compute/core/clock.h"
#include "compute/core/common.h"
#include "server/queue/state.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TO(stage) (1U << WM_STAGE_##stage)

/* For each stage, those that may follow it. */
static const unsigned moves[WM_STAGE_COUNT] = {
    [WM_STAGE_NEW] = TO(STAND_IN) | TO(IN_LANE) | TO(HANDING_OVER) | TO(IN_STORE),
    [WM_STAGE_IN_LANE] = TO(IN_LANE) | TO(RUNNING) | TO(HANDING_OVER) | TO(ABANDONED),
    [WM_STAGE_RUNNING] = TO(IN_LANE) | TO(HANDING_OVER) | TO(ABANDONED),
    [WM_STAGE_HANDING_OVER] = TO(IN_STORE) | TO(ABANDONED) | TO(LOST_KEY_RACE),
    [WM_STAGE_IN_STORE] = TO(ABANDONED),
};

void wm_job_move(wm_job *job, wm_job_stage stage)
{
    assert(moves[job->stage] >> stage & 1);
    job->stage = stage;
}

const wm_error wm_cancelled = {WM_CANCELLED, "", "the job was cancelled"};

wm_job *wm_job_new(const wm_row *row, wm_error *err)
{
    const size_t input_bytes = strlen(row->info.input_json) + 1, key_bytes = row->key ? strlen(row->key) + 1 : 0;
    wm_job *job = calloc(1, sizeof *job + input_bytes + key_bytes);
    if (!job) {
        (void)wm_fail_memory(err);
        return NULL;
    }
    job->row = *row;
    job->row.info.input_json = memcpy(job->texts, row->info.input_json, input_bytes);
    job->row.key = row->key ? memcpy(job->texts + input_bytes, row->key, key_bytes) : NULL;
    job->problem = wm_problem_find(row->info.problem);
    job->has_sources = row->input_form != WM_INPUT_WHOLE;
    job->holders = 1;
    return job;
}

void wm_job_drop(wm_job *job)
{
    if (--job->holders > 0)
        return;
    if (job->owner)
        job->owner->holders--;
    free(job->input_contents);
    free(job->result_contents);
    free(job->resolved_json);
    free(job);
}

char *wm_job_copy_contents(const wm_row *row, const char *contents)
{
    char *copy = contents ? malloc(row->payload.bytes) : NULL;
    return copy ? memcpy(copy, contents, row->payload.bytes) : NULL;
}

wm_status wm_job_set_input(wm_job *job, const char *input_json, wm_error *err)
{
    job->resolved_json = strdup(input_json);
    if (!job->resolved_json)
        return wm_fail_memory(err);
    job->row.info.input_json = job->resolved_json;
    return WM_OK;
}

void wm_job_promise_disk(wm_queue *queue, wm_job *job)
{
    const double before = job->promised_bytes;
    job->promised_bytes = ceil(fmax(job->row.cost.stored_bytes - (double)job->row.payload.bytes, 0));
    wm_queue_promise(queue, job->promised_bytes - before);
}

wm_status wm_job_enter(wm_queue *queue, wm_job *job, wm_error *err)
{
    WM_TRY(wm_owners_attach(queue, job, err));
    job->holders++;
    job->shown = job->row;
    job->shown.durable &= job->storage == WM_ROW_STORED;
    job->input = job->row.payload;
    wm_job_promise_disk(queue, job);
    LIST_INSERT_HEAD(&queue->live[job->row.number % WM_JOB_BUCKETS], job, in_live);
    return WM_OK;
}

void wm_job_leave(wm_queue *queue, wm_job *job, wm_job_stage stage)
{
    wm_job_move(job, stage);
    wm_queue_promise(queue, -job->promised_bytes);
    LIST_REMOVE(job, in_live);
    WM_UNLIST(job, in_index);
    wm_job_drop(job);
}

wm_job *wm_job_find_live(wm_queue *queue, const char *id, int64_t lease)
{
    const int64_t number = wm_store_number(id);
    wm_job *job = LIST_FIRST(&queue->live[number % WM_JOB_BUCKETS]);
    while (job && (job->row.number != number || job->row.lease != lease || strcmp(job->row.info.id, id) != 0))
        job = LIST_NEXT(job, in_live);
    return job;
}

void wm_row_end(wm_row *row, const wm_settings *settings, const wm_error *error)
{
    wm_job_info *info = &row->info;
    const double keep_s = row->keep_s > 0 ? fmin(row->keep_s, settings->keep_s) : settings->keep_s;
    const int64_t now_us = wm_date_us();
    info->status = !error ? WM_JOB_SUCCEEDED : error->status == WM_CANCELLED ? WM_JOB_CANCELLED : WM_JOB_FAILED;
    info->finished_us = WM_MAX(now_us, WM_MAX(info->started_us, info->created_us));
    info->expires_us = info->finished_us + (int64_t)(keep_s * 1e6);
    if (error) {
        info->error = *error;
        row->key = NULL;
        row->payload = (wm_blob){0};
    } else {
        info->progress.fraction = 1;
    }
}

void wm_job_end(wm_queue *queue, wm_job *job, const wm_error *error)
{
    wm_row_end(&job->row, queue->settings, error);
    queue->kind->release(queue, job);
    wm_recorder_note(queue, job);
}

void wm_job_suspend(wm_queue *queue, wm_job *job)
{
    const int64_t now_us = wm_date_us();
    job->row.info.run_s = job->row.checkpoint.run_s;
    job->row.retry_us = WM_MAX(job->row.retry_us, now_us);
    job->stop = WM_OK;
    queue->kind->release(queue, job);
    wm_recorder_note(queue, job);
}

void wm_job_put_back(wm_queue *queue, wm_job *job)
{
    wm_job_info *info = &job->row.info;
    info->status = WM_JOB_QUEUED;
    info->started_us = 0;
    info->progress = (wm_progress){job->row.checkpoint.progress};
    *info->device = '\0';
    wm_job_suspend(queue, job);
}

void wm_job_put_back_uncounted(wm_queue *queue, wm_job *job)
{
    wm_row *row = &job->row;
    row->info.attempts -= row->info.status == WM_JOB_RUNNING;
    row->checkpoint.attempts = WM_MIN(row->checkpoint.attempts, row->info.attempts);
    wm_job_put_back(queue, job);
}

void wm_job_stop(wm_job *job, wm_status why)
{
    job->stop = why;
    if (job->slot)
        pthread_cond_signal(&job->slot->wake);
}

void wm_job_cancel(wm_queue *queue, wm_job *job)
{
    if (job->stage == WM_STAGE_RUNNING) {
        wm_job_stop(job, WM_CANCELLED);
    } else if (job->stage == WM_STAGE_IN_LANE) {
        wm_lanes_remove(queue, job);
        wm_job_end(queue, job, &wm_cancelled);
    }
}

void wm_job_abandon(wm_queue *queue, wm_job *job, wm_job_stage stage, const wm_error *why)
{
    if (job->stage == WM_STAGE_IN_LANE)
        wm_lanes_remove(queue, job);
    if (job->dirty)
        TAILQ_REMOVE(&queue->dirty, job, in_dirty);
    wm_job_stop(job, WM_CANCELLED);
    job->row.info.status = job->shown.info.status = WM_JOB_FAILED;
    job->shown.info.error = *why;
    wm_job_leave(queue, job, stage);
}

double wm_job_run_s(const wm_job *job)
{
    const wm_slot *slot = job->slot;
    return slot ? (slot->paused_s > 0 ? slot->paused_s : wm_clock_s()) - slot->origin_s : job->row.info.run_s;
}

/* Progress is not worth a commit, so it comes from the true row for as long as the shown attempt lasts. */
void wm_job_show(const wm_queue *queue, const wm_job *job, wm_row *row)
{
    *row = job->shown;
    if (row->info.status == WM_JOB_RUNNING && job->row.info.started_us == row->info.started_us) {
        row->info.progress = job->row.info.progress;
        row->info.run_s = wm_job_run_s(job);
    } else if (row->info.status == WM_JOB_QUEUED && job->stage == WM_STAGE_IN_LANE) {
        wm_lanes_explain_wait(queue, job, &row->info.error);
    }
}

void wm_job_ref_release(wm_job_ref *ref)
{
    if (ref->live)
        wm_job_drop(ref->live);
    ref->live = NULL;
}

const char *wm_job_ref_result(const wm_job_ref *ref)
{
    return ref->live ? ref->live->result_contents : NULL;
}
