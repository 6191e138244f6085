#include "api/tables/csv_matrix.h"

#include "compute/core/labels.h"
#include "compute/core/words.h"
#include "compute/routing/matrix.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

bool wm_csv_matrix_is_diagonal(wm_csv_matrix *matrix, size_t row, size_t column)
{
    if (matrix->label.data && matrix->column_labels.count) {
        const char *header = matrix->column_labels.items[column];
        if (wm_span_equals(matrix->label, wm_span_of(header)))
            return true;
    }
    matrix->has_text_by_place |= row == column;
    return row == column;
}

static wm_status refuse_short_row(const wm_table_reader *reader, const wm_csv_matrix *matrix, wm_error *err)
{
    return wm_table_refuse(reader, err,
                           "row %zu is shorter than the others, and the file is not the lower half of a square "
                           "chart; give each row all its cells",
                           matrix->short_line);
}

wm_status wm_csv_matrix_take_short_row(const wm_table_reader *reader, wm_csv_matrix *matrix, size_t line, size_t side,
                                       size_t data_bytes, wm_error *err)
{
    matrix->short_line = matrix->short_line ? matrix->short_line : line;
    return (side - 1) / 2 > data_bytes / side ? refuse_short_row(reader, matrix, err) : WM_OK;
}

static bool upper_half_is_empty(const wm_array *array)
{
    const double *cells = array->data;
    for (size_t row = 0, n = array->shape[0]; row < n; row++)
        for (size_t column = row + 1; column < n; column++)
            if (!isnan(cells[row * n + column]))
                return false;
    return true;
}

static bool begins_with_digit(wm_texts labels)
{
    return isdigit((unsigned char)labels.items[0][0]);
}

/* Whether the rows or the columns have only default labels (0, 1, 2 or V1, V2, V3), which are then taken to be in the
 * other side's order. If both sides have numeric ids, they must match. */
static bool one_side_is_default_labels(wm_texts rows, wm_texts columns)
{
    const bool rows_count = wm_labels_only_count(rows), columns_count = wm_labels_only_count(columns);
    if (rows_count && columns_count)
        return !begins_with_digit(rows) || !begins_with_digit(columns);
    return (rows_count && !begins_with_digit(columns)) ||
           (columns_count && (!begins_with_digit(columns) || !begins_with_digit(rows)));
}

static wm_status match_row_and_column_labels(const wm_table_reader *reader, const wm_csv_matrix *matrix, wm_error *err)
{
    wm_reading *reading = reader->reading;
    const size_t *order = NULL;
    const char *stray = NULL;
    const wm_status status =
        wm_labels_match(reading->row_labels, reading->column_labels, &order, &stray, reader->arena, err);
    if (stray && one_side_is_default_labels(reading->row_labels, reading->column_labels))
        return WM_OK;
    if (stray)
        return wm_table_refuse(
            reader, err,
            "its rows and columns must have the same labels, each once, but the row \"%.60s\" has no "
            "column of its own; correct the labels, or remove the header if the order is the same",
            stray);
    if (status != WM_OK || !order)
        return status;
    if (matrix->has_text_by_place) {
        *err = matrix->first_gap;
        return WM_INVALID_INPUT;
    }
    WM_TRY(wm_array_reorder(&reading->value.array, 1, order, reader->arena, err));
    reading->column_labels = reading->row_labels;
    return wm_table_set_aside(reader, err, "the order of the columns, for that of the rows with the same labels");
}

wm_status wm_csv_matrix_close(const wm_table_reader *reader, const wm_csv_matrix *matrix, wm_error *err)
{
    const wm_reading *reading = reader->reading;
    const wm_array *array = &reading->value.array;
    const size_t rows = array->shape[0], columns = array->shape[1];
    if (matrix->short_line && (rows != columns || !upper_half_is_empty(array)))
        return refuse_short_row(reader, matrix, err);
    if (rows != columns && matrix->has_gap) {
        *err = matrix->first_gap;
        return WM_INVALID_INPUT;
    }
    if (rows != columns || reading->column_labels.count == 0)
        return WM_OK;
    /* Three places under the header east,north,demand are square too. */
    if (rows <= 3 && !begins_with_digit(reading->column_labels) && !wm_labels_only_count(reading->column_labels) &&
        wm_labels_only_count(reading->row_labels) && wm_matrix_diagonal_varies(array))
        return wm_table_refuse(reader, err,
                               "is ambiguous: \"%.40s\" and the rest of its header may be cities or coordinates; for a "
                               "matrix put 0 on the diagonal, and for places add the option rename=HEADER:x,HEADER:y",
                               reading->column_labels.items[0]);
    return reading->row_labels.count ? match_row_and_column_labels(reader, matrix, err) : WM_OK;
}
