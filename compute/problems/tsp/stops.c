#include "compute/problems/tsp/stops.h"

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

static wm_status make_columns(wm_column *columns, size_t width, size_t rows, int first_axis, wm_arena *arena,
                              wm_error *err)
{
    for (size_t i = 0; i < width; i++) {
        const wm_field *declared = &wm_stop_columns[i <= DISTANCE ? i : i - LAT + (size_t)first_axis];
        columns[i] = (wm_column){.name = declared->name};
        if (i == NAME)
            continue;
        columns[i].numbers = (wm_array){declared->kind == WM_INTEGER ? WM_INT32 : WM_FLOAT64, 1, {rows}, NULL};
        WM_TRY(wm_array_alloc(&columns[i].numbers, arena, err));
    }
    return WM_OK;
}

wm_status wm_stops_table(const wm_cities *cities, const wm_itinerary *route, wm_value *table, wm_arena *arena,
                         wm_error *err)
{
    const size_t n = (size_t)cities->count, rows = n + (cities->closed && n > 1);
    const size_t axes = route->places ? route->places->shape[1] : 0, width = DISTANCE + 1 + axes;
    wm_column *columns;
    const char **names;
    WM_TRY_ALLOC(arena, columns, width, err);
    WM_TRY_ALLOC(arena, names, rows, err);
    WM_TRY(make_columns(columns, width, rows, wm_metric_on_globe(route->metric) ? LAT : X, arena, err));
    columns[NAME].texts = (wm_texts){names, route->names.count ? rows : 1};
    double distance = 0;
    for (size_t row = 0; row < rows; row++) {
        const int32_t city = route->tour[row % n];
        const double leg = row > 0 ? wm_cities_leg(cities, route->tour[row - 1], city) : 0;
        distance += leg;
        ((int32_t *)columns[ORDER].numbers.data)[row] = (int32_t)row + 1;
        ((int32_t *)columns[CITY].numbers.data)[row] = city;
        names[row] = route->names.count ? route->names.items[city] : "";
        ((double *)columns[LEG].numbers.data)[row] = leg;
        ((double *)columns[DISTANCE].numbers.data)[row] = distance;
        for (size_t axis = 0; axis < axes; axis++) {
            const double written = wm_array_get(route->places, (size_t)city * axes + axis);
            ((double *)columns[LAT + axis].numbers.data)[row] =
                route->metric.norm == WM_GEO ? decimal_degrees(written) : written;
        }
    }
    *table = wm_table_value((wm_table){rows, width, columns});
    return WM_OK;
}
