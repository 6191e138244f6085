#include "api/tables/other_columns.h"

#include "api/tables/measurements.h"
#include "compute/core/listing.h"
#include "compute/core/number.h"
#include "compute/core/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Never loosely, since a user's own column may be called `rate_id`. */
static const wm_field *find_declared(const wm_field *columns, const char *name)
{
    for (; columns && columns->name; columns++)
        if (strcasecmp(columns->name, name) == 0 && !(columns->flags & WM_TIME_AXIS))
            return columns;
    return NULL;
}

/* pandas calls a column with no header "Unnamed: 0" when it reads a file, and writes that out again. */
static bool is_unnamed(const char *header)
{
    return !*header || strcmp(header, "Unnamed: 0") == 0;
}

/* In a table of measurements, a column's fault waits until it is known whether the column is used. */
static wm_status refuse_column(wm_other_columns *t, size_t index, const wm_error *fault, wm_error *err)
{
    if (t->times.reader)
        return wm_measurements_keep_fault(t, index, fault, err);
    *err = *fault;
    return fault->status;
}

static void declare(wm_other_column *column, const wm_field *declared, const char *name)
{
    column->field = *declared;
    column->field.name = name;
    column->declared = declared->name;
}

static wm_status name_column(wm_other_columns *t, size_t index, bool may_be_labels, wm_listing *unused, wm_error *err)
{
    const wm_table_reader *reader = t->reader;
    const char *name = t->headers.items[index];
    const size_t number = wm_other_columns_number(t, index);
    wm_rename *rename = wm_renames_find(reader->renames, t->headers, index);
    if (rename) {
        rename->used = true;
        if (rename->column.size == 0) {
            wm_listing_add(unused, "\"%.40s\"", name);
            return WM_OK;
        }
        char *renamed = wm_arena_text(reader->arena, rename->column, err);
        if (!renamed)
            return WM_UNAVAILABLE;
        wm_text_clean(renamed);
        name = renamed;
    } else if (is_unnamed(name) && may_be_labels) {
        return wm_table_set_aside(reader, err, "column %zu, labels with no header", number);
    } else if (is_unnamed(name)) {
        wm_error fault;
        (void)wm_table_refuse(reader, &fault,
                              "%s %zu has no name; give it one, or set it aside with the option rename=%s:",
                              t->lines ? "row" : "column", number, name);
        WM_TRY(refuse_column(t, index, &fault, err));
    }
    const wm_field *axis = wm_fields_with(reader->field->columns, WM_TIME_AXIS);
    const wm_field *declared = axis && index == t->times.index ? axis : find_declared(reader->field->columns, name);
    if (axis && !declared && strcasecmp(name, axis->name) == 0) { /* the option rename has made another the time */
        wm_listing_add(unused, "\"%.40s\"", name);
        return WM_OK;
    }
    wm_other_column *column = &t->columns[index];
    column->field = (wm_field){name, .kind = WM_REAL, .flags = reader->field->flags & WM_MISSING};
    if (declared)
        declare(column, declared, name);
    return WM_OK;
}

static bool has_column(const wm_other_columns *t, const wm_field *declared)
{
    for (size_t i = 0; i < t->headers.count; i++)
        if (t->columns[i].declared == declared->name)
            return true;
    return false;
}

/* A spelling serves only where no column has the name itself. */
static void match_spellings(wm_other_columns *t)
{
    for (const wm_field *declared = t->reader->field->columns; declared && declared->name; declared++) {
        if (!declared->spellings || has_column(t, declared))
            continue;
        for (wm_other_column *column = t->columns; column < t->columns + t->headers.count; column++)
            if (wm_other_column_is_plain(column) &&
                wm_word_is_among(wm_span_of(column->field.name), declared->spellings))
                declare(column, declared, column->field.name);
    }
}

typedef struct {
    const char *name;
    size_t index;
} placed_name;

static int compare_names(const void *a, const void *b)
{
    const placed_name *first = a, *second = b;
    const int order = strcmp(first->name, second->name);
    return order ? order : first->index < second->index ? -1 : 1;
}

static wm_status check_names_differ(wm_other_columns *t, wm_error *err)
{
    placed_name *names;
    size_t count = 0;
    WM_TRY_ALLOC(t->reader->arena, names, t->headers.count, err);
    for (size_t i = 0; i < t->headers.count; i++)
        if (t->columns[i].field.name)
            names[count++] = (placed_name){t->columns[i].field.name, i};
    if (count == 0)
        return wm_table_refuse(t->reader, err, "has no columns but those that are set aside");
    qsort(names, count, sizeof *names, compare_names);
    for (size_t i = 1; i < count; i++) {
        if (strcmp(names[i - 1].name, names[i].name) != 0)
            continue;
        wm_error fault;
        (void)wm_table_refuse(t->reader, &fault, "%s %zu and %zu are both named \"%.60s\"; remove or rename one",
                              t->lines ? "rows" : "columns", wm_other_columns_number(t, names[i - 1].index),
                              wm_other_columns_number(t, names[i].index), names[i].name);
        WM_TRY(refuse_column(t, names[i - 1].index, &fault, err));
        WM_TRY(refuse_column(t, names[i].index, &fault, err));
    }
    return WM_OK;
}

static wm_status check_required(const wm_other_columns *t, wm_error *err)
{
    for (const wm_field *declared = t->reader->field->columns; declared && declared->name; declared++) {
        if ((declared->flags & WM_REQUIRED) && !has_column(t, declared))
            return wm_table_refuse(t->reader, err,
                                   "needs the column %s; say which it is with the option rename=HEADER:%s",
                                   declared->name, declared->name);
    }
    return WM_OK;
}

wm_status wm_other_columns_open(wm_other_columns *table, bool may_start_with_labels, wm_error *err)
{
    const wm_table_reader *reader = table->reader;
    const size_t width = table->headers.count;
    if (width > WM_WIDEST_TABLE)
        return wm_table_refuse(reader, err, "is a table with more than %d columns", WM_WIDEST_TABLE);
    WM_TRY_ALLOC(reader->arena, table->columns, width, err);
    for (size_t i = 0; i < width; i++)
        table->columns[i] =
            (wm_other_column){.numbers.meter = reader->arena->meter, .texts = wm_text_list_open(reader->arena)};
    if (wm_fields_with(reader->field->columns, WM_TIME_AXIS))
        WM_TRY(wm_time_column_open(&table->times, reader, table->headers, err));
    wm_listing unused = {0};
    for (size_t i = 0; i < width; i++) {
        WM_TRY(wm_poll_status(reader->poller, WM_HEADER_WORK, err));
        WM_TRY(name_column(table, i, i == 0 && may_start_with_labels, &unused, err));
    }
    match_spellings(table);
    WM_TRY(check_names_differ(table, err));
    WM_TRY(check_required(table, err));
    return unused.count
               ? wm_table_set_aside(reader, err, "unused column%s: %s", unused.count > 1 ? "s" : "", unused.text)
               : WM_OK;
}

wm_cell_place wm_other_columns_place(const wm_other_columns *table, size_t index, size_t number)
{
    if (table->lines)
        return (wm_cell_place){"row", table->lines[index], number, table->headers.items[index]};
    return (wm_cell_place){"row", number, table->is_file ? wm_other_columns_number(table, index) : 0,
                           table->headers.items[index]};
}

void wm_other_columns_hint(const wm_other_columns *table, size_t index, const wm_text_cell *cell, wm_error *err)
{
    const wm_other_column *column = &table->columns[index];
    if (column->rows == 0 && !column->declared && cell->kind == WM_CELL_WORD)
        wm_error_append(err, "; if the column is not data, add the option rename=%.40s:", table->headers.items[index]);
    if (table->decimal)
        wm_table_hint_at_decimal(table->decimal, cell, err);
}

wm_status wm_other_columns_add(wm_other_columns *table, size_t index, const wm_text_cell *cell, size_t number,
                               wm_error *err)
{
    wm_other_column *column = &table->columns[index];
    if (!column->field.name)
        return WM_OK;
    if (table->times.reader && (!column->declared || index == table->times.index))
        return wm_measurements_add(table, index, cell, number, err);
    const wm_cell_place place = wm_other_columns_place(table, index, number);
    double value = cell->value;
    const wm_status status = wm_table_check_cell(table->reader, &column->field, cell, &place, &value, err);
    if (status != WM_OK)
        wm_other_columns_hint(table, index, cell, err);
    WM_TRY(status);
    if (column->field.kind == WM_TEXT)
        wm_text_list_add(&column->texts, cell);
    if (column->field.kind != WM_TEXT || cell->kind == WM_CELL_NUMBER)
        wm_other_column_add_number(column, value);
    else
        column->rows++;
    return WM_OK;
}

static bool holds_numbers(const wm_other_column *column, size_t rows)
{
    if (column->field.kind != WM_TEXT)
        return true;
    return !(column->field.flags & WM_IDENTIFIER) &&
           (column->numbers.failed || column->numbers.size == rows * sizeof(double));
}

static wm_status keep_column(wm_other_column *from, size_t rows, wm_column *to, wm_arena *arena, wm_error *err)
{
    *to = (wm_column){.name = from->field.name};
    if (!holds_numbers(from, rows))
        return wm_text_list_close(&from->texts, &to->texts, arena, err);
    void *numbers = from->view ? (void *)from->view : wm_arena_adopt(arena, &from->numbers, err);
    to->numbers = (wm_array){WM_FLOAT64, 1, {rows}, numbers};
    return numbers ? WM_OK : WM_UNAVAILABLE;
}

/* The report has room for only a few columns, so those whose names have changed come first. */
static wm_status report_columns(const wm_other_columns *t, bool changed, wm_error *err)
{
    wm_reading *reading = t->reader->reading;
    for (size_t i = 0; i < t->headers.count && reading->understood->column_count < WM_MAX_COLUMNS; i++) {
        const char *name = t->columns[i].field.name, *header = t->headers.items[i];
        if (name && (strcmp(name, header) != 0) == changed)
            WM_TRY(wm_reading_report_column(reading, name, header, t->reader->arena, err));
    }
    return WM_OK;
}

static wm_status keep_table(wm_other_columns *t, size_t rows, wm_error *err)
{
    const wm_table_reader *reader = t->reader;
    if (rows == 0)
        return wm_table_refuse(reader, err, "is a table with no rows");
    for (wm_other_column *column = t->columns; column < t->columns + t->headers.count; column++)
        if (column->declared && !(column->field.kind == WM_TEXT && holds_numbers(column, rows)))
            column->field.name = column->declared;
    WM_TRY(check_names_differ(t, err)); /* Name and name may only now have become the same */
    if (t->times.reader)
        WM_TRY(wm_measurements_close(t, rows, err));
    wm_column *columns;
    size_t width = 0;
    WM_TRY_ALLOC(reader->arena, columns, t->headers.count, err);
    for (size_t i = 0; i < t->headers.count; i++)
        if (t->columns[i].field.name)
            WM_TRY(keep_column(&t->columns[i], rows, &columns[width++], reader->arena, err));
    reader->reading->value = wm_table_value((wm_table){rows, width, columns});
    WM_TRY(wm_reading_begin_report(reader->reading, reader->arena, err));
    WM_TRY(report_columns(t, true, err));
    return report_columns(t, false, err);
}

wm_status wm_other_columns_close(wm_other_columns *table, size_t rows, wm_status status, wm_error *err)
{
    if (status == WM_OK)
        status = keep_table(table, rows, err);
    for (size_t i = 0; table->columns && i < table->headers.count; i++) {
        wm_buffer_free(&table->columns[i].numbers);
        wm_buffer_free(&table->columns[i].texts.bytes);
    }
    wm_buffer_free(&table->times.cells);
    return status;
}

static wm_status take_cell(wm_other_columns *t, size_t index, const wm_column *source, size_t row, wm_error *err)
{
    const size_t at = wm_column_index(source, row);
    char digits[WM_NUMBER_BYTES + 1] = "";
    if (!wm_column_is_text(source)) {
        const double number = wm_array_get(&source->numbers, at);
        if (isfinite(number) && wm_other_column_is_plain(&t->columns[index])) {
            wm_other_column_add_number(&t->columns[index], number);
            return WM_OK;
        }
        if (isfinite(number))
            *wm_number_write(digits, number) = '\0';
        else if (isinf(number))
            wm_text_copy(digits, sizeof digits, number < 0 ? "-inf" : "inf");
    }
    const char *text = wm_column_is_text(source) ? source->texts.items[at] : digits;
    const wm_text_cell cell = wm_text_cell_of(wm_span_of(text), false, (wm_decimal){'.'});
    return wm_other_columns_add(t, index, &cell, row + 1, err);
}

static wm_status take_column(wm_other_columns *t, size_t index, const wm_column *source, size_t rows, wm_error *err)
{
    wm_other_column *column = &t->columns[index];
    const wm_array *numbers = &source->numbers;
    if (wm_other_column_is_plain(column) && !wm_column_is_text(source) && numbers->dtype == WM_FLOAT64 &&
        source->repeat <= 1 && source->stride <= 1 && wm_array_count(numbers) == rows &&
        wm_array_find_non_finite(numbers) == rows) {
        column->view = numbers->data;
        return wm_poll_status(t->reader->poller, rows, err);
    }
    for (size_t row = 0; row < rows && column->field.name; row++) {
        WM_TRY(wm_poll_status(t->reader->poller, 4, err));
        WM_TRY(take_cell(t, index, source, row, err));
    }
    return WM_OK;
}

wm_status wm_other_columns_take(const wm_table_reader *reader, const wm_table *source, wm_error *err)
{
    wm_other_columns table = {reader};
    wm_text_list names = wm_text_list_open(reader->arena);
    for (size_t i = 0; i < source->width; i++)
        wm_text_list_add(&names, &(wm_text_cell){.text = wm_span_trim(wm_span_of(source->columns[i].name))});
    WM_TRY(wm_text_list_close(&names, &table.headers, reader->arena, err));
    wm_status status = wm_other_columns_open(&table, true, err);
    for (size_t i = 0; i < source->width && status == WM_OK; i++)
        status = take_column(&table, i, &source->columns[i], source->rows, err);
    return wm_other_columns_close(&table, source->rows, status, err);
}
