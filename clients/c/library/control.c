/* Submitting jobs, following them and stopping them. */
#include "job.h"
#include "request.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

/* Waits in ms. The first is short, since the job cannot be cancelled until its id is known. The longest stays under the
 * idle limits of common proxies. */
enum { FIRST_WAIT_MS = 200, WATCHED_WAIT_MS = 200, LONGEST_WAIT_MS = 25000, KEY_BYTES = 16 };

/* A main input beside other parts needs its name, which the problem's schema has. */
static warpmill_status find_main_name(warpmill_client *client, warpmill_request *request)
{
    bool needed = false;
    for (const wmc_part *part = request->parts; part; part = part->next)
        needed |= !part->name && !wmc_request_is_bare(request);
    if (!needed)
        return WARPMILL_OK;
    char *path = wmc_format("/v1/problems/%s", request->problem);
    wmc_call call = {"GET", path};
    const warpmill_status status = wmc_perform(client, &call);
    free(path);
    TRY(status);

    cJSON *problem = cJSON_Parse(call.text);
    const char *name = schema_main_name(schema_fields(problem, "input"));
    const bool found = name;
    request->main_name = found ? strdup(name) : NULL;
    cJSON_Delete(problem);
    free(call.text);
    if (!found)
        return wmc_fail(client, WARPMILL_BAD_INPUT, NULL, "%s has no main input; name each field", request->problem);
    return request->main_name ? WARPMILL_OK : wmc_fail_memory(client);
}

static warpmill_status make_key(warpmill_client *client, char key[2 * KEY_BYTES + 1])
{
    unsigned char random[KEY_BYTES];
    if (getrandom(random, sizeof random, 0) != sizeof random)
        return wmc_fail(client, WARPMILL_SYSTEM, NULL, "cannot make an idempotency key: %s", strerror(errno));
    for (size_t i = 0; i < sizeof random; i++)
        snprintf(key + 2 * i, 3, "%02x", random[i]);
    return WARPMILL_OK;
}

/* A job that fails within the wait is answered with its error. Its document is then fetched, as for any other job. */
static warpmill_status post(warpmill_client *client, const warpmill_request *request, int wait_ms, warpmill_job **job)
{
    char key[2 * KEY_BYTES + 1];
    *job = NULL;
    TRY(wmc_request_check(client, request));
    TRY(make_key(client, key));
    warpmill_request named = *request;
    TRY(find_main_name(client, &named));

    char *path = wmc_format("/v1/run/%s?wait=%de-3&inline=%zu%s", request->problem, wait_ms, client->inline_elements,
                            request->query);
    wmc_call call = {"POST", path, &named, request->key ? request->key : key};
    warpmill_status status = wmc_call_for_job(client, &call, job);
    free(path);
    free(named.main_name);
    if (*call.failed_job)
        status = warpmill_find(client, call.failed_job, job);
    if (status == WARPMILL_OK && wmc_stopping(client))
        return wmc_fail(client, WARPMILL_INTERRUPTED, NULL, "interrupted");
    return status;
}

static warpmill_status job_path(warpmill_client *client, const char *id, const char *rest, char path[256])
{
    if (!is_word(id) || strlen(id) > 128)
        return wmc_fail(client, WARPMILL_BAD_INPUT, NULL, "\"%.128s\" is not a job's id", id);
    snprintf(path, 256, "/v1/jobs/%s%s", id, rest);
    return WARPMILL_OK;
}

static warpmill_status call_job_route(warpmill_client *client, wmc_call call, const char *id, const char *action,
                                      int wait_ms, warpmill_job **job)
{
    char rest[80], path[256];
    *job = NULL;
    snprintf(rest, sizeof rest, "%s?wait=%de-3&inline=%zu", action, wait_ms, client->inline_elements);
    TRY(job_path(client, id, rest, path));
    call.path = path;
    return wmc_call_for_job(client, &call, job);
}

warpmill_status warpmill_find(warpmill_client *client, const char *id, warpmill_job **job)
{
    return call_job_route(client, (wmc_call){"GET"}, id, "", 0, job);
}

warpmill_status warpmill_cancel(warpmill_client *client, const char *id, warpmill_job **job)
{
    return call_job_route(client, (wmc_call){"POST", .unstoppable = wmc_stopping(client)}, id, "/cancel", 0, job);
}

warpmill_status warpmill_delete(warpmill_client *client, const char *id)
{
    char path[256];
    TRY(job_path(client, id, "", path));
    return wmc_delete(client, path);
}

warpmill_status warpmill_submit(warpmill_client *client, const warpmill_request *request, warpmill_job **job)
{
    return post(client, request, 0, job);
}

/* Replaces `*job` by each newer description. */
static warpmill_status poll_until_ended(warpmill_client *client, double deadline_s, warpmill_job **job)
{
    for (;;) {
        const warpmill_status outcome = wmc_job_outcome(client, *job);
        const double left_ms = (deadline_s - wmc_clock_s()) * 1e3;
        if (outcome != WARPMILL_NOT_READY || !(left_ms > 0))
            return outcome;
        if (client->on_progress)
            client->on_progress(client->progress_context, *job);
        warpmill_job *newer = NULL;
        const int wait_ms = (int)ceil(fmin(left_ms, client->on_progress ? WATCHED_WAIT_MS : LONGEST_WAIT_MS));
        const double asked_s = wmc_clock_s();
        TRY(call_job_route(client, (wmc_call){"GET"}, warpmill_job_id(*job), "", wait_ms, &newer));
        warpmill_job_free(*job);
        *job = newer;
        /* A server that is stopping answers without waiting, so pause here to avoid a busy loop. */
        if (wmc_job_outcome(client, *job) == WARPMILL_NOT_READY)
            TRY(wmc_pause_until(client, fmin(asked_s + WATCHED_WAIT_MS / 1e3, deadline_s), false));
    }
}

warpmill_status warpmill_wait(warpmill_client *client, const char *id, double seconds, warpmill_job **job)
{
    const double deadline_s = wmc_clock_s() + seconds;
    TRY(warpmill_find(client, id, job));
    return poll_until_ended(client, deadline_s, job);
}

warpmill_status warpmill_run(warpmill_client *client, const warpmill_request *request, warpmill_job **job)
{
    warpmill_status status = post(client, request, FIRST_WAIT_MS, job);
    if (status == WARPMILL_OK)
        status = poll_until_ended(client, INFINITY, job);
    warpmill_job *stopped = NULL;
    if (status != WARPMILL_INTERRUPTED || !*job)
        return status;
    if (call_job_route(client, (wmc_call){"POST", .unstoppable = true}, warpmill_job_id(*job), "/cancel", 0,
                       &stopped) == WARPMILL_OK) {
        warpmill_job_free(*job);
        *job = stopped;
    }
    return wmc_fail(client, status, NULL, stopped ? "interrupted" : "interrupted, and the job could not be cancelled");
}
