/* Rows whose cells each come with the name of their column, as JSON objects and GeoJSON features do. They are gathered
 * first, since a column may appear in any row, and then matched with a field's columns as a CSV file's header is. */
#pragma once

#include "api/formats/json.h"
#include "api/tables/cell.h"
#include "api/tables/reader.h"

#include <stdint.h>

typedef struct {
    const wm_table_reader *reader;
    const char *row; /* what messages call one */
    wm_buffer names; /* of wm_span */
    wm_buffer cells;
    size_t rows;
    size_t last_column;               /* the one found last */
    uint16_t sorted[WM_WIDEST_TABLE]; /* the columns, in the order of their names */
} wm_json_rows;

wm_json_rows wm_json_rows_open(const wm_table_reader *reader, const char *row);

/* For a lone value that serves every row. */
#define WM_EVERY_ROW SIZE_MAX

/* Finds the column of that name, or adds it. */
wm_status wm_json_rows_column(wm_json_rows *records, wm_span name, size_t *column, wm_error *err);

/* Takes the next JSON value as a cell. `records->rows` is the caller's to count. */
wm_status wm_json_rows_take(wm_json_rows *records, wm_json *json, size_t row, size_t column, wm_error *err);

/* Takes each member of the next JSON object as a cell of the row. */
wm_status wm_json_rows_take_object(wm_json_rows *records, wm_json *json, size_t row, wm_error *err);

/* If `status` is WM_OK, makes the table the reading's value. Frees the rest either way. */
wm_status wm_json_rows_close(wm_json_rows *records, wm_status status, wm_error *err);
