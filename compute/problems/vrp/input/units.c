#include "compute/problems/vrp/input/units.h"

#include "compute/core/listing.h"
#include "compute/problems/vrp/input/header_unit.h"
#include "compute/problems/vrp/input/sheet.h"

#include <string.h>

enum { STOPS, FLEET, DISTANCES, DURATIONS, FILES };
enum { PAIR_VALUE = 2 }; /* the column of a list of pairs that comes after `from` and `to` */

typedef struct {
    wm_reading *readings[FILES]; /* may be NULL */
    wm_sheet sheets[FILES];
    wm_listing converted[FILES];
} request;

typedef struct {
    int file, column;
    bool is_rate; /* a cost for each unit */
} quantity;

static const quantity times[] = {
    {DURATIONS, PAIR_VALUE},        {STOPS, WM_STOP_SERVICE},          {STOPS, WM_STOP_EARLIEST},
    {STOPS, WM_STOP_LATEST},        {FLEET, WM_FLEET_EARLIEST},        {FLEET, WM_FLEET_LATEST},
    {FLEET, WM_FLEET_MAX_DURATION}, {FLEET, WM_FLEET_BREAK_DURATION},  {FLEET, WM_FLEET_BREAK_EARLIEST},
    {FLEET, WM_FLEET_BREAK_LATEST}, {FLEET, WM_FLEET_TIME_COST, true},
};

/* The first of these is left out beside a matrix. */
static const quantity lengths[] = {
    {STOPS, WM_STOP_X}, {DISTANCES, PAIR_VALUE}, {FLEET, WM_FLEET_MAX_DISTANCE}, {FLEET, WM_FLEET_DISTANCE_COST, true}};

static const char *header_of(const request *r, quantity q)
{
    return r->sheets[q.file].columns[q.column] ? r->sheets[q.file].headers[q.column] : "";
}

/* A clock time is minutes already, whatever its header says. Only a reader's tables have headers that state units, and
 * their cells are in the arena. */
static void convert(request *r, quantity q, wm_unit from, wm_unit to, const char *to_name)
{
    const wm_sheet *sheet = &r->sheets[q.file];
    double *cells = sheet->columns[q.column]->numbers.data;
    const double factor = q.is_rate ? to.size : from.size, divisor = q.is_rate ? from.size : to.size;
    for (size_t row = 0; row < sheet->rows; row++)
        if (cells[row] < WM_FORBIDDEN_FROM && !wm_sheet_is_clock_time(sheet, q.column, row))
            cells[row] = cells[row] * factor / divisor;
    wm_listing_add(&r->converted[q.file], "\"%.40s\" to %s", sheet->headers[q.column], to_name);
}

static wm_status refuse_units(const request *r, quantity q, quantity other, const char *why, wm_error *err)
{
    return wm_fail(err, WM_INVALID_INPUT, r->sheets[q.file].field,
                   "the column \"%.60s\" is not in the unit of \"%.60s\" in %s, %s; put both in one unit, and say so "
                   "in their headers",
                   header_of(r, q), header_of(r, other), r->sheets[other.file].field, why);
}

/* `known` is the name of the day's unit, which has size 1, or NULL if nothing settles it. */
static wm_status unify(request *r, const quantity *quantities, size_t count, wm_unit_use use, const char *known,
                       wm_error *err)
{
    const quantity *first = NULL;
    for (const quantity *q = quantities; q < quantities + count; q++) {
        const wm_unit unit = wm_header_unit(header_of(r, *q), use);
        if (unit.base.size == 0)
            continue;
        first = first ? first : q;
        if (known && unit.size != 1)
            convert(r, *q, unit, (wm_unit){unit.base, 1}, known);
        if (!known && unit.size != wm_header_unit(header_of(r, *first), use).size)
            return refuse_units(r, *q, *first, "and nothing says which of them the speed or the matrix is in", err);
    }
    return WM_OK;
}

static wm_status unify_loads(request *r, int kind, wm_error *err)
{
    const quantity loads[] = {
        {STOPS, WM_STOP_LOAD + kind}, {STOPS, WM_STOP_PICKUP + kind}, {FLEET, WM_FLEET_CAPACITY + kind}};
    const quantity *first = NULL;
    for (const quantity *q = loads; q < loads + WM_COUNT(loads); q++) {
        const wm_unit unit = wm_header_unit(header_of(r, *q), WM_UNIT_OF_LOAD);
        if (unit.base.size == 0)
            continue;
        first = first ? first : q;
        const wm_unit wanted = wm_header_unit(header_of(r, *first), WM_UNIT_OF_LOAD);
        if (!wm_units_convert(unit, wanted))
            return refuse_units(r, *q, *first, "and cannot be converted to it", err);
        if (unit.size != wanted.size)
            convert(r, *q, unit, wanted, "the unit of the loads");
    }
    return WM_OK;
}

/* A spreadsheet's format of minutes and seconds looks just like hours and minutes. */
static wm_status check_clock_format(const request *r, quantity q, wm_error *err)
{
    const char *header = header_of(r, q);
    if (!strcasestr(header, "m:ss") || strcasestr(header, "h:m"))
        return WM_OK;
    return wm_fail(err, WM_INVALID_INPUT, r->sheets[q.file].field,
                   "the column \"%.60s\" is in minutes and seconds, but 1:30 is read as an hour and a half; write "
                   "minutes as numbers, or as 0:01:30",
                   header);
}

/* Whether the file is a router's reply or a list of pairs whose header states its unit. */
static bool states_unit(const request *r, int file, wm_unit_use use)
{
    const wm_understood *report = r->readings[file] ? r->readings[file]->understood : NULL;
    return report && report->column_count > 0 &&
           wm_header_unit(report->columns[report->column_count - 1].theirs, use).base.size > 0;
}

static bool is_from_router(const request *r, int file, wm_unit_use use)
{
    return states_unit(r, file, use) && r->readings[file]->value.kind == WM_ARRAY;
}

wm_status wm_vrp_convert_units(wm_readings *readings, bool has_clock_times, wm_arena *arena, wm_error *err)
{
    static const char *const fields[FILES] = {"stops", "fleet", "distances", "durations"};
    request r = {0};
    for (int i = 0; i < FILES; i++) {
        r.readings[i] = wm_readings_find(readings, fields[i]);
        r.sheets[i] = wm_sheet_of_reading(r.readings[i], wm_fields_find(wm_vrp_inputs, fields[i])->columns);
    }
    const bool on_globe = r.sheets[STOPS].columns[WM_STOP_LAT],
               has_matrix = r.readings[DISTANCES] || r.readings[DURATIONS];
    const bool in_minutes = has_clock_times || is_from_router(&r, DURATIONS, WM_UNIT_OF_TIME) ||
                            (on_globe && (!r.readings[DURATIONS] || states_unit(&r, DURATIONS, WM_UNIT_OF_TIME)));
    const bool in_km = is_from_router(&r, DISTANCES, WM_UNIT_OF_LENGTH) ||
                       (on_globe && (!r.readings[DURATIONS] || states_unit(&r, DISTANCES, WM_UNIT_OF_LENGTH)));
    for (size_t i = 0; i < WM_COUNT(times); i++)
        WM_TRY(check_clock_format(&r, times[i], err));
    WM_TRY(unify(&r, times, WM_COUNT(times), WM_UNIT_OF_TIME, in_minutes ? "minutes" : NULL, err));
    WM_TRY(unify(&r, lengths + has_matrix, WM_COUNT(lengths) - has_matrix, WM_UNIT_OF_LENGTH,
                 in_km ? "kilometres" : NULL, err));
    for (int kind = 0; kind < WM_LOAD_KINDS; kind++)
        WM_TRY(unify_loads(&r, kind, err));
    for (int i = 0; i < FILES; i++)
        if (r.converted[i].count)
            WM_TRY(
                wm_reading_set_aside(r.readings[i], arena, err, "units, which are converted: %s", r.converted[i].text));
    return WM_OK;
}
