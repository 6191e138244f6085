/* Jobs and stored data, as clients see them. */
#pragma once

#include "api/href.h"
#include "compute/run/run.h"

typedef enum {
    WM_JOB_QUEUED,
    WM_JOB_RUNNING,
    WM_JOB_SUCCEEDED,
    WM_JOB_FAILED,
    WM_JOB_CANCELLED,
    WM_JOB_STATUSES
} wm_job_status;

extern const char *const wm_job_status_names[WM_JOB_STATUSES + 1];

enum { WM_ID_BYTES = 40, WM_NAME_BYTES = 32, WM_OWNER_BYTES = 64, WM_LABEL_BYTES = 201 };

typedef struct {
    char id[WM_ID_BYTES];
    char owner[WM_OWNER_BYTES]; /* empty unless a token file named one */
    char label[WM_LABEL_BYTES]; /* empty if it has none */
    char problem[WM_NAME_BYTES];
    char device[WM_NAME_BYTES]; /* empty until it starts */
    wm_job_status status;
    int attempts, priority;
    int64_t created_us, started_us, finished_us, expires_us; /* 0 for what has not happened */
    double run_s;
    wm_progress progress;
    const char *input_json; /* a line from wm_document_input, and maybe the kept request; not owned */
    wm_error error;         /* why it failed; or while it is queued, what it is waiting for other than its turn */
} wm_job_info;

/* The second line of `input_json`, or NULL unless the job was made with the option keep_request. */
const char *wm_job_kept_request(const wm_job_info *job);

/* A file that an owner has stored. */
typedef struct {
    char owner[WM_OWNER_BYTES];
    char id[WM_SOURCE_NAME_BYTES]; /* its SHA-256 */
    int64_t bytes, expires_us;
} wm_data_info;

/* One owner's jobs, of those that are still stored. */
typedef struct {
    char owner[WM_OWNER_BYTES];
    int64_t queued, running, jobs;
    double run_s;
    double stored_bytes; /* what counts against --max-disk: data too, and room for the results of unfinished jobs */
} wm_usage;

static inline bool wm_job_ended(wm_job_status status)
{
    return status >= WM_JOB_SUCCEEDED;
}
