#include "api/tables/measurements.h"

#include "api/tables/instrument_words.h"

#include <math.h>
#include <string.h>

wm_status wm_measurements_keep_fault(wm_other_columns *table, size_t index, const wm_error *fault, wm_error *err)
{
    wm_column_finding *finding = &table->columns[index].finding;
    const size_t prefix = strlen(fault->field) + strlen(": ");
    if (!finding->fault)
        finding->fault = wm_arena_text(table->reader->arena, wm_span_of(fault->detail + prefix), err);
    return finding->fault ? WM_OK : WM_UNAVAILABLE;
}

static wm_status keep_damaged_cell(wm_other_columns *table, size_t index, const wm_text_cell *cell, size_t number,
                                   wm_error *err)
{
    const wm_cell_place place = wm_other_columns_place(table, index, number);
    wm_error fault;
    (void)wm_table_refuse_cell(table->reader, cell, &place, "not a finite number", &fault);
    wm_other_columns_hint(table, index, cell, &fault);
    return wm_measurements_keep_fault(table, index, &fault, err);
}

wm_status wm_measurements_add(wm_other_columns *table, size_t index, const wm_text_cell *cell, size_t number,
                              wm_error *err)
{
    wm_other_column *column = &table->columns[index];
    if (index == table->times.index) {
        const wm_cell_place place = wm_other_columns_place(table, index, number);
        const wm_status status = wm_time_column_add(&table->times, cell, number, &place, err);
        if (status == WM_INVALID_INPUT)
            wm_other_columns_hint(table, index, cell, err);
        column->rows++;
        return status;
    }
    if (cell->kind == WM_CELL_EMPTY) {
        column->blanks_from = column->blanks_to == column->rows ? column->blanks_from : column->rows;
        column->blanks_to = column->rows + 1;
    } else if (cell->kind != WM_CELL_NUMBER && !column->finding.fault && !wm_cell_has_no_value(cell)) {
        WM_TRY(keep_damaged_cell(table, index, cell, number, err));
    }
    wm_other_column_add_number(column, cell->kind == WM_CELL_NUMBER ? cell->value : NAN);
    return WM_OK;
}

/* The row in which the times come back to the first one, or `rows`. */
static size_t find_restart(const wm_time_cell *times, size_t rows)
{
    for (size_t row = 1; row < rows; row++)
        if (times[row].value == times[0].value && times[row - 1].value > times[0].value)
            return row;
    return rows;
}

/* A value needs a time. Only the rows in which a column has values count, since a file may be padded with others. */
static wm_status check_times_of(wm_other_columns *table, size_t index, const double *values, size_t rows,
                                size_t restart, wm_error *err)
{
    const wm_time_cell *times = (const wm_time_cell *)table->times.cells.data;
    size_t row = 0;
    while (row < rows && (isnan(values[row]) || (row < restart && !isnan(times[row].value))))
        row++;
    if (row == rows)
        return WM_OK;
    const wm_cell_place place =
        wm_other_columns_place(table, table->times.index, times[row < restart ? row : restart].number);
    wm_error fault;
    wm_error_set(
        &fault, WM_INVALID_INPUT, table->reader->field->name,
        row < restart
            ? "%s has no time, but \"%.40s\" has a value there"
            : "is ambiguous: the times start again at %s, so \"%.40s\" has two series of readings, such as two "
              "wavelengths; keep one in the file",
        wm_cell_place_phrase(&place).text, table->headers.items[index]);
    return wm_measurements_keep_fault(table, index, &fault, err);
}

static bool counts_rows(const double *values, size_t rows)
{
    for (size_t row = 0; row < rows; row++)
        if (values[row] != values[0] + (double)row)
            return false;
    return rows > 1 && (values[0] == 0 || values[0] == 1);
}

static wm_status finish_column(wm_other_columns *table, size_t index, size_t rows, size_t restart, wm_error *err)
{
    wm_other_column *column = &table->columns[index];
    wm_column_finding *finding = &column->finding;
    finding->number = wm_other_columns_number(table, index);
    finding->filled_rows = column->blanks_to == rows ? column->blanks_from : rows;
    if (column->declared)
        return WM_OK;
    if (column->numbers.failed)
        return wm_fail_memory(err);
    WM_TRY(wm_poll_status(table->reader->poller, rows + WM_HEADER_WORK, err));
    const double *values = column->view ? column->view : (const double *)column->numbers.data;
    const wm_span name = wm_span_of(column->field.name);
    finding->is_bookkeeping =
        wm_header_is_bookkeeping(name) || (counts_rows(values, finding->filled_rows) && wm_header_may_count_rows(name));
    return check_times_of(table, index, values, rows, restart, err);
}

/* The extra `column_labels`. Another column than the time has a label if it was renamed from a header with a unit. */
static wm_status offer_labels(const wm_other_columns *table, wm_error *err)
{
    const wm_table_reader *reader = table->reader;
    const char **pairs;
    size_t count = 0;
    WM_TRY_ALLOC(reader->arena, pairs, 2 * table->headers.count, err);
    for (size_t i = 0; i < table->headers.count; i++) {
        const char *name = table->columns[i].field.name, *label = table->headers.items[i];
        if (i == table->times.index)
            WM_TRY(wm_time_column_label(&table->times, label, &label, err));
        else if (!name || strcmp(name, label) == 0 || wm_header_name_of(wm_span_of(label)).unit.size == 0)
            continue;
        pairs[count] = name;
        pairs[count + 1] = label;
        count += label ? 2 : 0;
    }
    const wm_reading labels = {"column_labels", {WM_TEXTS, .texts = {pairs, count}}};
    return count > 0 ? wm_readings_add(&reader->reading->extras, labels, reader->arena, err) : WM_OK;
}

wm_status wm_measurements_close(wm_other_columns *table, size_t rows, wm_error *err)
{
    WM_TRY(wm_time_column_settle(&table->times, err));
    const wm_time_cell *times = (const wm_time_cell *)table->times.cells.data;
    wm_other_column *axis = &table->columns[table->times.index];
    for (size_t row = 0; row < rows; row++)
        wm_other_column_add_number(axis, times[row].value);
    axis->finding.has_clock_times = wm_time_column_has_clock(&table->times);
    const size_t restart = table->has_one_series ? find_restart(times, rows) : rows;
    wm_column_finding *findings;
    WM_TRY_ALLOC(table->reader->arena, findings, table->headers.count, err);
    table->reader->reading->findings = findings;
    for (size_t i = 0; i < table->headers.count; i++) {
        if (!table->columns[i].field.name)
            continue;
        WM_TRY(finish_column(table, i, rows, restart, err));
        *findings++ = table->columns[i].finding;
    }
    return offer_labels(table, err);
}
