#include "api/tables/time_column.h"

#include "api/tables/duration.h"
#include "api/tables/instrument_words.h"
#include "compute/core/common.h"
#include "compute/core/listing.h"
#include "compute/core/words.h"

#include <math.h>
#include <stdio.h>

static const wm_field *axis_of(const wm_table_reader *reader)
{
    return wm_fields_with(reader->field->columns, WM_TIME_AXIS);
}

static wm_time_fit own_fit(const wm_table_reader *reader, const wm_header_name *name)
{
    const size_t fit = wm_header_name_fit(name, axis_of(reader));
    if (fit > 0)
        return fit == WM_EXACT_FIT ? WM_TIME_EXACTLY : WM_TIME_LOOSELY;
    return strcmp(name->letters, "kineticread") == 0 ? WM_TIME_IF_CLOCK : WM_NOT_TIME;
}

static wm_time_fit renamed_fit(const wm_table_reader *reader, const wm_rename *rename)
{
    return wm_span_is(rename->column, axis_of(reader)->name) ? WM_TIME_RENAMED : WM_NOT_TIME;
}

wm_time_fit wm_time_header_fit(const wm_table_reader *reader, wm_span header)
{
    const wm_header_name name = wm_header_name_of(header);
    wm_time_fit fit = own_fit(reader, &name);
    for (size_t i = 0; reader->renames && i < reader->renames->count; i++) {
        const wm_rename *rename = &reader->renames->items[i];
        if (wm_span_equals(rename->header, header))
            return renamed_fit(reader, rename);
        if (wm_header_name_equals(&rename->words, &name))
            fit = WM_MAX(fit, renamed_fit(reader, rename));
    }
    return fit;
}

static wm_status refuse_no_time(const wm_table_reader *reader, wm_texts headers, wm_error *err)
{
    const char *name = axis_of(reader)->name;
    wm_listing has = {0};
    for (size_t i = 0; i < WM_MIN(headers.count, 6); i++)
        wm_listing_add(&has, "\"%.30s\"", headers.items[i]);
    return wm_table_refuse(reader, err,
                           "needs the column %s; say which it is with the option rename=HEADER:%s, or if the times run "
                           "along a row, put the word %s before them. Its headers %s %s",
                           name, name, name, headers.count > 6 ? "begin" : "are", has.text);
}

wm_status wm_time_column_open(wm_time_column *column, const wm_table_reader *reader, wm_texts headers, wm_error *err)
{
    *column = (wm_time_column){reader, .cells.meter = reader->arena->meter};
    size_t tied = WM_NO_COLUMN;
    for (size_t i = 0; i < headers.count; i++) {
        WM_TRY(wm_poll_status(reader->poller, WM_HEADER_WORK, err));
        const wm_rename *rename = wm_renames_find(reader->renames, headers, i);
        const wm_header_name name = wm_header_name_of(wm_span_of(headers.items[i]));
        const wm_time_fit fit = rename ? renamed_fit(reader, rename) : own_fit(reader, &name);
        if (fit > column->fit) {
            column->index = i;
            column->fit = fit;
            column->unit = name.unit;
            tied = WM_NO_COLUMN;
        } else if (fit == column->fit && tied == WM_NO_COLUMN) {
            tied = i;
        }
    }
    if (column->fit == WM_NOT_TIME)
        return refuse_no_time(reader, headers, err);
    if (tied == WM_NO_COLUMN)
        return WM_OK;
    const char *first = headers.items[column->index], *second = headers.items[tied];
    return wm_table_refuse(reader, err, "is ambiguous: the columns \"%.60s\" and \"%.60s\" may both be %s; %s", first,
                           second, axis_of(reader)->name,
                           strcmp(first, second) == 0 ? "remove or rename one in the file"
                                                      : "set one aside with the option rename=HEADER:");
}

static void note_example(wm_time_example *example, const wm_text_cell *cell, const wm_cell_place *place)
{
    if (example->place.row)
        return;
    example->place = *place;
    snprintf(example->text, sizeof example->text, "%.*s", WM_QUOTE(cell->text));
}

static wm_status read_duration(wm_time_column *column, const wm_text_cell *cell, const wm_cell_place *place,
                               wm_time_cell *time, wm_error *err)
{
    const wm_duration_form form = wm_duration_read(cell->text, &time->value);
    if (form == WM_NOT_A_DURATION)
        return wm_table_refuse_cell(column->reader, cell, place, "not a finite number or a time such as 1:30:00", err);
    if (form == WM_DURATION_OUT_OF_RANGE)
        return wm_table_refuse_cell(column->reader, cell, place,
                                    "but minutes and seconds may not exceed 59, nor hours 23 after days", err);
    time->form = form == WM_DURATION_TWO_PARTS ? WM_TIME_TWO_PARTS : WM_TIME_CLOCK;
    if (form == WM_DURATION_CLOCK)
        note_example(&column->clock, cell, place);
    else if (time->value != 0) /* 0 is the same in any unit */
        note_example(form == WM_DURATION_TWO_PARTS ? &column->two_parts : &column->one_unit, cell, place);
    column->has_fraction |= form == WM_DURATION_TWO_PARTS && (memchr(cell->text.data, '.', cell->text.size) ||
                                                              memchr(cell->text.data, ',', cell->text.size));
    return WM_OK;
}

wm_status wm_time_column_add(wm_time_column *column, const wm_text_cell *cell, size_t number,
                             const wm_cell_place *place, wm_error *err)
{
    wm_time_cell time = {cell->kind == WM_CELL_NUMBER ? cell->value : NAN, number, WM_TIME_PLAIN};
    if (cell->kind == WM_CELL_NUMBER && time.value != 0)
        note_example(&column->plain, cell, place);
    if (cell->kind != WM_CELL_NUMBER && !wm_cell_has_no_value(cell))
        WM_TRY(read_duration(column, cell, place, &time, err));
    wm_buffer_append(&column->cells, &time, sizeof time);
    return column->cells.failed ? wm_fail_memory(err) : WM_OK;
}

static wm_status refuse_example(const wm_time_column *column, const wm_time_example *example, const char *fault,
                                wm_error *err)
{
    const wm_text_cell cell = {WM_CELL_NUMBER_LIKE, .text = wm_span_of(example->text)};
    return wm_table_refuse_cell(column->reader, &cell, &example->place, fault, err);
}

/* Whether times of two parts run up to an hour and those of three go on from there, as 59:30 and 1:00:00 do. */
static bool gains_hours_at_one(const wm_time_cell *cells, size_t count)
{
    double last_short = 0, first_long = INFINITY;
    for (const wm_time_cell *cell = cells; cell < cells + count; cell++) {
        if (cell->form == WM_TIME_TWO_PARTS)
            last_short = fmax(last_short, cell->value);
        if (cell->form == WM_TIME_CLOCK && cell->value != 0)
            first_long = fmin(first_long, cell->value);
    }
    return last_short < 3600 && first_long >= 3600 && first_long <= 2 * last_short + 60;
}

static wm_status settle_two_parts(const wm_time_column *column, wm_time_cell *cells, size_t count, wm_error *err)
{
    if (!column->two_parts.place.row || column->has_fraction ||
        wm_word_is_among(column->unit, WM_CHOICES("m:ss", "mm:ss", "m:s", "min:s", "min:sec")))
        return WM_OK;
    if (wm_word_is_among(column->unit, WM_CHOICES("h:mm", "hh:mm", "h:m", "h:min", "hr:min"))) {
        for (wm_time_cell *cell = cells; cell < cells + count; cell++)
            cell->value *= cell->form == WM_TIME_TWO_PARTS ? 60 : 1;
        return WM_OK;
    }
    if (gains_hours_at_one(cells, count))
        return WM_OK;
    return refuse_example(
        column, &column->two_parts,
        "which may be hours and minutes, or minutes and seconds; write all three parts, as in 1:30:00, "
        "or change the header to \"time (h:mm)\" or \"time (m:ss)\"",
        err);
}

/* Whether plain times and clock times carry on from each other, as 1200 and 0:30:00 do. Beside clock times, plain
 * minutes or a spreadsheet's fractions of a day would jump by a factor of 60 or more, or fall. */
static bool plain_times_are_seconds(const wm_time_cell *cells, size_t count)
{
    enum { LARGEST_RATIO = 20 };
    size_t changes = 0;
    for (const wm_time_cell *cell = cells + 1; cell < cells + count; cell++) {
        const wm_time_cell *before = cell - 1;
        if ((before->form == WM_TIME_PLAIN) == (cell->form == WM_TIME_PLAIN) || !(before->value > 0 && cell->value > 0))
            continue;
        if (cell->value < before->value || cell->value > LARGEST_RATIO * before->value)
            return false;
        changes++;
    }
    return changes > 0;
}

/* Whether the header states a unit other than seconds, as "time (min)" and "time_h" do. */
static bool states_other_unit(const char *header)
{
    const char *const *units = WM_CHOICES("ms", "m", "min", "mins", "minutes", "h", "hr", "hrs", "hours", "d", "days");
    const wm_header_name name = wm_header_name_of(wm_span_of(header));
    const wm_span last_word = wm_span_of(name.words > 1 ? name.letters + name.starts[name.words - 1] : "");
    return wm_word_is_among(name.unit, units) || wm_word_is_among(last_word, units);
}

static wm_status check_clock_times(const wm_time_column *column, const wm_time_cell *cells, size_t count, wm_error *err)
{
    const wm_time_example *clock = column->clock.place.row ? &column->clock : &column->two_parts;
    const char *header = clock->place.header;
    if (column->fit != WM_TIME_RENAMED && states_other_unit(header)) {
        const wm_status status = refuse_example(
            column, clock, "a clock time, which is read as seconds, but the header states another unit", err);
        wm_error_append(err, "; write plain numbers in that unit, or for seconds add the option rename=%.40s:%s",
                        header, axis_of(column->reader)->name);
        return status;
    }
    if (!column->plain.place.row || wm_word_is_among(column->unit, WM_CHOICES("s", "sec", "seconds")) ||
        plain_times_are_seconds(cells, count))
        return WM_OK;
    const wm_status status = refuse_example(column, &column->plain, "which may be seconds or another unit", err);
    wm_error_append(err, ", since other times are written like %s; write them all in one way", clock->text);
    return status;
}

wm_status wm_time_column_settle(wm_time_column *column, wm_error *err)
{
    wm_time_cell *cells = (wm_time_cell *)column->cells.data;
    const size_t count = column->cells.size / sizeof *cells;
    if (column->one_unit.place.row && !column->clock.place.row)
        return refuse_example(column, &column->one_unit,
                              "but units are not converted; write plain numbers in the model's unit of time, or for "
                              "seconds write times such as 1:30:00",
                              err);
    if (column->fit == WM_TIME_IF_CLOCK && column->plain.place.row)
        return refuse_example(column, &column->plain,
                              "which may be a time or the number of a read; name the column of times with the option "
                              "rename=HEADER:time",
                              err);
    if (!wm_time_column_has_clock(column))
        return WM_OK;
    WM_TRY(settle_two_parts(column, cells, count, err));
    WM_TRY(check_clock_times(column, cells, count, err));
    return wm_table_set_aside(column->reader, err, "clock times, read as seconds");
}

wm_status wm_time_column_label(const wm_time_column *column, const char *header, const char **label, wm_error *err)
{
    const char *name = axis_of(column->reader)->name;
    /* Plain numbers under "Time (h:mm:ss)" were converted by some program, so the header no longer describes them. */
    const bool is_clock_format = memchr(column->unit.data, ':', column->unit.size);
    char text[200];
    *label = NULL;
    if (wm_time_column_has_clock(column))
        snprintf(text, sizeof text, "%s (s)", name);
    else if (column->unit.size == 0 && column->below.size > 0 && wm_header_is_unit(column->below))
        snprintf(text, sizeof text, strchr("([", column->below.data[0]) ? "%.100s %.*s" : "%.100s (%.*s)", header,
                 WM_QUOTE(column->below));
    else if (*header && !wm_span_is(wm_span_of(header), name) && !is_clock_format)
        wm_text_copy(text, sizeof text, header);
    else
        return WM_OK;
    wm_text_clean(text);
    *label = wm_arena_text(column->reader->arena, wm_span_of(text), err);
    return *label ? WM_OK : WM_UNAVAILABLE;
}
