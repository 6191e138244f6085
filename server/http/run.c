/* POST /v1/run/{problem}: decode, submit, wait, and answer with the result or a job to poll. */
#include "compute/core/common.h"
#include "server/http/referring.h"
#include "server/http/routes.h"
#include "server/http/upload.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_WAIT_S = 2, LONGEST_KEY = 255, MEMORY_FOR_EACH_BYTE = 32, MOST_TEXT_FOR_EACH_BYTE = 8 };

static const char *key_of(const wm_request *r)
{
    return wm_request_header(r, "Idempotency-Key");
}

static wm_status send_outcome(wm_request *r)
{
    r->names_job = true;
    if (r->format != WM_AS_JSON)
        return wm_send_array(r);
    if (r->wait_s == 0 || !wm_job_ended(r->job.row.info.status))
        return wm_send_accepted(r);
    WM_TRY(wm_request_succeeded(r));
    return wm_send_job(r);
}

static bool is_gzip(const char *encoding)
{
    return wm_span_is(wm_span_of(encoding), "gzip") || wm_span_is(wm_span_of(encoding), "x-gzip");
}

static wm_input_body body_of(wm_request *r)
{
    const char *encoding = wm_request_header(r, MHD_HTTP_HEADER_CONTENT_ENCODING);
    wm_input_body body = {
        .bytes = {r->body.data ? r->body.data : "", r->body.size},
        .content_type = wm_request_header(r, MHD_HTTP_HEADER_CONTENT_TYPE),
        .gzipped = encoding && is_gzip(encoding),
        .most_bytes = WM_MIN((size_t)r->http->settings->max_body_bytes, r->most_work_bytes),
        .interrupt = wm_request_interrupt(r),
        .from_curl = wm_request_is_from_curl(r),
    };
    wm_options_for_tables(&r->options, &body);
    return body;
}

/* A short body can stand for a large array, as a list of pairs does for a matrix, so light work has a limit on its
 * memory too. */
static bool take_for_decoding(void *owner, size_t bytes)
{
    wm_decoding *d = owner;
    d->taken_bytes += bytes;
    d->is_heavy |= d->taken_bytes / MEMORY_FOR_EACH_BYTE > d->request->most_work_bytes;
    return !d->is_heavy && wm_memory_budget_take(&d->request->budget, (double)bytes);
}

/* Large blocks are kept for reuse, and the solver is likely to want those of its arrays' size. Text that was parsed
 * into arrays is of no such size, and would only add to the peak. */
static void release_input(void *context)
{
    wm_decoding *d = context;
    wm_buffer *body = &d->request->body;
    if (d->taken_bytes > body->size / MOST_TEXT_FOR_EACH_BYTE) {
        free(body->data);
        body->data = NULL;
    }
    wm_arena_free(&d->arena);
    wm_buffer_free(body);
    wm_memory_budget_release(&d->request->budget);
}

static wm_submission submission_of(const wm_request *r, wm_decoding *d)
{
    const wm_options *options = &r->options;
    return (wm_submission){
        .owner = r->caller.owner,
        .problem = r->problem,
        .device = options->device.given ? options->device.text : "auto",
        .priority = (int)options->priority.integer,
        .timeout_s = fmin(options->timeout.given ? options->timeout.real : INFINITY, r->http->settings->job_timeout_s),
        .keep_s = options->keep_for.given ? options->keep_for.real : 0,
        .label = options->label.given ? options->label.text : "",
        .key = key_of(r),
        .kept_request = r->kept_request,
        .durable = r->wait_s == 0,
        .batched = !r->is_suspended, /* so this is the event loop */
        .release_input = release_input,
        .context = d,
    };
}

/* It gives WM_NOT_READY if there are hrefs to follow, and this is no thread for that. */
static wm_status decode_and_submit(wm_request *r, wm_decoding *d)
{
    wm_input_request *request = &d->references.request;
    wm_record input;
    if (wm_upload_has_begun(r))
        return wm_submit_uploaded(d);
    WM_TRY(wm_input_read(request, r->problem, r->query, d->body, &d->arena, &r->error));
    if (request->references)
        return r->work ? wm_submit_referring(d) : WM_NOT_READY;
    WM_TRY(wm_input_accept(request, &input, &d->submission.appraisal.cost, &r->error));
    d->submission.appraisal.input = &input;
    return wm_queue_submit(r->http->queue, &d->submission, &r->job, &r->arena, &r->error);
}

static wm_status submit(wm_request *r)
{
    wm_decoding d = {r, body_of(r), .submission = submission_of(r, &d),
                     .references = {r->http->store, r->caller.owner, NULL, &d.arena}};
    d.arena.meter = &(wm_meter){take_for_decoding, &d};
    const wm_status status = decode_and_submit(r, &d);
    const bool is_heavy = status != WM_OK && r->most_work_bytes != SIZE_MAX && (d.is_heavy || status == WM_TOO_LARGE);
    if (is_heavy || status == WM_NOT_READY) {
        wm_arena_free(&d.arena);
        return wm_request_work(r, is_heavy ? SIZE_MAX : 0, submit);
    }
    release_input(&d);
    WM_TRY(status);
    if (d.submission.batched)
        wm_event_loop_note_job(r->loop);
    return wm_request_watch(r, WM_WATCH_SUBMISSION, r->wait_s, send_outcome);
}

static wm_status check_headers(wm_request *r)
{
    const char *key = key_of(r), *encoding = wm_request_header(r, MHD_HTTP_HEADER_CONTENT_ENCODING);
    if (key && (!*key || strlen(key) > LONGEST_KEY))
        return wm_fail(&r->error, WM_INVALID_INPUT, "Idempotency-Key", "must have from 1 to %d characters",
                       LONGEST_KEY);
    if (encoding && !is_gzip(encoding) && !wm_span_is(wm_span_of(encoding), "identity"))
        return wm_fail(&r->error, WM_INVALID_INPUT, "Content-Encoding", "must be gzip or identity, not %.40s",
                       encoding);
    return WM_OK;
}

static wm_status check_options(wm_request *r)
{
    const wm_value *keep_for = &r->options.keep_for;
    if (keep_for->given && keep_for->real > r->http->settings->keep_s)
        return wm_fail(&r->error, WM_INVALID_INPUT, "keep_for", "must be at most %.15g, the server's --keep, not %.15g",
                       r->http->settings->keep_s, keep_for->real);
    return wm_options_check_label(&r->options, &r->error);
}

wm_status wm_route_run(wm_request *r)
{
    WM_TRY(wm_request_problem(r));
    WM_TRY(wm_options_read(&r->options, wm_run_option_fields, r->problem->inputs, r->query, &r->arena, &r->error));
    const char *accept = NULL, *prefer = NULL;
    WM_TRY(wm_request_list_header(r, MHD_HTTP_HEADER_ACCEPT, &accept));
    WM_TRY(wm_request_list_header(r, "Prefer", &prefer));
    r->format = wm_format_accepted(accept);
    r->wait_s = wm_options_wait_s(&r->options, prefer, r->format == WM_AS_JSON ? DEFAULT_WAIT_S : WM_MAX_WAIT_S);
    r->close_after_reply = r->wait_s > DEFAULT_WAIT_S && wm_request_too_many_waiting(r);
    if (r->close_after_reply)
        r->wait_s = DEFAULT_WAIT_S;
    WM_TRY(check_headers(r));
    WM_TRY(check_options(r));
    if (r->options.keep_request.given && r->options.keep_request.boolean)
        WM_TRY(wm_request_keep(r));
    if (r->body_bytes > WM_EVENT_LOOP_BYTES || wm_decode_may_be_slow(r->problem, body_of(r)))
        return wm_request_work(r, (size_t)r->body_bytes, submit);
    return wm_queue_submit_waits(r->http->queue, key_of(r)) ? wm_request_defer(r, r->http->lookups, submit) : submit(r);
}
