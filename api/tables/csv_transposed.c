#include "api/tables/csv_transposed.h"

#include "api/tables/csv_decimal.h"
#include "api/tables/other_columns.h"

#include <ctype.h>
#include <stdio.h>

/* A row's name is its first cell. BMG's software may split a well's name in two, as in "A,1,Sample X1". */
static void add_name(wm_text_list *names, const wm_csv_row *row, size_t label_columns)
{
    const wm_span first = row->first.text, second = row->second.text;
    char well[8];
    wm_text_cell name = row->leading_empty < label_columns ? row->first : (wm_text_cell){.text = {""}};
    if (row->leading_empty + 1 < label_columns && first.size == 1 && isalpha((unsigned char)first.data[0]) &&
        row->second.kind == WM_CELL_NUMBER && second.size <= 2) {
        snprintf(well, sizeof well, "%c%.*s", first.data[0], (int)second.size, second.data);
        name.text = wm_span_of(well);
    }
    wm_text_list_add(names, &name);
}

static wm_status take_names(const wm_csv_block *block, wm_other_columns *table, wm_error *err)
{
    const wm_table_reader *reader = table->reader;
    if (block->rows >= WM_WIDEST_TABLE)
        return wm_table_refuse(reader, err, "has more than %d curves", WM_WIDEST_TABLE - 1);
    size_t *lines;
    WM_TRY_ALLOC(reader->arena, lines, block->rows + 1, err);
    wm_text_list names = wm_text_list_open(reader->arena);
    const wm_text_cell time = wm_csv_cell_at(&block->header, block->column);
    wm_text_list_add(&names, &time);
    lines[0] = block->header.start.line;
    wm_csv_scanner s = block->data;
    for (size_t i = 1; i <= block->rows; i++, wm_csv_next_row(&s)) {
        const wm_csv_row row = wm_csv_summarise_row(&s);
        add_name(&names, &row, block->column + 1);
        lines[i] = row.start.line;
    }
    table->lines = lines;
    WM_TRY(wm_text_list_close(&names, &table->headers, reader->arena, err));
    return wm_poll_status(reader->poller, 0, err);
}

/* Reads the row that the layout is at into one column of the table. */
static wm_status read_row(wm_csv_layout *layout, size_t first, wm_other_columns *table, size_t index, wm_error *err)
{
    wm_csv_scanner *s = &layout->data;
    const size_t edge = layout->margin + layout->width;
    for (wm_text_cell cell; wm_csv_next_cell(s, &cell);) {
        WM_TRY(wm_csv_check_cell(table->reader, layout, &cell, err));
        if (s->column > edge && cell.kind != WM_CELL_EMPTY)
            return wm_table_refuse(table->reader, err,
                                   "row %zu has \"%.*s\" in column %zu, beyond the last time in row %zu", s->line,
                                   WM_QUOTE(cell.text), s->column, layout->width_line);
        if (s->column > first && s->column <= edge)
            WM_TRY(wm_other_columns_add(table, index, &cell, s->column, err));
    }
    WM_TRY(wm_poll_status(table->reader->poller, 0, err));
    return s->column < edge ? wm_csv_refuse_width(table->reader, layout, s->column, err) : WM_OK;
}

static wm_status read_rows(const wm_csv_block *block, wm_csv_layout *layout, wm_other_columns *table, size_t times,
                           wm_error *err)
{
    const wm_table_reader *reader = table->reader;
    const size_t first = block->column + 1;
    bool *is_number;
    WM_TRY_ALLOC(reader->arena, is_number, layout->width, err);
    for (size_t i = 0; i < layout->width; i++)
        is_number[i] = layout->margin + i >= first;
    layout->data = block->header.start;
    layout->data.end = block->data.end;
    layout->data.pattern = block->data.pattern;
    WM_TRY(wm_csv_choose_decimal(reader, layout, is_number, false, err));
    table->decimal = layout->data.decimal.mark;
    WM_TRY(wm_other_columns_open(table, false, err));
    bool more = true;
    for (size_t i = 0; i < table->headers.count; i++) {
        WM_TRY(read_row(layout, first, table, i, err));
        WM_TRY(wm_csv_layout_next_row(reader, layout, false, &more, err));
    }
    size_t *lines;
    WM_TRY_ALLOC(reader->arena, lines, times, err);
    for (size_t i = 0; i < times; i++)
        lines[i] = layout->width_line;
    reader->reading->lines = lines;
    return wm_csv_layout_close(reader, layout, err);
}

wm_status wm_csv_read_transposed(const wm_table_reader *reader, const wm_csv_block *block, wm_csv_layout *layout,
                                 wm_error *err)
{
    wm_other_columns table = {reader, .is_file = true, .has_one_series = true};
    WM_TRY(take_names(block, &table, err));
    WM_TRY(wm_table_set_aside(
        reader, err, "the labels up to column %zu; row %zu has the times, and each row below it is read as a column",
        block->column + 1, layout->width_line));
    const size_t times = layout->margin + layout->width - block->column - 1;
    return wm_other_columns_close(&table, times, read_rows(block, layout, &table, times, err), err);
}
