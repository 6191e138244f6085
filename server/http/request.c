#include "server/http/request.h"

#include "api/status.h"
#include "compute/core/clock.h"
#include "server/http/guard.h"

#include <string.h>

/* A step before may have done so already. */
wm_status wm_request_suspend(wm_request *r)
{
    if (r->is_suspended)
        return WM_OK;
    r->http->suspended++;
    if (r->http->closing) {
        r->http->suspended--;
        return wm_fail(&r->error, WM_UNAVAILABLE, NULL, "the server is stopping");
    }
    r->is_suspended = true;
    MHD_suspend_connection(r->connection);
    return WM_OK;
}

/* The event loop then goes on with the body, runs `r->next`, or sends the reply. */
void wm_request_resume(wm_request *r)
{
    wm_event_loop *loop = r->loop;
    MHD_resume_connection(r->connection);
    wm_event_loop_wake(loop);
    loop->http->suspended--;
}

static void wake(void *request)
{
    wm_request_resume(request);
}

void wm_request_run(wm_request *r, wm_request_step *step)
{
    if (step(r) != WM_OK)
        wm_reply_error(r);
}

static void run_deferred(void *context)
{
    wm_request *r = context;
    wm_request_step *step = r->next;
    r->next = NULL;
    wm_request_run(r, step);
}

wm_status wm_request_defer(wm_request *r, wm_pool *pool, wm_request_step *step)
{
    WM_TRY(wm_request_suspend(r));
    r->next = step;
    r->task = (wm_pool_task){.run = run_deferred, .context = r};
    wm_pool_add(pool, &r->task);
    return WM_OK;
}

static bool should_stop(void *context)
{
    wm_request *r = context;
    r->interrupted |= r->peer->gone || wm_clock_s() >= r->http->interrupt_s;
    return r->interrupted;
}

wm_interrupt wm_request_interrupt(wm_request *r)
{
    return (wm_interrupt){should_stop, r};
}

static wm_status do_work(wm_request *r)
{
    const bool is_light = r->most_work_bytes == WM_LIGHT_BYTES;
    const wm_status status = should_stop(r) ? WM_CANCELLED : r->work(r);
    return status == WM_TOO_LARGE && is_light ? wm_request_work(r, SIZE_MAX, r->work) : status;
}

static wm_pool *pool_for(const wm_request *r, size_t bytes)
{
    return bytes <= WM_LIGHT_BYTES ? r->http->light : r->http->heavy;
}

wm_status wm_request_work(wm_request *r, size_t bytes, wm_request_step *step)
{
    r->work = step;
    r->most_work_bytes = bytes <= WM_LIGHT_BYTES ? WM_LIGHT_BYTES : SIZE_MAX;
    return wm_request_defer(r, pool_for(r, bytes), do_work);
}

static wm_status follow_watch(wm_request *r);

static wm_status work_for_watch(wm_request *r)
{
    WM_TRY(wm_watch_work(&r->watch, &r->error));
    return follow_watch(r);
}

static wm_status follow_watch(wm_request *r)
{
    wm_watch_step step = WM_WATCH_OVER;
    WM_TRY(wm_watch_next(&r->watch, &step, &r->error));
    if (step == WM_WATCH_OVER) {
        WM_TRY(wm_guard_check_again(r));
        return r->after_watch(r);
    }
    if (step == WM_WATCH_READ)
        return wm_request_defer(r, r->http->lookups, work_for_watch);
    if (step == WM_WATCH_SYNC)
        return wm_request_defer(r, pool_for(r, r->job.row.payload.bytes), work_for_watch);
    WM_TRY(wm_request_suspend(r));
    r->next = follow_watch;
    wm_watch_sleep(&r->watch);
    return WM_OK;
}

wm_status wm_request_watch(wm_request *r, wm_watch_purpose purpose, double seconds, wm_request_step *step)
{
    r->after_watch = step;
    r->watch = (wm_watch){.queue = r->http->queue,
                          .job = &r->job,
                          .arena = &r->arena,
                          .purpose = purpose,
                          .deadline_s = wm_clock_s() + seconds,
                          .client_gone = &r->peer->gone,
                          .wake = wake,
                          .context = r};
    return follow_watch(r);
}

const char *wm_request_header(const wm_request *r, const char *name)
{
    return MHD_lookup_connection_value(r->connection, MHD_HEADER_KIND, name);
}

bool wm_request_is_from_curl(const wm_request *r)
{
    const char *type = wm_request_header(r, MHD_HTTP_HEADER_CONTENT_TYPE);
    const char *agent = wm_request_header(r, MHD_HTTP_HEADER_USER_AGENT);
    return (agent && wm_span_starts(wm_span_of(agent), "curl/")) ||
           (type && wm_span_starts(wm_span_of(type), MHD_HTTP_POST_ENCODING_FORM_URLENCODED));
}

typedef struct {
    const char *name, *first;
    wm_buffer joined; /* used only if there is more than one */
} header_lines;

static enum MHD_Result gather_line(void *context, enum MHD_ValueKind kind, const char *name, const char *value)
{
    header_lines *lines = context;
    if (!value || strcasecmp(name, lines->name) != 0)
        return MHD_YES;
    if (!lines->first) {
        lines->first = value;
        return MHD_YES;
    }
    wm_buffer_text(&lines->joined, lines->joined.size == 0 ? lines->first : "");
    wm_buffer_text(&lines->joined, ",");
    wm_buffer_text(&lines->joined, value);
    return MHD_YES;
}

wm_status wm_request_list_header(wm_request *r, const char *name, const char **list)
{
    header_lines lines = {name};
    MHD_get_connection_values(r->connection, MHD_HEADER_KIND, gather_line, &lines);
    *list = lines.first;
    if (lines.joined.size == 0 && !lines.joined.failed)
        return WM_OK;
    wm_buffer_append(&lines.joined, "", 1);
    *list = wm_arena_adopt(&r->arena, &lines.joined, &r->error);
    return *list ? WM_OK : WM_UNAVAILABLE;
}

wm_link wm_request_job_link(const wm_request *r)
{
    return wm_job_link(r->http->settings->prefix, r->job.row.info.id);
}

bool wm_request_too_many_waiting(const wm_request *r)
{
    return r->http->suspended >= wm_connections_soft_limit(r->http->connections);
}

wm_buffer wm_reply_buffer(const wm_request *r)
{
    return (wm_buffer){.meter = &r->budget.meter};
}

wm_status wm_reply_body(wm_request *r, const char *media_type, wm_buffer *body)
{
    r->response = body->failed ? NULL : MHD_create_response_from_buffer(body->size, body->data, MHD_RESPMEM_MUST_FREE);
    if (!r->response) {
        wm_buffer_free(body);
        return wm_fail_memory(&r->error);
    }
    r->reply_bytes = body->size;
    if (media_type)
        wm_reply_header(r, MHD_HTTP_HEADER_CONTENT_TYPE, media_type);
    return WM_OK;
}

void wm_reply_header(wm_request *r, const char *name, const char *value)
{
    MHD_add_response_header(r->response, name, value);
}

wm_status wm_reply_send(wm_request *r, unsigned http_status)
{
    r->http_status = http_status;
    if (r->is_suspended)
        wm_request_resume(r);
    return WM_OK;
}

wm_status wm_reply_json(wm_request *r, wm_buffer *body)
{
    wm_buffer_text(body, "\n");
    WM_TRY(wm_reply_body(r, "application/json", body));
    return wm_reply_send(r, MHD_HTTP_OK);
}

wm_status wm_reply_no_content(wm_request *r)
{
    WM_TRY(wm_reply_body(r, NULL, &(wm_buffer){0}));
    return wm_reply_send(r, MHD_HTTP_NO_CONTENT);
}

/* If there is no memory even for this, there is no response, and the connection is closed. */
void wm_reply_error(wm_request *r)
{
    if (r->interrupted)
        wm_error_set(&r->error, WM_UNAVAILABLE, NULL, r->peer->gone ? "the client hung up" : "the server is stopping");
    else if (r->error.status == WM_UNAVAILABLE && r->budget.refused)
        r->error = r->budget.refusal;
    const wm_status status = r->error.status;
    const char *id = r->names_job && status != WM_NOT_FOUND ? r->job.row.info.id : NULL;
    wm_buffer body = {0};
    wm_document_error(&body, &r->error, id);
    wm_buffer_text(&body, "\n");
    if (wm_reply_body(r, "application/problem+json", &body) == WM_OK) {
        if (status == WM_NOT_READY || status == WM_QUEUE_FULL || status == WM_UNAVAILABLE)
            wm_reply_header(r, MHD_HTTP_HEADER_RETRY_AFTER, "1");
        if (status == WM_NOT_READY && id)
            wm_reply_header(r, MHD_HTTP_HEADER_LOCATION, wm_request_job_link(r).text);
        if (status == WM_UNAUTHORIZED)
            wm_reply_header(r, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
        if (status == WM_METHOD_NOT_ALLOWED)
            wm_reply_header(r, MHD_HTTP_HEADER_ALLOW, r->allow);
    }
    wm_reply_send(r, wm_http_status(status));
}
