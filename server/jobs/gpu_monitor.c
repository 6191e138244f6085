/* Sharing the GPUs with other programs. One thread asks each card, several times a second, how much memory they leave
 * to jobs; and it gives back what recent jobs have not needed. */
#include "compute/core/clock.h"
#include "server/jobs/state.h"
#include "server/log.h"
#include "server/sizes.h"

#include <math.h>

/* Memory goes back between one and two trims after its last use. */
static const double MEASURE_EVERY_S = 0.25, TRIM_EVERY_S = 2;

void wm_gpu_monitor_measure(wm_jobs *jobs, wm_device *device)
{
    size_t room_bytes = 0;
    pthread_mutex_unlock(&jobs->lock);
    const wm_status status = wm_gpu_measure_room(&device->gpu, &room_bytes, &(wm_error){0});
    pthread_mutex_lock(&jobs->lock);
    if (status != WM_OK) /* a fault, which the next job will meet and deal with */
        return;
    if ((double)room_bytes > device->room_bytes)
        wm_queue_wake(jobs);
    device->room_bytes = (double)room_bytes;
}

static void trim(wm_jobs *jobs, wm_device *device)
{
    const double keep_bytes = fmax(device->peak_bytes, 0);
    device->peak_bytes = device->used_bytes;
    pthread_mutex_unlock(&jobs->lock);
    wm_gpu_trim(&device->gpu, (size_t)keep_bytes);
    pthread_mutex_lock(&jobs->lock);
}

/* Says why a job is not starting, once for as long as the card stays crowded. */
static void explain_wait(const wm_jobs *jobs, wm_device *device)
{
    device->crowding_logged &= device->room_bytes < device->total_bytes;
    if (device->crowding_logged || device->room_bytes >= device->total_bytes)
        return;
    for (const wm_job *job = TAILQ_FIRST(&jobs->lanes[WM_LANE_CUDA].queue); job; job = TAILQ_NEXT(job, in_lane)) {
        const double bytes = wm_job_bytes(job);
        if (bytes > device->room_bytes && bytes <= device->total_bytes && wm_devices_suit(jobs, device, job)) {
            wm_log("job %s waits for %s of %s, where other programs leave %s", job->row.info.id, wm_size_of(bytes).text,
                   device->id, wm_size_of(device->room_bytes).text);
            device->crowding_logged = true;
            return;
        }
    }
}

void *wm_gpu_monitor_main(void *argument)
{
    wm_jobs *jobs = argument;
    double next_trim_s = wm_clock_s() + TRIM_EVERY_S;
    pthread_mutex_lock(&jobs->lock);
    while (!jobs->closing) {
        wm_wait_until(&jobs->to_monitor, &jobs->lock, wm_clock_s() + MEASURE_EVERY_S);
        const bool trims = wm_clock_s() >= next_trim_s;
        if (trims)
            next_trim_s = wm_clock_s() + TRIM_EVERY_S;
        for (wm_device *device = jobs->devices; device < wm_jobs_cpu(jobs); device++) {
            if (trims)
                trim(jobs, device);
            wm_gpu_monitor_measure(jobs, device);
            explain_wait(jobs, device);
        }
    }
    pthread_mutex_unlock(&jobs->lock);
    return NULL;
}
