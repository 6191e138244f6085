#include "compute/routing/metric.h"
#include "tests/support/routes.h"

#include <string.h>

TestSuite(tsp, .timeout = 600);

static instance instance_of_points(const double *points, size_t n, size_t columns, int metric)
{
    double *d = zeros(n * n);
    for (size_t i = 0; i < n * n; i++) {
        const double *a = points + i / n * columns, *b = points + i % n * columns;
        d[i] = i / n == i % n
                   ? 0
                   : wm_metric_distance(wm_metric_at(metric), (wm_point){a[0], a[1], columns == 3 ? a[2] : 0},
                                        (wm_point){b[0], b[1], columns == 3 ? b[2] : 0});
    }
    return (instance){n, d, true, ANY, ANY, "points"};
}

/* The k-d tree, the merging of repeated points, and on the globe the approximate costs, against the bare matrix. Small
 * whole coordinates repeat, and make rounding break the triangle inequality. */
Test(tsp, coordinates_give_what_their_matrix_gives)
{
    for (int metric = 0; wm_metric_names[metric]; metric++) {
        for (uint64_t seed = 0; seed < 12; seed++) {
            const size_t n = 40, columns = wm_metric_at(metric).columns ? wm_metric_at(metric).columns : 2 + seed % 2;
            double *points = noise(n * columns, seed);
            for (size_t i = 0; i < n * columns; i++)
                points[i] = seed % 3 ? 178 * points[i] - 89 : floor(points[i] * 6) * 0.7;
            instance in = instance_of_points(points, n, columns, metric);
            in.closed = seed < 6;
            in.start = seed >= 8 ? 3 : ANY;
            in.end = seed >= 10 ? 7 : ANY;
            wm_record expected;
            try_route(cpu(), &in, "exact", 1, &expected);
            for (const char *const *method = WM_CHOICES("exact", "heuristic"); *method; method++) {
                const wm_record *got =
                    solve(cpu(), "tsp",
                          FIELDS({"coordinates", matrix(points, n, columns)}, {"method", wm_text(*method)},
                                 {"metric", wm_text(wm_metric_names[metric])}, {"closed", wm_boolean(in.closed)},
                                 {"start", in.start == ANY ? (wm_value){0} : wm_integer(in.start)},
                                 {"end", in.end == ANY ? (wm_value){0} : wm_integer(in.end)}));
                assert_route(cpu(), &in, got, output(&expected, "length")->real);
                cr_assert(output(got, "optimal")->boolean || **method == 'h');
            }
        }
    }
}

static double *lattice(size_t rows, size_t columns)
{
    double *points = zeros(2 * rows * columns);
    for (size_t i = 0; i < rows * columns; i++) {
        const size_t cell = i * 7919 % (rows * columns), row = cell / columns;
        points[2 * i] = (double)row;
        points[2 * i + 1] = (double)(cell % columns);
    }
    return points;
}

/* A lattice with an even count of points has a tour of unit steps. */
Test(tsp, the_heuristic_comes_near_a_known_optimum_alike_on_any_cpu)
{
    const wm_record *expected = NULL;
    FOR_EACH_DEVICE (on) {
        const size_t rows = on->stream ? 10 : 40, n = rows * 13;
        const wm_record *got = solve(on, "tsp",
                                     FIELDS({"coordinates", matrix(lattice(rows, 13), n, 2)},
                                            {"method", wm_text("heuristic")}, {"effort", wm_real(0.1)}));
        cr_assert_leq(output(got, "length")->real, 1.01 * (double)n, "%s", on->name);
        cr_assert_float_eq(output(got, "lower_bound")->real, (double)n, 1e-6, "%s", on->name);
        expected = expected ? expected : got;
        cr_assert(on->stream || !memcmp(output(got, "tour")->array.data, output(expected, "tour")->array.data, 4 * n));
    }
}

/* The bound is under 1% short of the optimum on such points, so a small gap shows that both are good. A descent alone
 * may leave a few kicks nothing to find, so there are two instances. */
Test(tsp, kicks_shorten_a_tour_on_every_device)
{
    FOR_EACH_DEVICE (on) {
        double saved = 0;
        for (uint64_t seed = 5; seed <= 6; seed++) {
            const double *points = noise(280, seed);
            const instance in = instance_of_points(points, 140, 2, WM_METRIC_EUCLIDEAN);
            double lengths[2];
            for (int kicked = 0; kicked < 2; kicked++) {
                const wm_record *got =
                    solve(on, "tsp",
                          FIELDS({"coordinates", matrix(points, in.n, 2)}, {"method", wm_text("heuristic")},
                                 {"effort", wm_real(kicked ? 0.25 : 1e-9)}));
                assert_route(on, &in, got, NAN);
                cr_assert_lt(output(got, "gap")->real, 0.025, "%s", on->name);
                lengths[kicked] = output(got, "length")->real;
            }
            cr_assert_leq(lengths[1], lengths[0], "%s", on->name);
            saved += lengths[0] - lengths[1];
        }
        cr_assert_gt(saved, 0, "%s", on->name);
    }
}

/* Enough edges for the GPU's ascent to take a whole grid. The ascent is the same on every device, to the bit. */
Test(tsp, a_large_ascent_gives_one_bound_everywhere)
{
    const size_t n = 1600;
    double *points = zeros(2 * n), expected = 0;
    const double *chance = noise(n, 1);
    for (size_t i = 0; i < n; i++) {
        points[2 * i] = (1 + 0.004 * chance[i]) * cos(2 * M_PI * (double)i / (double)n);
        points[2 * i + 1] = (1 + 0.004 * chance[i]) * sin(2 * M_PI * (double)i / (double)n);
    }
    FOR_EACH_DEVICE (on) {
        const wm_record *got = solve(
            on, "tsp",
            FIELDS({"coordinates", matrix(points, n, 2)}, {"method", wm_text("heuristic")}, {"effort", wm_real(1e-9)}));
        expected = expected > 0 ? expected : output(got, "lower_bound")->real;
        cr_assert(output(got, "lower_bound")->real == expected && output(got, "gap")->real < 0.01, "%s", on->name);
    }
}

Test(tsp, tight_clusters_get_a_close_tour_and_a_close_bound)
{
    const size_t n = 600;
    double *points = noise(2 * n, 1);
    const double *centres = noise(40, 2);
    for (size_t i = 0; i < 2 * n; i++)
        points[i] = points[i] / 300 + centres[i % 40];
    const instance in = instance_of_points(points, n, 2, WM_METRIC_EUCLIDEAN);
    const wm_record *got =
        solve(cpu(), "tsp", FIELDS({"coordinates", matrix(points, n, 2)}, {"method", wm_text("heuristic")}));
    wm_record by_matrix;
    try_route(cpu(), &in, "heuristic", 1, &by_matrix);
    assert_route(cpu(), &in, got, output(&by_matrix, "length")->real);
    assert_route(cpu(), &in, &by_matrix, output(got, "length")->real);
    cr_assert_lt(fmax(output(got, "gap")->real, output(&by_matrix, "gap")->real), 0.02);
}

static double draw_below(uint64_t *state, uint64_t limit)
{
    *state = *state * 48271 % 2147483647;
    return (double)(*state % limit);
}

/* 80 rows of 2 to 25 evenly spaced holes, as on a circuit board. */
static wm_value drilled_board(uint64_t seed)
{
    double *points = zeros((size_t)2 * 80 * 25);
    size_t count = 0;
    for (int row = 0; row < 80; row++) {
        const double x = draw_below(&seed, 6000), y = 60 * draw_below(&seed, 100);
        const int holes = 2 + (int)draw_below(&seed, 24);
        for (int hole = 0; hole < holes; hole++, count++) {
            points[2 * count] = x + 16 * hole;
            points[2 * count + 1] = y;
        }
    }
    return matrix(points, count, 2);
}

/* A hole's nearest neighbours all lie in its own row, so they do not show in what order to take the rows. The lengths
 * are those of LKH's tours (elkai 2.0.1, with POPMUSIC candidates). One descent and kicks alone average 0.2% more. */
Test(tsp, drilled_rows_are_taken_in_a_good_order)
{
    static const double by_lkh[] = {49966, 54336, 52598, 54116, 49819};
    enum { SEEDS = 2 };
    double excess = 0;
    for (size_t board = 0; board < WM_COUNT(by_lkh); board++) {
        for (int seed = 1; seed <= SEEDS; seed++) {
            const wm_record *got =
                solve(cpu(), "tsp",
                      FIELDS({"coordinates", drilled_board(board + 1)}, {"metric", wm_text("euc_2d")},
                             {"method", wm_text("heuristic")}, {"seed", wm_integer(seed)}));
            cr_assert_leq(output(got, "lower_bound")->real, by_lkh[board]);
            excess += (output(got, "length")->real / by_lkh[board] - 1) / SEEDS;
        }
    }
    const int boards = WM_COUNT(by_lkh);
    cr_assert_lt(excess, 0.0015 * boards);
}

Test(tsp, a_clustered_tour_is_the_same_on_any_cpu)
{
    const wm_value board = drilled_board(1);
    const wm_record *expected = NULL;
    FOR_EACH_DEVICE (on) {
        if (on->stream)
            continue;
        const wm_record *got = solve(
            on, "tsp", FIELDS({"coordinates", board}, {"method", wm_text("heuristic")}, {"effort", wm_real(0.5)}));
        expected = expected ? expected : got;
        cr_assert(
            !memcmp(output(got, "tour")->array.data, output(expected, "tour")->array.data, 4 * board.array.shape[0]),
            "%s", on->name);
    }
}

/* Rounding makes two diagonal steps shorter than the way past both, so a bound on the merged places alone is worth
 * nothing here. No route can enter each place for less than 1. */
Test(tsp, many_repeated_points_with_rounded_distances_keep_a_close_bound)
{
    const size_t places = 30 * 30, n = 3 * places;
    const double *once = lattice(30, 30);
    double *points = zeros(2 * n);
    for (size_t i = 0; i < 2 * n; i++)
        points[i] = once[i % (2 * places)];
    const wm_record *got =
        solve(cpu(), "tsp",
              FIELDS({"coordinates", matrix(points, n, 2)}, {"metric", wm_text("euc_2d")}, {"effort", wm_real(0.1)}));
    cr_assert_leq(output(got, "length")->real, 1.01 * (double)places);
    cr_assert(output(got, "lower_bound")->real >= 0.99 * (double)places &&
              output(got, "lower_bound")->real <= (double)places);
}

/* A crane's empty runs between jobs. So many ways tie that a vertex's few candidates are an arbitrary choice. */
Test(tsp, an_asymmetric_matrix_of_ties_comes_near_its_assignment_bound)
{
    const size_t n = 300;
    const double *x = noise(n, 1), *y = noise(n, 2);
    double *d = zeros(n * n);
    for (size_t i = 0; i < n * n; i++)
        d[i] = floor(40 * fabs(x[i / n] - y[i % n]));
    const wm_record *got =
        solve(cpu(), "tsp", FIELDS({"distances", matrix(d, n, n)}, {"method", wm_text("heuristic")}));
    cr_assert_lt(output(got, "gap")->real, 0.02);
}

Test(tsp, a_time_limit_leaves_a_route_and_says_so)
{
    const double *points = noise(1000, 3);
    const instance in = instance_of_points(points, 500, 2, WM_METRIC_EUCLIDEAN);
    for (const char *const *method = WM_CHOICES("auto", "exact", "heuristic"); *method; method++) {
        for (int hasty = 0; hasty < 2; hasty++) {
            const wm_record *got = solve(cpu(), "tsp",
                                         FIELDS({"coordinates", matrix(points, in.n, 2)}, {"method", wm_text(*method)},
                                                {"time_limit", wm_real(hasty ? 1e-9 : 0.5)}));
            assert_route(cpu(), &in, got, NAN);
            cr_assert(output(got, "timed_out")->boolean && output(got, "gap")->real < 0.4, "%s", *method);
        }
    }
}

Test(tsp, having_no_route_is_explained)
{
    double petersen[100], *dead_end = copy_of(tour_of(RANDOM, 20, 1).d, 400);
    const int pairs[10] = {3, 5, 9, 17, 6, 10, 18, 12, 20, 24};
    for (int i = 0; i < 100; i++)
        petersen[i] = pairs[i / 10] & pairs[i % 10] ? NAN : 1;
    for (int to = 0; to < 20; to++)
        dead_end[7 * 20 + to] = 1e15;
    assert_fails(cpu(), "tsp", FIELDS({"distances", matrix(petersen, 10, 10)}), WM_NO_TOUR, "distances",
                 "it is proven");
    assert_fails(cpu(), "tsp", FIELDS({"distances", matrix(petersen, 10, 10)}, {"method", wm_text("heuristic")}),
                 WM_NO_TOUR, "distances", "not proven");
    const wm_value distances = matrix(dead_end, 20, 20);
    assert_fails(cpu(), "tsp", FIELDS({"distances", distances}), WM_NO_TOUR, "distances", "city 7 has no way out");
    assert_fails(cpu(), "tsp", FIELDS({"distances", distances}, {"end", wm_integer(2)}), WM_NO_TOUR, "distances",
                 "city 7 has no way out");
    const wm_record *path = solve(cpu(), "tsp", FIELDS({"distances", distances}, {"closed", wm_boolean(false)}));
    cr_assert_eq(((const int32_t *)output(path, "tour")->array.data)[19], 7);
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
    assert_fails(cpu(), "tsp", FIELDS({"distances", square}, {"end", wm_integer(1)}, {"closed", wm_boolean(true)}),
                 WM_INVALID_INPUT, "end", "closed is true");
    assert_fails(cpu(), "tsp", FIELDS({"distances", square}, {"coordinates", matrix(zeros(4), 2, 2)}), WM_INVALID_INPUT,
                 "coordinates", "distances has 3");
    assert_fails(cpu(), "tsp", FIELDS({"distances", square}, {"start", wm_integer(3)}), WM_INVALID_INPUT, "start",
                 "0 to 2");
    assert_fails(cpu(), "tsp", FIELDS({"coordinates", points}, {"metric", wm_text("euc_3d")}), WM_INVALID_INPUT,
                 "coordinates", "3 columns");
    assert_fails(cpu(), "tsp", FIELDS({"coordinates", matrix(zeros(200002), 100001, 2)}), WM_EXCEEDS_LIMIT,
                 "coordinates", "100001 cities");
    assert_fails(cpu(), "tsp", FIELDS({"coordinates", matrix(zeros(4002), 2001, 2)}, {"method", wm_text("exact")}),
                 WM_EXCEEDS_LIMIT, "method", "at most 2000");
}
