/* Cells to a table whose columns the user names (WM_OTHER_COLUMNS). CSV, JSON, NPZ and other jobs' tables all end here.
 * Each column is filled by itself, so a reader may go by rows or by columns. */
#pragma once

#include "api/tables/time_column.h"

typedef struct {
    wm_field field;       /* its name is the header, or what that is renamed to; NULL if the column is set aside */
    const char *declared; /* the name of the declared column that it is, or NULL */
    size_t rows;          /* cells so far */
    wm_buffer numbers;    /* in a column of text, those of its cells that are numbers */
    wm_text_list texts;
    const double *view; /* all its numbers, if they exist elsewhere and need no copy */
    /* Only in a table of measurements. */
    wm_column_finding finding;
    size_t blanks_from, blanks_to; /* the rows of its last run of blanks */
} wm_other_column;

typedef struct {
    const wm_table_reader *reader;
    wm_texts headers;
    wm_other_column *columns; /* one for each header; NULL until it is open */
    bool is_file;             /* messages give a column's number as well as its header */
    size_t margin;            /* the file's columns before the table's first */
    char decimal;             /* the mark of a CSV file's numbers, for hints; otherwise 0 */
    /* If each column is a row of the file, its line. A cell's `number` is then its column in the file. */
    const size_t *lines;
    bool has_one_series;  /* times that start again are another series of the same wells, and not more of this one */
    wm_time_column times; /* its `reader` is NULL unless the table is one of measurements */
} wm_other_columns;

/* Gives each header its meaning, and reports those that are set aside. The caller sets the members but `columns` and
 * `times`. `may_start_with_labels` says that a first column with no name could be the rows' labels. */
wm_status wm_other_columns_open(wm_other_columns *table, bool may_start_with_labels, wm_error *err);

/* Adds the next cell of a column. `number` is its row's in messages. */
wm_status wm_other_columns_add(wm_other_columns *table, size_t index, const wm_text_cell *cell, size_t number,
                               wm_error *err);

/* The column's number in messages: its place in the file, or its line if it is a row there. */
static inline size_t wm_other_columns_number(const wm_other_columns *table, size_t index)
{
    return table->lines ? table->lines[index] : table->margin + index + 1;
}

wm_cell_place wm_other_columns_place(const wm_other_columns *table, size_t index, size_t number);

/* Adds advice to the refusal of the column's next cell. */
void wm_other_columns_hint(const wm_other_columns *table, size_t index, const wm_text_cell *cell, wm_error *err);

/* Whether any finite number will do in the column, so that wm_other_column_add_number may be used. */
static inline bool wm_other_column_is_plain(const wm_other_column *column)
{
    return column->field.name && !column->declared;
}

static inline void wm_other_column_add_number(wm_other_column *column, double number)
{
    wm_buffer *numbers = &column->numbers;
    if (numbers->capacity > numbers->size + sizeof number || wm_buffer_reserve(numbers, sizeof number)) {
        *(double *)(numbers->data + numbers->size) = number;
        numbers->size += sizeof number;
    }
    column->rows++;
}

/* If `status` is WM_OK, makes the table the reading's value; each column in use must have `rows` cells. Frees the rest
 * either way, even if opening failed. */
wm_status wm_other_columns_close(wm_other_columns *table, size_t rows, wm_status status, wm_error *err);

/* All three steps, for columns that exist already. The reading may point into them. */
wm_status wm_other_columns_take(const wm_table_reader *reader, const wm_table *source, wm_error *err);
