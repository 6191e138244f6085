/* Why stops are left out, what the dispatcher is told, and when a day is refused before any search. */
#include "tests/support/vrp_reports.h"

#include <string.h>

/* The first stop's reason and its explanation, when nothing is served. */
static void expect_reason(const hand_day *d, const char *words, bool is_certain)
{
    const plan_report r = report_on(d, plan_from(""), true), early = hopelessness_of(d);
    cr_assert_eq(r.status, WM_OK, "%s", r.err.detail);
    cr_expect(strstr(r.warning, words), "%s lacks %s", r.warning, words);
    const char *reason = wm_table_column(&r.out.unserved.table, "reason")->texts.items[0];
    cr_expect(wm_span_starts(wm_span_of(strchr(words, '(') + 1), reason), "%s is not %s", words, reason);
    cr_expect_eq(early.status, is_certain ? WM_NO_PLAN : WM_OK, "%s", words);
    cr_expect(early.status == WM_OK || strstr(early.err.detail, words), "%s", early.err.detail);
}

Test(vrp_output_reasons, the_type_that_comes_closest_gives_the_reason)
{
    hand_day *d = road_day(1, 3);
    d->stops[1].load[0] = 11;
    d->types[0].capacity[0] = 8;
    d->types[1].capacity[0] = 10;
    d->types[2].count = 0;
    expect_reason(d, "\"a\" (capacity: its load of 11 is more than any vehicle's 10)", true);
    d->stops[1].skills = 1;
    expect_reason(d, "\"a\" (skills: no one vehicle has all the skills that it needs)", true);
    d->has_skills[3 + 0] = true;
    expect_reason(d, "(capacity: its load of 11 is more than any suitable vehicle's 8)", true);
    d->types[0].capacity[0] = 11;
    d->types[0].max_stops = 0;
    expect_reason(d, "(capacity: it takes 1 stop, and no suitable vehicle may make more than 0)", true);
    d->types[0].max_stops = 1;
    d->types[0].max_distance = 19.5;
    expect_reason(d, "(unreachable: the trip is 20 long, and max_distance is 19.5)", true);
    d->types[0].max_distance = 20;
    expect_reason(d, "(fleet: it fits alone", false);
    d->types[0].count = d->types[1].count = 0;
    expect_reason(d, "(fleet: there are no vehicles)", true);
}

Test(vrp_output_reasons, times_are_given_as_the_request_gave_them)
{
    hand_day *d = road_day(1, 1);
    wm_vehicle_type *van = &d->types[0];
    van->earliest = 540;
    d->stops[1].latest = 540;
    expect_reason(d, "(time: no vehicle can be there before 550, and it closes at 540)", true);
    d->day.has_clock_times = true;
    expect_reason(d, "(time: no vehicle can be there before 9:10, and it closes at 9:00)", true);
    d->stops[1].latest = 600;
    van->latest = 555;
    expect_reason(d, "(time: the trip would end at 9:20, and the shift ends at 9:15)", true);
    van->latest = INFINITY;
    van->max_duration = 15;
    expect_reason(d, "(time: the trip takes 20 minutes, and max_duration is 15)", true);
    van->max_duration = INFINITY;
    van->break_duration = 60;
    van->break_latest = 545; /* a stop on the way would give a place for it */
    expect_reason(d, "(time: when tried alone, the trip leaves no room for a break that begins by 9:05)", false);
    van->break_latest = 550;
    expect_reason(d, "(fleet", false);
}

Test(vrp_output_reasons, a_day_is_not_refused_if_other_stops_might_give_a_shorter_way)
{
    hand_day *d = road_day(2, 1);
    d->stops[1].latest = 9;
    d->day.metric.rounding = WM_NEAREST;
    expect_reason(d, "\"a\" (time", false);
    d->day.metric.rounding = WM_UNROUNDED;
    double *cells = use_matrix(d);
    expect_reason(d, "\"a\" (time: when tried alone, no vehicle can be there before 10", false);
    d->types[0].max_distance = 15;
    expect_reason(d, "\"a\" (unreachable: when tried alone, the trip is 20 long", false);
    cells[0 * 3 + 1] = NAN;
    expect_reason(d, "(unreachable: when tried alone, there is no direct way from \"depot\" to it)", false);
    cells[2 * 3 + 1] = INFINITY;
    expect_reason(d, "\"a\" (unreachable", true);
    cells[2 * 3 + 1] = 10;
    cells[1 * 3 + 0] = cells[1 * 3 + 2] = INFINITY;
    expect_reason(d, "\"a\" (unreachable", true);
    d->types[0].end = WM_NO_STOP;
    expect_reason(d, "\"a\" (unreachable", false);
}

Test(vrp_output_reasons, a_small_shipment_is_tried_in_every_order)
{
    /* With a at 10 first, only the order d, b, e, c keeps these windows, whichever of them follows which. */
    for (int chained = 0; chained < 2; chained++) {
        hand_day *d = road_day(5, 1);
        join_stops(d, 1, 4);
        join_stops(d, chained ? 4 : 1, 2);
        join_stops(d, 1, 3);
        join_stops(d, 1, 5);
        static const double begins[] = {0, 10, 60, 110, 40, 90};
        for (int i = 1; i <= 5; i++)
            d->stops[i].earliest = d->stops[i].latest = begins[i];
        expect_reason(d, "\"a\" (fleet", false);
        d->stops[3].earliest = d->stops[3].latest = 109;
        expect_reason(d, "\"a\" (time: no vehicle can be at \"c\" before 110, and it closes at 109)", true);
    }
}

Test(vrp_output_reasons, a_large_shipment_is_refused_only_for_what_no_order_mends)
{
    hand_day *d = road_day(1500, 1);
    for (int i = 2; i <= 1500; i++) {
        join_stops(d, i <= 300 ? 1 : i - 1, i);
        d->stops[i].load[1] = i <= 300;
    }
    d->types[0].capacity[1] = 298;
    expect_reason(d, "(capacity: its shipment's load_2 of 299 is more than any vehicle's 298)", true);
    d->types[0].capacity[1] = 299;
    d->stops[7].latest = 1;
    expect_reason(d, "\"a\" (time", false);

    d = road_day(20, 1); /* the nearest stop first misses this window, and the soonest to close first keeps it */
    for (int i = 2; i <= 20; i++) {
        join_stops(d, 1, i);
        d->stops[i].service = 1;
    }
    d->stops[20].latest = 200;
    expect_reason(d, "\"a\" (fleet", false);
}

Test(vrp_output_reasons, the_message_names_required_stops_and_says_what_to_do)
{
    hand_day *d = road_day(4, 1);
    d->names[1] = "Piano";
    d->names[3] = "";
    d->stops[1].load[0] = d->stops[2].load[0] = 11;
    d->stops[2].prize = 5;
    d->types[0].capacity[0] = 10;
    const plan_report r = report_on(d, plan_from("0: 4"), false);
    cr_assert_eq(r.status, WM_NO_PLAN);
    cr_expect_str_eq(r.err.detail, "stops: 2 required stops are left out: \"Piano\" (capacity: its load of 11 is more "
                                   "than any vehicle's 10), stop 3 (fleet: it fits alone, but not with the other "
                                   "stops). Try more vehicles or more effort, or give unserved=allow to plan the rest");
    cr_expect_str_eq(hopelessness_of(d).err.detail,
                     "stops: 1 required stop cannot be served: \"Piano\" (capacity: its load of 11 is more than any "
                     "vehicle's 10). Give unserved=allow to plan the rest");
    d->stops[1].prize = 0;
    const plan_report optional = report_on(d, plan_from("0: 3 4"), false);
    cr_assert(optional.status == WM_OK && !*optional.warning && hopelessness_of(d).status == WM_OK);
    cr_expect_str_eq(csv_of(&optional.out.unserved), "stop,name,reason\n1,Piano,capacity\n2,b,capacity\n");
}

static void expect_refusal(const hand_day *d, const char *plan, const char *words)
{
    const plan_report r = report_on(d, plan_from(plan), false);
    cr_expect(r.status == WM_NO_PLAN && strstr(r.err.detail, words), "%s lacks %s", r.err.detail, words);
}

Test(vrp_output_reasons, a_fleet_that_is_too_small_is_told_the_totals_and_not_to_try_harder)
{
    hand_day *d = road_day(4, 2);
    for (int i = 1; i <= 4; i++)
        d->stops[i].load[0] = 6;
    d->stops[4].prize = 1;
    d->types[0].capacity[0] = 10;
    d->types[1].capacity[0] = 7.5;
    expect_refusal(d, "0: 1 | 1: 2",
                   "stops: the total load is 18, but the fleet's total capacity is 17.5. 1 required stop is left out: "
                   "\"c\" (fleet: it fits alone, but not with the other stops). Try more vehicles, or give unserved");
    cr_expect(strstr(report_on(d, plan_from("0: 1 | 1: 2"), true).warning, "the total load is 18"));
    d->types[1].capacity[0] = 8;
    expect_refusal(d, "0: 1 | 1: 2", "stops: 1 required stop is left out");
    expect_refusal(d, "0: 1 | 1: 2", "or more effort");

    d->types[0].max_stops = d->types[1].max_stops = 1;
    expect_refusal(d, "0: 1 | 1: 2", "the day has 3 required stops, but the fleet's total max_stops is 2. ");
    d->types[1].count = 0;
    d->types[0].capacity[0] = INFINITY;
    d->types[0].capacity[1] = 5;
    d->stops[1].pickup[1] = d->stops[2].pickup[1] = 3;
    expect_refusal(d, "0: 1", "the total pickup_2 is 6, but the fleet's total capacity_2 is 5. ");
}

Test(vrp_output_reasons, loads_that_are_collected_on_the_way_are_not_added_up)
{
    hand_day *d = road_day(4, 1);
    join_stops(d, 1, 2);
    join_stops(d, 3, 4);
    d->stops[2].load[0] = d->stops[4].load[0] = d->types[0].capacity[0] = 10;
    expect_refusal(d, "0: 1 2", "stops: 2 required stops are left out");
}

Test(vrp_output_reasons, a_place_that_is_days_away_may_have_wrong_coordinates)
{
    hand_day *d = road_day(1, 1); /* 10 degrees of latitude are 1,112 km, at a minute each */
    d->day.metric.norm = WM_HAVERSINE;
    d->types[0].latest = 600;
    expect_reason(d, "(time: the trip would end at 2223.9, and the shift ends at 600; check its coordinates", true);
    d->types[0].latest = 2000;
    expect_reason(d, "(time: the trip would end at 2223.9, and the shift ends at 2000)", true);
}

Test(vrp_output_reasons, a_long_list_of_long_names_keeps_its_advice_and_each_kind_of_reason)
{
    enum { STOPS = 3000 };
    hand_day *d = road_day(STOPS, 2000);
    for (int i = 1; i <= STOPS; i++) {
        d->names[i] = "Caf\u00E9 \u00E9\u00E9\u00E9\u00E9\u00E9\u00E9\u00E9\u00E9\u00E9\u00E9\u00E9\u00E9\u00E9\u00E9"
                      "\u00E9\u00E9\u00E9\u00E9\u00E9\u00E9 \u00E9\u00E9\u00E9 on the corner";
        d->stops[i].latest = i <= 100 ? 1 : INFINITY;
    }
    d->stops[STOPS].skills = 1;
    const plan_report r = report_on(d, plan_from(""), false);
    static const char *const expected[] = {"3000 required", "(time: ", "(fleet", "(skills", " more. Try", "the rest"};
    for (size_t i = 0; i < WM_COUNT(expected); i++)
        cr_expect(strstr(r.err.detail, expected[i]), "%s", r.err.detail);
    cr_expect_null(strchr(r.err.detail, '?'), "a name was cut inside a character");
}
