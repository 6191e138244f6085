/* A block of readings with the times along one row and a curve in each row below, as Tecan's and BMG's software write
 * it. Each of the file's rows becomes a column of the table. */
#pragma once

#include "api/tables/csv_block.h"
#include "api/tables/csv_layout.h"

/* The layout is that of the rows below the times. */
wm_status wm_csv_read_transposed(const wm_table_reader *reader, const wm_csv_block *block, wm_csv_layout *layout,
                                 wm_error *err);
