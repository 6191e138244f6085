#include "stopping.h"

#include "../href.h"
#include "report.h"

#include <stdio.h>

static warpmill_status act_on_one(const invocation *call, const char *word, bool remove, warpmill_job **job)
{
    if (!remove)
        return warpmill_cancel(call->client, word, job);
    return strstr(word, DATA_ROUTE) ? warpmill_delete_data(call->client, word) : warpmill_delete(call->client, word);
}

/* A wrong id does not stop the others from being cancelled or deleted. */
static warpmill_status act_on_each(const invocation *call, bool remove)
{
    warpmill_status worst = WARPMILL_OK;
    for (const char **word = call->words; *word && (worst == WARPMILL_OK || worst == WARPMILL_BAD_INPUT); word++) {
        warpmill_job *job = NULL;
        const warpmill_status status = report_if_failed(call, act_on_one(call, *word, remove, &job));
        if (job && call->values[JSON])
            fputs(warpmill_job_json(job), stdout);
        else if (status == WARPMILL_OK && !call->values[JSON] && !call->values[QUIET])
            printf("%s %s\n", *word, job && is_word(warpmill_job_status(job)) ? warpmill_job_status(job) : "deleted");
        warpmill_job_free(job);
        worst = status == WARPMILL_OK ? worst : status;
    }
    return worst;
}

static warpmill_status act_on_label(const invocation *call, bool remove)
{
    size_t count = 0;
    TRY(report_if_failed(call, (remove ? warpmill_delete_labelled
                                       : warpmill_cancel_labelled)(call->client, call->values[LABEL], &count)));
    if (call->values[JSON])
        printf("{\"count\":%zu}\n", count);
    else if (!call->values[QUIET])
        printf("%zu job%s %s\n", count, count == 1 ? "" : "s", remove ? "deleted" : "cancelled");
    return WARPMILL_OK;
}

warpmill_status cancel_jobs(invocation *call)
{
    return call->values[LABEL] ? act_on_label(call, false) : act_on_each(call, false);
}

warpmill_status delete_jobs_or_data(invocation *call)
{
    return call->values[LABEL] ? act_on_label(call, true) : act_on_each(call, true);
}
