/* Readings: the values of a request as the readers found them, before their fields have checked them. */
#pragma once

#include "compute/core/record.h"

enum { WM_MAX_COLUMNS = 24, WM_MAX_NOTES = 24 };

/* What a reader made of a file, for the job to report. */
typedef struct wm_understood {
    size_t column_count;
    struct {
        const char *ours, *theirs; /* a declared column's name, and its header in the file */
    } columns[WM_MAX_COLUMNS];
    size_t note_count;
    const char *set_aside[WM_MAX_NOTES];
} wm_understood;

/* What a reader found in one column of a table of measurements (WM_TIME_AXIS). Such a table still has the columns that
 * nobody will use, so a name may be empty or be there twice. A cell that is missing or damaged is NaN, even a time. */
typedef struct {
    const char *fault;    /* the refusal to give if the column is used, or NULL */
    size_t number;        /* its place in the file, from 1 */
    size_t filled_rows;   /* the rows up to its last cell that is not blank */
    bool is_bookkeeping;  /* it is an instrument's own, such as the temperature or the number of the cycle */
    bool has_clock_times; /* such as 1:30:00, which are now seconds */
} wm_column_finding;

/* A list of readings, which starts zeroed. A reading stays where it is while others are added. */
typedef struct {
    struct wm_reading_node *first;
} wm_readings;

typedef struct {
    const char *name;
    wm_value value;    /* a table only if the field declares columns, and the file named them */
    bool bare;         /* it was the whole body */
    bool is_finite;    /* its cells are known to be, so they need not be searched */
    bool has_booleans; /* some cells were true or false */
    bool has_colours;  /* it came from an image in colour, and each cell is 0xRRGGBB */
    /* The file did not state its layout, as CSV does not: a missing cell may just have been left blank, and a column
     * may only number the rows. Such an array is in the arena, and may be changed in place. */
    bool layout_is_inferred;
    bool has_other_form;                /* the file also had the columns of a later form of its table */
    wm_texts unused_columns;            /* the headers of a table's unused columns that hold numbers or clock times */
    wm_array row_offsets;               /* int64, only if rows differ in length; the value is then flat */
    wm_texts row_labels, column_labels; /* the text round an array's edges; a vector has only the first */
    const size_t *lines; /* for each row of a table, its number in messages: in CSV, its line. May be NULL */
    /* For each row of a table, bit i says that the cell of declared column i was a clock time. NULL if none was. */
    const uint32_t *clock_cells;
    wm_understood *understood;         /* NULL if there is nothing to report */
    const wm_column_finding *findings; /* one for each column of a table of measurements; otherwise NULL */

    /* What else the file held. One that is named after a field fills that field, unless the request gives it. The
     * others are there for the problem's `adopt`. */
    wm_readings extras;
    wm_readings members; /* of a group, whose own value is empty */
} wm_reading;

typedef struct wm_reading_node {
    wm_reading reading;
    struct wm_reading_node *next;
} wm_reading_node;

/* The number that messages give a row of a table. */
static inline size_t wm_reading_line(const wm_reading *reading, size_t row)
{
    return reading->lines ? reading->lines[row] : row + 1;
}

wm_reading *wm_readings_find(const wm_readings *readings, const char *name);

/* Puts it first. Its name must not be there yet. */
wm_status wm_readings_add(wm_readings *readings, wm_reading reading, wm_arena *arena, wm_error *err);

/* Gives the reading an empty report, if it has none. */
wm_status wm_reading_begin_report(wm_reading *reading, wm_arena *arena, wm_error *err);

/* Reports something in the file that was not taken as data, or not as it stood. */
wm_status wm_reading_set_aside(wm_reading *reading, wm_arena *arena, wm_error *err, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Reports which of the file's columns one of ours was. Both texts must outlive the reading. */
wm_status wm_reading_report_column(wm_reading *reading, const char *ours, const char *theirs, wm_arena *arena,
                                   wm_error *err);

/* Takes a column out of that report, and reports it as set aside for this reason. */
wm_status wm_reading_drop_column(wm_reading *reading, const char *ours, const char *why, wm_arena *arena,
                                 wm_error *err);
