/* Which devices there are. */
#include "compute/core/common.h"
#include "server/jobs/cluster/cluster.h"
#include "server/log.h"
#include "server/machine.h"

#include <math.h>
#include <stdlib.h>

static void close_streams(wm_device *device)
{
    for (int i = 0; i < device->streams; i++)
        wm_stream_close(device->stream[i]);
}

static wm_status open_gpu(wm_device *device, int ordinal, int streams, wm_error *err)
{
    *device = (wm_device){0};
    WM_TRY(wm_gpu_open(&device->gpu, ordinal, err));
    for (; device->streams < streams; device->streams++)
        WM_TRY(wm_stream_open(&device->stream[device->streams], &device->gpu, err));
    size_t room_bytes = 0;
    WM_TRY(wm_gpu_measure_room(&device->gpu, &room_bytes, err));
    snprintf(device->id, sizeof device->id, "cuda:%d", ordinal);
    wm_text_copy(device->name, sizeof device->name, device->gpu.name);
    device->total_bytes = (double)device->gpu.usable_bytes;
    device->room_bytes = (double)room_bytes;
    return WM_OK;
}

static void open_gpus(wm_jobs *jobs, int count)
{
    for (int ordinal = 0; ordinal < count; ordinal++) {
        wm_device *device = &jobs->devices[jobs->gpus];
        if (open_gpu(device, ordinal, jobs->settings->streams, &jobs->no_gpu) == WM_OK) {
            wm_log("using %s, %s, with %d streams", device->id, device->name, device->streams);
            jobs->gpus++;
        } else {
            wm_log("not using cuda:%d: %s", ordinal, jobs->no_gpu.detail);
            close_streams(device);
        }
    }
}

wm_status wm_devices_open(wm_jobs *jobs, wm_error *err)
{
    const wm_settings *settings = jobs->settings;
    wm_error_set(&jobs->no_gpu, WM_NO_DEVICE, NULL, "the server was started with --device cpu");
    const bool works = settings->role != WM_ROLE_API;
    const int count = !works || settings->device == WM_USE_CPU ? 0 : wm_gpu_count(&jobs->no_gpu);
    jobs->devices = calloc((size_t)count + 1, sizeof *jobs->devices);
    if (!jobs->devices)
        return wm_fail_memory(err);
    open_gpus(jobs, count);
    if (works && jobs->gpus == 0 && settings->device == WM_USE_CUDA)
        return wm_fail(err, WM_NO_DEVICE, "--device", "there is no GPU to use: %s", jobs->no_gpu.detail);

    wm_device *cpu = wm_jobs_cpu(jobs);
    *cpu = (wm_device){.id = "cpu", .streams = settings->threads, .total_bytes = settings->max_memory_bytes};
    cpu->room_bytes = cpu->total_bytes;
    wm_machine_name(cpu->name, sizeof cpu->name);
    if (works)
        wm_log("using the CPU with %d threads and %s%s%s", settings->threads, wm_simd_names[settings->simd],
               jobs->gpus ? "" : ", and no GPU: ", jobs->gpus ? "" : jobs->no_gpu.detail);
    return WM_OK;
}

void wm_devices_close(wm_jobs *jobs)
{
    for (int gpu = 0; gpu < jobs->gpus; gpu++) {
        close_streams(&jobs->devices[gpu]);
        wm_gpu_trim(&jobs->devices[gpu].gpu, 0);
    }
    free(jobs->devices);
}

static wm_device_info *describe_own(const wm_jobs *jobs, size_t *count, wm_arena *arena, wm_error *err)
{
    *count = jobs->settings->role == WM_ROLE_API ? 0 : (size_t)jobs->gpus + 1;
    wm_device_info *infos = wm_arena_alloc(arena, *count, sizeof *infos, err);
    for (size_t i = 0; infos && i < *count; i++) {
        const wm_device *d = &jobs->devices[i];
        infos[i] = (wm_device_info){
            d->id, d->name, d->streams, d->busy, floor(d->total_bytes), floor(WM_MAX(d->used_bytes, 0))};
    }
    return infos;
}

wm_device_info *wm_jobs_devices(wm_jobs *jobs, bool of_all_nodes, size_t *count, wm_arena *arena, wm_error *err)
{
    pthread_mutex_lock(&jobs->lock);
    wm_device_info *infos = of_all_nodes && jobs->cluster ? wm_fleet_describe(jobs, count, arena, err)
                                                          : describe_own(jobs, count, arena, err);
    pthread_mutex_unlock(&jobs->lock);
    return infos;
}
