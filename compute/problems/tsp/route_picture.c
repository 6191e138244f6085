#include "compute/problems/tsp/route_picture.h"

#include "compute/routing/route_map.h"

#include <math.h>

wm_status wm_route_picture(wm_drawn_tour drawn, wm_picture *picture, wm_arena *arena, wm_error *err)
{
    const wm_array *places = drawn.places;
    const size_t n = drawn.tour->shape[0], count = n + drawn.closed;
    wm_route_map map;
    WM_TRY(wm_route_map_open(&map, picture, count, 1, false, arena, err));
    for (size_t i = 0; i < count; i++) {
        const size_t city = (size_t)wm_array_get(drawn.tour, i < n ? i : 0);
        const double angle = 2 * M_PI * (double)city / (double)n;
        const double place[] = {places ? wm_array_get(places, city * places->shape[1]) : sin(angle),
                                places ? wm_array_get(places, city * places->shape[1] + 1) : cos(angle)};
        const wm_picture_mark mark = {i == 0 ? WM_MARK_DEPOT : WM_MARK_STOP, (int)i + 1,
                                      i < drawn.names.count ? drawn.names.items[i] : NULL};
        wm_route_map_add_point(&map, place, i < n ? mark : (wm_picture_mark){WM_MARK_NONE});
    }
    wm_route_map_end_route(&map, NULL);
    if (places)
        wm_route_map_set_axes(&map, drawn.on_globe);
    else
        picture->title = "tsp (cities clockwise from the top)";
    return WM_OK;
}
