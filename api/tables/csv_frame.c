#include "api/tables/csv_frame.h"

#include "api/formats/words.h"
#include "api/tables/columns.h"
#include "api/tables/csv_heading.h"
#include "api/tables/header_name.h"
#include "compute/core/common.h"

#include <string.h>

static void measure(const wm_csv_heading *heading, bool is_matrix, wm_csv_frame *frame)
{
    const wm_csv_outline *header = heading->header;
    size_t edge = 0;
    frame->margin = header ? header->lead : frame->rows[0].lead;
    for (const wm_csv_outline *row = frame->rows; row < frame->rows + frame->count; row++) {
        frame->margin = WM_MIN(frame->margin, row->lead);
        frame->width_line = row->filled > edge ? row->start.line : frame->width_line;
        edge = WM_MAX(edge, row->filled);
    }
    /* The last row of a chart has nothing on its diagonal, so the chart is a column wider than any row. */
    if (is_matrix && frame->is_whole && frame->rows[0].first.kind == WM_CELL_WORD && wm_csv_span(frame->rows) == 1 &&
        frame->count > 1 && frame->rows[1].first.kind == WM_CELL_WORD && wm_csv_span(frame->rows + 1) == 2 &&
        edge - frame->margin == frame->count)
        edge++;
    if (header) { /* a last column may have data and no name */
        edge = WM_MAX(header->filled + heading->header_is_short, WM_MIN(edge, header->cells));
        frame->width_line = header->start.line;
    }
    frame->width = WM_MAX(edge, frame->margin + 1) - frame->margin;
}

static bool has_index(wm_texts headers, wm_poller *poller)
{
    for (size_t i = 0; i < headers.count && !wm_poll(poller, WM_HEADER_WORK); i++)
        if (wm_header_is_index(wm_span_of(headers.items[i])))
            return true;
    return false;
}

/* The comment's words, if there is one for each column, or for each but the first. */
static wm_status split_comment(const wm_reader *reader, wm_span comment, char separator, size_t width,
                               wm_texts *headers, bool *is_short, wm_error *err)
{
    wm_csv_scanner start = wm_csv_scan(comment, separator, reader->poller);
    start.in_row = true;
    size_t filled = 0, words = 0, numbers = 0;
    bool blank_corner = false;
    wm_csv_scanner s = start;
    for (wm_cell cell; wm_csv_next_cell(&s, &cell);) {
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
 * field's columns is a header. So is the last, if it is shaped like a row and its names would make a difference. */
static wm_status take_comment_header(const wm_reader *reader, wm_span comment, bool is_last, wm_csv_frame *frame,
                                     bool *declared, wm_error *err)
{
    const char separators[] = {frame->data.separator, ',', ' ', ';', '\t'};
    const bool has_columns = reader->field->columns;
    for (size_t i = 0; i < WM_COUNT(separators); i++) {
        wm_texts headers;
        bool is_short = false;
        WM_TRY(split_comment(reader, comment, separators[i], frame->width, &headers, &is_short, err));
        if (headers.count == 0)
            continue;
        const bool names = has_columns && wm_columns_are_named(reader, headers) &&
                           wm_columns_match(reader, headers, WM_NO_COLUMN).complete &&
                           (!is_short || wm_csv_column_counts(frame->rows, frame->count, frame->margin) ||
                            wm_csv_column_is_text(frame->rows, frame->count, frame->margin));
        const bool typed_as_list = separators[i] != ' ' || i == 0;
        const bool matters =
            has_columns ? typed_as_list : frame->width > 1 && has_index(headers, reader->poller) && typed_as_list;
        if (names || (is_last && !*declared && !is_short && matters)) {
            frame->headers = headers;
            *declared = names;
            return WM_OK;
        }
    }
    return WM_OK;
}

static wm_status find_comment_header(const wm_reader *reader, wm_span text, wm_csv_frame *frame, wm_error *err)
{
    enum { MOST_COMMENTS = 8 };
    const char *start = wm_skip_mark(text).data, *end = frame->data.at;
    bool declared = false;
    size_t line = frame->data.line;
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
        const char *const *before = frame->headers.items;
        WM_TRY(take_comment_header(reader, comment, tried++ == 0, frame, &declared, err));
        frame->width_line = frame->headers.items != before ? line : frame->width_line;
    }
    frame->header_is_comment = frame->headers.count > 0;
    return WM_OK;
}

static wm_status report_heading(const wm_reader *reader, const wm_csv_sample *sample, const wm_csv_heading *heading,
                                const wm_csv_frame *frame, wm_error *err)
{
    const wm_span title = wm_csv_row_text(sample->rows);
    if (heading->titles == 1)
        WM_TRY(
            wm_reader_set_aside(reader, err, "row %zu, a title: \"%.*s\"", sample->rows->start.line, WM_QUOTE(title)));
    if (heading->titles > 1)
        WM_TRY(wm_reader_set_aside(reader, err, "rows %zu to %zu, titles that begin \"%.*s\"", sample->rows->start.line,
                                   sample->rows[heading->titles - 1].start.line, WM_QUOTE(title)));
    if (frame->headers.count)
        WM_TRY(wm_reader_set_aside(reader, err, "row %zu, the header", frame->width_line));
    if (heading->header && heading->data > heading->header + 1)
        WM_TRY(wm_reader_set_aside(reader, err, "row %zu, units", heading->header[1].start.line));
    return WM_OK;
}

wm_status wm_csv_find_frame(const wm_reader *reader, wm_span text, wm_csv_frame *frame, wm_error *err)
{
    wm_csv_sample sample;
    wm_csv_heading heading;
    WM_TRY(wm_csv_take_sample(reader, text, &sample, err));
    if (sample.count == 0)
        return wm_reader_refuse(reader, err, "is a file with no data in it");
    WM_TRY(wm_csv_find_heading(reader, &sample, &heading, err));
    const size_t count = (size_t)(sample.rows + sample.count - heading.data);
    if (count == 0)
        return wm_reader_refuse(reader, err, "has no data below row %zu, \"%.*s\"", heading.data[-1].start.line,
                                WM_QUOTE(wm_csv_row_text(heading.data - 1)));
    *frame = (wm_csv_frame){
        .rows = heading.data,
        .count = count,
        .is_whole = sample.is_whole,
        .has_labels = heading.announces_labels,
        .is_titled =
            !heading.header && heading.titles > 0 && heading.data[-1].cells == 1 && !heading.data->start.empty_line,
        .data = heading.data->start,
    };
    measure(&heading, reader->field->flags & WM_MATRIX, frame);
    if (heading.header)
        WM_TRY(wm_csv_row_texts(heading.header->start, heading.header_is_short, frame->margin,
                                frame->margin + frame->width - heading.header_is_short, &frame->headers, reader->arena,
                                err));
    else if (frame->data.comments > 0 && reader->header != WM_HEADER_ABSENT)
        WM_TRY(find_comment_header(reader, text, frame, err));
    WM_TRY(wm_reading_begin_report(reader->reading, reader->arena, err));
    return report_heading(reader, &sample, &heading, frame, err);
}

wm_status wm_csv_frame_next_row(const wm_reader *reader, wm_csv_frame *frame, bool needs_every_row, bool *more,
                                wm_error *err)
{
    wm_csv_scanner *s = &frame->data;
    *more = wm_csv_next_row(s);
    if (!*more || !s->empty_line)
        return WM_OK;
    const size_t line = frame->width == 1 ? s->empty_line : s->bare_line;
    if (line && (needs_every_row || frame->width == 1))
        return wm_reader_refuse(reader, err, "row %zu is empty, so %s missing; fill it in, or remove the row", line,
                                frame->width == 1 ? "a value is" : "a row of values is");
    frame->empty_rows++;
    return WM_OK;
}

wm_status wm_csv_frame_close(const wm_reader *reader, const wm_csv_frame *frame, wm_error *err)
{
    const wm_csv_scanner *s = &frame->data;
    if (s->comments > frame->header_is_comment)
        WM_TRY(wm_reader_set_aside(reader, err, "%s row %zu",
                                   s->comments > 1 ? "comments, the first in" : "a comment in", s->first_comment_line));
    return frame->empty_rows ? wm_reader_set_aside(reader, err, "empty rows between the others") : WM_OK;
}

wm_status wm_csv_refuse_width(const wm_reader *reader, const wm_csv_frame *frame, size_t cells, wm_error *err)
{
    const size_t has = cells - WM_MIN(cells, frame->margin);
    const char separator = frame->data.separator;
    const char *hint = has <= frame->width && frame->width > 2 ? ""
                       : separator == ','                      ? "; a name or a number with a comma in it needs quotes"
                       : separator == ' '                      ? "; a name with a space in it needs quotes"
                                                               : "";
    return wm_reader_refuse(reader, err, "row %zu has %zu cell%s, but %srow %zu%s has %zu%s", frame->data.line, has,
                            has == 1 ? "" : "s", frame->headers.count ? "the header, " : "", frame->width_line,
                            frame->headers.count ? "," : "", frame->width, hint);
}

wm_status wm_csv_check_stray(const wm_reader *reader, const wm_csv_frame *frame, const wm_cell *cell, wm_error *err)
{
    const wm_csv_scanner *s = &frame->data;
    if (cell->kind == WM_CELL_UNCLOSED)
        return wm_fail(err, WM_MALFORMED, reader->field->name, "row %zu, column %zu opens a quote that is never closed",
                       s->line, s->column);
    if (cell->kind != WM_CELL_EMPTY && s->column <= frame->margin)
        return wm_reader_refuse(reader, err, "row %zu has \"%.*s\" in column %zu, left of the table", s->line,
                                WM_QUOTE(cell->text), s->column);
    return WM_OK;
}

bool wm_csv_is_summary(wm_span label)
{
    static const char *const summaries[] = {"total", "total:", "totals", "subtotal", "grand total",
                                            "sum",   "sum:",   "mean",   "average"};
    for (size_t i = 0; i < WM_COUNT(summaries); i++)
        if (wm_span_is(label, summaries[i]))
            return true;
    return false;
}
