/* Finds the block of readings in a file that an instrument saved, among its settings, titles, plate maps and results.
 * The block is known by a cell that names the time, with times below it or beside it. */
#pragma once

#include "api/tables/csv_sample.h"
#include "api/tables/time_column.h"

typedef struct {
    wm_csv_row header; /* the row with the cell that names the time */
    size_t column;     /* of that cell, from 0 */
    wm_time_fit fit;
    bool is_transposed; /* the times run along that row, and each row below it is a curve */

    wm_csv_row first_title, last_title; /* the file's first row, and the one above the header; no cells if none */
    wm_csv_row units;                   /* a row of text below the header; no cells if none */
    wm_csv_row first_row;               /* of the data */
    wm_csv_scanner data;                /* at that row; it ends where the block does */
    size_t rows;
    size_t margin, filled; /* the empty cells that begin every row, and the most cells up to the last filled one */
    bool has_numbers;      /* other than times */
    size_t unread_line;    /* of the first of the last rows, if they stop short after the time; or 0 */
    wm_csv_row footer;     /* the first row after the block; it has no cells if there is none */
} wm_csv_block;

/* `block->rows` is 0 if the file has no such block. Two of them are refused. */
wm_status wm_csv_find_block(const wm_table_reader *reader, wm_span text, wm_csv_block *block, wm_error *err);
