#include "api/tables/json_rows.h"

#include "api/tables/header_name.h"
#include "api/tables/table_builder.h"
#include "compute/core/words.h"

#include <math.h>

enum { LONGEST_LONE_VALUE = 100 }; /* in bytes; each row gets a copy */

typedef struct {
    size_t row;
    uint32_t column;
    bool is_string;
    wm_span text; /* empty for null */
} gathered_cell;

wm_json_rows wm_json_rows_open(const wm_table_reader *reader, const char *row)
{
    const wm_buffer empty = {.meter = reader->arena->meter};
    return (wm_json_rows){.reader = reader, .row = row, .names = empty, .cells = empty};
}

/* Where the name is in `sorted`, or would be put. Shorter names come first. */
static size_t rank_of(const wm_json_rows *records, wm_span name)
{
    const wm_span *names = (const wm_span *)records->names.data;
    size_t low = 0, high = records->names.size / sizeof *names;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        const wm_span other = names[records->sorted[middle]];
        if (other.size != name.size ? other.size < name.size : memcmp(other.data, name.data, name.size) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Rows nearly always list their members in one order, so the column after the last one found is tried first. */
wm_status wm_json_rows_column(wm_json_rows *records, wm_span name, size_t *column, wm_error *err)
{
    const wm_span *names = (const wm_span *)records->names.data;
    const size_t count = records->names.size / sizeof *names;
    records->last_column = *column = records->last_column + 1 < count ? records->last_column + 1 : 0;
    if (count > 0 && wm_span_equals(names[*column], name))
        return WM_OK;
    const size_t rank = rank_of(records, name);
    const bool is_known = rank < count && wm_span_equals(names[records->sorted[rank]], name);
    records->last_column = *column = is_known ? records->sorted[rank] : count;
    if (is_known)
        return WM_OK;
    if (count == WM_JSON_ROWS_MAX_COLUMNS)
        return wm_table_refuse(records->reader, err, "is a table with more than %d columns", WM_JSON_ROWS_MAX_COLUMNS);
    memmove(&records->sorted[rank + 1], &records->sorted[rank], (count - rank) * sizeof *records->sorted);
    records->sorted[rank] = (uint16_t)count;
    wm_buffer_append(&records->names, &name, sizeof name);
    return records->names.failed ? wm_fail_memory(err) : WM_OK;
}

wm_status wm_json_rows_take(wm_json_rows *records, wm_json *json, size_t row, size_t column, wm_error *err)
{
    gathered_cell cell = {row, (uint32_t)column, wm_json_peek(json) == '"', {""}};
    WM_TRY(cell.is_string ? wm_json_string(json, &cell.text, err) : wm_json_skip(json, &cell.text, err));
    if (!cell.is_string &&
        (wm_span_is(cell.text, "null") || wm_span_is(cell.text, "{}") || wm_span_is(cell.text, "NaN")))
        cell.text.size = 0;
    wm_buffer_append(&records->cells, &cell, sizeof cell);
    return records->cells.failed ? wm_fail_memory(err) : WM_OK;
}

wm_status wm_json_rows_take_object(wm_json_rows *records, wm_json *json, size_t row, wm_error *err)
{
    for (size_t count = 0;;) {
        wm_span name;
        size_t column = 0;
        WM_TRY(wm_json_member(json, &count, &name, err));
        if (!name.data)
            return WM_OK;
        WM_TRY(wm_json_rows_column(records, name, &column, err));
        WM_TRY(wm_json_rows_take(records, json, row, column, err));
    }
}

static wm_text_cell cell_of(const gathered_cell *cell)
{
    return wm_text_cell_of(cell->text, false, (wm_decimal){'.'});
}

/* The first column, if it is an index or holds text. */
static size_t find_label_column(const wm_json_rows *records, wm_texts headers)
{
    const gathered_cell *first = (const gathered_cell *)records->cells.data;
    if (records->cells.size == 0 || first->column != 0)
        return WM_NO_COLUMN;
    return (first->is_string && cell_of(first).kind == WM_CELL_WORD) || wm_header_is_index(wm_span_of(headers.items[0]))
               ? 0
               : WM_NO_COLUMN;
}

/* Puts the cells of the used columns into `places`, which has `width` for each row. One extra row at its end holds the
 * lone values that serve every row. */
static wm_status place_cells(const wm_json_rows *records, const wm_table_builder *builder, size_t width,
                             const gathered_cell **places, wm_error *err)
{
    const gathered_cell *cells = (const gathered_cell *)records->cells.data;
    for (const gathered_cell *cell = cells; cell < cells + records->cells.size / sizeof *cells; cell++) {
        WM_TRY(wm_poll_status(records->reader->poller, 1, err));
        for (size_t i = 0; i < width; i++) {
            if (builder->match.found[i] != cell->column)
                continue;
            const gathered_cell **place = &places[(cell->row == WM_EVERY_ROW ? records->rows : cell->row) * width + i];
            if (*place)
                return wm_table_refuse(records->reader, err, "has the member \"%.60s\" twice in one object",
                                       builder->headers.items[cell->column]);
            if (cell->row == WM_EVERY_ROW && records->rows > 1 && cell->text.size > LONGEST_LONE_VALUE)
                return wm_table_refuse(
                    records->reader, err,
                    "the column \"%.60s\" is one value of more than %d bytes; give a list with a value for each row",
                    builder->headers.items[cell->column], LONGEST_LONE_VALUE);
            *place = cell;
        }
    }
    return WM_OK;
}

static wm_status add_rows(const wm_json_rows *records, wm_table_builder *builder, wm_error *err)
{
    size_t width = 0, refused = 0;
    while (records->reader->field->columns[width].name)
        width++;
    const gathered_cell **places =
        wm_arena_zeros(records->reader->arena, records->rows + 1, width * sizeof(void *), err);
    if (!places)
        return WM_UNAVAILABLE;
    WM_TRY(place_cells(records, builder, width, places, err));
    wm_text_cell lone[WM_MAX_COLUMNS];
    for (size_t i = 0; i < width; i++) {
        const gathered_cell *cell = places[records->rows * width + i];
        lone[i] = cell ? cell_of(cell) : (wm_text_cell){.value = NAN, .text = {""}};
    }
    for (size_t row = 0; row < records->rows; row++) {
        wm_text_cell cells[WM_MAX_COLUMNS];
        for (size_t i = 0; i < width; i++)
            cells[i] = places[row * width + i] ? cell_of(places[row * width + i]) : lone[i];
        WM_TRY(wm_poll_status(records->reader->poller, 4 * width, err));
        WM_TRY(wm_table_builder_add(builder, cells, row + 1, &refused, err));
    }
    return WM_OK;
}

static wm_status keep_table(const wm_json_rows *records, wm_error *err)
{
    const wm_table_reader *reader = records->reader;
    if (records->rows == 0 || records->names.size == 0)
        return wm_table_refuse(reader, err, "is a table with no rows");
    wm_text_list names = wm_text_list_open(reader->arena);
    for (size_t i = 0; i < records->names.size / sizeof(wm_span); i++)
        wm_text_list_add(&names, &(wm_text_cell){.text = ((const wm_span *)records->names.data)[i]});
    wm_texts headers;
    WM_TRY(wm_text_list_close(&names, &headers, reader->arena, err));
    const wm_column_match match = wm_columns_match(reader, headers, find_label_column(records, headers));
    WM_TRY(wm_columns_accept(reader, headers, &match, err));
    wm_table_builder builder = wm_table_builder_open(reader, headers, &match);
    builder.row = records->row;
    return wm_table_builder_close(&builder, add_rows(records, &builder, err), err);
}

wm_status wm_json_rows_close(wm_json_rows *records, wm_status status, wm_error *err)
{
    if (status == WM_OK)
        status = keep_table(records, err);
    wm_buffer_free(&records->names);
    wm_buffer_free(&records->cells);
    return status;
}
