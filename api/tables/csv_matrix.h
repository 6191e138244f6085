/* The extra rules for a CSV file that is read as a WM_MATRIX field: its diagonal may hold any text, its rows may end at
 * the diagonal, and its rows and columns have the same labels. A file that turns out not to be square must obey the
 * rules of a plain grid. */
#pragma once

#include "api/tables/reader.h"

typedef struct {
    wm_texts column_labels;
    wm_span label;          /* of the row being read; NULL data if the rows have none */
    size_t short_line;      /* the first line that ended early, or 0 */
    bool has_gap;           /* some cell was no number */
    wm_error first_gap;     /* the error for the first such cell, used if the file is not a matrix */
    bool has_text_by_place; /* some text was accepted only because its row and column have the same index */
} wm_csv_matrix;

/* Whether a cell of the row being read is on the diagonal, counting only the values. */
bool wm_csv_matrix_is_diagonal(wm_csv_matrix *matrix, size_t row, size_t column);

/* Notes a row that ends early. Filling such rows in takes time and memory for the whole square, so the row is refused
 * at once if the file's `data_bytes` are too few for a triangle of that side. */
wm_status wm_csv_matrix_take_short_row(const wm_table_reader *reader, wm_csv_matrix *matrix, size_t line, size_t side,
                                       size_t data_bytes, wm_error *err);

/* With the reading's array and labels in place: checks them, and puts the columns in the order of the rows. */
wm_status wm_csv_matrix_close(const wm_table_reader *reader, const wm_csv_matrix *matrix, wm_error *err);
