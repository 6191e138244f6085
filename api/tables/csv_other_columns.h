/* A CSV file whose header gives the user's own names to its columns. */
#pragma once

#include "api/tables/csv_layout.h"

/* The layout must have a header. */
wm_status wm_csv_read_other_columns(const wm_table_reader *reader, wm_csv_layout *layout, wm_error *err);
