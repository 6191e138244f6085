/* Days of unusual shapes, whose best plan is known by construction. Nearly all have too many stops to be enumerated. */
#include "tests/support/models.h"
#include "tests/support/vrp_planted.h"

TestSuite(vrp_edges, .timeout = 600);

Test(vrp_edges, several_groups_reach_a_planted_optimum)
{
    double least;
    vrp_day *day = day_of_full_sites(170, &least);
    expect_vrp_cost(day, 0, least, 0.03);
}

Test(vrp_edges, all_stops_may_be_at_the_depot)
{
    for (int stops = 30; stops <= 600; stops *= 20) {
        vrp_day *day = quick_vrp_day(stops, 1);
        day->effort = 0.005;
        EACH_STOP (stop, day)
            stop->load[0] = 1;
        day->fleet->capacity[0] = 10;
        expect_vrp_cost(day, 0, 0, 0);
        day->fleet->fixed_cost = 7;
        expect_vrp_cost(day, 0, 0.7 * stops, 0.05);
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
        expect_vrp_cost(day, hopeless, 0, 0);
    }
}

/* A group has only 64 vehicles. */
Test(vrp_edges, each_stop_may_need_a_vehicle_of_its_own)
{
    for (int by_load = 0; by_load < 2; by_load++) {
        vrp_day *day = quick_vrp_day(300, 1);
        day->effort = 0.002;
        for (int row = 1; row <= 300; row++) {
            place_at(day->stops + row, row, 0.618 * row);
            day->stops[row].load[0] = 3;
        }
        *(by_load ? day->fleet->capacity : &day->fleet->max_stops) = by_load ? 5 : 1;
        expect_vrp_cost(day, 0, 300 * 301, 0);
    }
}

/* The shortest tour of points on a circle goes round it. They are listed out of order. */
static vrp_day *circle_day(int stops, double *least)
{
    vrp_day *day = quick_vrp_day(stops, 1);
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
        expect_vrp_cost(day, 0, least, 0.03);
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
    expect_vrp_cost(star, 0, least, 0.05);
    star->fleet->capacity[0] = 98;
    expect_vrp_cost(star, 100, 0, 0);

    vrp_day *chain = quick_vrp_day(100, 1); /* back and forth across the depot */
    for (int row = 1; row <= 100; row++) {
        chain->stops[row].x = row % 2 ? 1 : -1;
        chain->stops[row].after = row < 100 ? row + 1 : NO_ROW;
    }
    expect_vrp_cost(chain, 0, 200, 0);
}

/* Each vehicle takes one stop, so the farthest stop is best served by the cheapest, the next by the next, and so on. */
Test(vrp_edges, there_may_be_hundreds_of_types)
{
    const int sizes[][2] = {{1, 600}, {4, 300}, {8, 600}, {20, 300}};
    for (size_t i = 0; i < WM_COUNT(sizes); i++) {
        const int stops = sizes[i][0], types = sizes[i][1];
        vrp_day *day = quick_vrp_day(stops, types);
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
        expect_vrp_cost(day, 0, least, stops <= 8 ? 1e-4 : 0.03);
    }
}

/* There are more types than a group has vehicles, and only one is at work when a stop is open. */
Test(vrp_edges, each_stop_may_suit_only_one_of_hundreds_of_types)
{
    for (int is_optional = 0; is_optional < 2; is_optional++) {
        vrp_day *day = quick_vrp_day(200, 200);
        day->label = is_optional ? "optional" : "required";
        for (int type = 0; type < 200; type++) {
            vrp_row *stop = day->stops + 1 + type;
            place_at(stop, 10, 0.618 * type);
            stop->prize = is_optional ? 100 : INFINITY;
            stop->earliest = day->fleet[type].earliest = 100 * type;
            stop->latest = day->fleet[type].latest = 100 * type + 50;
            day->fleet[type].count = 1;
        }
        expect_vrp_cost(day, 0, 200 * 20, is_optional ? 0.1 : 0);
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
        expect_vrp_cost(day, 0, least, 0.02);
        day->fleet[2].skills = day->stops[1].skills = 1;
        cr_expect_eq(solve_and_check(day).missing, 1);
    }
}

Test(vrp_edges, there_may_be_nothing_that_can_be_served)
{
    const char *const reasons[] = {"capacity", "time", "skills", "unreachable", "prize"};
    for (int stops = 5; stops <= 500; stops *= 10) {
        for (int why = 0; why < (int)WM_COUNT(reasons); why++) {
            vrp_day *day = quick_vrp_day(stops, 1);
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
        vrp_day *day = quick_vrp_day(stops, 1);
        EACH_STOP (stop, day) {
            stop->x = 100;
            stop->prize = 300.0 / stops;
        }
        expect_vrp_cost(day, 0, 200, 0);
        EACH_STOP (stop, day)
            stop->prize = 150.0 / stops;
        expect_vrp_cost(day, 0, 150, 0);
    }
}

/* Every way is forbidden but those of a few rings through the depot, so few stops or none can be served alone. */
static vrp_day *day_of_rings(int stops, int ring, bool is_one_way)
{
    vrp_day *day = quick_vrp_day(stops, 1);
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
            expect_vrp_cost(day, 0, stops + rings, 0);
        }
    }
}

/* Each shipment has one route that is short enough, and no part of that route is short enough without the rest. */
Test(vrp_edges, a_shipment_may_suit_only_one_order)
{
    vrp_day *day = quick_vrp_day(12, 1);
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
    expect_vrp_cost(day, 0, 15, 0);
}

Test(vrp_edges, the_message_names_a_skill_that_no_vehicle_has)
{
    vrp_day *day = blank_vrp_day(2, 3);
    day->must_serve_all = true;
    for (int type = 0; type < 3; type++)
        day->fleet[type].skills = 1U << type;
    day->stops[2].skills = 1 | 4;
    assert_fails(cpu(), "vrp", vrp_fields(day), WM_NO_PLAN, "stops",
                 "\"s2\" (skills: no one vehicle has all the skills that it needs)");
    day->fleet[2].count = 0;
    assert_fails(cpu(), "vrp", vrp_fields(day), WM_NO_PLAN, "stops",
                 "\"s2\" (skills: it needs \"skill2\", which no vehicle has)");
    day->stops[2].after = 1;
    assert_fails(cpu(), "vrp", vrp_fields(day), WM_NO_PLAN, "stops",
                 "\"s1\" (skills: its shipment needs \"skill2\", which no vehicle has)");
}
