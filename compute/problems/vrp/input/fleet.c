#include "compute/problems/vrp/input/fleet.h"

#include "compute/core/words.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    wm_sheet sheet;
    const wm_name_index *stop_names;
    const wm_vrp_stop *stops;
    const wm_day *day;
    int32_t first_depot;
} fleet_reader;

static wm_status check_whole(const wm_sheet *sheet, int column, size_t row, wm_error *err)
{
    const double number = wm_sheet_number(sheet, column, row, 0);
    if (number != floor(number))
        return wm_sheet_refuse(sheet, column, row, err, "is %.15g, but must be a whole number", number);
    return WM_OK;
}

static void set_count(wm_vehicle_type *type, double count, const wm_day *day)
{
    type->is_numbered = count != 1;
    type->count = (int32_t)fmin(count, day->rows);
}

static wm_status read_ends(const fleet_reader *r, size_t row, wm_vehicle_type *type, wm_error *err)
{
    const wm_sheet *sheet = &r->sheet;
    const wm_span end = wm_span_of(wm_sheet_text(sheet, WM_FLEET_END, row));
    int32_t namesakes[2];
    WM_TRY(wm_name_index_look_up(r->stop_names, sheet, WM_FLEET_START, row, &type->start, err));
    type->start = type->start == WM_NO_STOP ? r->first_depot : type->start;
    if (!wm_span_is(end, "anywhere")) {
        WM_TRY(wm_name_index_look_up(r->stop_names, sheet, WM_FLEET_END, row, &type->end, err));
        type->end = type->end == WM_NO_STOP ? type->start : type->end;
        return WM_OK;
    }
    type->end = WM_NO_STOP;
    wm_name_index_find(r->stop_names, end, namesakes);
    if (namesakes[0] != WM_NO_STOP)
        return wm_sheet_refuse(sheet, WM_FLEET_END, row, err,
                               "is \"%s\", which may mean any place, or the row of stops that has that name; give that "
                               "row another name",
                               end.data);
    return WM_OK;
}

/* A break of no length is no break, and nor is one that never falls due. */
static wm_status read_times(const fleet_reader *r, size_t row, wm_vehicle_type *type, wm_error *err)
{
    const wm_sheet *sheet = &r->sheet;
    const bool as_clock = r->day->has_clock_times;
    WM_TRY(wm_sheet_window(sheet, WM_FLEET_EARLIEST, row, as_clock, &type->earliest, &type->latest, err));
    type->earliest = fmax(type->earliest, r->stops[type->start].earliest);
    type->latest = fmin(type->latest, type->end == WM_NO_STOP ? INFINITY : r->stops[type->end].latest);
    type->max_duration = wm_sheet_limit(sheet, WM_FLEET_MAX_DURATION, row);
    type->break_duration = wm_sheet_number(sheet, WM_FLEET_BREAK_DURATION, row, 0);
    WM_TRY(wm_sheet_window(sheet, WM_FLEET_BREAK_EARLIEST, row, as_clock, &type->break_earliest, &type->break_latest,
                           err));
    if (type->break_duration == 0 || type->break_latest == INFINITY) {
        type->break_duration = type->break_earliest = 0;
        type->break_latest = INFINITY;
    }
    return WM_OK;
}

static wm_status read_type(const fleet_reader *r, size_t row, wm_vehicle_type *type, wm_error *err)
{
    const wm_sheet *sheet = &r->sheet;
    WM_TRY(check_whole(sheet, WM_FLEET_COUNT, row, err));
    WM_TRY(check_whole(sheet, WM_FLEET_MAX_STOPS, row, err));
    *type = (wm_vehicle_type){
        .max_stops = (int32_t)fmin(wm_sheet_limit(sheet, WM_FLEET_MAX_STOPS, row), r->day->rows),
        .max_distance = wm_sheet_limit(sheet, WM_FLEET_MAX_DISTANCE, row),
        .fixed_cost = wm_sheet_number(sheet, WM_FLEET_FIXED_COST, row, 0),
        .distance_cost = wm_sheet_number(sheet, WM_FLEET_DISTANCE_COST, row, 1),
        .time_cost = wm_sheet_number(sheet, WM_FLEET_TIME_COST, row, 0),
    };
    set_count(type, wm_sheet_number(sheet, WM_FLEET_COUNT, row, 1), r->day);
    for (int kind = 0; kind < WM_LOAD_KINDS; kind++)
        type->capacity[kind] = wm_sheet_limit(sheet, WM_FLEET_CAPACITY + kind, row);
    WM_TRY(read_ends(r, row, type, err));
    return read_times(r, row, type, err);
}

/* Applies the fields `vehicles` and `capacity` to the one blank row that stands for them, or to a file's own fleet. */
static wm_status apply_fields(const wm_vrp_input *in, wm_vehicle_type *types, const wm_day *day, wm_error *err)
{
    if (in->fleet.given && (in->vehicles.given || in->capacity.given))
        return wm_fail(err, WM_INVALID_INPUT, in->vehicles.given ? "vehicles" : "capacity",
                       "cannot be given beside fleet; use its column %s", in->vehicles.given ? "count" : "capacity");
    if (in->vehicles.given && day->type_count > 1)
        return wm_fail(err, WM_INVALID_INPUT, "vehicles",
                       "is one number, but the file's vehicles differ, or have several depots; give a fleet that says "
                       "how many there are of each");
    if (in->vehicles.given || (!in->fleet.given && !in->file_fleet.given))
        set_count(types, in->vehicles.given ? (double)in->vehicles.integer : INFINITY, day);
    for (int i = 0; in->capacity.given && i < day->type_count; i++)
        types[i].capacity[0] = in->capacity.real < WM_FORBIDDEN_FROM ? in->capacity.real : INFINITY;
    return WM_OK;
}

/* The row whose numbered vehicles include one of this name, as Van's do Van-2; or WM_NO_STOP. */
static int32_t find_numbered(const wm_name_index *index, const wm_vehicle_type *types, const char *name)
{
    const char *dash = strrchr(name, '-');
    if (!dash || dash[1] < '1' || dash[1 + strspn(dash + 1, "0123456789")])
        return WM_NO_STOP;
    int32_t rows[2];
    wm_name_index_find(index, (wm_span){name, (size_t)(dash - name)}, rows);
    const bool has_it =
        rows[0] != WM_NO_STOP && types[rows[0]].is_numbered && strtoll(dash + 1, NULL, 10) <= types[rows[0]].count;
    return has_it ? rows[0] : WM_NO_STOP;
}

/* The plan tells vehicles apart only by their names. */
static wm_status name_types(const wm_sheet *sheet, wm_vehicle_type *types, wm_arena *arena, wm_error *err)
{
    const char **names;
    char(*defaults)[WM_DEFAULT_VEHICLE_NAME_BYTES];
    WM_TRY_ALLOC(arena, names, sheet->rows, err);
    WM_TRY_ALLOC(arena, defaults, sheet->rows, err);
    for (size_t row = 0; row < sheet->rows; row++) {
        const char *given = wm_sheet_text(sheet, WM_FLEET_NAME, row);
        snprintf(defaults[row], sizeof *defaults, "vehicle%hu", (unsigned short)(row + 1));
        names[row] = types[row].name = *given ? given : sheet->rows == 1 ? "vehicle" : defaults[row];
    }
    wm_name_index index;
    WM_TRY(wm_name_index_build(&index, (wm_texts){names, sheet->rows}, arena, err));
    for (size_t row = 0; row < sheet->rows; row++) {
        int32_t same[2];
        wm_name_index_find(&index, wm_span_of(names[row]), same);
        const int32_t other = same[0] != (int32_t)row  ? same[0]
                              : types[row].is_numbered ? WM_NO_STOP
                                                       : find_numbered(&index, types, names[row]);
        if (other != WM_NO_STOP)
            return wm_sheet_refuse(sheet, WM_FLEET_NAME, row, err,
                                   "is \"%.60s\", and row %zu has a vehicle of that name too; give each row its own "
                                   "name, or put alike vehicles in one row with a count",
                                   names[row], wm_sheet_line(sheet, (size_t)other));
    }
    return WM_OK;
}

static bool sums_the_rest(const wm_sheet *sheet, int column)
{
    double sum = 0;
    for (size_t row = 0; row + 1 < sheet->rows; row++)
        sum += wm_sheet_number(sheet, column, row, 0);
    return sum > 0 && fabs(wm_sheet_number(sheet, column, sheet->rows - 1, 0) - sum) <= 1e-9 * sum;
}

/* A row of totals would be a valid vehicle, and a large one. */
static wm_status refuse_totals(const wm_sheet *sheet, wm_error *err)
{
    const char *const *words = WM_CHOICES("total", "totals", "sum", "summe", "gesamt", "insgesamt", "totaal", "totale",
                                          "totalt", "totaux", "somme", "soma", "suma", "summa", "razem", "celkem");
    if (sheet->rows < 2)
        return WM_OK;
    const size_t last = sheet->rows - 1;
    const char *name = wm_sheet_text(sheet, WM_FLEET_NAME, last);
    const bool is_unnamed_sum = !*name && *wm_sheet_text(sheet, WM_FLEET_NAME, last - 1) &&
                                (sums_the_rest(sheet, WM_FLEET_COUNT) || sums_the_rest(sheet, WM_FLEET_CAPACITY));
    if (is_unnamed_sum || wm_word_is_among((wm_span){name, strcspn(name, ":")}, words))
        return wm_fail(err, WM_INVALID_INPUT, sheet->field,
                       "row %zu looks like a row of totals; remove it, or if it is a vehicle, name it as one",
                       wm_sheet_line(sheet, last));
    return WM_OK;
}

wm_status wm_vrp_read_fleet(const wm_vrp_input *in, const wm_name_index *stop_names, wm_vrp_stop *stops, wm_day *day,
                            wm_arena *arena, wm_error *err)
{
    const size_t depot_count = in->file_depots.given ? in->file_depots.array.shape[0] : 0;
    const int64_t *depots = depot_count ? in->file_depots.array.data : NULL;
    const fleet_reader r = {wm_sheet_of_fleet(in), stop_names, stops, day, depots ? (int32_t)depots[0] : 0};
    if (r.sheet.rows > WM_VRP_MOST_TYPES)
        return wm_fail(err, WM_EXCEEDS_LIMIT, r.sheet.field, "has %zu kinds of vehicle; the most is %d", r.sheet.rows,
                       WM_VRP_MOST_TYPES);
    WM_TRY(wm_sheet_check_bounds(&r.sheet, err));
    WM_TRY(refuse_totals(&r.sheet, err));
    wm_vehicle_type *types;
    WM_TRY_ALLOC(arena, types, r.sheet.rows, err);
    day->types = types;
    day->type_count = (int)r.sheet.rows;
    bool has_vehicles = false;
    for (size_t row = 0; row < r.sheet.rows; row++) {
        WM_TRY(read_type(&r, row, &types[row], err));
        has_vehicles |= types[row].count > 0;
        stops[types[row].start].is_depot = true;
        if (types[row].end != WM_NO_STOP)
            stops[types[row].end].is_depot = true;
    }
    if (!has_vehicles)
        return wm_fail(err, WM_INVALID_INPUT, "fleet", "has no vehicles: every count is 0");
    for (size_t i = 0; i < depot_count; i++)
        stops[depots[i]].is_depot = true;
    WM_TRY(apply_fields(in, types, day, err));
    return name_types(&r.sheet, types, arena, err);
}
