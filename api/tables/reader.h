/* What every reader of a table is given. docs/reference/files.md has the rules that they share: each cell is used, or
 * is set aside for a reason that the job reports, or the file is refused with that cell's row and column. */
#pragma once

#include "api/tables/renames.h"
#include "compute/core/field.h"
#include "compute/core/interrupt.h"

/* What the request says of a header row. */
typedef enum { WM_HEADER_AUTO, WM_HEADER_PRESENT, WM_HEADER_ABSENT } wm_csv_header;

typedef struct {
    const wm_field *field;
    wm_csv_header header;
    char decimal;        /* the decimal mark, or 0 if the request does not say */
    wm_renames *renames; /* may be NULL */
    wm_arena *arena;
    wm_reading *reading; /* where the value goes, with the report of what was set aside */
    wm_poller *poller;   /* may be NULL */
} wm_table_reader;

#define wm_table_refuse(reader, err, ...) wm_fail(err, WM_INVALID_INPUT, (reader)->field->name, __VA_ARGS__)
#define wm_table_set_aside(reader, ...) wm_reading_set_aside((reader)->reading, (reader)->arena, __VA_ARGS__)
