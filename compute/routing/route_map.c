#include "compute/routing/route_map.h"

#include <math.h>
#include <string.h>

wm_status wm_route_map_open(wm_route_map *map, wm_picture *picture, size_t points, size_t routes, bool is_timeline,
                            wm_arena *arena, wm_error *err)
{
    const size_t columns = is_timeline ? WM_TIMELINE_COLUMNS : 2;
    double *values;
    WM_TRY_ALLOC(arena, values, points * columns, err);
    WM_TRY_ALLOC(arena, map->routes, 1, err);
    *map->routes = (wm_picture_routes){.is_timeline = is_timeline};
    WM_TRY_ALLOC(arena, map->routes->marks, points, err);
    WM_TRY_ALLOC(arena, map->routes->routes, routes, err);
    map->picture = picture;
    *picture = (wm_picture){
        WM_PICTURE_ROUTE, picture->title, {WM_FLOAT64, 2, {0, columns}, values}, .x_stretch = 1, .routes = map->routes};
    return WM_OK;
}

void wm_route_map_add_point(wm_route_map *map, const double *numbers, wm_picture_mark mark)
{
    wm_array *values = &map->picture->values;
    memcpy((double *)values->data + wm_array_count(values), numbers, values->shape[1] * sizeof *numbers);
    map->routes->marks[values->shape[0]++] = mark;
}

void wm_route_map_end_route(wm_route_map *map, const char *name)
{
    wm_picture_route *route = &map->routes->routes[map->routes->count];
    const size_t first = map->routes->count++ > 0 ? route[-1].first + route[-1].count : 0;
    *route = (wm_picture_route){name, first, map->picture->values.shape[0] - first};
}

/* Places on both sides of the date line stay together: longitudes go on past 180 if the map is then under half as wide.
 */
static void join_across_date_line(double (*points)[2], size_t count)
{
    double west = INFINITY, east = -INFINITY, moved_west = INFINITY, moved_east = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        const double longitude = points[i][0], moved = longitude < 0 ? longitude + 360 : longitude;
        west = fmin(west, longitude);
        east = fmax(east, longitude);
        moved_west = fmin(moved_west, moved);
        moved_east = fmax(moved_east, moved);
    }
    for (size_t i = 0; i < count && moved_east - moved_west < (east - west) / 2 && east - west > 180; i++)
        points[i][0] += points[i][0] < 0 ? 360 : 0;
}

void wm_route_map_set_axes(wm_route_map *map, bool on_globe)
{
    wm_picture *picture = map->picture;
    picture->x.label = on_globe ? "longitude" : "x";
    picture->y.label = on_globe ? "latitude" : "y";
    if (!on_globe)
        return;
    const size_t count = picture->values.shape[0];
    double(*points)[2] = picture->values.data;
    double mean_latitude = 0;
    for (size_t i = 0; i < count; i++) {
        const double latitude = points[i][0];
        points[i][0] = points[i][1];
        points[i][1] = latitude;
        mean_latitude += latitude / (double)count;
    }
    join_across_date_line(points, count);
    picture->x_stretch = fmax(cos(mean_latitude * M_PI / 180), 0.1);
}
