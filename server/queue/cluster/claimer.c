/* One thread claims jobs for the node's idle workers, and puts them in the lanes. It takes no more than can start at
 * once, so the rest stay for other nodes; only tiny jobs come by the handful. */
#include "server/queue/cluster/cluster.h"

#include <math.h>

enum {
    TINY_HANDFUL = 64,
    MOST_UNRECORDED = 1024, /* with so many ends still to store, more work would only pile up */
};

void wm_claimer_wake(wm_queue *queue, unsigned lanes)
{
    for (int lane = 0; lane < WM_LANE_COUNT; lane++)
        wm_cluster_of(queue)->hungry[lane] |= lanes >> lane & 1;
    pthread_cond_signal(&wm_cluster_of(queue)->to_claim);
}

/* What it frees may be all that a queued job lacked. */
void wm_claimer_note_room(wm_queue *queue, const wm_job *job)
{
    wm_claimer_wake(queue, job->lane == WM_LANE_TINY ? 0 : 1 << WM_LANE_CPU | 1 << WM_LANE_CUDA);
}

typedef struct {
    wm_queue *queue;
    wm_lane_kind lane;
    const wm_device *device;
    int count;
    bool crowded; /* it must wait for room, whatever the store has */
} claim;

/* A job on its last attempt runs apart from other such jobs that could take it down: those on any GPU, or in the same
 * handful. */
static wm_room measure_room(claim *c)
{
    wm_queue *queue = c->queue;
    const wm_device *cpu = wm_queue_cpu(queue);
    const bool tiny = c->lane == WM_LANE_TINY, on_gpu = c->lane == WM_LANE_CUDA;
    wm_room room = {.device = c->device->id,
                    .offer = {tiny     ? WM_NEEDS_LITTLE
                              : on_gpu ? WM_NEEDS_GPU
                                       : WM_NEEDS_CPU,
                              c->device->gpu.ordinal},
                    .most = tiny ? TINY_HANDFUL : c->device->streams,
                    .last_attempt_after = c->lane == WM_LANE_CPU ? INT32_MAX : WM_MOST_ATTEMPTS - 1,
                    .most_on_last_attempt = 1,
                    .total_bytes = c->device->room_bytes,
                    .free_bytes = tiny ? INFINITY : c->device->room_bytes,
                    .host_total_bytes = cpu->total_bytes,
                    .host_free_bytes = tiny ? INFINITY : cpu->total_bytes,
                    .gpu_bytes = wm_fleet_gpu_bytes(wm_cluster_of(queue)),
                    .patience_s = WM_PASSING_S};
    int unrecorded = 0;
    for (const wm_job *job = LIST_FIRST(&wm_cluster_of(queue)->held); job; job = LIST_NEXT(job, in_index)) {
        unrecorded += job->stage == WM_STAGE_HANDING_OVER;
        if (job->stage == WM_STAGE_HANDING_OVER)
            continue;
        room.host_free_bytes -= job->lane == WM_LANE_CUDA ? job->row.cost.host_bytes : wm_job_bytes(job);
        if (job->lane != c->lane)
            continue;
        if (job->shown.info.attempts >= room.last_attempt_after)
            room.most_on_last_attempt = 0;
        if (!on_gpu || job->gpu == room.offer.gpu) {
            room.most = wm_lanes_must_run_alone(job) ? 0 : room.most - 1;
            room.free_bytes -= wm_job_bytes(job);
        }
    }
    room.free_bytes = on_gpu ? room.free_bytes : room.host_free_bytes;
    c->crowded = room.most < (tiny ? TINY_HANDFUL / 2 : 1) || unrecorded >= MOST_UNRECORDED;
    return room;
}

/* Here the job is queued again, as it was before the claim, until a worker begins it. If memory runs out, its lease
 * lapses. */
static void hold(void *context, const wm_row *row, const char *contents)
{
    claim *c = context;
    wm_job *job = wm_job_new(row, &(wm_error){0});
    if (!job)
        return;
    job->input_contents = wm_job_copy_contents(row, contents);
    job->row.info.status = WM_JOB_QUEUED;
    job->row.info.attempts--;
    job->row.info.started_us = 0;
    job->row.info.run_s = 0;
    *job->row.info.device = '\0';
    job->storage = WM_ROW_STORED;
    job->lane = c->lane;
    job->gpu = c->lane == WM_LANE_CUDA ? c->device->gpu.ordinal : WM_ANY_GPU;
    pthread_mutex_lock(&c->queue->lock);
    wm_job_enter(c->queue, job);
    LIST_INSERT_HEAD(&wm_cluster_of(c->queue)->held, job, in_index);
    wm_lanes_push(c->queue, job);
    pthread_mutex_unlock(&c->queue->lock);
    wm_job_drop(job);
    c->count++;
}

/* Returns whether it asked the store. A lane stays hungry while it has no room, or a claim fills it. After a failure
 * the keeper's next beat makes it hungry again. */
static bool claim_for_lane(wm_queue *queue, wm_lane_kind lane)
{
    wm_cluster *cluster = wm_cluster_of(queue);
    const wm_device *first = lane == WM_LANE_CUDA ? queue->devices : wm_queue_cpu(queue);
    const wm_device *end = lane == WM_LANE_CUDA ? wm_queue_cpu(queue) : first + 1;
    bool asked = false;
    cluster->hungry[lane] = false;
    for (const wm_device *device = first; device < end && !queue->draining && !queue->poisoned; device++) {
        claim c = {queue, lane, device};
        const wm_room room = measure_room(&c);
        if (!c.crowded) {
            pthread_mutex_unlock(&queue->lock);
            (void)wm_store_claim(queue->store, &cluster->holder, &room, hold, &c, &(wm_error){0});
            pthread_mutex_lock(&queue->lock);
            asked = true;
        }
        cluster->hungry[lane] |= c.crowded || c.count == room.most;
    }
    return asked;
}

void *wm_claimer_main(void *argument)
{
    wm_queue *queue = argument;
    pthread_mutex_lock(&queue->lock);
    while (!queue->draining) {
        bool asked = false;
        for (wm_lane_kind lane = WM_LANE_TINY; lane <= WM_LANE_CUDA; lane++)
            asked |= wm_cluster_of(queue)->hungry[lane] && claim_for_lane(queue, lane);
        if (!asked)
            pthread_cond_wait(&wm_cluster_of(queue)->to_claim, &queue->lock);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}
