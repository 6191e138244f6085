/* The shortest closed tour through every city, with a proof: the fields, their checks, and the choice of method. */
#include "compute/core/problem.h"
#include "compute/problems/tsp/cities.h"
#include "compute/problems/tsp/metric.h"
#include "compute/problems/tsp/route_picture.h"
#include "compute/problems/tsp/sheet.h"

#include <math.h>
#include <string.h>

static const double FORBIDDEN_FROM = 1e15;

enum { KICKS_PER_EFFORT = 30, MOST_KICKS = 3000 };

typedef struct {
    wm_value distances, coordinates, metric, start, end, closed, method, effort, time_limit, seed, labels;
} input;

typedef struct {
    wm_value tour, length, lower_bound, gap, optimal, nodes, timed_out, metric, names, places;
} output;

static const wm_field inputs[] = {
    {WM_FIELD(input, distances, WM_ARRAY), .flags = WM_MAIN | WM_MISSING | WM_TSPLIB | WM_SHEET, .ranks = WM_RANK(2),
     .help = "n by n, at least 0, with rows as origins; the diagonal is ignored; required unless coordinates "
             "is given"},
    {WM_FIELD(input, coordinates, WM_ARRAY), .flags = WM_TSPLIB | WM_SHEET, .ranks = WM_RANK(2), WM_RANGE(-1e12, 1e12),
     .help = "n by 2 or n by 3, in place of distances"},
    {WM_FIELD(input, metric, WM_TEXT), .choices = wm_metric_names,
     .help = "the distance between coordinates; by default a TSPLIB file's own, else euclidean"},
    {WM_FIELD(input, start, WM_INTEGER), WM_AT_LEAST(0),
     .help = "the city that the tour is listed from, counting from 0"},
    {WM_FIELD(input, end, WM_INTEGER), .flags = WM_PLANNED, .help = "open paths"},
    {WM_FIELD(input, closed, WM_BOOLEAN), WM_PRESET(true),
     .help = "whether the route returns to its first city; only true is supported yet"},
    {WM_FIELD(input, method, WM_TEXT), WM_PRESET(0), .choices = WM_CHOICES("auto", "exact"),
     .planned_choices = WM_CHOICES("heuristic"), .help = "both search until they have a proof"},
    {WM_FIELD(input, effort, WM_REAL), WM_PRESET(1), WM_ABOVE(0), WM_AT_MOST(1e6),
     .help = "multiplies the work spent on the first tour; it cannot change the length"},
    {WM_FIELD(input, time_limit, WM_REAL), .flags = WM_PLANNED, .help = "the job option timeout limits a run"},
    {WM_FIELD(input, seed, WM_INTEGER), WM_PRESET(0), WM_AT_LEAST(0), .help = "for the first tour's random changes"},
    {WM_FIELD(input, labels, WM_TEXTS), .flags = WM_HIDDEN},
    {0},
};

static const wm_field outputs[] = {
    {WM_FIELD(output, tour, WM_ARRAY), .flags = WM_MAIN, .ranks = WM_RANK(1), .dtype = WM_INT32,
     .help = "each city once, in order, counting from 0"},
    {WM_FIELD(output, length, WM_REAL), .help = "the tour's length, the way home included"},
    {WM_FIELD(output, lower_bound, WM_REAL), .help = "no tour is shorter"},
    {WM_FIELD(output, gap, WM_REAL), .help = "length less lower_bound, over length"},
    {WM_FIELD(output, optimal, WM_BOOLEAN), .help = "whether the tour is proven shortest"},
    {WM_FIELD(output, nodes, WM_INTEGER), .help = "search nodes or table states visited"},
    {WM_FIELD(output, timed_out, WM_BOOLEAN), .help = "whether a time limit ended the search before a proof"},
    {WM_FIELD(output, metric, WM_TEXT), .help = "how the input was read: a metric's name, or matrix"},
    {WM_FIELD(output, names, WM_TEXTS), .help = "the cities' labels in the tour's order, if a CSV file had them"},
    {WM_FIELD(output, places, WM_ARRAY), .flags = WM_HIDDEN},
    {0},
};

static wm_status check_count(const char *field, size_t count, wm_error *err)
{
    if (count == 0)
        return wm_fail(err, WM_INVALID_INPUT, field, "must have at least one city");
    if (count > WM_MOST_CITIES)
        return wm_fail(err, WM_EXCEEDS_LIMIT, field, "has %zu cities; more than %d are not supported yet", count,
                       WM_MOST_CITIES);
    return WM_OK;
}

static wm_status check_distances(const input *in, wm_error *err)
{
    const wm_array *d = &in->distances.array;
    const size_t n = d->shape[0];
    if (in->metric.given)
        return wm_fail(err, WM_INVALID_INPUT, "metric", "applies only to coordinates, and distances were given");
    if (d->shape[1] != n)
        return wm_fail(err, WM_INVALID_INPUT, "distances", "must be square, not %s", wm_array_shape_phrase(d).text);
    WM_TRY(check_count("distances", n, err));
    for (size_t i = 0; i < n * n; i++) {
        const double distance = i / n == i % n ? 0 : wm_array_get(d, i);
        if (distance < 0)
            return wm_fail(err, WM_INVALID_INPUT, "distances", "%s is %g; a distance must be at least 0",
                           wm_array_place_phrase(d, i).text, distance);
        if (!(distance < FORBIDDEN_FROM))
            return wm_fail(err, WM_INVALID_INPUT, "distances",
                           "%s is missing, or 1e15 or more; forbidden edges are not supported yet",
                           wm_array_place_phrase(d, i).text);
    }
    return WM_OK;
}

static size_t count_cities(const input *in)
{
    return (in->distances.given ? &in->distances : &in->coordinates)->array.shape[0];
}

static wm_status check(void *values, wm_cost *cost, wm_error *err)
{
    input *in = values;
    if (in->distances.given && in->coordinates.given)
        return wm_fail(err, WM_INVALID_INPUT, "coordinates", "takes the place of distances; give one or the other");
    if (in->distances.given) {
        WM_TRY(check_distances(in, err));
    } else if (in->coordinates.given) {
        if (!in->metric.given)
            in->metric = wm_text(wm_metric_names[WM_METRIC_EUCLIDEAN]);
        WM_TRY(check_count("coordinates", count_cities(in), err));
        WM_TRY(wm_metric_check(in->metric.choice, &in->coordinates.array, err));
    } else {
        return wm_fail(err, WM_INVALID_INPUT, "distances", "is required unless coordinates is given");
    }

    const int n = (int)count_cities(in);
    if (in->start.integer >= n)
        return wm_fail(err, WM_INVALID_INPUT, "start", "must be a city from 0 to %d, not %lld", n - 1,
                       (long long)in->start.integer);
    if (!in->closed.boolean)
        return wm_fail(err, WM_INVALID_INPUT, "closed", "open paths are not supported yet");

    const bool by_table = n <= WM_MOST_TABLE_CITIES;
    cost->io_bytes = sizeof(wm_cities);
    cost->work_bytes = by_table ? wm_tour_table_bytes(n) : wm_tour_search_bytes();
    cost->cpu_s = by_table ? ldexp(50e-9, n - 1) : 5e-3;
    cost->cpu_preferred = by_table;
    return WM_OK;
}

static void measure_cities(const input *in, wm_cities *cities)
{
    const size_t n = count_cities(in);
    cities->count = (int)n;
    cities->symmetric = true;
    for (size_t from = 0; from < n; from++) {
        cities->distance[from][from] = 0;
        for (size_t to = 0; to < from; to++) {
            double *there = &cities->distance[from][to], *back = &cities->distance[to][from];
            if (in->distances.given) {
                *there = wm_array_get(&in->distances.array, from * n + to);
                *back = wm_array_get(&in->distances.array, to * n + from);
            } else {
                *there = *back = wm_metric_distance(in->metric.choice, &in->coordinates.array, from, to);
            }
            cities->symmetric &= *there == *back;
        }
    }
}

/* The same cycle from `start`; and if either direction will do, towards the lower of its two neighbours. */
static wm_tour listed_from(const wm_cities *cities, const wm_tour *tour, int start)
{
    const int n = cities->count;
    int at = 0;
    while (tour->order[at] != start)
        at++;
    const bool backwards = cities->symmetric && tour->order[(at + n - 1) % n] < tour->order[(at + 1) % n];
    wm_tour listed = {{0}};
    for (int i = 0; i < n; i++)
        listed.order[i] = tour->order[(backwards ? at + n - i : at + i) % n];
    return listed;
}

static wm_status name_cities(wm_run *run, wm_texts labels, const int32_t *order, wm_value *names, wm_error *err)
{
    const char **items = wm_arena_alloc(&run->arena, labels.count, sizeof *items, err);
    for (size_t i = 0; items && i < labels.count; i++)
        items[i] = labels.items[order[i]];
    *names = (wm_value){.kind = WM_TEXTS, .texts = {items, labels.count}};
    return items ? WM_OK : WM_UNAVAILABLE;
}

static wm_status solve(wm_run *run, const void *values, void *results, wm_error *err)
{
    const input *in = values;
    output *out = results;
    wm_cities cities;
    measure_cities(in, &cities);

    wm_tour tour = {{0}};
    int64_t nodes = 0;
    if (cities.count <= WM_MOST_TABLE_CITIES) {
        WM_TRY(wm_tour_by_table(run, &cities, &tour, &nodes, err));
    } else {
        tour = wm_tour_guess(&cities, (int)fmin(in->effort.real * KICKS_PER_EFFORT, MOST_KICKS),
                             (uint64_t)in->seed.integer);
        WM_TRY(wm_tour_by_search(run, &cities, &tour, &nodes, err));
    }
    tour = listed_from(&cities, &tour, (int)in->start.integer);

    int32_t *order = wm_run_output(run, &out->tour, (wm_array){WM_INT32, 1, {(size_t)cities.count}, NULL}, err);
    if (!order)
        return WM_UNAVAILABLE;
    for (int i = 0; i < cities.count; i++)
        order[i] = tour.order[i];
    out->length = out->lower_bound = wm_real(wm_tour_length(&cities, &tour));
    out->gap = wm_real(0);
    out->optimal = wm_boolean(true);
    out->nodes = wm_integer(nodes);
    out->timed_out = wm_boolean(false);
    out->metric = wm_text(in->distances.given ? "matrix" : in->metric.text);
    out->places = in->coordinates;
    return in->labels.given ? name_cities(run, in->labels.texts, order, &out->names, err) : WM_OK;
}

static wm_status picture(const void *results, const char *name, wm_picture *p, wm_arena *arena, wm_error *err)
{
    const output *out = results;
    const bool on_globe = strcmp(out->metric.text, "haversine") == 0 || strcmp(out->metric.text, "geo") == 0;
    const wm_array *places = out->places.kind == WM_ARRAY ? &out->places.array : NULL;
    return wm_route_picture(&out->tour.array, places, on_globe, p, arena, err);
}

const wm_problem wm_tsp = {
    .name = "tsp",
    .summary = "The shortest tour through up to 30 cities, proven",
    .example = "{\"distances\": [[0,12.5,30,21],[14,0,9,17],[28,8,0,11],[20,25,13,0]]}",
    .inputs = inputs,
    .outputs = outputs,
    .adopt = wm_sheet_adopt,
    .check = check,
    .solve = solve,
    .picture = picture,
};
