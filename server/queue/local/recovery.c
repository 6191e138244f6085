/* Taking up the jobs that an earlier process left unfinished. None fails because of what this start lacks. */
#include "server/log.h"
#include "server/queue/local/local.h"

#include <stdlib.h>

typedef struct {
    wm_queue *queue;
    int count;
    wm_status status;
    wm_error *err;
} recovery;

static void take_up(wm_queue *queue, wm_job *job)
{
    const wm_job_info *info = &job->row.info;
    wm_error why;
    if (info->status == WM_JOB_RUNNING && wm_row_attempts_since_checkpoint(&job->row) >= WM_MOST_ATTEMPTS) {
        wm_error_set(&why, WM_INTERNAL, NULL,
                     "the server died %d times while running this job, so it is not tried again", WM_MOST_ATTEMPTS);
        wm_job_end(queue, job, &why);
        return;
    }
    wm_local_place(queue, job);
    if (info->status == WM_JOB_RUNNING)
        wm_job_put_back(queue, job);
    else
        wm_lanes_push(queue, job);
}

static void inherit(void *context, const wm_row *row)
{
    recovery *r = context;
    wm_job *job = wm_job_new(row, r->err);
    if (job) {
        job->storage = WM_ROW_STORED;
        job->inherited = true;
    }
    if (!job || wm_job_enter(r->queue, job, r->err) != WM_OK) {
        r->status = WM_UNAVAILABLE;
        free(job);
        return;
    }
    wm_local_index_key(r->queue, job);
    take_up(r->queue, job);
    job->shown.info.status = WM_JOB_QUEUED; /* whatever its row still says, it is not running now */
    wm_job_drop(job);
    r->count++;
}

wm_status wm_local_recover(wm_queue *queue, wm_error *err)
{
    recovery r = {.queue = queue, .err = err};
    for (int status = WM_JOB_QUEUED; status <= WM_JOB_RUNNING; status++)
        WM_TRY(wm_store_list(queue->store, (wm_filter){status, .limit = -1}, inherit, &r, err));
    if (r.count > 0)
        wm_log("took up %d unfinished jobs", r.count);
    return r.status;
}
