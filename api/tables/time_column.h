/* The column of times in a table of measurements (WM_TIME_AXIS): which one it is, and what its cells mean. Plain
 * numbers stay as they are, and clock times become seconds. Some cells can be understood only beside the others, so the
 * column is settled when it is closed. */
#pragma once

#include "api/tables/table_builder.h"

/* How well a header names the column, from worst to best. */
typedef enum {
    WM_NOT_TIME,
    WM_TIME_IF_CLOCK, /* "Kinetic read", which Gen5 writes above either times or the reads' numbers */
    WM_TIME_LOOSELY,  /* "Elapsed Time" */
    WM_TIME_EXACTLY,  /* "Time [s]" */
    WM_TIME_RENAMED,
} wm_time_fit;

/* For a cell that may be a header, before the rest of its row is known. */
wm_time_fit wm_time_header_fit(const wm_table_reader *reader, wm_span header);

/* The first cell of some kind, for messages. */
typedef struct {
    wm_cell_place place; /* its `row` is NULL if there was no such cell */
    char text[64];
} wm_time_example;

typedef struct {
    const wm_table_reader *reader;
    size_t index; /* among the headers */
    wm_time_fit fit;
    wm_span unit;    /* that the header states */
    wm_span below;   /* its cell in a row of units below the header, which the caller may set once it is open */
    wm_buffer cells; /* a wm_time_cell for each row */
    wm_time_example clock, two_parts, one_unit;
    wm_time_example plain; /* one that is not 0 */
    bool has_fraction;     /* a time of two parts has one, as only seconds do */
} wm_time_column;

typedef struct {
    double value;  /* NaN if it is missing */
    size_t number; /* its row's, as it was added */
    enum { WM_TIME_PLAIN, WM_TIME_CLOCK, WM_TIME_TWO_PARTS } form;
} wm_time_cell;

/* Finds the column among the headers, or refuses. The caller frees `cells`. */
wm_status wm_time_column_open(wm_time_column *column, const wm_table_reader *reader, wm_texts headers, wm_error *err);

wm_status wm_time_column_add(wm_time_column *column, const wm_text_cell *cell, size_t number,
                             const wm_cell_place *place, wm_error *err);

/* Gives each of `cells` its final value, or refuses a column that has two readings. Reports clock times. */
wm_status wm_time_column_settle(wm_time_column *column, wm_error *err);

/* Once it is settled: what an axis of these times is called, such as "Time (h)". `*label` is NULL if the file says no
 * more than that they are times. */
wm_status wm_time_column_label(const wm_time_column *column, const char *header, const char **label, wm_error *err);

static inline bool wm_time_column_has_clock(const wm_time_column *column)
{
    return column->clock.place.row || column->two_parts.place.row;
}
