#pragma once

#include <stdint.h>
#include <time.h>

/* For durations and deadlines; never goes back. */
static inline double wm_clock_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* For dates: microseconds since 1970. */
static inline int64_t wm_date_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}
