/* Who holds how much memory. On the host, running jobs may use all of --max-memory, and so may requests. Together they
 * may use 1.25 times that, so neither can starve the other. */
#include "server/queue/state.h"
#include "server/sizes.h"

#include <math.h>

static const double TOGETHER = 1.25;

/* For jobs or for requests, whichever hold `held_bytes`. */
static double host_room(const wm_queue *queue, double held_bytes)
{
    const wm_device *cpu = wm_queue_cpu(queue);
    return fmin(cpu->total_bytes - held_bytes, TOGETHER * cpu->total_bytes - cpu->used_bytes - queue->lent_bytes);
}

wm_room wm_memory_free(const wm_queue *queue, const wm_device *device)
{
    return (wm_room){device->room_bytes - device->used_bytes, host_room(queue, wm_queue_cpu(queue)->used_bytes)};
}

wm_room wm_memory_need(const wm_queue *queue, const wm_device *device, const wm_job *job)
{
    const double bytes = ceil(wm_job_bytes(job));
    return (wm_room){bytes, device == wm_queue_cpu(queue) ? bytes : ceil(job->row.cost.host_bytes)};
}

void wm_memory_account(wm_queue *queue, wm_device *device, const wm_job *job, int sign)
{
    wm_device *cpu = wm_queue_cpu(queue);
    const wm_room need = wm_memory_need(queue, device, job);
    device->used_bytes += sign * need.device_bytes;
    device->peak_bytes = fmax(device->peak_bytes, device->used_bytes);
    if (device != cpu)
        cpu->used_bytes += sign * need.host_bytes;
}

bool wm_memory_resize(wm_queue *queue, wm_device *device, wm_job *job, const wm_cost *wanted)
{
    const wm_cost held = job->row.cost;
    wm_memory_account(queue, device, job, -1);
    wm_job_set_bytes(job, wanted);
    const bool fits = wm_room_holds(wm_memory_free(queue, device), wm_memory_need(queue, device, job));
    if (!fits)
        wm_job_set_bytes(job, &held);
    wm_memory_account(queue, device, job, 1);
    return fits;
}

wm_status wm_queue_borrow(wm_queue *queue, double bytes, bool only_ask, wm_error *err)
{
    pthread_mutex_lock(&queue->lock);
    const bool spared = bytes <= host_room(queue, queue->lent_bytes);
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
    const bool was_in_the_way = queue->lent_bytes > (TOGETHER - 1) * wm_queue_cpu(queue)->total_bytes;
    queue->lent_bytes -= bytes;
    if (was_in_the_way)
        wm_deal(queue);
    pthread_mutex_unlock(&queue->lock);
}

double wm_queue_spare_bytes(wm_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    const double bytes = wm_queue_cpu(queue)->total_bytes - wm_queue_cpu(queue)->used_bytes - queue->lent_bytes;
    pthread_mutex_unlock(&queue->lock);
    return bytes;
}
