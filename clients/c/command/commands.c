#include "commands.h"

#include "arguments.h"
#include "data.h"
#include "fetch.h"
#include "fields.h"
#include "help.h"
#include "job_list.h"
#include "outputs.h"
#include "progress.h"
#include "report.h"
#include "show.h"
#include "show_lists.h"
#include "stopping.h"
#include "targets.h"
#include "terminal.h"
#include "waiting.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void print_job(const invocation *call, const warpmill_job *job)
{
    progress_clear();
    if (outputs_take_stdout(call))
        return;
    if (call->values[JSON]) {
        fputs(warpmill_job_json(job), stdout);
    } else if (!call->values[QUIET]) {
        cJSON *document = cJSON_Parse(warpmill_job_json(job));
        show_job(document, !call->outputs[0] && isatty(STDOUT_FILENO));
        cJSON_Delete(document);
    }
    fflush(stdout);
}

/* Prints and saves the job, reports any error, and frees the job. With --json, the job's document is printed in place
 * of an error document. */
static warpmill_status report_outcome(const invocation *call, warpmill_status status, warpmill_job *job)
{
    const char *state = job ? warpmill_job_status(job) : "";
    const bool goes_on = strcmp(state, "queued") == 0 || strcmp(state, "running") == 0;
    invocation plain = *call;
    plain.values[JSON] = job ? NULL : call->values[JSON];
    if (job && (status == WARPMILL_OK || call->values[JSON]))
        print_job(call, job);
    if (job)
        report_warnings(job);
    report_if_failed(&plain, status);
    if (job && status != WARPMILL_OK && goes_on)
        report_error(&plain, status, "job %s goes on; warpmill wait or warpmill cancel takes that id",
                     warpmill_job_id(job));
    else if (job && status == WARPMILL_INTERRUPTED)
        report_error(&plain, status, "job %s %s", warpmill_job_id(job), state);
    if (status == WARPMILL_OK && (status = save_outputs(&plain, job)) != WARPMILL_OK)
        report_error(&plain, status, "the server keeps the result: warpmill result %s", warpmill_job_id(job));
    warpmill_job_free(job);
    return status;
}

static warpmill_status prepare(invocation *call, warpmill_request *request)
{
    cJSON *problem = NULL;
    warpmill_status status = fetch_problem(call, call->words[0], &problem, NULL);
    if (status == WARPMILL_OK)
        status = read_fields(call, problem, request);
    if (status == WARPMILL_OK)
        status = check_outputs(call, problem);
    cJSON_Delete(problem);
    if (call->values[KEY])
        warpmill_request_key(request, call->values[KEY]);
    if (call->values[LABEL])
        warpmill_request_text(request, "label", call->values[LABEL]);
    return status;
}

static warpmill_status start(invocation *call, bool to_the_end)
{
    warpmill_job *job = NULL;
    warpmill_request *request = warpmill_request_new(call->words[0]);
    warpmill_status status = prepare(call, request);
    if (status != WARPMILL_OK) {
        warpmill_request_free(request);
        return status;
    }
    progress_catch_signals(call->client);
    status = (to_the_end ? warpmill_run : warpmill_submit)(call->client, request, &job);
    warpmill_request_free(request);
    if (to_the_end || status != WARPMILL_OK || call->values[JSON])
        return report_outcome(call, status, job);
    print_safely(stdout, "%s", warpmill_job_id(job));
    putchar('\n');
    warpmill_job_free(job);
    return status;
}

static warpmill_status run(invocation *call)
{
    return start(call, true);
}

static warpmill_status submit(invocation *call)
{
    return start(call, false);
}

/* What -o may name depends on the job's problem. */
static warpmill_status check_outputs_of_job(const invocation *call)
{
    warpmill_job *job = NULL;
    cJSON *problem = NULL;
    if (!call->outputs[0])
        return check_outputs(call, NULL);
    warpmill_status status = report_if_failed(call, warpmill_find(call->client, call->words[0], &job));
    if (status == WARPMILL_OK)
        status = fetch_problem(call, warpmill_job_problem(job), &problem, NULL);
    if (status == WARPMILL_OK)
        status = check_outputs(call, problem);
    cJSON_Delete(problem);
    warpmill_job_free(job);
    return status;
}

static warpmill_status await(invocation *call, double seconds)
{
    warpmill_job *job = NULL;
    TRY(option_number(call, MAX_WAIT, &seconds));
    TRY(check_outputs_of_job(call));
    progress_catch_signals(call->client);
    const warpmill_status status = warpmill_wait(call->client, call->words[0], seconds, &job);
    return report_outcome(call, status, job);
}

static warpmill_status wait_for(invocation *call)
{
    return call->values[LABEL] || call->words[1] ? wait_for_several(call) : await(call, INFINITY);
}

static warpmill_status result(invocation *call)
{
    return await(call, 0);
}

static warpmill_status status_of(invocation *call)
{
    warpmill_job *job = NULL;
    const warpmill_status status = warpmill_find(call->client, call->words[0], &job);
    return report_outcome(call, status, job);
}

/* Frees `document` and `text`. */
static warpmill_status print_document(const invocation *call, cJSON *document, char *text, void (*show)(const cJSON *))
{
    if (call->values[JSON])
        fputs(text, stdout);
    else
        show(document);
    cJSON_Delete(document);
    free(text);
    return WARPMILL_OK;
}

static warpmill_status problems(invocation *call)
{
    char *text = NULL;
    cJSON *document = NULL;
    const char *name = call->words[0];
    TRY(name ? fetch_problem(call, name, &document, &text) : fetch(call, "/v1/problems", &document, &text));
    return print_document(call, document, text, name ? help_problem : show_problems);
}

static warpmill_status fetch_and_print(const invocation *call, const char *path, void (*show)(const cJSON *))
{
    char *text = NULL;
    cJSON *document = NULL;
    TRY(fetch(call, path, &document, &text));
    return print_document(call, document, text, show);
}

static warpmill_status devices(invocation *call)
{
    return fetch_and_print(call, "/v1/devices", show_devices);
}

static warpmill_status usage(invocation *call)
{
    return fetch_and_print(call, "/v1/usage", show_usage);
}

static warpmill_status help(invocation *call)
{
    if (!call->words[0])
        help_overview(stdout, commands);
    else if (find_command(commands, call->words[0]))
        help_command(find_command(commands, call->words[0]));
    else
        return problems(call);
    return WARPMILL_OK;
}

enum {
    SUBMITTING = WITH(EXAMPLE) | WITH(KEY) | WITH(LABEL) | WITH(INLINE),
    SAVING = WITH(OUTPUT) | WITH(FORMAT) | WITH(INLINE),
};

const command commands[] = {
    {"run", "PROBLEM [FILE] [--FIELD VALUE]...", "Solve a problem, and show or save the result. Ctrl-C cancels the job",
     run, SUBMITTING | SAVING, 1, INT_MAX},
    {"submit", "PROBLEM [FILE] [--FIELD VALUE]...", "Queue a job, and print its id", submit, SUBMITTING, 1, INT_MAX},
    {"status", "ID", "Show a job as it is now", status_of, WITH(INLINE), 1, 1},
    {"wait", "ID...", "Wait for jobs; for one, show or save its result. Ctrl-C leaves them running", wait_for,
     SAVING | WITH(MAX_WAIT) | WITH(LABEL), 1, INT_MAX, true},
    {"result", "ID", "Show or save the result of a job that has ended", result, SAVING, 1, 1},
    {"cancel", "ID...", "Stop jobs", cancel_jobs, WITH(LABEL), 1, INT_MAX, true},
    {"delete", "ID|HREF...", "Stop jobs and remove them with their results, or remove stored data", delete_jobs_or_data,
     WITH(LABEL), 1, INT_MAX, true},
    {"jobs", "", "List jobs, newest first; with -q, only their ids", list_jobs,
     WITH(STATUS) | WITH(PROBLEM) | WITH(OWNER) | WITH(LABEL) | WITH(KEY) | WITH(LIMIT), 0, 0},
    {"upload", "FILE...", "Store files on the server, and print an href for each; - is standard input", upload_files,
     WITH(RESEND), 1, INT_MAX},
    {"data", "", "List your stored data; with -q, only the hrefs", list_data, 0, 0, 0},
    {"usage", "", "Add up your jobs; for an administrator, those of each owner", usage, 0, 0, 0},
    {"problems", "[PROBLEM]", "List the problems, or one problem's fields", problems, 0, 0, 1},
    {"devices", "", "List the GPUs and the CPU, with their load", devices, 0, 0, 0},
    {"help", "[COMMAND or PROBLEM]", "Show help", help, 0, 0, 1},
    {0},
};
