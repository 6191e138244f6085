/* Every job is looked at once before any is waited for, so that a wrong id is reported at once and not hours later. */
#include "waiting.h"

#include "arguments.h"
#include "listing.h"
#include "progress.h"
#include "report.h"
#include "terminal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The highest is the command's exit code. From FATAL up, there is no point in asking about more jobs. */
enum { FATAL = 4 };

static int severity(warpmill_status status)
{
    switch (status) {
    case WARPMILL_OK:
        return 0;
    case WARPMILL_NOT_READY:
        return 1;
    case WARPMILL_FAILED:
        return 2;
    case WARPMILL_BAD_INPUT:
        return 3;
    default:
        return FATAL;
    }
}

static void report_job(const invocation *call, warpmill_status status, const warpmill_job *job)
{
    warpmill_warning warning;
    const char *id = warpmill_job_id(job);
    progress_clear();
    if (call->values[JSON]) {
        fputs(warpmill_job_json(job), stdout);
    } else if (!call->values[QUIET]) {
        print_safely(stdout, "%s %s", id, warpmill_job_status(job));
        putchar('\n');
    }
    fflush(stdout);
    for (size_t index = 0; warpmill_job_warning(job, index, &warning); index++) {
        print_safely(stderr, "warpmill: warning: job %s: %s [%s]", id, warning.detail, warning.code);
        fputc('\n', stderr);
    }
    if (status != WARPMILL_OK) {
        print_safely(stderr, "warpmill: job %s: %s", id, warpmill_last_error(call->client)->detail);
        fputc('\n', stderr);
    }
}

/* Reports each job that ends by the deadline, and leaves the others in `ids`. The last pass reports those too. */
static void pass_over(const invocation *call, const char **ids, double deadline_s, bool is_last, warpmill_status *worst)
{
    const char **unended = ids;
    for (; *ids && severity(*worst) < FATAL; ids++) {
        warpmill_job *job = NULL;
        const warpmill_status status = warpmill_wait(call->client, *ids, fmax(deadline_s - wmc_clock_s(), 0), &job);
        if (status == WARPMILL_NOT_READY && !is_last) {
            *unended++ = *ids;
        } else {
            if (job && severity(status) <= severity(WARPMILL_FAILED))
                report_job(call, status, job);
            else
                report_if_failed(call, status);
            *worst = severity(status) > severity(*worst) ? status : *worst;
        }
        warpmill_job_free(job);
    }
    *unended = NULL;
}

/* NULL ends `ids`, which is used up. */
static warpmill_status wait_for_ids(const invocation *call, const char **ids, double deadline_s)
{
    warpmill_status worst = WARPMILL_OK;
    progress_catch_signals(call->client);
    pass_over(call, ids, 0, false, &worst);
    if (severity(worst) < severity(WARPMILL_BAD_INPUT))
        pass_over(call, ids, deadline_s, true, &worst);
    if (worst == WARPMILL_INTERRUPTED)
        fputs("warpmill: the jobs that have not ended go on\n", stderr);
    return worst;
}

/* The oldest first, which is the order in which a chain ends. */
static warpmill_status wait_for_listed(const invocation *call, const cJSON *jobs, double deadline_s)
{
    const cJSON *job = NULL;
    size_t count = (size_t)cJSON_GetArraySize(jobs);
    if (count == 0)
        return report_error(call, WARPMILL_BAD_INPUT, "you have no job with the label \"%s\"", call->values[LABEL]);
    const char **ids = calloc(count + 1, sizeof *ids);
    if (!ids)
        return report_error(call, WARPMILL_SYSTEM, "out of memory");
    cJSON_ArrayForEach (job, jobs)
        ids[--count] = text_of(job, "id");
    const warpmill_status status = wait_for_ids(call, ids, deadline_s);
    free(ids);
    return status;
}

warpmill_status wait_for_several(invocation *call)
{
    double seconds = INFINITY;
    TRY(option_number(call, MAX_WAIT, &seconds));
    if (call->outputs[0] || call->values[FORMAT])
        return report_error(call, WARPMILL_BAD_INPUT,
                            "-o and --format are for one job; wait for all, then save each with warpmill result ID");
    const double deadline_s = wmc_clock_s() + seconds;
    if (!call->values[LABEL])
        return wait_for_ids(call, call->words, deadline_s);
    listing list = {"jobs"};
    warpmill_status status = listing_fetch(call, 0, &list);
    if (status == WARPMILL_OK)
        status = wait_for_listed(call, list.items, deadline_s);
    listing_free(&list);
    return status;
}
