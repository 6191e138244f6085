/* Which devices there are, and their slots. */
#include "compute/core/common.h"
#include "compute/cuda/generated.h"
#include "server/log.h"
#include "server/machine.h"
#include "server/queue/state.h"

#include <math.h>
#include <stdlib.h>

static void close_streams(wm_device *device)
{
    for (int i = 0; i < device->slot_count; i++)
        wm_stream_close(device->streams[i]);
}

static wm_status open_gpu(wm_device *device, int ordinal, int streams, wm_error *err)
{
    *device = (wm_device){.turns = streams};
    WM_TRY(wm_gpu_open(&device->gpu, ordinal, err));
    for (; device->slot_count < streams + WM_SPARE_SLOTS; device->slot_count++)
        WM_TRY(wm_stream_open(&device->streams[device->slot_count], &device->gpu, err));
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
            wm_log("using %s, %s, with %d streams", device->id, device->name, device->turns);
            queue->gpus++;
        } else {
            wm_log("not using cuda:%d: %s", ordinal, queue->no_gpu.detail);
            close_streams(device);
        }
    }
}

static void add_slot(wm_queue *queue, wm_lane_kind lane, wm_device *device, wm_stream *stream)
{
    queue->slots[queue->slot_count++] = (wm_slot){queue, lane, device, stream, PTHREAD_COND_INITIALIZER};
}

static wm_status make_slots(wm_queue *queue, wm_error *err)
{
    wm_device *cpu = wm_queue_cpu(queue);
    const int count = 1 + cpu->turns + WM_SPARE_SLOTS + queue->gpus * (queue->settings->streams + WM_SPARE_SLOTS);
    queue->slots = calloc((size_t)count, sizeof *queue->slots);
    if (!queue->slots)
        return wm_fail_memory(err);
    cpu->slot_count = cpu->turns + WM_SPARE_SLOTS;
    add_slot(queue, WM_LANE_TINY, cpu, NULL);
    for (wm_device *device = queue->devices; device <= cpu; device++) {
        device->slots = queue->slots + queue->slot_count;
        for (int i = 0; i < device->slot_count; i++)
            add_slot(queue, device == cpu ? WM_LANE_CPU : WM_LANE_CUDA, device,
                     device == cpu ? NULL : device->streams[i]);
    }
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
    *cpu = (wm_device){.id = "cpu", .turns = settings->threads, .total_bytes = settings->max_memory_bytes};
    cpu->room_bytes = cpu->total_bytes;
    wm_machine_name(cpu->name, sizeof cpu->name);
    if (works)
        wm_log("using the CPU with %d threads and %s%s%s", settings->threads, wm_simd_names[settings->simd],
               queue->gpus ? "" : ", and no GPU: ", queue->gpus ? "" : queue->no_gpu.detail);
    if (queue->gpus > 0 && !wm_generated_is_possible())
        wm_log("NVRTC was not found, or this build's CUDA is older than 12.8, so GPUs will interpret models, which is "
               "slower");
    return works ? make_slots(queue, err) : WM_OK;
}

void wm_devices_close(wm_queue *queue)
{
    for (int gpu = 0; gpu < queue->gpus; gpu++) {
        wm_residents_trim(&queue->devices[gpu].gpu, (wm_resident_limits){0});
        close_streams(&queue->devices[gpu]);
        wm_gpu_trim(&queue->devices[gpu].gpu, 0);
    }
    free(queue->slots);
    free(queue->devices);
}

int wm_device_occupied(const wm_device *device)
{
    int count = 0;
    WM_FOR_EACH_SLOT (slot, device)
        count += wm_slot_has_long_job(slot);
    return count;
}

int wm_device_busy(const wm_device *device)
{
    int count = 0;
    WM_FOR_EACH_SLOT (slot, device)
        count += slot->job && (slot->turns > 0 || !wm_slot_has_long_job(slot));
    return count;
}

wm_device_info *wm_devices_describe(wm_queue *queue, size_t *count, wm_arena *arena, wm_error *err)
{
    *count = queue->settings->role == WM_ROLE_API ? 0 : (size_t)queue->gpus + 1;
    wm_device_info *infos = wm_arena_alloc(arena, *count, sizeof *infos, err);
    for (size_t i = 0; infos && i < *count; i++) {
        const wm_device *d = &queue->devices[i];
        infos[i] = (wm_device_info){
            d->id, d->name, d->turns, wm_device_busy(d), floor(d->total_bytes), floor(WM_MAX(d->used_bytes, 0))};
    }
    return infos;
}
