/* The layout of a CSV file: where its data is, and its header. The readers of grids and tables start from this. */
#pragma once

#include "api/tables/csv_sample.h"
#include "api/tables/reader.h"

typedef struct {
    const wm_csv_row *rows; /* the first rows of data; there is at least one */
    size_t count;
    bool has_all_rows;       /* the file has no others */
    size_t margin;           /* empty columns to the left of the table */
    size_t width;            /* of the table, with its labels */
    size_t width_line;       /* the line from which that width was taken, for messages */
    wm_texts headers;        /* one for each column, or none */
    const wm_csv_row *units; /* a row of them below the header, or NULL */
    bool has_labels;         /* the header says that the first column is labels, whatever it holds */
    bool has_title;          /* a row of one cell stands directly above the data */
    wm_csv_scanner data;     /* at the start of the row that is being read */
    size_t empty_rows;       /* runs of empty rows that were skipped between rows of data */
    bool header_is_comment;
    bool has_one_series; /* as in wm_other_columns */
} wm_csv_layout;

/* Reports the titles and the header as set aside. */
wm_status wm_csv_find_layout(const wm_table_reader *reader, wm_span text, wm_csv_layout *layout, wm_error *err);

/* Reports the rows from `first` to the one at `last_line` as titles. */
wm_status wm_csv_report_titles(const wm_table_reader *reader, const wm_csv_row *first, size_t last_line, wm_error *err);

/* Moves to the next row of data, or sets `*more` to false. `needs_every_row` refuses an empty row between two others:
 * any in a single column, and one of bare separators in a wider table. */
wm_status wm_csv_layout_next_row(const wm_table_reader *reader, wm_csv_layout *layout, bool needs_every_row, bool *more,
                                 wm_error *err);

/* After the last row: reports the comments and the empty rows. */
wm_status wm_csv_layout_close(const wm_table_reader *reader, const wm_csv_layout *layout, wm_error *err);

/* Errors about the row being read. The first refuses it for having `cells` cells. The second refuses a cell that lies
 * left of the table or has an unclosed quote, and accepts any other. */
wm_status wm_csv_refuse_width(const wm_table_reader *reader, const wm_csv_layout *layout, size_t cells, wm_error *err);
wm_status wm_csv_check_cell(const wm_table_reader *reader, const wm_csv_layout *layout, const wm_text_cell *cell,
                            wm_error *err);

/* Whether a label is `total`, `mean` or the like, so that its row or column is probably not data. */
bool wm_csv_is_total_label(wm_span label);
wm_status wm_csv_refuse_total_label(const wm_table_reader *reader, size_t line, wm_span label, wm_error *err);

/* Refuses a table whose last row, of `rows` and at `line`, has such a label. */
wm_status wm_csv_check_last_label(const wm_table_reader *reader, size_t rows, size_t line, wm_span label,
                                  wm_error *err);

/* The cells of the shortest of the first rows. */
size_t wm_csv_fewest_cells(const wm_csv_layout *layout);
