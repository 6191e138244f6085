/* The lanes, and the rule by which a free worker takes a job: the most urgent that fits the memory left. */
#include "compute/core/clock.h"
#include "server/queue/state.h"
#include "server/sizes.h"

/* With more than this waiting in the tiny lane, idle CPU workers are worth waking to help. */
static const double TINY_BACKLOG_S = 1e-3;

static bool goes_before(const wm_job *a, const wm_job *b)
{
    const int ahead = a->row.info.priority - b->row.info.priority;
    return ahead > 0 || (ahead == 0 && a->row.number < b->row.number);
}

void wm_lanes_push(wm_queue *queue, wm_job *job)
{
    wm_lane *lane = &queue->lanes[job->lane];
    wm_job *ahead = TAILQ_LAST(&lane->jobs, wm_job_list);
    if (ahead && goes_before(job, TAILQ_FIRST(&lane->jobs)))
        ahead = NULL;
    while (ahead && goes_before(job, ahead))
        ahead = TAILQ_PREV(ahead, wm_job_list, in_lane);
    if (ahead)
        TAILQ_INSERT_AFTER(&lane->jobs, ahead, job, in_lane);
    else
        TAILQ_INSERT_HEAD(&lane->jobs, job, in_lane);
    wm_job_move(job, WM_STAGE_IN_LANE);
    job->passed_s = 0;
    queue->queued++;

    if (job->lane == WM_LANE_CUDA)
        pthread_cond_broadcast(&lane->ready); /* not every GPU's workers can take it */
    else
        pthread_cond_signal(&lane->ready);
    if (job->lane == WM_LANE_TINY) {
        queue->tiny_backlog_s += job->row.cost.cpu_s;
        if (queue->tiny_backlog_s > TINY_BACKLOG_S)
            pthread_cond_signal(&queue->lanes[WM_LANE_CPU].ready);
    }
}

void wm_lanes_wake(wm_queue *queue)
{
    for (int lane = WM_LANE_CPU; lane <= WM_LANE_CUDA; lane++)
        if (!TAILQ_EMPTY(&queue->lanes[lane].jobs))
            pthread_cond_broadcast(&queue->lanes[lane].ready);
}

void wm_lanes_remove(wm_queue *queue, wm_job *job)
{
    struct wm_job_list *lane = &queue->lanes[job->lane].jobs;
    TAILQ_REMOVE(lane, job, in_lane);
    queue->queued--;
    if (job->lane == WM_LANE_TINY)
        queue->tiny_backlog_s = TAILQ_EMPTY(lane) ? 0 : queue->tiny_backlog_s - job->row.cost.cpu_s;
    if (job->passed_s > 0)
        wm_lanes_wake(queue);
}

/* A fault on a GPU, or a crash of the process, takes down every job there. So a job under suspicion has no company, and
 * nor has one that cannot afford another lost attempt. */
bool wm_lanes_must_run_alone(const wm_job *job)
{
    return job->lane == WM_LANE_CUDA && (job->row.runs_alone || job->row.info.attempts >= WM_MOST_ATTEMPTS - 1);
}

/* A job that waits for another program's memory holds up nobody, since draining ours would not help it. */
static bool suits(const wm_queue *queue, const wm_device *device, const wm_job *job)
{
    return wm_placement_suits(queue, device, job) && wm_job_bytes(job) <= device->room_bytes &&
           (job->retry_s == 0 || job->retry_s <= wm_clock_s());
}

static wm_job *choose(wm_queue *queue, const wm_slot *slot)
{
    wm_job *passed = NULL;
    for (wm_job *job = TAILQ_FIRST(&queue->lanes[slot->lane].jobs); job; job = TAILQ_NEXT(job, in_lane)) {
        if (!suits(queue, slot->device, job))
            continue;
        if (wm_lanes_must_run_alone(job) && slot->device->busy > 0)
            return NULL; /* the GPU is left to empty for it */
        if (wm_memory_fits(queue, slot->device, job)) {
            if (passed && passed->passed_s == 0)
                passed->passed_s = wm_clock_s();
            return job;
        }
        if (job->passed_s > 0 && wm_clock_s() - job->passed_s > WM_PASSING_S)
            return NULL;
        passed = passed ? passed : job;
    }
    return NULL;
}

wm_job *wm_lanes_pull(wm_queue *queue, wm_slot *slot)
{
    if (slot->lane == WM_LANE_CUDA && (queue->poisoned || slot->device->is_reserved))
        return NULL;
    wm_job *job = slot->lane == WM_LANE_TINY ? NULL : choose(queue, slot);
    if (!job && slot->lane != WM_LANE_CUDA) /* tiny jobs never wait for memory */
        job = TAILQ_FIRST(&queue->lanes[WM_LANE_TINY].jobs);
    if (!job)
        return NULL;
    wm_lanes_remove(queue, job);
    wm_memory_account(queue, slot->device, job, 1);
    slot->device->is_reserved = wm_lanes_must_run_alone(job);
    return job;
}

void wm_lanes_give_back(wm_queue *queue, wm_slot *slot, const wm_job *job)
{
    wm_memory_account(queue, slot->device, job, -1);
    slot->device->is_reserved = false;
    /* A tiny job's memory can be all that a waiting job lacked, but only where a worker is idle for want of it. */
    if (job->lane != WM_LANE_TINY || queue->cpu_jobs < queue->settings->threads)
        wm_lanes_wake(queue);
}

void wm_lanes_explain_wait(const wm_queue *queue, const wm_job *job, wm_error *why)
{
    const wm_device *roomiest = NULL;
    for (const wm_device *gpu = queue->devices; job->lane == WM_LANE_CUDA && gpu < wm_queue_cpu(queue); gpu++)
        if (wm_placement_suits(queue, gpu, job) && wm_job_bytes(job) <= gpu->total_bytes &&
            (!roomiest || gpu->room_bytes > roomiest->room_bytes))
            roomiest = gpu;
    if (roomiest && wm_job_bytes(job) > roomiest->room_bytes)
        wm_error_set(why, WM_UNAVAILABLE, NULL, "%s of memory on %s, where other programs leave %s",
                     wm_size_of(wm_job_bytes(job)).text, roomiest->id, wm_size_of(roomiest->room_bytes).text);
    else
        *why = job->row.info.error;
}
