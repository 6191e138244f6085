/* Jobs that learn their size as they run. Such a job asks before it takes more memory, and gets only what no other job
 * or request holds. If it must wait, it gives up all that it has and goes back to its last checkpoint and to the queue,
 * at its new size, where the usual rules see that its turn comes. So two growing jobs never wait for each other. */
#include "server/log.h"
#include "server/queue/state.h"
#include "server/sizes.h"

#include <math.h>

static wm_status reserve(const wm_slot *slot, const wm_cost *wanted, wm_error *err)
{
    wm_queue *queue = slot->queue;
    wm_job *job = slot->job;
    const bool on_gpu = slot->lane == WM_LANE_CUDA;
    const double bytes = wanted->host_bytes + wanted->device_bytes;
    if (bytes <= wm_job_bytes(job) && (!on_gpu || wanted->host_bytes <= job->row.cost.host_bytes))
        return WM_OK;
    WM_TRY(wm_placement_check_fit(wanted, on_gpu, slot->device->total_bytes, wm_queue_cpu(queue)->total_bytes, err));
    if (wm_memory_resize(queue, slot->device, job, wanted))
        return WM_OK;
    return wm_fail(err, WM_UNAVAILABLE, NULL, "it has grown to need %s of memory, which is not free now",
                   wm_size_of(bytes).text);
}

wm_status wm_growth_reserve(void *slot, const wm_cost *wanted, wm_error *err)
{
    wm_slot *own = slot;
    pthread_mutex_lock(&own->queue->lock);
    own->growth.asked = true;
    own->growth.wanted = *wanted;
    own->growth.answer = reserve(own, wanted, err);
    if (own->growth.answer == WM_OK && own->lane == WM_LANE_CUDA)
        wm_residents_give_way(own->queue, own->device);
    pthread_mutex_unlock(&own->queue->lock);
    return own->growth.answer;
}

/* The job was admitted with the disk that its first size needs. */
wm_status wm_slot_reserve_disk(wm_slot *slot, const wm_record *result, wm_error *err)
{
    wm_queue *queue = slot->queue;
    const double limit = queue->settings->max_disk_bytes;
    if (!slot->growth.asked || isinf(limit))
        return WM_OK;
    const double bytes = (double)wm_record_bytes(result), more = bytes - slot->job->promised_bytes;
    if (more <= 0)
        return WM_OK;
    wm_holding held;
    pthread_mutex_lock(&queue->lock);
    const wm_status status = queue->kind->weigh_disk(queue, slot->job->row.info.owner, more, 0, &held, err);
    const bool fits = status == WM_OK && wm_holding_allows(held, more, limit);
    if (fits) {
        slot->job->promised_bytes += more;
        wm_queue_promise(queue, more);
    }
    pthread_mutex_unlock(&queue->lock);
    if (fits || status != WM_OK)
        return status;
    const wm_smaller_job *smaller = &slot->growth.wanted.smaller;
    return wm_fail(err, WM_EXCEEDS_LIMIT, smaller->field,
                   "the result has grown to %s, and stored jobs leave less than that of %s (--max-disk)%s%s",
                   wm_size_of(bytes).text, wm_size_of(limit).text, smaller->field ? "; " : "",
                   smaller->field ? smaller->advice : "");
}

/* With `device=auto`, what is too large for the GPU goes to the CPU, as it would have if its size had been known. */
static bool moves_to_cpu(const wm_slot *slot, const wm_job *job)
{
    const double host_bytes = wm_queue_cpu(slot->queue)->total_bytes;
    return job->lane == WM_LANE_CUDA && strcmp(job->row.wanted_device, "auto") == 0 &&
           wm_placement_check_fit(&slot->growth.wanted, false, 0, host_bytes, &(wm_error){0}) == WM_OK;
}

bool wm_growth_take_new_size(const wm_slot *slot, wm_job *job, wm_status status)
{
    if (status != slot->growth.answer || (status == WM_EXCEEDS_LIMIT && !moves_to_cpu(slot, job)))
        return false;
    if (status == WM_EXCEEDS_LIMIT)
        wm_placement_move_to_cpu(job);
    else if (job->lane == WM_LANE_CUDA) /* another GPU may be too small */
        job->gpu = slot->device->gpu.ordinal;
    wm_job_set_bytes(job, &slot->growth.wanted);
    wm_log("job %s has grown to need %s of memory, and goes on when that is free", job->row.info.id,
           wm_size_of(wm_job_bytes(job)).text);
    return true;
}
