/* An attempt at a job, from its claim to what its outcome means. */
#include "compute/core/clock.h"
#include "compute/core/common.h"
#include "server/log.h"
#include "server/queue/state.h"

#include <math.h>
#include <stdlib.h>

/* After a shortage a job rests for a tenth of its age, within these bounds. */
static const double SHORTEST_REST_S = 0.01, LONGEST_REST_S = 5;

/* A commit costs as much as ten tiny jobs. So their worker wakes the recorder only when it has run out of them, or
 * expects the next one to end more than this after the batch began. */
static const double LONGEST_BATCH_S = 3e-4;

wm_slot *wm_queue_slot(wm_queue *queue, int index)
{
    return index < queue->slot_count ? &queue->slots[index] : NULL;
}

const char *wm_slot_thread_name(const wm_slot *slot)
{
    return slot->lane == WM_LANE_TINY ? "wm-tiny" : slot->lane == WM_LANE_CPU ? "wm-cpu" : "wm-stream";
}

static void note_sharing(wm_slot *slot)
{
    slot->shared_gpu = false;
    if (slot->lane == WM_LANE_CUDA && wm_device_occupied(slot->device) > 1)
        WM_FOR_EACH_SLOT (each, slot->device)
            each->shared_gpu = true;
}

/* A job that was evicted goes on with the attempt that it had begun. */
static void mark_running(wm_job *job, const wm_device *device)
{
    wm_job_info *info = &job->row.info;
    if (info->status == WM_JOB_QUEUED) {
        const int64_t now_us = wm_date_us();
        info->status = WM_JOB_RUNNING;
        info->attempts++;
        info->started_us = WM_MAX(now_us, info->created_us);
    }
    info->error.status = WM_OK;
    job->row.retry_us = 0;
    wm_text_copy(info->device, sizeof info->device, device->id);
}

void wm_slot_begin(wm_slot *slot, wm_job *job)
{
    wm_queue *queue = slot->queue;
    if (job->lane == WM_LANE_TINY)
        wm_lanes_remove(queue, job);
    else
        wm_lanes_count_queued(queue, job, -1);
    queue->tiny_helpers += job->lane != slot->lane;
    wm_memory_account(queue, slot->device, job, 1);
    wm_job_move(job, WM_STAGE_RUNNING);
    mark_running(job, slot->device);
    job->holders++;
    job->slot = slot;

    const double earlier_s = job->row.checkpoint.run_s;
    slot->job = job;
    slot->began_s = wm_clock_s();
    slot->origin_s = slot->began_s - earlier_s;
    slot->turns = 0;
    slot->usable_turns = slot->device->turns;
    slot->must_leave = false;
    slot->checkpoints = (__typeof__(slot->checkpoints)){earlier_s, earlier_s + wm_checkpoints_gap_s(slot, 0)};
    note_sharing(slot);
    pthread_cond_signal(&slot->wake);
}

/* `next` is NULL if the worker has nothing to go on with. */
static void end_batch_if_due(wm_queue *queue, const wm_job *next)
{
    if (queue->tiny_batch_s == 0 ||
        (next && wm_clock_s() + next->row.cost.cpu_s < queue->tiny_batch_s + LONGEST_BATCH_S))
        return;
    queue->tiny_batch_s = 0;
    pthread_cond_signal(&queue->to_record);
}

static void await_job(wm_slot *slot)
{
    wm_queue *queue = slot->queue;
    if (!queue->has_workers) {
        queue->has_workers = true;
        wm_deal(queue);
    }
    while (!slot->job && !queue->draining) {
        wm_job *tiny = wm_lanes_next_tiny(queue, slot);
        end_batch_if_due(queue, tiny);
        if (tiny)
            wm_slot_begin(slot, tiny);
        else
            pthread_cond_wait(&slot->wake, &queue->lock);
    }
}

bool wm_slot_claim(wm_slot *slot, wm_claim *claim)
{
    wm_queue *queue = slot->queue;
    pthread_mutex_lock(&queue->lock);
    await_job(slot);
    wm_job *job = slot->job;
    if (job) {
        slot->growth.asked = false;
        slot->growth.answer = WM_OK;
        slot->asked_threads.most = 0;
        slot->asked_threads.since_s = slot->began_s;
        if (queue->kind->record_attempt && job->stage == WM_STAGE_RUNNING)
            queue->kind->record_attempt(queue, job);
        *claim = (wm_claim){job->row, job->problem, job->input_contents, slot->stream, &job->stop};
    }
    pthread_mutex_unlock(&queue->lock);
    return job != NULL;
}

static wm_status stopping(void *slot)
{
    return (wm_status)atomic_load_explicit(&((wm_slot *)slot)->job->stop, memory_order_relaxed);
}

const wm_run_hooks wm_slot_hooks = {.stopping = stopping,
                                    .report = wm_pausing_report,
                                    .threads = wm_pausing_threads,
                                    .reserve = wm_growth_reserve,
                                    .wants_checkpoint = wm_checkpoints_want,
                                    .save = wm_checkpoints_save};

/* For an attempt that ended through no fault of the job's. The tiny lane never waits, so a job that comes back leaves
 * it, unless the server is stopping. */
static void put_back_uncounted(wm_queue *queue, wm_job *job)
{
    if (job->lane == WM_LANE_TINY && !queue->draining)
        wm_placement_move_to_cpu(job);
    wm_job_put_back_uncounted(queue, job);
}

static void start_again(wm_queue *queue, wm_job *job, const wm_error *why)
{
    wm_log("job %s starts again: %s", job->row.info.id, why->detail);
    job->row.checkpoint = (wm_last_checkpoint){.attempts = job->row.checkpoint.attempts};
    put_back_uncounted(queue, job);
}

/* Memory, or the store, failed the job just now. It is tried again for as long as that lasts, and says why it waits. */
static void rest(wm_queue *queue, wm_job *job, const wm_error *shortage)
{
    const int64_t now_us = wm_date_us();
    const double age_s = (double)(now_us - job->row.info.created_us) / 1e6;
    const double rest_s = fmin(fmax(age_s / 10, SHORTEST_REST_S), LONGEST_REST_S);
    if (job->retry_s == 0)
        wm_log("job %s waits to be tried again: %s", job->row.info.id, shortage->detail);
    job->row.retry_us = now_us + (int64_t)(rest_s * 1e6);
    job->retry_s = wm_clock_s() + rest_s;
    wm_error_set(&job->row.info.error, WM_UNAVAILABLE, NULL, "a shortage to pass: %s", shortage->detail);
    put_back_uncounted(queue, job);
}

/* The GPUs are lost to this process. Every stream reports the fault, whichever caused it, so it counts against a job
 * only if that had the GPU to itself. From now on this one will. */
static void survive_fault(const wm_slot *slot, wm_job *job, const wm_error *fault)
{
    wm_queue *queue = slot->queue;
    wm_log("job %s, attempt %d: %s", job->row.info.id, job->row.info.attempts, fault->detail);
    job->row.runs_alone = true;
    if (job->stop == WM_CANCELLED)
        wm_job_end(queue, job, &wm_cancelled);
    else if (slot->shared_gpu)
        put_back_uncounted(queue, job);
    else if (wm_row_attempts_since_checkpoint(&job->row) < WM_MOST_ATTEMPTS)
        wm_job_put_back(queue, job);
    else
        wm_job_end(queue, job, fault);
    if (!queue->poisoned)
        queue->ask_for_restart();
    queue->poisoned = true;
}

static void succeed(const wm_slot *slot, wm_job *job)
{
    wm_queue *queue = slot->queue;
    if (slot->lane != WM_LANE_TINY || queue->draining) {
        wm_job_end(queue, job, NULL);
        return;
    }
    wm_row_end(&job->row, queue->settings, NULL);
    queue->kind->release(queue, job);
    wm_recorder_note_batched(queue, job);
    if (queue->tiny_batch_s == 0)
        queue->tiny_batch_s = slot->began_s;
}

static void conclude(const wm_slot *slot, wm_job *job, wm_outcome *outcome)
{
    wm_queue *queue = slot->queue;
    const wm_status status = outcome->status, stop = (wm_status)job->stop;
    job->row.info.run_s = outcome->run_s;
    if (status == WM_OK) {
        job->row.payload = outcome->result;
        job->result_contents = outcome->result_contents;
        succeed(slot, job);
    } else if (status == WM_DEVICE_FAULT) {
        survive_fault(slot, job, &outcome->error);
    } else if (stop == WM_CANCELLED) {
        wm_job_end(queue, job, &wm_cancelled);
    } else if (stop == WM_TIMEOUT) {
        wm_error_set(&outcome->error, WM_TIMEOUT, NULL, "the job was still running after %g s, its timeout",
                     job->row.timeout_s);
        wm_job_end(queue, job, &outcome->error);
    } else if (slot->checkpoints.was_evicted && !queue->draining && !job->owner->is_barred) {
        wm_job_suspend(queue, job);
    } else if (stop == WM_UNAVAILABLE) { /* the server is stopping, its owner is barred, or it was not so tiny */
        put_back_uncounted(queue, job);
    } else if (outcome->checkpoint_is_unusable) {
        start_again(queue, job, &outcome->error);
    } else if (wm_growth_take_new_size(slot, job, status)) {
        const double fraction = job->row.info.progress.fraction;
        put_back_uncounted(queue, job);
        job->row.info.progress.fraction = fraction;
    } else if (status == WM_UNAVAILABLE) {
        rest(queue, job, &outcome->error);
    } else {
        wm_job_end(queue, job, &outcome->error);
    }
}

static void vacate(wm_slot *slot, wm_job *job)
{
    wm_queue *queue = slot->queue;
    if (job->lane != WM_LANE_TINY) {
        slot->freed_s = wm_clock_s();
        wm_shares_charge(queue, slot->freed_s);
        wm_lanes_remove(queue, job);
    }
    queue->tiny_helpers -= job->lane != slot->lane;
    wm_memory_account(queue, slot->device, job, -1);
    slot->device->used_bytes -= slot->resident_bytes;
    slot->resident_bytes = 0;
    slot->job = NULL;
    job->slot = NULL;
}

void wm_slot_finish(wm_slot *slot, wm_outcome *outcome)
{
    wm_queue *queue = slot->queue;
    wm_job *job = slot->job;
    wm_loaded_release(&slot->restored);
    pthread_mutex_lock(&queue->lock);
    if (outcome->status == WM_OK && job->row.durable && wm_blob_is_file(&outcome->result)) {
        pthread_mutex_unlock(&queue->lock);
        outcome->status = wm_store_sync(queue->store, &outcome->result, &outcome->error);
        if (outcome->status != WM_OK) { /* before the job can run again, and write a file of the same name */
            wm_store_discard(queue->store, &outcome->result);
            outcome->result = (wm_blob){0};
        }
        pthread_mutex_lock(&queue->lock);
    } else if (outcome->status == WM_UNAVAILABLE && slot->lane == WM_LANE_CUDA) {
        wm_gpu_monitor_measure(queue, slot->device); /* another program may have taken the memory */
    }
    const bool is_wanted = job->stage == WM_STAGE_RUNNING, keeps_result = is_wanted && outcome->status == WM_OK;
    vacate(slot, job);
    if (is_wanted)
        conclude(slot, job, outcome);
    if (job->lane != WM_LANE_TINY)
        wm_deal(queue);
    pthread_mutex_unlock(&queue->lock);
    if (!keeps_result) {
        wm_store_discard(queue->store, &outcome->result);
        free(outcome->result_contents);
    }
    wm_job_drop(job);
}
