/* Reading the cells, once the layout is known. Errors count rows and columns as a spreadsheet shows them. */
#include "api/formats/csv.h"

#include "api/formats/csv_layout.h"
#include "api/formats/unicode.h"
#include "compute/core/common.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MOST_SHEET_COLUMNS = 64 };

typedef struct {
    size_t row, column; /* 0 if there is no such cell */
    wm_span text;
} place;

/* What the numbers show of their decimal mark, where it could be either. */
typedef struct {
    place point, comma; /* the first with each */
    place round;        /* the first like 1,200 */
    bool plain;         /* one has no mark */
    bool decimal;       /* one has a mark that could not be grouping thousands */
} marks;

typedef struct {
    const wm_field *field;
    wm_csv_layout layout;
    wm_csv_scanner s;
    wm_arena *arena;
    wm_reading *reading;
    wm_buffer values, labels, texts;
    bool is_sheet; /* the problem may pick columns by name, so words do not end the reading */
    size_t rows;
    marks marks;
    place padded; /* the first cell like 05 in a second column */
} table;

static wm_status refuse_cell(const table *t, const wm_cell *cell, wm_error *err)
{
    const char *name = t->field->name;
    const size_t row = t->s.row, column = t->s.column;
    if (cell->kind == WM_CELL_UNCLOSED)
        return wm_fail(err, WM_MALFORMED, name, "row %zu, column %zu opens a quote that is never closed", row, column);
    if (cell->kind == WM_CELL_EMPTY)
        return wm_fail(err, WM_INVALID_INPUT, name, "row %zu, column %zu is empty", row, column);
    size_t digits = 0, groupers = 0;
    for (size_t i = 0; i < cell->text.size; i++) {
        digits += isdigit((unsigned char)cell->text.data[i]) != 0;
        groupers += strchr("-.,' ", cell->text.data[i]) != NULL;
    }
    const bool grouped = digits > 1 && digits + groupers == cell->text.size;
    return wm_fail(
        err, WM_INVALID_INPUT, name, "row %zu, column %zu is \"%.*s\", not a finite number%s", row, column,
        WM_QUOTE(cell->text),
        grouped ? "; thousands must not be grouped, and a decimal comma needs semicolons or tabs between cells" : "");
}

static wm_status keep_text(table *t, wm_buffer *list, const wm_cell *cell, wm_error *err)
{
    const char *text = wm_unicode_label(cell->text, cell->quoted, t->arena, err);
    wm_buffer_append(list, &text, sizeof text);
    return text ? WM_OK : WM_UNAVAILABLE;
}

static wm_status keep_list(table *t, wm_buffer *list, wm_texts *texts, wm_error *err)
{
    if (list->size == 0 && !list->failed)
        return WM_OK;
    texts->count = list->size / sizeof *texts->items;
    texts->items = wm_arena_adopt(t->arena, list, err);
    return texts->items ? WM_OK : WM_UNAVAILABLE;
}

static void note_marks(table *t, wm_span text)
{
    marks *m = &t->marks;
    text = wm_span_from(text, text.data[0] == '-');
    size_t at = 0;
    while (at < text.size && text.data[at] != '.' && text.data[at] != ',')
        at++;
    if (at == text.size) {
        m->plain = true;
        return;
    }
    const place here = {t->s.row, t->s.column, text};
    place *first = text.data[at] == '.' ? &m->point : &m->comma;
    *first = first->row ? *first : here;
    m->decimal |=
        at < 1 || at > 3 || text.size != at + 4 || text.data[0] == '0' || isalpha((unsigned char)text.data[at + 2]);
    if (!m->round.row && text.data[text.size - 1] == '0')
        m->round = here;
}

/* A spreadsheet that writes 950 would not write 1.2 as 1,200. Nor does one that separates by tabs group by points. */
static wm_status check_marks(const table *t, wm_error *err)
{
    const marks *m = &t->marks;
    if (m->point.row && m->comma.row)
        return wm_fail(err, WM_INVALID_INPUT, t->field->name,
                       "is ambiguous: row %zu, column %zu is \"%.*s\", but row %zu, column %zu is \"%.*s\"; use one "
                       "decimal mark, and do not group thousands",
                       m->point.row, m->point.column, WM_QUOTE(m->point.text), m->comma.row, m->comma.column,
                       WM_QUOTE(m->comma.text));
    if (m->round.row && m->plain && !m->decimal && (m->comma.row || t->s.separator == ';'))
        return wm_fail(err, WM_INVALID_INPUT, t->field->name,
                       "is ambiguous: row %zu, column %zu is \"%.*s\", which may be grouped thousands; save it "
                       "without grouping, or without zeros at the end",
                       m->round.row, m->round.column, WM_QUOTE(m->round.text));
    if (t->padded.row && t->layout.width == 2 && (t->field->ranks & WM_RANK(1)))
        return wm_fail(err, WM_INVALID_INPUT, t->field->name,
                       "is ambiguous: row %zu may be one number with a decimal comma; use points, or end each row "
                       "with a semicolon",
                       t->padded.row);
    return WM_OK;
}

static wm_status take_odd_value(table *t, const wm_cell *cell, wm_error *err)
{
    t->reading->has_booleans |= cell->kind == WM_CELL_BOOLEAN;
    if (cell->kind == WM_CELL_BOOLEAN || (cell->kind <= WM_CELL_MISSING && (t->field->flags & WM_MISSING)))
        return WM_OK;
    if (!t->is_sheet || cell->kind == WM_CELL_UNCLOSED)
        return refuse_cell(t, cell, err);
    if (t->reading->fault)
        return WM_OK;
    wm_error *fault = wm_arena_alloc(t->arena, 1, sizeof *fault, err);
    if (!fault)
        return WM_UNAVAILABLE;
    refuse_cell(t, cell, fault);
    t->reading->fault = fault;
    return WM_OK;
}

static inline wm_status take_value(table *t, const wm_cell *cell, double *value, wm_error *err)
{
    *value = cell->value;
    if (cell->kind != WM_CELL_NUMBER)
        WM_TRY(take_odd_value(t, cell, err));
    else if (wm_csv_comma_is_decimal(t->s.separator))
        note_marks(t, cell->text);
    else if (t->s.column == 2 && t->s.separator == ',' && !t->padded.row && cell->text.size > 1 &&
             cell->text.data[0] == '0' && isdigit((unsigned char)cell->text.data[1]))
        t->padded = (place){t->s.row, 2, cell->text};
    return t->is_sheet ? keep_text(t, &t->texts, cell, err) : WM_OK;
}

static wm_status refuse_width(const table *t, size_t cells, wm_error *err)
{
    const wm_csv_layout *layout = &t->layout;
    const size_t skipped = layout->margin + layout->labelled;
    return wm_fail(err, WM_INVALID_INPUT, t->field->name, "row %zu has %zu values, row %zu has %zu", t->s.row,
                   cells - WM_MIN(cells, skipped), layout->widest_row, layout->width - layout->labelled);
}

static wm_status read_row(table *t, wm_error *err)
{
    const wm_csv_layout *layout = &t->layout;
    const size_t first = layout->margin + layout->labelled, columns = layout->width - layout->labelled;
    double *values = (double *)wm_buffer_reserve(&t->values, columns * sizeof *values);
    if (!values)
        return wm_fail_memory(err);
    size_t filled = 0;
    for (wm_cell cell; wm_csv_next_cell(&t->s, &cell);) {
        const size_t column = t->s.column - 1;
        filled = cell.kind == WM_CELL_EMPTY ? filled : column + 1;
        if (column >= first && column < first + columns)
            WM_TRY(take_value(t, &cell, &values[column - first], err));
        else if (column < layout->margin && filled)
            return wm_fail(err, WM_INVALID_INPUT, t->field->name,
                           "row %zu has \"%.*s\" in column %zu, left of the table", t->s.row, WM_QUOTE(cell.text),
                           column + 1);
        else if (column < first && column == layout->margin)
            WM_TRY(filled ? keep_text(t, &t->labels, &cell, err) : refuse_cell(t, &cell, err));
    }
    if (t->s.column < first + columns || filled > first + columns)
        return refuse_width(t, WM_MIN(t->s.column, filled), err);
    t->values.size += columns * sizeof *values;
    t->rows++;
    return WM_OK;
}

static wm_status read_header(table *t, wm_error *err)
{
    const wm_csv_layout *layout = &t->layout;
    const size_t first = layout->margin + (layout->labelled && !layout->header_is_short);
    wm_csv_scanner s = layout->header;
    for (wm_cell cell; s.column < first + layout->width - layout->labelled && wm_csv_next_cell(&s, &cell);)
        if (s.column > first)
            WM_TRY(keep_text(t, &t->texts, &cell, err));
    return keep_list(t, &t->texts, &t->reading->column_labels, err);
}

/* pandas heads unnamed columns 0, 1, 2 and so on. */
static bool may_be_headed_by_numbers(const table *t)
{
    const size_t columns = t->layout.width;
    if (t->layout.header.in_row || t->layout.labelled || t->rows < 2 ||
        ((t->field->flags & WM_SHEET) && t->rows == columns))
        return false;
    wm_csv_scanner s = t->layout.data;
    for (wm_cell cell; s.column < t->layout.margin + columns && wm_csv_next_cell(&s, &cell);) {
        if (s.column <= t->layout.margin)
            continue;
        for (size_t i = 0; i < cell.text.size; i++)
            if (!isdigit((unsigned char)cell.text.data[i]))
                return false;
        if (cell.value != (double)(s.column - 1 - t->layout.margin))
            return false;
    }
    return true;
}

static wm_status check_last_label(const table *t, size_t row, wm_error *err)
{
    static const char *const summaries[] = {"total", "total:", "totals", "grand total", "sum", "mean", "average"};
    if (!t->layout.labelled || t->rows < 3 || t->labels.failed)
        return WM_OK;
    const char *label = ((const char **)t->labels.data)[t->rows - 1];
    for (size_t i = 0; i < WM_COUNT(summaries); i++)
        if (wm_span_is(wm_span_of(label), summaries[i]))
            return wm_fail(err, WM_INVALID_INPUT, t->field->name,
                           "is ambiguous: row %zu is labelled \"%s\"; remove it, or rename it if it is data", row,
                           label);
    return WM_OK;
}

static wm_status read_table(table *t, wm_csv_header header, wm_error *err)
{
    WM_TRY(read_header(t, err));
    size_t last_row = 0;
    do {
        last_row = t->s.row;
        WM_TRY(read_row(t, err));
    } while (wm_csv_next_row(&t->s));
    WM_TRY(check_last_label(t, last_row, err));
    WM_TRY(check_marks(t, err));
    if (header == WM_HEADER_UNSAID && may_be_headed_by_numbers(t))
        return wm_fail(err, WM_INVALID_INPUT, t->field->name,
                       "is ambiguous: row %zu counts from 0, as the header that pandas writes does; add the option "
                       "header=true if it is one, or header=false if it is data",
                       t->layout.data.row);

    const size_t columns = t->layout.width - t->layout.labelled;
    wm_array array = {WM_FLOAT64, 2, {t->rows, columns}, wm_arena_adopt(t->arena, &t->values, err)};
    if (!array.data)
        return WM_UNAVAILABLE;
    if ((t->rows == 1 || columns == 1) && (t->field->kind != WM_ARRAY || (t->field->ranks & WM_RANK(1))))
        array = (wm_array){WM_FLOAT64, 1, {t->rows * columns}, array.data};
    t->reading->value = wm_array_value(array);
    t->reading->is_table = true;
    WM_TRY(keep_list(t, &t->labels, &t->reading->row_labels, err));
    return keep_list(t, &t->texts, &t->reading->cell_texts, err);
}

wm_status wm_csv_read(wm_span text, const wm_field *field, wm_csv_header header, wm_arena *arena, wm_reading *reading,
                      wm_error *err)
{
    const wm_buffer empty = {.meter = arena->meter};
    table t = {.field = field, .arena = arena, .reading = reading, .values = empty, .labels = empty, .texts = empty};
    WM_TRY(wm_csv_find_layout(text, field, header, &t.layout, err));
    t.s = t.layout.data;
    t.is_sheet = (field->flags & WM_SHEET) && t.layout.header.in_row && t.layout.width <= MOST_SHEET_COLUMNS;
    const wm_status status = read_table(&t, header, err);
    wm_buffer_free(&t.values);
    wm_buffer_free(&t.labels);
    wm_buffer_free(&t.texts);
    return status;
}
