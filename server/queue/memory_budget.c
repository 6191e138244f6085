#include "server/queue/memory_budget.h"

#include "server/sizes.h"

#include <math.h>

/* Each request may hold this much uncounted, so polls and tiny jobs are never refused and take no lock.
 * --max-connections bounds the sum. */
static const double UNCOUNTED_BYTES = 64 << 10;

static double counted_bytes(double bytes)
{
    return fmax(bytes - UNCOUNTED_BYTES, 0);
}

static bool borrow(wm_memory_budget *budget, double bytes, bool only_ask)
{
    const double total = budget->held_bytes + bytes, more = counted_bytes(total) - counted_bytes(budget->held_bytes);
    wm_status status = WM_OK;
    if (counted_bytes(total) > budget->limit_bytes)
        status = wm_fail(
            &budget->refusal, WM_EXCEEDS_LIMIT, NULL,
            "the request needs at least %s of memory, and there is %s (--max-memory); as NPY, an array needs the least",
            wm_size_of(total).text, wm_size_of(budget->limit_bytes).text);
    else if (more > 0)
        status = wm_queue_borrow(budget->queue, more, only_ask, &budget->refusal);
    budget->refused |= status != WM_OK;
    if (status == WM_OK && !only_ask)
        budget->held_bytes = total;
    return status == WM_OK;
}

bool wm_memory_budget_fits(wm_memory_budget *budget, double bytes)
{
    return borrow(budget, bytes, true);
}

bool wm_memory_budget_take(wm_memory_budget *budget, double bytes)
{
    return borrow(budget, bytes, false);
}

static bool take(void *budget, size_t bytes)
{
    return wm_memory_budget_take(budget, (double)bytes);
}

void wm_memory_budget_open(wm_memory_budget *budget, wm_queue *queue, double limit_bytes)
{
    *budget = (wm_memory_budget){.meter = {take, budget}, .queue = queue, .limit_bytes = limit_bytes};
}

void wm_memory_budget_release(wm_memory_budget *budget)
{
    if (budget->held_bytes > UNCOUNTED_BYTES)
        wm_queue_repay(budget->queue, counted_bytes(budget->held_bytes));
    budget->held_bytes = 0;
}
