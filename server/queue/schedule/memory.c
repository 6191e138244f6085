/* Who holds how much memory. On the host, running jobs may take all of --max-memory and so may requests, but together
 * they get only a quarter more. So neither can shut the other out, and the sum has a bound. */
#include "server/queue/state.h"
#include "server/sizes.h"

#include <math.h>

static const double TOGETHER = 1.25;

static bool host_has_room(const wm_queue *queue, double held_bytes, double more_bytes)
{
    const wm_device *cpu = wm_queue_cpu(queue);
    return held_bytes + more_bytes <= cpu->total_bytes &&
           cpu->used_bytes + queue->lent_bytes + more_bytes <= TOGETHER * cpu->total_bytes;
}

/* A GPU's job needs some of the host too. */
bool wm_memory_fits(const wm_queue *queue, const wm_device *device, const wm_job *job)
{
    const wm_device *cpu = wm_queue_cpu(queue);
    return device->used_bytes + wm_job_bytes(job) <= device->room_bytes &&
           host_has_room(queue, cpu->used_bytes, device == cpu ? wm_job_bytes(job) : job->row.cost.host_bytes);
}

static void account_bytes(wm_queue *queue, wm_device *device, const wm_job *job, int sign)
{
    wm_device *cpu = wm_queue_cpu(queue);
    device->used_bytes += sign * ceil(wm_job_bytes(job));
    device->peak_bytes = fmax(device->peak_bytes, device->used_bytes);
    if (device != cpu)
        cpu->used_bytes += sign * ceil(job->row.cost.host_bytes);
}

void wm_memory_account(wm_queue *queue, wm_device *device, const wm_job *job, int sign)
{
    account_bytes(queue, device, job, sign);
    device->busy += sign;
    if (job->lane == WM_LANE_CPU)
        queue->cpu_jobs += sign;
}

bool wm_memory_resize(wm_queue *queue, wm_device *device, wm_job *job, const wm_cost *wanted)
{
    const wm_cost held = job->row.cost;
    account_bytes(queue, device, job, -1);
    wm_job_set_bytes(job, wanted);
    const bool fits = wm_memory_fits(queue, device, job);
    if (!fits)
        wm_job_set_bytes(job, &held);
    account_bytes(queue, device, job, 1);
    return fits;
}

wm_status wm_queue_borrow(wm_queue *queue, double bytes, bool only_ask, wm_error *err)
{
    pthread_mutex_lock(&queue->lock);
    const bool spared = host_has_room(queue, queue->lent_bytes, bytes);
    const double held_bytes = wm_queue_cpu(queue)->used_bytes + queue->lent_bytes;
    queue->lent_bytes += spared && !only_ask ? bytes : 0;
    pthread_mutex_unlock(&queue->lock);
    if (spared)
        return WM_OK;
    return wm_fail(err, WM_UNAVAILABLE, NULL,
                   "jobs and requests hold %s of memory, so there is none to spare now (--max-memory)",
                   wm_size_of(held_bytes).text);
}

void wm_queue_repay(wm_queue *queue, double bytes)
{
    pthread_mutex_lock(&queue->lock);
    queue->lent_bytes -= bytes;
    wm_lanes_wake(queue);
    pthread_mutex_unlock(&queue->lock);
}
