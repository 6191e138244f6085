/* The three lanes, and the rule by which a free worker takes a job: the most urgent that fits the memory left. */
#include "compute/core/clock.h"
#include "server/jobs/state.h"

/* With more than this waiting in the tiny lane, idle CPU workers are worth waking to help. */
static const double TINY_BACKLOG_S = 1e-3;

static bool goes_before(const wm_job *a, const wm_job *b)
{
    const int ahead = a->row.info.priority - b->row.info.priority;
    return ahead > 0 || (ahead == 0 && a->row.number < b->row.number);
}

void wm_queue_push(wm_jobs *jobs, wm_job *job)
{
    wm_lane *lane = &jobs->lanes[job->lane];
    wm_job *ahead = TAILQ_LAST(&lane->queue, wm_job_queue);
    if (ahead && goes_before(job, TAILQ_FIRST(&lane->queue)))
        ahead = NULL;
    while (ahead && goes_before(job, ahead))
        ahead = TAILQ_PREV(ahead, wm_job_queue, in_lane);
    if (ahead)
        TAILQ_INSERT_AFTER(&lane->queue, ahead, job, in_lane);
    else
        TAILQ_INSERT_HEAD(&lane->queue, job, in_lane);
    job->in_queue = true;
    job->passed_s = 0;
    jobs->queued++;

    if (job->lane == WM_LANE_CUDA)
        pthread_cond_broadcast(&lane->ready); /* not every GPU's workers can take it */
    else
        pthread_cond_signal(&lane->ready);
    if (job->lane == WM_LANE_TINY) {
        jobs->tiny_backlog_s += job->row.cost.cpu_s;
        if (jobs->tiny_backlog_s > TINY_BACKLOG_S)
            pthread_cond_signal(&jobs->lanes[WM_LANE_CPU].ready);
    }
}

void wm_queue_wake(wm_jobs *jobs)
{
    for (int lane = WM_LANE_CPU; lane < WM_LANES; lane++)
        if (!TAILQ_EMPTY(&jobs->lanes[lane].queue))
            pthread_cond_broadcast(&jobs->lanes[lane].ready);
}

void wm_queue_remove(wm_jobs *jobs, wm_job *job)
{
    struct wm_job_queue *queue = &jobs->lanes[job->lane].queue;
    TAILQ_REMOVE(queue, job, in_lane);
    job->in_queue = false;
    jobs->queued--;
    if (job->lane == WM_LANE_TINY)
        jobs->tiny_backlog_s = TAILQ_EMPTY(queue) ? 0 : jobs->tiny_backlog_s - job->row.cost.cpu_s;
    if (job->passed_s > 0)
        wm_queue_wake(jobs);
}

static bool is_last_attempt(const wm_job *job)
{
    return job->lane == WM_LANE_CUDA && job->row.info.attempts == WM_MOST_ATTEMPTS - 1;
}

/* A job that waits for another program's memory holds up nobody, since draining ours would not help it. Any stream may
 * report another's fault, so two jobs never take their last attempts side by side. */
static bool suits(const wm_jobs *jobs, const wm_device *device, const wm_job *job)
{
    return wm_devices_suit(jobs, device, job) && wm_job_bytes(job) <= device->room_bytes &&
           !(is_last_attempt(job) && jobs->last_attempt);
}

static wm_job *choose(wm_jobs *jobs, const wm_worker *worker)
{
    wm_job *passed = NULL;
    for (wm_job *job = TAILQ_FIRST(&jobs->lanes[worker->lane].queue); job; job = TAILQ_NEXT(job, in_lane)) {
        if (!suits(jobs, worker->device, job))
            continue;
        if (wm_memory_fits(jobs, worker->device, job)) {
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

wm_job *wm_queue_pull(wm_jobs *jobs, wm_worker *worker)
{
    if (worker->lane == WM_LANE_CUDA && jobs->poisoned)
        return NULL;
    wm_job *job = worker->lane == WM_LANE_TINY ? NULL : choose(jobs, worker);
    if (!job && worker->lane != WM_LANE_CUDA) /* tiny jobs never wait for memory */
        job = TAILQ_FIRST(&jobs->lanes[WM_LANE_TINY].queue);
    if (!job)
        return NULL;
    wm_queue_remove(jobs, job);
    wm_memory_account(jobs, worker->device, job, 1);
    if (is_last_attempt(job))
        jobs->last_attempt = job;
    return job;
}

void wm_queue_give_back(wm_jobs *jobs, wm_worker *worker, const wm_job *job)
{
    wm_memory_account(jobs, worker->device, job, -1);
    if (jobs->last_attempt == job)
        jobs->last_attempt = NULL;
    /* A tiny job's memory can be all that a waiting job lacked, but only where a worker is idle for want of it. */
    if (job->lane != WM_LANE_TINY || jobs->cpu_jobs < jobs->settings->threads)
        wm_queue_wake(jobs);
}
