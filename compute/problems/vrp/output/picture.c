/* The plan as a map or, without coordinates, as a timeline of each vehicle's day. It is made from the stored result. */
#include "compute/problems/vrp/output/output.h"
#include "compute/problems/vrp/output/tables.h"
#include "compute/routing/route_map.h"

#include <stdio.h>
#include <string.h>

static const double *reals_of(const wm_table *table, const char *column)
{
    return wm_table_column(table, column)->numbers.data;
}

static const char *const *texts_of(const wm_table *table, const char *column)
{
    return wm_table_column(table, column)->texts.items;
}

/* Each point has the cells of `columns`, of which there are `width`. */
static void add_routes(wm_route_map *map, const wm_table *plan, const double *const *columns, int width)
{
    const char *const *vehicles = texts_of(plan, "vehicle"), *const *kinds = texts_of(plan, "kind");
    const char *const *names = texts_of(plan, "name");
    int number = 0;
    for (size_t row = 0; row < plan->rows; row++) {
        double numbers[WM_TIMELINE_COLUMNS];
        for (int i = 0; i < width; i++)
            numbers[i] = columns[i][row];
        if (strcmp(kinds[row], wm_visit_kind_names[WM_VISIT_STOP]) == 0)
            wm_route_map_add_point(map, numbers, (wm_picture_mark){WM_MARK_STOP, ++number, names[row]});
        else if (strcmp(kinds[row], wm_visit_kind_names[WM_VISIT_BREAK]) != 0)
            wm_route_map_add_point(map, numbers, (wm_picture_mark){WM_MARK_NONE});
        else if (map->routes->is_timeline)
            wm_route_map_add_point(map, numbers, (wm_picture_mark){WM_MARK_BREAK});
        if (row + 1 == plan->rows || strcmp(vehicles[row], vehicles[row + 1]) != 0) {
            wm_route_map_end_route(map, vehicles[row]);
            number = 0;
        }
    }
}

static void describe_timeline(wm_route_map *map, const wm_table *plan)
{
    const bool has_clock = wm_table_column(plan, "clock");
    const double *const times[] = {reals_of(plan, "arrival"), reals_of(plan, "begin"), reals_of(plan, "departure")};
    add_routes(map, plan, times, WM_TIMELINE_COLUMNS);
    map->picture->x.label = has_clock ? "time of day" : "time";
    map->picture->x.is_clock = has_clock;
}

static void describe_map(wm_route_map *map, const wm_vrp_output *out)
{
    const wm_table *plan = &out->plan.table;
    const bool on_globe = wm_table_column(plan, "lat");
    const double *const places[] = {reals_of(plan, on_globe ? "lat" : "x"), reals_of(plan, on_globe ? "lon" : "y")};
    add_routes(map, plan, places, 2);
    const wm_texts depots = out->depot_names.texts;
    const char *const *unserved = texts_of(&out->unserved.table, "name");
    const double *others = out->off_route_places.array.data;
    for (size_t i = 0; i < out->off_route_places.array.shape[0]; i++)
        wm_route_map_add_point(map, others + 2 * i,
                               i < depots.count ? (wm_picture_mark){WM_MARK_DEPOT, 0, depots.items[i]}
                                                : (wm_picture_mark){WM_MARK_UNSERVED, 0, unserved[i - depots.count]});
    wm_route_map_set_axes(map, on_globe);
}

static const char *title_of(const wm_vrp_output *out, wm_arena *arena, wm_error *err)
{
    const wm_table *routes = &out->routes.table;
    size_t stops = 0;
    for (size_t row = 0; row < routes->rows; row++)
        stops += (size_t)wm_array_get(&wm_table_column(routes, "stops")->numbers, row);
    char title[128];
    const int used = snprintf(title, sizeof title, "vrp: %zu vehicle%s, %zu stop%s", routes->rows,
                              routes->rows == 1 ? "" : "s", stops, stops == 1 ? "" : "s");
    if (out->unserved.table.rows > 0)
        snprintf(title + used, sizeof title - (size_t)used, " served and %zu unserved", out->unserved.table.rows);
    return wm_arena_text(arena, wm_span_of(title), err);
}

wm_status wm_vrp_picture(const void *output, const char *name, wm_picture *picture, wm_arena *arena, wm_error *err)
{
    const wm_vrp_output *out = output;
    const bool has_places = out->off_route_places.kind == WM_ARRAY;
    const size_t points = out->plan.table.rows + (has_places ? out->off_route_places.array.shape[0] : 0);
    wm_route_map map;
    WM_TRY(wm_route_map_open(&map, picture, points, out->routes.table.rows, !has_places, arena, err));
    if (has_places)
        describe_map(&map, out);
    else
        describe_timeline(&map, &out->plan.table);
    picture->title = title_of(out, arena, err);
    return picture->title ? WM_OK : WM_UNAVAILABLE;
}
