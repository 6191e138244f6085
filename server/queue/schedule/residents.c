/* The room that arrays may take on a GPU between jobs. Those that a job is using count as that job's memory. The rest
 * have only what jobs leave, and each job makes them give way before it allocates. */
#include "compute/core/clock.h"
#include "server/queue/state.h"

/* How long a result is kept that no job has named, and how long any array is kept once the GPU is idle. */
static const double KEEP_S = 4;

size_t wm_residents_give_way(wm_queue *queue, wm_device *device)
{
    const double since_s = wm_clock_s() - KEEP_S;
    bool is_idle = queue->lanes[WM_LANE_CUDA].jobs == 0;
    WM_FOR_EACH_SLOT (slot, device)
        is_idle &= slot->freed_s < since_s;
    const wm_resident_limits limits = {is_idle ? 0 : device->room_bytes - device->used_bytes, since_s};
    pthread_mutex_unlock(&queue->lock);
    const size_t left_bytes = wm_residents_trim(&device->gpu, limits);
    pthread_mutex_lock(&queue->lock);
    return left_bytes;
}

bool wm_slot_make_room(wm_slot *slot, size_t resident_bytes)
{
    wm_device *device = slot->device;
    pthread_mutex_lock(&slot->queue->lock);
    const bool fits = (double)resident_bytes <= device->room_bytes - device->used_bytes;
    if (fits) {
        slot->resident_bytes += (double)resident_bytes;
        device->used_bytes += (double)resident_bytes;
    }
    wm_residents_give_way(slot->queue, device);
    pthread_mutex_unlock(&slot->queue->lock);
    return fits;
}

wm_gpu *wm_slot_gpu(wm_slot *slot)
{
    return &slot->device->gpu;
}

bool wm_queue_expect_resident(wm_queue *queue, wm_resident_key key)
{
    bool found = false;
    for (wm_device *device = queue->devices; device < wm_queue_cpu(queue); device++)
        found |= wm_resident_expect(&device->gpu, key);
    return found;
}
