/* When a running job saves a checkpoint: every so often, and before it leaves its slot unfinished. */
#include "compute/core/clock.h"
#include "server/log.h"
#include "server/queue/state.h"
#include "server/sizes.h"

#include <math.h>

/* Saving takes no more than this part of a job's time. */
static const double MOST_OVERHEAD = 0.02;

/* A job is not evicted before it has run for this long in its slot, so a short one simply ends. */
static const double LEAST_STAY_S = 0.5;

/* One that came from a checkpoint stays for this many times as long as saving takes, so jobs that take turns at the
 * memory spend most of the time working. Until it has been timed, saving is taken to go at this speed. */
static const double STAY_IN_SAVES = 20, SAVE_BYTES_PER_S = 200e6;

/* After a failure to save, the job is left in its slot for this long. */
static const double RETRY_S = 5;

/* A job that has met a crash saves sooner, so that it gets on though crashes come as often as checkpoints would. The
 * first is after this part of the usual time, unless that is short anyway. The gaps then grow to the usual one, each
 * half as long as the job has run since its restart. */
static const double AFTER_A_CRASH = 0.25, SHORT_S = 1;

double wm_checkpoints_gap_s(const wm_slot *slot, double save_s)
{
    const double every_s = slot->queue->settings->checkpoint_every_s, usual_s = fmax(every_s, save_s / MOST_OVERHEAD);
    if (slot->job->row.info.attempts <= 1)
        return usual_s;
    const double least_s = fmax(AFTER_A_CRASH * every_s, fmin(every_s, SHORT_S));
    return save_s > 0 ? fmin(usual_s, fmax(least_s, (wm_job_run_s(slot->job) - slot->checkpoints.earlier_s) / 2))
                      : least_s;
}

bool wm_checkpoints_can_evict(const wm_slot *slot, double now_s)
{
    return slot->checkpoints.failed_s == 0 || now_s - slot->checkpoints.failed_s > RETRY_S;
}

bool wm_checkpoints_has_stayed(const wm_slot *slot, double least_s)
{
    const wm_job *job = slot->job;
    const double save_s = job->save_s > 0 ? job->save_s : (double)job->row.checkpoint.blob.bytes / SAVE_BYTES_PER_S;
    const double earlier_s = slot->checkpoints.earlier_s;
    return wm_job_run_s(job) - earlier_s >= fmax(least_s, earlier_s > 0 ? STAY_IN_SAVES * save_s : 0);
}

static bool is_leaving_now(const wm_slot *slot)
{
    const bool is_sent_away = slot->queue->draining || slot->job->owner->is_barred;
    return slot->must_leave && (is_sent_away || wm_checkpoints_has_stayed(slot, LEAST_STAY_S));
}

/* A file is written only once the row that names the last one is stored, so that none is lost track of. */
bool wm_checkpoints_want(void *owner)
{
    wm_slot *slot = owner;
    const wm_job *job = slot->job;
    if (job->lane == WM_LANE_TINY)
        return false;
    const bool was_restoring = slot->restored.mapping.data != NULL;
    wm_loaded_release(&slot->restored);
    pthread_mutex_lock(&slot->queue->lock);
    if (was_restoring) /* the time spent on that does not count towards the next checkpoint */
        slot->checkpoints.due_s = wm_job_run_s(job) + wm_checkpoints_gap_s(slot, 0);
    const bool may_try = slot->queue->draining || wm_checkpoints_can_evict(slot, wm_clock_s());
    const bool wants = may_try && job->stop == WM_OK && wm_job_is_checkpoint_stored(job) &&
                       (is_leaving_now(slot) || wm_job_run_s(job) >= slot->checkpoints.due_s);
    slot->checkpoints.is_saving = wants;
    pthread_mutex_unlock(&slot->queue->lock);
    return wants;
}

/* It takes the place of the last one, and may use the room that the job was promised for its result. */
static wm_status check_disk(const wm_slot *slot, double bytes, wm_error *err)
{
    wm_queue *queue = slot->queue;
    const wm_job *job = slot->job;
    const double limit = queue->settings->max_disk_bytes;
    wm_holding held = {0};
    if (isinf(limit))
        return WM_OK;
    pthread_mutex_lock(&queue->lock);
    const double more = bytes - (double)job->row.checkpoint.blob.bytes - job->promised_bytes;
    const wm_status status =
        more > 0 ? queue->kind->weigh_disk(queue, job->row.info.owner, more, 0, &held, err) : WM_OK;
    pthread_mutex_unlock(&queue->lock);
    if (status != WM_OK || more <= 0 || wm_holding_allows(held, more, limit))
        return status;
    return wm_fail(err, WM_UNAVAILABLE, NULL, "it needs %s, and stored jobs leave less than that (--max-disk)",
                   wm_size_of(bytes).text);
}

static void note_saved(wm_slot *slot, const wm_blob *blob, double run_s, double took_s)
{
    wm_job *job = slot->job;
    job->row.checkpoint = (wm_last_checkpoint){*blob, job->row.info.progress.fraction, run_s, job->row.info.attempts};
    job->row.info.run_s = run_s;
    wm_placement_follow_checkpoint(job);
    wm_recorder_note(slot->queue, job);
    slot->checkpoints.failed_s = 0;
    slot->checkpoints.was_evicted = job->stop == WM_OK && is_leaving_now(slot);
    job->save_s = took_s;
    if (slot->checkpoints.was_evicted)
        job->stop = WM_UNAVAILABLE;
}

/* The job goes on without a new checkpoint, unless the server is stopping. */
static void note_failure(wm_slot *slot, const wm_error *why)
{
    if (slot->checkpoints.failed_s == 0)
        wm_log("job %s cannot save a checkpoint: %s", slot->job->row.info.id, why->detail);
    slot->checkpoints.failed_s = wm_clock_s();
    if (slot->queue->draining || slot->job->owner->is_barred)
        slot->job->stop = WM_UNAVAILABLE;
}

wm_status wm_checkpoints_save(void *owner, const wm_checkpoint *checkpoint, wm_error *err)
{
    wm_slot *slot = owner;
    wm_queue *queue = slot->queue;
    wm_job *job = slot->job;
    wm_blob blob;
    const double began_s = wm_clock_s();
    wm_status status = check_disk(slot, (double)checkpoint->bytes, err);
    if (status == WM_OK)
        status = wm_store_write_checkpoint(queue->store, job->row.info.id, checkpoint, &job->stop, &blob, err);

    pthread_mutex_lock(&queue->lock);
    const double took_s = wm_clock_s() - began_s;
    const bool is_wanted = job->stage == WM_STAGE_RUNNING;
    queue->saving_s += took_s;
    slot->checkpoints.is_saving = false;
    slot->checkpoints.due_s = wm_job_run_s(job) + wm_checkpoints_gap_s(slot, took_s);
    if (status == WM_OK && is_wanted)
        note_saved(slot, &blob, wm_run_elapsed_s(checkpoint->run), took_s);
    else if (job->stop == WM_OK && status != WM_DEVICE_FAULT)
        note_failure(slot, err);
    pthread_mutex_unlock(&queue->lock);
    if (status == WM_OK && !is_wanted)
        wm_store_discard(queue->store, &blob);
    return status == WM_DEVICE_FAULT ? status : WM_OK;
}

wm_status wm_slot_restore(wm_slot *slot, const wm_row *row, wm_run *run, wm_error *err)
{
    if (row->checkpoint.blob.bytes == 0)
        return WM_OK;
    slot->restored = (wm_loaded){.stop = &slot->job->stop};
    run->earlier_s = row->checkpoint.run_s;
    const wm_status status =
        wm_store_load_checkpoint(slot->queue->store, row, run->stream != NULL, &slot->restored, &run->saved, err);
    run->saved_is_unusable = status == WM_INTERNAL;
    return status;
}
