#include "job_list.h"

#include "arguments.h"
#include "fetch.h"
#include "report.h"
#include "show.h"

#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_OWNER = 63 };

/* An empty name, as from a variable that is not set, would list the caller's own jobs, perhaps to cancel them. */
static warpmill_status check_filters(const invocation *call)
{
    const char *owner = call->values[OWNER];
    if (owner && (!*owner || strlen(owner) > LONGEST_OWNER))
        return report_error(call, WARPMILL_BAD_INPUT, "--owner must be a name of 1 to %d bytes", LONGEST_OWNER);
    for (option_id filter = STATUS; filter <= PROBLEM; filter++)
        if (call->values[filter] && !is_word(call->values[filter]))
            return report_error(call, WARPMILL_BAD_INPUT, "no job's status or problem is \"%s\"", call->values[filter]);
    return WARPMILL_OK;
}

/* Percent-encodes the name. It is left out unless it was given, since servers before this option refuse it. */
static void append_owner(char *path, const char *owner)
{
    if (!owner)
        return;
    char *end = stpcpy(path + strlen(path), "&owner=");
    for (; *owner; owner++)
        end += snprintf(end, 4, "%%%02X", (unsigned char)*owner);
}

/* Adds a page to `all`, and its jobs as the server wrote them to `raw`. Leaves `cursor` empty after the last page. */
static warpmill_status fetch_page(const invocation *call, int room, char cursor[static 200], cJSON *all, FILE *raw)
{
    char path[512 + 3 * LONGEST_OWNER], *text = NULL;
    cJSON *page = NULL;
    const char *status = call->values[STATUS], *problem = call->values[PROBLEM];
    snprintf(path, sizeof path, "/v1/jobs?limit=%d&status=%.60s&problem=%.60s&cursor=%s", room, status ? status : "",
             problem ? problem : "", cursor);
    append_owner(path, call->values[OWNER]);
    TRY(fetch(call, path, &page, &text));
    cJSON *jobs = cJSON_GetObjectItemCaseSensitive(page, "jobs");
    const char *first = strchr(text, '['), *last = strrchr(text, ']');
    if (jobs && jobs->child && first && last > first)
        fprintf(raw, "%s%.*s", all->child ? "," : "", (int)(last - first - 1), first + 1);
    while (jobs && jobs->child)
        cJSON_AddItemToArray(all, cJSON_DetachItemViaPointer(jobs, jobs->child));
    snprintf(cursor, 200, "%s", is_word(text_of(page, "next")) ? text_of(page, "next") : "");
    cJSON_Delete(page);
    free(text);
    return WARPMILL_OK;
}

warpmill_status list_jobs(invocation *call)
{
    double limit = 20;
    TRY(option_number(call, LIMIT, &limit));
    TRY(check_filters(call));
    char cursor[200] = "", *text = NULL;
    size_t size = 0;
    cJSON *all = cJSON_CreateArray();
    FILE *raw = open_memstream(&text, &size);
    warpmill_status status = all && raw ? WARPMILL_OK : report_error(call, WARPMILL_SYSTEM, "out of memory");
    for (int64_t left = limit < 1 ? INT_MAX : (int64_t)fmin(limit, INT_MAX);
         all && status == WARPMILL_OK && left > 0;) {
        const int room = left < 1000 ? (int)left : 1000;
        status = fetch_page(call, room, cursor, all, raw);
        left = *cursor ? left - room : 0;
    }
    if (raw && fclose(raw) != 0 && status == WARPMILL_OK)
        status = report_error(call, WARPMILL_SYSTEM, "out of memory");
    if (status == WARPMILL_OK && call->values[JSON])
        printf(*cursor ? "{\"jobs\":[%s],\"next\":\"%s\"}\n" : "{\"jobs\":[%s],\"next\":null%s}\n", text, cursor);
    else if (status == WARPMILL_OK && call->values[QUIET])
        show_job_ids(all);
    else if (status == WARPMILL_OK)
        show_jobs(all, call->values[OWNER] && strcmp(call->values[OWNER], "*") == 0);
    if (status == WARPMILL_OK && *cursor && !call->values[JSON] && !call->values[QUIET] && fflush(stdout) == 0)
        fputs("There are older jobs; --limit 0 lists them all.\n", stderr);
    cJSON_Delete(all);
    free(text);
    return status;
}
