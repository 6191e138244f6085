/* A CUDA stream with its pinned staging memory. One thread uses it at a time, for one job at a time. Nothing here
 * synchronises the device or touches the default stream. */
#pragma once

#include "compute/cuda/gpu.h"

typedef struct wm_stream wm_stream;

wm_status wm_stream_open(wm_stream **stream, wm_gpu *gpu, wm_error *err);
void wm_stream_close(wm_stream *stream);

/* Bracket a job. The end frees all that it allocated, and fails only with WM_DEVICE_FAULT. */
wm_status wm_stream_begin(wm_stream *stream, wm_error *err);
wm_status wm_stream_end(wm_stream *stream, wm_error *err);

/* While a job is paused, the others size their launches without it. */
void wm_stream_set_paused(wm_stream *stream, bool is_paused);

/* The device memory that the job holds. */
size_t wm_stream_held_bytes(const wm_stream *stream);

/* Frees the job's latest allocations, until it holds what it did at some earlier time. It fails as the end does. */
wm_status wm_stream_free_down_to(wm_stream *stream, size_t held_bytes, wm_error *err);

/* Device memory, in stream order and not cleared. NULL, with `err` filled, if it cannot be had. */
void *wm_stream_alloc(wm_stream *stream, size_t count, size_t size, wm_error *err);

wm_status wm_stream_clear(wm_stream *stream, void *device, size_t bytes, wm_error *err);

/* Waits for the stream's work so far. */
wm_status wm_stream_wait(wm_stream *stream, wm_error *err);

/* Rows that are packed on the host and `pitch_bytes` apart on the device. An upload zeroes the gaps. */
typedef struct {
    size_t rows, row_bytes, pitch_bytes;
} wm_layout;

static inline wm_layout wm_flat(size_t bytes)
{
    const wm_layout layout = {1, bytes, bytes};
    return layout;
}

/* Queues the copy; `host` may be reused as soon as it returns. One thread cannot keep the bus full, so `threads` share
 * the host's part. */
wm_status wm_stream_upload(wm_stream *stream, int threads, void *device, const void *host, wm_layout layout,
                           wm_error *err);

/* Waits for the stream's work so far, then for the copy. */
wm_status wm_stream_download(wm_stream *stream, int threads, void *host, const void *device, wm_layout layout,
                             wm_error *err);
