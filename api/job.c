#include "api/job.h"

#include <string.h>

const char *const wm_job_status_names[] = {"queued", "running", "succeeded", "failed", "cancelled", NULL};

const char *wm_job_kept_request(const wm_job_info *job)
{
    const char *line_end = strchr(job->input_json, '\n');
    return line_end ? line_end + 1 : NULL;
}
