#include "api/tables/json_rows.h"

#include "api/tables/header_name.h"
#include "api/tables/other_columns.h"
#include "compute/core/words.h"

#include <math.h>

enum { LONGEST_LONE_VALUE = 100 }; /* in bytes; each row gets a copy */
enum { MOST_COLUMNS = 1000 };      /* where the field declares all those that it uses */
/* A lone value stands for many cells, but a short request must not take much memory. */
enum { FREE_CELLS = 40000, CELLS_PER_VALUE = 20 };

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
    const int most = records->reader->field->flags & WM_OTHER_COLUMNS ? WM_WIDEST_TABLE : MOST_COLUMNS;
    if (count == (size_t)most)
        return wm_table_refuse(records->reader, err, "is a table with more than %d columns", most);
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

static wm_status check_placing(const wm_json_rows *records, const gathered_cell *cell, const char *header,
                               bool is_taken, wm_error *err)
{
    if (is_taken)
        return wm_table_refuse(records->reader, err, "has the member \"%.60s\" twice in one object", header);
    if (cell->row == WM_EVERY_ROW && records->rows > 1 && cell->text.size > LONGEST_LONE_VALUE)
        return wm_table_refuse(
            records->reader, err,
            "the column \"%.60s\" is one value of more than %d bytes; give a list with a value for each row", header,
            LONGEST_LONE_VALUE);
    return WM_OK;
}

/* Puts the cells of the used columns into `places`, which has `width` for each row. One extra row at its end holds the
 * lone values that serve every row. */
static wm_status place_cells(const wm_json_rows *records, wm_table_builder *builder, size_t width,
                             const gathered_cell **places, wm_error *err)
{
    const gathered_cell *cells = (const gathered_cell *)records->cells.data;
    for (const gathered_cell *cell = cells; cell < cells + records->cells.size / sizeof *cells; cell++) {
        WM_TRY(wm_poll_status(records->reader->poller, 1, err));
        if (wm_unused_columns_wants(&builder->unused, cell->column)) {
            const wm_text_cell unused = cell_of(cell);
            wm_unused_columns_add(&builder->unused, cell->column, &unused);
        }
        for (size_t i = 0; i < width; i++) {
            if (builder->match.found[i] != cell->column)
                continue;
            const gathered_cell **place = &places[(cell->row == WM_EVERY_ROW ? records->rows : cell->row) * width + i];
            WM_TRY(check_placing(records, cell, builder->headers.items[cell->column], *place != NULL, err));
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

/* Adds the cell to the column until that has `rows`. */
static wm_status fill_column(wm_other_columns *table, size_t index, const wm_text_cell *cell, size_t rows,
                             wm_error *err)
{
    for (const wm_other_column *column = &table->columns[index]; column->field.name && column->rows < rows;) {
        WM_TRY(wm_poll_status(table->reader->poller, 4, err));
        WM_TRY(wm_other_columns_add(table, index, cell, column->rows + 1, err));
    }
    return WM_OK;
}

/* Each column's cells were gathered in the order of their rows. */
static wm_status add_other_columns(const wm_json_rows *records, wm_other_columns *table, wm_error *err)
{
    const gathered_cell *cells = (const gathered_cell *)records->cells.data;
    const size_t count = records->cells.size / sizeof *cells, all = records->rows * table->headers.count;
    const wm_text_cell missing = {.text = {""}};
    if (all > FREE_CELLS + CELLS_PER_VALUE * count)
        return wm_table_refuse(records->reader, err, "has %zu cells but only %zu values; give a value for each cell",
                               all, count);
    WM_TRY(wm_other_columns_open(table, true, err));
    for (const gathered_cell *cell = cells; cell < cells + count; cell++) {
        const bool is_lone = cell->row == WM_EVERY_ROW;
        const size_t index = cell->column, row = is_lone ? 0 : cell->row;
        if (!table->columns[index].field.name)
            continue;
        const wm_text_cell value = cell_of(cell);
        WM_TRY(check_placing(records, cell, table->headers.items[index], table->columns[index].rows > row, err));
        WM_TRY(fill_column(table, index, &missing, row, err));
        WM_TRY(fill_column(table, index, &value, is_lone ? records->rows : row + 1, err));
    }
    for (size_t i = 0; i < table->headers.count; i++)
        WM_TRY(fill_column(table, i, &missing, records->rows, err));
    return WM_OK;
}

static wm_status keep_table(const wm_json_rows *records, wm_error *err)
{
    const wm_table_reader *reader = records->reader;
    if (records->rows == 0 || records->names.size == 0)
        return wm_table_refuse(reader, err, "is a table with no rows");
    wm_text_list names = wm_text_list_open(reader->arena);
    const bool has_others = reader->field->flags & WM_OTHER_COLUMNS;
    for (size_t i = 0; i < records->names.size / sizeof(wm_span); i++) {
        const wm_span name = ((const wm_span *)records->names.data)[i];
        wm_text_list_add(&names, &(wm_text_cell){.text = has_others ? wm_span_trim(name) : name});
    }
    wm_texts headers;
    WM_TRY(wm_text_list_close(&names, &headers, reader->arena, err));
    if (has_others) {
        wm_other_columns table = {reader, headers};
        return wm_other_columns_close(&table, records->rows, add_other_columns(records, &table, err), err);
    }
    const wm_column_match match = wm_columns_match(reader, headers, find_label_column(records, headers));
    WM_TRY(wm_columns_accept(reader, headers, &match, err));
    wm_table_builder builder;
    WM_TRY(wm_table_builder_open(&builder, reader, headers, &match, err));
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
