/* What a watch does next. sleepers.c has the sleeping. */
#include "compute/core/clock.h"
#include "server/queue/state.h"

enum { STORE_WITHIN_S = 10 };

static void enter(wm_watch *watch, enum wm_watch_phase phase)
{
    watch->phase = phase;
    watch->has_slept = false;
}

/* The input has been synced by now. A worker that finds the flag set syncs the result too. */
static void make_durable(wm_watch *watch, wm_job *job)
{
    if (!job->row.durable && !wm_job_ended(job->row.info.status)) {
        job->row.durable = true;
        wm_recorder_note(watch->queue, job);
    }
    watch->durable_by_s = wm_clock_s() + STORE_WITHIN_S;
    enter(watch, WM_PHASE_AWAIT_DURABLE);
}

/* Chooses the phase that follows the wait for a job which has not ended. */
static wm_status conclude_wait(wm_watch *watch, wm_job *job, wm_error *err)
{
    if (watch->purpose == WM_WATCH_STOP)
        return wm_fail(err, WM_UNAVAILABLE, NULL, "the job was told to stop, but its end is not stored yet");
    if (watch->purpose == WM_WATCH_POLL || job->shown.durable)
        enter(watch, watch->has_slept && job->stage == WM_STAGE_IN_STORE ? WM_PHASE_READ_AGAIN : WM_PHASE_DONE);
    else if ((wm_blob_is_file(&job->input) || job->has_sources) && !job->row.durable)
        enter(watch, WM_PHASE_SYNC_INPUT);
    else
        make_durable(watch, job);
    return WM_OK;
}

/* With the lock held. */
static wm_status advance(wm_watch *watch, wm_job *job, wm_error *err)
{
    if (job->stage == WM_STAGE_LOST_KEY_RACE) {
        enter(watch, WM_PHASE_JOIN_KEY_HOLDER);
        return WM_OK;
    }
    if (job->stage == WM_STAGE_ABANDONED) {
        *err = job->shown.info.error;
        return err->status;
    }
    if (wm_job_ended(job->shown.info.status) || (watch->phase == WM_PHASE_AWAIT_DURABLE && job->shown.durable)) {
        enter(watch, WM_PHASE_DONE);
    } else if (watch->phase == WM_PHASE_AWAIT_END && (watch->has_slept || wm_clock_s() >= watch->deadline_s)) {
        return conclude_wait(watch, job, err);
    } else if (watch->has_slept) {
        wm_job_cancel(watch->queue, job); /* the client will never learn its id */
        return wm_fail(err, WM_UNAVAILABLE, NULL, "the store did not take the job within %d s", STORE_WITHIN_S);
    }
    return WM_OK;
}

wm_status wm_watch_next(wm_watch *watch, wm_watch_step *step, wm_error *err)
{
    static const wm_watch_step steps[] = {
        [WM_PHASE_AWAIT_END] = WM_WATCH_SLEEP, [WM_PHASE_JOIN_KEY_HOLDER] = WM_WATCH_READ,
        [WM_PHASE_SYNC_INPUT] = WM_WATCH_SYNC, [WM_PHASE_AWAIT_DURABLE] = WM_WATCH_SLEEP,
        [WM_PHASE_READ_AGAIN] = WM_WATCH_READ, [WM_PHASE_DONE] = WM_WATCH_OVER,
    };
    wm_job *job = watch->job->live;
    *step = WM_WATCH_OVER;
    if (!job || watch->phase == WM_PHASE_DONE)
        return WM_OK;
    pthread_mutex_lock(&watch->queue->lock);
    const wm_status status = advance(watch, job, err);
    if (status == WM_OK && (watch->phase == WM_PHASE_DONE || watch->phase == WM_PHASE_READ_AGAIN))
        wm_job_show(watch->queue, job, &watch->job->row);
    pthread_mutex_unlock(&watch->queue->lock);
    *step = steps[watch->phase];
    return status;
}

/* Another request stored a job under this one's key first. That job is watched instead, for the time that is left. */
static wm_status join_key_holder(wm_watch *watch, wm_error *err)
{
    wm_job *own = watch->job->live;
    own->holders++;
    const wm_status status = wm_submit_find_by_key(watch->queue, own, watch->job, watch->arena, err);
    wm_job_drop(own);
    enter(watch, WM_PHASE_AWAIT_END);
    if (status == WM_NOT_FOUND)
        return wm_fail(err, WM_UNAVAILABLE, NULL, "another job had this key for a moment; send the request again");
    return status;
}

static wm_status sync_input(wm_watch *watch, wm_error *err)
{
    wm_queue *queue = watch->queue;
    wm_job *job = watch->job->live;
    const wm_status status = wm_submit_sync_input(queue, job, &job->input, err);
    pthread_mutex_lock(&queue->lock);
    if (status == WM_OK)
        make_durable(watch, job);
    else
        wm_job_cancel(queue, job);
    pthread_mutex_unlock(&queue->lock);
    return status;
}

/* Another node may have begun the job, and only its end is announced. If the store fails, a client that has yet to
 * learn its job's id gets the stale row, and not an error. */
static wm_status read_again(wm_watch *watch, wm_error *err)
{
    wm_job_ref *ref = watch->job;
    const wm_status status = wm_queue_look_up(watch->queue, ref->row.info.id, ref, watch->arena, err);
    enter(watch, WM_PHASE_DONE);
    return status == WM_UNAVAILABLE && watch->purpose == WM_WATCH_SUBMISSION ? WM_OK : status;
}

wm_status wm_watch_work(wm_watch *watch, wm_error *err)
{
    if (watch->phase == WM_PHASE_JOIN_KEY_HOLDER)
        return join_key_holder(watch, err);
    return watch->phase == WM_PHASE_SYNC_INPUT ? sync_input(watch, err) : read_again(watch, err);
}
