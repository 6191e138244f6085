/* Jobs that have been accepted and cannot be given a lane yet: they await their input, or this start lacks something.
 */
#include "server/log.h"
#include "server/queue/local/local.h"

#include <string.h>

static wm_status choose_lane(const wm_queue *queue, wm_job *job, wm_error *err)
{
    if (!job->problem)
        return wm_fail(err, WM_NOT_FOUND, NULL, "this one does not have the problem %s", job->row.info.problem);
    WM_TRY(wm_placement_find_demand(&job->row, err));
    return wm_placement_choose_lane(queue, job, err);
}

static void park(wm_job *job, const wm_error *why)
{
    const char *wanted = why->status == WM_NO_DEVICE       ? "a GPU"
                         : why->status == WM_EXCEEDS_LIMIT ? "a server with more memory"
                                                           : "another server";
    const char *reason = why->detail + (*why->field ? strlen(why->field) + strlen(": ") : 0);
    job->lane = WM_LANE_PARKED;
    wm_error_set(&job->row.info.error, why->status, NULL, "%s: %s", wanted, reason);
    wm_log("job %s waits for %s", job->row.info.id, job->row.info.error.detail);
}

void wm_local_place(wm_queue *queue, wm_job *job)
{
    wm_error why;
    if (job->problem && job->row.input_form == WM_INPUT_AWAITED)
        job->lane = WM_LANE_PARKED;
    else if (choose_lane(queue, job, &why) != WM_OK)
        park(job, &why);
}

wm_status wm_local_check_fit(wm_queue *queue, const wm_row *row, wm_error *err)
{
    return wm_placement_choose_lane(queue, &(wm_job){*row}, err);
}

static wm_status resolve(wm_queue *queue, wm_job *job, const wm_row *row, wm_error *err)
{
    if (wm_job_ended(row->info.status)) {
        wm_lanes_remove(queue, job);
        wm_job_end(queue, job, &row->info.error);
        return WM_OK;
    }
    if (row->input_form != WM_INPUT_AWAITED)
        WM_TRY(wm_job_set_input(job, row->info.input_json, err));
    wm_lanes_remove(queue, job);
    job->row.input_form = row->input_form;
    job->row.info.error = row->info.error;
    job->row.cost = row->cost;
    job->row.cpu_preferred = row->cpu_preferred;
    wm_job_promise_disk(queue, job);
    wm_local_place(queue, job);
    wm_lanes_push(queue, job);
    wm_recorder_note(queue, job);
    wm_deal(queue);
    return WM_OK;
}

wm_status wm_local_resolve(wm_queue *queue, const wm_row *row, wm_error *err)
{
    pthread_mutex_lock(&queue->lock);
    wm_job *job = wm_job_find_live(queue, row->info.id, 0);
    const bool awaits = job && job->stage == WM_STAGE_IN_LANE && job->row.input_form == WM_INPUT_AWAITED;
    const wm_status status = awaits ? resolve(queue, job, row, err) : WM_OK;
    pthread_mutex_unlock(&queue->lock);
    return status;
}
