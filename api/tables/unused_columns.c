#include "api/tables/unused_columns.h"

#include "api/tables/clock_time.h"
#include "compute/core/words.h"

#include <ctype.h>
#include <math.h>

enum { JUDGED_CELLS = 200 };

wm_status wm_unused_columns_open(wm_unused_columns *unused, const wm_table_reader *reader, wm_texts headers,
                                 const wm_column_match *match, wm_error *err)
{
    unused->headers = headers;
    WM_TRY_ALLOC(reader->arena, unused->tallies, headers.count, err);
    for (size_t i = 0; i < headers.count; i++) {
        WM_TRY(wm_poll_status(reader->poller, 1, err));
        unused->tallies[i] = (wm_column_tally){
            .wanted = wm_columns_is_ignored(reader, headers, match, i) ? JUDGED_CELLS : 0,
            .counts_rows = i == 0 && wm_word_is_among(wm_span_of(headers.items[0]), WM_CHOICES("", "Unnamed: 0")),
        };
    }
    return WM_OK;
}

/* True of 1,200, 12 kg, 8:30 and 8:00-12:00, and false of a date, a postcode and an address. */
static bool is_quantity(const wm_text_cell *cell)
{
    if (cell->kind != WM_CELL_NUMBER_LIKE)
        return cell->kind == WM_CELL_NUMBER;
    wm_span number = cell->text;
    while (number.size > 0 && !isdigit((unsigned char)number.data[number.size - 1]))
        number.size--;
    const wm_span unit = wm_span_trim(wm_span_from(cell->text, number.size));
    double value = 0;
    if ((wm_text_cell_number(number, '.', &value) || wm_text_cell_number(number, ',', &value)) &&
        (unit.size == 0 || wm_header_is_unit(unit) || wm_word_is_among(unit, WM_CHOICES("kg", "t", "lb", "lbs"))))
        return true;
    return wm_clock_time_read(cell->text, &value) || wm_is_time_window(cell->text);
}

void wm_unused_columns_add(wm_unused_columns *unused, size_t column, const wm_text_cell *cell)
{
    wm_column_tally *tally = &unused->tallies[column];
    if (tally->wanted == 0 || cell->kind == WM_CELL_EMPTY || cell->kind == WM_CELL_MISSING ||
        cell->kind == WM_CELL_PLACEHOLDER)
        return;
    tally->wanted--;
    tally->counts_rows &= cell->kind == WM_CELL_NUMBER && cell->value == floor(cell->value);
    if (is_quantity(cell))
        tally->quantities++;
    else
        tally->others++;
}

/* A third is enough, since a column of times may well say "any" for most stops. */
wm_status wm_unused_columns_report(const wm_unused_columns *unused, const wm_table_reader *reader, wm_error *err)
{
    const char **headers;
    size_t count = 0;
    WM_TRY_ALLOC(reader->arena, headers, unused->headers.count, err);
    for (size_t i = 0; i < unused->headers.count; i++) {
        const wm_column_tally tally = unused->tallies[i];
        if (tally.quantities > 0 && 2 * tally.quantities >= tally.others && !tally.counts_rows)
            headers[count++] = unused->headers.items[i];
    }
    reader->reading->unused_columns = (wm_texts){headers, count};
    return WM_OK;
}
