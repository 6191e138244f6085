#include "server/queue/chains.h"

#include "compute/core/clock.h"
#include "server/queue/state.h"

void wm_chains_wake(wm_queue *queue)
{
    queue->may_be_due = true;
    pthread_cond_signal(&queue->to_resolve);
}

bool wm_chains_wait(wm_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    if (!queue->may_be_due && !queue->draining)
        wm_wait_until(&queue->to_resolve, &queue->lock, wm_clock_s() + 1);
    queue->may_be_due = false;
    const bool goes_on = !queue->draining;
    pthread_mutex_unlock(&queue->lock);
    return goes_on;
}

/* The job has been accepted, so it may wait for a device that is not there now. */
static wm_status admit(wm_queue *queue, wm_row *row, const wm_appraisal *appraisal, wm_buffer *json, wm_error *err)
{
    const double promised_bytes = row->cost.stored_bytes;
    row->input_form = WM_INPUT_REFERRING;
    row->info.error = (wm_error){0};
    WM_TRY(wm_submit_appraise(queue, row, appraisal, wm_job_kept_request(&row->info), json, err));
    const double bytes = row->cost.stored_bytes;
    WM_TRY(wm_placement_find_demand(row, err));
    const wm_status status = queue->kind->check_fit(queue, row, err);
    if (status != WM_NO_DEVICE)
        WM_TRY(status);
    return wm_limits_check_room(queue, row->info.owner,
                                (wm_disk_need){"job", bytes - promised_bytes, bytes + appraisal->pinned_bytes}, err);
}

wm_status wm_chains_resolve(wm_queue *queue, const wm_row *stored, const wm_appraisal *appraisal,
                            const wm_error *verdict, wm_error *err)
{
    wm_row row = *stored;
    wm_buffer json = {0};
    wm_error why = appraisal ? (wm_error){0} : *verdict;
    const wm_status outcome = appraisal ? admit(queue, &row, appraisal, &json, &why) : why.status;
    if (outcome != WM_OK)
        row = *stored;
    if (outcome == WM_NOT_READY)
        row.info.error = why;
    else if (outcome == WM_UNAVAILABLE)
        wm_error_set(&row.info.error, outcome, NULL, "a shortage to pass: %s", why.detail);
    else if (outcome != WM_OK)
        wm_row_end(&row, queue->settings, &why);
    const wm_status status = queue->kind->resolve(queue, &row, err);
    wm_buffer_free(&json);
    return status == WM_OK && outcome == WM_UNAVAILABLE ? outcome : status;
}
