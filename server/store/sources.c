#include "server/store/sources.h"

#include "server/store/backend.h"

#include <string.h>

wm_status wm_source_pin(wm_store *store, const char *job_id, const char *owner, const wm_href *href, wm_error *err)
{
    bool found = false;
    if (href->is_result ? wm_store_number(href->source) != 0 : wm_is_digest(href->source))
        WM_TRY(store->ops->pin(store, job_id, owner, href, &found, err));
    return found ? WM_OK : (href->is_result ? wm_store_no_job : wm_data_not_found)(href->source, err);
}

/* If this fails, the pins go as those of a server that died do. */
void wm_sources_unpin(wm_store *store, const char *job_id)
{
    (void)store->ops->unpin(store, job_id, &(wm_error){0});
}

wm_status wm_sources_sync(wm_store *store, const char *job_id, wm_error *err)
{
    return store->ops->sync_sources ? store->ops->sync_sources(store, job_id, err) : WM_OK;
}

static void take_job(void *context, const wm_row *row)
{
    wm_source *source = context;
    source->status = row->info.status;
    source->blob = row->payload;
    wm_text_copy(source->problem, sizeof source->problem, row->info.problem);
}

wm_status wm_source_find(wm_store *store, const char *owner, const wm_href *href, wm_source *source, wm_error *err)
{
    *source = (wm_source){*href, WM_JOB_SUCCEEDED};
    if (href->is_result) {
        WM_TRY(store->ops->find(store, href->source, true, take_job, source, err));
        return *source->problem ? WM_OK : wm_store_no_job(href->source, err);
    }
    wm_datum datum;
    WM_TRY(wm_data_find_as(store, (wm_data_filter){owner, href->source, .even_expired = true}, &datum, err));
    source->blob = datum.blob;
    return WM_OK;
}

/* The file is one large array after its heading. */
static wm_status open_data(wm_store *store, const wm_source *source, wm_loaded *loaded, wm_error *err)
{
    loaded->job_id = "";
    loaded->blob = source->blob;
    WM_TRY(store->ops->open_file(store, loaded, err));
    WM_TRY_ALLOC(&loaded->arena, loaded->arrays, 1, err);
    *loaded->arrays =
        (wm_large_array){WM_DATA_HEADING_BYTES, source->blob.bytes - WM_DATA_HEADING_BYTES, source->blob.hash};
    loaded->array_count = 1;
    return WM_OK;
}

static wm_status open_result(wm_store *store, const wm_source *source, wm_loaded *loaded, wm_error *err)
{
    wm_row row = {wm_store_number(source->href.source), .info.status = WM_JOB_SUCCEEDED, .payload = source->blob};
    wm_text_copy(row.info.id, sizeof row.info.id, source->href.source);
    const wm_status status = wm_store_load(store, &row, NULL, loaded, err);
    loaded->job_id = "";
    return status;
}

/* A source is pinned, so one that is not found is damaged. */
static wm_status as_damage(wm_status status)
{
    return status == WM_NOT_FOUND ? WM_INTERNAL : status;
}

static wm_status fetch_target(wm_store *store, const wm_source *source, wm_loaded *loaded, wm_target *target,
                              wm_error *err)
{
    *target = (wm_target){0};
    if (!source->href.is_result) {
        target->file = wm_span_from(loaded->mapping, WM_DATA_HEADING_BYTES);
        return as_damage(wm_store_fetch(store, loaded, &(wm_array){.data = (void *)target->file.data}, err));
    }
    WM_TRY(wm_href_find_output(&source->href, &loaded->record, &target->output, err));
    const wm_value *value = &target->output->value;
    return as_damage(value->kind == WM_TABLE ? wm_store_fetch_table(store, loaded, &value->table, err)
                                             : wm_store_fetch(store, loaded, &value->array, err));
}

static wm_status load(wm_store *store, const wm_source *source, const _Atomic int *stop, wm_target *target,
                      wm_arena *arena, wm_error *err)
{
    wm_fetched *entry = wm_fetched_hold(&store->fetched, &source->blob, !wm_store_maps_files(store), arena, err);
    if (!entry)
        return WM_UNAVAILABLE;
    wm_loaded *loaded = wm_fetched_lock(entry);
    wm_status status = WM_OK;
    if (loaded->blob.bytes == 0)
        status = as_damage((source->href.is_result ? open_result : open_data)(store, source, loaded, err));
    if (status != WM_OK) {
        wm_loaded_release(loaded);
        *loaded = (wm_loaded){0};
    } else {
        loaded->stop = stop;
        loaded->arena.meter = arena->meter;
        status = fetch_target(store, source, loaded, target, err);
        loaded->arena.meter = NULL;
    }
    wm_fetched_unlock(entry);
    return status;
}

/* Data that is uploaded again gets another file, and the old one may go while it is being read. */
wm_status wm_source_load(wm_store *store, const char *owner, const wm_source *source, const _Atomic int *stop,
                         wm_target *target, wm_arena *arena, wm_error *err)
{
    for (wm_source tried = *source, now;; tried = now) {
        const wm_status status = load(store, &tried, stop, target, arena, err);
        if (status != WM_INTERNAL)
            return status;
        WM_TRY(wm_source_find(store, owner, &source->href, &now, err));
        if (strcmp(now.blob.file, tried.blob.file) == 0)
            return wm_fail(err, status, NULL, "%s is missing or damaged; %s again", wm_href_path_of(&now.href).text,
                           now.href.is_result ? "run that job" : "delete it, and upload it");
    }
}

bool wm_store_maps_files(const wm_store *store)
{
    return !store->ops->fetch;
}

void wm_store_trim_fetched(wm_store *store, double most_bytes)
{
    wm_fetched_trim(&store->fetched, most_bytes);
}

wm_status wm_store_take_due(wm_store *store, double overdue_s, wm_due *due, wm_error *err)
{
    *due = (wm_due){0};
    return store->ops->take_due(store, overdue_s, due, err);
}

wm_status wm_store_settle_due(wm_store *store, const wm_due *due, wm_error *err)
{
    return store->ops->settle_due(store, due->number, err);
}
