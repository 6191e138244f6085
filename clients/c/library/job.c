#include "job.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

warpmill_status wmc_call_for_job(warpmill_client *client, wmc_call *call, warpmill_job **job)
{
    *job = NULL;
    TRY(wmc_perform(client, call));
    warpmill_job *made = malloc(sizeof *made);
    if (!made) {
        free(call->text);
        return wmc_fail_memory(client);
    }
    *made = (warpmill_job){call->text, cJSON_Parse(call->text)};
    if (!*warpmill_job_id(made) || !*warpmill_job_status(made)) {
        warpmill_job_free(made);
        return wmc_fail(client, WARPMILL_UNREACHABLE, NULL, "%s answered, but not with a job", client->url);
    }
    *job = made;
    return WARPMILL_OK;
}

warpmill_status wmc_job_outcome(warpmill_client *client, const warpmill_job *job)
{
    const char *status = warpmill_job_status(job);
    if (strcmp(status, "succeeded") == 0)
        return WARPMILL_OK;
    if (strcmp(status, "cancelled") == 0)
        return wmc_fail(client, WARPMILL_FAILED, NULL, "the job was cancelled");
    if (strcmp(status, "failed") != 0)
        return wmc_fail(client, WARPMILL_NOT_READY, NULL, "the job is still %s", status);
    wmc_fail_as(client, member(job->json, "error"));
    return WARPMILL_FAILED;
}

void warpmill_job_free(warpmill_job *job)
{
    if (!job)
        return;
    cJSON_Delete(job->json);
    free(job->text);
    free(job);
}

const char *warpmill_job_id(const warpmill_job *job)
{
    return text_of(job->json, "id");
}

const char *warpmill_job_problem(const warpmill_job *job)
{
    return text_of(job->json, "problem");
}

const char *warpmill_job_status(const warpmill_job *job)
{
    return text_of(job->json, "status");
}

double warpmill_job_progress(const warpmill_job *job)
{
    return cJSON_GetNumberValue(member(job->json, "progress"));
}

const char *warpmill_job_json(const warpmill_job *job)
{
    return job->text;
}

const char *warpmill_job_label(const warpmill_job *job)
{
    return cJSON_GetStringValue(member(job->json, "label"));
}

const char *warpmill_job_waiting_for(const warpmill_job *job)
{
    return cJSON_GetStringValue(member(job->json, "waiting_for"));
}

static const cJSON *find_scalar(const warpmill_job *job, const char *name)
{
    const cJSON *result = member(job->json, "result");
    return member(result ? result : member(job->json, "live"), name);
}

double warpmill_job_number(const warpmill_job *job, const char *name)
{
    const cJSON *value = find_scalar(job, name);
    return cJSON_IsBool(value) ? (double)cJSON_IsTrue(value) : cJSON_IsNumber(value) ? value->valuedouble : NAN;
}

const char *warpmill_job_text(const warpmill_job *job, const char *name)
{
    return cJSON_GetStringValue(find_scalar(job, name));
}

static const cJSON *item_at(const cJSON *items, size_t index)
{
    return index <= INT_MAX ? cJSON_GetArrayItem(items, (int)index) : NULL;
}

static const char *name_of(const cJSON *output)
{
    return output ? output->string : NULL;
}

/* `outputs` is a job's `arrays` or `tables`. */
static const char *main_name(const cJSON *outputs)
{
    const cJSON *output = NULL;
    cJSON_ArrayForEach (output, outputs)
        if (cJSON_IsTrue(member(output, "main")))
            return output->string;
    return NULL;
}

const char *warpmill_job_array(const warpmill_job *job, size_t index)
{
    return name_of(item_at(member(job->json, "arrays"), index));
}

const char *warpmill_job_table(const warpmill_job *job, size_t index)
{
    return name_of(item_at(member(job->json, "tables"), index));
}

const char *warpmill_job_main_array(const warpmill_job *job)
{
    return main_name(member(job->json, "arrays"));
}

const char *warpmill_job_main_output(const warpmill_job *job)
{
    const char *array = warpmill_job_main_array(job);
    return array ? array : main_name(member(job->json, "tables"));
}

bool warpmill_job_warning(const warpmill_job *job, size_t index, warpmill_warning *warning)
{
    const cJSON *item = item_at(member(job->json, "warnings"), index);
    *warning = (warpmill_warning){text_of(item, "code"), text_of(item, "field"), text_of(item, "detail")};
    return item;
}
