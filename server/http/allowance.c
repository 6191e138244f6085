#include "server/http/allowance.h"

#include "server/sizes.h"

#include <math.h>

/* So that polls and tiny jobs are never refused, and take no lock. --max-connections bounds the sum. */
static const double FREE_BYTES = 64 << 10;

static double owed_for(double bytes)
{
    return fmax(bytes - FREE_BYTES, 0);
}

static bool borrow(wm_allowance *allowance, double bytes, bool only_ask)
{
    const double total = allowance->held_bytes + bytes, more = owed_for(total) - owed_for(allowance->held_bytes);
    wm_status status = WM_OK;
    if (owed_for(total) > allowance->limit_bytes)
        status = wm_fail(
            &allowance->refusal, WM_EXCEEDS_LIMIT, NULL,
            "the request needs at least %s of memory, and there is %s (--max-memory); as NPY, an array needs the least",
            wm_size_of(total).text, wm_size_of(allowance->limit_bytes).text);
    else if (more > 0)
        status = wm_queue_borrow(allowance->queue, more, only_ask, &allowance->refusal);
    allowance->refused |= status != WM_OK;
    if (status == WM_OK && !only_ask)
        allowance->held_bytes = total;
    return status == WM_OK;
}

bool wm_allowance_ask(wm_allowance *allowance, double bytes)
{
    return borrow(allowance, bytes, true);
}

bool wm_allowance_take(wm_allowance *allowance, double bytes)
{
    return borrow(allowance, bytes, false);
}

static bool take(void *allowance, size_t bytes)
{
    return wm_allowance_take(allowance, (double)bytes);
}

void wm_allowance_open(wm_allowance *allowance, wm_queue *queue, double limit_bytes)
{
    *allowance = (wm_allowance){.meter = {take, allowance}, .queue = queue, .limit_bytes = limit_bytes};
}

void wm_allowance_settle(wm_allowance *allowance)
{
    if (allowance->held_bytes > FREE_BYTES)
        wm_queue_repay(allowance->queue, owed_for(allowance->held_bytes));
    allowance->held_bytes = 0;
}
