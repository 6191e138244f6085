/* What code that calls the CUDA runtime needs. */
#pragma once

#include "compute/core/error.h"

#include <cuda_runtime_api.h>
#include <stdbool.h>

/* Turns a CUDA error into ours. Those that poison the whole process become WM_DEVICE_FAULT. */
wm_status wm_cuda_check(cudaError_t code, const char *doing, wm_error *err);

/* Whether the error can pass by itself. */
bool wm_cuda_is_transient(int code);

#define WM_CUDA_TRY(call, err) WM_TRY(wm_cuda_check(call, #call, err))

/* Fails unless this build has code that the current device, of compute capability `architecture`, can run. */
wm_status wm_gpu_probe(const char *name, int architecture, wm_error *err);
