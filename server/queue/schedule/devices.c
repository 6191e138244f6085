/* Which devices there are, and their slots. */
#include "compute/core/common.h"
#include "server/log.h"
#include "server/machine.h"
#include "server/queue/state.h"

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

static void open_gpus(wm_queue *queue, int count)
{
    for (int ordinal = 0; ordinal < count; ordinal++) {
        wm_device *device = &queue->devices[queue->gpus];
        if (open_gpu(device, ordinal, queue->settings->streams, &queue->no_gpu) == WM_OK) {
            wm_log("using %s, %s, with %d streams", device->id, device->name, device->streams);
            queue->gpus++;
        } else {
            wm_log("not using cuda:%d: %s", ordinal, queue->no_gpu.detail);
            close_streams(device);
        }
    }
}

static wm_status make_slots(wm_queue *queue, wm_error *err)
{
    wm_device *cpu = wm_queue_cpu(queue);
    const int count = 1 + cpu->streams + queue->gpus * queue->settings->streams;
    queue->slots = calloc((size_t)count, sizeof *queue->slots);
    if (!queue->slots)
        return wm_fail_memory(err);
    queue->slots[queue->slot_count++] = (wm_slot){queue, WM_LANE_TINY, cpu};
    for (wm_device *gpu = queue->devices; gpu < cpu; gpu++)
        for (int i = 0; i < gpu->streams; i++)
            queue->slots[queue->slot_count++] = (wm_slot){queue, WM_LANE_CUDA, gpu, gpu->stream[i]};
    for (int i = 0; i < cpu->streams; i++)
        queue->slots[queue->slot_count++] = (wm_slot){queue, WM_LANE_CPU, cpu};
    return WM_OK;
}

wm_status wm_devices_open(wm_queue *queue, wm_error *err)
{
    const wm_settings *settings = queue->settings;
    wm_error_set(&queue->no_gpu, WM_NO_DEVICE, NULL, "the server was started with --device cpu");
    const bool works = settings->role != WM_ROLE_API;
    const int count = !works || settings->device == WM_USE_CPU ? 0 : wm_gpu_count(&queue->no_gpu);
    queue->devices = calloc((size_t)count + 1, sizeof *queue->devices);
    if (!queue->devices)
        return wm_fail_memory(err);
    open_gpus(queue, count);
    if (works && queue->gpus == 0 && settings->device == WM_USE_CUDA)
        return wm_fail(err, WM_NO_DEVICE, "--device", "there is no GPU to use: %s", queue->no_gpu.detail);

    wm_device *cpu = wm_queue_cpu(queue);
    *cpu = (wm_device){.id = "cpu", .streams = settings->threads, .total_bytes = settings->max_memory_bytes};
    cpu->room_bytes = cpu->total_bytes;
    wm_machine_name(cpu->name, sizeof cpu->name);
    if (works)
        wm_log("using the CPU with %d threads and %s%s%s", settings->threads, wm_simd_names[settings->simd],
               queue->gpus ? "" : ", and no GPU: ", queue->gpus ? "" : queue->no_gpu.detail);
    return works ? make_slots(queue, err) : WM_OK;
}

void wm_devices_close(wm_queue *queue)
{
    for (int gpu = 0; gpu < queue->gpus; gpu++) {
        close_streams(&queue->devices[gpu]);
        wm_gpu_trim(&queue->devices[gpu].gpu, 0);
    }
    free(queue->slots);
    free(queue->devices);
}

wm_device_info *wm_devices_describe(wm_queue *queue, size_t *count, wm_arena *arena, wm_error *err)
{
    *count = queue->settings->role == WM_ROLE_API ? 0 : (size_t)queue->gpus + 1;
    wm_device_info *infos = wm_arena_alloc(arena, *count, sizeof *infos, err);
    for (size_t i = 0; infos && i < *count; i++) {
        const wm_device *d = &queue->devices[i];
        infos[i] = (wm_device_info){
            d->id, d->name, d->streams, d->busy, floor(d->total_bytes), floor(WM_MAX(d->used_bytes, 0))};
    }
    return infos;
}
