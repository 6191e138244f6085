/* The routes under /v1/jobs. */
#include "compute/core/common.h"
#include "server/http/routes.h"

#include <string.h>

/* To anyone but its owner and the administrators, a job is as if it did not exist. */
static wm_status check_owner(wm_request *r)
{
    r->names_job = r->caller.is_admin || strcmp(r->job.row.info.owner, r->caller.owner) == 0;
    return r->names_job ? r->with_job(r) : wm_store_no_job(r->arguments[0], &r->error);
}

static wm_status find_stored(wm_request *r)
{
    WM_TRY(wm_queue_look_up(r->http->queue, r->arguments[0], &r->job, &r->arena, &r->error));
    return check_owner(r);
}

/* Finds the job that the path names, and goes on to `step`. */
static wm_status with_job(wm_request *r, wm_request_step *step)
{
    r->with_job = step;
    return wm_queue_find(r->http->queue, r->arguments[0], &r->job) ? check_owner(r)
                                                                   : wm_request_defer(r, r->http->lookups, find_stored);
}

static wm_status long_poll(wm_request *r, wm_request_step *step)
{
    const char *prefer = NULL;
    WM_TRY(wm_request_list_header(r, "Prefer", &prefer));
    const double wait_s = wm_options_wait_s(&r->options, prefer, 0);
    r->close_after_reply = wait_s > 0 && r->job.live && wm_request_too_many_waiting(r);
    if (r->close_after_reply)
        return wm_fail(&r->error, WM_UNAVAILABLE, NULL,
                       "%d clients are waiting, which is the limit (--max-connections); poll without a wait",
                       wm_connections_soft_limit(r->http->connections));
    return wm_request_watch(r, WM_WATCH_POLL, wait_s, step);
}

static wm_status poll_job(wm_request *r)
{
    return long_poll(r, wm_send_job);
}

static wm_status poll_result(wm_request *r)
{
    return long_poll(r, r->array ? wm_send_array : wm_send_result);
}

wm_status wm_route_job(wm_request *r)
{
    return with_job(r, poll_job);
}

wm_status wm_route_result(wm_request *r)
{
    return with_job(r, poll_result);
}

wm_status wm_route_kept_request(wm_request *r)
{
    return with_job(r, wm_send_kept_request);
}

wm_status wm_route_array(wm_request *r)
{
    const char *file = r->arguments[1], *dot = strrchr(file, '.');
    r->format = WM_AS_JSON;
    while (r->format < WM_FORMATS && !(dot && strcmp(dot + 1, wm_formats[r->format].extension) == 0))
        r->format++;
    if (r->format == WM_FORMATS || !dot)
        return wm_fail(&r->error, WM_NOT_FOUND, NULL, "%.60s must end in .json, .npy, .csv, .png, .vti or .geojson",
                       file);
    r->array = wm_arena_text(&r->arena, (wm_span){file, (size_t)(dot - file)}, &r->error);
    return r->array ? with_job(r, poll_result) : WM_UNAVAILABLE;
}

static wm_status stop_then(wm_request *r, wm_request_step *step)
{
    WM_TRY(wm_queue_cancel(r->http->queue, &r->job, &r->error));
    return wm_request_watch(r, WM_WATCH_STOP, WM_STOP_WITHIN_S, step);
}

static wm_status cancel(wm_request *r)
{
    return stop_then(r, wm_send_job);
}

wm_status wm_route_cancel(wm_request *r)
{
    return with_job(r, cancel);
}

static wm_status remove_job(wm_request *r)
{
    WM_TRY(wm_store_remove(r->http->store, &r->job.row, &r->error));
    return wm_reply_no_content(r);
}

static wm_status remove_stopped(wm_request *r)
{
    return wm_request_defer(r, r->http->light, remove_job);
}

static wm_status cancel_and_remove(wm_request *r)
{
    return stop_then(r, remove_stopped);
}

wm_status wm_route_delete(wm_request *r)
{
    return with_job(r, cancel_and_remove);
}

typedef struct {
    wm_buffer body;
    int room;
    char last_id[WM_ID_BYTES];
    bool more;
} job_page;

static void add_to_page(void *context, const wm_row *row)
{
    job_page *p = context;
    p->more = p->room-- == 0;
    if (p->more)
        return;
    wm_document_page_item(&p->body);
    wm_document_job(&p->body, &row->info, NULL, 0, "");
    wm_text_copy(p->last_id, sizeof p->last_id, row->info.id);
}

/* Sets `*owner` as wm_filter wants it. The refusal is the same whether or not the name has a token or jobs. */
static wm_status choose_owner(wm_request *r, const char **owner)
{
    const char *asked = r->options.owner.given ? r->options.owner.text : r->caller.owner;
    *owner = strcmp(asked, WM_EVERY_OWNER) == 0 ? NULL : strcmp(asked, WM_NO_OWNER) == 0 ? "" : asked;
    if (r->caller.is_admin || (*owner && strcmp(*owner, r->caller.owner) == 0))
        return WM_OK;
    return wm_fail(&r->error, WM_FORBIDDEN, "owner", "only an administrator (--admin) may list the jobs of others");
}

/* The cursor is the id of the last job on the page before, so jobs that come and go shift no page. */
static wm_status list_jobs(wm_request *r)
{
    const wm_options *options = &r->options;
    job_page p = {.body = wm_reply_buffer(r), .room = (int)WM_MIN(options->limit.integer, WM_LARGEST_PAGE)};
    wm_filter filter = {.status = options->status.given ? options->status.choice : -1,
                        .problem = options->problem.given ? options->problem.text : NULL,
                        .before = options->cursor.given ? options->cursor.text : NULL,
                        .limit = p.room + 1,
                        .label = options->label.given ? options->label.text : NULL,
                        .key = options->key.given ? options->key.text : NULL};
    WM_TRY(choose_owner(r, &filter.owner));
    if (filter.before && wm_store_number(filter.before) == 0)
        return wm_fail(&r->error, WM_INVALID_INPUT, "cursor", "must be the member next of an earlier page");
    if (filter.problem && !wm_problem_find(filter.problem))
        return wm_fail(&r->error, WM_INVALID_INPUT, "problem", "there is no problem %.60s; /v1/problems lists them",
                       filter.problem);

    wm_document_page_start(&p.body, "jobs");
    if (wm_queue_list(r->http->queue, filter, add_to_page, &p, &r->error) != WM_OK) {
        wm_buffer_free(&p.body);
        return r->error.status;
    }
    wm_document_page_end(&p.body, p.more ? p.last_id : NULL);
    return wm_reply_json(r, &p.body);
}

wm_status wm_route_list(wm_request *r)
{
    return wm_request_defer(r, r->http->lookups, list_jobs);
}
