#include "api/tables/csv_grid.h"

#include "api/tables/csv_decimal.h"
#include "api/tables/csv_matrix.h"
#include "api/tables/header_name.h"
#include "api/tables/table_builder.h"
#include "compute/core/common.h"
#include "compute/core/listing.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef enum { VALUES, LABELS, INDEX, UNUSED } role;

typedef struct {
    const wm_table_reader *reader;
    wm_csv_layout *layout;
    unsigned char *roles; /* of each of the table's columns */
    bool *is_text;        /* of each of them, but only if some header is that of a note */
    size_t columns, rows; /* of values */
    size_t run_start;     /* every column from this one on holds values */
    size_t label_column;  /* the one whose cells name the rows, or the table's width */
    double *index_starts; /* for each INDEX column, its first number */
    wm_buffer values;
    wm_text_list labels;
    bool is_matrix;
    wm_csv_matrix matrix;
} grid;

size_t wm_csv_count_label_columns(const wm_csv_layout *layout)
{
    const size_t most = layout->headers.count ? WM_MIN(layout->width - 1, 8) : layout->width > 1;
    size_t count = 0;
    for (; count < most; count++) {
        const char *header = layout->headers.count ? layout->headers.items[count] : NULL;
        const bool announced = header && (!*header || wm_header_is_name(wm_span_of(header)));
        if (!announced && !(count == 0 && layout->has_labels) &&
            !wm_csv_column_is_text(layout->rows, layout->count, layout->margin + count))
            break;
    }
    return count;
}

/* In a grid, the option `rename` can mark a column as labels (`name`), as data (`value`) or as unused (nothing). */
static bool take_rename(const grid *g, size_t column, role *renamed)
{
    wm_rename *rename = wm_renames_find(g->reader->renames, g->layout->headers, column);
    if (!rename ||
        !(rename->column.size == 0 || wm_span_is(rename->column, "name") || wm_span_is(rename->column, "value")))
        return false;
    rename->used = true;
    *renamed = rename->column.size == 0 ? UNUSED : wm_span_is(rename->column, "name") ? LABELS : VALUES;
    return true;
}

static role role_of(const grid *g, size_t column, size_t leading_labels)
{
    const wm_csv_layout *layout = g->layout;
    role renamed = VALUES;
    if (!layout->headers.count)
        return column < leading_labels ? LABELS : VALUES;
    if (take_rename(g, column, &renamed))
        return renamed;
    if (column < leading_labels)
        return LABELS;
    if (column > 0 && g->is_text && g->is_text[column] && wm_header_is_note(wm_span_of(layout->headers.items[column])))
        return UNUSED;
    if (layout->width - leading_labels == 1 || !wm_header_is_index(wm_span_of(layout->headers.items[column])))
        return VALUES;
    /* In a matrix the headers are the names of places, and one may happen to be `id`. Only its first column can hold
     * labels, and those need not be consecutive. */
    return !g->is_matrix ? INDEX : column == 0 ? LABELS : VALUES;
}

static wm_status report_roles(const grid *g, role wanted, const char *what, wm_error *err)
{
    wm_listing names = {0};
    for (size_t i = 0; i < g->layout->width; i++) {
        const char *header = g->layout->headers.count ? g->layout->headers.items[i] : "";
        if (g->roles[i] == wanted)
            wm_listing_add(&names, "%zu%s%.40s%s", g->layout->margin + i + 1, *header ? " (" : "", header,
                           *header ? ")" : "");
    }
    return names.count
               ? wm_table_set_aside(g->reader, err, "column%s %s, %s", names.count > 1 ? "s" : "", names.text, what)
               : WM_OK;
}

/* A column headed `note` or the like is set aside if it holds text. */
static wm_status examine_notes(grid *g, wm_error *err)
{
    const wm_csv_layout *layout = g->layout;
    for (size_t i = 1; i < layout->headers.count && !g->is_matrix; i++) {
        WM_TRY(wm_poll_status(g->reader->poller, WM_HEADER_WORK, err));
        if (wm_header_is_note(wm_span_of(layout->headers.items[i])))
            return wm_csv_find_text_columns(layout->rows, layout->count, layout->margin, layout->width, &g->is_text,
                                            g->reader->arena, err);
    }
    return WM_OK;
}

static wm_status assign_roles(grid *g, bool *is_number, wm_error *err)
{
    const wm_csv_layout *layout = g->layout;
    const size_t leading_labels = wm_csv_count_label_columns(layout);
    g->label_column = layout->width;
    for (size_t i = 0; i < layout->width; i++) {
        WM_TRY(wm_poll_status(g->reader->poller, WM_HEADER_WORK, err));
        const role r = role_of(g, i, leading_labels);
        g->roles[i] = (unsigned char)r;
        is_number[i] = r == VALUES;
        g->columns += r == VALUES;
        g->run_start = r == VALUES ? g->run_start : i + 1;
        if (r == LABELS || (r == INDEX && g->label_column == layout->width))
            g->label_column = i;
        if (r == VALUES && i > 0 && i + 1 == layout->width && layout->headers.count && g->columns > 2 &&
            wm_csv_is_total_label(wm_span_of(layout->headers.items[i])) &&
            !wm_renames_find(g->reader->renames, layout->headers, i))
            return wm_table_refuse(g->reader, err,
                                   "is ambiguous: column %zu is headed \"%s\"; add the option rename=%s: to set it "
                                   "aside, or rename=%s:value if it is data",
                                   layout->margin + i + 1, layout->headers.items[i], layout->headers.items[i],
                                   layout->headers.items[i]);
    }
    if (g->columns == 0)
        return wm_table_refuse(g->reader, err,
                               "has only columns of labels; name one of numbers with the option rename=HEADER:value");
    WM_TRY(report_roles(g, LABELS, "labels", err));
    WM_TRY(report_roles(g, INDEX, "labels that count the rows", err));
    return report_roles(g, UNUSED, "unused", err);
}

static void describe_cell(const grid *g, const wm_text_cell *cell, wm_error *err)
{
    const wm_csv_scanner *s = &g->layout->data;
    if (cell->kind == WM_CELL_EMPTY) {
        wm_error_set(err, WM_INVALID_INPUT, g->reader->field->name, "row %zu, column %zu is empty", s->line, s->column);
        return;
    }
    wm_error_set(err, WM_INVALID_INPUT, g->reader->field->name, "row %zu, column %zu is \"%.*s\", not a finite number",
                 s->line, s->column, WM_QUOTE(cell->text));
    wm_table_hint_at_decimal(g->layout->data.decimal.mark, cell, err);
    if (s->column == 1 && cell->text.data[0] == '#' && !wm_text_cell_is_error(cell->text))
        wm_error_append(err, "; the line is shaped like a row, so remove either the # or the line");
    else if (g->rows == 0 && !g->layout->headers.count && g->reader->header == WM_HEADER_AUTO &&
             cell->kind >= WM_CELL_PLACEHOLDER)
        wm_error_append(err, "; if the row is a header, add the option header=true");
    else if (g->rows == 0 && g->layout->headers.count && g->columns > 1 && !g->is_matrix && cell->kind == WM_CELL_WORD)
        wm_error_append(err, "; if the column is not data, add the option rename=%.40s:",
                        g->layout->headers.items[s->column - 1 - g->layout->margin]);
}

static wm_status take_non_number(grid *g, const wm_text_cell *cell, size_t column, double *value, wm_error *err)
{
    g->reader->reading->has_booleans |= cell->kind == WM_CELL_BOOLEAN;
    const bool missing = cell->kind == WM_CELL_EMPTY || cell->kind == WM_CELL_MISSING;
    if (cell->kind == WM_CELL_BOOLEAN)
        return WM_OK;
    if (!g->is_matrix) {
        if (missing && (g->reader->field->flags & WM_MISSING))
            return WM_OK;
        describe_cell(g, cell, err);
        return WM_INVALID_INPUT;
    }
    if (!g->matrix.has_gap) {
        g->matrix.has_gap = true;
        describe_cell(g, cell, &g->matrix.first_gap);
    }
    *value = missing ? *value : NAN;
    const bool may_be_square = !g->layout->has_all_rows || g->layout->count == g->columns;
    if (missing || (may_be_square && wm_csv_matrix_is_diagonal(&g->matrix, g->rows, column)))
        return WM_OK;
    describe_cell(g, cell, err);
    return WM_INVALID_INPUT;
}

/* Checks that an index column counts the rows. It may start at 0 or 1, but a column of lengths starts at 1. */
static wm_status check_index(grid *g, const wm_text_cell *cell, size_t column, wm_error *err)
{
    const char *header = g->layout->headers.items[column];
    if (g->rows == 0)
        g->index_starts[column] = cell->value == 0 && !strcasestr(header, "length") ? 0 : 1;
    const double expected = g->index_starts[column] + (double)g->rows;
    if (cell->kind == WM_CELL_NUMBER && cell->value == expected)
        return WM_OK;
    return wm_table_refuse(g->reader, err,
                           "is ambiguous: the column \"%.40s\" is named as an index, but does not count the rows: row "
                           "%zu has \"%.*s\", not %.0f. Add the rows that are missing; or the option rename=%.40s:name "
                           "if it only labels them, or rename=%.40s:value if it is data",
                           header, g->layout->data.line, WM_QUOTE(cell->text), expected, header, header);
}

static wm_status take_label(grid *g, const wm_text_cell *cell, size_t column, wm_error *err)
{
    if (g->roles[column] == INDEX)
        WM_TRY(check_index(g, cell, column, err));
    if (g->roles[column] == LABELS && g->rows > 1 && !g->is_matrix && wm_csv_is_total_label(cell->text))
        return wm_csv_refuse_total_label(g->reader, g->layout->data.line, cell->text, err);
    if (column == g->label_column) {
        wm_text_list_add(&g->labels, cell);
        g->matrix.label = cell->text;
    }
    return WM_OK;
}

static wm_status read_row(grid *g, wm_error *err)
{
    const wm_csv_layout *layout = g->layout;
    wm_csv_scanner *s = &g->layout->data;
    const size_t edge = layout->margin + layout->width;
    double *values = (double *)wm_buffer_reserve(&g->values, g->columns * sizeof *values);
    if (!values)
        return wm_fail_memory(err);
    size_t taken = 0, filled = 0;
    for (wm_text_cell cell;;) {
        if (s->column >= layout->margin + g->run_start) {
            const size_t plain = wm_csv_take_numbers(s, values + taken, g->columns - taken);
            taken += plain;
            filled = plain ? s->column : filled;
        }
        if (!s->in_row || !wm_csv_next_cell(s, &cell))
            break;
        const size_t column = s->column - 1 - layout->margin;
        filled = cell.kind == WM_CELL_EMPTY ? filled : s->column;
        if (cell.kind != WM_CELL_NUMBER || s->column <= layout->margin)
            WM_TRY(wm_csv_check_cell(g->reader, layout, &cell, err));
        if (column >= layout->width)
            continue;
        if (g->roles[column] != VALUES) {
            WM_TRY(take_label(g, &cell, column, err));
            continue;
        }
        values[taken] = cell.value;
        if (cell.kind != WM_CELL_NUMBER)
            WM_TRY(take_non_number(g, &cell, taken, &values[taken], err));
        taken++;
    }
    /* The rows of a triangular distance chart end at the diagonal. */
    const bool ends_at_diagonal = g->is_matrix && s->column >= layout->margin + g->run_start && taken >= g->rows;
    if (filled > edge || (s->column < edge && !ends_at_diagonal))
        return wm_csv_refuse_width(g->reader, layout, filled > edge ? filled : s->column, err);
    if (s->column < edge)
        WM_TRY(wm_csv_matrix_take_short_row(g->reader, &g->matrix, s->line, g->columns,
                                            (size_t)(s->end - layout->rows->start.at), err));
    while (taken < g->columns)
        values[taken++] = NAN;
    g->values.size += g->columns * sizeof *values;
    g->rows++;
    return WM_OK;
}

static wm_status keep_column_labels(const grid *g, wm_error *err)
{
    const wm_texts headers = g->layout->headers;
    const char **labels;
    size_t count = 0;
    WM_TRY_ALLOC(g->reader->arena, labels, headers.count, err);
    for (size_t i = 0; i < headers.count; i++)
        if (g->roles[i] == VALUES)
            labels[count++] = headers.items[i];
    g->reader->reading->column_labels = (wm_texts){labels, count};
    return WM_OK;
}

/* A list's header that states a unit, as "Time (h)" does, fills the problem's field NAME_header, if it has one. */
static wm_status offer_header(const wm_table_reader *reader, const char *header, wm_error *err)
{
    if (wm_header_name_of(wm_span_of(header)).unit.size == 0)
        return WM_OK;
    char text[96];
    snprintf(text, sizeof text, "%s_header", reader->field->name);
    const char *name = wm_arena_text(reader->arena, wm_span_of(text), err);
    return name ? wm_readings_add(&reader->reading->extras, (wm_reading){name, wm_text(header)}, reader->arena, err)
                : WM_UNAVAILABLE;
}

static wm_status read_rows(grid *g, wm_error *err)
{
    const wm_table_reader *reader = g->reader;
    wm_reading *reading = reader->reading;
    WM_TRY(keep_column_labels(g, err));
    g->matrix.column_labels = reading->column_labels;
    for (bool more = true; more;) {
        WM_TRY(read_row(g, err));
        WM_TRY(wm_csv_layout_next_row(reader, g->layout, g->label_column == g->layout->width, &more, err));
    }
    WM_TRY(wm_csv_layout_close(reader, g->layout, err));
    WM_TRY(wm_text_list_close(&g->labels, &reading->row_labels, reader->arena, err));
    wm_array array = {WM_FLOAT64, 2, {g->rows, g->columns}, wm_arena_adopt(reader->arena, &g->values, err)};
    if (!array.data)
        return WM_UNAVAILABLE;
    if ((g->rows == 1 || g->columns == 1) && (reader->field->kind != WM_ARRAY || (reader->field->ranks & WM_RANK(1)))) {
        array = (wm_array){WM_FLOAT64, 1, {g->rows * g->columns}, array.data};
        if (reading->column_labels.count == 1)
            WM_TRY(offer_header(reader, reading->column_labels.items[0], err));
        reading->row_labels = g->columns > 1 ? reading->column_labels : reading->row_labels;
        reading->column_labels = (wm_texts){0};
    }
    reading->value = wm_array_value(array);
    return g->is_matrix ? wm_csv_matrix_close(reader, &g->matrix, err) : WM_OK;
}

wm_status wm_csv_read_grid(const wm_table_reader *reader, wm_csv_layout *layout, wm_error *err)
{
    grid g = {reader, layout, .values.meter = reader->arena->meter, .labels = wm_text_list_open(reader->arena),
              .is_matrix = reader->field->flags & WM_MATRIX};
    bool *is_number;
    WM_TRY_ALLOC(reader->arena, g.roles, layout->width, err);
    WM_TRY_ALLOC(reader->arena, g.index_starts, layout->headers.count, err);
    WM_TRY_ALLOC(reader->arena, is_number, layout->width, err);
    WM_TRY(wm_csv_check_split_numbers(reader, layout, err));
    WM_TRY(examine_notes(&g, err));
    WM_TRY(assign_roles(&g, is_number, err));
    WM_TRY(wm_csv_choose_decimal(reader, layout, is_number, false, err));
    const wm_status status = read_rows(&g, err);
    wm_buffer_free(&g.values);
    wm_buffer_free(&g.labels.bytes);
    return status;
}
