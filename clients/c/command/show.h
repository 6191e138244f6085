/* The server's documents as summaries and tables. Nothing here knows any one problem. */
#pragma once

#include "../shared.h"

/* `with_hint` adds the commands that would save what is too long to show. */
void show_job(const cJSON *job, bool with_hint);
void show_jobs(const cJSON *jobs, bool with_owners);
void show_job_ids(const cJSON *jobs);
void show_usage(const cJSON *document);
void show_problems(const cJSON *document);
void show_devices(const cJSON *document);
