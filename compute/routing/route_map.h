/* Describes a picture of routes, for `tsp` and `vrp`. */
#pragma once

#include "compute/core/picture_routes.h"

/* A picture that is being described, point by point. */
typedef struct {
    wm_picture *picture;
    wm_picture_routes *routes;
} wm_route_map;

/* Makes `picture` an empty one of routes, with room for so many points and routes. */
wm_status wm_route_map_open(wm_route_map *map, wm_picture *picture, size_t points, size_t routes, bool is_timeline,
                            wm_arena *arena, wm_error *err);

/* `numbers` are the point's two coordinates as they were written, or its times in a timeline. */
void wm_route_map_add_point(wm_route_map *map, const double *numbers, wm_picture_mark mark);

/* Joins the points that were added since the last route. */
void wm_route_map_end_route(wm_route_map *map, const char *name);

/* Call once all points are there. On the globe they came with the latitude first, and north is put at the top. */
void wm_route_map_set_axes(wm_route_map *map, bool on_globe);
