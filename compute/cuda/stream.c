/* Copies pass through two pinned halves, so that the host fills or empties one while the bus moves the other. */
#include "compute/cuda/stream.h"

#include "compute/core/blocks.h"
#include "compute/core/clock.h"
#include "compute/core/common.h"
#include "compute/core/memory.h"
#include "compute/cpu/parallel.h"
#include "compute/cuda/memory.h"
#include "compute/cuda/stream_handle.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { HALF_BYTES = 4 << 20, COPY_ALIGNMENT = 256, TASK_BYTES = 256 << 10 };

/* Waking from a blocking wait is slow beside a short kernel, so a wait polls for this long first. */
static const double POLL_S = 500e-6;

struct wm_stream {
    wm_gpu *gpu;
    cudaStream_t handle;
    char *staging;
    cudaEvent_t done[2]; /* recorded after the last copy that uses each half */
    bool pending[2];     /* that event has not been waited for */
    int half;            /* where uploads go now */
    size_t used_bytes;   /* of that half */
    wm_buffer blocks;    /* of wm_gpu_block: what the job has allocated */
    size_t held_bytes;   /* in those */
};

static wm_status create(wm_stream *stream, wm_error *err)
{
    WM_CUDA_TRY(cudaSetDevice(stream->gpu->ordinal), err);
    WM_CUDA_TRY(cudaStreamCreateWithFlags(&stream->handle, cudaStreamNonBlocking), err);
    WM_CUDA_TRY(cudaMallocHost((void **)&stream->staging, (size_t)2 * HALF_BYTES), err);
    for (int half = 0; half < 2; half++)
        WM_CUDA_TRY(cudaEventCreateWithFlags(&stream->done[half], cudaEventBlockingSync | cudaEventDisableTiming), err);
    return WM_OK;
}

wm_status wm_stream_open(wm_stream **stream, wm_gpu *gpu, wm_error *err)
{
    *stream = calloc(1, sizeof **stream);
    if (!*stream)
        return wm_fail_memory(err);
    (*stream)->gpu = gpu;
    const wm_status status = create(*stream, err);
    if (status != WM_OK) {
        wm_stream_close(*stream);
        *stream = NULL;
    }
    return status;
}

void wm_stream_close(wm_stream *stream)
{
    if (!stream)
        return;
    for (int half = 0; half < 2; half++)
        if (stream->done[half])
            cudaEventDestroy(stream->done[half]);
    if (stream->handle)
        cudaStreamDestroy(stream->handle);
    if (stream->staging)
        cudaFreeHost(stream->staging);
    wm_buffer_free(&stream->blocks);
    free(stream);
}

cudaStream_t wm_stream_handle(const wm_stream *stream)
{
    return stream->handle;
}

int wm_stream_share(const wm_stream *stream, int per_multiprocessor)
{
    const int busy = __atomic_load_n(&stream->gpu->busy_streams, __ATOMIC_RELAXED);
    const int share = per_multiprocessor * stream->gpu->speed.multiprocessors / WM_MAX(busy, 1);
    return WM_MAX(share, 1);
}

static wm_status mark(wm_stream *stream, int half, wm_error *err)
{
    WM_CUDA_TRY(cudaEventRecord(stream->done[half], stream->handle), err);
    stream->pending[half] = true;
    return WM_OK;
}

static cudaError_t wait_for(cudaEvent_t event)
{
    const double until_s = wm_clock_s() + POLL_S;
    do {
        const cudaError_t code = cudaEventQuery(event);
        if (code != cudaErrorNotReady)
            return code;
        cudaGetLastError(); /* or CUB would take that for the failure of its next launch */
    } while (wm_clock_s() < until_s);
    return cudaEventSynchronize(event);
}

static wm_status await(wm_stream *stream, int half, wm_error *err)
{
    if (stream->pending[half])
        WM_TRY(wm_cuda_check(wait_for(stream->done[half]), "waiting for the GPU", err));
    stream->pending[half] = false;
    return WM_OK;
}

/* Call when the stream is known to be empty. */
static void reset_staging(wm_stream *stream)
{
    stream->pending[0] = stream->pending[1] = false;
    stream->used_bytes = 0;
}

wm_status wm_stream_begin(wm_stream *stream, wm_error *err)
{
    WM_CUDA_TRY(cudaSetDevice(stream->gpu->ordinal), err);
    __atomic_add_fetch(&stream->gpu->busy_streams, 1, __ATOMIC_RELAXED);
    return WM_OK;
}

void wm_stream_set_paused(wm_stream *stream, bool is_paused)
{
    __atomic_add_fetch(&stream->gpu->busy_streams, is_paused ? -1 : 1, __ATOMIC_RELAXED);
}

wm_status wm_stream_wait(wm_stream *stream, wm_error *err)
{
    WM_TRY(mark(stream, 0, err));
    WM_TRY(await(stream, 0, err));
    reset_staging(stream);
    return WM_OK;
}

/* The frees come between two waits. After the first, no kernel uses the memory. After the second it is free for other
 * streams, as the queue is about to count it; and the pool will trim only what a synchronisation has seen freed. */
wm_status wm_stream_free_down_to(wm_stream *stream, size_t held_bytes, wm_error *err)
{
    wm_error fault;
    wm_status status = wm_stream_wait(stream, &fault);
    while (stream->held_bytes > held_bytes) {
        stream->blocks.size -= sizeof(wm_gpu_block);
        const wm_gpu_block block = *(const wm_gpu_block *)(stream->blocks.data + stream->blocks.size);
        stream->held_bytes -= block.bytes;
        wm_gpu_free(stream->gpu, stream->handle, block);
    }
    if (status == WM_OK)
        status = wm_cuda_check(cudaStreamSynchronize(stream->handle), "waiting for the GPU", &fault);
    return status == WM_OK ? WM_OK : wm_fail(err, WM_DEVICE_FAULT, NULL, "%s", fault.detail);
}

wm_status wm_stream_end(wm_stream *stream, wm_error *err)
{
    const wm_status status = wm_stream_free_down_to(stream, 0, err);
    wm_buffer_free(&stream->blocks);
    __atomic_sub_fetch(&stream->gpu->busy_streams, 1, __ATOMIC_RELAXED);
    return status;
}

void *wm_stream_alloc(wm_stream *stream, size_t count, size_t size, wm_error *err)
{
    size_t bytes = 0;
    wm_gpu_block block;
    if (__builtin_mul_overflow(count, size, &bytes) || !wm_buffer_reserve(&stream->blocks, sizeof block)) {
        (void)wm_fail_memory(err);
        return NULL;
    }
    if (wm_gpu_alloc(stream->gpu, stream->handle, WM_MAX(bytes, 1), &block, err) != WM_OK)
        return NULL;
    wm_buffer_append(&stream->blocks, &block, sizeof block);
    stream->held_bytes += block.bytes;
    return block.address;
}

size_t wm_stream_held_bytes(const wm_stream *stream)
{
    return stream->held_bytes;
}

/* `size` bytes, `offset` into the device's layout, on their way between staging memory and the host's packed rows. */
typedef struct {
    char *host;
    wm_layout layout;
    bool to_host;
    char *staging;
    size_t offset, size;
} transfer;

static void repack_task(void *context, size_t index, int thread)
{
    const transfer *t = context;
    const size_t rows = t->layout.rows, end = WM_MIN(t->size, (index + 1) * TASK_BYTES);
    const wm_layout layout =
        t->layout.row_bytes == t->layout.pitch_bytes ? wm_flat(rows * t->layout.row_bytes) : t->layout;
    for (size_t at = index * TASK_BYTES; at < end;) {
        const size_t row = (t->offset + at) / layout.pitch_bytes, column = (t->offset + at) % layout.pitch_bytes;
        const bool in_gap = column >= layout.row_bytes;
        const size_t piece = WM_MIN(end - at, (in_gap ? layout.pitch_bytes : layout.row_bytes) - column);
        if (!in_gap && t->to_host)
            memcpy(t->host + row * layout.row_bytes + column, t->staging + at, piece);
        else if (!in_gap)
            memcpy(t->staging + at, t->host + row * layout.row_bytes + column, piece);
        else if (!t->to_host)
            memset(t->staging + at, 0, piece);
        at += piece;
    }
}

static void repack(transfer *t, int threads)
{
    wm_parallel_for(threads, WM_CEIL_DIV(t->size, TASK_BYTES), repack_task, t);
}

/* The first touch of new pages costs more than the copy. Threads that shared a huge page would each clear one. */
static void touch_task(void *context, size_t index, int thread)
{
    const transfer *t = context;
    const size_t skew = (uintptr_t)t->host % WM_HUGE_PAGE_BYTES, bytes = t->layout.rows * t->layout.row_bytes;
    const size_t end = WM_MIN(bytes, (index + 1) * WM_HUGE_PAGE_BYTES - skew);
    for (size_t at = index ? index * WM_HUGE_PAGE_BYTES - skew : 0; at < end; at += WM_SMALLEST_PAGE_BYTES)
        t->host[at] = 0;
}

static char *half_at(const wm_stream *stream, size_t half)
{
    return stream->staging + half * HALF_BYTES;
}

wm_status wm_stream_upload(wm_stream *stream, int threads, void *device, const void *host, wm_layout layout,
                           wm_error *err)
{
    const size_t bytes = layout.rows * layout.pitch_bytes;
    for (size_t offset = 0; offset < bytes;) {
        if (stream->used_bytes == HALF_BYTES) {
            WM_TRY(mark(stream, stream->half, err));
            stream->half ^= 1;
            stream->used_bytes = 0;
            WM_TRY(await(stream, stream->half, err));
        }
        char *staging = half_at(stream, (size_t)stream->half) + stream->used_bytes;
        const size_t size = WM_MIN(bytes - offset, HALF_BYTES - stream->used_bytes);
        repack(&(transfer){(char *)host, layout, false, staging, offset, size}, threads);
        WM_CUDA_TRY(cudaMemcpyAsync((char *)device + offset, staging, size, cudaMemcpyHostToDevice, stream->handle),
                    err);
        stream->used_bytes += WM_ROUND_UP(size, COPY_ALIGNMENT);
        offset += size;
    }
    return WM_OK;
}

/* Stream order puts these copies after any upload that still needs the halves. */
wm_status wm_stream_download(wm_stream *stream, int threads, void *host, const void *device, wm_layout layout,
                             wm_error *err)
{
    const size_t bytes = layout.rows * layout.pitch_bytes, pieces = WM_CEIL_DIV(bytes, HALF_BYTES);
    for (size_t piece = 0; piece <= pieces; piece++) {
        if (piece < pieces) {
            const size_t offset = piece * HALF_BYTES, size = WM_MIN(bytes - offset, HALF_BYTES);
            WM_CUDA_TRY(cudaMemcpyAsync(half_at(stream, piece % 2), (const char *)device + offset, size,
                                        cudaMemcpyDeviceToHost, stream->handle),
                        err);
            WM_TRY(mark(stream, (int)(piece % 2), err));
        }
        if (piece == 0 && pieces > 1 && threads > 1)
            wm_parallel_for(threads, layout.rows * layout.row_bytes / WM_HUGE_PAGE_BYTES + 2, touch_task,
                            &(transfer){host, layout});
        if (piece > 0) {
            const size_t offset = (piece - 1) * HALF_BYTES, half = (piece - 1) % 2;
            WM_TRY(await(stream, (int)half, err));
            repack(&(transfer){host, layout, true, half_at(stream, half), offset, WM_MIN(bytes - offset, HALF_BYTES)},
                   threads);
        }
    }
    if (pieces > 0)
        reset_staging(stream);
    return WM_OK;
}

wm_status wm_stream_clear(wm_stream *stream, void *device, size_t bytes, wm_error *err)
{
    WM_CUDA_TRY(cudaMemsetAsync(device, 0, bytes, stream->handle), err);
    return WM_OK;
}
