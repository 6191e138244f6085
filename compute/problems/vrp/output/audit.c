#include "compute/problems/vrp/output/audit.h"

#define FAULT "the search made a plan that breaks a rule, so it is withheld: "
#define fail_audit(err, ...) wm_fail(err, WM_INTERNAL, NULL, FAULT __VA_ARGS__)

static const char *const rule_names[] = {
    [WM_RULE_SKILLS] = "skills",
    [WM_RULE_MAX_STOPS] = "max_stops",
    [WM_RULE_CAPACITY] = "capacity",
    [WM_RULE_CAPACITY_2] = "capacity_2",
    [WM_RULE_CAPACITY_3] = "capacity_3",
    [WM_RULE_FORBIDDEN_WAY] = "forbidden ways",
    [WM_RULE_MAX_DISTANCE] = "max_distance",
    [WM_RULE_WINDOW] = "time windows",
    [WM_RULE_SHIFT] = "the shift's end",
    [WM_RULE_MAX_DURATION] = "max_duration",
    [WM_RULE_BREAK] = "the break",
};

/* Notes in `served_by` that the route with this number, from 1, has its stops. */
static wm_status check_stops(const wm_day *day, const wm_vrp_plan *plan, int32_t number, int32_t *served_by,
                             wm_error *err)
{
    const wm_vrp_route route = plan->routes[number - 1];
    if (route.type < 0 || route.type >= day->type_count || route.count < 1 || route.break_after < WM_NO_BREAK ||
        route.break_after > route.count)
        return fail_audit(err, "route %d is malformed", number);
    for (int i = 0; i < route.count; i++) {
        const int32_t row = plan->stops[route.first + i];
        if (row < 0 || row >= day->rows || day->stops[row].is_depot)
            return fail_audit(err, "route %d serves row %d, which is not a stop", number, row);
        if (served_by[row])
            return fail_audit(err, "stop %d is served twice", row);
        const int32_t after = day->stops[row].after;
        if (after != WM_NO_STOP && served_by[after] != number)
            return fail_audit(err, "stop %d does not come after stop %d on its route", row, after);
        served_by[row] = number;
    }
    return WM_OK;
}

static wm_status list_unserved(const wm_day *day, const int32_t *served_by, wm_audited_plan *audited, wm_error *err)
{
    for (int32_t row = 0; row < day->rows; row++) {
        const wm_vrp_stop *stop = &day->stops[row];
        if (stop->is_depot || served_by[row])
            continue;
        if (stop->after != WM_NO_STOP && served_by[stop->after])
            return fail_audit(err, "stop %d is served without the rest of its shipment", stop->after);
        audited->unserved[audited->unserved_count++] = row;
        audited->cost += isfinite(stop->prize) ? stop->prize : 0;
    }
    return WM_OK;
}

/* Sets `next_place` to where each type's routes begin, once they are in the fleet's order. */
static wm_status count_vehicles(const wm_day *day, const wm_vrp_plan *plan, int32_t *next_place, wm_error *err)
{
    for (int i = 0; i < plan->route_count; i++)
        next_place[plan->routes[i].type]++;
    for (int type = 0, place = 0; type < day->type_count; type++) {
        const int32_t used = next_place[type];
        if (used > day->types[type].count)
            return fail_audit(err, "it uses %d vehicles of a type that has %d", used, day->types[type].count);
        next_place[type] = place;
        place += used;
    }
    return WM_OK;
}

static wm_status follow_routes(const wm_timetabler *timetabler, const wm_vrp_plan *plan, int32_t *next_place,
                               wm_audited_plan *audited, wm_arena *arena, wm_error *err)
{
    size_t most_visits = 0;
    for (int i = 0; i < plan->route_count; i++)
        most_visits += (size_t)plan->routes[i].count + WM_MOST_OTHER_VISITS;
    wm_visit *visits;
    WM_TRY_ALLOC(arena, visits, most_visits, err);
    double longest = 0;
    for (int i = 0; i < plan->route_count; i++) {
        const wm_timetable route =
            wm_timetable_make(timetabler, plan->routes[i], plan->stops, visits + audited->visit_count);
        if (route.breach.rule != WM_RULE_NONE)
            return fail_audit(err, "route %d fails on %s (%.17g against %.17g)", i + 1, rule_names[route.breach.rule],
                              route.breach.value, route.breach.limit);
        audited->routes[next_place[route.type]++] = route;
        audited->visit_count += (size_t)route.visit_count;
        audited->distance += route.distance;
        audited->cost += route.cost;
        longest = fmax(longest, route.duration);
    }
    audited->cost += timetabler->day->balance * longest;
    return WM_OK;
}

wm_status wm_vrp_audit(const wm_timetabler *timetabler, const wm_vrp_plan *plan, wm_audited_plan *audited,
                       wm_arena *arena, wm_error *err)
{
    const wm_day *day = timetabler->day;
    int32_t *served_by = wm_arena_zeros(arena, (size_t)day->rows, sizeof *served_by, err);
    int32_t *next_place = wm_arena_zeros(arena, (size_t)day->type_count, sizeof *next_place, err);
    if (!served_by || !next_place)
        return WM_UNAVAILABLE;
    *audited = (wm_audited_plan){.route_count = plan->route_count};
    WM_TRY_ALLOC(arena, audited->routes, plan->route_count, err);
    WM_TRY_ALLOC(arena, audited->unserved, day->rows, err);
    for (int32_t number = 1; number <= plan->route_count; number++)
        WM_TRY(check_stops(day, plan, number, served_by, err));
    WM_TRY(list_unserved(day, served_by, audited, err));
    WM_TRY(count_vehicles(day, plan, next_place, err));
    return follow_routes(timetabler, plan, next_place, audited, arena, err);
}
