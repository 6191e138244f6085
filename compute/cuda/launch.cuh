/* The only way that kernels are launched. A kernel takes one struct, by value, and loops over its work, so any number
 * of blocks is right and its results never depend on that number. */
#pragma once

#include <cuda_runtime.h>

#include <math.h>
#include <stdint.h>

extern "C" {
#include "compute/core/common.h"
#include "compute/cuda/stream.h"
#include "compute/cuda/stream_handle.h"
}

constexpr int WM_WARP = 32;
constexpr unsigned WM_ALL_LANES = 0xFFFFFFFFU;

__device__ __forceinline__ int wm_lane_index()
{
    return static_cast<int>(threadIdx.x % WM_WARP);
}

/* Within its block. */
__device__ __forceinline__ int wm_warp_index()
{
    return static_cast<int>(threadIdx.x / WM_WARP);
}

/* Within the launch, which has fewer than 2^31 threads. */
__device__ __forceinline__ int wm_thread_index()
{
    return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
}

__device__ __forceinline__ int wm_thread_count()
{
    return static_cast<int>(gridDim.x * blockDim.x);
}

/* Every lane gets the sum over its warp, with the same bits. The one instruction for whole numbers needs sm_80. */
template <typename Number>
__device__ __forceinline__ Number wm_warp_sum(Number value)
{
    WM_UNROLL
    for (int distance = WM_WARP / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(WM_ALL_LANES, value, distance);
    return value;
}

struct wm_launch_shape {
    size_t blocks; /* as many as there is work for */
    int threads;
};

/* A kernel as the runtime's launch functions take it. CUDA 12.0 and 12.4 have no overload for a function pointer. The
 * tests' emulator calls the kernel itself, so there it keeps its type. */
template <typename Args>
auto wm_kernel_address(void (*kernel)(Args))
{
    static_assert(sizeof(Args) <= 4096, "CUDA 12.0 allows a kernel only 4,096 bytes of parameters");
#ifdef __CUDACC__
    return reinterpret_cast<const void *>(kernel);
#else
    return kernel;
#endif
}

template <typename Args>
wm_status wm_launch(wm_stream *stream, void (*kernel)(Args), wm_launch_shape shape, Args args, wm_error *err)
{
    constexpr size_t most_blocks = 1 << 20;
    void *arguments[] = {&args};
    const dim3 grid(static_cast<unsigned>(WM_MIN(shape.blocks, most_blocks)));
    WM_CUDA_TRY(
        cudaLaunchKernel(wm_kernel_address(kernel), grid, dim3(shape.threads), arguments, 0, wm_stream_handle(stream)),
        err);
    return WM_OK;
}

/* For a kernel whose blocks all stay resident and meet at grid syncs. It gets this stream's share of the GPU. */
template <typename Args>
wm_status wm_launch_cooperative(wm_stream *stream, void (*kernel)(Args), wm_launch_shape shape, Args args,
                                wm_error *err)
{
    int per_multiprocessor = 0;
    WM_CUDA_TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_multiprocessor, kernel, shape.threads, 0), err);
    const size_t share = static_cast<size_t>(wm_stream_share(stream, per_multiprocessor));
    void *arguments[] = {&args};
    const dim3 grid(static_cast<unsigned>(WM_MIN(shape.blocks, share)));
    WM_CUDA_TRY(cudaLaunchCooperativeKernel(wm_kernel_address(kernel), grid, dim3(shape.threads), arguments, 0,
                                            wm_stream_handle(stream)),
                err);
    return WM_OK;
}
