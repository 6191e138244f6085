#include "api/tables/csv.h"

#include "api/tables/csv_decimal.h"
#include "api/tables/csv_grid.h"
#include "api/tables/csv_measurements.h"
#include "api/tables/csv_other_columns.h"
#include "api/tables/csv_table.h"
#include "api/tables/header_name.h"
#include "compute/core/common.h"
#include "compute/core/labels.h"

#include <ctype.h>
#include <string.h>

/* Whether the first rows' labels all appear in the header. Such a file is a matrix, even if its cities are called X and
 * Y. */
static bool header_names_the_rows(const wm_csv_layout *layout)
{
    if (layout->count < 2 || (layout->has_all_rows && layout->count + 1 != layout->width))
        return false;
    for (size_t row = 0; row < WM_MIN(layout->count, 4); row++) {
        const wm_span label = wm_csv_cell_at(&layout->rows[row], layout->margin).text;
        size_t column = 1;
        while (column < layout->width && !wm_poll(layout->data.poller, WM_HEADER_WORK) &&
               !wm_header_names_agree(label, wm_span_of(layout->headers.items[column])))
            column++;
        if (column == layout->width)
            return false;
    }
    return true;
}

/* Whether the file is about as tall as it is wide. A large matrix with rows missing counts too, so that its error is
 * about its shape and not about its column names. */
static bool may_be_square(const wm_csv_layout *layout, size_t columns)
{
    if (!layout->has_all_rows)
        return columns >= layout->count && columns > 64;
    return columns == layout->count || (columns == layout->count + 1 && columns > 3) ||
           (columns > 8 && layout->count < 2 * columns);
}

/* A table must have a header. So a first row with no numbers is one, even if its names are also words for a missing
 * number, as Na, Inf and err are. */
static wm_status require_header(const wm_table_reader *reader, wm_span text, wm_csv_layout *layout, wm_error *err)
{
    if (layout->headers.count)
        return WM_OK;
    const wm_csv_row *first = layout->rows;
    if (reader->header == WM_HEADER_AUTO && first->numbers == 0 && first->last.text.size > 0 &&
        isalpha((unsigned char)first->last.text.data[0])) {
        wm_table_reader told = *reader;
        told.header = WM_HEADER_PRESENT;
        reader->reading->understood = NULL;
        return wm_csv_find_layout(&told, text, layout, err);
    }
    if (layout->has_title)
        WM_TRY(wm_csv_check_split_numbers(reader, layout, err));
    if (reader->header == WM_HEADER_ABSENT)
        return wm_table_refuse(reader, err, "needs a header row that names its columns; leave out header=false");
    const char *hint = wm_fields_with(reader->field->columns, WM_TIME_AXIS)
                           ? ", or if the times run along a row, put the word time before them"
                           : "";
    return wm_table_refuse(reader, err,
                           "has no header row: row %zu, \"%.*s\", is data; put the columns' names above it%s",
                           first->start.line, WM_QUOTE(wm_csv_row_text(first)), hint);
}

static wm_status read_table_field(const wm_table_reader *reader, wm_span text, wm_csv_layout *layout, wm_error *err)
{
    WM_TRY(require_header(reader, text, layout, err));
    if (reader->field->flags & WM_OTHER_COLUMNS)
        return wm_csv_read_other_columns(reader, layout, err);
    const wm_column_match match = wm_csv_match_columns(reader, layout);
    return wm_csv_read_table(reader, layout, &match, err);
}

wm_status wm_csv_read(const wm_table_reader *reader, wm_span text, wm_error *err)
{
    if (reader->header != WM_HEADER_ABSENT && wm_fields_with(reader->field->columns, WM_TIME_AXIS))
        WM_TRY(wm_csv_read_measurements(reader, text, err));
    if (reader->reading->value.kind == WM_TABLE)
        return WM_OK;
    wm_csv_layout layout;
    WM_TRY(wm_csv_find_layout(reader, text, &layout, err));
    reader->reading->layout_is_inferred = true;
    if (reader->field->kind == WM_TABLE)
        return read_table_field(reader, text, &layout, err);
    const bool is_matrix = reader->field->flags & WM_MATRIX;
    if (!reader->field->columns || !layout.headers.count || (is_matrix && header_names_the_rows(&layout)))
        return wm_csv_read_grid(reader, &layout, err);
    const wm_column_match match = wm_csv_match_columns(reader, &layout);
    const size_t labels = wm_csv_count_label_columns(&layout);
    const wm_texts names = {layout.headers.items + labels, layout.headers.count - labels};
    const bool is_vector = (reader->field->ranks & WM_RANK(1)) && layout.has_all_rows && layout.count == 1 &&
                           names.count > 1 && !wm_columns_are_named(reader, layout.headers);
    /* Headers such as V1 and V2 say nothing, so those columns are taken in order. */
    if (!match.complete && (wm_labels_only_count(names) || wm_labels_only_count(layout.headers) || is_vector ||
                            (is_matrix && may_be_square(&layout, names.count))))
        return wm_csv_read_grid(reader, &layout, err);
    return wm_csv_read_table(reader, &layout, &match, err);
}
