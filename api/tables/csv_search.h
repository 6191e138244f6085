/* The search for a CSV file's header, and the tests of a row that csv_heading.c and csv_first_row.c share. */
#pragma once

#include "api/tables/csv_sample.h"
#include "api/tables/reader.h"

typedef struct {
    const wm_table_reader *reader;
    const wm_csv_row *first, *end, *typical;
    bool is_matrix;
    bool typical_has_comma_and_space;
} wm_csv_search;

wm_csv_search wm_csv_search_open(const wm_table_reader *reader, const wm_csv_sample *sample);

/* Whether an empty row comes before it. The row may be `end`. */
bool wm_csv_follows_gap(const wm_csv_search *s, const wm_csv_row *row);

/* Whether two of its cells are the same. */
bool wm_csv_has_repeats(const wm_csv_row *row);

/* Whether it is the first row of a matrix that has text on its diagonal, and no labels. */
bool wm_csv_starts_on_diagonal(const wm_csv_search *s, const wm_csv_row *row);

/* Whether the row may be a sentence that happens to contain the separator. */
bool wm_csv_is_prose(const wm_csv_search *s, const wm_csv_row *row);

/* Whether every row from `data` on has just one cell more. */
bool wm_csv_is_one_cell_short(const wm_csv_search *s, const wm_csv_row *row, const wm_csv_row *data);

/* Refuses a row that may or may not be a header. `why` follows "row N". */
wm_status wm_csv_refuse_first_row(const wm_csv_search *s, const wm_csv_row *row, const char *why, wm_error *err);
