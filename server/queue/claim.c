/* An attempt at a job, from its claim to what its outcome means. */
#include "compute/core/clock.h"
#include "compute/core/common.h"
#include "server/log.h"
#include "server/queue/state.h"

#include <math.h>
#include <stdlib.h>

/* After a shortage a job rests for a tenth of its age, within these bounds. */
static const double SHORTEST_REST_S = 0.01, LONGEST_REST_S = 5;

wm_slot *wm_queue_slot(wm_queue *queue, int index)
{
    return index < queue->slot_count ? &queue->slots[index] : NULL;
}

const char *wm_slot_thread_name(const wm_slot *slot)
{
    return slot->lane == WM_LANE_TINY ? "wm-tiny" : slot->lane == WM_LANE_CPU ? "wm-cpu" : "wm-stream";
}

static void note_company(wm_slot *slot)
{
    const wm_queue *queue = slot->queue;
    slot->had_company = false;
    if (slot->lane != WM_LANE_CUDA || slot->device->busy == 1)
        return;
    for (wm_slot *each = queue->slots; each < queue->slots + queue->slot_count; each++)
        each->had_company |= each->device == slot->device;
}

static void begin(wm_slot *slot, wm_job *job)
{
    wm_job_info *info = &job->row.info;
    const int64_t now_us = wm_date_us();
    job->holders++;
    wm_job_move(job, WM_STAGE_RUNNING);
    info->status = WM_JOB_RUNNING;
    info->error.status = WM_OK;
    info->attempts++;
    info->started_us = WM_MAX(now_us, info->created_us);
    wm_text_copy(info->device, sizeof info->device, slot->device->id);
    slot->job = job;
    slot->began_s = wm_clock_s();
    slot->growth.asked = false;
    slot->growth.answer = WM_OK;
    note_company(slot);
    if (slot->queue->kind->record_attempt)
        slot->queue->kind->record_attempt(slot->queue, job);
}

bool wm_slot_claim(wm_slot *slot, wm_claim *claim)
{
    wm_queue *queue = slot->queue;
    wm_job *job = NULL;
    pthread_mutex_lock(&queue->lock);
    while (!queue->draining && !(job = wm_lanes_pull(queue, slot)))
        pthread_cond_wait(&queue->lanes[slot->lane].ready, &queue->lock);
    if (job) {
        begin(slot, job);
        *claim = (wm_claim){job->row, job->problem, job->input_contents, slot->stream, &job->stop};
    }
    pthread_mutex_unlock(&queue->lock);
    return job != NULL;
}

static wm_status stopping(void *slot)
{
    return (wm_status)atomic_load_explicit(&((wm_slot *)slot)->job->stop, memory_order_relaxed);
}

static double report(void *owner, const wm_progress *progress)
{
    wm_slot *slot = owner;
    if (slot->job->lane == WM_LANE_TINY)
        return 0;
    pthread_mutex_lock(&slot->queue->lock);
    wm_progress *known = &slot->job->row.info.progress;
    const double fraction = fmin(fmax(progress->fraction, known->fraction), 1);
    *known = *progress;
    known->fraction = fraction;
    pthread_mutex_unlock(&slot->queue->lock);
    return 0;
}

/* The CPU's jobs share its threads equally, and a GPU's job may use a share for its work on the host. */
static int thread_share(void *owner, int wanted)
{
    const wm_slot *slot = owner;
    const wm_lane_kind lane = slot->job->lane;
    const int sharers = slot->queue->cpu_jobs + (lane == WM_LANE_CUDA);
    return lane == WM_LANE_TINY ? 1 : WM_MIN(wanted, WM_MAX(slot->queue->settings->threads / WM_MAX(sharers, 1), 1));
}

const wm_run_hooks wm_slot_hooks = {stopping, report, thread_share, wm_growth_reserve};

/* For an attempt that ended through no fault of the job's. The tiny lane never waits, so a job that comes back leaves
 * it, unless the server is stopping. */
static void put_back_uncounted(wm_queue *queue, wm_job *job)
{
    job->row.info.attempts--;
    if (job->lane == WM_LANE_TINY && !queue->draining)
        wm_placement_move_to_cpu(job);
    wm_job_put_back(queue, job);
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
    queue->last_retry_s = fmax(queue->last_retry_s, job->retry_s);
    pthread_cond_signal(&queue->to_tick);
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
    else if (slot->had_company)
        put_back_uncounted(queue, job);
    else if (job->row.info.attempts < WM_MOST_ATTEMPTS)
        wm_job_put_back(queue, job);
    else
        wm_job_end(queue, job, fault);
    if (!queue->poisoned)
        queue->ask_for_restart();
    queue->poisoned = true;
}

static void conclude(const wm_slot *slot, wm_job *job, wm_outcome *outcome)
{
    wm_queue *queue = slot->queue;
    const wm_status status = outcome->status, stop = (wm_status)job->stop;
    job->row.info.run_s = outcome->run_s;
    if (status == WM_OK) {
        job->row.payload = outcome->result;
        job->result_contents = outcome->result_contents;
        wm_job_end(queue, job, NULL);
    } else if (status == WM_DEVICE_FAULT) {
        survive_fault(slot, job, &outcome->error);
    } else if (stop == WM_CANCELLED) {
        wm_job_end(queue, job, &wm_cancelled);
    } else if (stop == WM_TIMEOUT) {
        wm_error_set(&outcome->error, WM_TIMEOUT, NULL, "the job was still running after %g s, its timeout",
                     job->row.timeout_s);
        wm_job_end(queue, job, &outcome->error);
    } else if (stop == WM_UNAVAILABLE) { /* the server is stopping, or the job was not so tiny after all */
        put_back_uncounted(queue, job);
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

void wm_slot_finish(wm_slot *slot, wm_outcome *outcome)
{
    wm_queue *queue = slot->queue;
    wm_job *job = slot->job;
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
    slot->job = NULL;
    wm_lanes_give_back(queue, slot, job);
    if (is_wanted)
        conclude(slot, job, outcome);
    pthread_mutex_unlock(&queue->lock);
    if (!keeps_result) {
        wm_store_discard(queue->store, &outcome->result);
        free(outcome->result_contents);
    }
    wm_job_drop(job);
}
