#include "compute/problems/vrp/anneal/model.h"

static unsigned uses_of_type(const wm_vehicle_type *type, int stops)
{
    unsigned uses = 0;
    uses |= type->end == WM_NO_STOP ? WM_USES_OPEN_ENDS : 0;
    uses |= type->capacity[1] < INFINITY || type->capacity[2] < INFINITY ? WM_USES_MORE_LOADS : 0;
    uses |= type->max_stops < stops || type->max_distance < INFINITY ? WM_USES_LIMITS : 0;
    uses |= type->latest < INFINITY ? WM_USES_TIMES : 0;
    uses |= type->max_duration < INFINITY || type->time_cost > 0 ? WM_USES_DURATIONS : 0;
    return uses | (type->break_latest < INFINITY ? WM_USES_BREAKS | WM_USES_DURATIONS : 0);
}

static unsigned uses_of_stop(const wm_vrp_stop *stop)
{
    unsigned uses = 0;
    uses |= stop->skills != 0 ? WM_USES_LIMITS : 0;
    uses |= stop->latest < INFINITY ? WM_USES_TIMES : 0;
    uses |= stop->pickup[0] > 0 || stop->pickup[1] > 0 || stop->pickup[2] > 0 ? WM_USES_PICKUPS : 0;
    return uses | (stop->after != WM_NO_STOP ? WM_USES_SHIPMENTS | WM_USES_PICKUPS : 0);
}

unsigned wm_vrp_uses(const wm_day *day)
{
    unsigned uses = day->distances                         ? WM_USES_MATRIX
                    : wm_metric_on_globe(day->metric)      ? WM_USES_GLOBE
                    : day->metric.rounding != WM_UNROUNDED ? WM_USES_ROUNDING
                                                           : 0;
    const int stops = wm_vrp_count_stops(day);
    for (int type = 0; type < day->type_count; type++)
        uses |= uses_of_type(day->types + type, stops);
    for (int row = 0; row < day->rows; row++)
        uses |= day->stops[row].is_depot ? 0 : uses_of_stop(day->stops + row);
    uses |= day->balance > 0 ? WM_USES_DURATIONS : 0;
    return uses | (uses & WM_USES_DURATIONS ? WM_USES_TIMES : 0);
}

static void list_cargo(const wm_day *day, wm_cargo *cargo)
{
    for (int row = 0; row < day->rows; row++) {
        const wm_vrp_stop *stop = day->stops + row;
        for (int kind = 0; kind < WM_LOAD_KINDS && !stop->is_depot; kind++) {
            cargo[row].collected[kind] += stop->pickup[kind];
            if (stop->after == WM_NO_STOP) {
                cargo[row].from_start[kind] = stop->load[kind];
            } else {
                cargo[stop->after].collected[kind] += stop->load[kind];
                cargo[row].collected[kind] -= stop->load[kind];
            }
        }
    }
}

wm_status wm_vrp_make_model(const wm_day *day, wm_vrp_model *model, wm_arena *arena, wm_error *err)
{
    wm_cargo *cargo = wm_arena_zeros(arena, (size_t)day->rows, sizeof *cargo, err);
    if (!cargo)
        return WM_UNAVAILABLE;
    list_cargo(day, cargo);
    wm_point *places = NULL;
    if (!day->distances) {
        WM_TRY_ALLOC(arena, places, day->rows, err);
        for (int row = 0; row < day->rows; row++)
            places[row] = wm_metric_place(day->metric, day->points[row]);
    }
    *model = (wm_vrp_model){
        .uses = wm_vrp_uses(day),
        .rows = day->rows,
        .type_count = day->type_count,
        .stops = day->stops,
        .cargo = cargo,
        .types = day->types,
        .has_skills = day->has_skills,
        .places = places,
        .metric = day->metric,
        .distances = day->distances,
        .durations = day->durations,
        .pace = day->pace,
    };
    return WM_OK;
}
