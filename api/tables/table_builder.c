#include "api/tables/table_builder.h"

#include "api/tables/clock_time.h"
#include "compute/core/field.h"
#include "compute/core/listing.h"
#include "compute/core/number.h"
#include "compute/core/words.h"

#include <math.h>
#include <stdio.h>

_Static_assert(WM_MAX_COLUMNS <= 32, "a row's clock_cells has a bit for each column");

wm_status wm_table_builder_open(wm_table_builder *builder, const wm_table_reader *reader, wm_texts headers,
                                const wm_column_match *match, wm_error *err)
{
    const wm_buffer empty = {.meter = reader->arena->meter};
    *builder = (wm_table_builder){reader, headers, *match, .lines = empty, .clock_cells = empty, .row = "row"};
    for (size_t i = 0; i < WM_MAX_COLUMNS; i++) {
        builder->columns[i].numbers = empty;
        builder->columns[i].texts = wm_text_list_open(reader->arena);
    }
    return wm_unused_columns_open(&builder->unused, reader, headers, match, err);
}

wm_place_phrase wm_cell_place_phrase(const wm_cell_place *at)
{
    wm_place_phrase place;
    if (at->column)
        snprintf(place.text, sizeof place.text, "row %zu, column %zu (%.60s)", at->number, at->column, at->header);
    else
        snprintf(place.text, sizeof place.text, "%s %zu, column %.60s", at->row, at->number, at->header);
    return place;
}

wm_status wm_table_refuse_cell(const wm_table_reader *reader, const wm_text_cell *cell, const wm_cell_place *at,
                               const char *fault, wm_error *err)
{
    const wm_place_phrase place = wm_cell_place_phrase(at);
    if (cell->kind == WM_CELL_EMPTY)
        return wm_table_refuse(reader, err, "%s is %s", place.text, at->column ? "empty" : "missing");
    return wm_table_refuse(reader, err, "%s is \"%.*s\", %s", place.text, WM_QUOTE(cell->text), fault);
}

/* Whether the cell is blank, or has what R, pandas or JSON write for a blank. */
static bool is_left_out(const wm_text_cell *cell)
{
    return wm_word_is_among(cell->text, WM_CHOICES("", "NA", "NaN", "null"));
}

/* A blank is false, unless the column allows missing cells. */
static bool read_boolean(const wm_field *column, const wm_text_cell *cell, double *value)
{
    if (is_left_out(cell)) {
        *value = column->flags & WM_MISSING ? NAN : 0;
        return true;
    }
    const bool has_value = cell->kind == WM_CELL_BOOLEAN || cell->kind == WM_CELL_NUMBER;
    *value = has_value ? cell->value : wm_word_is_among(cell->text, WM_CHOICES("yes", "y", "t"));
    if (has_value)
        return *value == 0 || *value == 1;
    return *value == 1 || wm_word_is_among(cell->text, WM_CHOICES("no", "n", "f"));
}

static bool may_be_clock_time(const wm_field *column, const wm_text_cell *cell)
{
    return (column->flags & WM_CLOCK_TIMES) && cell->kind == WM_CELL_NUMBER_LIKE;
}

wm_status wm_table_check_cell(const wm_table_reader *reader, const wm_field *column, const wm_text_cell *cell,
                              const wm_cell_place *place, double *value, wm_error *err)
{
    if ((column->flags & WM_OR_NUMBER) && !is_left_out(cell) &&
        (cell->kind == WM_CELL_BOOLEAN || cell->kind == WM_CELL_MISSING))
        return wm_table_refuse_cell(reader, cell, place, "not a finite number", err);
    if (column->kind == WM_TEXT)
        return cell->kind == WM_CELL_EMPTY && (column->flags & (WM_REQUIRED | WM_IDENTIFIER))
                   ? wm_table_refuse_cell(reader, cell, place, "", err)
                   : WM_OK;
    if (column->kind == WM_BOOLEAN)
        return read_boolean(column, cell, value) ? WM_OK
                                                 : wm_table_refuse_cell(reader, cell, place, "not true or false", err);
    *value = cell->kind == WM_CELL_EMPTY ? NAN : cell->value;
    const bool may_be_missing =
        (column->flags & WM_MISSING) && (cell->kind == WM_CELL_EMPTY || cell->kind == WM_CELL_MISSING);
    const char *time_fault = column->flags & WM_CLOCK_TIMES && !may_be_missing ? wm_time_cell_read(cell, value) : NULL;
    if (time_fault)
        return wm_table_refuse_cell(reader, cell, place, time_fault, err);
    if (cell->kind != WM_CELL_NUMBER && !may_be_missing && !may_be_clock_time(column, cell) &&
        !(column->hemispheres && wm_text_cell_angle(cell->text, column->hemispheres, value)))
        return wm_table_refuse_cell(reader, cell, place, "not a finite number", err);
    if (wm_field_allows(column, *value))
        return WM_OK;
    char fault[160];
    snprintf(fault, sizeof fault, "but %s must be %s", column->name, wm_field_range_phrase(column).text);
    return wm_table_refuse_cell(reader, cell, place, fault, err);
}

void wm_table_hint_at_decimal(char mark, const wm_text_cell *cell, wm_error *err)
{
    double value = 0;
    if (wm_text_cell_number(cell->text, mark, &value) == WM_PERHAPS_GROUPED)
        wm_error_append(err, "; if it has grouped thousands, add the option decimal=%s",
                        mark == '.' ? "point" : "comma");
    else if (cell->kind != WM_CELL_NUMBER && cell->kind != WM_CELL_MISSING &&
             wm_text_cell_number(cell->text, mark == '.' ? ',' : '.', &value))
        wm_error_append(err, "; the file's other numbers have a decimal %s", mark == '.' ? "point" : "comma");
}

/* In a column that may hold numbers too, each is written with a decimal point and all of its digits. */
static void add_text(wm_text_list *texts, const wm_field *column, wm_text_cell cell)
{
    char digits[WM_NUMBER_BYTES];
    if ((column->flags & WM_OR_NUMBER) && cell.kind == WM_CELL_NUMBER)
        cell.text = (wm_span){digits, (size_t)(wm_number_write(digits, cell.value) - digits)};
    else if ((column->flags & WM_OR_NUMBER) && is_left_out(&cell))
        cell.text.size = 0;
    wm_text_list_add(texts, &cell);
}

wm_status wm_table_builder_add(wm_table_builder *builder, const wm_text_cell *cells, size_t number, size_t *refused,
                               wm_error *err)
{
    const wm_field *columns = builder->reader->field->columns;
    uint32_t clock_cells = 0;
    for (size_t i = 0; columns[i].name; i++) {
        const size_t found = builder->match.found[i];
        *refused = i;
        if (found == WM_NO_COLUMN)
            continue;
        const wm_cell_place place = {builder->row, number, builder->is_file ? builder->margin + found + 1 : 0,
                                     builder->headers.items[found]};
        double value = 0;
        WM_TRY(wm_table_check_cell(builder->reader, &columns[i], &cells[i], &place, &value, err));
        clock_cells |= (uint32_t)may_be_clock_time(&columns[i], &cells[i]) << i;
        if (columns[i].kind == WM_TEXT)
            add_text(&builder->columns[i].texts, &columns[i], cells[i]);
        else
            wm_buffer_append(&builder->columns[i].numbers, &value, sizeof value);
    }
    wm_buffer_append(&builder->lines, &number, sizeof number);
    wm_buffer_append(&builder->clock_cells, &clock_cells, sizeof clock_cells);
    builder->has_clock_times |= clock_cells != 0;
    builder->rows++;
    return WM_OK;
}

static wm_status keep_table(wm_table_builder *b, wm_error *err)
{
    const wm_field *declared = b->reader->field->columns;
    wm_arena *arena = b->reader->arena;
    if (b->rows == 0)
        return wm_table_refuse(b->reader, err, "is a table with no rows");
    wm_column *columns;
    size_t width = 0;
    WM_TRY_ALLOC(arena, columns, WM_MAX_COLUMNS, err);
    for (size_t i = 0; declared[i].name; i++) {
        if (b->match.found[i] == WM_NO_COLUMN)
            continue;
        wm_column *column = &columns[width++];
        *column = (wm_column){.name = declared[i].name};
        if (declared[i].kind == WM_TEXT) {
            WM_TRY(wm_text_list_close(&b->columns[i].texts, &column->texts, arena, err));
            continue;
        }
        column->numbers = (wm_array){WM_FLOAT64, 1, {b->rows}, wm_arena_adopt(arena, &b->columns[i].numbers, err)};
        if (!column->numbers.data)
            return WM_UNAVAILABLE;
    }
    wm_reading *reading = b->reader->reading;
    reading->value = wm_table_value((wm_table){b->rows, width, columns});
    reading->lines = wm_arena_adopt(arena, &b->lines, err);
    if (!reading->lines ||
        (b->has_clock_times && !(reading->clock_cells = wm_arena_adopt(arena, &b->clock_cells, err))))
        return WM_UNAVAILABLE;
    return wm_unused_columns_report(&b->unused, b->reader, err);
}

wm_status wm_table_builder_close(wm_table_builder *builder, wm_status status, wm_error *err)
{
    if (status == WM_OK)
        status = keep_table(builder, err);
    for (size_t i = 0; i < WM_MAX_COLUMNS; i++) {
        wm_buffer_free(&builder->columns[i].numbers);
        wm_buffer_free(&builder->columns[i].texts.bytes);
    }
    wm_buffer_free(&builder->lines);
    wm_buffer_free(&builder->clock_cells);
    return status;
}
