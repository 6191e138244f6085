/* Finds which of a table's unused columns hold numbers or times, since those may have been meant to count. */
#pragma once

#include "api/tables/cell.h"
#include "api/tables/columns.h"

/* A column is judged by its first cells that are not blank. */
typedef struct {
    uint16_t wanted; /* how many more of those to look at; 0 for a column that is used, or was set aside by name */
    uint16_t quantities, others;
    bool counts_rows; /* so far they are whole numbers under no header, as the index that pandas and R write */
} wm_column_tally;

typedef struct {
    wm_texts headers;
    wm_column_tally *tallies; /* one for each */
} wm_unused_columns;

wm_status wm_unused_columns_open(wm_unused_columns *unused, const wm_table_reader *reader, wm_texts headers,
                                 const wm_column_match *match, wm_error *err);

static inline bool wm_unused_columns_wants(const wm_unused_columns *unused, size_t column)
{
    return unused->tallies[column].wanted > 0;
}

/* Does nothing if the cell is not wanted. */
void wm_unused_columns_add(wm_unused_columns *unused, size_t column, const wm_text_cell *cell);

/* Sets the reading's `unused_columns`. */
wm_status wm_unused_columns_report(const wm_unused_columns *unused, const wm_table_reader *reader, wm_error *err);
