/* A search that is stopped and restored gives the bytes of one that is left alone, unless time is what ends it. */
#include "tests/support/resume.h"
#include "tests/support/vrp_rules.h"

TestSuite(resume_vrp, .timeout = 600);

static void assert_day_resumes(const device *on, vrp_day *day, double effort, int every, int least_stops)
{
    day->effort = effort;
    assert_resumes(on, "vrp", vrp_fields(day), every, least_stops);
}

Test(resume_vrp, on_each_device)
{
    FOR_EACH_DEVICE (d)
        assert_day_resumes(d, random_vrp_day(10, WITH_LOAD | WITH_WINDOWS | WITH_FEW_VEHICLES, 1),
                           d->stream ? 0.003 : 0.05, 1, d->stream ? 3 : 20);
}

Test(resume_vrp, under_any_mix_of_rules)
{
    for (int seed = 0; seed < 12; seed++)
        assert_day_resumes(cpu(), random_vrp_day(30, random_vrp_rules(seed), seed), 0.005, 1 + seed % 3, 3);
}

/* The first plan comes from savings, or from several rounds of insertions. */
Test(resume_vrp, in_several_groups)
{
    assert_day_resumes(cpu(), random_vrp_day(600, WITH_LOAD, 1), 0.002, 3, 5);
    assert_day_resumes(cpu(), random_vrp_day(600, WITH_LOAD | WITH_WINDOWS, 2), 0.001, 1, 15);
}

/* Routes are dropped to save their fixed cost, and their stops grow more urgent until they have places. */
Test(resume_vrp, while_the_fleet_is_cut_down)
{
    for (int must_serve_all = 0; must_serve_all < 2; must_serve_all++) {
        vrp_day *day = random_vrp_day(40, WITH_WINDOWS, 3);
        day->fleet->fixed_cost = 5000;
        day->must_serve_all = must_serve_all;
        EACH_ROW (row, day)
            row->latest += 30; /* so that each can be reached in time */
        assert_day_resumes(cpu(), day, 0.03, 1, 20);
    }
}

/* Lives that each had the whole limit would never end. */
Test(resume_vrp, a_time_limit_counts_the_lives_before)
{
    vrp_day *day = random_vrp_day(60, WITH_LOAD, 1);
    day->time_limit = 0.5;
    int stops = 0;
    const wm_record *result = solve_in_lives(cpu(), "vrp", vrp_fields(day), 1, &stops);
    cr_assert(stops > 0 && output(result, "timed_out")->boolean);
    cr_assert_eq(checked_score(day, result).missing, 0);
}
