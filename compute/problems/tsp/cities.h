/* An instance as the user sees it: cities, the distances between them, and the shape of the route.
 *
 * An open path is a cycle through one more stop, the dummy, whose number is `count`. It is no distance from any city
 * that may come first or last. */
#pragma once

#include "compute/routing/metric.h"
#include "compute/run/run.h"

#define WM_EXACT_BELOW 1e12 /* the length up to which whole distances get exact bounds */

enum { WM_ANY_CITY = -1 };

typedef struct {
    int count;
    const double *matrix;    /* as it came, its diagonal and its forbidden entries included; or NULL */
    const wm_point *written; /* without a matrix: the coordinates */
    wm_metric metric;
    bool symmetric, closed;
    int start, end; /* of an open path; else, or if free, WM_ANY_CITY */
    wm_run *run;    /* may be NULL. Passes over a matrix yield to it; once it is stopping, they give nothing of use */
} wm_cities;

enum { WM_YIELD_EVERY = 32 };

/* For a loop over rows or vertices, on the thread that called `solve`. Before every so many but the first it yields,
 * and it is false if the run is then stopping. `run` may be NULL. */
static inline bool wm_loop_goes_on(wm_run *run, size_t index)
{
    wm_error unused;
    return !run || index == 0 || index % WM_YIELD_EVERY != 0 || wm_run_yield(run, &unused) == WM_OK;
}

static inline int wm_cities_stops(const wm_cities *cities)
{
    return cities->count + !cities->closed;
}

/* Between two different stops. INFINITY if that way is forbidden. */
static inline double wm_cities_leg(const wm_cities *cities, int from, int to)
{
    if (from == cities->count || to == cities->count) {
        const int needed = from == cities->count ? cities->start : cities->end;
        return needed == WM_ANY_CITY || needed == WM_MIN(from, to) ? 0 : INFINITY;
    }
    if (!cities->matrix)
        return wm_metric_distance(cities->metric, cities->written[from], cities->written[to]);
    const double distance = cities->matrix[(size_t)from * (size_t)cities->count + (size_t)to];
    return distance < WM_FORBIDDEN_FROM ? distance : INFINITY;
}

/* Of the route that visits the cities in `order`. INFINITY if it is not allowed. */
double wm_cities_length(const wm_cities *cities, const int32_t *order);

/* No allowed route is longer. */
double wm_cities_longest_route(const wm_cities *cities);

/* Sets `symmetric`. */
void wm_cities_compare_ways(wm_cities *cities);

/* The instance of the `count` cities in `kept`, numbered in that order. An open path's given ends must be among them.
 */
wm_status wm_cities_select(const wm_cities *cities, const int32_t *kept, int count, wm_cities *selected,
                           wm_arena *arena, wm_error *err);

/* Fails with WM_NO_TOUR, naming the city, if one of them alone rules out every route. `names` may be empty. */
wm_status wm_cities_check_ways(const wm_cities *cities, wm_texts names, wm_error *err);
