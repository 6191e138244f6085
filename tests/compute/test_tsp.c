#include "tests/support/solve.h"

#include <math.h>
#include <string.h>

TestSuite(tsp, .timeout = 300);

typedef enum { RANDOM, ONE_WAY, PLANE, LINE, CLUSTERS, REPEATS, TIES, PENALTIES, TINY, FAMILIES } family;

static double distance_in(family kind, const double *x, const double *y, double chance, size_t i, size_t j)
{
    const double plane = hypot(x[i] - x[j], y[i] - y[j]);
    switch (kind) {
    case PLANE:
        return plane;
    case LINE:
        return fabs(floor(x[i] * 100) - floor(x[j] * 100));
    case CLUSTERS:
        return floor(plane * 50 + 1e6 * hypot(x[i % 4] - x[j % 4], y[i % 4] - y[j % 4]));
    case REPEATS:
        return floor(1000 * hypot(x[i % 6] - x[j % 6], y[i % 6] - y[j % 6]));
    case TIES:
        return floor(chance * 3);
    case PENALTIES:
        return chance > 0.4 ? 1e11 : floor(chance * 1000);
    case TINY:
        return chance * 1e-200;
    default:
        return floor(chance * 1000);
    }
}

static const double *instance(family kind, size_t n, uint64_t seed)
{
    const double *x = noise(n, seed), *y = noise(n, seed + 1000), *chance = noise(n * n, seed + 2000);
    const bool symmetric = kind != ONE_WAY && !(kind >= TIES && seed % 2);
    double *d = zeros(n * n);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            d[i * n + j] = symmetric && j < i ? d[j * n + i] : distance_in(kind, x, y, chance[i * n + j], i, j);
    return d;
}

// NOLINTNEXTLINE(misc-no-recursion)
static double by_every_order(const double *d, size_t n, size_t at, unsigned unvisited)
{
    double best = unvisited ? INFINITY : n > 1 ? d[at * n] : 0;
    for (size_t next = 1; next < n; next++)
        if (unvisited >> next & 1)
            best = fmin(best, d[at * n + next] + by_every_order(d, n, next, unvisited ^ 1U << next));
    return best;
}

/* Bellman's recurrence: shortest[set][last] is the shortest path from the last city through `set` to `last`. */
__attribute__((no_sanitize("address", "undefined"))) static double by_subsets(const double *d, size_t n)
{
    static double shortest[1 << 17][17];
    const size_t m = n - 1, all = ((size_t)1 << m) - 1;
    double best = INFINITY;
    for (size_t set = 1; set <= all; set++) {
        for (size_t lasts = set; lasts; lasts &= lasts - 1) {
            const size_t last = (size_t)__builtin_ctzl(lasts), before = set ^ (size_t)1 << last;
            double length = before ? INFINITY : d[m * n + last];
            for (size_t rest = before; rest; rest &= rest - 1) {
                const size_t from = (size_t)__builtin_ctzl(rest);
                length = WM_MIN(length, shortest[before][from] + d[from * n + last]);
            }
            shortest[set][last] = length;
            best = set == all ? WM_MIN(best, length + d[last * n + m]) : best;
        }
    }
    return best;
}

/* With almost no effort the first tour is poor, which leaves the search real work. */
static const wm_record *run(const device *on, const double *d, size_t n)
{
    return solve(on, "tsp", FIELDS({"distances", matrix(d, n, n)}, {"effort", wm_real(1e-9)}));
}

static void assert_tour(const device *on, const wm_record *got, const double *d, size_t n, double optimum)
{
    const int32_t *tour = output(got, "tour")->array.data;
    uint64_t seen = 0;
    double length = 0;
    for (size_t i = 0; i < n; i++) {
        seen |= (uint64_t)1 << tour[i];
        length += n > 1 ? d[(size_t)tour[i] * n + (size_t)tour[(i + 1) % n]] : 0;
    }
    cr_assert(seen == ((uint64_t)1 << n) - 1 && tour[0] == 0, "%s: not a tour from city 0", on->name);
    cr_assert_eq(output(got, "length")->real, length, "%s", on->name);
    cr_assert_leq(fabs(length - optimum), optimum == floor(optimum) ? 0 : 1e-9 * optimum,
                  "%s, %zu cities: %.17g, not %.17g", on->name, n, length, optimum);
    cr_assert(output(got, "optimal")->boolean && output(got, "lower_bound")->real == length);
}

Test(tsp, small_instances_agree_with_trying_every_order)
{
    for (size_t n = 1; n <= 9; n++) {
        for (family kind = 0; kind < FAMILIES; kind++) {
            const double *d = instance(kind, n, n + kind);
            const double optimum = by_every_order(d, n, 0, (1U << n) - 2);
            FOR_EACH_DEVICE (on)
                assert_tour(on, run(on, d, n), d, n, optimum);
        }
    }
}

Test(tsp, larger_tables_agree_with_the_plain_recurrence)
{
    for (size_t n = 12; n <= 16; n += 4) {
        const double *d = instance(ONE_WAY, n, n);
        const double optimum = by_subsets(d, n);
        FOR_EACH_DEVICE (on)
            assert_tour(on, run(on, d, n), d, n, optimum);
    }
}

Test(tsp, the_search_agrees_with_the_plain_recurrence)
{
    for (uint64_t seed = 0; seed < 12; seed++) {
        for (family kind = 0; kind < FAMILIES; kind++) {
            const size_t n = 17 + (seed % 4 == 3);
            const double *d = instance(kind, n, seed);
            const double optimum = by_subsets(d, n);
            FOR_EACH_DEVICE (on)
                assert_tour(on, run(on, d, n), d, n, optimum);
        }
    }
}

/* Only a search past its root reaches the rounds, and with them the kernels. */
Test(tsp, searches_that_branch_give_one_length_everywhere_and_one_tree_on_any_cpu)
{
    for (family kind = RANDOM; kind <= ONE_WAY; kind++) {
        int branched = 0;
        for (uint64_t seed = 0; branched < 3; seed++) {
            cr_assert_lt(seed, 100, "no instance needed branching");
            const double *d = instance(kind, 30, seed);
            const wm_record *expected = run(cpu(), d, 30);
            if (output(expected, "nodes")->integer < 6)
                continue;
            branched++;
            FOR_EACH_DEVICE (on) {
                const wm_record *got = run(on, d, 30);
                assert_tour(on, got, d, 30, output(expected, "length")->real);
                cr_assert_gt(output(got, "nodes")->integer, 1);
                if (on->stream)
                    continue;
                cr_assert_eq(output(got, "nodes")->integer, output(expected, "nodes")->integer, "%s", on->name);
                cr_assert_arr_eq(output(got, "tour")->array.data, output(expected, "tour")->array.data,
                                 30 * sizeof(int32_t));
            }
        }
    }
}

Test(tsp, cities_on_a_circle_are_visited_round_it)
{
    double points[30][2];
    for (int i = 0; i < 30; i++) {
        points[i][0] = cos(2 * M_PI * (i * 7 % 30) / 30);
        points[i][1] = sin(2 * M_PI * (i * 7 % 30) / 30);
    }
    FOR_EACH_DEVICE (on) {
        const wm_record *got =
            solve(on, "tsp", FIELDS({"coordinates", matrix(*points, 30, 2)}, {"start", wm_integer(4)}));
        const int32_t *tour = output(got, "tour")->array.data;
        cr_assert_float_eq(output(got, "length")->real, 60 * sin(M_PI / 30), 1e-12);
        cr_assert(tour[0] == 4 && tour[1] < tour[29]);
    }
}

Test(tsp, each_metric_measures_as_defined)
{
    static const struct {
        const char *metric;
        size_t columns;
        double to[3], distance;
    } cases[] = {
        {"euclidean", 3, {1, 2, 2}, 3},
        {"manhattan", 2, {1.25, -2}, 3.25},
        {"chebyshev", 3, {1, 2, -7.5}, 7.5},
        {"haversine", 2, {0, 90}, 6371.0088 * M_PI / 2},
        {"haversine", 2, {0, -180}, 6371.0088 * M_PI},
        {"euc_2d", 2, {1.5, 2}, 3},
        {"euc_3d", 3, {1, 1, 1}, 2},
        {"man_2d", 2, {1.2, 1.2}, 2},
        {"man_3d", 3, {1.2, 1.2, 1.2}, 4},
        {"max_2d", 2, {1.4, 0}, 1},
        {"max_3d", 3, {1.4, 0, 2.6}, 3},
        {"ceil_2d", 2, {1, 1}, 2},
        {"att", 2, {30, 40}, 16},
        {"geo", 2, {0, 10.30}, 1169}, /* 10.5 degrees of the equator are 1168.9 km */
    };
    for (size_t c = 0; c < WM_COUNT(cases); c++) {
        double *points = zeros(6);
        memcpy(points + cases[c].columns, cases[c].to, cases[c].columns * sizeof *points);
        const wm_record *got =
            solve(cpu(), "tsp",
                  FIELDS({"coordinates", matrix(points, 2, cases[c].columns)}, {"metric", wm_text(cases[c].metric)}));
        cr_assert_float_eq(output(got, "length")->real, 2 * cases[c].distance, 1e-9, "%s", cases[c].metric);
    }
}

Test(tsp, bad_input_names_its_field)
{
    const wm_value square = matrix(zeros(9), 3, 3), points = matrix(zeros(6), 3, 2);
    assert_fails(cpu(), "tsp", FIELDS({"distances", points}), WM_INVALID_INPUT, "distances", "square, not 3 by 2");
    assert_fails(cpu(), "tsp", FIELDS({"distances", matrix((double[]){0, -1, 1, 0}, 2, 2)}), WM_INVALID_INPUT,
                 "distances", "row 1, column 2");
    assert_fails(cpu(), "tsp", FIELDS({"distances", matrix((double[]){0, NAN, 1, 0}, 2, 2)}), WM_INVALID_INPUT,
                 "distances", "not supported yet");
    assert_fails(cpu(), "tsp", FIELDS({"distances", square}, {"coordinates", points}), WM_INVALID_INPUT, "coordinates",
                 "one or the other");
    assert_fails(cpu(), "tsp", FIELDS({"distances", square}, {"start", wm_integer(3)}), WM_INVALID_INPUT, "start",
                 "0 to 2");
    assert_fails(cpu(), "tsp", FIELDS({"coordinates", points}, {"metric", wm_text("euc_3d")}), WM_INVALID_INPUT,
                 "coordinates", "3 columns");
    assert_fails(cpu(), "tsp", FIELDS({"coordinates", matrix(zeros(62), 31, 2)}), WM_EXCEEDS_LIMIT, "coordinates",
                 "31 cities");
}
