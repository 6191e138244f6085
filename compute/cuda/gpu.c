#include "compute/cuda/gpu.h"

#include "compute/core/text.h"
#include "compute/cuda/runtime.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The errors that only a new process cures, by their numbers in driver_types.h: older toolkits lack some names. */
static bool is_sticky(int code)
{
    return code == 214 || code == 226 || code == 700 || code == 702 || code == 710 || (code >= 714 && code <= 719) ||
           code == 721 || code == 810 || code == 911;
}

wm_status wm_cuda_check(cudaError_t code, const char *doing, wm_error *err)
{
    if (code == cudaSuccess)
        return WM_OK;
    cudaGetLastError();
    if (code == cudaErrorMemoryAllocation)
        return wm_fail(err, WM_UNAVAILABLE, NULL, "the GPU is out of memory");
    const wm_status status = is_sticky((int)code) ? WM_DEVICE_FAULT : WM_INTERNAL;
    return wm_fail(err, status, NULL, "%.*s failed: %s", (int)strcspn(doing, "("), doing, cudaGetErrorString(code));
}

int wm_gpu_count(wm_error *why)
{
    /* By default streams share 8 hardware queues, and a long kernel would hold up its queue's other streams. */
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);

    int count = 0, driver = 0;
    const cudaError_t code = cudaGetDeviceCount(&count);
    if (code == cudaSuccess && count > 0)
        return count;
    cudaDriverGetVersion(&driver);
    if (code == cudaSuccess || code == cudaErrorNoDevice)
        wm_error_set(why, WM_NO_DEVICE, NULL, "no GPU is visible");
    else if (driver == 0)
        wm_error_set(why, WM_NO_DEVICE, NULL, "no NVIDIA driver is loaded");
    else
        wm_error_set(why, WM_NO_DEVICE, NULL, "%s (the driver is for CUDA %d.%d, this build for %d.%d)",
                     cudaGetErrorString(code), driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000,
                     CUDART_VERSION % 1000 / 10);
    return 0;
}

wm_status wm_gpu_open(wm_gpu *gpu, int ordinal, wm_error *err)
{
    struct cudaDeviceProp properties;
    WM_CUDA_TRY(cudaSetDevice(ordinal), err);
    WM_CUDA_TRY(cudaGetDeviceProperties(&properties, ordinal), err);
    if (!properties.cooperativeLaunch || !properties.memoryPoolsSupported)
        return wm_fail(err, WM_NO_DEVICE, NULL, "%s lacks cooperative launches or memory pools", properties.name);
    WM_TRY(wm_gpu_probe(properties.name, properties.major * 10 + properties.minor, err));

    /* Otherwise the pool gives its memory back at every synchronisation, and each job pays to map it again. */
    cudaMemPool_t pool = NULL;
    uint64_t keep_bytes = UINT64_MAX;
    WM_CUDA_TRY(cudaDeviceGetDefaultMemPool(&pool, ordinal), err);
    WM_CUDA_TRY(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_bytes), err);

    size_t free_bytes = 0, total_bytes = 0;
    WM_CUDA_TRY(cudaMemGetInfo(&free_bytes, &total_bytes), err);
    *gpu = (wm_gpu){.ordinal = ordinal,
                    .memory_bytes = total_bytes,
                    .usable_bytes = free_bytes / 10 * 9,
                    .multiprocessors = properties.multiProcessorCount};
    wm_text_copy(gpu->name, sizeof gpu->name, properties.name);
    return WM_OK;
}
