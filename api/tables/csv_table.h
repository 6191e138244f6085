/* A CSV file whose header names a field's columns. */
#pragma once

#include "api/tables/columns.h"
#include "api/tables/csv_layout.h"

wm_column_match wm_csv_match_columns(const wm_table_reader *reader, const wm_csv_layout *layout);

/* Refuses a match that is incomplete or in doubt. */
wm_status wm_csv_read_table(const wm_table_reader *reader, wm_csv_layout *layout, const wm_column_match *match,
                            wm_error *err);
