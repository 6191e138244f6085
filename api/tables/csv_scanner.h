/* CSV text as rows and cells. It knows no field and allocates nothing, so a copy of a scanner looks ahead. */
#pragma once

#include "api/tables/cell.h"
#include "compute/core/interrupt.h"

#include <stdint.h>

/* What a typical row of data is like. A line that begins with # is a comment unless it could be such a row. */
typedef struct {
    size_t cells;     /* 0 makes every such line a comment, and SIZE_MAX none */
    size_t numbered;  /* cells up to its last number */
    uint64_t numbers; /* a bit for each of its first 64 cells that is a number */
} wm_csv_pattern;

static inline bool wm_csv_pattern_has_number(const wm_csv_pattern *pattern, size_t column)
{
    return column < pattern->numbered && (column >= 64 || (pattern->numbers >> column & 1));
}

typedef struct {
    const char *at, *end;
    wm_poller *poller; /* may be NULL; once it has stopped, the scanner acts as if the text had ended */
    char separator;    /* a space stands for any run of spaces and tabs */
    wm_decimal decimal;
    wm_csv_pattern pattern;
    bool has_colours;  /* a line whose first cell is #rrggbb is a row, whatever the pattern */
    size_t line;       /* of the file, from 1, on which this row begins */
    size_t lines_done; /* line ends passed */
    size_t column;     /* cells taken from this row */
    bool in_row;       /* it has another cell */

    /* The lines of the first empty row, and of the first that had only separators, since the row before; or 0. */
    size_t empty_line, separators_line;
    size_t comments, first_comment_line; /* so far */
} wm_csv_scanner;

wm_csv_scanner wm_csv_scan(wm_span text, char separator, wm_poller *poller);

/* Moves to the next row that is not a comment and has something in a cell. False at the end. */
bool wm_csv_next_row(wm_csv_scanner *s);

/* False once the row has ended. */
bool wm_csv_next_cell(wm_csv_scanner *s, wm_text_cell *cell);

/* The fast path through a large grid: reads up to `most` cells that are plain numbers, and returns how many. It may
 * return before a cell that is one, so the caller goes on with wm_csv_next_cell. */
size_t wm_csv_take_numbers(wm_csv_scanner *s, double *values, size_t most);
