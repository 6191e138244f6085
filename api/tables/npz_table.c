#include "api/tables/npz_table.h"

#include "api/formats/npy.h"
#include "api/formats/npz.h"
#include "api/tables/other_columns.h"
#include "compute/core/listing.h"

static wm_status read_column(const wm_table_reader *reader, wm_npz_member member, wm_column *column, wm_error *err)
{
    char *name = wm_arena_text(reader->arena, member.name, err);
    if (!name)
        return WM_UNAVAILABLE;
    wm_text_clean(name);
    wm_reading vector = {0};
    const wm_status status =
        wm_npy_read(member.npy, &(wm_field){reader->field->name}, reader->poller, reader->arena, &vector, err);
    if (status == WM_INVALID_INPUT || status == WM_MALFORMED)
        wm_error_append(err, " (the column %.60s)", name);
    WM_TRY(status);
    *column = (wm_column){name, vector.value.array};
    if (column->numbers.rank != 1)
        return wm_table_refuse(reader, err, "the column %.60s must be a 1-D array, not %s", name,
                               wm_array_shape_phrase(&column->numbers).text);
    return WM_OK;
}

static wm_status read_columns(const wm_table_reader *reader, wm_npz *npz, size_t *room, wm_buffer *columns,
                              wm_error *err)
{
    wm_table table = {0};
    for (;; table.width++) {
        wm_npz_member member;
        wm_column column;
        WM_TRY(wm_npz_next(npz, &member, room, reader->poller, reader->arena, err));
        if (!member.name.data)
            return wm_other_columns_take(reader, &table, err);
        WM_TRY(read_column(reader, member, &column, err));
        if (table.width > 0 && column.numbers.shape[0] != table.rows)
            return wm_table_refuse(reader, err, "the column %.60s has %zu values, but %.60s has %zu", column.name,
                                   column.numbers.shape[0], table.columns->name, table.rows);
        wm_buffer_append(columns, &column, sizeof column);
        if (columns->failed)
            return wm_fail_memory(err);
        table.columns = (const wm_column *)columns->data;
        table.rows = column.numbers.shape[0];
    }
}

wm_status wm_npz_table_read(const wm_table_reader *reader, wm_span file, size_t *room, wm_error *err)
{
    wm_npz npz;
    WM_TRY(wm_npz_open(&npz, file, reader->field->name, err));
    wm_buffer columns = {.meter = reader->arena->meter};
    const wm_status status = read_columns(reader, &npz, room, &columns, err);
    wm_buffer_free(&columns);
    return status;
}
