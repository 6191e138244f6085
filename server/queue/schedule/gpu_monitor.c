/* Sharing the GPUs with other programs. One thread asks each card, several times a second, how much memory they leave
 * to jobs; and it gives back what recent jobs have not needed. */
#include "compute/core/clock.h"
#include "server/log.h"
#include "server/queue/state.h"

#include <math.h>

/* Memory goes back between one and two trims after its last use. */
static const double MEASURE_EVERY_S = 0.25, TRIM_EVERY_S = 2;

void wm_gpu_monitor_measure(wm_queue *queue, wm_device *device)
{
    size_t room_bytes = 0;
    pthread_mutex_unlock(&queue->lock);
    const wm_status status = wm_gpu_measure_room(&device->gpu, &room_bytes, &(wm_error){0});
    pthread_mutex_lock(&queue->lock);
    if (status != WM_OK) /* a fault, which the next job will meet and deal with */
        return;
    device->room_bytes = (double)room_bytes;
}

static void trim(wm_queue *queue, wm_device *device, size_t resident_bytes)
{
    const double keep_bytes = fmax(device->peak_bytes, 0) + (double)resident_bytes;
    device->peak_bytes = device->used_bytes;
    pthread_mutex_unlock(&queue->lock);
    wm_gpu_trim(&device->gpu, (size_t)keep_bytes);
    pthread_mutex_lock(&queue->lock);
}

/* Says why a job is not starting, once for as long as the card stays crowded. */
static void explain_wait(const wm_queue *queue, wm_device *device)
{
    device->crowding_logged &= device->room_bytes < device->total_bytes;
    if (device->crowding_logged || device->room_bytes >= device->total_bytes)
        return;
    for (const wm_job *job = NULL; (job = wm_lanes_next(queue, WM_LANE_CUDA, job));) {
        if (job->stage == WM_STAGE_IN_LANE && wm_job_bytes(job) > device->room_bytes &&
            wm_placement_suits(queue, device, job)) {
            wm_error why;
            wm_lanes_explain_wait(queue, job, &why);
            if (why.status == WM_OK)
                continue;
            wm_log("job %s waits for %s", job->row.info.id, why.detail);
            device->crowding_logged = true;
            return;
        }
    }
}

void *wm_gpu_monitor_main(void *argument)
{
    wm_queue *queue = argument;
    double next_trim_s = wm_clock_s() + TRIM_EVERY_S;
    pthread_mutex_lock(&queue->lock);
    while (!queue->closing) {
        wm_wait_until(&queue->to_monitor, &queue->lock, wm_clock_s() + MEASURE_EVERY_S);
        const bool trims = wm_clock_s() >= next_trim_s;
        if (trims)
            next_trim_s = wm_clock_s() + TRIM_EVERY_S;
        for (wm_device *device = queue->devices; device < wm_queue_cpu(queue); device++) {
            const size_t resident_bytes = wm_residents_give_way(queue, device);
            if (trims)
                trim(queue, device, resident_bytes);
            wm_gpu_monitor_measure(queue, device);
            explain_wait(queue, device);
        }
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}
