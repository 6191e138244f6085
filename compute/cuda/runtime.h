/* What code that calls the CUDA runtime needs beyond stream.h. */
#pragma once

#include "compute/cuda/stream.h"

#include <cuda_runtime_api.h>

/* Turns a CUDA error into ours. Those that poison the whole process become WM_DEVICE_FAULT. */
wm_status wm_cuda_check(cudaError_t code, const char *doing, wm_error *err);

#define WM_CUDA_TRY(call, err) WM_TRY(wm_cuda_check(call, #call, err))

cudaStream_t wm_stream_handle(const wm_stream *stream);

/* The blocks that this stream may keep resident just now: its share of a GPU that holds `per_multiprocessor` on each
 * multiprocessor, so that the other busy streams keep moving. At least 1. */
int wm_stream_share(const wm_stream *stream, int per_multiprocessor);

/* Fails unless this build has code that the current device, of compute capability `architecture`, can run. */
wm_status wm_gpu_probe(const char *name, int architecture, wm_error *err);
