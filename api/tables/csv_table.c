#include "api/tables/csv_table.h"

#include "api/tables/csv_decimal.h"
#include "api/tables/header_name.h"
#include "api/tables/table_builder.h"
#include "compute/core/common.h"

#include <stdio.h>
#include <string.h>

/* Whether the first column is the row numbers that pandas and R add. Those of a filtered frame have gaps. They may
 * serve as labels, but for stops and vehicles, whose names people will read, a column of text after them is better. */
static bool begins_with_row_numbers(const wm_table_reader *reader, const wm_csv_layout *layout)
{
    if (*layout->headers.items[0])
        return false;
    return wm_csv_column_is_row_numbers(layout->rows, layout->count, layout->margin) ||
           (wm_fields_with(reader->field->columns, WM_CLOCK_TIMES) && layout->width > 1 &&
            !wm_csv_column_is_text(layout->rows, layout->count, layout->margin) &&
            wm_csv_column_is_text(layout->rows, layout->count, layout->margin + 1));
}

/* The column that can name the rows: the first, or the second after row numbers. */
static size_t find_label_column(const wm_table_reader *reader, const wm_csv_layout *layout)
{
    const bool numbered = begins_with_row_numbers(reader, layout);
    if (numbered >= layout->width)
        return WM_NO_COLUMN;
    const char *header = layout->headers.items[numbered];
    return !*header || wm_header_is_index(wm_span_of(header)) ||
                   wm_csv_column_is_text(layout->rows, layout->count, layout->margin + numbered)
               ? numbered
               : WM_NO_COLUMN;
}

wm_column_match wm_csv_match_columns(const wm_table_reader *reader, const wm_csv_layout *layout)
{
    return wm_columns_match(reader, layout->headers, find_label_column(reader, layout));
}

typedef struct {
    const wm_table_reader *reader;
    wm_csv_layout *layout;
    wm_table_builder builder;
    size_t *declared;               /* for each of the table's columns, which declared one it is, or WM_NO_COLUMN */
    size_t least_cells, most_cells; /* in a row */
    wm_text_cell label;             /* the last row's first cell that is not empty */
} table;

/* Sets how many cells a row may have. A missing or extra cell shifts the later ones into the wrong columns, so rows are
 * held to the header's width. A row may still leave out text at its end, and may have extra separators if the last
 * column is one that is read, since a shift would show there. */
static void limit_cells(table *t)
{
    const wm_csv_layout *layout = t->layout;
    const size_t edge = layout->margin + layout->width;
    t->least_cells = WM_MIN(layout->data.pattern.numbered, edge);
    t->most_cells =
        t->declared[layout->width - 1] == WM_NO_COLUMN ? WM_MAX(edge, wm_csv_fewest_cells(layout)) : SIZE_MAX;
}

static wm_status read_row(table *t, wm_error *err)
{
    wm_csv_layout *layout = t->layout;
    wm_csv_scanner *s = &layout->data;
    wm_text_cell cells[WM_MAX_COLUMNS];
    for (size_t i = 0; t->reader->field->columns[i].name; i++)
        cells[i] = (wm_text_cell){.text = {""}};
    size_t filled = 0, refused = 0;
    for (wm_text_cell cell; wm_csv_next_cell(s, &cell);) {
        const size_t column = s->column - 1 - layout->margin;
        WM_TRY(wm_csv_check_cell(t->reader, layout, &cell, err));
        t->label = filled == 0 ? cell : t->label;
        filled = cell.kind == WM_CELL_EMPTY ? filled : s->column;
        if (column < layout->width && t->declared[column] != WM_NO_COLUMN)
            cells[t->declared[column]] = cell;
        else if (column < layout->width)
            wm_unused_columns_add(&t->builder.unused, column, &cell);
    }
    if (filled > layout->margin + layout->width)
        return wm_csv_refuse_width(t->reader, layout, filled, err);
    if (s->column < t->least_cells || s->column > t->most_cells)
        return wm_csv_refuse_width(t->reader, layout, s->column, err);
    const wm_status status = wm_table_builder_add(&t->builder, cells, s->line, &refused, err);
    if (status == WM_INVALID_INPUT)
        wm_table_hint_at_decimal(layout->data.decimal.mark, &cells[refused], err);
    return status;
}

static wm_status read_rows(table *t, wm_error *err)
{
    size_t last_line = 0;
    for (bool more = true; more;) {
        last_line = t->layout->data.line;
        WM_TRY(read_row(t, err));
        WM_TRY(wm_csv_layout_next_row(t->reader, t->layout, false, &more, err));
    }
    WM_TRY(wm_csv_check_last_label(t->reader, t->builder.rows, last_line, t->label.text, err));
    return wm_csv_layout_close(t->reader, t->layout, err);
}

/* A problem that takes times converts units, and looks for them in the report's headers. So a row of units below the
 * header is added to those, as in "Service (h)". */
static wm_status report_units(const wm_table_reader *reader, const wm_csv_layout *layout, const wm_column_match *match,
                              wm_error *err)
{
    const wm_field *columns = reader->field->columns;
    if (!layout->units || !wm_fields_with(columns, WM_CLOCK_TIMES))
        return WM_OK;
    wm_understood *report = reader->reading->understood;
    for (size_t i = 0; i < report->column_count; i++) {
        const size_t found = match->found[wm_fields_find(columns, report->columns[i].ours) - columns];
        const wm_span unit = wm_csv_cell_at(layout->units, layout->margin + found).text;
        if (!wm_header_is_unit(unit))
            continue;
        char header[200];
        snprintf(header, sizeof header, strchr("([", unit.data[0]) ? "%.100s %.*s" : "%.100s (%.*s)",
                 report->columns[i].theirs, WM_QUOTE(unit));
        wm_text_clean(header);
        if (!(report->columns[i].theirs = wm_arena_text(reader->arena, wm_span_of(header), err)))
            return WM_UNAVAILABLE;
    }
    return WM_OK;
}

wm_status wm_csv_read_table(const wm_table_reader *reader, wm_csv_layout *layout, const wm_column_match *match,
                            wm_error *err)
{
    WM_TRY(wm_columns_accept(reader, layout->headers, match, err));
    WM_TRY(report_units(reader, layout, match, err));
    table t = {reader, layout};
    WM_TRY(wm_table_builder_open(&t.builder, reader, layout->headers, match, err));
    t.builder.is_file = true;
    t.builder.margin = layout->margin;
    bool *is_number, below_thousand = true;
    WM_TRY_ALLOC(reader->arena, t.declared, layout->width, err);
    WM_TRY_ALLOC(reader->arena, is_number, layout->width, err);
    for (size_t i = 0; i < layout->width; i++) {
        t.declared[i] = WM_NO_COLUMN;
        is_number[i] = false;
    }
    for (size_t i = 0; reader->field->columns[i].name; i++) {
        const wm_field *column = &reader->field->columns[i];
        if (match->found[i] == WM_NO_COLUMN)
            continue;
        t.declared[match->found[i]] = i;
        const bool has_numbers = column->kind != WM_TEXT || (column->flags & WM_OR_NUMBER);
        is_number[match->found[i]] = has_numbers;
        below_thousand &= !has_numbers || (column->max.kind && column->max.value < 1000);
    }
    limit_cells(&t);
    WM_TRY(wm_csv_choose_decimal(reader, layout, is_number, below_thousand, err));
    return wm_table_builder_close(&t.builder, read_rows(&t, err), err);
}
