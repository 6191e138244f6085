/* How a caller stops decoding, encoding or drawing that nobody wants any more. */
#pragma once

#include "compute/core/error.h"

#include <stdbool.h>

/* `is_set` is called on the working thread, up to tens of thousands of times a second, so it must be cheap. Work on a
 * few kilobytes never calls it. A zeroed interrupt is never set. */
typedef struct {
    bool (*is_set)(void *context);
    void *context;
} wm_interrupt;

/* Counts the work of one operation, and asks its interrupt at intervals. Once that is set the poller stays stopped, so
 * an inner loop may simply end early and leave the failure to the outermost function. */
typedef struct {
    wm_interrupt interrupt;
    size_t work; /* since the interrupt was last asked */
    bool stopped;
} wm_poller;

/* A unit of work is about one byte of text, one cell or one pixel, and takes at most about 100 ns. */
enum { WM_POLL_INTERVAL = 1 << 15 };

/* Adds `work` units, and returns whether to stop. A NULL poller never stops. */
static inline bool wm_poll(wm_poller *poller, size_t work)
{
    if (!poller)
        return false;
    poller->work += work;
    if (poller->work >= WM_POLL_INTERVAL && !poller->stopped) {
        poller->work = 0;
        poller->stopped = poller->interrupt.is_set && poller->interrupt.is_set(poller->interrupt.context);
    }
    return poller->stopped;
}

/* The same, as a status: WM_CANCELLED if the work is to stop. */
static inline wm_status wm_poll_status(wm_poller *poller, size_t work, wm_error *err)
{
    return wm_poll(poller, work) ? wm_fail(err, WM_CANCELLED, NULL, "the request was interrupted") : WM_OK;
}
