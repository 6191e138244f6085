/* Twins are cities that have the same distances to all others, such as repeated points. Left as they are, they would
 * fill each other's neighbour lists, and a proof would try them in every order. */
#pragma once

#include "compute/problems/tsp/cities.h"

/* Sets `(*twin)[i]` to the first city that can change places with city i in any route at no cost. That is often i
 * itself, and always for a path's given ends. */
wm_status wm_twins_find(wm_run *run, const wm_cities *cities, int32_t **twin, wm_error *err);

/* An instance with each place once, in an order that suits its k-d tree. */
typedef struct {
    wm_cities cities;
    int32_t *kept;      /* each of its cities in the whole instance */
    int32_t *next_copy; /* for each city of the whole: another at its place, or WM_ANY_CITY */
    double shortcuts;   /* the most that leaving the copies out can add to a route; 0 with the triangle inequality */
} wm_distinct;

/* With `merging` false it keeps every city. */
wm_status wm_distinct_of(wm_run *run, const wm_cities *whole, bool merging, wm_distinct *places, wm_error *err);

/* A route of the places as one of the whole instance, with each one's copies beside it; and, if none were merged, back.
 */
void wm_distinct_expand(const wm_distinct *places, const int32_t *order, int32_t *whole_order);
wm_status wm_distinct_renumber(const wm_distinct *places, const int32_t *whole_order, int32_t *order, wm_arena *arena,
                               wm_error *err);
