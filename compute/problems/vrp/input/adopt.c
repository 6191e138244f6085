/* Fits a request's files to each other, while what their readers found is still known. */
#include "compute/core/listing.h"
#include "compute/problems/vrp/input/clock_times.h"
#include "compute/problems/vrp/input/instance.h"
#include "compute/problems/vrp/input/matrices.h"
#include "compute/problems/vrp/input/units.h"

static const char *const table_fields[] = {"stops", "fleet", "distances", "durations"};

static wm_status keep_lines(wm_readings *readings, const char *name, const wm_sheet *sheet, wm_arena *arena,
                            wm_error *err)
{
    _Static_assert(sizeof(size_t) == sizeof(int64_t), "the lines are kept as they are");
    if (!sheet->lines)
        return WM_OK;
    const wm_array lines = {WM_INT64, 1, {sheet->rows}, (void *)sheet->lines};
    return wm_readings_add(readings, (wm_reading){name, wm_array_value(lines)}, arena, err);
}

static wm_status keep_unused_columns(wm_readings *readings, wm_arena *arena, wm_error *err)
{
    const char **texts;
    size_t count = 0;
    WM_TRY_ALLOC(arena, texts, 2 * WM_COUNT(table_fields), err);
    for (size_t i = 0; i < WM_COUNT(table_fields); i++) {
        const wm_reading *reading = wm_readings_find(readings, table_fields[i]);
        wm_listing headers = {0};
        for (size_t j = 0; reading && j < reading->unused_columns.count; j++) {
            const char *header = reading->unused_columns.items[j];
            wm_listing_add(&headers, *header ? "\"%.60s\"" : "%sa column with no header", header);
        }
        if (headers.count == 0)
            continue;
        wm_text_clean(headers.text);
        texts[count++] = table_fields[i];
        if (!(texts[count++] = wm_arena_text(arena, wm_span_of(headers.text), err)))
            return WM_UNAVAILABLE;
    }
    const wm_reading unused = {"unused_columns", {.kind = WM_TEXTS, .texts = {texts, count}}};
    return count ? wm_readings_add(readings, unused, arena, err) : WM_OK;
}

static bool has_clock_times(const wm_readings *readings)
{
    for (size_t i = 0; i < WM_COUNT(table_fields); i++) {
        const wm_reading *reading = wm_readings_find(readings, table_fields[i]);
        if (reading && reading->clock_cells)
            return true;
    }
    return false;
}

/* What is not a table or a matrix is left for the field table to refuse. */
wm_status wm_vrp_adopt(wm_readings *readings, wm_arena *arena, wm_error *err)
{
    wm_reading *stops_reading = wm_readings_find(readings, "stops");
    if (!stops_reading || stops_reading->value.kind != WM_TABLE)
        return WM_OK;
    WM_TRY(wm_instance_fill_fields(stops_reading, readings, arena, err));
    WM_TRY(wm_vrp_take_router_locations(stops_reading, readings, arena, err));
    WM_TRY(keep_unused_columns(readings, arena, err));
    const bool is_by_clock = has_clock_times(readings);
    if (is_by_clock)
        WM_TRY(wm_readings_add(readings, (wm_reading){"has_clock_times", wm_boolean(true)}, arena, err));
    WM_TRY(wm_vrp_convert_units(readings, is_by_clock, arena, err));
    WM_TRY(wm_vrp_adopt_matrices(stops_reading, readings, arena, err));

    const wm_sheet stops = wm_sheet_of_reading(stops_reading, wm_vrp_stop_columns);
    const wm_sheet fleet = wm_sheet_of_reading(wm_readings_find(readings, "fleet"), wm_vrp_fleet_columns);
    WM_TRY(wm_vrp_check_clock_times(&stops, &fleet, err));
    WM_TRY(keep_lines(readings, "stop_lines", &stops, arena, err));
    return keep_lines(readings, "fleet_lines", &fleet, arena, err);
}
