/* An NPZ file with a vector for each column, for a field with WM_OTHER_COLUMNS. */
#pragma once

#include "api/tables/reader.h"

/* `room` is as for wm_gzip_inflate. Columns may point into the file. */
wm_status wm_npz_table_read(const wm_table_reader *reader, wm_span file, size_t *room, wm_error *err);
