/* Where the numbers are in a table that a person saved: told from its first rows. See docs/files.md. */
#pragma once

#include "api/formats/csv.h"
#include "api/formats/csv_scanner.h"

typedef struct {
    wm_csv_scanner header; /* at the start of that row; `in_row` is false if there is none */
    wm_csv_scanner data;   /* at the start of the first row of data */
    size_t margin;         /* empty columns to the left of the table */
    size_t width;          /* of a row of data, with its label and without the margin */
    size_t widest_row;     /* one that has that width */
    bool labelled;         /* the first column holds labels */
    bool header_is_short;  /* it has no cell above the labels, as R writes it */
} wm_csv_layout;

wm_status wm_csv_find_layout(wm_span text, const wm_field *field, wm_csv_header header, wm_csv_layout *layout,
                             wm_error *err);
