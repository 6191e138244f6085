/* The server's lists as tables, with a row for each item. */
#pragma once

#include "../shared.h"

void show_jobs(const cJSON *jobs, bool with_owners);
void show_job_ids(const cJSON *jobs);
void show_data(const cJSON *data);
void show_data_hrefs(const cJSON *data);
void show_usage(const cJSON *document);
void show_problems(const cJSON *document);
void show_devices(const cJSON *document);
