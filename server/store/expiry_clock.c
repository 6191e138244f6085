#include "server/store/expiry_clock.h"

#include "compute/core/common.h"

static const double FIRST_S = 60, DOUBT_S = 3600;

/* A step of up to this much is the usual correction of a clock, and no jump. */
static const int64_t CORRECTION_US = 2000000;

static int64_t microseconds(double seconds)
{
    return (int64_t)(seconds * 1e6);
}

void wm_expiry_clock_start(wm_expiry_clock *clock, double keep_s, double now_s, int64_t date_us)
{
    *clock = (wm_expiry_clock){.starts_s = now_s + WM_MIN(keep_s, FIRST_S), .offset_us = date_us - microseconds(now_s)};
}

/* A second jump within the hour gets an hour of its own afterwards. */
void wm_expiry_clock_tick(wm_expiry_clock *clock, double now_s, int64_t date_us)
{
    const int64_t offset_us = date_us - microseconds(now_s);
    if (offset_us <= clock->offset_us + CORRECTION_US) {
        clock->offset_us = offset_us;
        clock->has_jumped = false;
    } else if (!clock->has_jumped) {
        clock->has_jumped = true;
        clock->jump_offset_us = offset_us;
        clock->jumped_s = now_s;
    } else if (now_s - clock->jumped_s >= DOUBT_S) {
        clock->offset_us = WM_MIN(clock->jump_offset_us, offset_us);
        clock->has_jumped = false;
    }
}

int64_t wm_expiry_clock_read(const wm_expiry_clock *clock, double now_s, int64_t date_us)
{
    const int64_t believed_us = clock->offset_us + microseconds(now_s);
    return now_s < clock->starts_s ? 0 : WM_MIN(date_us, believed_us);
}
