/* A request gives the same plan on any number of threads, at each vector level, and on a GPU. */
#include "tests/support/vrp_rules.h"

#include <string.h>

TestSuite(vrp_devices, .timeout = 600);

static void append(void *buffer, const void *bytes, size_t size)
{
    wm_buffer_append(buffer, bytes, size);
}

static bool is_same(const wm_record *a, const wm_record *b)
{
    wm_buffer one = {0}, other = {0};
    wm_record_write(a, append, &one);
    wm_record_write(b, append, &other);
    const bool same = one.size == other.size && memcmp(one.data, other.data, one.size) == 0;
    wm_buffer_free(&one);
    wm_buffer_free(&other);
    return same;
}

/* On the globe a GPU's arc sine may differ in its last bit, so there its plan need only be sound. */
static void expect_same_everywhere(vrp_day *day, double effort, bool on_gpu_too)
{
    day->effort = effort;
    const struct wm_entry *fields = vrp_fields(day);
    device many = *cpu();
    many.threads = 7;
    const wm_record *expected = solve(&many, "vrp", fields);
    checked_score(day, expected);
    FOR_EACH_DEVICE (d) {
        if (d->stream && !on_gpu_too)
            continue;
        const wm_record *got = solve(d, "vrp", fields);
        if (d->stream && day->on_globe)
            checked_score(day, got);
        else
            cr_expect(is_same(got, expected), "%s: %s gives another plan", day->label, d->name);
    }
}

Test(vrp_devices, agree_under_every_rule)
{
    const unsigned mixes[] = {
        WITH_LOAD | WITH_ROUNDING,
        WITH_LOAD | WITH_WINDOWS | WITH_DEPOT_HOURS,
        WITH_LOAD_2 | WITH_LOAD_3 | WITH_PICKUPS | WITH_FEW_VEHICLES,
        WITH_PAIRS | WITH_WINDOWS | WITH_MAX_STOPS,
        WITH_TREES | WITH_CHAINS | WITH_OPEN_ENDS,
        WITH_SHIFTS | WITH_BREAKS | WITH_MAX_DURATION,
        WITH_SKILLS | WITH_DEPOTS | WITH_MIXED_FLEET | WITH_PRIZES,
        WITH_MATRICES | WITH_TIME_COST | WITH_BALANCE | WITH_MAX_DISTANCE,
        WITH_LATITUDES | WITH_LOAD,
    };
    unsigned covered = 0;
    for (int i = 0; i < (int)WM_COUNT(mixes); i++) {
        expect_same_everywhere(random_vrp_day(12, mixes[i], i), 0.0015, true);
        covered |= mixes[i];
    }
    cr_assert_eq(covered, ALL_RULES);
}

Test(vrp_devices, agree_on_a_tiny_day)
{
    expect_same_everywhere(random_vrp_day(5, WITH_LOAD | WITH_WINDOWS, 1), 1, true);
}

/* A warp tries 31 gaps at once. */
Test(vrp_devices, agree_on_a_route_that_is_longer_than_a_warp)
{
    vrp_day *day = random_vrp_day(36, WITH_PAIRS | WITH_TIME_COST, 1);
    day->fleet->count = 1;
    day->fleet->capacity[0] *= 4;
    expect_same_everywhere(day, 0.0003, true);
}

/* A group has at most 64 vehicles. */
Test(vrp_devices, agree_on_a_day_of_two_groups)
{
    vrp_day *day = random_vrp_day(80, WITH_LOAD, 1);
    day->fleet->capacity[0] = 9;
    for (int row = 1; row <= 66; row++)
        day->stops[row].load[0] = 5 + row % 4;
    expect_same_everywhere(day, 0.0003, true);
}

/* Single precision takes a third stop for legal, so trials are made again with care. */
Test(vrp_devices, agree_where_a_limit_is_only_just_missed)
{
    vrp_day *day = random_vrp_day(10, 0, 1);
    for (int row = 1; row <= 10; row++)
        day->stops[row].load[0] = 1;
    day->fleet->capacity[0] = 3 - 1e-7;
    expect_same_everywhere(day, 0.0005, true);
}

Test(vrp_devices, threads_and_vector_levels_agree_on_larger_days)
{
    for (int seed = 0; seed < 20; seed++)
        expect_same_everywhere(random_vrp_day(40, random_vrp_rules(seed), seed), 0.003, false);
    expect_same_everywhere(random_vrp_day(700, WITH_LOAD, 1), 0.003, false);
    expect_same_everywhere(random_vrp_day(600, WITH_LOAD | WITH_WINDOWS | WITH_ROUNDING, 2), 0.002, false);
    expect_same_everywhere(random_vrp_day(600, WITH_PAIRS | WITH_DEPOTS | WITH_FEW_VEHICLES, 3), 0.001, false);
}
