/* How a running job follows the deal: it pauses between slices, and uses as many threads as it has turns. */
#include "compute/core/clock.h"
#include "compute/core/common.h"
#include "server/queue/state.h"

#include <math.h>

/* A job is taken to want the most threads that it has asked for within this time. */
static const double DEMAND_WINDOW_S = 0.1;

/* A GPU's job may use a share of the CPU for its work on the host. */
int wm_pausing_threads(void *owner, int wanted)
{
    wm_slot *slot = owner;
    const wm_device *cpu = wm_queue_cpu(slot->queue);
    if (slot->job->lane == WM_LANE_TINY)
        return 1;
    const int allowed = slot->lane == WM_LANE_CPU ? slot->turns : cpu->turns / (cpu->running + 1);
    slot->asked_threads.most = WM_MAX(slot->asked_threads.most, wanted);
    return WM_MIN(wanted, WM_MAX(allowed, 1));
}

static void note_usable_turns(wm_slot *slot, double now_s)
{
    slot->usable_turns = WM_MAX(slot->usable_turns, slot->asked_threads.most);
    if (now_s - slot->asked_threads.since_s < DEMAND_WINDOW_S)
        return;
    slot->usable_turns = WM_MAX(slot->asked_threads.most, 1);
    slot->asked_threads.most = 0;
    slot->asked_threads.since_s = now_s;
}

/* One that must leave runs on, to the next place where it can save. */
static bool is_to_pause(const wm_slot *slot)
{
    return slot->turns == 0 && !slot->must_leave && slot->job->stop == WM_OK;
}

/* Returns for how long. */
static double pause_slot(wm_slot *slot, double now_s)
{
    wm_queue *queue = slot->queue;
    wm_shares_charge(queue, now_s);
    slot->paused_s = now_s;
    if (slot->stream)
        wm_stream_set_paused(slot->stream, true);
    while (is_to_pause(slot))
        pthread_cond_wait(&slot->wake, &queue->lock);
    if (slot->stream)
        wm_stream_set_paused(slot->stream, false);
    const double paused_s = wm_clock_s() - now_s;
    wm_shares_charge(queue, now_s + paused_s);
    slot->paused_s = 0;
    slot->origin_s += paused_s;
    slot->asked_threads.since_s += paused_s;
    return paused_s;
}

double wm_pausing_report(void *owner, const wm_progress *progress)
{
    wm_slot *slot = owner;
    if (slot->job->lane == WM_LANE_TINY)
        return 0;
    pthread_mutex_lock(&slot->queue->lock);
    const double now_s = wm_clock_s();
    wm_progress *known = &slot->job->row.info.progress;
    const double fraction = fmin(fmax(progress->fraction, known->fraction), 1);
    *known = *progress;
    known->fraction = fraction;
    if (slot->lane == WM_LANE_CPU)
        note_usable_turns(slot, now_s);
    const double paused_s = is_to_pause(slot) ? pause_slot(slot, now_s) : 0;
    pthread_mutex_unlock(&slot->queue->lock);
    return paused_s;
}
