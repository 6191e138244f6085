/* The lanes. In each, every owner has a list of jobs. */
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

void wm_lanes_insert(wm_queue *queue, wm_job *job)
{
    struct wm_job_list *jobs = &wm_account_of(job)->jobs;
    wm_job *ahead = TAILQ_LAST(jobs, wm_job_list);
    if (ahead && goes_before(job, TAILQ_FIRST(jobs)))
        ahead = NULL;
    while (ahead && goes_before(job, ahead))
        ahead = TAILQ_PREV(ahead, wm_job_list, in_lane);
    if (ahead)
        TAILQ_INSERT_AFTER(jobs, ahead, job, in_lane);
    else
        TAILQ_INSERT_HEAD(jobs, job, in_lane);
    queue->lanes[job->lane].jobs++;
    job->pushed_s = job->lane == WM_LANE_TINY ? 0 : wm_clock_s();
}

void wm_lanes_count_queued(wm_queue *queue, const wm_job *job, int sign)
{
    if (job->stage == WM_STAGE_IN_LANE && job->row.info.status == WM_JOB_QUEUED) {
        queue->queued += sign;
        job->owner->queued += sign;
    }
}

/* The spare slots never help, so that a long job can always have one. */
static bool can_help(const wm_queue *queue, const wm_slot *slot)
{
    const wm_device *cpu = wm_queue_cpu(queue);
    return slot->lane == WM_LANE_CPU && slot - cpu->slots < cpu->turns &&
           cpu->running + queue->tiny_helpers < cpu->turns;
}

static void wake_tiny_workers(wm_queue *queue)
{
    pthread_cond_signal(&queue->slots[0].wake);
    WM_FOR_EACH_SLOT (slot, wm_queue_cpu(queue)) {
        if (!slot->job) {
            if (can_help(queue, slot))
                pthread_cond_signal(&slot->wake);
            return;
        }
    }
}

void wm_lanes_push_batched(wm_queue *queue, wm_job *job)
{
    wm_job_move(job, WM_STAGE_IN_LANE);
    wm_lanes_insert(queue, job);
    wm_lanes_count_queued(queue, job, 1);
    if (job->lane != WM_LANE_TINY)
        return;
    queue->tiny_backlog_s += job->row.cost.cpu_s;
    if (queue->tiny_backlog_s > TINY_BACKLOG_S)
        wake_tiny_workers(queue);
}

void wm_lanes_push(wm_queue *queue, wm_job *job)
{
    wm_lanes_push_batched(queue, job);
    if (job->lane == WM_LANE_TINY)
        pthread_cond_signal(&queue->slots[0].wake);
}

/* The signal comes after the unlock, so that the worker does not wake only to wait for the lock. */
void wm_queue_end_batch(wm_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    const bool has_jobs = queue->lanes[WM_LANE_TINY].jobs > 0;
    pthread_mutex_unlock(&queue->lock);
    if (has_jobs)
        pthread_cond_signal(&queue->slots[0].wake);
}

void wm_lanes_remove(wm_queue *queue, wm_job *job)
{
    const int left = --queue->lanes[job->lane].jobs;
    TAILQ_REMOVE(&wm_account_of(job)->jobs, job, in_lane);
    wm_lanes_count_queued(queue, job, -1);
    if (job->lane == WM_LANE_TINY)
        queue->tiny_backlog_s = left == 0 ? 0 : queue->tiny_backlog_s - job->row.cost.cpu_s;
}

/* Tiny jobs never wait for memory, and never pause. */
wm_job *wm_lanes_next_tiny(wm_queue *queue, const wm_slot *slot)
{
    const bool may = slot->lane == WM_LANE_TINY || can_help(queue, slot);
    const wm_account *account = may ? wm_shares_choose_tiny(queue) : NULL;
    return account ? TAILQ_FIRST(&account->jobs) : NULL;
}

wm_job *wm_lanes_next(const wm_queue *queue, wm_lane_kind lane, const wm_job *after)
{
    if (after && TAILQ_NEXT(after, in_lane))
        return TAILQ_NEXT(after, in_lane);
    const wm_account *account =
        after ? TAILQ_NEXT(wm_account_of(after), in_lane) : TAILQ_FIRST(&queue->lanes[lane].accounts);
    while (account && TAILQ_EMPTY(&account->jobs))
        account = TAILQ_NEXT(account, in_lane);
    return account ? TAILQ_FIRST(&account->jobs) : NULL;
}

void wm_lanes_requeue_evicted(wm_queue *queue)
{
    for (wm_lane_kind lane = WM_LANE_CPU; lane <= WM_LANE_CUDA; lane++) {
        for (wm_job *job = wm_lanes_next(queue, lane, NULL), *next = NULL; job; job = next) {
            next = wm_lanes_next(queue, lane, job);
            if (job->stage == WM_STAGE_IN_LANE && job->row.info.status == WM_JOB_RUNNING &&
                (queue->draining || job->owner->is_barred)) {
                wm_lanes_remove(queue, job);
                wm_job_put_back_uncounted(queue, job);
            }
        }
    }
}

void wm_lanes_explain_wait(const wm_queue *queue, const wm_job *job, wm_error *why)
{
    const wm_device *roomiest = NULL;
    for (const wm_device *gpu = queue->devices; job->lane == WM_LANE_CUDA && gpu < wm_queue_cpu(queue); gpu++)
        if (wm_placement_suits(queue, gpu, job) && wm_job_bytes(job) <= gpu->total_bytes &&
            (!roomiest || gpu->room_bytes > roomiest->room_bytes))
            roomiest = gpu;
    if (job->owner->is_barred)
        *why = wm_owner_barred;
    else if (roomiest && wm_job_bytes(job) > roomiest->room_bytes)
        wm_error_set(why, WM_UNAVAILABLE, NULL, "%s of memory on %s, where other programs leave %s",
                     wm_size_of(wm_job_bytes(job)).text, roomiest->id, wm_size_of(roomiest->room_bytes).text);
    else
        *why = job->row.info.error;
}
