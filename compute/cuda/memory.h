/* Device memory, as stream.c and discovery.c use it. */
#pragma once

#include "compute/cuda/gpu.h"
#include "compute/cuda/runtime.h"

typedef struct {
    void *address;
    size_t bytes;
} wm_gpu_block;

/* Fills the GPU's members that concern memory. It must be the current device. */
wm_status wm_gpu_memory_open(wm_gpu *gpu, const struct cudaDeviceProp *properties, wm_error *err);

wm_status wm_gpu_alloc(wm_gpu *gpu, cudaStream_t stream, size_t bytes, wm_gpu_block *block, wm_error *err);

/* With a pool this is in stream order. Without one another stream may have the block at once, so `stream` must be done
 * with it. */
void wm_gpu_free(wm_gpu *gpu, cudaStream_t stream, wm_gpu_block block);

/* The same for memory that outlasts its job, and that other streams may use once `stream` has been waited for. No
 * stream may be using it when it is freed. Both make the GPU the current device. */
wm_status wm_gpu_alloc_shared(wm_gpu *gpu, cudaStream_t stream, size_t bytes, wm_gpu_block *block, wm_error *err);
void wm_gpu_free_shared(wm_gpu *gpu, wm_gpu_block block);
