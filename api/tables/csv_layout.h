/* Where a CSV file's data is, and what heads its columns. The readers of grids and of tables both start from this. */
#pragma once

#include "api/tables/csv_sample.h"
#include "api/tables/reader.h"

typedef struct {
    const wm_csv_row *rows; /* the first rows of data; there is at least one */
    size_t count;
    bool has_all_rows;   /* the file has no others */
    size_t margin;       /* empty columns to the left of the table */
    size_t width;        /* of the table, with its labels */
    size_t width_line;   /* the line that shows that width */
    wm_texts headers;    /* one for each column, or none */
    bool has_labels;     /* the header says that the first column is labels, whatever it holds */
    bool has_title;      /* a row of one cell stands directly above the data */
    wm_csv_scanner data; /* at the start of the row that is being read */
    size_t empty_rows;   /* places within the data where some were passed over */
    bool header_is_comment;
} wm_csv_layout;

/* Reports the titles and the header as set aside. */
wm_status wm_csv_find_layout(const wm_table_reader *reader, wm_span text, wm_csv_layout *layout, wm_error *err);

/* Moves to the next row of data, or sets `*more` to false. `needs_every_row` refuses an empty row between two others:
 * any in a single column, and one of bare separators in a wider table. */
wm_status wm_csv_layout_next_row(const wm_table_reader *reader, wm_csv_layout *layout, bool needs_every_row, bool *more,
                                 wm_error *err);

/* After the last row: reports the comments and the empty rows. */
wm_status wm_csv_layout_close(const wm_table_reader *reader, const wm_csv_layout *layout, wm_error *err);

/* Refusals of the row being read: it has `cells` cells, or this cell lies outside the table or is an open quote. */
wm_status wm_csv_refuse_width(const wm_table_reader *reader, const wm_csv_layout *layout, size_t cells, wm_error *err);
wm_status wm_csv_check_cell(const wm_table_reader *reader, const wm_csv_layout *layout, const wm_text_cell *cell,
                            wm_error *err);

/* Whether a label is one that a spreadsheet's user puts beside a sum of the data. */
bool wm_csv_is_total_label(wm_span label);
