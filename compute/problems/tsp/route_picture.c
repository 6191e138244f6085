#include "compute/problems/tsp/route_picture.h"

#include <math.h>

wm_status wm_route_picture(const wm_array *tour, bool closed, const wm_array *places, bool on_globe,
                           wm_picture *picture, wm_arena *arena, wm_error *err)
{
    const size_t n = tour->shape[0], count = n + closed;
    double *points = wm_arena_alloc(arena, count, 2 * sizeof *points, err), sum_of_y = 0;
    if (!points)
        return WM_UNAVAILABLE;
    for (size_t i = 0; i < count; i++) {
        const size_t city = (size_t)wm_array_get(tour, i < n ? i : 0);
        const double angle = 2 * M_PI * (double)city / (double)n;
        points[2 * i] = places ? wm_array_get(places, city * places->shape[1] + on_globe) : sin(angle);
        points[2 * i + 1] = places ? wm_array_get(places, city * places->shape[1] + !on_globe) : cos(angle);
        sum_of_y += points[2 * i + 1];
    }
    *picture = (wm_picture){
        .kind = WM_PICTURE_ROUTE,
        .title = places ? "tsp" : "tsp (cities clockwise from the top)",
        .values = {WM_FLOAT64, 2, {count, 2}, points},
        .x.label = on_globe ? "longitude"
                   : places ? "x"
                            : NULL,
        .y.label = on_globe ? "latitude"
                   : places ? "y"
                            : NULL,
        .x_stretch = on_globe ? fmax(cos(sum_of_y / (double)count * M_PI / 180), 0.1) : 1,
    };
    return WM_OK;
}
