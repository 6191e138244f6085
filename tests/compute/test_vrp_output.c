/* The audit and the tables, on days along one road whose figures are worked out by hand. */
#include "tests/support/vrp_reports.h"

#include <string.h>

#define HEADER "vehicle,kind,stop,name,arrival,begin,departure,load,distance"

static wm_vrp_output output_of(const hand_day *d, const char *plan)
{
    const plan_report r = report_on(d, plan_from(plan), true);
    cr_assert_eq(r.status, WM_OK, "%s: %s", plan, r.err.detail);
    return r.out;
}

static void expect_table(wm_value table, const char *expected)
{
    cr_expect_str_eq(csv_of(&table), expected);
}

static void expect_breach(const hand_day *d, const char *plan, const char *words)
{
    const plan_report r = report_on(d, plan_from(plan), true);
    cr_assert_eq(r.status, WM_INTERNAL, "%s should fail on %s", plan, words);
    cr_expect(strstr(r.err.detail, words), "%s: %s", plan, r.err.detail);
}

static void give_break(wm_vehicle_type *type, double duration, double earliest, double latest)
{
    type->break_duration = duration;
    type->break_earliest = earliest;
    type->break_latest = latest;
}

Test(vrp_output, a_route_leaves_as_late_as_it_can_and_waits_where_it_must)
{
    hand_day *d = road_day(3, 1);
    d->stops[1].latest = 50;
    d->stops[1].service = 5;
    d->stops[1].load[0] = 4;
    d->stops[3].earliest = 100;
    d->stops[3].pickup[0] = 3;
    d->stops[2].prize = 11;
    d->types[0].fixed_cost = 7;
    d->types[0].time_cost = 2;
    d->day.balance = 0.5;
    const wm_vrp_output out = output_of(d, "0: 1 3");
    expect_table(out.plan, HEADER ",x,y\n"
                                  "van,start,0,depot,40,40,40,4,0,0,0\n"
                                  "van,stop,1,a,50,50,55,0,10,10,0\n"
                                  "van,stop,3,c,75,100,100,3,30,30,0\n"
                                  "van,end,0,depot,130,130,130,3,60,0,0\n");
    expect_table(out.routes, "vehicle,stops,distance,duration,cost\nvan,2,60,90,247\n");
    expect_table(out.unserved, "stop,name,reason\n2,b,prize\n");
    cr_expect_eq(out.cost.real, 247 + 11 + 45);
    cr_expect_eq(out.distance.real, 60);
    cr_expect_eq(out.vehicles_used.integer, 1);
}

Test(vrp_output, vehicles_come_in_the_order_of_the_fleet_and_are_numbered_within_a_type)
{
    hand_day *d = road_day(3, 2);
    d->types[0].count = 5;
    d->types[0].is_numbered = true;
    d->types[1].end = WM_NO_STOP;
    d->day.names.count = 0;
    double *durations = copy_of(use_matrix(d), 16);
    durations[0 * 4 + 1] = 2;
    d->day.durations = durations;
    expect_table(output_of(d, "0: 3 | 1: 1 | 0: 2").plan,
                 HEADER "\nvan-1,start,0,,0,0,0,0,0\nvan-1,stop,3,,30,30,30,0,30\nvan-1,end,0,,60,60,60,0,60\n"
                        "van-2,start,0,,0,0,0,0,0\nvan-2,stop,2,,20,20,20,0,20\nvan-2,end,0,,40,40,40,0,40\n"
                        "truck,start,0,,0,0,0,0,0\ntruck,stop,1,,2,2,2,0,10\n");
}

Test(vrp_output, a_break_before_leaving_is_no_part_of_the_duration_and_the_clock_goes_past_midnight)
{
    hand_day *d = road_day(1, 1);
    use_matrix(d);
    d->day.has_clock_times = true;
    d->stops[1].earliest = 1435;
    give_break(&d->types[0], 25, 45, 70);
    const wm_vrp_output before = output_of(d, "0: B 1");
    expect_table(before.plan, HEADER ",clock\n"
                                     "van,break,0,depot,70,70,95,0,0,1:10\n"
                                     "van,start,0,depot,1425,1425,1425,0,0,23:45\n"
                                     "van,stop,1,a,1435,1435,1435,0,10,23:55\n"
                                     "van,end,0,depot,1445,1445,1445,0,20,24:05\n");
    expect_table(before.routes, "vehicle,stops,distance,duration,cost\nvan,1,20,20,20\n");
    d->stops[1].earliest = 0;
    d->stops[1].latest = 15;
    give_break(&d->types[0], 25, 45, 50);
    expect_table(output_of(d, "0: 1 B").plan, HEADER ",clock\n"
                                                     "van,start,0,depot,5,5,5,0,0,0:05\n"
                                                     "van,stop,1,a,15,15,15,0,10,0:15\n"
                                                     "van,break,1,a,15,45,70,0,10,0:45\n"
                                                     "van,end,0,depot,80,80,80,0,20,1:20\n");
}

Test(vrp_output, a_shipment_is_aboard_from_its_source_and_other_kinds_of_load_get_columns)
{
    hand_day *d = road_day(3, 1);
    use_matrix(d);
    join_stops(d, 1, 2);
    join_stops(d, 1, 3);
    d->stops[2].load[2] = 0.1;
    d->stops[3].load[2] = 0.2;
    d->types[0].capacity[2] = 0.3;
    const wm_table plan = output_of(d, "0: 1 3 2").plan.table;
    cr_expect_null(wm_table_column(&plan, "load_2"));
    const double expected[] = {0, 0.3, 0.1, 0, 0};
    cr_expect_lt(worst_error(&wm_table_column(&plan, "load_3")->numbers, expected), 1e-16);
    cr_expect_eq(wm_array_get(&wm_table_column(&plan, "load_3")->numbers, 3), 0);
}

Test(vrp_output, tables_may_have_no_rows)
{
    for (int stops = 0; stops < 2; stops++) {
        const wm_vrp_output out = output_of(road_day(stops, 1), "");
        expect_table(out.plan, HEADER ",x,y\n");
        expect_table(out.routes, "vehicle,stops,distance,duration,cost\n");
        expect_table(out.unserved, stops ? "stop,name,reason\n1,a,fleet\n" : "stop,name,reason\n");
        cr_expect(out.cost.real == 0 && out.vehicles_used.integer == 0);
    }
}

Test(vrp_output_audit, a_plan_of_the_wrong_shape_is_withheld)
{
    hand_day *d = road_day(4, 2);
    join_stops(d, 3, 4);
    expect_breach(d, "0: 1 2 1", "stop 1 is served twice");
    expect_breach(d, "0: 1 | 1: 1", "stop 1 is served twice");
    expect_breach(d, "0: 1 0 2", "not a stop");
    expect_breach(d, "0: 5", "not a stop");
    expect_breach(d, "2: 1", "malformed");
    expect_breach(d, "0: | 1: 1", "malformed");
    expect_breach(d, "0: 1 | 0: 2", "2 vehicles of a type that has 1");
    expect_breach(d, "0: 4 3", "stop 4 does not come after stop 3");
    expect_breach(d, "0: 3 | 1: 4", "stop 4 does not come after stop 3");
    expect_breach(d, "0: 3", "without the rest of its shipment");
    d->stops[1].skills = 1;
    d->has_skills[2 + 1] = true;
    expect_breach(d, "0: 1", "skills");
    d->types[1].max_stops = 2;
    expect_breach(d, "1: 1 3 4", "max_stops");
    cr_expect_eq(output_of(d, "1: 1 2 | 0: 3 4").distance.real, 120);
}

Test(vrp_output_audit, each_limit_may_be_met_but_not_passed)
{
    hand_day *d = road_day(2, 1);
    wm_vehicle_type *van = &d->types[0];
    van->earliest = 100;
    d->stops[1] = (wm_vrp_stop){{1, 2, 0}, {4, 0, 1}, 5, 0, INFINITY, INFINITY, 0, false, WM_NO_STOP, 1, WM_NO_STOP};
    d->stops[2] = (wm_vrp_stop){{2, 3, 0}, {0, 0, 6}, 0, 0, INFINITY, INFINITY, 0, false, WM_NO_STOP, 2, WM_NO_STOP};
    const struct {
        double *limit, needed;
        const char *words;
    } cases[] = {
        {&van->capacity[0], 6, "capacity ("},     {&van->capacity[1], 5, "capacity_2"},
        {&van->capacity[2], 7, "capacity_3"},     {&van->max_distance, 40, "max_distance"},
        {&van->max_duration, 45, "max_duration"}, {&van->latest, 145, "shift"},
        {&d->stops[2].latest, 125, "windows"},    {&van->break_latest, 145, "break"},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        *cases[i].limit = cases[i].needed * (1 - 0.9e-9);
        cr_expect_eq(output_of(d, "0: 1 2").cost.real, 40);
        *cases[i].limit = cases[i].needed * (1 - 1.1e-9);
        expect_breach(d, "0: 1 2", cases[i].words);
        *cases[i].limit = INFINITY;
    }
}

Test(vrp_output_audit, a_way_is_forbidden_by_either_matrix)
{
    static const double closed[] = {1e15, INFINITY, NAN};
    for (size_t i = 0; i < 2 * WM_COUNT(closed); i++) {
        hand_day *d = road_day(2, 1);
        double *distances = use_matrix(d), *durations = copy_of(distances, 9);
        d->day.durations = durations;
        (i % 2 ? distances : durations)[1 * 3 + 2] = closed[i / 2];
        expect_breach(d, "0: 1 2", "forbidden");
        cr_expect_eq(output_of(d, "0: 2 1").cost.real, 40);
    }
}

Test(vrp_output_audit, there_is_a_break_if_and_only_if_the_route_goes_past_its_window)
{
    hand_day *d = road_day(3, 1);
    expect_breach(d, "0: 1 B", "break");
    give_break(&d->types[0], 5, 10, 28);
    expect_breach(d, "0: 1 B", "break");
    expect_breach(d, "0: 2", "break");
    expect_breach(d, "0: 3 B", "break");
    expect_table(output_of(d, "0: 2 B").routes, "vehicle,stops,distance,duration,cost\nvan,1,40,45,40\n");
    d->types[0].earliest = 29;
    expect_breach(d, "0: B 2", "break");
}
