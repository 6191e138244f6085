/* Payloads to and from memory. A large one is written once, from the arrays themselves, and read into a mapping. */
#include "server/store/backend.h"
#include "server/store/hash.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static void hash_bytes(void *state, const void *bytes, size_t size)
{
    XXH3_128bits_update(state, bytes, size);
}

static bool is_preset(const wm_field *field, const wm_value *value)
{
    const wm_value preset = wm_field_preset(field);
    if (value->kind != preset.kind)
        return false;
    switch (value->kind) {
    case WM_INTEGER:
        return value->integer == preset.integer;
    case WM_BOOLEAN:
        return value->boolean == preset.boolean;
    case WM_TEXT:
        return strcmp(value->text, preset.text) == 0;
    default:
        return value->real == preset.real;
    }
}

/* Whether a value was given makes no difference to the job. Those at their defaults are left out, so that a key still
 * finds its job after a release has added a field. */
wm_fingerprint wm_store_fingerprint(const wm_problem *problem, const wm_record *input)
{
    wm_record plain = {0};
    for (size_t i = 0; i < input->count; i++) {
        const struct wm_entry *entry = &input->entries[i];
        if (!is_preset(wm_fields_find(problem->inputs, entry->name), &entry->value)) {
            plain.entries[plain.count] = *entry;
            plain.entries[plain.count++].value.given = false;
        }
    }
    XXH3_state_t state = {0};
    XXH3_128bits_reset(&state);
    hash_bytes(&state, problem->name, strlen(problem->name) + 1);
    wm_record_write(&plain, hash_bytes, &state);
    const XXH128_hash_t hash = XXH3_128bits_digest(&state);
    return (wm_fingerprint){hash.low64, hash.high64};
}

static void copy_bytes(void *context, const void *bytes, size_t size)
{
    char **to = context;
    *to = mempcpy(*to, bytes, size);
}

wm_status wm_store_stage(wm_store *store, wm_staging staging, wm_payload *payload, char **blob, wm_error *err)
{
    const size_t bytes = wm_record_bytes(staging.record);
    *payload = (wm_payload){.bytes = bytes, .filed = bytes > WM_LARGEST_BLOB_BYTES};
    *blob = NULL;
    if (payload->filed)
        return store->ops->write_file(store, &staging, payload, err);
    char *end = *blob = malloc(bytes);
    if (!end)
        return wm_fail_memory(err);
    wm_record_write(staging.record, copy_bytes, &end);
    return WM_OK;
}

wm_status wm_store_sync(wm_store *store, const char *id, wm_phase phase, wm_error *err)
{
    return store->ops->sync ? store->ops->sync(store, id, phase, err) : WM_OK;
}

void wm_store_discard(wm_store *store, const char *id, wm_phase phase, wm_payload payload)
{
    store->ops->discard(store, id, phase, payload);
}

wm_status wm_payload_damaged(wm_error *err)
{
    return wm_fail(err, WM_INTERNAL, NULL, "the job's stored data is missing or damaged; submit it again");
}

wm_status wm_payload_missing(wm_store *store, const char *id, wm_error *err)
{
    wm_arena arena = {0};
    const wm_status status = wm_store_find(store, id, &(wm_row){0}, &arena, err);
    wm_arena_free(&arena);
    return status == WM_OK ? wm_payload_damaged(err) : status;
}

wm_status wm_store_load(wm_store *store, const wm_row *row, const char *blob, wm_loaded *loaded, wm_error *err)
{
    wm_span bytes = {blob, row->payload.bytes};
    loaded->payload = row->payload;
    if (row->payload.filed) {
        wm_text_copy(loaded->id, sizeof loaded->id, row->info.id);
        WM_TRY(store->ops->open_file(store, row, loaded, err));
        bytes = loaded->mapping;
    } else if (!blob) {
        WM_TRY(store->ops->read_blob(store, row, &loaded->arena, &bytes, err));
    } else {
        bytes.data = wm_arena_text(&loaded->arena, bytes, err);
    }
    return bytes.data ? wm_record_read(&loaded->record, bytes, &loaded->arena, err) : WM_UNAVAILABLE;
}

wm_status wm_store_fetch(wm_store *store, wm_loaded *loaded, const wm_array *array, wm_error *err)
{
    return loaded->payload.filed && store->ops->fetch ? store->ops->fetch(store, loaded, array, err) : WM_OK;
}

wm_status wm_store_fetch_table(wm_store *store, wm_loaded *loaded, const wm_table *table, wm_error *err)
{
    for (size_t i = 0; i < table->width; i++)
        if (!wm_column_is_text(&table->columns[i]))
            WM_TRY(wm_store_fetch(store, loaded, &table->columns[i].numbers, err));
    return WM_OK;
}

/* An array that a column shares is no larger than its table, so it is fetched in its own right. */
wm_status wm_store_fetch_up_to(wm_store *store, wm_loaded *loaded, size_t most_cells, wm_error *err)
{
    for (size_t i = 0; i < loaded->record.count; i++) {
        const wm_value *value = &loaded->record.entries[i].value;
        if (value->kind == WM_ARRAY && wm_array_count(&value->array) <= most_cells)
            WM_TRY(wm_store_fetch(store, loaded, &value->array, err));
        if (value->kind != WM_TABLE || wm_table_cells(&value->table) > most_cells)
            continue;
        for (const wm_column *column = value->table.columns; column < value->table.columns + value->table.width;
             column++)
            if (!wm_column_is_text(column) && !wm_record_find_shared(&loaded->record, column))
                WM_TRY(wm_store_fetch(store, loaded, &column->numbers, err));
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
