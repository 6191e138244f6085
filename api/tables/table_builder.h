/* Cells to a table of a field's declared columns, checked one by one. CSV, JSON and GeoJSON all end here. */
#pragma once

#include "api/tables/unused_columns.h"

/* Where a cell is, for messages. */
typedef struct {
    const char *row; /* what a row is called */
    size_t number;
    size_t column; /* from 1; 0 where the table is not a file with lines and columns */
    const char *header;
} wm_cell_place;

typedef struct {
    char text[160];
} wm_place_phrase;

/* As in "row 3, column 2 (k)". */
wm_place_phrase wm_cell_place_phrase(const wm_cell_place *at);

/* Refuses the cell with its place, its text and then `fault`. */
wm_status wm_table_refuse_cell(const wm_table_reader *reader, const wm_text_cell *cell, const wm_cell_place *at,
                               const char *fault, wm_error *err);

/* If a refused cell would be a number with another decimal mark, or with grouped thousands, says so at the end. */
void wm_table_hint_at_decimal(char mark, const wm_text_cell *cell, wm_error *err);

/* Refuses a cell that does not suit the column. For a column of numbers, sets `*value`. */
wm_status wm_table_check_cell(const wm_table_reader *reader, const wm_field *column, const wm_text_cell *cell,
                              const wm_cell_place *place, double *value, wm_error *err);

typedef struct {
    const wm_table_reader *reader;
    wm_texts headers;
    wm_column_match match;
    struct {
        wm_buffer numbers;
        wm_text_list texts;
    } columns[WM_MAX_COLUMNS];
    wm_buffer lines, clock_cells;
    bool has_clock_times;
    wm_unused_columns unused; /* the caller adds the cells of the columns that are not used */
    size_t rows;
    bool is_file;    /* messages give a column's number as well as its header */
    size_t margin;   /* the file's columns before the table's first */
    const char *row; /* what messages call a row */
} wm_table_builder;

/* The match must have passed wm_columns_accept. */
wm_status wm_table_builder_open(wm_table_builder *builder, const wm_table_reader *reader, wm_texts headers,
                                const wm_column_match *match, wm_error *err);

/* `cells` has one for each declared column; those that the table lacks are not looked at. `number` is the row's in
 * messages. If a cell is refused, `*refused` is which. */
wm_status wm_table_builder_add(wm_table_builder *builder, const wm_text_cell *cells, size_t number, size_t *refused,
                               wm_error *err);

/* If `status` is WM_OK, makes the table the reading's value. Frees the rest either way. */
wm_status wm_table_builder_close(wm_table_builder *builder, wm_status status, wm_error *err);
