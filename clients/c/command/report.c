#include "report.h"

#include "progress.h"
#include "terminal.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void report(const invocation *call, const warpmill_error *error)
{
    progress_clear();
    fflush(stdout);
    print_safely(stderr, "warpmill: %s", error->detail);
    fputc('\n', stderr);
    if (!call->values[JSON] || outputs_take_stdout(call))
        return;
    cJSON *document = cJSON_CreateObject();
    if (error->http_status)
        cJSON_AddNumberToObject(document, "status", (double)error->http_status);
    cJSON_AddStringToObject(document, "code", error->code);
    if (*error->field)
        cJSON_AddStringToObject(document, "field", error->field);
    cJSON_AddStringToObject(document, "detail", error->detail);
    char *text = cJSON_PrintUnformatted(document);
    puts(text ? text : "{}");
    cJSON_free(text);
    cJSON_Delete(document);
}

warpmill_status report_error(const invocation *call, warpmill_status status, const char *format, ...)
{
    char detail[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(detail, sizeof detail, format, args);
    va_end(args);
    const char *code = status == WARPMILL_BAD_INPUT     ? "invalid_input"
                       : status == WARPMILL_UNREACHABLE ? "unreachable"
                                                        : "system";
    report(call, &(warpmill_error){0, code, "", detail});
    return status;
}

warpmill_status report_if_failed(const invocation *call, warpmill_status status)
{
    if (status == WARPMILL_OK)
        return status;
    const warpmill_error *error = warpmill_last_error(call->client);
    report(call, error);
    if (strcmp(error->code, "unreachable") == 0 && !call->values[URL] && !getenv("WARPMILL_URL"))
        fputs("warpmill: start warpmilld, or put your server's address in WARPMILL_URL\n", stderr);
    return status;
}

void report_warnings(const warpmill_job *job)
{
    warpmill_warning warning;
    for (size_t index = 0; warpmill_job_warning(job, index, &warning); index++) {
        print_safely(stderr, "warpmill: warning: %s [%s]", warning.detail, warning.code);
        fputc('\n', stderr);
    }
}
