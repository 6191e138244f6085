/* A summary of each of a CSV file's first rows. The separator, the header and the columns of labels are inferred from
 * it. */
#pragma once

#include "api/tables/csv_scanner.h"
#include "api/tables/reader.h"

typedef struct {
    wm_csv_scanner start;
    size_t leading_empty; /* empty cells before the first that is not */
    size_t filled;        /* cells up to the last that is not empty */
    size_t cells;
    size_t numbers, words;
    size_t damaged;             /* cells that were meant as numbers and are not, such as NA, n.d. or 5kg */
    wm_text_cell first, second; /* the first that is not empty, and the one after it */
    wm_text_cell last;          /* the last that is not empty */
} wm_csv_row;

enum { WM_CSV_SAMPLE_ROWS = 200 };

typedef struct {
    size_t count;
    bool has_all_rows;         /* the file has no other rows */
    const wm_csv_row *typical; /* the model of a data row: the last of those with the most numbers */
    wm_csv_row *rows;
} wm_csv_sample;

wm_status wm_csv_take_sample(const wm_table_reader *reader, wm_span text, wm_csv_sample *sample, wm_error *err);

/* The separator that splits the first rows best. `decimal` is the request's mark, or 0. */
char wm_csv_find_separator(wm_span text, char decimal, wm_poller *poller);

/* Takes the rest of the row that `s` is at. */
wm_csv_row wm_csv_summarise_row(wm_csv_scanner *s);

/* Whether a cell of the row is the name of the field's required column of identifiers (WM_IDENTIFIER), if it has one.
 */
bool wm_csv_names_identifiers(const wm_table_reader *reader, const wm_csv_row *row);

static inline size_t wm_csv_row_width(const wm_csv_row *row)
{
    return row->filled - row->leading_empty;
}

/* Empty if the row is shorter. */
wm_text_cell wm_csv_cell_at(const wm_csv_row *row, size_t column);

/* The texts of the row that `s` is at: `blanks` empty ones, and then its cells from `first` to before `end`. */
wm_status wm_csv_row_texts(wm_csv_scanner s, size_t blanks, size_t first, size_t end, wm_texts *texts, wm_arena *arena,
                           wm_error *err);

/* Whether the column's cells in these rows are labels: text or dates, and not numbers that are damaged or missing. */
bool wm_csv_column_is_text(const wm_csv_row *rows, size_t count, size_t column);

/* The same for `width` columns from `first`, in one pass over the rows. `*is_text` gets an answer for each. */
wm_status wm_csv_find_text_columns(const wm_csv_row *rows, size_t count, size_t first, size_t width, bool **is_text,
                                   wm_arena *arena, wm_error *err);

/* Whether its cells in these rows count up by one from 0 or 1. */
bool wm_csv_column_is_row_numbers(const wm_csv_row *rows, size_t count, size_t column);

/* The row as it was written, without the separators at its end. */
wm_span wm_csv_row_text(const wm_csv_row *row);

/* Whether the row's cells from `first` on are whole numbers, written plainly, that go up by one. */
bool wm_csv_is_consecutive(const wm_csv_row *row, size_t first, double *start);
