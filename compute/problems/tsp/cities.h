/* An instance, a tour of it, and the ways to find one. */
#pragma once

#include "compute/core/run.h"

enum { WM_MOST_CITIES = 30 };

typedef struct {
    int count;
    bool symmetric;
    double distance[WM_MOST_CITIES][WM_MOST_CITIES]; /* finite, at least 0, and 0 on the diagonal */
} wm_cities;

typedef struct {
    int32_t order[WM_MOST_CITIES];
} wm_tour;

static inline double wm_tour_length(const wm_cities *cities, const wm_tour *tour)
{
    double length = 0;
    for (int i = 0; i < cities->count; i++)
        length += cities->distance[tour->order[i]][tour->order[(i + 1) % cities->count]];
    return length;
}

/* A good tour of at least 8 cities, by local search restarted after each of `kicks` random changes. */
wm_tour wm_tour_guess(const wm_cities *cities, int kicks, uint64_t seed);

/* The shortest tour, by dynamic programming over subsets. `nodes` counts the table's states. */
enum { WM_MOST_TABLE_CITIES = 16 };
wm_status wm_tour_by_table(wm_run *run, const wm_cities *cities, wm_tour *tour, int64_t *nodes, wm_error *err);

/* Turns `tour` into the shortest, by branch and bound. */
wm_status wm_tour_by_search(wm_run *run, const wm_cities *cities, wm_tour *tour, int64_t *nodes, wm_error *err);

/* The most memory that either takes on any device. */
double wm_tour_table_bytes(int cities);
double wm_tour_search_bytes(void);
