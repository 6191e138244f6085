/* Finds out at start, and not in someone's job, that a build lacks code for the GPU. */
#include "compute/cuda/launch.cuh"

static __global__ void nothing()
{
}

extern "C" wm_status wm_gpu_probe(const char *name, int architecture, wm_error *err)
{
    int blocks = 0;
    const cudaError_t code = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, nothing, WM_WARP, 0);
    if (code == cudaSuccess)
        return WM_OK;
    if (wm_cuda_check(code, "loading a kernel", err) == WM_UNAVAILABLE)
        return WM_UNAVAILABLE;
    return wm_fail(err, WM_NO_DEVICE, nullptr, "%s: %s; build with -DCMAKE_CUDA_ARCHITECTURES=%d", name,
                   cudaGetErrorString(code), architecture);
}
