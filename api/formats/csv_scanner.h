/* A table's text as rows and cells. It allocates nothing, so a copy of a scanner looks ahead. */
#pragma once

#include "compute/core/text.h"

typedef struct {
    const char *at, *end;
    char separator; /* a space stands for any run of spaces and tabs */
    size_t row;     /* counted from 1 as a spreadsheet does, with empty rows and comments */
    size_t column;  /* cells taken from this row */
    bool in_row;    /* it has another cell */
} wm_csv_scanner;

typedef enum {
    WM_CELL_EMPTY,
    WM_CELL_NUMBER,
    WM_CELL_BOOLEAN,
    WM_CELL_MISSING, /* NA, inf and the like */
    WM_CELL_FAULT,   /* a spreadsheet's error, such as #DIV/0! */
    WM_CELL_WORD,
    WM_CELL_UNCLOSED, /* a quote that never ends */
} wm_cell_kind;

typedef struct {
    wm_cell_kind kind;
    double value;
    wm_span text; /* without its quotes or the blanks round it */
    bool quoted;
} wm_cell;

/* Only where semicolons or tabs separate. */
static inline bool wm_csv_comma_is_decimal(char separator)
{
    return separator == ';' || separator == '\t';
}

wm_csv_scanner wm_csv_scan(wm_span text, char separator);

/* Moves to the next row that is not a comment and has something in a cell. False at the end. */
bool wm_csv_next_row(wm_csv_scanner *s);

/* False once the row has ended. */
bool wm_csv_next_cell(wm_csv_scanner *s, wm_cell *cell);
