#include "tests/support/routes.h"

#include <math.h>
#include <stdio.h>

static double distance_in(family kind, const double *x, const double *y, const double *chance, size_t n, size_t i,
                          size_t j)
{
    const double plane = hypot(x[i] - x[j], y[i] - y[j]), own = chance[i * n + j];
    const size_t places = n * 2 / 3 + 1, a = i % places, b = j % places;
    switch (kind) {
    case PLANE:
        return plane * (1 + 0.1 * own * (x[0] < 0.5));
    case LINE:
        return x[0] < 0.5 ? fabs(x[i] - x[j]) : fabs(floor(x[i] * 100) - floor(x[j] * 100));
    case CLUSTERS:
        return floor(plane * 50 + own * 5 + 1e6 * hypot(x[i % 4] - x[j % 4], y[i % 4] - y[j % 4]));
    case REPEATS:
        return floor(30 * hypot(x[a] - x[b], y[a] - y[b]));
    case JUNCTIONS:
        return a == b ? 0 : floor(1000 * pow(chance[a * n + b], 2));
    case TIES:
        return floor(own * 3);
    case CENTS:
        return floor(100 + own * 8) / 100;
    case PENALTIES:
        return own > 0.4 ? (x[0] < 0.5 ? 1e11 : 9e14) : y[0] < 0.5 ? floor(own * 1000) : own / 100;
    case TINY:
        return own * (x[0] < 0.5 ? 1e-200 : 1e-305);
    case NEARLY_EQUAL:
        return x[0] < 0.5 ? 3e10 + floor(own * 20) : 1 + own * 1e-7;
    case TOLLS:
        return floor(own * 30) + floor(x[i] * 1e6) + floor(x[j] * 1e6);
    case ROADS:
        return own * (double)n < 4.5 ? floor(own * 1e4) : INFINITY;
    default:
        return floor(own * 1000);
    }
}

instance tour_of(family kind, size_t n, uint64_t seed)
{
    const uint64_t own = seed * FAMILIES + kind;
    const double *x = noise(n, 3 * own), *y = noise(n, 3 * own + 1);
    double *chance = noise(n * n, 3 * own + 2), *d = zeros(n * n);
    for (size_t i = 0; i < n * n && seed % 2 == 0; i++)
        chance[i] = chance[WM_MIN(i / n, i % n) * n + WM_MAX(i / n, i % n)];
    for (size_t i = 0; i < n * n; i++)
        d[i] = i / n == i % n ? 0 : distance_in(kind, x, y, chance, n, i / n, i % n);
    instance in = {n, d, true, ANY, ANY};
    snprintf(in.name, sizeof in.name, "family %d, %zu cities, seed %d", kind, n, (int)seed);
    return in;
}

instance route_of(family kind, size_t n, uint64_t seed)
{
    instance in = tour_of(kind, n, seed);
    const uint64_t shape = n > 1 ? seed / 2 % 7 : 0;
    in.closed = shape < 3;
    in.start = shape == 4 || shape == 6 ? (int)(seed % n) : ANY;
    in.end = shape >= 5 ? (int)((seed + 1 + seed / 3 % (n - 1)) % n) : ANY;
    return in;
}

static bool may_start(const instance *in, size_t city)
{
    return in->closed ? city == 0 : in->start == ANY || (size_t)in->start == city;
}

static double way_home(const instance *in, size_t last)
{
    return in->closed ? in->d[last * in->n] : in->end == ANY || (size_t)in->end == last ? 0 : INFINITY;
}

// NOLINTNEXTLINE(misc-no-recursion)
static double best_rest(const instance *in, size_t at, unsigned unvisited)
{
    double best = unvisited ? INFINITY : way_home(in, at);
    for (size_t next = 0; next < in->n; next++)
        if (unvisited >> next & 1)
            best = fmin(best, in->d[at * in->n + next] + best_rest(in, next, unvisited ^ 1U << next));
    return best;
}

double by_every_order(const instance *in)
{
    double best = INFINITY;
    for (size_t first = 0; first < in->n; first++)
        if (may_start(in, first))
            best = fmin(best, best_rest(in, first, ((1U << in->n) - 1) ^ 1U << first));
    return best;
}

/* shortest[set][last] is the shortest path through `set` that ends at `last`. */
__attribute__((no_sanitize("address", "undefined"))) double by_subsets(const instance *in)
{
    static double shortest[1 << 18][18];
    const size_t n = in->n, all = ((size_t)1 << n) - 1;
    double best = INFINITY;
    for (size_t set = 1; set <= all; set += in->closed ? 2 : 1) {
        for (size_t lasts = set; lasts; lasts &= lasts - 1) {
            const size_t last = (size_t)__builtin_ctzl(lasts), before = set ^ (size_t)1 << last;
            double length = !before && may_start(in, last) ? 0 : INFINITY;
            for (size_t rest = in->closed && last == 0 ? 0 : before; rest; rest &= rest - 1) {
                const size_t from = (size_t)__builtin_ctzl(rest);
                length = WM_MIN(length, shortest[before][from] + in->d[from * n + last]);
            }
            shortest[set][last] = length;
            best = set == all ? WM_MIN(best, length + way_home(in, last)) : best;
        }
    }
    return best;
}

double length_of(const instance *in, const int32_t *order)
{
    double length = 0, *seen = zeros(in->n);
    bool each_once = true;
    for (size_t i = 0; i < in->n && each_once; i++) {
        each_once = order[i] >= 0 && (size_t)order[i] < in->n && seen[order[i]]++ == 0;
        length += each_once && i > 0 ? in->d[(size_t)order[i - 1] * in->n + (size_t)order[i]] : 0;
    }
    const int first = order[0], last = order[in->n - 1];
    cr_assert(each_once && (in->start == ANY || first == in->start) && (in->end == ANY || last == in->end),
              "%s: not a route", in->name);
    return length + (in->closed ? in->d[(size_t)last * in->n + (size_t)first] : 0);
}

double allowance(const instance *in, double optimum)
{
    bool whole = optimum < 1e12;
    for (size_t i = 0; i < in->n * in->n; i++)
        whole &= in->d[i] == floor(in->d[i]);
    return whole ? 0 : 1e-9 * optimum;
}

void assert_route(const device *on, const instance *in, const wm_record *got, double optimum)
{
    const int32_t *tour = output(got, "tour")->array.data;
    const double length = length_of(in, tour), bound = output(got, "lower_bound")->real;
    cr_assert(output(got, "length")->real == length && (!in->closed || tour[0] == 0), "%s, %s", on->name, in->name);
    cr_assert(0 <= bound && bound <= length && output(got, "optimal")->boolean == (bound == length) &&
                  output(got, "gap")->real == (length > 0 ? (length - bound) / length : 0),
              "%s, %s: a bound of %.17g for %.17g", on->name, in->name, bound, length);
    cr_assert(!(bound > optimum + allowance(in, optimum)), "%s, %s: a bound of %.17g, above the optimum, %.17g",
              on->name, in->name, bound, optimum);
}

wm_status try_route(const device *on, const instance *in, const char *method, double effort, wm_record *got)
{
    const wm_value absent = {0};
    wm_error err;
    const wm_status status =
        try_solve(on, "tsp",
                  FIELDS({"distances", matrix(in->d, in->n, in->n)}, {"closed", wm_boolean(in->closed)},
                         {"start", in->start == ANY ? absent : wm_integer(in->start)},
                         {"end", in->end == ANY ? absent : wm_integer(in->end)}, {"method", wm_text(method)},
                         {"effort", wm_real(effort)}),
                  got, &err);
    cr_assert(status == WM_OK || status == WM_NO_TOUR, "%s, %s: %s", on->name, in->name, err.detail);
    return status;
}
