/* Cancelling or deleting all the caller's jobs that have a label. All are told to stop first, the newest first, so that
 * none starts meanwhile, and none fails for want of an earlier one. Then the request waits for each in turn. */
#include "server/http/routes.h"

typedef struct {
    wm_buffer ids;
    bool even_ended;
} gathering;

static void gather(void *context, const wm_row *row)
{
    gathering *g = context;
    if (g->even_ended || !wm_job_ended(row->info.status))
        wm_buffer_append(&g->ids, row->info.id, WM_ID_BYTES);
}

static wm_status find_jobs(wm_request *r)
{
    gathering g = {wm_reply_buffer(r), r->labelled.removes};
    const wm_filter filter = {.status = -1, .limit = -1, .owner = r->caller.owner, .label = r->options.label.text};
    if (wm_store_list(r->http->store, filter, gather, &g, &r->error) != WM_OK) {
        wm_buffer_free(&g.ids);
        return r->error.status;
    }
    r->labelled.count = g.ids.size / WM_ID_BYTES;
    if (g.ids.size == 0 && !g.ids.failed)
        return WM_OK;
    r->labelled.ids = wm_arena_adopt(&r->arena, &g.ids, &r->error);
    return r->labelled.ids ? WM_OK : WM_UNAVAILABLE;
}

/* Makes it the request's job. `*found` is false if it has gone meanwhile. The row's texts are not kept. */
static wm_status take_job(wm_request *r, size_t index, bool *found)
{
    wm_job_ref_release(&r->job);
    wm_arena arena = {0};
    const char *id = r->labelled.ids[index];
    const wm_status status = wm_queue_find(r->http->queue, id, &r->job)
                                 ? WM_OK
                                 : wm_queue_look_up(r->http->queue, id, &r->job, &arena, &r->error);
    wm_arena_free(&arena);
    *found = status == WM_OK;
    return status == WM_NOT_FOUND ? WM_OK : status;
}

static wm_status finish_each(wm_request *r);

static wm_status go_on(wm_request *r)
{
    return wm_request_work(r, SIZE_MAX, finish_each);
}

static wm_status finish_each(wm_request *r)
{
    const wm_interrupt interrupt = wm_request_interrupt(r);
    for (bool found = false; r->labelled.done < r->labelled.count; r->labelled.done++) {
        if (interrupt.is_set(interrupt.context))
            return WM_CANCELLED;
        WM_TRY(take_job(r, r->labelled.done, &found));
        if (found && !wm_job_ended(r->job.row.info.status))
            return wm_request_watch(r, WM_WATCH_STOP, WM_STOP_WITHIN_S, go_on);
        if (found && r->labelled.removes)
            WM_TRY(wm_store_remove(r->http->store, &r->job.row, &r->error));
    }
    wm_buffer body = {0};
    wm_document_count(&body, r->labelled.count);
    return wm_reply_json(r, &body);
}

static wm_status stop_all(wm_request *r)
{
    WM_TRY(find_jobs(r));
    for (size_t i = 0; i < r->labelled.count; i++) {
        bool found = false;
        WM_TRY(take_job(r, i, &found));
        if (found)
            WM_TRY(wm_queue_cancel(r->http->queue, &r->job, &r->error));
    }
    return finish_each(r);
}

wm_status wm_route_cancel_labelled(wm_request *r)
{
    return wm_request_work(r, SIZE_MAX, stop_all);
}

wm_status wm_route_delete_labelled(wm_request *r)
{
    r->labelled.removes = true;
    return wm_request_work(r, SIZE_MAX, stop_all);
}
