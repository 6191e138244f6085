/* Blobs to and from memory. A file is written once, from the arrays themselves, and read into a mapping. Nothing that
 * was read is handed on before it has matched its hash. */
#include "server/store/backend.h"
#include "server/store/hash.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static void copy_bytes(void *context, const void *bytes, size_t size)
{
    char **to = context;
    *to = mempcpy(*to, bytes, size);
}

wm_status wm_store_write(wm_store *store, wm_blob_source source, wm_blob *blob, char **contents, wm_error *err)
{
    *blob = (wm_blob){.bytes = wm_record_bytes(source.record)};
    *contents = NULL;
    if (blob->bytes > WM_LARGEST_SMALL_BLOB_BYTES)
        return store->ops->write_file(store, &source, wm_file_write, blob, err);
    char *end = *contents = malloc(blob->bytes);
    if (!end)
        return wm_fail_memory(err);
    wm_record_write(source.record, copy_bytes, &end);
    blob->hash = XXH3_64bits(*contents, blob->bytes);
    return WM_OK;
}

wm_status wm_store_sync(wm_store *store, const wm_blob *blob, wm_error *err)
{
    return wm_blob_is_file(blob) && store->ops->sync ? store->ops->sync(store, blob->file, err) : WM_OK;
}

void wm_store_discard(wm_store *store, const wm_blob *blob)
{
    if (wm_blob_is_file(blob))
        store->ops->discard(store, blob->file);
}

wm_status wm_blob_missing(wm_store *store, const char *job_id, wm_error *err)
{
    wm_arena arena = {0};
    const wm_status status = wm_store_find(store, job_id, &(wm_row){0}, &arena, err);
    wm_arena_free(&arena);
    return status == WM_OK ? wm_blob_damaged(err) : status;
}

wm_status wm_store_load(wm_store *store, const wm_row *row, const char *contents, wm_loaded *loaded, wm_error *err)
{
    loaded->job_id = row->info.id;
    loaded->blob = row->payload;
    if (wm_blob_is_file(&row->payload)) {
        WM_TRY(store->ops->open_file(store, loaded, err));
        return wm_file_parse(loaded, err);
    }
    wm_span bytes = {contents, row->payload.bytes};
    if (contents)
        bytes.data = wm_arena_text(&loaded->arena, bytes, err);
    else
        WM_TRY(store->ops->read_contents(store, row, &loaded->arena, &bytes, err));
    if (!bytes.data)
        return WM_UNAVAILABLE;
    if (XXH3_64bits(bytes.data, bytes.size) != row->payload.hash)
        return wm_blob_damaged(err);
    return wm_record_read(&loaded->record, bytes, &loaded->arena, err);
}

/* A mapped file's array is hashed once, and then remembered until another takes its slot. */
static wm_status check_mapped(wm_store *store, const wm_loaded *loaded, const wm_large_array *array, wm_error *err)
{
    const uint64_t identity =
        XXH3_64bits_withSeed(loaded->blob.file, strlen(loaded->blob.file), array->hash + array->start);
    _Atomic uint64_t *slot = &store->checked_arrays[identity % WM_REMEMBERED_ARRAYS];
    if (*slot != identity)
        WM_TRY(wm_file_check_array(loaded, array, err));
    *slot = identity;
    return WM_OK;
}

wm_status wm_store_fetch(wm_store *store, wm_loaded *loaded, const wm_array *array, wm_error *err)
{
    for (size_t i = 0; i < loaded->array_count; i++) {
        wm_large_array *large = &loaded->arrays[i];
        if (large->fetched || loaded->mapping.data + large->start != array->data)
            continue;
        loaded->fetched_bytes += large->bytes;
        if (loaded->most_bytes && loaded->fetched_bytes > loaded->most_bytes)
            return wm_fail(err, WM_TOO_LARGE, NULL, "the job's data is larger than %zu bytes", loaded->most_bytes);
        if (store->ops->fetch) {
            WM_TRY(store->ops->fetch(store, loaded, large, err));
            WM_TRY(wm_file_check_array(loaded, large, err));
        } else {
            WM_TRY(check_mapped(store, loaded, large, err));
        }
        large->fetched = true;
    }
    return WM_OK;
}

wm_status wm_store_fetch_table(wm_store *store, wm_loaded *loaded, const wm_table *table, wm_error *err)
{
    for (size_t i = 0; i < table->width; i++)
        if (!wm_column_is_text(&table->columns[i]))
            WM_TRY(wm_store_fetch(store, loaded, &table->columns[i].numbers, err));
    return WM_OK;
}

wm_status wm_store_fetch_up_to(wm_store *store, wm_loaded *loaded, size_t most_cells, wm_error *err)
{
    for (size_t i = 0; i < loaded->record.count; i++) {
        const wm_value *value = &loaded->record.entries[i].value;
        if (value->kind == WM_ARRAY && wm_array_count(&value->array) <= most_cells)
            WM_TRY(wm_store_fetch(store, loaded, &value->array, err));
        if (value->kind == WM_TABLE && wm_table_cells(&value->table) <= most_cells)
            WM_TRY(wm_store_fetch_table(store, loaded, &value->table, err));
    }
    return WM_OK;
}

void wm_loaded_release(wm_loaded *loaded)
{
    if (loaded->mapping.data)
        munmap((void *)loaded->mapping.data, loaded->mapping.size);
    loaded->mapping = (wm_span){0};
    wm_arena_free(&loaded->arena);
}
