/* One thread claims jobs for the node's idle workers, and puts them in the lanes. It takes no more than can start at
 * once, so the rest stay for other nodes; only tiny jobs come by the handful. */
#include "server/jobs/cluster/cluster.h"

#include <math.h>

enum {
    TINY_HANDFUL = 64,
    MOST_UNRECORDED = 1024, /* with so many ends still to store, more work would only pile up */
};

void wm_claimer_wake(wm_jobs *jobs, unsigned lanes)
{
    for (int lane = 0; lane < WM_LANES; lane++)
        jobs->cluster->hungry[lane] |= lanes >> lane & 1;
    pthread_cond_signal(&jobs->cluster->to_claim);
}

/* What it frees may be all that a queued job lacked. */
void wm_claimer_note_return(wm_jobs *jobs, wm_job *job)
{
    job->returning = true;
    wm_claimer_wake(jobs, job->lane == WM_LANE_TINY ? 0 : 1 << WM_LANE_CPU | 1 << WM_LANE_CUDA);
}

typedef struct {
    wm_jobs *jobs;
    wm_lane_kind lane;
    const wm_device *device;
    int count;
    bool crowded; /* it must wait for room, whatever the store has */
} claim;

/* A job on its last attempt runs apart from other such jobs that could take it down: those on any GPU, or in the same
 * handful. */
static wm_room measure_room(claim *c)
{
    const wm_jobs *jobs = c->jobs;
    const wm_device *cpu = wm_jobs_cpu(jobs);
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
                    .gpu_bytes = wm_fleet_gpu_bytes(jobs->cluster),
                    .patience_s = WM_PASSING_S};
    int unrecorded = 0;
    for (const wm_job *job = LIST_FIRST(&jobs->cluster->held); job; job = LIST_NEXT(job, in_cluster)) {
        unrecorded += job->returning;
        if (job->returning)
            continue;
        room.host_free_bytes -= job->lane == WM_LANE_CUDA ? job->row.cost.io_bytes : wm_job_bytes(job);
        if (job->lane != c->lane)
            continue;
        if (job->shown.info.attempts >= room.last_attempt_after)
            room.most_on_last_attempt = 0;
        if (!on_gpu || job->gpu == room.offer.gpu) {
            room.most--;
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
    job->stored = true;
    job->lane = c->lane;
    job->gpu = c->lane == WM_LANE_CUDA ? c->device->gpu.ordinal : WM_ANY_GPU;
    pthread_mutex_lock(&c->jobs->lock);
    wm_job_enter(c->jobs, job);
    LIST_INSERT_HEAD(&c->jobs->cluster->held, job, in_cluster);
    wm_queue_push(c->jobs, job);
    pthread_mutex_unlock(&c->jobs->lock);
    wm_job_drop(job);
    c->count++;
}

/* Returns whether it asked the store. A lane stays hungry while it has no room, or a claim fills it. After a failure
 * the keeper's next beat makes it hungry again. */
static bool claim_for_lane(wm_jobs *jobs, wm_lane_kind lane)
{
    wm_cluster *cluster = jobs->cluster;
    const wm_device *first = lane == WM_LANE_CUDA ? jobs->devices : wm_jobs_cpu(jobs);
    const wm_device *end = lane == WM_LANE_CUDA ? wm_jobs_cpu(jobs) : first + 1;
    bool asked = false;
    cluster->hungry[lane] = false;
    for (const wm_device *device = first; device < end && !jobs->draining && !jobs->poisoned; device++) {
        claim c = {jobs, lane, device};
        const wm_room room = measure_room(&c);
        if (!c.crowded) {
            pthread_mutex_unlock(&jobs->lock);
            (void)wm_store_claim(jobs->store, &cluster->holder, &room, hold, &c, &(wm_error){0});
            pthread_mutex_lock(&jobs->lock);
            asked = true;
        }
        cluster->hungry[lane] |= c.crowded || c.count == room.most;
    }
    return asked;
}

void *wm_claimer_main(void *argument)
{
    wm_jobs *jobs = argument;
    pthread_mutex_lock(&jobs->lock);
    while (!jobs->draining) {
        bool asked = false;
        for (wm_lane_kind lane = WM_LANE_TINY; lane < WM_LANES; lane++)
            asked |= jobs->cluster->hungry[lane] && claim_for_lane(jobs, lane);
        if (!asked)
            pthread_cond_wait(&jobs->cluster->to_claim, &jobs->lock);
    }
    pthread_mutex_unlock(&jobs->lock);
    return NULL;
}
