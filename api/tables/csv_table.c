#include "api/tables/csv_table.h"

#include "api/tables/csv_decimal.h"
#include "api/tables/header_name.h"
#include "api/tables/table_builder.h"
#include "compute/core/common.h"

/* The first column, if it holds labels; but the numbers that pandas and R put before a table's own columns are none. */
static size_t find_label_column(const wm_csv_frame *frame)
{
    const bool numbered = !*frame->headers.items[0] && wm_csv_column_counts(frame->rows, frame->count, frame->margin);
    if (numbered >= frame->width)
        return WM_NO_COLUMN;
    const char *header = frame->headers.items[numbered];
    return !*header || wm_header_is_index(wm_span_of(header)) ||
                   wm_csv_column_is_text(frame->rows, frame->count, frame->margin + numbered)
               ? numbered
               : WM_NO_COLUMN;
}

wm_column_match wm_csv_match_columns(const wm_reader *reader, const wm_csv_frame *frame)
{
    return wm_columns_match(reader, frame->headers, find_label_column(frame));
}

typedef struct {
    const wm_reader *reader;
    wm_csv_frame *frame;
    wm_table_builder builder;
    size_t *declared;               /* for each of the frame's columns, which declared one it is, or WM_NO_COLUMN */
    size_t least_cells, most_cells; /* in a row */
    wm_cell name;                   /* of the last row */
} table;

/* A cell too few or too many moves those after it into other columns. A row may still leave out notes at its end, and
 * have separators to spare where a move would have shown. */
static void limit_cells(table *t)
{
    const wm_csv_frame *frame = t->frame;
    const size_t edge = frame->margin + frame->width;
    size_t fewest = SIZE_MAX;
    t->least_cells = WM_MIN(frame->data.pattern.numbered, edge);
    for (size_t i = 0; i < frame->count; i++)
        fewest = WM_MIN(fewest, frame->rows[i].cells);
    t->most_cells = t->declared[frame->width - 1] == WM_NO_COLUMN ? WM_MAX(edge, fewest) : SIZE_MAX;
}

static wm_status read_row(table *t, wm_error *err)
{
    wm_csv_frame *frame = t->frame;
    wm_csv_scanner *s = &frame->data;
    wm_cell cells[WM_MAX_COLUMNS];
    for (size_t i = 0; t->reader->field->columns[i].name; i++)
        cells[i] = (wm_cell){.text = {""}};
    size_t filled = 0, refused = 0;
    for (wm_cell cell; wm_csv_next_cell(s, &cell);) {
        const size_t column = s->column - 1 - frame->margin;
        WM_TRY(wm_csv_check_stray(t->reader, frame, &cell, err));
        filled = cell.kind == WM_CELL_EMPTY ? filled : s->column;
        if (column < frame->width && t->declared[column] != WM_NO_COLUMN)
            cells[t->declared[column]] = cell;
        t->name = column == 0 ? cell : t->name;
    }
    if (filled > frame->margin + frame->width)
        return wm_csv_refuse_width(t->reader, frame, filled, err);
    if (s->column < t->least_cells || s->column > t->most_cells)
        return wm_csv_refuse_width(t->reader, frame, s->column, err);
    const wm_status status = wm_table_builder_add(&t->builder, cells, s->line, &refused, err);
    if (status == WM_INVALID_INPUT)
        wm_csv_hint_at_decimal(frame, &cells[refused], err);
    return status;
}

static wm_status read_rows(table *t, wm_error *err)
{
    size_t last_line = 0;
    for (bool more = true; more;) {
        last_line = t->frame->data.line;
        WM_TRY(read_row(t, err));
        WM_TRY(wm_csv_frame_next_row(t->reader, t->frame, false, &more, err));
    }
    if (t->builder.rows > 2 && wm_csv_is_summary(t->name.text))
        return wm_reader_refuse(t->reader, err,
                                "is ambiguous: row %zu is labelled \"%.*s\"; remove it, or rename it if it is data",
                                last_line, WM_QUOTE(t->name.text));
    return wm_csv_frame_close(t->reader, t->frame, err);
}

wm_status wm_csv_read_table(const wm_reader *reader, wm_csv_frame *frame, const wm_column_match *match, wm_error *err)
{
    WM_TRY(wm_columns_settle(reader, frame->headers, match, err));
    table t = {reader, frame, wm_table_builder_open(reader, frame->headers, match)};
    t.builder.is_file = true;
    t.builder.margin = frame->margin;
    bool *is_number, below_thousand = true;
    WM_TRY_ALLOC(reader->arena, t.declared, frame->width, err);
    WM_TRY_ALLOC(reader->arena, is_number, frame->width, err);
    for (size_t i = 0; i < frame->width; i++) {
        t.declared[i] = WM_NO_COLUMN;
        is_number[i] = false;
    }
    for (size_t i = 0; reader->field->columns[i].name; i++) {
        const wm_field *column = &reader->field->columns[i];
        if (match->found[i] == WM_NO_COLUMN)
            continue;
        t.declared[match->found[i]] = i;
        is_number[match->found[i]] = column->kind != WM_TEXT;
        below_thousand &= column->kind == WM_TEXT || (column->max.kind && column->max.value < 1000);
    }
    limit_cells(&t);
    WM_TRY(wm_csv_choose_decimal(reader, frame, is_number, below_thousand, err));
    return wm_table_builder_close(&t.builder, read_rows(&t, err), err);
}
