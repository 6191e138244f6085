/* Warnings about input that was not used, or that made no difference. */
#include "compute/core/listing.h"
#include "compute/problems/vrp/input/sheet.h"

#include <string.h>

static wm_status warn_of_unused_columns(wm_run *run, const wm_vrp_input *in, wm_error *err)
{
    const wm_texts unused = in->unused_columns.given ? in->unused_columns.texts : (wm_texts){0};
    for (size_t i = 0; i + 1 < unused.count; i += 2)
        WM_TRY(wm_run_warn(run, err, WM_WARN_UNUSED_COLUMN, wm_fields_find(wm_vrp_inputs, unused.items[i])->name,
                           "has numbers or times that are not used, in %s; add the option rename=HEADER:NAME to use a "
                           "column, or rename=HEADER: to set it aside",
                           unused.items[i + 1]));
    return WM_OK;
}

/* A first row with a load may well be a stop, in a table that lacks its depot. */
static wm_status warn_of_depots(wm_run *run, const wm_vrp_input *in, const wm_day *day, wm_error *err)
{
    const wm_sheet sheet = wm_sheet_of_stops(in);
    wm_listing cells = {0};
    for (size_t row = 0; row < sheet.rows; row++) {
        for (int column = WM_STOP_LOAD; day->stops[row].is_depot && column < WM_STOP_COLUMNS; column++) {
            if (column == WM_STOP_AFTER || column == WM_STOP_EARLIEST || column == WM_STOP_LATEST)
                continue;
            if (column == WM_STOP_SKILLS ? !wm_text_is_blank(wm_sheet_text(&sheet, column, row))
                                         : wm_sheet_number(&sheet, column, row, 0) > 0)
                wm_listing_add(&cells, "the %s in row %zu", sheet.declared[column].name, wm_sheet_line(&sheet, row));
        }
    }
    if (cells.count == 0)
        return WM_OK;
    return wm_run_warn(run, err, WM_WARN_NO_EFFECT, "stops",
                       "a depot is not served, so these make no difference: %s. The first row is the depot, unless the "
                       "fleet names others",
                       cells.text);
}

static bool has_capacity(const wm_day *day, int kind)
{
    for (int i = 0; i < day->type_count; i++)
        if (day->types[i].capacity[kind] < INFINITY)
            return true;
    return false;
}

static wm_status warn_of_fleet(wm_run *run, const wm_vrp_input *in, const wm_day *day, wm_error *err)
{
    const wm_sheet sheet = wm_sheet_of_fleet(in);
    wm_listing idle = {0};
    for (int kind = 0; kind < WM_LOAD_KINDS; kind++)
        if (has_capacity(day, kind) && !wm_vrp_carries(day, kind))
            wm_listing_add(&idle, "%s (no stop has a %s or a %s)", sheet.declared[WM_FLEET_CAPACITY + kind].name,
                           wm_vrp_stop_columns[WM_STOP_LOAD + kind].name,
                           wm_vrp_stop_columns[WM_STOP_PICKUP + kind].name);
    for (size_t row = 0; row < sheet.rows; row++) {
        const wm_vehicle_type *type = &day->types[row];
        const size_t line = wm_sheet_line(&sheet, row);
        const bool asks_for_break = wm_sheet_number(&sheet, WM_FLEET_BREAK_DURATION, row, 0) > 0 ||
                                    (isnan(wm_sheet_number(&sheet, WM_FLEET_BREAK_DURATION, row, NAN)) &&
                                     wm_sheet_limit(&sheet, WM_FLEET_BREAK_LATEST, row) < INFINITY);
        if (asks_for_break && type->break_duration == 0)
            wm_listing_add(&idle, "the break in row %zu (it needs both break_duration and break_latest)", line);
        if (type->count > 0 && type->earliest > type->latest)
            wm_listing_add(&idle, "row %zu (its shift is outside its depot's hours)", line);
        else if (type->count > 0 && type->earliest > type->break_latest)
            wm_listing_add(&idle, "row %zu (it cannot be used, since its shift begins after break_latest)", line);
    }
    if (idle.count == 0)
        return WM_OK;
    return wm_run_warn(run, err, WM_WARN_NO_EFFECT, in->capacity.given ? "capacity" : sheet.field,
                       "%s no difference: %s", idle.count > 1 ? "these make" : "this makes", idle.text);
}

wm_status wm_vrp_warn_of_input(wm_run *run, const wm_vrp_input *in, const wm_day *day, wm_error *err)
{
    WM_TRY(warn_of_unused_columns(run, in, err));
    WM_TRY(warn_of_depots(run, in, day, err));
    WM_TRY(warn_of_fleet(run, in, day, err));
    if (in->speed.given && in->durations.given)
        WM_TRY(wm_run_warn(run, err, WM_WARN_NO_EFFECT, "speed", "makes no difference, since there are durations"));
    if (in->rounding.choice != 0 && (day->distances || day->metric.norm == WM_HAVERSINE))
        WM_TRY(wm_run_warn(run, err, WM_WARN_NO_EFFECT, "rounding", "applies only to distances from x and y, not %s",
                           day->distances ? "to a matrix" : "from latitudes"));
    return WM_OK;
}
