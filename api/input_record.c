/* A request as it is stored. The entries are `body`, `content_type` if it had one, `gzipped`, and then each parameter
 * of the query under its name after a question mark. The job options that say how to read tables are among those. */
#include "api/input.h"
#include "api/options.h"

#include <stdio.h>
#include <string.h>

static wm_value bytes_value(wm_span bytes)
{
    return wm_array_value((wm_array){WM_UINT8, 1, {bytes.size}, (void *)bytes.data});
}

static wm_span bytes_of(const wm_value *value)
{
    return (wm_span){value->array.data, value->array.shape[0]};
}

wm_status wm_input_to_record(wm_query query, wm_input_body body, wm_record *record, wm_arena *arena, wm_error *err)
{
    *record = (wm_record){0};
    WM_TRY(wm_record_add(record, "body", bytes_value(body.bytes), arena, err));
    WM_TRY(wm_record_add(record, "gzipped", wm_boolean(body.gzipped), arena, err));
    if (body.content_type)
        WM_TRY(wm_record_add(record, "content_type", bytes_value(wm_span_of(body.content_type)), arena, err));
    for (const wm_parameter *item = query.items; item < query.items + query.count; item++) {
        const size_t size = strlen(item->name) + 2;
        char *name;
        WM_TRY_ALLOC(arena, name, size, err);
        snprintf(name, size, "?%s", item->name);
        WM_TRY(wm_record_add(record, name, bytes_value(item->value), arena, err));
    }
    return WM_OK;
}

wm_status wm_input_from_record(const wm_record *record, wm_query *query, wm_input_body *body, wm_arena *arena,
                               wm_error *err)
{
    wm_parameter *items;
    WM_TRY_ALLOC(arena, items, record->count, err);
    *query = (wm_query){items};
    for (const struct wm_entry *entry = record->entries; entry < record->entries + record->count; entry++)
        if (*entry->name == '?')
            items[query->count++] = (wm_parameter){entry->name + 1, bytes_of(&entry->value)};
    const wm_value *type = wm_record_find(record, "content_type");
    *body = (wm_input_body){.bytes = bytes_of(wm_record_find(record, "body")),
                            .gzipped = wm_record_find(record, "gzipped")->boolean,
                            .most_bytes = SIZE_MAX / 2};
    if (type && !(body->content_type = wm_arena_text(arena, bytes_of(type), err)))
        return WM_UNAVAILABLE;
    return wm_options_read_for_tables(*query, body, arena, err);
}
