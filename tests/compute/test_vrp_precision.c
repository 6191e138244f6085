/* The annealer works in single precision. These days have numbers that it cannot hold, and must get the right plans. */
#include "tests/support/models.h"
#include "tests/support/vrp_planted.h"

TestSuite(vrp_precision, .timeout = 600);

enum { CAPACITY, THIRDS, PICKUPS, WINDOW, SHIFT, DEPOT_HOURS, MAX_DURATION, BREAK, MAX_DISTANCE, LIMITS };

/* All stops are 0.1 from the depot. With a `share` of 1 the limit is met exactly by three of them. */
static vrp_day *day_for_threes(int stops, int limit, double share)
{
    vrp_day *day = quick_vrp_day(stops, 1);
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

Test(vrp_precision, a_limit_may_be_met_exactly_but_not_missed_by_a_part_in_ten_million)
{
    for (int stops = 6; stops <= 24; stops *= 4) {
        for (int limit = 0; limit < LIMITS; limit++) {
            for (int each = 2; each <= 3; each++) {
                vrp_day *day = day_for_threes(stops, limit, each == 3 ? 1 : 1 - 1e-7);
                const int vehicles = stops / each;
                const double least = limit == MAX_DISTANCE ? 0.1 * (stops + vehicles) : 0.2 * vehicles;
                expect_vrp_cost(day, 0, least, 0.05);
                day->fleet->count = stops / 3;
                const int served = day->fleet->count * each;
                expect_vrp_cost(day, stops - served, least * served / stops, 0);
            }
        }
    }
}

Test(vrp_precision, loads_collected_on_the_way_may_fill_a_vehicle_exactly)
{
    for (int is_short = 0; is_short < 2; is_short++) {
        vrp_day *day = quick_vrp_day(12, 1);
        for (int row = 1; row <= 12; row++) {
            day->stops[row].x = 5;
            day->stops[row].after = row % 3 == 1 ? NO_ROW : row - (row - 1) % 3;
            day->stops[row].load[0] = (const double[]){0.2, 0, 0.1}[row % 3];
        }
        day->fleet->capacity[0] = is_short ? 0.3 * (1 - 1e-7) : 0.3;
        expect_vrp_cost(day, is_short ? 12 : 0, is_short ? 0 : 10, 0);
    }
}

Test(vrp_precision, coordinates_may_be_far_from_the_origin_or_tiny_or_huge)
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
        expect_vrp_cost(day, 0, least * scale, 0.02);
    }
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
Test(vrp_precision, times_may_be_unix_seconds_or_milliseconds)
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
Test(vrp_precision, a_plan_in_unix_seconds_keeps_any_mix_of_rules)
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
Test(vrp_precision, stops_may_be_all_over_the_globe)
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
        expect_vrp_cost(day, best.missing, best.cost, 0.03);
    }
}

/* A wrong coordinate or a prize that means "at any price" must not cost the other numbers their digits. */
Test(vrp_precision, one_number_may_dwarf_the_others)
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

/* Vehicles wander from the depot, and each stop's window is the very moment at which one of them came by. */
Test(vrp_precision, windows_may_be_single_moments)
{
    enum { VEHICLES = 5, EACH = 8 };
    vrp_day *day = quick_vrp_day(VEHICLES * EACH, 1);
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
