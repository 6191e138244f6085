/* The checker and the brute force that vrp's other tests rely on: that the first can fail, and that the second finds
 * what can be worked out on paper. */
#include "tests/support/vrp_rules.h"

#include <string.h>

TestSuite(vrp_checker, .timeout = 60);

/* One van drives 0, 10, 20, 30 and back, with a break of 5 at the second stop. It leaves at 5, serves the first stop
 * at 15, and is back at 76. The last stop is not worth its prize. */
static vrp_day *road(void)
{
    vrp_day *day = blank_vrp_day(4, 1);
    for (int row = 1; row <= 3; row++)
        day->stops[row] = (vrp_row){10 * row, 0, {2, 3, 4}, .service = 2, .latest = INFINITY, INFINITY, NO_ROW};
    day->stops[1].earliest = day->stops[1].latest = 15;
    day->stops[2].earliest = day->stops[2].latest = 27;
    day->stops[4].y = 500;
    day->stops[4].prize = 9;
    day->fleet->count = 1;
    day->fleet->break_duration = 5;
    day->fleet->break_earliest = 28;
    day->fleet->break_latest = 30;
    day->fleet->time_cost = 1;
    day->fleet->fixed_cost = 100;
    day->balance = 2;
    return day;
}

static void expect_fault(const vrp_day *day, const wm_record *result, const char *words)
{
    const char *fault = fault_in_plan(day, result);
    cr_expect(fault && strstr(fault, words), "expected \"%s\", got \"%s\"", words, fault ? fault : "no fault");
}

Test(vrp_checker, the_brute_force_agrees_with_paper)
{
    vrp_day *day = road();
    cr_expect_float_eq(best_vrp_score(day).cost, 100 + 60 + 71 + 2 * 71 + 9, 1e-9);
    day->fleet->capacity[2] = 8; /* the farthest is left out, and the break falls as before */
    cr_expect_eq(best_vrp_score(day).missing, 1);
    cr_expect_float_eq(best_vrp_score(day).cost, 100 + 40 + 49 + 2 * 49 + 9, 1e-9);

    day = blank_vrp_day(2, 1); /* one route of 12, or two of 6 and 8 */
    day->stops[1].x = 3;
    day->stops[2].y = 4;
    day->balance = 0.25;
    cr_expect_float_eq(best_vrp_score(day).cost, 12 + 0.25 * 12, 1e-9);
    day->balance = 1;
    cr_expect_float_eq(best_vrp_score(day).cost, 14 + 8, 1e-9);
    day->stops[1].after = 2;
    day->fleet->end = NO_ROW;
    cr_expect_float_eq(best_vrp_score(day).cost, 9 + 9, 1e-9);
}

#define EXPECT_FAULT_IF(change, words)      \
    do {                                    \
        vrp_day *day = road();              \
        change;                             \
        expect_fault(day, result, (words)); \
    } while (0)

Test(vrp_checker, finds_each_rule_that_a_plan_for_another_day_breaks)
{
    const wm_record *result = solve(cpu(), "vrp", vrp_fields(road()));
    cr_assert_null(fault_in_plan(road(), result));
    const double nearly = 1 - 1e-8;
    EXPECT_FAULT_IF(day->fleet->capacity[0] = 6 * nearly, "rule: capacity.");
    EXPECT_FAULT_IF(day->fleet->capacity[1] = 9 * nearly, "rule: capacity_2.");
    EXPECT_FAULT_IF(day->fleet->capacity[2] = 12 * nearly, "rule: capacity_3.");
    EXPECT_FAULT_IF((day->fleet->capacity[0] = 6, day->stops[2].pickup[0] = 5), "rule: capacity.");
    EXPECT_FAULT_IF(day->stops[1].after = 2, "rule: after.");
    EXPECT_FAULT_IF(day->stops[4].after = 2, "parted from its shipment");
    EXPECT_FAULT_IF(day->stops[3].skills = 1, "rule: skills.");
    EXPECT_FAULT_IF(day->stops[3].latest = 44 * nearly, "rule: latest.");
    EXPECT_FAULT_IF(day->stops[3].earliest = 45, "cannot begin");
    EXPECT_FAULT_IF(day->fleet->earliest = 6, "rule: latest.");
    EXPECT_FAULT_IF(day->stops[0].earliest = 6, "rule: latest.");
    EXPECT_FAULT_IF(day->fleet->latest = 76 * nearly, "rule: shift.");
    EXPECT_FAULT_IF(day->stops[0].latest = 76 * nearly, "rule: depot hours.");
    EXPECT_FAULT_IF(day->fleet->max_duration = 71 * nearly, "rule: max_duration.");
    EXPECT_FAULT_IF(day->fleet->max_distance = 60 * nearly, "rule: max_distance.");
    EXPECT_FAULT_IF(day->fleet->max_stops = 2, "rule: max_stops.");
    EXPECT_FAULT_IF(day->fleet->break_latest = 29 * nearly, "rule: break_latest.");
    EXPECT_FAULT_IF(day->fleet->break_latest = 77, "rule: a break if and only if");
    EXPECT_FAULT_IF((day->distances = zeros(25), day->distances[5 * 3] = INFINITY), "rule: forbidden way.");
    EXPECT_FAULT_IF(day->fleet->count = 0, "too many vehicles");
    EXPECT_FAULT_IF(day->fleet->end = NO_ROW, "should be a stop");
    EXPECT_FAULT_IF(day->speed = 1.01, "departure is 5,");
    EXPECT_FAULT_IF((day->stops[4].prize = INFINITY, day->must_serve_all = true), "is prize, not fleet");
    EXPECT_FAULT_IF(day->stops[4].skills = 1, "is prize, not capacity");
    EXPECT_FAULT_IF(day->stops[4].prize = 9.001, "cost is");
    EXPECT_FAULT_IF(day->balance = 2.001, "cost is");
}

Test(vrp_checker, finds_a_missing_break)
{
    vrp_day *lax = road();
    lax->fleet->break_latest = 100;
    expect_fault(road(), solve(cpu(), "vrp", vrp_fields(lax)), "rule: a break if and only if");
}

static void expect_each_change_found(const wm_record *result, const char *table, const char *column)
{
    const wm_array *cells = &vrp_column(result, table, column)->numbers;
    cr_assert_gt(cells->shape[0], 0);
    for (size_t row = 0; row < cells->shape[0]; row++) {
        for (int sign = 1; sign >= -1; sign -= 2) { /* the second pass puts it back, exactly */
            if (cells->dtype == WM_INT32)
                ((int32_t *)cells->data)[row] += sign;
            else
                ((double *)cells->data)[row] += sign * 0x1p-20;
            cr_expect_eq(fault_in_plan(road(), result) != NULL, sign > 0, "%s, %s, row %zu", table, column, row);
        }
    }
}

Test(vrp_checker, finds_a_small_change_to_a_cell)
{
    const wm_record *result = solve(cpu(), "vrp", vrp_fields(road()));
    for (const char *const *column =
             WM_CHOICES("stop", "arrival", "begin", "departure", "distance", "load", "load_2", "load_3");
         *column; column++)
        expect_each_change_found(result, "plan", *column);
    for (const char *const *column = WM_CHOICES("stops", "distance", "duration", "cost"); *column; column++)
        expect_each_change_found(result, "routes", *column);
    expect_each_change_found(result, "unserved", "stop");
}

/* Otherwise the tests of a rule would hold the solver to nothing. */
Test(vrp_checker, each_rule_of_a_random_day_changes_its_best_plan)
{
    for (int rule = 0; rule < RULE_COUNT; rule++) {
        const unsigned others = 1U << rule & (WITH_FEW_VEHICLES | WITH_SHIPMENTS) ? WITH_LOAD
                                : 1U << rule & WITH_DURATIONS                     ? WITH_TIME_COST
                                                                                  : 0;
        int changed = 0;
        for (int seed = 0; seed < 10; seed++) {
            const vrp_score with = best_vrp_score(random_vrp_day(5, others | 1U << rule, seed));
            const vrp_score without = best_vrp_score(random_vrp_day(5, others, seed));
            changed += with.missing != without.missing || fabs(with.cost - without.cost) > 1e-6;
        }
        cr_expect_geq(changed, 2, "%s", random_vrp_day(5, 1U << rule, 0)->label);
    }
}

Test(vrp_checker, random_days_have_breaks_both_before_leaving_and_on_the_way)
{
    int before = 0, on_the_way = 0;
    for (int seed = 0; seed < 20; seed++) {
        const wm_record *result = solve(cpu(), "vrp", vrp_fields(random_vrp_day(5, WITH_BREAKS, seed)));
        const wm_texts kinds = vrp_column(result, "plan", "kind")->texts;
        for (size_t row = 0; row < kinds.count; row++)
            if (strcmp(kinds.items[row], "break") == 0)
                ++*(strcmp(kinds.items[row + 1], "start") == 0 ? &before : &on_the_way);
    }
    cr_expect(before >= 3 && on_the_way >= 3, "%d before leaving, and %d on the way", before, on_the_way);
}
