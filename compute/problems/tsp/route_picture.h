#pragma once

#include "compute/core/picture.h"

/* The route on its `places`, which on the globe are latitudes and longitudes. Where they are NULL, the cities
 * stand round a circle in the input's order. */
wm_status wm_route_picture(const wm_array *tour, bool closed, const wm_array *places, bool on_globe,
                           wm_picture *picture, wm_arena *arena, wm_error *err);
