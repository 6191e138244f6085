#include "compute/problems/vrp/output/output.h"

#include "compute/problems/vrp/output/message.h"
#include "compute/problems/vrp/output/tables.h"

enum { FIXED_BYTES = 1 << 14 }; /* the columns' headers, a warning, and what the arena adds to each allocation */

const wm_field wm_vrp_outputs[] = {
    {WM_FIELD(wm_vrp_output, cost, WM_REAL), .help = "of all routes, with the prizes forgone and balance"},
    {WM_FIELD(wm_vrp_output, distance, WM_REAL), .help = "of all routes"},
    {WM_FIELD(wm_vrp_output, vehicles_used, WM_INTEGER), .help = "how many vehicles serve a stop"},
    {WM_FIELD(wm_vrp_output, timed_out, WM_BOOLEAN), .help = "whether time_limit ended the search"},
    {WM_FIELD(wm_vrp_output, plan, WM_TABLE), .flags = WM_MAIN | WM_PICTURED, .columns = wm_plan_columns,
     .help = "a row for each visit, depots included, by vehicle and in order"},
    {WM_FIELD(wm_vrp_output, routes, WM_TABLE), .flags = WM_SUMMARY, .columns = wm_route_columns,
     .help = "a row for each vehicle that is used"},
    {WM_FIELD(wm_vrp_output, unserved, WM_TABLE), .flags = WM_SUMMARY, .columns = wm_unserved_columns,
     .help = "a row for each stop that is left out"},
    {WM_FIELD(wm_vrp_output, off_route_places, WM_ARRAY), .flags = WM_HIDDEN},
    {WM_FIELD(wm_vrp_output, depot_names, WM_TEXTS), .flags = WM_HIDDEN},
    {0},
};

static wm_status refuse_if_hopeless(wm_run *run, const wm_day *day, wm_error *err)
{
    wm_timetabler timetabler;
    wm_verdict *verdicts;
    int count;
    WM_TRY(wm_timetabler_open(&timetabler, day, &run->arena, err));
    WM_TRY(wm_vrp_find_hopeless(run, &timetabler, &verdicts, &count, err));
    if (count == 0)
        return WM_OK;
    return wm_fail(err, WM_NO_PLAN, "stops", "%s", wm_vrp_describe_left_out(day, (wm_left_out){verdicts, count}).text);
}

wm_status wm_vrp_refuse_hopeless(wm_run *run, const wm_day *day, wm_error *err)
{
    const wm_run_mark mark = wm_run_take_mark(run);
    return wm_run_release(run, mark, refuse_if_hopeless(run, day, err), err);
}

/* What the map needs beside the tables. */
static wm_status keep_off_route_places(const wm_day *day, const wm_audited_plan *plan, wm_vrp_output *out,
                                       wm_arena *arena, wm_error *err)
{
    const size_t depots = (size_t)(day->rows - wm_vrp_count_stops(day));
    const char **names;
    double(*places)[2];
    WM_TRY_ALLOC(arena, names, depots, err);
    WM_TRY_ALLOC(arena, places, depots + (size_t)plan->unserved_count, err);
    size_t count = 0;
    for (int row = 0; row < day->rows; row++) {
        if (!day->stops[row].is_depot)
            continue;
        names[count] = wm_vrp_name_of(day, row);
        places[count][0] = day->points[row].x;
        places[count++][1] = day->points[row].y;
    }
    for (int i = 0; i < plan->unserved_count; i++) {
        places[count][0] = day->points[plan->unserved[i]].x;
        places[count++][1] = day->points[plan->unserved[i]].y;
    }
    out->depot_names = (wm_value){.kind = WM_TEXTS, .texts = {names, depots}};
    out->off_route_places = wm_array_value((wm_array){WM_FLOAT64, 2, {count, 2}, places});
    return WM_OK;
}

wm_status wm_vrp_report(wm_run *run, const wm_day *day, const wm_vrp_plan *plan, bool allow_unserved, bool is_proven,
                        wm_vrp_output *out, wm_error *err)
{
    wm_arena *arena = &run->arena;
    wm_timetabler timetabler;
    wm_audited_plan audited;
    wm_verdict *verdicts;
    WM_TRY(wm_timetabler_open(&timetabler, day, arena, err));
    WM_TRY(wm_vrp_audit(&timetabler, plan, &audited, arena, err));
    WM_TRY(wm_vrp_judge(run, &timetabler, audited.unserved, audited.unserved_count, &verdicts, err));
    const wm_vrp_message message =
        wm_vrp_describe_left_out(day, (wm_left_out){verdicts, audited.unserved_count, allow_unserved, is_proven});
    if (*message.text && !allow_unserved)
        return wm_fail(err, WM_NO_PLAN, "stops", "%s", message.text);
    if (*message.text)
        WM_TRY(wm_run_warn(run, err, WM_WARN_UNSERVED, "unserved", "%s", message.text));

    out->cost = wm_real(audited.cost);
    out->distance = wm_real(audited.distance);
    out->vehicles_used = wm_integer(audited.route_count);
    WM_TRY(wm_vrp_routes_table(day, &audited, &out->routes, arena, err));
    WM_TRY(wm_vrp_plan_table(day, &audited, &out->routes.table, &out->plan, arena, err));
    WM_TRY(wm_vrp_unserved_table(day, verdicts, audited.unserved_count, &out->unserved, arena, err));
    return day->points ? keep_off_route_places(day, &audited, out, arena, err) : WM_OK;
}

double wm_vrp_output_bytes(const wm_day *day)
{
    const double routes = fmin(wm_vrp_count_vehicles(day), day->rows);
    const double each_row = WM_LOAD_KINDS * sizeof(double) + 2 * sizeof(int32_t) + sizeof(wm_visit);
    const double each_route = sizeof(wm_timetable) + WM_MOST_OTHER_VISITS * sizeof(wm_visit);
    const double audit = day->rows * each_row + routes * each_route + (double)day->type_count * sizeof(int32_t);
    return FIXED_BYTES + audit + wm_vrp_judge_bytes(day) + wm_vrp_result_bytes(day, routes);
}
