/* What stands above a CSV file's data: titles, a header and a row of units. */
#pragma once

#include "api/tables/csv_sample.h"
#include "api/tables/reader.h"

typedef struct {
    size_t titles;            /* rows of the sample before the header, or before the data if there is none */
    const wm_csv_row *header; /* may be NULL */
    const wm_csv_row *data;   /* the first row of data; past the sample if there is none */
    bool header_is_short;     /* it has no cell above the rows' labels, as R writes it */
    bool announces_labels;    /* it is a row of ids under a named corner, so the first column has ids too */
} wm_csv_heading;

wm_status wm_csv_find_heading(const wm_table_reader *reader, const wm_csv_sample *sample, wm_csv_heading *heading,
                              wm_error *err);
