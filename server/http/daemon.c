/* libmicrohttpd's side: receiving a request, running its steps on the event loop, and freeing it. */
#include "compute/core/clock.h"
#include "compute/core/common.h"
#include "server/http/routes.h"
#include "server/machine.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    IDLE_S = 120,
    CONNECTION_BYTES = 64 << 10, /* for headers, and for the body in passing */
    MOST_CONNECTIONS = 16384,
    SPARE_FILES = 256,
    LOOKUP_THREADS = 4,
};

/* A reply cannot be sent in mid-body, so this much of a refused body is read and thrown away first. */
static const double DISCARD_BYTES = 64 << 20;
static const double CLOSE_WITHIN_S = 5;

static wm_status refuse_size(wm_request *r)
{
    return wm_fail(&r->error, WM_TOO_LARGE, NULL, "the body is larger than %.0f bytes, the limit (--max-body)",
                   r->http->settings->max_body_bytes);
}

/* Returns whether the body is worth receiving; if not, the reply is ready. */
static bool expect_body(wm_request *r)
{
    const char *length = wm_request_header(r, MHD_HTTP_HEADER_CONTENT_LENGTH);
    const double bytes = length ? strtod(length, NULL) : 0, limit = r->http->settings->max_body_bytes;
    if (bytes > limit && (bytes > limit + DISCARD_BYTES || wm_request_header(r, MHD_HTTP_HEADER_EXPECT))) {
        wm_request_run(r, refuse_size);
        return false;
    }
    if (bytes > 0 && bytes <= limit)
        wm_buffer_reserve(&r->body, (size_t)bytes);
    return true;
}

static bool receive(wm_request *r, const char *data, size_t size)
{
    const double limit = r->http->settings->max_body_bytes;
    r->body_bytes += (double)size;
    if (r->body_bytes <= limit)
        wm_buffer_append(&r->body, data, size);
    else
        wm_buffer_free(&r->body);
    return r->body_bytes <= limit + DISCARD_BYTES;
}

static enum MHD_Result add_parameter(void *context, enum MHD_ValueKind kind, const char *name, size_t name_size,
                                     const char *value, size_t value_size)
{
    wm_request *r = context;
    if (name_size > 0) /* a name alone, with no equals sign, is a switch */
        ((wm_parameter *)r->query.items)[r->query.count++] =
            (wm_parameter){name, value ? (wm_span){value, value_size} : wm_span_of("true")};
    return MHD_YES;
}

static wm_status read_query(wm_request *r)
{
    const int count = MHD_get_connection_values_n(r->connection, MHD_GET_ARGUMENT_KIND, NULL, NULL);
    if (count <= 0)
        return WM_OK;
    r->query.items = wm_arena_alloc(&r->arena, (size_t)count, sizeof *r->query.items, &r->error);
    if (!r->query.items)
        return WM_UNAVAILABLE;
    MHD_get_connection_values_n(r->connection, MHD_GET_ARGUMENT_KIND, add_parameter, r);
    return WM_OK;
}

static wm_status dispatch(wm_request *r)
{
    const wm_route *route = NULL;
    WM_TRY(wm_route_find(r, r->method, r->path, &route));
    if (r->body_bytes > r->http->settings->max_body_bytes)
        return refuse_size(r);
    if (r->body.failed)
        return wm_fail_memory(&r->error);
    WM_TRY(read_query(r));
    if (route->options)
        WM_TRY(wm_options_read(&r->options, route->options, NULL, r->query, &r->arena, &r->error));
    return route->first(r);
}

static enum MHD_Result queue_reply(wm_request *r)
{
    return r->response ? MHD_queue_response(r->connection, r->http_status, r->response) : MHD_NO;
}

/* Called when the headers have come, for each piece of the body, at its end, and after each resume. */
static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *path, const char *method,
                              const char *version, const char *data, size_t *size, void **state)
{
    wm_request *r = *state;
    if (!r) {
        r = *state = calloc(1, sizeof *r);
        if (!r)
            return MHD_NO;
        r->http = context;
        r->connection = connection;
        r->method = method;
        r->path = path;
        return expect_body(r) ? MHD_YES : queue_reply(r);
    }
    if (*size > 0) {
        const bool taken = receive(r, data, *size);
        *size = 0;
        return taken ? MHD_YES : MHD_NO;
    }

    wm_step *step = r->begun ? r->next : dispatch;
    r->http->in_hand += !r->begun;
    r->begun = true;
    r->parked = false;
    r->next = NULL;
    if (step)
        wm_request_run(r, step);
    return r->parked ? MHD_YES : queue_reply(r);
}

static void complete(void *context, struct MHD_Connection *connection, void **state,
                     enum MHD_RequestTerminationCode why)
{
    wm_request *r = *state;
    if (!r)
        return;
    r->http->in_hand -= r->begun;
    if (r->response)
        MHD_destroy_response(r->response);
    wm_jobs_release(&r->job);
    wm_buffer_free(&r->body);
    wm_arena_free(&r->arena);
    free(r);
    *state = NULL;
}

/* Clients in long polls each hold a connection, and the usual limit on open files is only 1024. */
static unsigned connection_limit(void)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = WM_MIN(files.rlim_max, MOST_CONNECTIONS + SPARE_FILES);
    if (setrlimit(RLIMIT_NOFILE, &files) != 0)
        getrlimit(RLIMIT_NOFILE, &files);
    return (unsigned)(files.rlim_cur - WM_MIN(files.rlim_cur / 2, SPARE_FILES));
}

static wm_status start(wm_http *http, int listener, wm_error *err)
{
    const int cores = wm_machine_cores();
    const unsigned loops = (unsigned)WM_MIN(cores / 4, 8); /* below 2, the daemon's own thread is the one loop */
    WM_TRY(wm_pool_open(&http->lookups, "wm-lookup", LOOKUP_THREADS, err));
    WM_TRY(wm_pool_open(&http->bulk, "wm-bulk", WM_MAX(cores, 4), err));
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, connection_limit(), NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_S, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES, NULL},
        {loops > 1 ? MHD_OPTION_THREAD_POOL_SIZE : MHD_OPTION_END, loops, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    http->daemon =
        MHD_start_daemon(MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, handle, http,
                         MHD_OPTION_NOTIFY_COMPLETED, complete, NULL, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    return http->daemon ? WM_OK : wm_fail(err, WM_UNAVAILABLE, NULL, "libmicrohttpd could not start");
}

wm_status wm_http_open(wm_http **opened, int listener, const wm_settings *settings, wm_jobs *jobs, wm_store *store,
                       wm_error *err)
{
    wm_http *http = malloc(sizeof *http);
    if (!http)
        return wm_fail_memory(err);
    *http = (wm_http){.settings = settings, .jobs = jobs, .store = store};
    const wm_status status = start(http, listener, err);
    if (status == WM_OK)
        *opened = http;
    else
        wm_http_close(http);
    return status;
}

void wm_http_close(wm_http *http)
{
    if (!http)
        return;
    if (http->daemon)
        MHD_quiesce_daemon(http->daemon); /* which also keeps it from closing the socket */
    for (const double deadline_s = wm_clock_s() + CLOSE_WITHIN_S; http->in_hand > 0 && wm_clock_s() < deadline_s;)
        usleep(1000);
    http->closing = true;
    while (http->suspended > 0)
        usleep(1000);
    if (http->daemon)
        MHD_stop_daemon(http->daemon);
    wm_pool_close(http->lookups);
    wm_pool_close(http->bulk);
    free(http);
}
