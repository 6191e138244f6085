/* ESRI's ASCII grid, a raster with a header of its own. */
#pragma once

#include "api/tables/reader.h"

bool wm_esri_detect(wm_span text);

/* A cell that is the file's NODATA_value is missing, and is refused. */
wm_status wm_esri_read(const wm_table_reader *reader, wm_span text, wm_error *err);
