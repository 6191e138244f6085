/* Tables of numbers as people save them: CSV and its kin. docs/files.md has the rules. */
#pragma once

#include "compute/core/field.h"

/* What the request says of a header row. */
typedef enum { WM_HEADER_UNSAID, WM_HEADER_PRESENT, WM_HEADER_ABSENT } wm_csv_header;

/* The text is UTF-8, or a Windows code page. One row or one column is 1-D if the field allows that. */
wm_status wm_csv_read(wm_span text, const wm_field *field, wm_csv_header header, wm_arena *arena, wm_reading *reading,
                      wm_error *err);
