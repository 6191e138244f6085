/* A job's document as a summary. Nothing here knows any one problem. */
#pragma once

#include "../shared.h"

/* `with_hint` adds the commands that would save what is too long to show. */
void show_job(const cJSON *job, bool with_hint);
