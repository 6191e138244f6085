/* The memory that one request holds: its body, the arrays decoded from that, and then its reply. All but a little is
 * borrowed from --max-memory. It belongs to whichever thread has the request. */
#pragma once

#include "server/queue/queue.h"

typedef struct {
    wm_meter meter; /* for the request's arenas and buffers */
    wm_queue *queue;
    double limit_bytes, held_bytes;
    bool refused;
    wm_error refusal; /* why; what was refused knows only that it got no memory */
} wm_allowance;

void wm_allowance_open(wm_allowance *allowance, wm_queue *queue, double limit_bytes);

/* Whether that much could be had now. It takes nothing, so a size that a client only claims costs nobody anything. */
bool wm_allowance_ask(wm_allowance *allowance, double bytes);
bool wm_allowance_take(wm_allowance *allowance, double bytes);

/* Call once all that was taken has been freed. */
void wm_allowance_settle(wm_allowance *allowance);
