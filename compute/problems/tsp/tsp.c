/* The shortest route through every city. This file has the fields, their checks, and the result.
 *
 * A map of the folder, in the order of a solve:
 *   adopt, tsplib          read the user's files
 *   route                  merges repeated cities (twins), and chooses between the next two
 *   subsets                dynamic programming, for up to 16 stops
 *   solver                 for more: runs the three folders below in turn, and can resume from a checkpoint
 *     bound/               the Held-Karp lower bound, and candidate edges; start at bound.c
 *     heuristic/           a short tour, by Lin-Kernighan; start at improve.c, and at trial.h for one move
 *     proof/               branch and bound; start at search.c, and at branch.h for one node
 *   stops, route_picture   the table and the picture of the result
 * They share cities (the instance as given), graph and cost_scale (the same as a symmetric tour with integer costs),
 * nearest (searches for near vertices) and progress.
 *
 * In each of the three folders, X_simd.c and X_cuda.cu run the same code on the CPU and the GPU. That code is in
 * headers, and is written for a team of threads: see compute/routing/team_cpu.h. */
#include "compute/problems/tsp/adopt.h"
#include "compute/problems/tsp/route.h"
#include "compute/problems/tsp/route_picture.h"
#include "compute/problems/tsp/stops.h"
#include "compute/problems/tsp/tsplib.h"
#include "compute/routing/matrix.h"
#include "compute/routing/places.h"
#include "compute/run/problem.h"

#include <string.h>

enum { MOST_POINTS = 100000, STOP_BYTES = 56 };

typedef struct {
    wm_value distances, coordinates, metric, start, end, closed, method, effort, time_limit, seed, labels, display;
} input;

typedef struct {
    wm_value tour, length, lower_bound, gap, optimal, nodes, timed_out, metric, names, stops, places, open;
} output;

static const wm_field inputs[] = {
    {WM_FIELD(input, distances, WM_ARRAY), .flags = WM_MAIN | WM_MISSING | WM_MATRIX | WM_ALIGNED, .ranks = WM_RANK(2),
     .columns = wm_place_or_pair_columns, WM_READERS(&wm_tsplib_reader),
     .help = "n by n, at least 0, with rows as origins; a missing cell, or 1e15 or more, forbids that way; the "
             "diagonal is ignored; required unless coordinates is given"},
    {WM_FIELD(input, coordinates, WM_ARRAY), .flags = WM_ALIGNED, .ranks = WM_RANK(2), WM_RANGE(-1e12, 1e12),
     .columns = wm_place_columns, WM_READERS(&wm_tsplib_reader),
     .help = "the places, n by 2 or n by 3; beside distances they give only the names and the map"},
    {WM_FIELD(input, metric, WM_TEXT), .choices = wm_metric_names,
     .help = "the distance between coordinates; by default a TSPLIB file's own, haversine for latitudes, and else "
             "euclidean"},
    {WM_FIELD(input, start, WM_INTEGER), .flags = WM_NAMED, WM_AT_LEAST(0),
     .help = "the first city, by name or counting from 0; by default any for a path, and 0 for a closed tour"},
    {WM_FIELD(input, end, WM_INTEGER), .flags = WM_NAMED, WM_AT_LEAST(0),
     .help = "the last city of a path, likewise; by default any"},
    {WM_FIELD(input, closed, WM_BOOLEAN),
     .help = "whether the route returns to its first city; by default it does, unless end is given and is not start"},
    {WM_FIELD(input, method, WM_TEXT), WM_PRESET(WM_AUTO), .choices = WM_CHOICES("auto", "exact", "heuristic"),
     .help = "heuristic improves a route and bounds it; exact then searches until it has a proof; auto is exact up to "
             "30 cities, and above that searches within a budget"},
    {WM_FIELD(input, effort, WM_REAL), WM_ABOVE(0), WM_AT_MOST(1e6),
     .help = "multiplies the budgets of work; by default 1, or unlimited with a time_limit unless the method is exact"},
    {WM_FIELD(input, time_limit, WM_REAL), WM_ABOVE(0), .unit = "s", .help = "stop then, with the best route so far"},
    {WM_FIELD(input, seed, WM_INTEGER), WM_PRESET(0), WM_AT_LEAST(0), .help = "for the heuristic's random changes"},
    {WM_FIELD(input, labels, WM_TEXTS), .flags = WM_HIDDEN},
    {WM_FIELD(input, display, WM_ARRAY), .flags = WM_HIDDEN, .ranks = WM_RANK(2)},
    {0},
};

static const wm_field outputs[] = {
    {WM_FIELD(output, tour, WM_ARRAY), .flags = WM_MAIN, .ranks = WM_RANK(1), .dtype = WM_INT32,
     .help = "each city once, in order, counting from 0"},
    {WM_FIELD(output, length, WM_REAL), .help = "the route's length, with the way home if it is closed"},
    {WM_FIELD(output, lower_bound, WM_REAL), .help = "no route is shorter"},
    {WM_FIELD(output, gap, WM_REAL), .help = "length less lower_bound, over length"},
    {WM_FIELD(output, optimal, WM_BOOLEAN), .help = "whether the route is proven shortest"},
    {WM_FIELD(output, nodes, WM_INTEGER), .help = "search nodes or table states visited"},
    {WM_FIELD(output, timed_out, WM_BOOLEAN), .help = "whether time_limit ended the search before a proof"},
    {WM_FIELD(output, metric, WM_TEXT), .help = "how the input was read: a metric's name, or matrix"},
    {WM_FIELD(output, names, WM_TEXTS), .help = "the cities' labels in the route's order, if the input had them"},
    {WM_FIELD(output, stops, WM_TABLE), .columns = wm_stop_columns,
     .help = "a row for each city in the route's order, and for a closed tour the first again"},
    {WM_FIELD(output, places, WM_ARRAY), .flags = WM_HIDDEN},
    {WM_FIELD(output, open, WM_BOOLEAN), .flags = WM_HIDDEN},
    {0},
};

static wm_status check_count(const char *field, size_t count, size_t most, wm_error *err)
{
    if (count == 0)
        return wm_fail(err, WM_INVALID_INPUT, field, "must have at least one city");
    if (count > most)
        return wm_fail(err, WM_EXCEEDS_LIMIT, field, "has %zu cities; the most is %zu", count, most);
    return WM_OK;
}

static wm_status check_distances(const input *in, wm_error *err)
{
    const wm_array *d = &in->distances.array;
    if (in->metric.given && !in->coordinates.given)
        return wm_fail(err, WM_INVALID_INPUT, "metric", "applies only to coordinates, and distances were given");
    WM_TRY(wm_matrix_check(d, "distances", "distance", err));
    return check_count("distances", d->shape[0], WM_TSP_MOST_ROWS, err);
}

static wm_status check_coordinates(input *in, wm_error *err)
{
    const size_t count = in->coordinates.array.shape[0];
    if (in->distances.given && count != in->distances.array.shape[0])
        return wm_fail(err, WM_INVALID_INPUT, "coordinates", "has %zu places, but distances has %zu", count,
                       in->distances.array.shape[0]);
    if (!in->metric.given)
        in->metric = wm_text(wm_metric_names[WM_METRIC_EUCLIDEAN]);
    WM_TRY(check_count("coordinates", count, MOST_POINTS, err));
    return wm_metric_check(in->metric.choice, &in->coordinates.array, err);
}

static int count_cities(const input *in)
{
    return (int)(in->distances.given ? &in->distances : &in->coordinates)->array.shape[0];
}

static wm_status check_city(const char *field, wm_value city, int count, wm_error *err)
{
    if (city.given && city.integer >= count)
        return wm_fail(err, WM_INVALID_INPUT, field, "must be a city from 0 to %d, not %lld", count - 1,
                       (long long)city.integer);
    return WM_OK;
}

static wm_status check_ends(input *in, wm_error *err)
{
    const int n = count_cities(in);
    WM_TRY(check_city("start", in->start, n, err));
    WM_TRY(check_city("end", in->end, n, err));
    const bool returns = !in->end.given || (in->start.given && in->start.integer == in->end.integer);
    if (in->closed.kind == WM_ABSENT)
        in->closed = wm_boolean(returns);
    if (in->end.given && in->closed.boolean != returns && n > 1)
        return wm_fail(err, WM_INVALID_INPUT, "end", "%s",
                       returns ? "is the same city as start, but closed is false"
                               : "must be the same city as start, or be left out, when closed is true");
    return WM_OK;
}

/* Builds the set of cities from the request. The caller fills in its coordinates, and whether a matrix is symmetric. */
static wm_cities cities_of(const input *in)
{
    const bool closed = in->closed.boolean || count_cities(in) == 1;
    return (wm_cities){
        .count = count_cities(in),
        .matrix = in->distances.given ? in->distances.array.data : NULL,
        .metric = wm_metric_at(in->distances.given ? WM_METRIC_EUCLIDEAN : in->metric.choice),
        .symmetric = !in->distances.given,
        .closed = closed,
        .start = in->start.given && !closed ? (int)in->start.integer : WM_ANY_CITY,
        .end = in->end.given && !closed ? (int)in->end.integer : WM_ANY_CITY,
    };
}

static wm_plan plan_of(const input *in)
{
    return (wm_plan){(enum wm_method)in->method.choice, in->effort.kind == WM_REAL ? in->effort.real : INFINITY,
                     (uint64_t)in->seed.integer};
}

static wm_status check(void *values, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    input *in = values;
    if (!in->distances.given && !in->coordinates.given)
        return wm_fail(err, WM_INVALID_INPUT, "distances", "is required unless coordinates is given");
    if (in->distances.given)
        WM_TRY(check_distances(in, err));
    if (in->coordinates.given)
        WM_TRY(check_coordinates(in, err));
    WM_TRY(check_ends(in, err));
    if (in->method.choice == WM_EXACT && count_cities(in) > WM_MOST_SEARCHED_CITIES)
        return wm_fail(err, WM_EXCEEDS_LIMIT, "method", "exact takes at most %d cities, not %d; use auto or heuristic",
                       WM_MOST_SEARCHED_CITIES, count_cities(in));
    if (in->effort.kind == WM_ABSENT && (!in->time_limit.given || in->method.choice == WM_EXACT))
        in->effort = wm_real(1);

    wm_cities cities = cities_of(in);
    if (cities.count <= WM_MOST_SEARCHED_CITIES)
        wm_cities_compare_ways(&cities);
    WM_TRY(wm_cities_check_ways(&cities, in->labels.given ? in->labels.texts : (wm_texts){0}, err));
    cost->host_bytes = cost->stored_bytes =
        (double)cities.count * (2 * sizeof(wm_point) + STOP_BYTES) + (cities.matrix ? 8 * pow(cities.count, 2) : 0);
    wm_route_add_bytes(&cities, plan_of(in), cost);
    wm_route_estimate(&cities, plan_of(in), in->time_limit.given ? in->time_limit.real + 1 : INFINITY, cost);
    return WM_OK;
}

static wm_status read_coordinates(wm_run *run, const wm_array *points, wm_cities *cities, wm_error *err)
{
    wm_point *written;
    WM_TRY_ALLOC(&run->arena, written, cities->count, err);
    for (size_t i = 0; i < points->shape[0]; i++) {
        const double *row = (const double *)points->data + i * points->shape[1];
        written[i] = (wm_point){row[0], row[1], points->shape[1] == 3 ? row[2] : 0};
    }
    cities->written = written;
    return WM_OK;
}

/* A closed tour goes from `start`. Where either direction will do, it goes first to the lower of that city's
 * neighbours, and a path with free ends starts at the lower of them. */
static void list_route(const wm_cities *cities, const int32_t *order, int start, int32_t *listed)
{
    const int n = cities->count;
    int at = 0;
    while (cities->closed && order[at] != start)
        at++;
    const bool reversible = cities->symmetric && cities->start == WM_ANY_CITY && cities->end == WM_ANY_CITY;
    const bool backwards = reversible && order[(at + n - 1) % n] < order[(at + cities->closed) % n];
    for (int i = 0; i < n; i++)
        listed[i] = order[(backwards ? at + n - i - !cities->closed : at + i) % n];
}

static wm_status name_cities(wm_run *run, wm_texts labels, const int32_t *order, wm_value *names, wm_error *err)
{
    const char **items;
    WM_TRY_ALLOC(&run->arena, items, labels.count, err);
    for (size_t i = 0; i < labels.count; i++)
        items[i] = labels.items[order[i]];
    *names = (wm_value){.kind = WM_TEXTS, .texts = {items, labels.count}};
    return WM_OK;
}

static wm_status refuse_for_no_route(bool proven, const input *in, wm_error *err)
{
    if (proven)
        return wm_fail(err, WM_NO_TOUR, "distances", "it is proven that every route needs a forbidden edge");
    const bool may_prove = in->method.choice != WM_EXACT && count_cities(in) <= WM_MOST_SEARCHED_CITIES;
    return wm_fail(err, WM_NO_TOUR, "distances",
                   "no route without a forbidden edge was found, but it is not proven that there is none; try %s%s",
                   in->time_limit.given ? "a longer time_limit" : "more effort", may_prove ? ", or method=exact" : "");
}

static wm_status solve(wm_run *run, const void *values, void *results, wm_error *err)
{
    const input *in = values;
    output *out = results;
    wm_tsp_progress progress = {run, in->time_limit.given ? in->time_limit.real : INFINITY, INFINITY, .to = 1};
    wm_cities cities = cities_of(in);
    cities.run = run;
    wm_cities_compare_ways(&cities);
    if (!cities.matrix)
        WM_TRY(read_coordinates(run, &in->coordinates.array, &cities, err));
    wm_tsp_route route;
    WM_TRY_ALLOC(&run->arena, route.order, cities.count, err);
    WM_TRY(wm_route_solve(&progress, &cities, plan_of(in), &route, err));
    if (route.length == INFINITY)
        return refuse_for_no_route(route.proven, in, err);

    int32_t *tour = wm_run_output(run, &out->tour, (wm_array){WM_INT32, 1, {(size_t)cities.count}, NULL}, err);
    if (!tour)
        return WM_UNAVAILABLE;
    list_route(&cities, route.order, (int)in->start.integer, tour);
    const double length = wm_cities_length(&cities, tour), bound = route.proven ? length : route.bound;
    out->length = wm_real(length);
    out->lower_bound = wm_real(bound);
    out->gap = wm_real(length > 0 ? (length - bound) / length : 0);
    out->optimal = wm_boolean(route.proven);
    out->nodes = wm_integer(route.nodes);
    out->timed_out = wm_boolean(progress.timed_out && !route.proven);
    out->metric = wm_text(cities.matrix ? "matrix" : in->metric.text);
    out->places = in->coordinates.given ? in->coordinates : in->display;
    out->open = wm_boolean(!cities.closed);
    const wm_itinerary itinerary = {
        .tour = tour,
        .names = in->labels.given ? in->labels.texts : (wm_texts){0},
        .places = out->places.kind == WM_ARRAY ? &out->places.array : NULL,
        .metric = wm_metric_at(in->coordinates.given ? in->metric.choice : WM_METRIC_EUCLIDEAN),
    };
    WM_TRY(wm_stops_table(&cities, &itinerary, &out->stops, &run->arena, err));
    return in->labels.given ? name_cities(run, in->labels.texts, tour, &out->names, err) : WM_OK;
}

static wm_status picture(const void *results, const char *name, wm_picture *p, wm_arena *arena, wm_error *err)
{
    const output *out = results;
    const bool on_globe = strcmp(out->metric.text, "haversine") == 0 || strcmp(out->metric.text, "geo") == 0 ||
                          (out->stops.kind == WM_TABLE && wm_table_column(&out->stops.table, "lat"));
    const wm_array *places = out->places.kind == WM_ARRAY ? &out->places.array : NULL;
    const bool closed = out->open.kind == WM_ABSENT || !out->open.boolean;
    const wm_texts names = out->names.kind == WM_TEXTS ? out->names.texts : (wm_texts){0};
    return wm_route_picture((wm_drawn_tour){&out->tour.array, closed, names, places, on_globe}, p, arena, err);
}

const wm_problem wm_tsp = {
    .name = "tsp",
    .summary = "The shortest route through every city, with a proof or a lower bound",
    .example = "{\"distances\": [[0,12.5,30,21],[14,0,9,17],[28,8,0,11],[20,25,13,0]]}",
    .inputs = inputs,
    .outputs = outputs,
    .adopt = wm_tsp_adopt,
    .check = check,
    .solve = solve,
    .picture = picture,
};
