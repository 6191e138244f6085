#include "call.h"

#include "request.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

enum {
    FIRST_CONTACT_S = 3,
    RETRY_FOR_S = 300,
    CONNECT_S = 10,
    STALL_TIMEOUT_S = 120,
    LONGEST_PAUSE_S = 2,
    AFTER_STOP_S = 10
};

typedef struct {
    warpmill_client *client;
    wmc_call *call;
    FILE *memory;
    int write_errno;
    double stop_asked_s; /* 0 until it is */
    bool worth_retrying;
    curl_off_t retry_after_s;
    char curl_error[CURL_ERROR_SIZE];
} attempt;

static long http_status_of(const attempt *a)
{
    long status = 0;
    curl_easy_getinfo(a->client->curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static size_t receive(char *bytes, size_t one, size_t size, void *context)
{
    attempt *a = context;
    const size_t written =
        fwrite(bytes, 1, size, a->call->file && http_status_of(a) == 200 ? a->call->file : a->memory);
    a->write_errno = written == size ? 0 : errno;
    return written;
}

/* libcurl's progress callback, which aborts the transfer when the caller asks to stop. A submission that was sent in
 * full may have created a job, so its reply is still awaited for a while, to get the id to cancel. */
static int check_stop(void *context, curl_off_t down_total, curl_off_t down, curl_off_t up_total, curl_off_t up)
{
    attempt *a = context;
    if (a->call->unstoppable || !wmc_stopping(a->client))
        return 0;
    long sent_bytes = 0;
    curl_easy_getinfo(a->client->curl, CURLINFO_REQUEST_SIZE, &sent_bytes);
    a->stop_asked_s = a->stop_asked_s ? a->stop_asked_s : wmc_clock_s();
    return !(a->call->body && sent_bytes > 0 && up >= up_total && wmc_clock_s() < a->stop_asked_s + AFTER_STOP_S);
}

/* Frees `line`. */
static bool add_header(struct curl_slist **headers, char *line)
{
    struct curl_slist *longer = line ? curl_slist_append(*headers, line) : NULL;
    free(line);
    *headers = longer ? longer : *headers;
    return longer;
}

static bool make_headers(const attempt *a, struct curl_slist **headers)
{
    const char *token = a->client->token, *key = a->call->key;
    return (!*token || add_header(headers, wmc_format("Authorization: Bearer %s", token))) &&
           (!key || add_header(headers, wmc_format("Idempotency-Key: %s", key))) &&
           (!a->call->body || !wmc_request_is_bare(a->call->body) ||
            add_header(headers, strdup("Content-Type: application/octet-stream")));
}

static void configure(attempt *a, const char *url, struct curl_slist *headers)
{
    CURL *curl = a->client->curl;
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, a->call->method);
    if (strcmp(a->call->method, "POST") == 0 && !a->call->body)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, "");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "libwarpmill/" WM_VERSION);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, a);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, check_stop);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, a);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, a->curl_error);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_S);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)STALL_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, 512L << 10);
    curl_easy_setopt(curl, CURLOPT_UPLOAD_BUFFERSIZE, 512L << 10);
    if (*a->client->ca_file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, a->client->ca_file);
}

static bool is_transient(CURLcode code)
{
    return code == CURLE_COULDNT_RESOLVE_HOST || code == CURLE_COULDNT_CONNECT || code == CURLE_OPERATION_TIMEDOUT ||
           code == CURLE_GOT_NOTHING || code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR ||
           code == CURLE_PARTIAL_FILE || code == CURLE_SSL_CONNECT_ERROR || code == CURLE_HTTP2 ||
           code == CURLE_HTTP2_STREAM || code == CURLE_SEND_FAIL_REWIND;
}

static warpmill_status check_transport(attempt *a, CURLcode code)
{
    warpmill_client *client = a->client;
    if (a->stop_asked_s)
        return wmc_fail(client, WARPMILL_INTERRUPTED, NULL, "interrupted");
    if (code == CURLE_OUT_OF_MEMORY || a->write_errno == ENOMEM)
        return wmc_fail_memory(client);
    if (a->write_errno)
        return wmc_fail(client, WARPMILL_SYSTEM, NULL, "cannot write %s: %s", a->call->file_name,
                        strerror(a->write_errno));
    if (code == CURLE_ABORTED_BY_CALLBACK || code == CURLE_READ_ERROR)
        return wmc_fail(client, WARPMILL_BAD_INPUT, NULL, "an input file shrank, or failed, while it was being sent");
    a->worth_retrying = is_transient(code);
    return wmc_fail(client, WARPMILL_UNREACHABLE, NULL, "no answer from %s: %s", client->url,
                    *a->curl_error ? a->curl_error : curl_easy_strerror(code));
}

static warpmill_status check_reply(attempt *a)
{
    warpmill_client *client = a->client;
    const long http = http_status_of(a);
    a->worth_retrying = http == 429 || http == 502 || http == 503 || http == 504;
    curl_easy_getinfo(client->curl, CURLINFO_RETRY_AFTER, &a->retry_after_s);
    if (http / 100 == 2) {
        client->has_answered = true;
        return WARPMILL_OK;
    }
    cJSON *problem = cJSON_Parse(a->call->text);
    const bool is_ours = *text_of(problem, "code") && *text_of(problem, "detail");
    const warpmill_status status =
        is_ours ? wmc_fail_as(client, problem)
                : wmc_fail(client,
                           http == 401 || http == 403   ? WARPMILL_DENIED
                           : http == 413 || http == 414 ? WARPMILL_BAD_INPUT
                                                        : WARPMILL_UNREACHABLE,
                           NULL, "%s answered with HTTP status %ld, and not as warpmill does", client->url, http);
    if (a->call->body)
        snprintf(a->call->failed_job, sizeof a->call->failed_job, "%s",
                 a->worth_retrying ? "" : text_of(problem, "job"));
    cJSON_Delete(problem);
    client->has_answered |= is_ours;
    client->error.http_status = http;
    return status;
}

static warpmill_status try_once(attempt *a, const char *url, bool direct)
{
    wmc_call *call = a->call;
    CURL *curl = a->client->curl;
    struct curl_slist *headers = NULL;
    wmc_upload *upload = NULL;
    CURLcode code = CURLE_OUT_OF_MEMORY;
    if (call->file && call->attempts > 1) {
        rewind(call->file);
        if (ftruncate(fileno(call->file), 0) != 0)
            return wmc_fail(a->client, WARPMILL_SYSTEM, NULL, "cannot write %s: %s", call->file_name, strerror(errno));
    }
    a->memory = open_memstream(&call->text, &call->size);
    if (a->memory && make_headers(a, &headers) && (!call->body || (upload = wmc_upload_open(call->body, curl)))) {
        configure(a, url, headers);
        if (direct)
            curl_easy_setopt(curl, CURLOPT_PROXY, "");
        code = curl_easy_perform(curl);
    }
    if (a->memory && (fclose(a->memory) != 0 || !call->text))
        code = CURLE_OUT_OF_MEMORY;
    const warpmill_status status = code == CURLE_OK ? check_reply(a) : check_transport(a, code);
    curl_easy_reset(curl);
    wmc_upload_close(upload);
    curl_slist_free_all(headers);
    return status;
}

/* Sets `direct` for this machine's own addresses, which no proxy can reach. */
static warpmill_status check_url(warpmill_client *client, bool *direct)
{
    char *scheme = NULL, *host = NULL;
    CURLU *url = curl_url();
    if (!url)
        return wmc_fail_memory(client);
    const bool valid = curl_url_set(url, CURLUPART_URL, client->url, CURLU_GUESS_SCHEME) == CURLUE_OK &&
                       curl_url_get(url, CURLUPART_SCHEME, &scheme, 0) == CURLUE_OK &&
                       curl_url_get(url, CURLUPART_HOST, &host, 0) == CURLUE_OK &&
                       (strcmp(scheme, "http") == 0 || strcmp(scheme, "https") == 0) && !strpbrk(client->url, "?#");
    *direct = valid && (strcmp(host, "localhost") == 0 || strcmp(host, "127.0.0.1") == 0 || strcmp(host, "[::1]") == 0);
    curl_free(scheme);
    curl_free(host);
    curl_url_cleanup(url);
    if (!valid)
        return wmc_fail(client, WARPMILL_BAD_INPUT, NULL,
                        "the server's address must be like http://localhost:8080, not %s", client->url);
    return WARPMILL_OK;
}

static bool fits_a_header(const char *text)
{
    while ((unsigned char)*text >= ' ' && *text != 0x7F)
        text++;
    return !*text;
}

static warpmill_status check_settings(warpmill_client *client, const wmc_call *call, bool *direct)
{
    if (isnan(client->retry_for_s))
        return wmc_fail(client, WARPMILL_BAD_INPUT, NULL, "WARPMILL_RETRY_FOR must be a number of seconds");
    if (!fits_a_header(client->token))
        return wmc_fail(client, WARPMILL_DENIED, NULL, "the token holds a line end or another control character");
    if (call->key && (!call->key[strspn(call->key, " ")] || !fits_a_header(call->key)))
        return wmc_fail(client, WARPMILL_BAD_INPUT, NULL, "the idempotency key must be one line, and not blank");
    return check_url(client, direct);
}

static double retry_limit_s(const warpmill_client *client)
{
    return client->retry_for_s >= 0 ? client->retry_for_s : client->has_answered ? RETRY_FOR_S : FIRST_CONTACT_S;
}

/* Exponential backoff with jitter, so that clients that were refused together do not all retry together. */
static double backoff_s(int attempts)
{
    unsigned char random = 0;
    if (getrandom(&random, 1, GRND_NONBLOCK) != 1)
        random = 0;
    return fmin(ldexp(0.05, attempts < 10 ? attempts : 10), LONGEST_PAUSE_S) * (0.5 + random / 512.0);
}

warpmill_status wmc_pause_until(warpmill_client *client, double until_s, bool unstoppable)
{
    while (wmc_clock_s() < until_s) {
        if (!unstoppable && wmc_stopping(client))
            return wmc_fail(client, WARPMILL_INTERRUPTED, NULL, "interrupted");
        usleep(20000);
    }
    return WARPMILL_OK;
}

static warpmill_status perform_with_retries(warpmill_client *client, wmc_call *call, const char *url, bool direct)
{
    double first_failure_s = 0;
    for (call->attempts = 1;; call->attempts++) {
        attempt a = {client, call};
        const warpmill_status status = try_once(&a, url, direct);
        if (status == WARPMILL_OK)
            return status;
        free(call->text);
        call->text = NULL;

        const double now_s = wmc_clock_s();
        first_failure_s = call->attempts == 1 ? now_s : first_failure_s;
        const double limit_s = call->unstoppable ? fmin(retry_limit_s(client), FIRST_CONTACT_S) : retry_limit_s(client);
        const double left_s = first_failure_s + limit_s - now_s;
        if (!a.worth_retrying || left_s <= 0 || (double)a.retry_after_s > left_s)
            return status;
        if (client->on_retry)
            client->on_retry(client->retry_context, &client->error, call->attempts);
        const double pause_s = fmin((double)a.retry_after_s + backoff_s(call->attempts), left_s);
        TRY(wmc_pause_until(client, now_s + pause_s, call->unstoppable));
    }
}

warpmill_status wmc_perform(warpmill_client *client, wmc_call *call)
{
    bool direct = false;
    TRY(check_settings(client, call, &direct));
    if (!call->unstoppable && wmc_stopping(client))
        return wmc_fail(client, WARPMILL_INTERRUPTED, NULL, "interrupted");
    char *url = call->path ? wmc_format("%s%s", client->url, call->path) : NULL;
    const warpmill_status status = url ? perform_with_retries(client, call, url, direct) : wmc_fail_memory(client);
    free(url);
    return status;
}

warpmill_status wmc_delete(warpmill_client *client, const char *path)
{
    wmc_call call = {"DELETE", path};
    const warpmill_status status = wmc_perform(client, &call);
    free(call.text);
    const bool removed_earlier = call.attempts > 1 && strcmp(client->code, "not_found") == 0;
    return removed_earlier ? WARPMILL_OK : status;
}

warpmill_status warpmill_get(warpmill_client *client, const char *path, char **text)
{
    *text = NULL;
    if (*path != '/')
        return wmc_fail(client, WARPMILL_BAD_INPUT, NULL, "the path %s must start with a slash", path);
    wmc_call call = {"GET", path};
    const warpmill_status status = wmc_perform(client, &call);
    *text = call.text;
    return status;
}
