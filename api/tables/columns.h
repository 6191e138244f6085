/* Finding a field's declared columns among a table's headers. */
#pragma once

#include "api/tables/reader.h"

#include <stdint.h>

#define WM_NO_COLUMN SIZE_MAX

typedef struct {
    size_t found[WM_MAX_COLUMNS]; /* for each declared column, its place among the headers, or WM_NO_COLUMN */
    size_t tied[WM_MAX_COLUMNS];  /* another header that fits it equally well, or WM_NO_COLUMN */
    unsigned form;                /* the bit of the form that was taken */
    bool complete;                /* the required columns of some form are there; only that form's are `found` */
    bool has_other_form;          /* the required columns of a later form are there too */
} wm_column_match;

/* `label_column` is the place of a column that could name the rows, or WM_NO_COLUMN. */
wm_column_match wm_columns_match(const wm_table_reader *reader, wm_texts headers, size_t label_column);

/* Whether any header is a declared column's, or is renamed. */
bool wm_columns_are_named(const wm_table_reader *reader, wm_texts headers);

/* How well the headers name the declared columns: 2 for each that is exact or renamed, and 1 for each loose match. */
size_t wm_columns_score(const wm_table_reader *reader, wm_texts headers);

/* Whether the header is of a column that is not used, and that the request has not set aside by `rename`. */
bool wm_columns_is_ignored(const wm_table_reader *reader, wm_texts headers, const wm_column_match *match,
                           size_t header);

/* Whether some form of the table has no required column, so that any row with one of its names may be its header. */
bool wm_columns_are_all_optional(const wm_field *columns);

/* Refuses a match that is incomplete or in doubt. Otherwise reports which columns are used and which are not. */
wm_status wm_columns_accept(const wm_table_reader *reader, wm_texts headers, const wm_column_match *match,
                            wm_error *err);
