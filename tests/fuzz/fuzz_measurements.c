/* The tables of fit. Whatever is accepted as `data` must be as the solver expects it. */
#include "api/tables/csv.h"
#include "api/tables/json_table.h"
#include "compute/problems/fit/tables.h"
#include "compute/problems/fit/used_cells.h"
#include "fuzz.h"

#include <math.h>
#include <string.h>

static const wm_field data_field = {"data", .kind = WM_TABLE, .flags = WM_FIT_DATA_FLAGS,
                                    .columns = wm_fit_data_columns};
static const wm_field curves_field = {"curves", .kind = WM_TABLE, .flags = WM_FIT_CURVE_FLAGS,
                                      .columns = wm_fit_curve_columns};
static const wm_field unknowns_field = {"unknowns", .kind = WM_TABLE, .columns = wm_fit_unknown_columns};

static bool always(void *context)
{
    return true;
}

static wm_status read_table(const wm_table_reader *reader, wm_span text, wm_error *err)
{
    wm_json json = wm_json_open(text, reader->poller, reader->arena);
    return wm_json_table_detect(reader->field, json) ? wm_json_table_read(reader, &json, err)
                                                     : wm_csv_read(reader, text, err);
}

static void check_table(const wm_reading *data)
{
    const wm_table *table = &data->value.table;
    const wm_column *times = wm_table_column(table, "time");
    REQUIRE(table->rows > 0 && times && wm_array_find_non_finite(&times->numbers) == table->rows);
    for (const wm_column *column = table->columns; column < table->columns + table->width; column++) {
        REQUIRE(*column->name && wm_table_column(table, column->name) == column &&
                wm_column_count(column) == table->rows);
        for (size_t row = 0; row < table->rows; row++)
            REQUIRE(data->lines[row] > 0 && (wm_column_is_text(column) ? *column->texts.items[row] != '\0'
                                                                       : !isinf(wm_array_get(&column->numbers, row))));
    }
}

/* A stopped poller cuts rows short that were whole a moment before. Whatever comes of that must be memory-safe. */
static void read_for(const wm_field *field, wm_span text, const char *observe, const char *curve, wm_poller *poller)
{
    wm_arena arena = fuzz_arena(text.size);
    wm_reading reading = {field->name};
    wm_reading curves = {"curves", wm_table_value((wm_table){1, 1, &(wm_column){"curve", .texts = {&curve, 1}}})};
    wm_error err;
    wm_status status =
        read_table(&(wm_table_reader){field, .arena = &arena, .reading = &reading, .poller = poller}, text, &err);
    if (status == WM_OK && field == &data_field && !poller) {
        status = wm_fit_keep_used_cells(&reading, observe, curve ? &curves : NULL, &arena, &err);
        if (status == WM_OK)
            check_table(&reading);
    }
    fuzz_check_error(status, &err);
    wm_arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const wm_span text = {(const char *)data, size};
    const size_t allowed_work = (size * 37 + (size ? data[0] : 0)) % (40 * size + 1) % WM_POLL_INTERVAL;
    read_for(&data_field, text, NULL, NULL, NULL);
    read_for(&data_field, text, "signal", size % 2 ? "A1" : NULL, NULL);
    read_for(&data_field, text, NULL, NULL, &(wm_poller){{always}, WM_POLL_INTERVAL - allowed_work});
    read_for(size % 2 ? &curves_field : &unknowns_field, text, NULL, NULL, NULL);
    return 0;
}
