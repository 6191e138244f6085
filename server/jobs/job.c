/* One job's life in memory, and what its holders may do with it. */
#include "compute/core/clock.h"
#include "compute/core/common.h"
#include "server/jobs/cluster/cluster.h"
#include "server/log.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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
    job->holders = 1;
    return job;
}

void wm_job_drop(wm_job *job)
{
    if (--job->holders > 0)
        return;
    free(job->input_contents);
    free(job->result_contents);
    free(job);
}

char *wm_job_copy_contents(const wm_row *row, const char *contents)
{
    char *copy = contents ? malloc(row->payload.bytes) : NULL;
    return copy ? memcpy(copy, contents, row->payload.bytes) : NULL;
}

void wm_job_enter(wm_jobs *jobs, wm_job *job)
{
    job->holders++;
    job->shown = job->row;
    job->shown.durable &= job->stored;
    job->input = job->row.payload;
    job->promised_bytes = ceil(fmax(job->row.cost.io_bytes - (double)job->row.payload.bytes, 0));
    jobs->promised_bytes += job->promised_bytes;
    LIST_INSERT_HEAD(&jobs->live[job->row.number % WM_JOB_BUCKETS], job, in_bucket);
}

void wm_job_leave(wm_jobs *jobs, wm_job *job)
{
    jobs->promised_bytes -= job->promised_bytes;
    LIST_REMOVE(job, in_bucket);
    if (job->row.lease)
        LIST_REMOVE(job, in_cluster);
    wm_job_drop(job);
}

void wm_job_end(wm_jobs *jobs, wm_job *job, const wm_error *error)
{
    wm_job_info *info = &job->row.info;
    const int64_t now_us = wm_date_us();
    info->status = !error ? WM_JOB_SUCCEEDED : error->status == WM_CANCELLED ? WM_JOB_CANCELLED : WM_JOB_FAILED;
    info->finished_us = WM_MAX(now_us, WM_MAX(info->started_us, info->created_us));
    info->expires_us = info->finished_us + (int64_t)(jobs->settings->keep_s * 1e6);
    if (error) {
        info->error = *error;
        job->row.key = NULL;
        job->row.payload = (wm_blob){0};
    } else {
        info->progress.fraction = 1;
    }
    if (job->row.lease)
        wm_claimer_note_return(jobs, job);
    wm_recorder_note(jobs, job);
}

void wm_job_put_back(wm_jobs *jobs, wm_job *job)
{
    wm_job_info *info = &job->row.info;
    info->status = WM_JOB_QUEUED;
    info->started_us = 0;
    info->run_s = 0;
    info->progress = (wm_progress){0};
    *info->device = '\0';
    job->stop = WM_OK;
    if (job->row.lease)
        wm_claimer_note_return(jobs, job);
    else
        wm_queue_push(jobs, job);
    wm_recorder_note(jobs, job);
}

void wm_job_cancel(wm_jobs *jobs, wm_job *job)
{
    if (job->row.info.status == WM_JOB_RUNNING) {
        job->stop = WM_CANCELLED;
    } else if (job->in_queue) {
        wm_queue_remove(jobs, job);
        wm_job_end(jobs, job, &wm_cancelled);
    }
}

void wm_job_abandon(wm_jobs *jobs, wm_job *job, const wm_error *why)
{
    if (job->in_queue)
        wm_queue_remove(jobs, job);
    if (job->dirty)
        TAILQ_REMOVE(&jobs->dirty, job, in_dirty);
    job->lost = true;
    job->stop = WM_CANCELLED;
    job->row.info.status = job->shown.info.status = WM_JOB_FAILED;
    job->shown.info.error = *why;
    wm_job_leave(jobs, job);
}

void wm_job_fence(wm_jobs *jobs, wm_job *job)
{
    wm_log("job %s is no longer this node's: its lease is lost, so its work here is dropped", job->row.info.id);
    wm_job_abandon(jobs, job, &wm_cancelled);
}

/* Progress is not worth a commit, so it comes from the true row for as long as the shown attempt lasts. */
static void show(const wm_job *job, wm_row *row)
{
    *row = job->shown;
    if (row->info.status == WM_JOB_RUNNING && job->row.info.started_us == row->info.started_us) {
        const double run_s = (double)(wm_date_us() - row->info.started_us) / 1e6;
        row->info.progress = job->row.info.progress;
        row->info.run_s = WM_MAX(run_s, 0);
    }
}

bool wm_jobs_find(wm_jobs *jobs, const char *id, wm_job_ref *ref)
{
    if (jobs->cluster)
        return false;
    const int64_t number = wm_store_number(id);
    pthread_mutex_lock(&jobs->lock);
    wm_job *job = LIST_FIRST(&jobs->live[number % WM_JOB_BUCKETS]);
    while (job && (job->row.number != number || strcmp(job->row.info.id, id) != 0))
        job = LIST_NEXT(job, in_bucket);
    if (job) {
        job->holders++;
        show(job, &ref->row);
    }
    pthread_mutex_unlock(&jobs->lock);
    ref->live = job;
    return job != NULL;
}

void wm_jobs_release(wm_job_ref *ref)
{
    if (ref->live)
        wm_job_drop(ref->live);
    ref->live = NULL;
}

wm_status wm_job_adopt(wm_jobs *jobs, const wm_row *row, wm_job_ref *ref, wm_error *err)
{
    wm_job *copy = NULL;
    if (jobs->cluster && !wm_job_ended(row->info.status)) {
        copy = wm_job_new(row, err);
        if (!copy)
            return WM_UNAVAILABLE;
        copy->shown = copy->row;
        copy->stored = copy->offered = true;
    }
    wm_jobs_release(ref);
    *ref = (wm_job_ref){copy, *row};
    return WM_OK;
}

wm_status wm_jobs_look_up(wm_jobs *jobs, const char *id, wm_job_ref *ref, wm_arena *arena, wm_error *err)
{
    wm_row row;
    WM_TRY(wm_store_find(jobs->store, id, &row, arena, err));
    return wm_job_adopt(jobs, &row, ref, err);
}

wm_status wm_jobs_refresh(wm_jobs *jobs, wm_job_ref *ref, wm_error *err)
{
    if (!ref->live)
        return WM_OK;
    pthread_mutex_lock(&jobs->lock);
    show(ref->live, &ref->row);
    ref->outrun = ref->live->outrun;
    const bool lost = ref->live->lost && !ref->outrun;
    pthread_mutex_unlock(&jobs->lock);
    if (lost)
        *err = ref->row.info.error;
    return lost ? err->status : WM_OK;
}

const char *wm_jobs_result_contents(const wm_job_ref *ref)
{
    return ref->live ? ref->live->result_contents : NULL;
}

void wm_jobs_withdraw(wm_jobs *jobs, wm_job *job)
{
    pthread_mutex_lock(&jobs->lock);
    if (!jobs->cluster)
        wm_job_cancel(jobs, job);
    pthread_mutex_unlock(&jobs->lock);
}

wm_status wm_jobs_cancel(wm_jobs *jobs, wm_job *job, wm_error *err)
{
    if (jobs->cluster)
        return wm_store_cancel(jobs->store, job->row.info.id, wm_keeper_note_reaped, jobs, err);
    wm_jobs_withdraw(jobs, job);
    return WM_OK;
}

/* The input is synced before the flag is set. A worker that then finds the flag syncs the result. */
wm_status wm_jobs_secure(wm_jobs *jobs, wm_job *job, wm_error *err)
{
    WM_TRY(wm_store_sync(jobs->store, &job->input, err));
    pthread_mutex_lock(&jobs->lock);
    if (!job->row.durable && !wm_job_ended(job->row.info.status)) {
        job->row.durable = true;
        wm_recorder_note(jobs, job);
    }
    pthread_mutex_unlock(&jobs->lock);
    return WM_OK;
}
