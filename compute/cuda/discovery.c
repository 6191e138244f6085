/* Counting the GPUs and opening one. The rest of gpu.h, which concerns their memory, is in memory.c. */
#include "compute/cuda/gpu.h"

#include "compute/core/common.h"
#include "compute/core/text.h"
#include "compute/cuda/memory.h"

#include <stdlib.h>
#include <string.h>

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
    else if (wm_cuda_is_transient((int)code) || code == cudaErrorMemoryAllocation)
        wm_error_set(why, WM_UNAVAILABLE, NULL, "%s", cudaGetErrorString(code));
    else if (driver == 0)
        wm_error_set(why, WM_NO_DEVICE, NULL, "no NVIDIA driver is loaded");
    else
        wm_error_set(why, WM_NO_DEVICE, NULL, "%s (the driver is for CUDA %d.%d, this build for %d.%d)",
                     cudaGetErrorString(code), driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000,
                     CUDART_VERSION % 1000 / 10);
    return 0;
}

static wm_status read_speed(int ordinal, const struct cudaDeviceProp *properties, wm_gpu_speed *speed, wm_error *err)
{
    int float32_to_float64 = 0, memory_khz = 0, bus_bits = 0;
    WM_CUDA_TRY(cudaDeviceGetAttribute(&float32_to_float64, cudaDevAttrSingleToDoublePrecisionPerfRatio, ordinal), err);
    WM_CUDA_TRY(cudaDeviceGetAttribute(&memory_khz, cudaDevAttrMemoryClockRate, ordinal), err);
    WM_CUDA_TRY(cudaDeviceGetAttribute(&bus_bits, cudaDevAttrGlobalMemoryBusWidth, ordinal), err);

    /* Volta, Turing and the A100 have 64 float32 lanes in a multiprocessor, and later GPUs 128. Memory makes two
     * transfers in a cycle of the clock that is reported. */
    const double float32_lanes = properties->major * 10 + properties->minor <= 80 ? 64 : 128;
    *speed = (wm_gpu_speed){.multiprocessors = properties->multiProcessorCount,
                            .float64_lanes = float32_lanes / WM_MAX(float32_to_float64, 1),
                            .bytes_per_s = 2 * 1e3 * memory_khz * bus_bits / 8};
    if (speed->bytes_per_s <= 0)
        speed->bytes_per_s = wm_reference_gpu.bytes_per_s;
    return WM_OK;
}

wm_status wm_gpu_open(wm_gpu *gpu, int ordinal, wm_error *err)
{
    struct cudaDeviceProp properties;
    WM_CUDA_TRY(cudaSetDevice(ordinal), err);
    WM_CUDA_TRY(cudaGetDeviceProperties(&properties, ordinal), err);
    if (!properties.cooperativeLaunch)
        return wm_fail(err, WM_NO_DEVICE, NULL, "%s lacks cooperative launches", properties.name);
    WM_TRY(wm_gpu_probe(properties.name, properties.major * 10 + properties.minor, err));

    *gpu = (wm_gpu){.ordinal = ordinal};
    wm_text_copy(gpu->name, sizeof gpu->name, properties.name);
    WM_TRY(read_speed(ordinal, &properties, &gpu->speed, err));
    return wm_gpu_memory_open(gpu, &properties, err);
}
