#include "api/tables/csv.h"

#include "api/tables/csv_grid.h"
#include "api/tables/csv_table.h"
#include "api/tables/header_name.h"
#include "compute/core/common.h"
#include "compute/core/labels.h"

#include <string.h>

/* Then it is a matrix, even of cities called X and Y. */
static bool header_names_the_rows(const wm_csv_frame *frame)
{
    if (frame->count < 2 || (frame->is_whole && frame->count + 1 != frame->width))
        return false;
    for (size_t row = 0; row < WM_MIN(frame->count, 4); row++) {
        const wm_span label = wm_csv_cell_at(&frame->rows[row], frame->margin).text;
        size_t column = 1;
        while (column < frame->width && !wm_poll(frame->data.poller, WM_HEADER_WORK) &&
               !wm_header_names_agree(label, wm_span_of(frame->headers.items[column])))
            column++;
        if (column == frame->width)
            return false;
    }
    return true;
}

/* A large matrix that lacks a row or two is still one, and is told so. */
static bool may_be_square(const wm_csv_frame *frame, size_t columns)
{
    if (!frame->is_whole)
        return columns >= frame->count && columns > 64;
    return columns == frame->count || (columns == frame->count + 1 && columns > 3) ||
           (columns > 8 && frame->count < 2 * columns);
}

wm_status wm_csv_read(const wm_reader *reader, wm_span text, wm_error *err)
{
    wm_csv_frame frame;
    WM_TRY(wm_csv_find_frame(reader, text, &frame, err));
    reader->reading->is_csv = true;
    const bool is_matrix = reader->field->flags & WM_MATRIX;
    if (!reader->field->columns || !frame.headers.count || (is_matrix && header_names_the_rows(&frame)))
        return wm_csv_read_grid(reader, &frame, err);
    const wm_column_match match = wm_csv_match_columns(reader, &frame);
    const size_t labels = wm_csv_count_label_columns(&frame);
    const wm_texts names = {frame.headers.items + labels, frame.headers.count - labels};
    const bool is_vector = (reader->field->ranks & WM_RANK(1)) && frame.is_whole && frame.count == 1 &&
                           names.count > 1 && !wm_columns_are_named(reader, frame.headers);
    /* Headers such as V1 and V2 say nothing, so those columns are taken in order. */
    if (!match.complete && (wm_labels_only_count(names) || wm_labels_only_count(frame.headers) || is_vector ||
                            (is_matrix && may_be_square(&frame, names.count))))
        return wm_csv_read_grid(reader, &frame, err);
    return wm_csv_read_table(reader, &frame, &match, err);
}
