/* The first tour for the search: the better it is, the more of the tree is pruned. */
#include "compute/problems/tsp/cities.h"

#include <assert.h>
#include <string.h>

/* A gain smaller than this share of the edges it replaces could be rounding, and could cycle. */
static const double GAIN = 1 - 1e-13;

static uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 33;
}

/* Exchanges the runs of positions [i, j) and [j, k). */
static void swap_runs(wm_tour *tour, int i, int j, int k)
{
    const wm_tour old = *tour;
    memcpy(tour->order + i, old.order + j, (size_t)(k - j) * sizeof *old.order);
    memcpy(tour->order + i + k - j, old.order + i, (size_t)(j - i) * sizeof *old.order);
}

/* The one 3-opt move that reverses nothing, so it works on asymmetric distances. */
static bool try_swaps(const wm_cities *cities, wm_tour *tour)
{
    const int n = cities->count;
    const int32_t *at = tour->order;
    const double(*d)[WM_MOST_CITIES] = cities->distance;
    bool improved = false;
    for (int i = 1; i < n - 1; i++) {
        for (int j = i + 1; j < n; j++) {
            const double cut = d[at[i - 1]][at[i]] + d[at[j - 1]][at[j]], joined = d[at[i - 1]][at[j]];
            for (int k = j + 1; k <= n; k++) {
                const int after = at[k < n ? k : 0];
                if (joined + d[at[k - 1]][at[i]] + d[at[j - 1]][after] < GAIN * (cut + d[at[k - 1]][after])) {
                    swap_runs(tour, i, j, k);
                    improved = true;
                    break;
                }
            }
        }
    }
    return improved;
}

static bool try_reversals(const wm_cities *cities, wm_tour *tour)
{
    const int n = cities->count;
    int32_t *at = tour->order;
    const double(*d)[WM_MOST_CITIES] = cities->distance;
    bool improved = false;
    for (int i = 1; i < n - 1; i++) {
        for (int j = i + 1; j < n; j++) {
            const int after = at[j + 1 < n ? j + 1 : 0];
            if (d[at[i - 1]][at[j]] + d[at[i]][after] >= GAIN * (d[at[i - 1]][at[i]] + d[at[j]][after]))
                continue;
            for (int low = i, high = j; low < high; low++, high--) {
                const int32_t city = at[low];
                at[low] = at[high];
                at[high] = city;
            }
            improved = true;
        }
    }
    return improved;
}

static void descend(const wm_cities *cities, wm_tour *tour)
{
    while ((cities->symmetric && try_reversals(cities, tour)) || try_swaps(cities, tour))
        continue;
}

/* Two swaps at random: one alone would be undone by the next descent's first move. */
static void kick(wm_tour *tour, int n, uint64_t *random)
{
    assert(n > 2);
    for (int twice = 0; twice < 2; twice++) {
        const int i = 1 + (int)(next_random(random) % (unsigned)(n - 2));
        const int j = i + 1 + (int)(next_random(random) % (unsigned)(n - 1 - i));
        swap_runs(tour, i, j, j + 1 + (int)(next_random(random) % (unsigned)(n - j)));
    }
}

wm_tour wm_tour_guess(const wm_cities *cities, int kicks, uint64_t seed)
{
    wm_tour best = {{0}};
    for (int i = 0; i < cities->count; i++)
        best.order[i] = i;
    descend(cities, &best);
    for (int i = 0; i < kicks; i++) {
        wm_tour trial = best;
        kick(&trial, cities->count, &seed);
        descend(cities, &trial);
        if (wm_tour_length(cities, &trial) <= wm_tour_length(cities, &best))
            best = trial;
    }
    return best;
}
