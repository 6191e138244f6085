/* Dynamic programming over subsets (Bellman; Held and Karp).
 *
 * The last stop is home. For each set of the others, a row of the table holds, for every city j, the length of the
 * shortest path that leaves home, visits the set, and then goes to j. So a row is the minimum of a few rows of the
 * distances, each raised by one number: whole vectors, with no reduction across lanes. */
#pragma once

#include "compute/core/common.h"
#include "compute/problems/tsp/cities.h"

#include <math.h>

enum { WM_MOST_TABLE_STOPS = 16, WM_TABLE_WIDTH = WM_MOST_TABLE_STOPS };

/* The shortest route; or, if there is none, some order of the cities. `nodes` counts the table's states. */
wm_status wm_subsets_solve(wm_run *run, const wm_cities *cities, int32_t *order, int64_t *nodes, wm_error *err);

double wm_subsets_bytes(int stops);

typedef struct {
    int others; /* cities but home */
    double distance[WM_TABLE_WIDTH][WM_TABLE_WIDTH];
    double *rows;  /* 2^others of them, on the device */
    int32_t *tour; /* on the device */
} wm_subset_table;

/* The shortest path from home through `set` that ends at its member `city`. */
WM_SHARED double wm_subsets_path(const wm_subset_table *table, unsigned set, int city)
{
    return table->rows[(size_t)(set ^ 1U << city) * WM_TABLE_WIDTH + (size_t)city];
}

/* Reads the tour back from a full table. Among equals it takes the lowest city, so devices agree. */
WM_SHARED void wm_subsets_trace(const wm_subset_table *table)
{
    int next = table->others;
    unsigned set = (1U << table->others) - 1;
    table->tour[0] = next;
    for (int place = table->others; place > 0; place--) {
        int best = 0;
        while (!(set >> best & 1))
            best++;
        double least = INFINITY;
        for (int city = 0; city < table->others; city++) {
            const double length =
                set >> city & 1 ? wm_subsets_path(table, set, city) + table->distance[city][next] : INFINITY;
            best = length < least ? city : best;
            least = length < least ? length : least;
        }
        table->tour[place] = next = best;
        set ^= 1U << best;
    }
}

typedef struct {
    wm_status (*solve)(wm_run *run, const wm_subset_table *table, wm_error *err);
} wm_subsets_ops;

WM_SIMD_DECLARE(wm_subsets_ops, wm_subsets_cpu);
extern const wm_subsets_ops wm_subsets_cuda;
