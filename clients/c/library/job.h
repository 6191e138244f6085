/* A job's document. */
#pragma once

#include "call.h"

struct warpmill_job {
    char *text;
    cJSON *json;
};

/* Makes the call, and reads its reply as a job. */
warpmill_status wmc_call_for_job(warpmill_client *client, wmc_call *call, warpmill_job **job);

/* WARPMILL_OK if the job has succeeded; otherwise records why it has no result. */
warpmill_status wmc_job_outcome(warpmill_client *client, const warpmill_job *job);
