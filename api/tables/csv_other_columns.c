#include "api/tables/csv_other_columns.h"

#include "api/tables/csv_decimal.h"
#include "api/tables/other_columns.h"
#include "compute/core/common.h"

#include <math.h>

typedef struct {
    wm_csv_layout *layout;
    wm_other_columns table;
    size_t *runs;                   /* for each column, how many plain ones begin there */
    double *numbers;                /* room for one row */
    size_t least_cells, most_cells; /* in a row */
    wm_buffer lines;
    wm_span label; /* of the last row */
} reading;

/* Labels are text or whole numbers. A column with fractions is more likely data whose header was left out. */
static bool may_start_with_labels(const wm_csv_layout *layout)
{
    for (size_t i = 0; i < layout->count; i++) {
        const wm_text_cell cell = wm_csv_cell_at(&layout->rows[i], layout->margin);
        if (cell.kind == WM_CELL_NUMBER && cell.value != floor(cell.value))
            return false;
    }
    return true;
}

/* A row of measurements may leave out this many cells at its end, if their columns hold notes. */
enum { MOST_NOTES = 8 };

static bool is_note_header(const char *header)
{
    return !*header || wm_header_is_note(wm_span_of(header));
}

/* The limits on a row's cells are those of a table of declared columns, for the reasons in csv_table.c. */
static wm_status prepare(reading *r, wm_error *err)
{
    const wm_table_reader *reader = r->table.reader;
    wm_csv_layout *layout = r->layout;
    const size_t width = layout->width, edge = layout->margin + width;
    bool *is_number, *is_text;
    WM_TRY_ALLOC(reader->arena, is_number, width, err);
    WM_TRY_ALLOC(reader->arena, r->runs, width + 1, err);
    WM_TRY_ALLOC(reader->arena, r->numbers, width, err);
    WM_TRY(wm_csv_find_text_columns(layout->rows, layout->count, layout->margin, width, &is_text, reader->arena, err));
    r->runs[width] = 0;
    const bool is_measured = r->table.times.reader;
    r->least_cells = is_measured ? edge - WM_MIN(edge, MOST_NOTES) : WM_MIN(layout->data.pattern.numbered, edge);
    for (size_t i = width; i-- > 0;) {
        const wm_field *column = &r->table.columns[i].field;
        r->runs[i] = wm_other_column_is_plain(&r->table.columns[i]) ? r->runs[i + 1] + 1 : 0;
        is_number[i] = column->name && (column->kind != WM_TEXT || !is_text[i]);
        const bool is_note =
            is_measured && !r->table.columns[i].declared && (is_text[i] || is_note_header(layout->headers.items[i]));
        if (column->name && column->kind != WM_TEXT && !is_note)
            r->least_cells = WM_MAX(r->least_cells, layout->margin + i + 1);
    }
    r->most_cells = r->runs[width - 1] && r->least_cells == edge ? SIZE_MAX : WM_MAX(edge, wm_csv_fewest_cells(layout));
    WM_TRY(wm_csv_choose_decimal(reader, layout, is_number, false, err));
    r->table.decimal = layout->data.decimal.mark;
    return WM_OK;
}

/* The fast path, through a run of plain numbers. Returns how many it took. */
static size_t take_run(reading *r)
{
    wm_csv_scanner *s = &r->layout->data;
    const size_t first = s->column - r->layout->margin;
    if (first >= r->layout->width || r->runs[first] == 0)
        return 0;
    const size_t count = wm_csv_take_numbers(s, r->numbers, r->runs[first]);
    for (size_t i = 0; i < count; i++)
        wm_other_column_add_number(&r->table.columns[first + i], r->numbers[i]);
    return count;
}

static wm_status read_row(reading *r, wm_error *err)
{
    const wm_table_reader *reader = r->table.reader;
    const wm_csv_layout *layout = r->layout;
    wm_csv_scanner *s = &r->layout->data;
    size_t filled = 0;
    for (wm_text_cell cell;;) {
        filled = take_run(r) ? s->column : filled;
        if (!s->in_row || !wm_csv_next_cell(s, &cell))
            break;
        const size_t column = s->column - 1 - layout->margin;
        WM_TRY(wm_csv_check_cell(reader, layout, &cell, err));
        filled = cell.kind == WM_CELL_EMPTY ? filled : s->column;
        r->label = column == 0 ? cell.text : r->label;
        if (column < layout->width)
            WM_TRY(wm_other_columns_add(&r->table, column, &cell, s->line, err));
    }
    if (filled > layout->margin + layout->width)
        return wm_csv_refuse_width(reader, layout, filled, err);
    if (s->column < r->least_cells || s->column > r->most_cells)
        return wm_csv_refuse_width(reader, layout, s->column, err);
    for (size_t column = s->column - layout->margin; column < layout->width; column++)
        WM_TRY(wm_other_columns_add(&r->table, column, &(wm_text_cell){.text = {""}}, s->line, err));
    return WM_OK;
}

static wm_status read_rows(reading *r, size_t *rows, wm_error *err)
{
    const wm_table_reader *reader = r->table.reader;
    WM_TRY(wm_other_columns_open(&r->table, may_start_with_labels(r->layout), err));
    if (r->layout->units)
        r->table.times.below = wm_csv_cell_at(r->layout->units, r->layout->margin + r->table.times.index).text;
    WM_TRY(prepare(r, err));
    size_t line = 0;
    for (bool more = true; more; ++*rows) {
        line = r->layout->data.line;
        wm_buffer_append(&r->lines, &line, sizeof line);
        WM_TRY(read_row(r, err));
        WM_TRY(wm_csv_layout_next_row(reader, r->layout, false, &more, err));
    }
    WM_TRY(wm_poll_status(reader->poller, 0, err));
    WM_TRY(wm_csv_check_last_label(reader, *rows, line, r->label, err));
    WM_TRY(wm_csv_layout_close(reader, r->layout, err));
    reader->reading->lines = wm_arena_adopt(reader->arena, &r->lines, err);
    return reader->reading->lines ? WM_OK : WM_UNAVAILABLE;
}

wm_status wm_csv_read_other_columns(const wm_table_reader *reader, wm_csv_layout *layout, wm_error *err)
{
    reading r = {
        layout,
        {reader, layout->headers, .is_file = true, .margin = layout->margin, .has_one_series = layout->has_one_series},
        .lines.meter = reader->arena->meter,
        .label = {""}};
    size_t rows = 0;
    const wm_status status = read_rows(&r, &rows, err);
    wm_buffer_free(&r.lines);
    return wm_other_columns_close(&r.table, rows, status, err);
}
