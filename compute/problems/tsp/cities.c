#include "compute/problems/tsp/cities.h"

#include <stdio.h>

double wm_cities_length(const wm_cities *cities, const int32_t *order)
{
    const int n = cities->count;
    double length = 0;
    for (int i = 1; i < n; i++)
        length += wm_cities_leg(cities, order[i - 1], order[i]);
    if (cities->closed)
        return n > 1 ? length + wm_cities_leg(cities, order[n - 1], order[0]) : 0;
    return length + wm_cities_leg(cities, order[n - 1], n) + wm_cities_leg(cities, n, order[0]);
}

double wm_cities_longest_route(const wm_cities *cities)
{
    double sum = 0;
    for (int from = 0; from < cities->count && wm_loop_goes_on(cities->run, (size_t)from); from++) {
        double longest = 0;
        for (int to = 0; to < cities->count; to++) {
            const double leg = to == from ? 0 : wm_cities_leg(cities, from, to);
            longest = leg > longest && leg < INFINITY ? leg : longest;
        }
        sum += longest;
    }
    return sum;
}

/* In tiles, since one of each pair lies down a column. */
static bool is_symmetric(const wm_cities *cities)
{
    enum { TILE = 32 };
    const size_t n = (size_t)cities->count;
    const double *matrix = cities->matrix;
    for (size_t top = 0; top < n && wm_loop_goes_on(cities->run, top); top += TILE) {
        for (size_t column = 0; column < WM_MIN(top + TILE, n); column++) {
            for (size_t row = WM_MAX(top, column + 1); row < WM_MIN(top + TILE, n); row++) {
                const double there = matrix[row * n + column], back = matrix[column * n + row];
                if (there != back && (there < WM_FORBIDDEN_FROM || back < WM_FORBIDDEN_FROM))
                    return false;
            }
        }
    }
    return true;
}

void wm_cities_compare_ways(wm_cities *cities)
{
    cities->symmetric = !cities->matrix || is_symmetric(cities);
}

wm_status wm_cities_select(const wm_cities *cities, const int32_t *kept, int count, wm_cities *selected,
                           wm_arena *arena, wm_error *err)
{
    const size_t n = (size_t)count;
    bool unchanged = count == cities->count;
    *selected = *cities;
    selected->count = count;
    for (int i = 0; i < count; i++) {
        unchanged &= kept[i] == i;
        selected->start = kept[i] == cities->start ? i : selected->start;
        selected->end = kept[i] == cities->end ? i : selected->end;
    }
    if (unchanged)
        return WM_OK;
    if (!cities->matrix) {
        wm_point *written;
        WM_TRY_ALLOC(arena, written, n, err);
        for (size_t i = 0; i < n; i++)
            written[i] = cities->written[kept[i]];
        selected->written = written;
        return WM_OK;
    }
    double *matrix;
    WM_TRY_ALLOC(arena, matrix, n * n, err);
    for (size_t from = 0; from < n && wm_loop_goes_on(cities->run, from); from++)
        for (size_t to = 0; to < n; to++)
            matrix[from * n + to] = cities->matrix[(size_t)kept[from] * (size_t)cities->count + (size_t)kept[to]];
    selected->matrix = matrix;
    return WM_OK;
}

static bool has_way(const wm_cities *cities, int city, bool out)
{
    for (int other = 0; other < cities->count; other++)
        if (other != city && wm_cities_leg(cities, out ? city : other, out ? other : city) < INFINITY)
            return true;
    return false;
}

/* One city with no way out can still end a path, and one with no way in can start it. */
wm_status wm_cities_check_ways(const wm_cities *cities, wm_texts names, wm_error *err)
{
    for (int out = 0; out < 2 && cities->matrix && cities->count > 1; out++) {
        int excused = cities->closed ? cities->count : out ? cities->end : cities->start;
        for (int city = 0; city < cities->count; city++) {
            if (city == excused || has_way(cities, city, out))
                continue;
            if (excused == WM_ANY_CITY && city != (out ? cities->start : cities->end)) {
                excused = city;
                continue;
            }
            char name[80] = "";
            if (names.count)
                snprintf(name, sizeof name, " (%.60s)", names.items[city]);
            return wm_fail(err, WM_NO_TOUR, "distances", "it is proven that there is no route: city %d%s has no way %s",
                           city, name, out ? "out" : "in");
        }
    }
    return WM_OK;
}
