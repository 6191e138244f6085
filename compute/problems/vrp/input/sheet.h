/* A view of the table `stops` or `fleet` that finds a cell by its declared column, and names it in refusals as the
 * user's file does. A column that the table lacks is all blank. */
#pragma once

#include "compute/problems/vrp/input/columns.h"
#include "compute/problems/vrp/input/input.h"

typedef struct {
    const char *field;
    const wm_field *declared;
    size_t rows;
    const wm_column *columns[WM_MAX_COLUMNS]; /* NULL where the table lacks one */
    const char *headers[WM_MAX_COLUMNS];      /* as in the file, while that is known */
    const size_t *lines;                      /* may be NULL */
    const uint32_t *clock_cells;              /* as in wm_reading; only during `adopt` */
} wm_sheet;

/* `reading` may be NULL, or may be no table. The sheet then has no rows. */
wm_sheet wm_sheet_of_reading(const wm_reading *reading, const wm_field *declared);

wm_sheet wm_sheet_of_stops(const wm_vrp_input *in);

/* The request's `fleet`, or else a file's own, or else one blank row. */
wm_sheet wm_sheet_of_fleet(const wm_vrp_input *in);

static inline double wm_sheet_number(const wm_sheet *sheet, int column, size_t row, double if_blank)
{
    const wm_column *cells = sheet->columns[column];
    const double number = cells ? wm_array_get(&cells->numbers, wm_column_index(cells, row)) : NAN;
    return isnan(number) ? if_blank : number;
}

/* INFINITY if the cell is blank, or so large that it must mean no limit. */
static inline double wm_sheet_limit(const wm_sheet *sheet, int column, size_t row)
{
    const double limit = wm_sheet_number(sheet, column, row, INFINITY);
    return limit < WM_FORBIDDEN_FROM ? limit : INFINITY;
}

static inline const char *wm_sheet_text(const wm_sheet *sheet, int column, size_t row)
{
    const wm_column *cells = sheet->columns[column];
    return cells ? cells->texts.items[wm_column_index(cells, row)] : "";
}

static inline bool wm_sheet_is_clock_time(const wm_sheet *sheet, int column, size_t row)
{
    return sheet->clock_cells && (sheet->clock_cells[row] >> column & 1);
}

/* The row's number in messages. */
static inline size_t wm_sheet_line(const wm_sheet *sheet, size_t row)
{
    return sheet->lines ? sheet->lines[row] : row + 1;
}

/* Whether a cell of text is blank, or has what a program or a person writes for a blank, such as NA or a dash. */
bool wm_text_is_blank(const char *text);

/* Fails with WM_INVALID_INPUT. The words follow the cell's place, as in `row 3, column "Until" is ...`. */
wm_status wm_sheet_refuse(const wm_sheet *sheet, int column, size_t row, wm_error *err, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

/* Refuses a number outside its column's bounds. The readers of tables do so too, but not those of VRPLIB files. */
wm_status wm_sheet_check_bounds(const wm_sheet *sheet, wm_error *err);

/* Reads the window of the column `earliest` and the one after it, and refuses one that ends before it begins. */
wm_status wm_sheet_window(const wm_sheet *sheet, int earliest, size_t row, bool as_clock_times, double *opens,
                          double *closes, wm_error *err);
