/* What operators are told of jobs: counts for the metrics, and a line in the log. */
#include "api/status.h"
#include "server/log.h"
#include "server/queue/state.h"

#include <string.h>

static double queued_s(const wm_job_info *info)
{
    return (double)((info->started_us ? info->started_us : info->finished_us) - info->created_us) / 1e6;
}

void wm_tally_count(wm_queue *queue, const wm_job_info *info)
{
    for (size_t i = 0; wm_problems[i]; i++) {
        if (strcmp(wm_problems[i]->name, info->problem) != 0)
            continue;
        queue->tallies[i].counts[info->status]++;
        wm_histogram_add(&queue->tallies[i].queued, queued_s(info));
        if (info->started_us)
            wm_histogram_add(&queue->tallies[i].run, info->run_s);
    }
}

void wm_tally_log(const wm_job_info *info)
{
    wm_line line;
    wm_line_begin(&line, "job");
    wm_line_text(&line, "job", info->id);
    /* The owner of a token that has no name is made from its secret, which could be guessed from that. */
    wm_line_text(&line, "owner", *info->owner == ':' ? ":" : info->owner);
    wm_line_text(&line, "problem", info->problem);
    wm_line_text(&line, "status", wm_job_status_names[info->status]);
    wm_line_text(&line, "device", info->device);
    wm_line_number(&line, "attempts", info->attempts);
    wm_line_number(&line, "queued_s", queued_s(info));
    wm_line_number(&line, "run_s", info->run_s);
    if (info->status == WM_JOB_FAILED) {
        wm_line_text(&line, "code", wm_status_code(info->error.status));
        wm_line_text(&line, "detail", info->error.detail);
    }
    wm_line_end(&line);
}
