#include "compute/problems/tsp/twins.h"

#include "compute/routing/kd_tree.h"

#include <stdlib.h>
#include <string.h>

static const double MOST_SHORTCUTS_TRIED = 1e8, MOST_SHORTCUTS_ROUNDED = 2e6;

typedef struct {
    wm_point at;
    int32_t city;
} point;

static bool is_an_end(const wm_cities *cities, int city)
{
    return city == cities->start || city == cities->end;
}

static int compare_places(const wm_point *a, const wm_point *b)
{
    const double difference = a->x != b->x ? a->x - b->x : a->y != b->y ? a->y - b->y : a->z - b->z;
    return (difference > 0) - (difference < 0);
}

static int compare_points(const void *a, const void *b)
{
    const point *p = a, *q = b;
    const int order = compare_places(&p->at, &q->at);
    return order ? order : p->city - q->city;
}

static wm_status match_points(wm_run *run, const wm_cities *cities, int32_t *twin, wm_error *err)
{
    point *points;
    WM_TRY_ALLOC(&run->arena, points, cities->count, err);
    size_t count = 0;
    for (int city = 0; city < cities->count; city++)
        if (!is_an_end(cities, city))
            points[count++] = (point){cities->written[city], city};
    qsort(points, count, sizeof *points, compare_points);
    for (size_t i = 1; i < count; i++)
        if (compare_places(&points[i].at, &points[i - 1].at) == 0)
            twin[points[i].city] = twin[points[i - 1].city];
    return WM_OK;
}

static bool have_the_same_legs(const wm_cities *cities, int a, int b)
{
    for (int other = 0; other < cities->count; other++)
        if (other != a && other != b &&
            (wm_cities_leg(cities, a, other) != wm_cities_leg(cities, b, other) ||
             (!cities->symmetric && wm_cities_leg(cities, other, a) != wm_cities_leg(cities, other, b))))
            return false;
    return wm_cities_leg(cities, a, b) == wm_cities_leg(cities, b, a);
}

static uint64_t hash_of(double distance)
{
    uint64_t bits;
    distance += 0.0; /* no negative zero */
    memcpy(&bits, &distance, sizeof bits);
    bits = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15U;
    return bits ^ bits >> 29;
}

static uint64_t weight_of(int city)
{
    return hash_of(city + 1) | 1;
}

/* Twins' rows differ only where each meets the other. So with its distance to the other put on each one's diagonal,
 * their weighted sums agree. */
static wm_status match_rows(wm_run *run, const wm_cities *cities, int32_t *twin, wm_error *err)
{
    uint64_t *sums, *weights;
    WM_TRY_ALLOC(&run->arena, sums, cities->count, err);
    WM_TRY_ALLOC(&run->arena, weights, cities->count, err);
    for (int city = 0; city < cities->count; city++)
        weights[city] = weight_of(city);
    for (int city = 0; city < cities->count && wm_loop_goes_on(run, (size_t)city); city++) {
        uint64_t sum = 0;
        for (int to = 0; to < cities->count; to++)
            sum += to == city ? 0 : weights[to] * hash_of(wm_cities_leg(cities, city, to));
        sums[city] = sum;
        for (int first = 0; first < city && twin[city] == city && !is_an_end(cities, city); first++)
            if (sum - sums[first] == (weights[first] - weights[city]) * hash_of(wm_cities_leg(cities, city, first)) &&
                twin[first] == first && !is_an_end(cities, first) && have_the_same_legs(cities, first, city))
                twin[city] = first;
    }
    return WM_OK;
}

wm_status wm_twins_find(wm_run *run, const wm_cities *cities, int32_t **twin, wm_error *err)
{
    WM_TRY_ALLOC(&run->arena, *twin, cities->count, err);
    for (int city = 0; city < cities->count; city++)
        (*twin)[city] = city;
    return (cities->matrix ? match_rows : match_points)(run, cities, *twin, err);
}

/* The most that going straight between two places can be longer than going by `via`. */
static double worst_shortcut(const wm_cities *cities, int via)
{
    double worst = 0;
    for (int from = 0; from < cities->count && wm_loop_goes_on(cities->run, (size_t)from); from++) {
        const double there = from == via ? INFINITY : wm_cities_leg(cities, from, via);
        for (int to = 0; to < (cities->symmetric ? from : cities->count) && there < INFINITY; to++) {
            const double round_about = to == via || to == from ? INFINITY : there + wm_cities_leg(cities, via, to);
            if (round_about < INFINITY)
                worst = fmax(worst, wm_cities_leg(cities, from, to) - round_about);
        }
    }
    return worst;
}

/* Only a metric that rounds can break the triangle inequality, and then by 1 at most. */
static double add_up_shortcuts(const wm_distinct *places)
{
    const wm_cities *cities = &places->cities;
    if (!cities->matrix && cities->metric.rounding == WM_UNROUNDED)
        return 0;
    double sum = 0, tried = 0;
    for (int i = 0; i < cities->count; i++) {
        int copies = 0;
        for (int city = places->next_copy[places->kept[i]]; city != WM_ANY_CITY; city = places->next_copy[city])
            copies++;
        tried += copies ? pow(cities->count, 2) : 0;
        if (copies && cities->matrix)
            sum += copies * (tried <= MOST_SHORTCUTS_TRIED ? worst_shortcut(cities, i) : INFINITY);
        else if (copies)
            sum += copies * (tried <= MOST_SHORTCUTS_ROUNDED ? worst_shortcut(cities, i) : 1);
    }
    return sum;
}

wm_status wm_distinct_of(wm_run *run, const wm_cities *whole, bool merging, wm_distinct *places, wm_error *err)
{
    int32_t *twin = NULL;
    int count = 0;
    if (merging)
        WM_TRY(wm_twins_find(run, whole, &twin, err));
    WM_TRY_ALLOC(&run->arena, places->kept, whole->count, err);
    WM_TRY_ALLOC(&run->arena, places->next_copy, whole->count, err);
    for (int city = 0; city < whole->count; city++) {
        const int first = twin ? twin[city] : city;
        places->next_copy[city] = WM_ANY_CITY;
        if (first == city || (whole->matrix && wm_cities_leg(whole, first, city) > 0)) {
            places->kept[count++] = city;
        } else {
            places->next_copy[city] = places->next_copy[first];
            places->next_copy[first] = city;
        }
    }
    if (!whole->matrix)
        WM_TRY(wm_kd_order(whole->metric, whole->written, places->kept, count, &run->arena, err));
    WM_TRY(wm_cities_select(whole, places->kept, count, &places->cities, &run->arena, err));
    places->shortcuts = add_up_shortcuts(places);
    return WM_OK;
}

void wm_distinct_expand(const wm_distinct *places, const int32_t *order, int32_t *whole_order)
{
    for (int i = 0; i < places->cities.count; i++)
        for (int city = places->kept[order[i]]; city != WM_ANY_CITY; city = places->next_copy[city])
            *whole_order++ = city;
}

wm_status wm_distinct_renumber(const wm_distinct *places, const int32_t *whole_order, int32_t *order, wm_arena *arena,
                               wm_error *err)
{
    int32_t *number;
    WM_TRY_ALLOC(arena, number, places->cities.count, err);
    for (int i = 0; i < places->cities.count; i++)
        number[places->kept[i]] = i;
    for (int i = 0; i < places->cities.count; i++)
        order[i] = number[whole_order[i]];
    return WM_OK;
}
