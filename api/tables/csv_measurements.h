/* A CSV file of measurements over time (WM_TIME_AXIS), as an instrument saved it. */
#pragma once

#include "api/tables/reader.h"

/* Leaves the reading as it was if the file has no block of readings that csv_block.c knows. */
wm_status wm_csv_read_measurements(const wm_table_reader *reader, wm_span text, wm_error *err);
