/* A lane's search for the first time, to the last bit, at which a condition changes.
 *
 * Everything up to CLEAR is known to be the same as at the start. A probe uses interval arithmetic to say whether that
 * certainly holds up to TO as well, so no change is missed however briefly it lasts. Newton's method chooses TO, and
 * halving takes over when it fails. NVRTC compiles this header too. */
#pragma once

#include "compute/formula/ops.h"
#include "compute/integrator/frame.h"

/* One lane's view of its frame. */
typedef struct {
    double *frame;
    size_t stride;
    const wm_ode_layout *at;
    const wm_ode_job *job;
} wm_ode_lane;

#define WM_SLOT(slot) lane.frame[(size_t)(slot)*lane.stride]
#define WM_SCRATCH(slot) WM_SLOT(lane.at->scratch + (slot))

typedef enum { WM_STILL_SEARCHING, WM_CHANGE_FOUND, WM_NONE_UP_TO_CLEAR } wm_search_result;

/* Enough to narrow down any interval to its last bit. Intervals cannot settle a condition such as x < y where the two
 * are equal, however narrow they are, so a search that takes more than this trusts the ends of its intervals from then
 * on. */
enum { WM_CAREFUL_PROBES = 160 };

/* One that may pause does that instead, if it has cleared this share of its interval, and is later begun afresh. */
#define WM_PAUSING_SHARE 1e-8

/* The next double. Near 0 they are taken to be this far apart, so that one over a step is always finite. */
WM_SHARED double wm_time_after(double time)
{
    const double least = 1e-200,
                 next = wm_real_of_bits(time < 0 ? wm_bits_of_real(time) - 1 : wm_bits_of_real(fabs(time)) + 1);
    return fabs(next) >= least ? next : time < 0 ? 0 : least;
}

WM_SHARED void wm_search_begin(wm_ode_lane lane, int program, double from, double limit)
{
    WM_SCRATCH(WM_AT_CLEAR) = WM_SCRATCH(WM_AT_TO) = from; /* the first probe only gets Newton's estimate */
    WM_SCRATCH(WM_AT_LIMIT) = limit;
    WM_SCRATCH(WM_AT_REACH) = limit - from;
    WM_SCRATCH(WM_AT_IS_BRACKETED) = WM_SCRATCH(WM_AT_CREEP) = WM_SCRATCH(WM_AT_PROBES) = 0;
    WM_SLOT(WM_AT_WANT) = program;
}

/* After a probe that was clear. Where Newton's estimate keeps falling short, as it does where rounding makes a
 * condition flat, each stride is at least twice the last. */
WM_SHARED double wm_search_forwards(wm_ode_lane lane, double clear)
{
    const double ahead = WM_SCRATCH(WM_AT_AHEAD), creep = WM_SCRATCH(WM_AT_CREEP), limit = WM_SCRATCH(WM_AT_LIMIT);
    const double stride = WM_MAX(ahead, creep), to = clear + WM_MIN(stride, WM_SCRATCH(WM_AT_REACH));
    const double least = wm_time_after(clear) - clear;
    WM_SCRATCH(WM_AT_CREEP) = ahead <= WM_MAX(creep, least) ? 2 * WM_MAX(creep, least) : 0;
    return to < limit ? to : WM_SCRATCH(WM_AT_IS_BRACKETED) != 0 ? clear + (limit - clear) / 2 : limit;
}

/* After one that was not. If it is the first such in a row, the change may be just before its end. */
WM_SHARED double wm_search_backwards(wm_ode_lane lane, double clear, double to, bool differs)
{
    const double middle = clear + (to - clear) / 2, before = -wm_time_after(-(to - 2 * WM_SCRATCH(WM_AT_BEHIND)));
    const bool is_first = WM_SCRATCH(WM_AT_CREEP) >= 0;
    WM_SCRATCH(WM_AT_CREEP) = -1;
    return differs && is_first && before > middle && before < to ? before : middle;
}

/* Takes the answer of a probe. A change that is found is at LIMIT, and CLEAR is the time before it. */
WM_SHARED wm_search_result wm_search_go_on(wm_ode_lane lane, bool may_pause)
{
    double clear = WM_SCRATCH(WM_AT_CLEAR), to = WM_SCRATCH(WM_AT_TO);
    const double width = to - clear, probes = WM_SCRATCH(WM_AT_PROBES) += 1;
    const bool differs = WM_SCRATCH(WM_AT_DIFFERS) != 0, is_careful = probes <= WM_CAREFUL_PROBES;
    if (WM_SCRATCH(WM_AT_IS_STEADY) != 0 || (!differs && (to <= wm_time_after(clear) || !is_careful))) {
        WM_SCRATCH(WM_AT_CREEP) = is_careful ? WM_SCRATCH(WM_AT_CREEP) : 2 * width;
        WM_SCRATCH(WM_AT_REACH) = WM_MAX(WM_SCRATCH(WM_AT_REACH), 2 * width);
        WM_SCRATCH(WM_AT_CLEAR) = clear = to;
        to = wm_search_forwards(lane, clear);
    } else {
        if (differs) {
            WM_SCRATCH(WM_AT_LIMIT) = to;
            WM_SCRATCH(WM_AT_IS_BRACKETED) = 1;
        }
        WM_SCRATCH(WM_AT_REACH) = differs ? WM_SCRATCH(WM_AT_REACH) : width / 2;
        to = wm_search_backwards(lane, clear, to, differs);
    }
    const double next = wm_time_after(clear), limit = WM_SCRATCH(WM_AT_LIMIT);
    WM_SCRATCH(WM_AT_TO) = WM_MAX(to, WM_MIN(next, limit));
    if (WM_SCRATCH(WM_AT_IS_BRACKETED) != 0 && next >= limit)
        return WM_CHANGE_FOUND;
    const double from = WM_SLOT(WM_AT_TIME);
    const bool pauses = may_pause && probes == WM_CAREFUL_PROBES && clear - from > WM_PAUSING_SHARE * (limit - from);
    return clear >= limit || pauses ? WM_NONE_UP_TO_CLEAR : WM_STILL_SEARCHING;
}
