#include "fetch.h"

#include "report.h"

#include <stdio.h>
#include <stdlib.h>

warpmill_status fetch(const invocation *call, const char *path, cJSON **document, char **text)
{
    char *reply = NULL;
    TRY(report_if_failed(call, warpmill_get(call->client, path, &reply)));
    *document = cJSON_Parse(reply);
    if (*document && text)
        *text = reply;
    else
        free(reply);
    return *document ? WARPMILL_OK
                     : report_error(call, WARPMILL_UNREACHABLE, "the server's answer to %s is not JSON", path);
}

warpmill_status fetch_problem(const invocation *call, const char *name, cJSON **problem, char **text)
{
    char path[128];
    if (!is_word(name))
        return report_error(call, WARPMILL_BAD_INPUT, "%s is not a problem's name; warpmill problems lists them", name);
    snprintf(path, sizeof path, "/v1/problems/%.100s", name);
    return fetch(call, path, problem, text);
}
