/* Days whose best plan is known by construction, at the edges of what the annealer's single precision can hold. Nearly
 * all have too many stops to be enumerated. */
#include "tests/support/models.h"
#include "tests/support/vrp_rules.h"

#include <string.h>

TestSuite(vrp_edges, .timeout = 600);

#define EACH_STOP(stop, day) for (vrp_row *stop = (day)->stops + 1; (stop) < (day)->stops + (day)->rows; (stop)++)

/* `room` is how far above the least cost it may be, as a part of that. */
static void expect_cost(const vrp_day *day, int missing, double least, double room)
{
    const vrp_score got = solve_and_check(day);
    cr_expect_eq(got.missing, missing, "%s: %d are unserved, not %d", day->label, got.missing, missing);
    cr_expect(got.missing != missing || (got.cost >= least * (1 - 1e-7) && got.cost <= least * (1 + 1e-7 + room)),
              "%s: the cost is %.9g, and the least %.9g", day->label, got.cost, least);
}

static vrp_day *quick_day(int stops, int types)
{
    vrp_day *day = blank_vrp_day(stops, types);
    day->effort = 0.02;
    return day;
}

static void place_at(vrp_row *row, double radius, double turns)
{
    row->x = radius * cos(2 * M_PI * turns);
    row->y = radius * sin(2 * M_PI * turns);
}

enum { CAPACITY, THIRDS, PICKUPS, WINDOW, SHIFT, DEPOT_HOURS, MAX_DURATION, BREAK, MAX_DISTANCE, LIMITS };

/* All stops are 0.1 from the depot. With a `share` of 1 the limit is met exactly by three of them. */
static vrp_day *day_for_threes(int stops, int limit, double share)
{
    vrp_day *day = quick_day(stops, 1);
    day->effort = 0.005;
    day->label = formatted("%d stops, limit %d times %.7f", stops, limit, share);
    EACH_STOP (stop, day)
        *stop = (vrp_row){
            0.1, 0, {0.1, 0, 1.0 / 3}, {0, 0.1}, 0.1, 0, limit == WINDOW ? 0.3 * share : INFINITY, INFINITY, NO_ROW};
    vrp_van *van = day->fleet;
    double *const limits[LIMITS] = {van->capacity,         van->capacity + 2,  van->capacity + 1,
                                    &day->stops[1].latest, &van->latest,       &day->stops->latest,
                                    &van->max_duration,    &van->break_latest, &van->max_distance};
    *limits[limit] = share * (const double[]){0.3, 1, 0.3, 0.3, 0.5, 0.5, 0.5, 0.5, 0.4}[limit];
    if (limit == BREAK) { /* which does not fit in the shift */
        van->break_duration = 2;
        van->latest = 1;
    }
    if (limit == MAX_DISTANCE) {
        day->distances = zeros((size_t)day->rows * (size_t)day->rows);
        for (int cell = 0; cell < day->rows * day->rows; cell++)
            day->distances[cell] = 0.1;
    }
    return day;
}

Test(vrp_edges, a_limit_may_be_met_exactly_but_not_missed_by_a_part_in_ten_million)
{
    for (int stops = 6; stops <= 24; stops *= 4) {
        for (int limit = 0; limit < LIMITS; limit++) {
            for (int each = 2; each <= 3; each++) {
                vrp_day *day = day_for_threes(stops, limit, each == 3 ? 1 : 1 - 1e-7);
                const int vehicles = stops / each;
                const double least = limit == MAX_DISTANCE ? 0.1 * (stops + vehicles) : 0.2 * vehicles;
                expect_cost(day, 0, least, 0.05);
                day->fleet->count = stops / 3;
                const int served = day->fleet->count * each;
                expect_cost(day, stops - served, least * served / stops, 0);
            }
        }
    }
}

Test(vrp_edges, loads_collected_on_the_way_may_fill_a_vehicle_exactly)
{
    for (int is_short = 0; is_short < 2; is_short++) {
        vrp_day *day = quick_day(12, 1);
        for (int row = 1; row <= 12; row++) {
            day->stops[row].x = 5;
            day->stops[row].after = row % 3 == 1 ? NO_ROW : row - (row - 1) % 3;
            day->stops[row].load[0] = (const double[]){0.2, 0, 0.1}[row % 3];
        }
        day->fleet->capacity[0] = is_short ? 0.3 * (1 - 1e-7) : 0.3;
        expect_cost(day, is_short ? 12 : 0, is_short ? 0 : 10, 0);
    }
}

/* Each site has four stops that fill a vehicle. No plan costs less than each load's share of the way there and back,
 * which is what a route for each site costs. */
static vrp_day *day_of_full_sites(int sites, double *least)
{
    vrp_day *day = quick_day(4 * sites, 1);
    const double *random = noise(3 * (size_t)sites, 1);
    day->fleet->capacity[0] = 20;
    *least = 0;
    for (int i = 0; i < 4 * sites; i++) {
        const double *of_site = random + 3 * (i % sites), radius = 20 + 80 * of_site[0], odd = floor(5 * of_site[2]);
        place_at(day->stops + 1 + i, radius, of_site[1]);
        day->stops[1 + i].load[0] = (const double[]){5 + odd, 5 - odd, 7, 3}[i / sites];
        *least += radius / 2;
    }
    return day;
}

Test(vrp_edges, coordinates_may_be_far_from_the_origin_or_tiny_or_huge)
{
    const double frames[][2] = {{0, 1}, {1e9, 1}, {0, 1e-6}, {-5, 1e-6}, {0, 1e10}};
    for (size_t i = 0; i < WM_COUNT(frames); i++) {
        double least;
        vrp_day *day = day_of_full_sites(12, &least);
        const double offset = frames[i][0], scale = frames[i][1];
        day->label = formatted("offset %g, scale %g", offset, scale);
        EACH_ROW (row, day) {
            row->x = offset + scale * row->x;
            row->y = offset + scale * row->y;
        }
        day->fleet->max_distance = 250 * scale;
        expect_cost(day, 0, least * scale, 0.02);
    }
}

Test(vrp_edges, several_groups_reach_a_planted_optimum)
{
    double least;
    vrp_day *day = day_of_full_sites(170, &least);
    expect_cost(day, 0, least, 0.03);
}

/* Minutes become `unit`s from `origin`. With `is_shift_unset`, vehicles may still leave at 0. */
static void move_times(vrp_day *day, double origin, double unit, bool is_shift_unset)
{
    day->speed = (day->speed > 0 ? day->speed : 1) / unit;
    EACH_ROW (row, day) {
        row->service *= unit;
        row->earliest = is_shift_unset && row == day->stops ? 0 : origin + unit * row->earliest;
        row->latest = origin + unit * row->latest;
    }
    EACH_VAN (van, day) {
        van->earliest = is_shift_unset ? 0 : origin + unit * van->earliest;
        van->latest = origin + unit * van->latest;
        van->max_duration *= unit;
        van->time_cost /= unit;
        van->break_duration *= unit;
        van->break_earliest = van->break_latest < INFINITY ? origin + unit * van->break_earliest : 0;
        van->break_latest = origin + unit * van->break_latest;
    }
}

/* Leaving before the origin only allows more, so the plan in minutes bounds each of the others. */
Test(vrp_edges, times_may_be_unix_seconds_or_milliseconds)
{
    const unsigned mixes[] = {WITH_WINDOWS, WITH_WINDOWS | WITH_MAX_DURATION | WITH_TIME_COST,
                              WITH_WINDOWS | WITH_BREAKS | WITH_SHIFTS, WITH_WINDOWS | WITH_PAIRS | WITH_TIME_COST};
    for (int mix = 0; mix < (int)WM_COUNT(mixes); mix++) {
        vrp_score in_minutes = {0};
        for (int form = 0; form < 4; form++) {
            vrp_day *day = random_vrp_day(16, mixes[mix], mix);
            day->effort = 0.05;
            if (form > 0)
                move_times(day, form == 3 ? 1.8e12 : 1.8e9, form == 3 ? 60000 : 60, form == 2);
            const vrp_score got = solve_and_check(day);
            in_minutes = form == 0 ? got : in_minutes;
            cr_expect(got.missing < in_minutes.missing ||
                          (got.missing == in_minutes.missing && got.cost <= 1.06 * in_minutes.cost),
                      "%s, form %d: %d unserved at %g, but in minutes %d at %g", day->label, form, got.missing,
                      got.cost, in_minutes.missing, in_minutes.cost);
        }
    }
}

/* A part in 10^9 of such a time is nearly two seconds, so many a route is within the tolerance of some limit. */
Test(vrp_edges, a_plan_in_unix_seconds_keeps_any_mix_of_rules)
{
    for (int seed = 0; seed < 200; seed++) {
        const unsigned rules = (random_vrp_rules(seed) | WITH_WINDOWS) & ~(unsigned)(WITH_DURATIONS | WITH_BALANCE);
        vrp_day *day = random_vrp_day(seed % 2 ? 5 : 25, rules, seed);
        day->effort = 0.004;
        move_times(day, 1.8e9, 2, seed % 3 == 0);
        solve_and_check(day);
    }
}

/* The annealer's quick arc sine is far too short between continents. */
Test(vrp_edges, stops_may_be_all_over_the_globe)
{
    for (int seed = 0; seed < 8; seed++) {
        vrp_day *day = random_vrp_day(9, WITH_LOAD, seed);
        day->on_globe = true;
        day->speed = 800;
        day->effort = 0.1;
        EACH_ROW (row, day) {
            row->x *= 3.6;
            row->y *= 1.8;
        }
        day->fleet->max_distance = seed % 2 ? 36000 : INFINITY;
        const vrp_score best = best_vrp_score(day);
        expect_cost(day, best.missing, best.cost, 0.03);
    }
}

/* A wrong coordinate or a prize that means "at any price" must not cost the other numbers their digits. */
Test(vrp_edges, one_number_may_dwarf_the_others)
{
    for (int which = 0; which < 4; which++) {
        double least;
        vrp_day *day = day_of_full_sites(12, &least);
        day->label = formatted("outlier %d", which);
        day->fleet->max_distance = 250;
        if (which == 0) { /* a whole site is out of reach */
            least -= 2 * hypot(day->stops[1].x, day->stops[1].y);
            for (int row = 1; row <= 48; row += 12)
                day->stops[row].x = 1e12;
        }
        EACH_STOP (stop, day) {
            stop->prize = which == 1 ? 1e14 : INFINITY;
            stop->latest = which == 2 ? 1e14 : INFINITY;
        }
        day->fleet->fixed_cost = which == 3 ? 1e9 : 0;
        const vrp_score got = solve_and_check(day);
        const double driven = got.cost - 12 * day->fleet->fixed_cost;
        cr_expect(got.missing == (which == 0 ? 4 : 0) && driven >= least * (1 - 1e-7) && driven <= least * 1.03,
                  "%s: %d unserved at %.9g, and the least is %.9g", day->label, got.missing, driven, least);
    }
}

Test(vrp_edges, all_stops_may_be_at_the_depot)
{
    for (int stops = 30; stops <= 600; stops *= 20) {
        vrp_day *day = quick_day(stops, 1);
        day->effort = 0.005;
        EACH_STOP (stop, day)
            stop->load[0] = 1;
        day->fleet->capacity[0] = 10;
        expect_cost(day, 0, 0, 0);
        day->fleet->fixed_cost = 7;
        expect_cost(day, 0, 0.7 * stops, 0.05);
    }
}

Test(vrp_edges, nothing_need_cost_anything)
{
    for (int seed = 0; seed < 3; seed++) {
        vrp_day *day =
            random_vrp_day(30, (const unsigned[]){WITH_LOAD, WITH_PAIRS, WITH_WINDOWS | WITH_ONE_WAY}[seed], seed);
        day->effort = 0.01;
        const int hopeless = solve_and_check(day).missing;
        day->fleet->distance_cost = 0;
        expect_cost(day, hopeless, 0, 0);
    }
}

/* A group has only 64 vehicles. */
Test(vrp_edges, each_stop_may_need_a_vehicle_of_its_own)
{
    for (int by_load = 0; by_load < 2; by_load++) {
        vrp_day *day = quick_day(300, 1);
        day->effort = 0.002;
        for (int row = 1; row <= 300; row++) {
            place_at(day->stops + row, row, 0.618 * row);
            day->stops[row].load[0] = 3;
        }
        *(by_load ? day->fleet->capacity : &day->fleet->max_stops) = by_load ? 5 : 1;
        expect_cost(day, 0, 300 * 301, 0);
    }
}

/* The shortest tour of points on a circle goes round it. They are listed out of order. */
static vrp_day *circle_day(int stops, double *least)
{
    vrp_day *day = quick_day(stops, 1);
    for (int row = 0; row <= stops; row++)
        place_at(day->stops + row, 100, (double)(row * 37 % (stops + 1)) / (stops + 1));
    *least = 200 * (stops + 1) * sin(M_PI / (stops + 1));
    return day;
}

Test(vrp_edges, one_vehicle_may_serve_everything)
{
    for (int has_times = 0; has_times < 2; has_times++) {
        double least;
        vrp_day *day = circle_day(400, &least);
        day->effort = 0.004;
        day->fleet->count = 1;
        day->fleet->max_duration = has_times ? 1e4 : INFINITY;
        expect_cost(day, 0, least, 0.03);
    }
}

/* Row 1 is next to the depot on the circle, and every other stop's load is collected there. */
Test(vrp_edges, a_shipment_may_have_a_hundred_stops)
{
    double least;
    vrp_day *star = circle_day(100, &least);
    place_at(star->stops + 1, 100, 1.0 / 101);
    place_at(star->stops + 71, 100, 37.0 / 101); /* 71 times 37 leaves 1 */
    for (int row = 2; row <= 100; row++)
        star->stops[row] = (vrp_row){star->stops[row].x, star->stops[row].y, {1}, .latest = INFINITY, INFINITY, 1};
    star->fleet->capacity[0] = 99;
    expect_cost(star, 0, least, 0.05);
    star->fleet->capacity[0] = 98;
    expect_cost(star, 100, 0, 0);

    vrp_day *chain = quick_day(100, 1); /* back and forth across the depot */
    for (int row = 1; row <= 100; row++) {
        chain->stops[row].x = row % 2 ? 1 : -1;
        chain->stops[row].after = row < 100 ? row + 1 : NO_ROW;
    }
    expect_cost(chain, 0, 200, 0);
}

/* Each vehicle takes one stop, so the farthest stop is best served by the cheapest, the next by the next, and so on. */
Test(vrp_edges, there_may_be_hundreds_of_types)
{
    const int sizes[][2] = {{1, 600}, {4, 300}, {8, 600}, {20, 300}};
    for (size_t i = 0; i < WM_COUNT(sizes); i++) {
        const int stops = sizes[i][0], types = sizes[i][1];
        vrp_day *day = quick_day(stops, types);
        day->effort = 0.2;
        double least = 0;
        for (int type = 0; type < types; type++) {
            day->fleet[type].count = 1;
            day->fleet[type].max_stops = 1;
            day->fleet[type].distance_cost = 1 + 0.01 * ((type * 7 + 100) % types);
        }
        for (int row = 1; row <= stops; row++) {
            place_at(day->stops + row, 10 * row, 0.618 * row);
            least += 20 * row * (1 + 0.01 * (stops - row));
        }
        expect_cost(day, 0, least, stops <= 8 ? 1e-4 : 0.03);
    }
}

/* There are more types than a group has vehicles, and only one is at work when a stop is open. */
Test(vrp_edges, each_stop_may_suit_only_one_of_hundreds_of_types)
{
    for (int is_optional = 0; is_optional < 2; is_optional++) {
        vrp_day *day = quick_day(200, 200);
        day->label = is_optional ? "optional" : "required";
        for (int type = 0; type < 200; type++) {
            vrp_row *stop = day->stops + 1 + type;
            place_at(stop, 10, 0.618 * type);
            stop->prize = is_optional ? 100 : INFINITY;
            stop->earliest = day->fleet[type].earliest = 100 * type;
            stop->latest = day->fleet[type].latest = 100 * type + 50;
            day->fleet[type].count = 1;
        }
        expect_cost(day, 0, 200 * 20, is_optional ? 0.1 : 0);
    }
}

Test(vrp_edges, a_type_with_a_count_of_0_is_never_used)
{
    for (int sites = 2; sites <= 6; sites += 4) {
        double least;
        vrp_day *day = day_of_full_sites(sites, &least);
        const vrp_van real = *day->fleet;
        day->fleet = blank_vrp_day(1, 3)->fleet;
        day->types = 3;
        day->fleet[1] = real;
        for (int type = 0; type < 3; type += 2)
            day->fleet[type].count = 0;
        day->fleet[0].distance_cost = 0;
        expect_cost(day, 0, least, 0.02);
        day->fleet[2].skills = day->stops[1].skills = 1;
        cr_expect_eq(solve_and_check(day).missing, 1);
    }
}

Test(vrp_edges, there_may_be_nothing_that_can_be_served)
{
    const char *const reasons[] = {"capacity", "time", "skills", "unreachable", "prize"};
    for (int stops = 5; stops <= 500; stops *= 10) {
        for (int why = 0; why < (int)WM_COUNT(reasons); why++) {
            vrp_day *day = quick_day(stops, 1);
            day->effort = 0.003;
            day->fleet->capacity[0] = 1000;
            day->fleet->max_distance = why == 3 ? 15 : INFINITY;
            EACH_STOP (stop, day)
                *stop = (vrp_row){10,
                                  0,
                                  {why == 0 ? 1001 : 1},
                                  .latest = why == 1 ? 9 : INFINITY,
                                  why == 4 ? 0.01 : INFINITY,
                                  NO_ROW,
                                  why == 2};
            const wm_record *result = solve(cpu(), "vrp", vrp_fields(day));
            const vrp_score got = checked_score(day, result);
            cr_expect(got.missing == (why == 4 ? 0 : stops) && output(result, "vehicles_used")->integer == 0);
            cr_expect_str_eq(vrp_column(result, "unserved", "reason")->texts.items[0], reasons[why]);
            day->must_serve_all = true;
            if (why != 4)
                assert_fails(cpu(), "vrp", vrp_fields(day), WM_NO_PLAN, "stops", reasons[why]);
        }
    }
}

/* No stop repays the journey alone, but together they do. */
Test(vrp_edges, prizes_that_pay_only_together_are_collected)
{
    for (int stops = 12; stops <= 48; stops *= 2) {
        vrp_day *day = quick_day(stops, 1);
        EACH_STOP (stop, day) {
            stop->x = 100;
            stop->prize = 300.0 / stops;
        }
        expect_cost(day, 0, 200, 0);
        EACH_STOP (stop, day)
            stop->prize = 150.0 / stops;
        expect_cost(day, 0, 150, 0);
    }
}

/* Vehicles wander from the depot, and each stop's window is the very moment at which one of them came by. */
Test(vrp_edges, windows_may_be_single_moments)
{
    enum { VEHICLES = 5, EACH = 8 };
    vrp_day *day = quick_day(VEHICLES * EACH, 1);
    const double *random = noise(2 * VEHICLES * EACH, 2);
    double planted = 0, now = 0;
    for (int row = 1; row < day->rows; row++) {
        vrp_row *stop = day->stops + row;
        const vrp_row *before = row % EACH == 1 ? day->stops : stop - 1;
        place_at(stop, 5 + 10 * random[2 * row - 2], random[2 * row - 1]);
        const double leg = hypot(stop->x, stop->y);
        stop->x += before->x;
        stop->y += before->y;
        stop->service = 0.7;
        stop->earliest = stop->latest = now = (before == day->stops ? 0 : now + 0.7) + leg;
        planted += leg + (row % EACH == 0 ? hypot(stop->x, stop->y) : 0);
    }
    day->fleet->count = VEHICLES;
    day->must_serve_all = true;
    day->effort = 0.1;
    cr_expect_leq(solve_and_check(day).cost, 1.02 * planted);
}

/* Every way is forbidden but those of a few rings through the depot, so few stops or none can be served alone. */
static vrp_day *day_of_rings(int stops, int ring, bool is_one_way)
{
    vrp_day *day = quick_day(stops, 1);
    day->label = formatted("%d stops in %s rings of %d", stops, is_one_way ? "one-way" : "two-way", ring);
    day->lacks_coordinates = true;
    day->distances = zeros((size_t)day->rows * (size_t)day->rows);
    for (int cell = 0; cell < day->rows * day->rows; cell++)
        day->distances[cell] = cell % (day->rows + 1) ? INFINITY : 0;
    for (int row = 1; row <= stops; row++) {
        const int ways[][2] = {{row % ring == 1 ? 0 : row - 1, row}, {row, row % ring == 0 ? 0 : row + 1}};
        for (int i = 0; i < 2; i++) {
            day->distances[day->rows * ways[i][0] + ways[i][1]] = 1;
            day->distances[day->rows * ways[i][1] + ways[i][0]] = is_one_way ? INFINITY : 1;
        }
    }
    return day;
}

Test(vrp_edges, a_matrix_may_allow_only_a_few_ways)
{
    const int sizes[][2] = {{12, 2}, {12, 4}, {12, 12}, {60, 20}, {200, 200}};
    for (size_t i = 0; i < WM_COUNT(sizes); i++) {
        for (int is_one_way = 0; is_one_way < 2; is_one_way++) {
            const int stops = sizes[i][0], rings = stops / sizes[i][1];
            vrp_day *day = day_of_rings(stops, sizes[i][1], is_one_way);
            day->effort = 0.005;
            expect_cost(day, 0, stops + rings, 0);
        }
    }
}

/* Each shipment has one route that is short enough, and no part of that route is short enough without the rest. */
Test(vrp_edges, a_shipment_may_suit_only_one_order)
{
    vrp_day *day = quick_day(12, 1);
    day->distances = zeros(13 * 13);
    for (int cell = 0; cell < 13 * 13; cell++)
        day->distances[cell] = 10;
    for (int root = 1; root <= 12; root += 4) {
        const int order[] = {0, root, root + 3, root + 1, root + 2, 0};
        for (int i = 0; i < 5; i++)
            day->distances[13 * order[i] + order[i + 1]] = 1;
        for (int row = root + 1; row <= root + 3; row++)
            day->stops[row].after = root;
    }
    day->fleet->max_distance = 5;
    expect_cost(day, 0, 15, 0);
}
