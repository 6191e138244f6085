/* Delimited text: commas, semicolons, tabs, bars or spaces, with the titles and labels of spreadsheets. */
#pragma once

#include "api/tables/reader.h"

/* The text is UTF-8. The reading becomes a table if its header names the field's columns, and else an array.
 * For a WM_TABLE it is a table or is refused. */
wm_status wm_csv_read(const wm_table_reader *reader, wm_span text, wm_error *err);
