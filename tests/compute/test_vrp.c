/* Random days under every mix of rules. Each plan is held to the checker, and those for a few stops to brute force. */
#include "compute/core/clock.h"
#include "tests/support/vrp_rules.h"

#include <string.h>

TestSuite(vrp, .timeout = 600);

static void expect_best(const vrp_day *day)
{
    const vrp_score got = solve_and_check(day), best = best_vrp_score(day);
    cr_expect(got.missing == best.missing && fabs(got.cost - best.cost) <= 1e-7 * best.cost,
              "%s: %d unserved at %.9g, but the best is %d at %.9g", day->label, got.missing, got.cost, best.missing,
              best.cost);
}

Test(vrp, a_tiny_day_gets_the_best_plan_under_each_rule)
{
    for (int rule = 0; rule < RULE_COUNT; rule++)
        for (int stops = 1; stops <= 7; stops++)
            expect_best(random_vrp_day(stops, 1U << rule, 10 * rule + stops));
}

Test(vrp, a_tiny_day_gets_the_best_plan_under_each_pair_of_rules)
{
    for (int one = 0; one < RULE_COUNT; one++)
        for (int other = 0; other < one; other++)
            expect_best(random_vrp_day(5 + (one + other) % 2, 1U << one | 1U << other, RULE_COUNT * one + other));
}

Test(vrp, a_tiny_day_gets_the_best_plan_under_any_mix)
{
    for (int seed = 0; seed < 400; seed++)
        expect_best(random_vrp_day(seed % 20 == 0 ? 8 : 3 + seed % 4, random_vrp_rules(seed), seed));
    for (int seed = 0; seed < 20; seed++)
        expect_best(random_vrp_day(8, ALL_RULES & ~random_vrp_rules(seed), seed));
}

Test(vrp, a_tiny_day_fails_only_if_no_plan_serves_every_required_stop)
{
    int failures = 0;
    for (int seed = 0; seed < 100; seed++) {
        vrp_day *day = random_vrp_day(5, random_vrp_rules(seed), seed);
        day->must_serve_all = true;
        if (best_vrp_score(day).missing == 0) {
            expect_best(day);
        } else {
            assert_fails(cpu(), "vrp", vrp_fields(day), WM_NO_PLAN, "stops", "");
            failures++;
        }
    }
    cr_assert(failures >= 20 && failures <= 80, "%d of the days have no plan", failures);
}

/* Nine stops are the fewest that are annealed. Loads keep the routes short enough for the brute force. Returns whether
 * the plan is a best one. */
static bool anneals_to_best(unsigned rules, int seed, double room)
{
    vrp_day *day = random_vrp_day(9, rules | WITH_LOAD, seed);
    const vrp_score best = best_vrp_score(day);
    day->effort = 0.15;
    day->must_serve_all = best.missing == 0 && seed % 2;
    const vrp_score got = solve_and_check(day);
    cr_expect(got.missing == best.missing && got.cost >= best.cost * (1 - 1e-7) && got.cost <= best.cost * (1 + room),
              "%s: %d unserved at %.9g, but the best is %d at %.9g", day->label, got.missing, got.cost, best.missing,
              best.cost);
    return got.cost <= best.cost * (1 + 1e-4);
}

Test(vrp, annealing_finds_the_best_plan_for_nearly_all_days_of_one_rule)
{
    int found = 0;
    for (int rule = 0; rule < RULE_COUNT; rule++)
        found += anneals_to_best(1U << rule, rule, 0.1);
    cr_expect_geq(found, RULE_COUNT - 3);
}

/* With ways forbidden as well, a best plan may be one that no series of insertions leads to. */
Test(vrp, annealing_finds_the_best_plan_for_most_mixes)
{
    int found = 0;
    for (int seed = 0; seed < 50; seed++)
        found += anneals_to_best(random_vrp_rules(seed) & ~(unsigned)WITH_FORBIDDEN_WAYS, seed, 0.1);
    cr_expect_geq(found, 43);
}

/* The checker has seen to it that the reason `fleet` is given for just those stops that could be served alone. */
static void expect_sound_plan(int stops, unsigned rules, int seed, double effort)
{
    vrp_day *day = random_vrp_day(stops, rules, seed);
    day->effort = effort;
    day->seed = seed;
    const wm_record *result = solve(cpu(), "vrp", vrp_fields(day));
    checked_score(day, result);
    const wm_texts reasons = vrp_column(result, "unserved", "reason")->texts;
    int left_out = 0;
    for (size_t i = 0; i < reasons.count; i++)
        left_out += strcmp(reasons.items[i], "fleet") == 0;
    cr_expect(left_out == 0 || rules & WITH_FEW_VEHICLES, "%s: %d stops are unserved, with vehicles to spare",
              day->label, left_out);
    cr_expect(!output(result, "timed_out")->boolean);
}

Test(vrp, a_plan_keeps_each_pair_of_rules)
{
    for (int one = 0; one < RULE_COUNT; one++)
        for (int other = 0; other <= one; other++)
            expect_sound_plan(20, 1U << one | 1U << other, RULE_COUNT * one + other, 0.003);
}

Test(vrp, a_plan_keeps_any_mix_of_rules)
{
    for (int seed = 0; seed < 60; seed++)
        expect_sound_plan(20 + 2 * seed, random_vrp_rules(seed), seed, 0.004);
    for (int seed = 0; seed < 10; seed++)
        expect_sound_plan(60, ALL_RULES & ~random_vrp_rules(seed), seed, 0.004);
}

Test(vrp, a_plan_of_several_groups_keeps_any_mix_of_rules)
{
    for (int seed = 10; seed < 22; seed++)
        expect_sound_plan(300 + 200 * (seed % 3), random_vrp_rules(seed), seed, 0.001);
    expect_sound_plan(700, WITH_LOAD | WITH_ROUNDING, 1, 0.004); /* these two have code of their own on the CPU */
    expect_sound_plan(700, WITH_LOAD | WITH_WINDOWS, 2, 0.004);
}

Test(vrp, more_effort_gives_a_cheaper_plan_and_another_seed_another)
{
    vrp_day *day = random_vrp_day(120, WITH_LOAD | WITH_WINDOWS, 1);
    day->effort = 0.0005;
    const double hasty = solve_and_check(day).cost;
    day->seed = 1;
    cr_expect_neq(solve_and_check(day).cost, hasty);
    day->effort = 0.1;
    cr_expect_lt(solve_and_check(day).cost, 0.98 * hasty);
}

Test(vrp, a_time_limit_ends_the_search_with_a_whole_plan)
{
    const double limits[][2] = {{0.3, 0}, {0.3, 1e6}, {1e-9, 0}}; /* and the effort */
    for (size_t i = 0; i < WM_COUNT(limits); i++) {
        vrp_day *day = random_vrp_day(300, WITH_PAIRS | WITH_DEPOTS, 1);
        day->time_limit = limits[i][0];
        day->effort = limits[i][1];
        day->must_serve_all = true;
        const double began_s = wm_clock_s();
        const wm_record *result = solve(cpu(), "vrp", vrp_fields(day));
        const double taken_s = wm_clock_s() - began_s;
        cr_expect(taken_s >= day->time_limit && taken_s < 10, "a limit of %g s took %g", day->time_limit, taken_s);
        cr_expect(output(result, "timed_out")->boolean);
        checked_score(day, result);
    }
}

Test(vrp, a_time_limit_that_is_not_reached_changes_nothing)
{
    for (int stops = 6; stops <= 60; stops *= 10) {
        vrp_day *day = random_vrp_day(stops, WITH_LOAD | WITH_WINDOWS, 1);
        day->effort = 0.01;
        const double cost = solve_and_check(day).cost;
        day->time_limit = 500;
        const wm_record *result = solve(cpu(), "vrp", vrp_fields(day));
        cr_expect(!output(result, "timed_out")->boolean && output(result, "cost")->real == cost);
    }
}
