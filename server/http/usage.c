/* GET /v1/usage: each owner's jobs, added up. That reads all their rows, so it has a thread of its own, and can hold
 * only one of the store's connections however many clients ask. */
#include "server/http/routes.h"

#include <string.h>

/* The owner's entry in a buffer of wm_usage that is in order of name. It is inserted, with zeros, if there is none.
 * NULL if memory ran out. */
static wm_usage *entry_for(wm_buffer *usages, const char *owner)
{
    const size_t count = usages->size / sizeof(wm_usage);
    if (!wm_buffer_reserve(usages, sizeof(wm_usage)))
        return NULL;
    wm_usage *entry = (wm_usage *)usages->data, *end = entry + count;
    while (entry < end && strcmp(entry->owner, owner) < 0)
        entry++;
    if (entry == end || strcmp(entry->owner, owner) != 0) {
        memmove(entry + 1, entry, (size_t)(end - entry) * sizeof *entry);
        *entry = (wm_usage){0};
        wm_text_copy(entry->owner, sizeof entry->owner, owner);
        usages->size += sizeof *entry;
    }
    return entry;
}

static void add_running_time(void *usages, const wm_row *row)
{
    wm_usage *entry = entry_for(usages, row->info.owner);
    if (entry)
        entry->run_s += row->info.run_s;
}

static wm_status add_up(wm_request *r, wm_buffer *usages)
{
    const char *owner = r->caller.is_admin ? NULL : r->caller.owner;
    const wm_filter running = {.status = WM_JOB_RUNNING, .limit = -1, .owner = owner};
    WM_TRY(wm_store_usage(r->http->store, owner, usages, &r->error));
    WM_TRY(wm_queue_list(r->http->queue, running, add_running_time, usages, &r->error));
    return entry_for(usages, r->caller.owner) ? WM_OK : wm_fail_memory(&r->error);
}

static wm_status send_usage(wm_request *r)
{
    const wm_interrupt interrupt = wm_request_interrupt(r);
    wm_buffer usages = {0}, body = wm_reply_buffer(r);
    const wm_status status = interrupt.is_set(interrupt.context) ? WM_CANCELLED : add_up(r, &usages);
    if (status == WM_OK)
        wm_document_usage(&body, (const wm_usage *)usages.data, usages.size / sizeof(wm_usage));
    wm_buffer_free(&usages);
    WM_TRY(status);
    return wm_reply_json(r, &body);
}

wm_status wm_route_usage(wm_request *r)
{
    return wm_request_defer(r, r->http->usage, send_usage);
}
