/* The date by which jobs expire. It is the system's, but for two cases in which that may be wrong and would cost data:
 * nothing expires in a server's first minute, and a forward jump counts only after an hour of running.
 *
 * Each function takes the time by wm_clock_s and by wm_date_us. One thread ticks; any may read. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double starts_s;           /* nothing expires before then */
    _Atomic int64_t offset_us; /* the date less the running time, as far as that is believed */
    bool has_jumped;           /* to `jump_offset_us`, at `jumped_s` */
    int64_t jump_offset_us;
    double jumped_s;
} wm_expiry_clock;

/* The first minute is cut to `keep_s` if that is shorter. */
void wm_expiry_clock_start(wm_expiry_clock *clock, double keep_s, double now_s, int64_t date_us);

/* Call it every few seconds. */
void wm_expiry_clock_tick(wm_expiry_clock *clock, double now_s, int64_t date_us);

/* Jobs whose expiry is at or before this date have expired. */
int64_t wm_expiry_clock_read(const wm_expiry_clock *clock, double now_s, int64_t date_us);
