/* One thread keeps the lanes supplied with stand-ins, and claims a job for each that a deal chooses. So the node takes
 * no more than it will start, and the rest stay for other nodes. Only tiny jobs are claimed in batches, with no
 * stand-ins. */
#include "compute/core/clock.h"
#include "server/queue/cluster/cluster.h"

#include <math.h>

enum {
    TINY_BATCH = 64,
    MOST_UNRECORDED = 1024, /* with so many ends still to store, more work would only pile up */
};

/* How often new jobs are looked at while every turn is taken, or while claims get nothing. */
static const double PEEK_EVERY_S = 0.1;

/* How long a turn is kept for a stand-in, while the store is being asked. */
static const double KEEP_TURN_S = 0.25;

/* A job that has been held for this long, and is not being made room for, goes back. */
static const double LONGEST_UNSTARTED_S = 1;

void wm_claimer_wake(wm_queue *queue, unsigned lanes)
{
    for (int lane = 0; lane < WM_LANE_COUNT; lane++)
        wm_cluster_of(queue)->may_have_work[lane] |= lanes >> lane & 1;
    pthread_cond_signal(&wm_cluster_of(queue)->to_claim);
}

/* What it frees may be all that a queued job lacked. */
void wm_claimer_note_room(wm_queue *queue, const wm_job *job)
{
    wm_claimer_wake(queue, job->lane == WM_LANE_TINY ? 0 : 1 << WM_LANE_CPU | 1 << WM_LANE_CUDA);
}

static bool is_being_placed(const wm_queue *queue, const wm_job *job)
{
    for (const wm_device *device = queue->devices; device <= wm_queue_cpu(queue); device++)
        if (job->wanted_in == device->last_deal)
            return true;
    return job->lane == WM_LANE_TINY || wm_clock_s() - job->pushed_s < LONGEST_UNSTARTED_S;
}

void wm_claimer_return_unstarted(wm_queue *queue)
{
    for (wm_job *job = LIST_FIRST(&wm_cluster_of(queue)->held); job; job = LIST_NEXT(job, in_index)) {
        const bool is_sent_away = queue->draining || job->owner->is_barred;
        if (job->stage == WM_STAGE_IN_LANE && (is_sent_away || !is_being_placed(queue, job))) {
            wm_lanes_remove(queue, job);
            (is_sent_away ? wm_job_put_back_uncounted : wm_job_suspend)(queue, job);
        }
    }
}

typedef struct {
    wm_queue *queue;
    double peek_due_s[WM_LANE_COUNT];
    int empty_claims[WM_LANE_COUNT]; /* in a row */
    wm_buffer allowed_owners;        /* a copy, to read without the lock */
} claimer;

typedef struct {
    int unfinished; /* in the lane */
    int unrecorded; /* in any */
    bool has_last_attempt;
} holdings;

static holdings count_held(wm_queue *queue, wm_lane_kind lane)
{
    holdings held = {0};
    for (const wm_job *job = LIST_FIRST(&wm_cluster_of(queue)->held); job; job = LIST_NEXT(job, in_index)) {
        if (job->stage == WM_STAGE_HANDING_OVER) {
            held.unrecorded++;
        } else if (job->lane == lane) {
            held.unfinished++;
            held.has_last_attempt |= wm_row_attempts_since_checkpoint(&job->shown) >= WM_MOST_ATTEMPTS - 1;
        }
    }
    return held;
}

/* A job on its last attempt runs apart from other such jobs that could take it down: those on any GPU, or in the same
 * batch. */
static wm_offer make_offer(const claimer *c, wm_lane_kind lane, const wm_device *device)
{
    const holdings held = count_held(c->queue, lane);
    const bool tiny = lane == WM_LANE_TINY, on_gpu = lane == WM_LANE_CUDA;
    return (wm_offer){.device = device->id,
                      .demand = {tiny     ? WM_NEEDS_LITTLE
                                 : on_gpu ? WM_NEEDS_GPU
                                          : WM_NEEDS_CPU,
                                 device->gpu.ordinal},
                      .most = held.unrecorded >= MOST_UNRECORDED ? 0
                              : tiny                             ? TINY_BATCH - held.unfinished
                                                                 : device->turns,
                      .last_attempt_after = lane == WM_LANE_CPU ? INT32_MAX : WM_MOST_ATTEMPTS - 1,
                      .most_on_last_attempt = !held.has_last_attempt,
                      .bytes = device->room_bytes,
                      .host_bytes = wm_queue_cpu(c->queue)->total_bytes,
                      .gpu_bytes = on_gpu ? -1 : wm_fleet_gpu_bytes(wm_cluster_of(c->queue)),
                      .allowed_owners = {c->allowed_owners.data, c->allowed_owners.size}};
}

/* If memory runs out, the job's lease lapses. */
static void copy_job(void *jobs, const wm_row *row, const char *contents)
{
    wm_job *job = wm_job_new(row, &(wm_error){0});
    if (!job)
        return;
    job->input_contents = wm_job_copy_contents(row, contents);
    TAILQ_INSERT_TAIL((struct wm_job_list *)jobs, job, in_lane);
}

/* Here each job stands as it did before the claim, until it is given a slot. Returns how many it got. */
static int claim(wm_queue *queue, wm_lane_kind lane, const wm_device *device, const wm_offer *offer)
{
    struct wm_job_list claimed = TAILQ_HEAD_INITIALIZER(claimed);
    pthread_mutex_unlock(&queue->lock);
    (void)wm_store_claim(queue->store, &wm_cluster_of(queue)->holder, offer, copy_job, &claimed, &(wm_error){0});
    pthread_mutex_lock(&queue->lock);
    int count = 0;
    for (wm_job *job = TAILQ_FIRST(&claimed), *next = NULL; job; job = next, count++) {
        next = TAILQ_NEXT(job, in_lane);
        job->storage = WM_ROW_STORED;
        job->lane = lane;
        job->gpu = wm_ordinal_of(queue, device);
        if (wm_job_enter(queue, job, &(wm_error){0}) == WM_OK) {
            LIST_INSERT_HEAD(&wm_cluster_of(queue)->held, job, in_index);
            wm_lanes_push(queue, job);
        }
        wm_job_drop(job);
    }
    return count;
}

/* Each of these three returns whether it asked the store. After a failure, the keeper's next beat has every lane asked
 * for again. */
static bool claim_tiny(const claimer *c)
{
    wm_queue *queue = c->queue;
    bool *may_have_work = &wm_cluster_of(queue)->may_have_work[WM_LANE_TINY];
    if (!*may_have_work)
        return false;
    const wm_offer offer = make_offer(c, WM_LANE_TINY, wm_queue_cpu(queue));
    if (offer.most < TINY_BATCH / 2)
        return false;
    *may_have_work = false;
    const int count = claim(queue, WM_LANE_TINY, wm_queue_cpu(queue), &offer);
    const wm_owner *first = LIST_FIRST(&queue->owners);
    const bool was_divided = first && LIST_NEXT(first, in_owners); /* so an owner's part may have been small */
    *may_have_work |= count >= (was_divided ? 2 : offer.most / 2);
    return true;
}

static bool claim_wanted(claimer *c, const wm_device *device)
{
    wm_queue *queue = c->queue;
    const wm_lane_kind lane = wm_lane_of(queue, device);
    wm_buffer orders = {0};
    wm_stand_ins_order(queue, device, &orders);
    const bool asks = orders.size > 0;
    if (asks) {
        wm_offer offer = make_offer(c, lane, device);
        offer.orders = (const wm_order *)orders.data;
        offer.order_count = orders.size / sizeof(wm_order);
        c->empty_claims[lane] = claim(queue, lane, device, &offer) > 0 ? 0 : c->empty_claims[lane] + 1;
        wm_stand_ins_drop(queue, device, true);
        wm_deal(queue);
        wm_cluster_of(queue)->may_have_work[lane] = true;
        c->peek_due_s[lane] = c->empty_claims[lane] > 2 ? c->peek_due_s[lane] : 0;
    }
    wm_buffer_free(&orders);
    return asks;
}

static bool peek(claimer *c, wm_lane_kind lane)
{
    wm_queue *queue = c->queue;
    const wm_device *first = lane == WM_LANE_CUDA ? queue->devices : wm_queue_cpu(queue);
    const wm_device *end = lane == WM_LANE_CUDA ? wm_queue_cpu(queue) : first + 1;
    bool has_turn = false;
    for (const wm_device *device = first; device < end; device++)
        has_turn |= wm_device_occupied(device) < device->turns;
    const bool is_due = wm_clock_s() >= c->peek_due_s[lane] || (has_turn && c->empty_claims[lane] <= 2);
    if (!wm_cluster_of(queue)->may_have_work[lane] || !is_due)
        return false;
    wm_cluster_of(queue)->may_have_work[lane] = false;
    c->peek_due_s[lane] = wm_clock_s() + PEEK_EVERY_S;
    for (const wm_device *device = first; device < end; device++) {
        const wm_offer offer = make_offer(c, lane, device);
        wm_stand_ins_peek(queue, device, &offer);
    }
    wm_deal(queue);
    return true;
}

/* The GPU that was dealt first is the least busy, and so has first choice. */
static bool claim_for_gpus(claimer *c)
{
    wm_queue *queue = c->queue;
    for (uint64_t after = 0;;) {
        const wm_device *next = NULL;
        for (const wm_device *gpu = queue->devices; gpu < wm_queue_cpu(queue); gpu++)
            if (gpu->last_deal > after && (!next || gpu->last_deal < next->last_deal))
                next = gpu;
        if (!next || claim_wanted(c, next))
            return next != NULL;
        after = next->last_deal;
    }
}

static bool ask_store(claimer *c)
{
    wm_queue *queue = c->queue;
    if (!queue->has_workers || queue->poisoned || wm_cluster_of(queue)->owners_state != WM_OWNERS_AGREED)
        return false;
    wm_buffer_free(&c->allowed_owners);
    wm_buffer_append(&c->allowed_owners, queue->allowed_owners.data, queue->allowed_owners.size);
    if (c->allowed_owners.failed)
        return false;
    queue->stand_ins_expire_s = wm_clock_s() + KEEP_TURN_S;
    bool asked = claim_tiny(c);
    asked |= claim_for_gpus(c);
    asked |= claim_wanted(c, wm_queue_cpu(queue));
    asked |= queue->gpus > 0 && peek(c, WM_LANE_CUDA);
    asked |= peek(c, WM_LANE_CPU);
    queue->stand_ins_expire_s = INFINITY;
    return asked;
}

void *wm_claimer_main(void *argument)
{
    wm_queue *queue = argument;
    wm_cluster *cluster = wm_cluster_of(queue);
    claimer c = {queue};
    pthread_mutex_lock(&queue->lock);
    while (!queue->draining) {
        if (ask_store(&c))
            continue;
        const bool is_put_off =
            cluster->may_have_work[WM_LANE_CPU] || (queue->gpus > 0 && cluster->may_have_work[WM_LANE_CUDA]);
        if (!is_put_off)
            memset(c.empty_claims, 0, sizeof c.empty_claims);
        wm_wait_until(&cluster->to_claim, &queue->lock, wm_clock_s() + (is_put_off ? PEEK_EVERY_S / 2 : 1));
    }
    for (const wm_device *device = queue->devices; device <= wm_queue_cpu(queue); device++)
        wm_stand_ins_drop(queue, device, false);
    pthread_mutex_unlock(&queue->lock);
    wm_buffer_free(&c.allowed_owners);
    return NULL;
}
