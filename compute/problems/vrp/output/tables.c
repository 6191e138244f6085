#include "compute/problems/vrp/output/tables.h"

#include "compute/problems/vrp/output/message.h"
#include "compute/routing/route_table.h"

#include <stdio.h>
#include <string.h>

enum { VEHICLE, KIND, STOP, NAME, ARRIVAL, BEGIN, DEPARTURE, LOAD, DISTANCE, CLOCK, LAT, LON, X, Y, LOAD_2, LOAD_3 };
enum { ROUTE_VEHICLE, ROUTE_STOPS, ROUTE_DISTANCE, ROUTE_DURATION, ROUTE_COST };
enum { UNSERVED_STOP, UNSERVED_NAME, UNSERVED_REASON };
enum { MOST_COLUMNS = LOAD_3 + 1, NUMBER_SUFFIX_BYTES = 16 };

const wm_field wm_plan_columns[MOST_COLUMNS + 1] = {
    [VEHICLE] = {"vehicle", .kind = WM_TEXT, .help = "its name"},
    [KIND] = {"kind", .kind = WM_TEXT, .help = "start, stop, break or end"},
    [STOP] = {"stop", .kind = WM_INTEGER, .help = "its row of stops, from 0; for a break, where it is taken"},
    [NAME] = {"name", .kind = WM_TEXT, .help = "that row's name, if it has one"},
    [ARRIVAL] = {"arrival", .kind = WM_REAL, .help = "when the vehicle gets there"},
    [BEGIN] = {"begin", .kind = WM_REAL, .help = "when the service or the break begins"},
    [DEPARTURE] = {"departure", .kind = WM_REAL, .help = "when the vehicle leaves"},
    [LOAD] = {"load", .kind = WM_REAL, .help = "aboard on leaving; at the end, what is brought back"},
    [DISTANCE] = {"distance", .kind = WM_REAL, .help = "the vehicle's, so far"},
    [CLOCK] = {"clock", .kind = WM_TEXT,
               .help = "begin as H:MM, if times came as clock times; 25:30 is 1:30 on the next day"},
    [LAT] = {"lat", .kind = WM_REAL, .unit = "degrees", .help = "for places on the globe"},
    [LON] = {"lon", .kind = WM_REAL, .unit = "degrees", .help = "for places on the globe"},
    [X] = {"x", .kind = WM_REAL, .help = "for other places"},
    [Y] = {"y", .kind = WM_REAL, .help = "for other places"},
    [LOAD_2] = {"load_2", .kind = WM_REAL, .help = "as load, if any stop has the second kind"},
    [LOAD_3] = {"load_3", .kind = WM_REAL, .help = "as load, if any stop has the third kind"},
};

const wm_field wm_route_columns[ROUTE_COST + 2] = {
    [ROUTE_VEHICLE] = {"vehicle", .kind = WM_TEXT, .help = "its name"},
    [ROUTE_STOPS] = {"stops", .kind = WM_INTEGER, .help = "how many it serves"},
    [ROUTE_DISTANCE] = {"distance", .kind = WM_REAL, .help = "how far it goes"},
    [ROUTE_DURATION] = {"duration", .kind = WM_REAL, .help = "from leaving to returning"},
    [ROUTE_COST] = {"cost", .kind = WM_REAL, .help = "its fixed cost, and those of its distance and duration"},
};

const wm_field wm_unserved_columns[UNSERVED_REASON + 2] = {
    [UNSERVED_STOP] = {"stop", .kind = WM_INTEGER, .help = "its row of stops, from 0"},
    [UNSERVED_NAME] = {"name", .kind = WM_TEXT, .help = "if it has one"},
    [UNSERVED_REASON] = {"reason", .kind = WM_TEXT,
                         .help = "what rules it out even alone: capacity, time, skills or unreachable; if nothing "
                                 "does, prize for an optional stop and otherwise fleet"},
};

const char *const wm_visit_kind_names[] = {
    [WM_VISIT_START] = "start", [WM_VISIT_STOP] = "stop", [WM_VISIT_BREAK] = "break", [WM_VISIT_END] = "end"};

static wm_status name_vehicles(const wm_day *day, const wm_audited_plan *plan, const char **names, wm_arena *arena,
                               wm_error *err)
{
    size_t room = 0;
    for (int i = 0; i < plan->route_count; i++)
        room += strlen(day->types[plan->routes[i].type].name) + NUMBER_SUFFIX_BYTES;
    char *text;
    WM_TRY_ALLOC(arena, text, room, err);
    for (int i = 0, number = 0; i < plan->route_count; i++) {
        const wm_vehicle_type *type = &day->types[plan->routes[i].type];
        number = i > 0 && plan->routes[i].type == plan->routes[i - 1].type ? number + 1 : 1;
        names[i] = type->is_numbered ? text : type->name;
        const size_t size = strlen(type->name) + NUMBER_SUFFIX_BYTES;
        snprintf(text, size, "%s-%d", type->name, number);
        text += size;
    }
    return WM_OK;
}

wm_status wm_vrp_routes_table(const wm_day *day, const wm_audited_plan *plan, wm_value *table, wm_arena *arena,
                              wm_error *err)
{
    wm_route_cells c;
    WM_TRY(wm_route_table_open(wm_route_columns, 0, (size_t)plan->route_count, table, &c, arena, err));
    for (int i = 0; i < plan->route_count; i++) {
        c.integers[ROUTE_STOPS][i] = plan->routes[i].stop_count;
        c.reals[ROUTE_DISTANCE][i] = plan->routes[i].distance;
        c.reals[ROUTE_DURATION][i] = plan->routes[i].duration;
        c.reals[ROUTE_COST][i] = plan->routes[i].cost;
    }
    return name_vehicles(day, plan, c.texts[ROUTE_VEHICLE], arena, err);
}

static unsigned omitted_from_plan(const wm_day *day)
{
    const bool on_globe = wm_metric_on_globe(day->metric);
    return (day->has_clock_times ? 0 : 1U << CLOCK) | (day->points && on_globe ? 0 : 1U << LAT | 1U << LON) |
           (day->points && !on_globe ? 0 : 1U << X | 1U << Y) | (wm_vrp_carries(day, 1) ? 0 : 1U << LOAD_2) |
           (wm_vrp_carries(day, 2) ? 0 : 1U << LOAD_3);
}

static void fill_visit(const wm_route_cells *c, size_t row, const wm_day *day, const wm_visit *v)
{
    const wm_point at = day->points ? day->points[v->stop] : (wm_point){0};
    const double reals[MOST_COLUMNS] = {[ARRIVAL] = v->arrival,
                                        [BEGIN] = v->begin,
                                        [DEPARTURE] = v->departure,
                                        [LOAD] = v->load[0],
                                        [LOAD_2] = v->load[1],
                                        [LOAD_3] = v->load[2],
                                        [LAT] = at.x,
                                        [LON] = at.y,
                                        [X] = at.x,
                                        [Y] = at.y,
                                        [DISTANCE] = v->distance};
    for (int i = 0; i < MOST_COLUMNS; i++)
        if (c->reals[i])
            c->reals[i][row] = reals[i];
    c->texts[KIND][row] = wm_visit_kind_names[v->kind];
    c->integers[STOP][row] = v->stop;
    c->texts[NAME][row] = wm_vrp_name_of(day, v->stop);
}

wm_status wm_vrp_plan_table(const wm_day *day, const wm_audited_plan *plan, const wm_table *routes, wm_value *table,
                            wm_arena *arena, wm_error *err)
{
    wm_route_cells c;
    WM_TRY(wm_route_table_open(wm_plan_columns, omitted_from_plan(day), plan->visit_count, table, &c, arena, err));
    size_t row = 0;
    for (int i = 0; i < plan->route_count; i++) {
        for (int k = 0; k < plan->routes[i].visit_count; k++, row++) {
            c.texts[VEHICLE][row] = routes->columns[ROUTE_VEHICLE].texts.items[i];
            fill_visit(&c, row, day, &plan->routes[i].visits[k]);
        }
    }
    if (!day->has_clock_times)
        return WM_OK;
    char(*clocks)[WM_CLOCK_BYTES];
    WM_TRY_ALLOC(arena, clocks, plan->visit_count, err);
    for (row = 0; row < plan->visit_count; row++) {
        wm_write_clock(clocks[row], c.reals[BEGIN][row]);
        c.texts[CLOCK][row] = clocks[row];
    }
    return WM_OK;
}

wm_status wm_vrp_unserved_table(const wm_day *day, const wm_verdict *verdicts, int count, wm_value *table,
                                wm_arena *arena, wm_error *err)
{
    wm_route_cells c;
    WM_TRY(wm_route_table_open(wm_unserved_columns, 0, (size_t)count, table, &c, arena, err));
    for (int i = 0; i < count; i++) {
        c.integers[UNSERVED_STOP][i] = verdicts[i].stop;
        c.texts[UNSERVED_NAME][i] = wm_vrp_name_of(day, verdicts[i].stop);
        c.texts[UNSERVED_REASON][i] = wm_reason_names[wm_verdict_reason(day, &verdicts[i])];
    }
    return WM_OK;
}

/* A stored table repeats a text in each row that has it. A stop's name may be in its break's row too, and a depot's in
 * all of a route's other rows. */
double wm_vrp_result_bytes(const wm_day *day, double routes)
{
    double names = 0, longest_depot = 0, longest_vehicle = 0;
    for (size_t row = 0; row < day->names.count; row++) {
        const double length = (double)strlen(day->names.items[row]);
        names += length;
        longest_depot = day->stops[row].is_depot ? fmax(longest_depot, length) : longest_depot;
    }
    for (int type = 0; type < day->type_count; type++)
        longest_vehicle = fmax(longest_vehicle, (double)strlen(day->types[type].name));
    const double row_bytes = MOST_COLUMNS * sizeof(double) + WM_CLOCK_BYTES + longest_vehicle + NUMBER_SUFFIX_BYTES;
    return (day->rows + (WM_MOST_OTHER_VISITS + 1) * routes) * row_bytes + 2 * names +
           WM_MOST_OTHER_VISITS * routes * longest_depot;
}
