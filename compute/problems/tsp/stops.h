/* The route as a table, with a row for each stop. */
#pragma once

#include "compute/core/field.h"
#include "compute/problems/tsp/cities.h"

extern const wm_field wm_stop_columns[];

typedef struct {
    const int32_t *tour;
    wm_texts names;         /* of the cities, in their own order; may be empty */
    const wm_array *places; /* likewise; may be NULL */
    wm_metric metric;       /* which says what the places' coordinates are */
} wm_itinerary;

/* A closed tour ends with its first city again, so that the last `distance` is the route's length. */
wm_status wm_stops_table(const wm_cities *cities, const wm_itinerary *route, wm_value *table, wm_arena *arena,
                         wm_error *err);
