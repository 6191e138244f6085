/* A route that is stopped and restored gives the bytes of one that is left alone, unless time is what ends it. */
#include "compute/core/clock.h"
#include "tests/support/resume.h"
#include "tests/support/routes.h"

#include <math.h>
#include <unistd.h>

TestSuite(resume_tsp, .timeout = 600);

static wm_value points(size_t count, uint64_t seed)
{
    return matrix(noise(2 * count, seed), count, 2);
}

static wm_value distances_of(const instance *in)
{
    double *d = copy_of(in->d, in->n * in->n);
    for (size_t i = 0; i < in->n * in->n; i++)
        d[i] = fmin(d[i], 1e15);
    return matrix(d, in->n, in->n);
}

Test(resume_tsp, the_bound_the_descent_and_the_kicks)
{
    FOR_EACH_DEVICE (d) {
        const size_t cities = d->stream ? 70 : 400;
        for (int every = 1; every <= 4; every += 3)
            assert_resumes(d, "tsp",
                           FIELDS({"coordinates", points(cities, 1)}, {"method", wm_text("heuristic")},
                                  {"effort", wm_real(2)}, {"closed", wm_boolean(every == 1)}),
                           every, 20 / every);
    }
}

/* Clusters bring further descents from random starts, and kicks at the edges between them. */
Test(resume_tsp, the_descents_of_a_clustered_instance)
{
    FOR_EACH_DEVICE (d) {
        const size_t cities = d->stream ? 48 : 240;
        double *places = noise(2 * cities, 1);
        const double *centres = noise(16, 2);
        for (size_t i = 0; i < 2 * cities; i++)
            places[i] = places[i] / 50 + centres[i % 16];
        assert_resumes(d, "tsp", FIELDS({"coordinates", matrix(places, cities, 2)}, {"method", wm_text("heuristic")}),
                       d->stream ? 5 : 1, 4);
    }
}

/* Among these, costs are made finer after a first route, repeated cities are solved twice, and no route is known at
 * first. Odd seeds are asymmetric. */
Test(resume_tsp, a_proof_for_each_family)
{
    for (int kind = 0; kind < FAMILIES; kind++) {
        FOR_EACH_DEVICE (d) {
            if (d->stream && kind != RANDOM && kind != JUNCTIONS && kind != PENALTIES)
                continue;
            for (uint64_t seed = 1; seed <= (d->stream ? 1 : 2); seed++) {
                const instance in = tour_of((family)kind, d->stream ? 22 : 28, seed);
                const struct wm_entry *fields =
                    FIELDS({"distances", distances_of(&in)}, {"method", wm_text("exact")}, {"effort", wm_real(0.05)});
                if (try_solve(d, "tsp", fields, &(wm_record){0}, &(wm_error){0}) != WM_NO_TOUR)
                    assert_resumes(d, "tsp", fields, 1, kind == REPEATS ? 0 : 1);
            }
        }
    }
}

static void assert_search_resumes(const device *on, wm_value cities, bool exact, int64_t least_nodes)
{
    const struct wm_entry *fields =
        FIELDS({"coordinates", cities}, {"effort", wm_real(0.1)}, {"method", wm_text(exact ? "exact" : "auto")});
    const wm_record *alone = solve(on, "tsp", fields);
    cr_assert_geq(output(alone, "nodes")->integer, least_nodes, "%s", on->name);
    cr_assert_eq(output(alone, "optimal")->boolean, exact);
    assert_resumes(on, "tsp", fields, 1, 20);
}

/* On the CPU the search is long enough to take turns with the kicks. With `auto` it ends at its budget, unproven. */
Test(resume_tsp, a_search_of_many_rounds)
{
    FOR_EACH_DEVICE (d)
        assert_search_resumes(d, d->stream ? points(48, 4) : points(87, 5), true, d->stream ? 3 : 100);
    assert_search_resumes(cpu(), points(150, 3), false, 50);
}

/* Lives that each had the whole limit would never end. The job takes the rounds of one with an effort of 1 and then
 * goes on, so unless the machine is too slow to get that far, its route is no longer. */
Test(resume_tsp, a_time_limit_counts_the_lives_before)
{
    const struct wm_entry cities = {"coordinates", points(200, 4)}, method = {"method", wm_text("heuristic")};
    int stops = 0, brief_stops = 0;
    const wm_record *got = solve_in_lives(cpu(), "tsp", FIELDS(cities, method, {"time_limit", wm_real(2)}), 2, &stops);
    const wm_record *brief = solve_in_lives(cpu(), "tsp", FIELDS(cities, method), 2, &brief_stops);
    cr_assert(stops > 0 && output(got, "timed_out")->boolean);
    cr_assert(stops <= brief_stops || output(got, "length")->real <= output(brief, "length")->real);
}

static double pause_once(void *has_paused, const wm_progress *progress)
{
    const double began_s = wm_clock_s();
    if (*(bool *)has_paused)
        return 0;
    *(bool *)has_paused = true;
    usleep(400000);
    return wm_clock_s() - began_s;
}

Test(resume_tsp, a_time_limit_does_not_count_a_pause)
{
    const wm_record input = input_of(
        "tsp", FIELDS({"coordinates", points(200, 4)}, {"method", wm_text("heuristic")}, {"time_limit", wm_real(0.3)}));
    bool has_paused = false;
    wm_run run = {.max_threads = 1, .hooks.report = pause_once, .owner = &has_paused};
    const double began_s = wm_clock_s();
    cr_assert_eq(wm_problem_solve(wm_problem_find("tsp"), &run, &input, &(wm_record){0}, &(wm_error){0}), WM_OK);
    cr_assert_geq(wm_clock_s() - began_s, 0.7);
    wm_arena_free(&run.arena);
}
