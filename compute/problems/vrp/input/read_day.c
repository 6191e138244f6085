/* The checked input as a day. */
#include "compute/problems/vrp/input/fleet.h"
#include "compute/problems/vrp/input/shipments.h"
#include "compute/problems/vrp/input/skills.h"
#include "compute/routing/places.h"

#include <string.h>

static wm_status read_stops(const wm_sheet *sheet, bool has_clock_times, wm_vrp_stop *stops, wm_error *err)
{
    for (size_t row = 0; row < sheet->rows; row++) {
        wm_vrp_stop *stop = &stops[row];
        *stop = (wm_vrp_stop){.service = wm_sheet_number(sheet, WM_STOP_SERVICE, row, 0),
                              .prize = wm_sheet_limit(sheet, WM_STOP_PRIZE, row)};
        for (int kind = 0; kind < WM_LOAD_KINDS; kind++) {
            stop->load[kind] = wm_sheet_number(sheet, WM_STOP_LOAD + kind, row, 0);
            stop->pickup[kind] = wm_sheet_number(sheet, WM_STOP_PICKUP + kind, row, 0);
        }
        WM_TRY(wm_sheet_window(sheet, WM_STOP_EARLIEST, row, has_clock_times, &stop->earliest, &stop->latest, err));
    }
    return WM_OK;
}

/* A depot's hours are in its vehicles' shifts by now, and its other cells make no difference. */
static void clear_depots(wm_vrp_stop *stops, int rows)
{
    for (int row = 0; row < rows; row++)
        if (stops[row].is_depot)
            stops[row] = (wm_vrp_stop){.latest = INFINITY, .prize = INFINITY, .is_depot = true};
}

/* Beside a matrix the coordinates are only for the map, so a row may lack them, and there is then no map. */
static wm_status read_points(const wm_sheet *sheet, wm_day *day, wm_arena *arena, wm_error *err)
{
    const int first = day->metric.norm == WM_HAVERSINE ? WM_STOP_LAT : WM_STOP_X;
    if (!sheet->columns[first] && !day->distances)
        return wm_fail(err, WM_INVALID_INPUT, "stops",
                       "needs the columns lat and lon, or x and y, unless distances or durations is given; say which "
                       "they are with the option rename, as in rename=HEADER:lat,HEADER:lon");
    if (!sheet->columns[first])
        return WM_OK;
    wm_point *points;
    WM_TRY_ALLOC(arena, points, sheet->rows, err);
    for (size_t row = 0; row < sheet->rows; row++) {
        points[row] = (wm_point){wm_sheet_number(sheet, first, row, NAN), wm_sheet_number(sheet, first + 1, row, NAN)};
        if (!isnan(points[row].x) && !isnan(points[row].y))
            continue;
        return day->distances ? WM_OK
                              : wm_sheet_refuse(sheet, first + !isnan(points[row].x), row, err,
                                                "is empty; without a matrix, every row needs its coordinates");
    }
    day->points = points;
    return WM_OK;
}

/* The name of some input that is a time or that gives time a cost, or NULL if there is none. */
static const char *find_use_of_time(const wm_day *day)
{
    for (const wm_vrp_stop *stop = day->stops; stop < day->stops + day->rows; stop++)
        if (stop->earliest > 0 || stop->latest < INFINITY || stop->service > 0)
            return stop->service > 0 ? "service times" : "time windows";
    for (const wm_vehicle_type *type = day->types; type < day->types + day->type_count; type++) {
        if (type->earliest > 0 || type->latest < INFINITY || type->max_duration < INFINITY || type->break_duration > 0)
            return "working hours";
        if (type->time_cost > 0)
            return "a time_cost";
    }
    return day->balance > 0 ? "a balance" : NULL;
}

/* `adopt` has checked the matrices. */
static wm_status read_ways(const wm_vrp_input *in, const wm_sheet *sheet, wm_day *day, wm_arena *arena, wm_error *err)
{
    static const enum wm_rounding roundings[] = {WM_UNROUNDED, WM_NEAREST, WM_DOWN_TO_TENTHS};
    const bool on_globe = sheet->columns[WM_STOP_LAT];
    day->metric = on_globe ? (wm_metric){2, WM_HAVERSINE, WM_UNROUNDED}
                           : (wm_metric){2, WM_STRAIGHT, roundings[in->rounding.choice]};
    const double *durations = in->durations.given ? in->durations.array.data : NULL;
    day->distances = in->distances.given ? in->distances.array.data : durations;
    day->durations = in->distances.given ? durations : NULL;
    day->pace = in->speed.given && !durations ? (on_globe ? 60 : 1) / in->speed.real : 1;
    WM_TRY(read_points(sheet, day, arena, err));
    const char *use = on_globe && !in->speed.given && !durations ? find_use_of_time(day) : NULL;
    if (use)
        return wm_fail(err, WM_INVALID_INPUT, "speed",
                       "is required, since the stops have latitudes and the day has %s; give it in km/h, or give "
                       "durations in minutes",
                       use);
    return WM_OK;
}

wm_status wm_vrp_read_day(const wm_vrp_input *in, wm_day *day, wm_arena *arena, wm_error *err)
{
    const wm_sheet sheet = wm_sheet_of_stops(in), fleet = wm_sheet_of_fleet(in);
    if (sheet.rows > WM_VRP_MOST_STOPS)
        return wm_fail(err, WM_EXCEEDS_LIMIT, "stops", "has %zu rows; the most is %d", sheet.rows, WM_VRP_MOST_STOPS);
    wm_vrp_stop *stops;
    WM_TRY_ALLOC(arena, stops, sheet.rows, err);
    *day = (wm_day){.rows = (int)sheet.rows,
                    .stops = stops,
                    .names = wm_places_names(&in->stops.table),
                    .balance = in->balance.real,
                    .has_clock_times = in->has_clock_times.given};
    const bool uses_names =
        sheet.columns[WM_STOP_AFTER] || fleet.columns[WM_FLEET_START] || fleet.columns[WM_FLEET_END];
    wm_name_index names;
    WM_TRY(wm_sheet_check_bounds(&sheet, err));
    WM_TRY(read_stops(&sheet, day->has_clock_times, stops, err));
    WM_TRY(wm_name_index_build(&names, uses_names ? day->names : (wm_texts){0}, arena, err));
    WM_TRY(wm_vrp_read_fleet(in, &names, stops, day, arena, err));
    clear_depots(stops, day->rows);
    WM_TRY(wm_vrp_read_shipments(&sheet, &names, stops, day, err));
    WM_TRY(wm_vrp_read_skills(in, stops, day, arena, err));
    return read_ways(in, &sheet, day, arena, err);
}

static double texts_bytes(wm_texts texts)
{
    size_t bytes = 0;
    for (size_t i = 0; i < texts.count; i++)
        bytes += strlen(texts.items[i]) + 1 + sizeof(char *);
    return (double)bytes;
}

static double value_bytes(const wm_value *value)
{
    double bytes = value->kind == WM_ARRAY   ? (double)wm_array_bytes(&value->array)
                   : value->kind == WM_TEXTS ? texts_bytes(value->texts)
                                             : 0;
    for (size_t i = 0; value->kind == WM_TABLE && i < value->table.width; i++) {
        const wm_column *column = &value->table.columns[i];
        bytes += wm_column_is_text(column) ? texts_bytes(column->texts) : (double)wm_array_bytes(&column->numbers);
    }
    return bytes;
}

/* The day does not keep the fleet's words, so the room for sorting them is counted here. */
double wm_vrp_input_bytes(const wm_vrp_input *in)
{
    double bytes = wm_vrp_fleet_skills_bytes(in);
    for (const wm_field *field = wm_vrp_inputs; field->name; field++)
        bytes += value_bytes(wm_field_value(field, (void *)in));
    return bytes;
}

double wm_vrp_day_bytes(const wm_day *day)
{
    const size_t row_bytes = sizeof(wm_vrp_stop) + sizeof(wm_point) + 2 * sizeof(int32_t);
    const size_t type_bytes =
        sizeof(wm_vehicle_type) + WM_DEFAULT_VEHICLE_NAME_BYTES + sizeof(char *) + sizeof(int32_t) + sizeof(size_t);
    return (double)day->rows * (double)row_bytes + (double)day->type_count * ((double)type_bytes + day->skill_sets) +
           (double)day->skill_sets * sizeof(wm_span);
}
