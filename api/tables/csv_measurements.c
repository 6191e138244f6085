#include "api/tables/csv_measurements.h"

#include "api/tables/csv_block.h"
#include "api/tables/csv_other_columns.h"
#include "api/tables/csv_transposed.h"
#include "compute/core/common.h"

/* BMG's software may put the wells' names in the row above that of the time, which then has the samples' names. */
static bool has_wells_above(const wm_csv_block *block)
{
    const wm_csv_row *above = &block->last_title;
    return !block->is_transposed && above->filled == block->header.filled && !block->header.start.empty_line &&
           wm_span_is(above->first.text, "Well") && above->leading_empty <= block->column;
}

static wm_status take_headers(const wm_table_reader *reader, const wm_csv_block *block, wm_csv_layout *layout,
                              wm_error *err)
{
    const size_t edge = layout->margin + layout->width;
    WM_TRY(wm_csv_row_texts(block->header.start, 0, layout->margin, edge, &layout->headers, reader->arena, err));
    if (!has_wells_above(block))
        return WM_OK;
    wm_texts wells;
    WM_TRY(wm_csv_row_texts(block->last_title.start, 0, layout->margin, edge, &wells, reader->arena, err));
    for (size_t i = block->column + 1 - layout->margin; i < layout->width; i++)
        ((const char **)layout->headers.items)[i] = wells.items[i];
    return WM_OK;
}

static wm_status make_layout(const wm_table_reader *reader, const wm_csv_block *block, wm_csv_layout *layout,
                             wm_error *err)
{
    const wm_csv_row *header = &block->header;
    const size_t room = WM_MIN(block->rows, WM_CSV_SAMPLE_ROWS),
                 edge = WM_MAX(header->filled, WM_MIN(block->filled, header->cells));
    wm_csv_row *rows;
    WM_TRY_ALLOC(reader->arena, rows, room, err);
    *layout = (wm_csv_layout){rows,
                              .has_all_rows = room == block->rows,
                              .margin = block->margin,
                              .width = edge - block->margin,
                              .width_line = header->start.line,
                              .units = block->units.cells ? &block->units : NULL,
                              .data = block->data};
    wm_csv_scanner s = block->data;
    do
        rows[layout->count++] = wm_csv_summarise_row(&s);
    while (layout->count < room && wm_csv_next_row(&s));
    return wm_poll_status(reader->poller, 0, err);
}

static wm_status report_surroundings(const wm_table_reader *reader, const wm_csv_block *block, wm_error *err)
{
    const size_t line = block->header.start.line;
    if (block->first_title.cells && !(has_wells_above(block) && block->first_title.start.line == line - 1))
        WM_TRY(wm_csv_report_titles(reader, &block->first_title, block->last_title.start.line - has_wells_above(block),
                                    err));
    if (has_wells_above(block))
        WM_TRY(wm_table_set_aside(reader, err, "rows %zu and %zu, the header", block->last_title.start.line, line));
    else if (!block->is_transposed)
        WM_TRY(wm_table_set_aside(reader, err, "row %zu, the header", line));
    if (block->units.cells)
        WM_TRY(
            wm_table_set_aside(reader, err, "row %zu, units or other text below the header", block->units.start.line));
    if (block->unread_line)
        WM_TRY(wm_table_set_aside(reader, err, "rows with only a time, from row %zu", block->unread_line));
    if (block->footer.cells)
        WM_TRY(wm_table_set_aside(reader, err, "row %zu, \"%.*s\", and all that follows", block->footer.start.line,
                                  WM_QUOTE(wm_csv_row_text(&block->footer))));
    return WM_OK;
}

wm_status wm_csv_read_measurements(const wm_table_reader *reader, wm_span text, wm_error *err)
{
    wm_csv_block block;
    WM_TRY(wm_csv_find_block(reader, text, &block, err));
    /* R writes no header above the rows' labels, which the reader of plain tables knows. */
    const bool has_short_header = !block.first_title.cells && block.filled == block.header.cells + 1;
    if (block.rows == 0 || (has_short_header && !block.is_transposed && block.header.first.quoted))
        return WM_OK;
    wm_csv_layout layout;
    WM_TRY(make_layout(reader, &block, &layout, err));
    WM_TRY(report_surroundings(reader, &block, err));
    if (block.is_transposed)
        return wm_csv_read_transposed(reader, &block, &layout, err);
    WM_TRY(take_headers(reader, &block, &layout, err));
    layout.has_one_series = has_wells_above(&block);
    return wm_csv_read_other_columns(reader, &layout, err);
}
