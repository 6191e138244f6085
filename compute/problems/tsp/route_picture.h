#pragma once

#include "compute/core/picture.h"

typedef struct {
    const wm_array *tour;
    bool closed;
    wm_texts names;         /* in the tour's order; may be empty */
    const wm_array *places; /* in the input's order. If NULL, the cities stand round a circle in that order */
    bool on_globe;          /* the places are latitudes and longitudes */
} wm_drawn_tour;

/* The cities are numbered from 1, as in the column `order`, and the first is marked as a depot. */
wm_status wm_route_picture(wm_drawn_tour drawn, wm_picture *picture, wm_arena *arena, wm_error *err);
