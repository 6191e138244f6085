/* Durations, counted in buckets for Prometheus. One that is zeroed is empty; any thread may add to it or read it. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

enum { WM_BOUNDS = 15 };

static const double wm_bounds_s[WM_BOUNDS] = {1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1,  0.3,
                                              1,    3,    10,   60,   300,  3600, 86400};

typedef struct {
    _Atomic uint64_t counts[WM_BOUNDS + 1]; /* each of one bucket alone; the last has no bound */
    _Atomic uint64_t sum_us;
} wm_histogram;

static inline void wm_histogram_add(wm_histogram *histogram, double seconds)
{
    int bucket = 0;
    while (bucket < WM_BOUNDS && seconds > wm_bounds_s[bucket])
        bucket++;
    histogram->counts[bucket]++;
    histogram->sum_us += seconds > 0 ? (uint64_t)(seconds * 1e6) : 0;
}
