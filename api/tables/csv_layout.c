#include "api/tables/csv_layout.h"

#include "api/tables/columns.h"
#include "api/tables/csv_heading.h"
#include "api/tables/header_name.h"
#include "compute/core/common.h"
#include "compute/core/words.h"

#include <string.h>

static void find_margin_and_width(const wm_csv_heading *heading, bool is_matrix, wm_csv_layout *layout)
{
    const wm_csv_row *header = heading->header;
    size_t edge = 0;
    layout->margin = header ? header->leading_empty : layout->rows[0].leading_empty;
    for (const wm_csv_row *row = layout->rows; row < layout->rows + layout->count; row++) {
        layout->margin = WM_MIN(layout->margin, row->leading_empty);
        layout->width_line = row->filled > edge ? row->start.line : layout->width_line;
        edge = WM_MAX(edge, row->filled);
    }
    /* A triangular distance chart leaves out its diagonal, so it is one column wider than its longest row. */
    if (is_matrix && layout->has_all_rows && layout->rows[0].first.kind == WM_CELL_WORD &&
        wm_csv_row_width(layout->rows) == 1 && layout->count > 1 && layout->rows[1].first.kind == WM_CELL_WORD &&
        wm_csv_row_width(layout->rows + 1) == 2 && edge - layout->margin == layout->count)
        edge++;
    if (header) { /* a last column may have data and no name */
        edge = WM_MAX(header->filled + heading->header_is_short, WM_MIN(edge, header->cells));
        layout->width_line = header->start.line;
    }
    layout->width = WM_MAX(edge, layout->margin + 1) - layout->margin;
}

static bool has_index(wm_texts headers, wm_poller *poller)
{
    for (size_t i = 0; i < headers.count && !wm_poll(poller, WM_HEADER_WORK); i++)
        if (wm_header_is_index(wm_span_of(headers.items[i])))
            return true;
    return false;
}

/* Splits a comment into headers, if it has a word for each column or for each but the first (`is_short`). Otherwise
 * `headers` is left empty. */
static wm_status split_comment(const wm_table_reader *reader, wm_span comment, char separator, size_t width,
                               wm_texts *headers, bool *is_short, wm_error *err)
{
    wm_csv_scanner start = wm_csv_scan(comment, separator, reader->poller);
    start.in_row = true;
    size_t filled = 0, words = 0, numbers = 0;
    bool blank_corner = false;
    wm_csv_scanner s = start;
    for (wm_text_cell cell; wm_csv_next_cell(&s, &cell);) {
        filled = cell.kind == WM_CELL_EMPTY ? filled : s.column;
        blank_corner |= s.column == 1 && cell.kind == WM_CELL_EMPTY;
        words += cell.kind == WM_CELL_WORD;
        numbers += cell.kind == WM_CELL_NUMBER;
    }
    *headers = (wm_texts){0};
    *is_short = filled + 1 == width;
    if (words == 0 || numbers > 0 || (filled != width && !*is_short))
        return WM_OK;
    WM_TRY(wm_csv_row_texts(start, *is_short, 0, filled, headers, reader->arena, err));
    if (blank_corner && !*is_short) /* the # was itself the first column's name */
        ((const char **)headers->items)[0] = "#";
    return WM_OK;
}

/* numpy.savetxt writes its header as a comment, with whatever separator its caller typed. Any comment that names the
 * field's columns is taken as the header. So is the last comment above the data, if it has a word for each column and
 * those names would change how the file is read. */
static wm_status take_comment_header(const wm_table_reader *reader, wm_span comment, bool is_last,
                                     wm_csv_layout *layout, bool *declared, wm_error *err)
{
    const char separators[] = {layout->data.separator, ',', ' ', ';', '\t'};
    const bool has_columns = reader->field->columns;
    for (size_t i = 0; i < WM_COUNT(separators); i++) {
        wm_texts headers;
        bool is_short = false;
        WM_TRY(split_comment(reader, comment, separators[i], layout->width, &headers, &is_short, err));
        if (headers.count == 0)
            continue;
        const bool names = has_columns && !(reader->field->flags & WM_OTHER_COLUMNS) &&
                           wm_columns_are_named(reader, headers) &&
                           wm_columns_match(reader, headers, WM_NO_COLUMN).complete &&
                           (!is_short || wm_csv_column_is_row_numbers(layout->rows, layout->count, layout->margin) ||
                            wm_csv_column_is_text(layout->rows, layout->count, layout->margin));
        const bool typed_as_list = separators[i] != ' ' || i == 0;
        const bool matters =
            has_columns ? typed_as_list : layout->width > 1 && has_index(headers, reader->poller) && typed_as_list;
        if (names || (is_last && !*declared && !is_short && matters)) {
            layout->headers = headers;
            *declared = names;
            return WM_OK;
        }
    }
    return WM_OK;
}

static wm_status find_comment_header(const wm_table_reader *reader, wm_span text, wm_csv_layout *layout, wm_error *err)
{
    enum { MOST_COMMENTS = 8 };
    const char *start = wm_skip_mark(text).data, *end = layout->data.at;
    bool declared = false;
    size_t line = layout->data.line;
    for (size_t tried = 0; end > start && tried < MOST_COMMENTS && !declared;) {
        end -= end[-1] == '\n';
        end -= end > start && end[-1] == '\r';
        const char *at = end;
        while (at > start && at[-1] != '\n' && at[-1] != '\r')
            at--;
        wm_span comment = wm_span_trim((wm_span){at, (size_t)(end - at)});
        WM_TRY(wm_poll_status(reader->poller, (size_t)(end - at) + 1, err));
        end = at;
        line -= line > 1;
        if (!wm_span_starts(comment, "#"))
            continue;
        while (wm_span_starts(comment, "#"))
            comment = wm_span_from(comment, 1);
        const char *const *before = layout->headers.items;
        WM_TRY(take_comment_header(reader, comment, tried++ == 0, layout, &declared, err));
        layout->width_line = layout->headers.items != before ? line : layout->width_line;
    }
    layout->header_is_comment = layout->headers.count > 0;
    return WM_OK;
}

wm_status wm_csv_report_titles(const wm_table_reader *reader, const wm_csv_row *first, size_t last_line, wm_error *err)
{
    const wm_span title = wm_csv_row_text(first);
    if (last_line == first->start.line)
        return wm_table_set_aside(reader, err, "row %zu, a title: \"%.*s\"", last_line, WM_QUOTE(title));
    return wm_table_set_aside(reader, err, "rows %zu to %zu, titles that begin \"%.*s\"", first->start.line, last_line,
                              WM_QUOTE(title));
}

static wm_status report_heading(const wm_table_reader *reader, const wm_csv_sample *sample,
                                const wm_csv_heading *heading, const wm_csv_layout *layout, wm_error *err)
{
    if (heading->titles > 0)
        WM_TRY(wm_csv_report_titles(reader, sample->rows, sample->rows[heading->titles - 1].start.line, err));
    if (layout->headers.count)
        WM_TRY(wm_table_set_aside(reader, err, "row %zu, the header", layout->width_line));
    if (layout->units)
        WM_TRY(wm_table_set_aside(reader, err, "row %zu, units", layout->units->start.line));
    return WM_OK;
}

/* A separator at the end of each line is a common habit, but it is also all that is left of a column with no values. */
static wm_status report_empty_columns(const wm_table_reader *reader, const wm_csv_layout *layout, wm_error *err)
{
    const size_t edge = layout->margin + layout->width;
    if (layout->rows->cells <= edge)
        return WM_OK;
    return wm_table_set_aside(reader, err, "the empty cells after column %zu", edge);
}

wm_status wm_csv_find_layout(const wm_table_reader *reader, wm_span text, wm_csv_layout *layout, wm_error *err)
{
    wm_csv_sample sample;
    wm_csv_heading heading;
    WM_TRY(wm_csv_take_sample(reader, text, &sample, err));
    if (sample.count == 0)
        return wm_table_refuse(reader, err, "is a file with no data in it");
    WM_TRY(wm_csv_find_heading(reader, &sample, &heading, err));
    const size_t count = (size_t)(sample.rows + sample.count - heading.data);
    if (count == 0)
        return wm_table_refuse(reader, err, "has no data below row %zu, \"%.*s\"", heading.data[-1].start.line,
                               WM_QUOTE(wm_csv_row_text(heading.data - 1)));
    *layout = (wm_csv_layout){
        .rows = heading.data,
        .count = count,
        .has_all_rows = sample.has_all_rows,
        .units = heading.header && heading.data > heading.header + 1 ? heading.header + 1 : NULL,
        .has_labels = heading.announces_labels,
        .has_title =
            !heading.header && heading.titles > 0 && heading.data[-1].cells == 1 && !heading.data->start.empty_line,
        .data = heading.data->start,
    };
    find_margin_and_width(&heading, reader->field->flags & WM_MATRIX, layout);
    if (heading.header)
        WM_TRY(wm_csv_row_texts(heading.header->start, heading.header_is_short, layout->margin,
                                layout->margin + layout->width - heading.header_is_short, &layout->headers,
                                reader->arena, err));
    else if (layout->data.comments > 0 && reader->header != WM_HEADER_ABSENT)
        WM_TRY(find_comment_header(reader, text, layout, err));
    WM_TRY(wm_reading_begin_report(reader->reading, reader->arena, err));
    WM_TRY(report_heading(reader, &sample, &heading, layout, err));
    return report_empty_columns(reader, layout, err);
}

wm_status wm_csv_layout_next_row(const wm_table_reader *reader, wm_csv_layout *layout, bool needs_every_row, bool *more,
                                 wm_error *err)
{
    wm_csv_scanner *s = &layout->data;
    *more = wm_csv_next_row(s);
    if (!*more || !s->empty_line)
        return WM_OK;
    const size_t line = layout->width == 1 ? s->empty_line : s->separators_line;
    if (line && (needs_every_row || layout->width == 1))
        return wm_table_refuse(reader, err, "row %zu is empty, so %s missing; fill it in, or remove the row", line,
                               layout->width == 1 ? "a value is" : "a row of values is");
    layout->empty_rows++;
    return WM_OK;
}

wm_status wm_csv_layout_close(const wm_table_reader *reader, const wm_csv_layout *layout, wm_error *err)
{
    const wm_csv_scanner *s = &layout->data;
    if (s->comments > layout->header_is_comment)
        WM_TRY(wm_table_set_aside(reader, err, "%s row %zu",
                                  s->comments > 1 ? "comments, the first in" : "a comment in", s->first_comment_line));
    return layout->empty_rows ? wm_table_set_aside(reader, err, "empty rows between the others") : WM_OK;
}

wm_status wm_csv_refuse_width(const wm_table_reader *reader, const wm_csv_layout *layout, size_t cells, wm_error *err)
{
    const size_t has = cells - WM_MIN(cells, layout->margin);
    const char separator = layout->data.separator;
    const char *hint = has <= layout->width && layout->width > 2 ? ""
                       : separator == ',' ? "; a name or a number with a comma in it needs quotes"
                       : separator == ' ' ? "; a name with a space in it needs quotes"
                                          : "";
    return wm_table_refuse(reader, err, "row %zu has %zu cell%s, but %srow %zu%s has %zu%s", layout->data.line, has,
                           has == 1 ? "" : "s", layout->headers.count ? "the header, " : "", layout->width_line,
                           layout->headers.count ? "," : "", layout->width, hint);
}

wm_status wm_csv_check_cell(const wm_table_reader *reader, const wm_csv_layout *layout, const wm_text_cell *cell,
                            wm_error *err)
{
    const wm_csv_scanner *s = &layout->data;
    if (cell->kind == WM_CELL_UNCLOSED)
        return wm_fail(err, WM_MALFORMED, reader->field->name, "row %zu, column %zu opens a quote that is never closed",
                       s->line, s->column);
    if (cell->kind != WM_CELL_EMPTY && s->column <= layout->margin)
        return wm_table_refuse(reader, err, "row %zu has \"%.*s\" in column %zu, left of the table", s->line,
                               WM_QUOTE(cell->text), s->column);
    return WM_OK;
}

bool wm_csv_is_total_label(wm_span label)
{
    static const char *const summaries[] = {"total", "total:", "totals", "subtotal", "grand total",
                                            "sum",   "sum:",   "mean",   "average"};
    for (size_t i = 0; i < WM_COUNT(summaries); i++)
        if (wm_span_is(label, summaries[i]))
            return true;
    return false;
}

wm_status wm_csv_refuse_total_label(const wm_table_reader *reader, size_t line, wm_span label, wm_error *err)
{
    return wm_table_refuse(reader, err,
                           "is ambiguous: row %zu is labelled \"%.*s\"; remove it, or rename it if it is data", line,
                           WM_QUOTE(label));
}

wm_status wm_csv_check_last_label(const wm_table_reader *reader, size_t rows, size_t line, wm_span label, wm_error *err)
{
    if (rows <= 2 || !wm_csv_is_total_label(label) ||
        wm_fields_with(reader->field->columns, WM_IDENTIFIER | WM_REQUIRED))
        return WM_OK;
    return wm_csv_refuse_total_label(reader, line, label, err);
}

size_t wm_csv_fewest_cells(const wm_csv_layout *layout)
{
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < layout->count; i++)
        fewest = WM_MIN(fewest, layout->rows[i].cells);
    return fewest;
}
