/* A client's settings, and its last error. */
#include "client.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const char *setting(const char *given, const char *variable, const char *by_default)
{
    const char *value = given ? given : getenv(variable);
    return value && *value ? value : by_default;
}

/* A token read from a file tends to bring a line end with it. */
static char *trimmed(const char *text, const char *at_end)
{
    text += strspn(text, " \t\r\n");
    size_t size = strlen(text);
    while (size > 0 && (isspace((unsigned char)text[size - 1]) || strchr(at_end, text[size - 1])))
        size--;
    return strndup(text, size);
}

static double retry_for_setting(void)
{
    char *end = NULL;
    const char *text = setting(NULL, "WARPMILL_RETRY_FOR", NULL);
    if (!text)
        return -1;
    const double seconds = strtod(text, &end);
    return *end || seconds < 0 ? NAN : seconds;
}

warpmill_client *warpmill_open(const char *url, const char *token)
{
    warpmill_client *client = calloc(1, sizeof *client);
    if (!client)
        return NULL;
    client->error = (warpmill_error){0, client->code, client->field, client->detail};
    client->curl = curl_easy_init();
    client->url = trimmed(setting(url, "WARPMILL_URL", "http://localhost:8080"), "/");
    client->token = trimmed(setting(token, "WARPMILL_TOKEN", ""), "");
    client->ca_file = strdup(setting(NULL, "WARPMILL_CA_FILE", ""));
    client->retry_for_s = retry_for_setting();
    if (client->curl && client->url && client->token && client->ca_file)
        return client;
    warpmill_close(client);
    return NULL;
}

void warpmill_close(warpmill_client *client)
{
    if (!client)
        return;
    curl_easy_cleanup(client->curl);
    free(client->url);
    free(client->token);
    free(client->ca_file);
    free(client);
}

const warpmill_error *warpmill_last_error(const warpmill_client *client)
{
    return &client->error;
}

void warpmill_set_retry_for(warpmill_client *client, double seconds)
{
    client->retry_for_s = fmax(seconds, 0);
}

warpmill_status warpmill_set_ca_file(warpmill_client *client, const char *path)
{
    char *copy = strdup(path ? path : "");
    if (!copy)
        return wmc_fail_memory(client);
    free(client->ca_file);
    client->ca_file = copy;
    return WARPMILL_OK;
}

void warpmill_set_inline(warpmill_client *client, size_t elements)
{
    client->inline_elements = elements;
}

void warpmill_set_resend(warpmill_client *client, bool resend)
{
    client->resends = resend;
}

void warpmill_on_progress(warpmill_client *client, warpmill_progress_hook *hook, void *context)
{
    client->on_progress = hook;
    client->progress_context = context;
}

void warpmill_on_retry(warpmill_client *client, warpmill_retry_hook *hook, void *context)
{
    client->on_retry = hook;
    client->retry_context = context;
}

void warpmill_should_stop(warpmill_client *client, warpmill_stop_hook *hook, void *context)
{
    client->should_stop = hook;
    client->stop_context = context;
}

warpmill_status wmc_fail(warpmill_client *client, warpmill_status status, const char *field, const char *format, ...)
{
    static const char *const codes[] = {
        [WARPMILL_OK] = "",
        [WARPMILL_FAILED] = "cancelled",
        [WARPMILL_BAD_INPUT] = "invalid_input",
        [WARPMILL_UNREACHABLE] = "unreachable",
        [WARPMILL_DENIED] = "unauthorized",
        [WARPMILL_NOT_READY] = "not_ready",
        [WARPMILL_SYSTEM] = "system",
        [WARPMILL_INTERRUPTED] = "interrupted",
    };
    va_list args;
    va_start(args, format);
    vsnprintf(client->detail, sizeof client->detail, format, args);
    va_end(args);
    snprintf(client->code, sizeof client->code, "%s", codes[status]);
    snprintf(client->field, sizeof client->field, "%s", field ? field : "");
    client->error.http_status = 0;
    return status;
}

warpmill_status wmc_fail_memory(warpmill_client *client)
{
    return wmc_fail(client, WARPMILL_SYSTEM, NULL, "out of memory");
}

static warpmill_status status_of(long http_status)
{
    switch (http_status) {
    case 401:
    case 403:
        return WARPMILL_DENIED;
    case 409:
        return WARPMILL_NOT_READY;
    case 410:
        return WARPMILL_FAILED;
    case 429:
    case 503:
        return WARPMILL_UNREACHABLE;
    default:
        return http_status >= 500 ? WARPMILL_FAILED : WARPMILL_BAD_INPUT;
    }
}

warpmill_status wmc_fail_as(warpmill_client *client, const cJSON *problem)
{
    const cJSON *http = member(problem, "status");
    const long http_status = cJSON_IsNumber(http) ? http->valueint : 500;
    const warpmill_status status = status_of(http_status);
    const bool lacks_token = http_status == 401 && !*client->token;
    wmc_fail(client, status, text_of(problem, "field"), "%s",
             lacks_token ? "this server needs a token; put it in WARPMILL_TOKEN" : text_of(problem, "detail"));
    snprintf(client->code, sizeof client->code, "%s", text_of(problem, "code"));
    client->error.http_status = http_status;
    return status;
}

bool wmc_stopping(const warpmill_client *client)
{
    return client->should_stop && client->should_stop(client->stop_context);
}

char *wmc_format(const char *format, ...)
{
    char *text = NULL;
    va_list args;
    va_start(args, format);
    const int size = vasprintf(&text, format, args);
    va_end(args);
    return size < 0 ? NULL : text;
}
