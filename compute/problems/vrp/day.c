#include "compute/problems/vrp/day.h"

int wm_vrp_count_stops(const wm_day *day)
{
    int count = 0;
    for (int row = 0; row < day->rows; row++)
        count += !day->stops[row].is_depot;
    return count;
}

int wm_vrp_count_vehicles(const wm_day *day)
{
    int count = 0;
    for (int type = 0; type < day->type_count; type++)
        count += day->types[type].count;
    return count;
}

const char *wm_vrp_name_of(const wm_day *day, int32_t row)
{
    return day->names.count ? day->names.items[row] : "";
}

bool wm_vrp_carries(const wm_day *day, int kind)
{
    for (const wm_vrp_stop *stop = day->stops; stop < day->stops + day->rows; stop++)
        if (!stop->is_depot && (stop->load[kind] > 0 || stop->pickup[kind] > 0))
            return true;
    return false;
}

double wm_vrp_need_of(const wm_day *day, int32_t row, wm_resource resource)
{
    const wm_vrp_stop *stop = &day->stops[row];
    if (stop->is_depot || stop->prize < INFINITY)
        return 0;
    if (resource.of == WM_ROOM_FOR_LOADS)
        return stop->after == WM_NO_STOP ? stop->load[resource.kind] : 0;
    return resource.of == WM_ROOM_FOR_PICKUPS ? stop->pickup[resource.kind] : 1;
}

double wm_vrp_total_need(const wm_day *day, wm_resource resource)
{
    double total = 0;
    for (int32_t row = 0; row < day->rows; row++)
        total += wm_vrp_need_of(day, row, resource);
    return total;
}

double wm_vrp_total_supply(const wm_day *day, wm_resource resource, int most_vehicles)
{
    double total = 0, largest = 0;
    for (const wm_vehicle_type *type = day->types; type < day->types + day->type_count; type++) {
        if (type->count == 0)
            continue;
        const double each = resource.of == WM_ROOM_FOR_STOPS ? type->max_stops : type->capacity[resource.kind];
        total += type->count * each;
        largest = fmax(largest, each);
    }
    return fmin(total, largest * most_vehicles);
}
