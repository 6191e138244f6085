/* The memory that one request holds: its body, the arrays decoded from that, and then its reply. All but the first
 * 64 kB counts against --max-memory. It belongs to whichever thread has the request. */
#pragma once

#include "server/queue/queue.h"

typedef struct {
    wm_meter meter; /* for the request's arenas and buffers */
    wm_queue *queue;
    double limit_bytes, held_bytes;
    bool refused;
    wm_error refusal; /* the reason to give the client; an arena or buffer reports only "out of memory" */
} wm_memory_budget;

void wm_memory_budget_open(wm_memory_budget *budget, wm_queue *queue, double limit_bytes);

/* Whether that much could be had now. It takes nothing, so a size that a client only claims costs nobody anything. */
bool wm_memory_budget_fits(wm_memory_budget *budget, double bytes);
bool wm_memory_budget_take(wm_memory_budget *budget, double bytes);

/* Gives back all that was taken. Call it once that memory has been freed. */
void wm_memory_budget_release(wm_memory_budget *budget);
