/* Which lane a job belongs in. With `device=auto` that depends on the job and the machine, and never on the load, so
 * that a request always gives the same bits. */
#include "server/queue/state.h"
#include "server/sizes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A job that is shorter than this has a lane of its own. */
static const double TINY_S = 1e-3;

/* A checkpoint serves only its own kind of device. A job with this much of a GPU's work in one waits for a GPU. */
static const double WORTH_WAITING_S = 60;

bool wm_placement_is_tiny(const wm_cost *cost)
{
    return cost->cpu_s < TINY_S;
}

/* Where there is no GPU, the job is judged beside an H100, in case one comes while it waits. */
bool wm_placement_favours_cpu(wm_queue *queue, const wm_cost *cost)
{
    const int threads = queue->settings->threads;
    for (int gpu = 0; gpu < queue->gpus; gpu++)
        if (wm_cost_favours_gpu(cost, queue->devices[gpu].gpu.speed, threads))
            return false;
    return queue->gpus > 0 || !wm_cost_favours_gpu(cost, wm_reference_gpu, threads);
}

bool wm_placement_suits(const wm_queue *queue, const wm_device *device, const wm_job *job)
{
    if (job->gpu != WM_ANY_GPU)
        return job->gpu == device->gpu.ordinal;
    /* A job from an earlier process has lost the estimates of its speed. */
    return job->lane != WM_LANE_CUDA || job->row.demand.kind != WM_PREFERS_GPU || job->inherited ||
           wm_cost_favours_gpu(&job->row.cost, device->gpu.speed, queue->settings->threads);
}

/* Among this node's other GPUs. */
bool wm_placement_has_room_elsewhere(wm_queue *queue, const wm_device *device, const wm_job *job)
{
    for (const wm_device *gpu = queue->devices; job->lane == WM_LANE_CUDA && gpu < wm_queue_cpu(queue); gpu++)
        if (gpu != device && wm_device_occupied(gpu) < gpu->turns && wm_placement_suits(queue, gpu, job) &&
            wm_job_bytes(job) <= wm_memory_free(queue, gpu).device_bytes)
            return true;
    return false;
}

static wm_status check_fit(double needed, double there, const char *where, wm_error *err)
{
    if (needed <= there)
        return WM_OK;
    return wm_fail(err, WM_EXCEEDS_LIMIT, NULL, "the job needs %s of memory, and there is %s %s",
                   wm_size_of(needed).text, wm_size_of(there).text, where);
}

static wm_status check_bytes(double host_bytes, double device_bytes, bool on_gpu, double device_has, double host_has,
                             wm_error *err)
{
    const double bytes = host_bytes + device_bytes;
    WM_TRY(check_fit(on_gpu ? host_bytes : bytes, host_has, "on the host (--max-memory)", err));
    return on_gpu ? check_fit(bytes, device_has, "on the GPU", err) : WM_OK;
}

wm_status wm_placement_check_fit(const wm_cost *cost, bool on_gpu, double device_bytes, double host_bytes,
                                 wm_error *err)
{
    const wm_smaller_job *smaller = &cost->smaller;
    wm_error why;
    if (check_bytes(cost->host_bytes, cost->device_bytes, on_gpu, device_bytes, host_bytes, &why) == WM_OK)
        return WM_OK;
    if (smaller->field &&
        check_bytes(smaller->host_bytes, smaller->device_bytes, on_gpu, device_bytes, host_bytes, err) == WM_OK)
        return wm_fail(err, WM_EXCEEDS_LIMIT, smaller->field, "%s; %s", why.detail, smaller->advice);
    *err = why;
    return WM_EXCEEDS_LIMIT;
}

static wm_status place_on_cpu(const wm_queue *queue, wm_job *job, wm_error *err)
{
    job->lane = job->row.demand.kind == WM_NEEDS_LITTLE ? WM_LANE_TINY : WM_LANE_CPU;
    return wm_placement_check_fit(&job->row.cost, false, 0, wm_queue_cpu(queue)->total_bytes, err);
}

static wm_status place_on_gpu(const wm_queue *queue, wm_job *job, wm_error *err)
{
    double largest = -1;
    job->lane = WM_LANE_CUDA;
    for (const wm_device *device = queue->devices; device < wm_queue_cpu(queue); device++)
        if (wm_placement_suits(queue, device, job))
            largest = fmax(largest, device->total_bytes);
    if (largest < 0)
        return wm_fail(err, WM_NO_DEVICE, "device", "there is no %s: %s",
                       job->gpu == WM_ANY_GPU ? "cuda" : job->row.wanted_device,
                       queue->gpus ? "/v1/devices lists those there are" : queue->no_gpu.detail);
    return wm_placement_check_fit(&job->row.cost, true, largest, wm_queue_cpu(queue)->total_bytes, err);
}

wm_status wm_placement_find_demand(wm_row *row, wm_error *err)
{
    const char *wanted = row->wanted_device;
    const bool is_auto = strcmp(wanted, "auto") == 0;
    const bool is_tiny = wm_placement_is_tiny(&row->cost) && row->checkpoint.blob.bytes == 0;
    row->demand = (wm_demand){is_tiny ? WM_NEEDS_LITTLE : WM_NEEDS_CPU, WM_ANY_GPU};
    if (is_auto && !row->cpu_preferred && !is_tiny)
        row->demand.kind = row->checkpoint.run_s < WORTH_WAITING_S ? WM_PREFERS_GPU : WM_NEEDS_GPU;
    if (is_auto || strcmp(wanted, "cpu") == 0)
        return WM_OK;
    row->demand.kind = WM_NEEDS_GPU;
    const size_t digits = wm_span_starts(wm_span_of(wanted), "cuda:") ? strspn(wanted + 5, "0123456789") : 0;
    if (digits > 0 && wanted[5 + digits] == '\0')
        row->demand.gpu = digits > 6 ? INT32_MAX : (int)strtol(wanted + 5, NULL, 10);
    else if (strcmp(wanted, "cuda") != 0)
        return wm_fail(err, WM_INVALID_INPUT, "device", "must be auto, cpu, cuda or cuda:N, not \"%s\"", wanted);
    return WM_OK;
}

void wm_placement_move_to_cpu(wm_job *job)
{
    job->lane = WM_LANE_CPU;
    job->gpu = WM_ANY_GPU;
    job->row.demand.kind = WM_NEEDS_CPU;
    job->row.cpu_preferred = true;
}

void wm_placement_follow_checkpoint(wm_job *job)
{
    job->row.cpu_preferred = job->lane == WM_LANE_CPU;
    (void)wm_placement_find_demand(&job->row, &(wm_error){0});
}

wm_status wm_placement_choose_lane(const wm_queue *queue, wm_job *job, wm_error *err)
{
    const wm_demand *demand = &job->row.demand;
    job->gpu = demand->gpu;
    if (demand->kind == WM_NEEDS_GPU)
        return place_on_gpu(queue, job, err);
    const bool on_gpu = demand->kind == WM_PREFERS_GPU && queue->gpus > 0 && place_on_gpu(queue, job, err) == WM_OK;
    return on_gpu ? WM_OK : place_on_cpu(queue, job, err);
}
