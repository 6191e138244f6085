/* A CSV file whose header names a field's columns. */
#pragma once

#include "api/tables/columns.h"
#include "api/tables/csv_frame.h"

wm_column_match wm_csv_match_columns(const wm_reader *reader, const wm_csv_frame *frame);

/* Refuses a match that is incomplete or in doubt. */
wm_status wm_csv_read_table(const wm_reader *reader, wm_csv_frame *frame, const wm_column_match *match, wm_error *err);
