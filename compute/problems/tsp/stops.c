#include "compute/problems/tsp/stops.h"

#include "compute/routing/route_table.h"

enum { ORDER, CITY, NAME, LEG, DISTANCE, LAT, LON, X, Y, Z, COLUMN_COUNT };

const wm_field wm_stop_columns[COLUMN_COUNT + 1] = {
    [ORDER] = {"order", .kind = WM_INTEGER, .help = "counting from 1"},
    [CITY] = {"city", .kind = WM_INTEGER, .help = "its place in the input, counting from 0"},
    [NAME] = {"name", .kind = WM_TEXT, .help = "if the input gave one"},
    [LEG] = {"leg", .kind = WM_REAL, .help = "the way from the row before"},
    [DISTANCE] = {"distance", .kind = WM_REAL, .help = "the sum of the legs so far"},
    [LAT] = {"lat", .kind = WM_REAL, .unit = "degrees", .help = "for places on the globe"},
    [LON] = {"lon", .kind = WM_REAL, .unit = "degrees", .help = "for places on the globe"},
    [X] = {"x", .kind = WM_REAL, .help = "for other places"},
    [Y] = {"y", .kind = WM_REAL, .help = "for other places"},
    [Z] = {"z", .kind = WM_REAL, .help = "for places in space"},
};

/* The digits after the point of a TSPLIB `geo` coordinate are minutes. */
static double decimal_degrees(double written)
{
    return trunc(written) + (written - trunc(written)) * 100 / 60;
}

wm_status wm_stops_table(const wm_cities *cities, const wm_itinerary *route, wm_value *table, wm_arena *arena,
                         wm_error *err)
{
    const size_t n = (size_t)cities->count, rows = n + (cities->closed && n > 1);
    const size_t axes = route->places ? route->places->shape[1] : 0;
    const size_t first_axis = wm_metric_on_globe(route->metric) ? LAT : X;
    const unsigned kept = ((1U << LAT) - 1) | ((1U << axes) - 1) << first_axis;
    wm_route_cells c;
    WM_TRY(wm_route_table_open(wm_stop_columns, ~kept, rows, table, &c, arena, err));
    if (route->names.count == 0) /* one empty text stands for every row */
        ((wm_column *)table->table.columns)[NAME].texts.count = 1;
    double distance = 0;
    for (size_t row = 0; row < rows; row++) {
        const int32_t city = route->tour[row % n];
        const double leg = row > 0 ? wm_cities_leg(cities, route->tour[row - 1], city) : 0;
        distance += leg;
        c.integers[ORDER][row] = (int32_t)row + 1;
        c.integers[CITY][row] = city;
        c.texts[NAME][row] = route->names.count ? route->names.items[city] : "";
        c.reals[LEG][row] = leg;
        c.reals[DISTANCE][row] = distance;
        for (size_t axis = 0; axis < axes; axis++) {
            const double written = wm_array_get(route->places, (size_t)city * axes + axis);
            c.reals[first_axis + axis][row] = route->metric.norm == WM_GEO ? decimal_degrees(written) : written;
        }
    }
    return WM_OK;
}
