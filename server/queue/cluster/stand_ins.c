/* The heads of the owners' queues in the store, as the deal sees them. */
#include "compute/core/clock.h"
#include "compute/core/common.h"
#include "server/queue/cluster/cluster.h"

#include <math.h>

/* How long a new job is left for a node that has room, before it may displace one here. */
static const double DEFER_S = 0.3;

static bool is_of(const wm_queue *queue, const wm_device *device, const wm_job *job, bool only_wanted)
{
    return job->stage == WM_STAGE_STAND_IN && job->gpu == wm_ordinal_of(queue, device) &&
           (!only_wanted || job->wanted_in == device->last_deal);
}

void wm_stand_ins_drop(wm_queue *queue, const wm_device *device, bool only_wanted)
{
    const wm_lane_kind lane = wm_lane_of(queue, device);
    for (wm_job *job = wm_lanes_next(queue, lane, NULL), *next = NULL; job; job = next) {
        next = wm_lanes_next(queue, lane, job);
        if (is_of(queue, device, job, only_wanted)) {
            wm_lanes_remove(queue, job);
            wm_job_drop(job);
        }
    }
}

static void copy_row(void *jobs, const wm_row *row)
{
    wm_job *job = wm_job_new(row, &(wm_error){0});
    if (job)
        TAILQ_INSERT_TAIL((struct wm_job_list *)jobs, job, in_lane);
}

static void enter(wm_queue *queue, const wm_device *device, wm_job *job)
{
    if (wm_owners_attach(queue, job, &(wm_error){0}) != WM_OK) {
        wm_job_drop(job);
        return;
    }
    wm_job_move(job, WM_STAGE_STAND_IN);
    job->lane = wm_lane_of(queue, device);
    job->gpu = wm_ordinal_of(queue, device);
    const double waited_s = (double)(wm_date_us() - WM_MAX(job->row.info.created_us, job->row.retry_us)) / 1e6;
    if (waited_s < DEFER_S && waited_s > -DEFER_S && wm_fleet_has_room_elsewhere(queue, device, job))
        job->defer_s = wm_clock_s() + DEFER_S - waited_s;
    wm_lanes_insert(queue, job);
}

/* Smaller jobs from further back are of use only while a turn is free. If the store fails, there are none. */
void wm_stand_ins_peek(wm_queue *queue, const wm_device *device, const wm_offer *offer)
{
    struct wm_job_list found = TAILQ_HEAD_INITIALIZER(found);
    const bool has_turn = wm_device_occupied(device) < device->turns;
    const double free_bytes = has_turn ? wm_memory_free(queue, device).device_bytes : 0;
    pthread_mutex_unlock(&queue->lock);
    (void)wm_store_peek(queue->store, offer, free_bytes, copy_row, &found, &(wm_error){0});
    pthread_mutex_lock(&queue->lock);
    wm_stand_ins_drop(queue, device, false);
    for (wm_job *job = TAILQ_FIRST(&found), *next = NULL; job; job = next) {
        next = TAILQ_NEXT(job, in_lane);
        enter(queue, device, job);
    }
}

/* Another node may take the very jobs first, so an order is for any like them. It is for as many as are sure to fit. */
void wm_stand_ins_order(wm_queue *queue, const wm_device *device, wm_buffer *orders)
{
    const double free_bytes = wm_memory_free(queue, device).device_bytes;
    const wm_lane *lane = &queue->lanes[wm_lane_of(queue, device)];
    for (const wm_account *account = TAILQ_FIRST(&lane->accounts); account; account = TAILQ_NEXT(account, in_lane)) {
        wm_order order = {0};
        for (const wm_job *job = TAILQ_FIRST(&account->jobs); job; job = TAILQ_NEXT(job, in_lane)) {
            if (!is_of(queue, device, job, true))
                continue;
            const double bytes = fmax(order.most_bytes, wm_job_bytes(job));
            if (order.count > 0 && (order.count + 1) * bytes > free_bytes)
                break;
            order = (wm_order){.count = order.count + 1, job->row.info.priority, bytes};
        }
        wm_text_copy(order.owner, sizeof order.owner, account->owner->name);
        if (order.count > 0)
            wm_buffer_append(orders, &order, sizeof order);
    }
}
