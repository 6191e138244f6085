/* Device memory comes from the driver's pool. A sliced vGPU has none, so there it comes from cudaMalloc; and since that
 * and cudaFree can stall every stream, freed blocks are kept as spares for later jobs. */
#include "compute/cuda/memory.h"

#include "compute/core/common.h"

#include <pthread.h>
#include <stdint.h>

/* What a context and a desktop may take of a card that is otherwise ours. */
static const size_t RESIDENT_BYTES = (size_t)1 << 30;

/* Guards every GPU's `spares` and `taken_bytes`. The driver is never called under it. */
static pthread_mutex_t spares_lock = PTHREAD_MUTEX_INITIALIZER;

wm_status wm_gpu_memory_open(wm_gpu *gpu, const struct cudaDeviceProp *properties, wm_error *err)
{
    /* The limit is the card's, and does not depend on what other programs happen to hold at the start. */
    size_t free_bytes = 0, total_bytes = 0;
    WM_CUDA_TRY(cudaMemGetInfo(&free_bytes, &total_bytes), err);
    gpu->usable_bytes = WM_MAX(free_bytes, total_bytes - WM_MIN(RESIDENT_BYTES, total_bytes / 2)) / 10 * 9;
    gpu->integrated = properties->integrated;
    gpu->has_pool = properties->memoryPoolsSupported;
    if (!gpu->has_pool)
        return WM_OK;

    /* By default the pool empties at every synchronisation. Here only wm_gpu_trim empties it. */
    cudaMemPool_t pool = NULL;
    uint64_t keep_bytes = UINT64_MAX;
    WM_CUDA_TRY(cudaDeviceGetDefaultMemPool(&pool, gpu->ordinal), err);
    WM_CUDA_TRY(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_bytes), err);
    gpu->pool = pool;
    return WM_OK;
}

/* Takes out the smallest spare whose size is in the range. Call it with the lock held. */
static bool take_spare(wm_gpu *gpu, size_t least_bytes, size_t most_bytes, wm_gpu_block *block)
{
    wm_gpu_block *spares = (wm_gpu_block *)gpu->spares.data, *best = NULL;
    const size_t count = gpu->spares.size / sizeof *spares;
    for (size_t i = 0; i < count; i++)
        if (spares[i].bytes >= least_bytes && spares[i].bytes <= (best ? best->bytes : most_bytes))
            best = &spares[i];
    if (!best)
        return false;
    *block = *best;
    *best = spares[count - 1];
    gpu->spares.size -= sizeof *spares;
    if (gpu->spares.size == 0)
        wm_buffer_free(&gpu->spares);
    return true;
}

static void free_spares(wm_gpu *gpu, size_t keep_bytes)
{
    pthread_mutex_lock(&spares_lock);
    for (wm_gpu_block block; gpu->taken_bytes > keep_bytes && take_spare(gpu, 0, SIZE_MAX, &block);) {
        pthread_mutex_unlock(&spares_lock);
        cudaFree(block.address);
        pthread_mutex_lock(&spares_lock);
        gpu->taken_bytes -= block.bytes;
    }
    pthread_mutex_unlock(&spares_lock);
}

/* A spare may be a little larger than is needed, but not so much that the job outgrows its estimate. */
static wm_status alloc_without_pool(wm_gpu *gpu, size_t bytes, wm_gpu_block *block, wm_error *err)
{
    pthread_mutex_lock(&spares_lock);
    const bool reused = take_spare(gpu, bytes, bytes + bytes / 16, block);
    pthread_mutex_unlock(&spares_lock);
    if (reused)
        return WM_OK;
    if (wm_cuda_check(cudaMalloc(&block->address, bytes), "cudaMalloc", err) != WM_OK) {
        free_spares(gpu, 0);
        WM_CUDA_TRY(cudaMalloc(&block->address, bytes), err);
    }
    pthread_mutex_lock(&spares_lock);
    gpu->taken_bytes += bytes;
    pthread_mutex_unlock(&spares_lock);
    return WM_OK;
}

wm_status wm_gpu_alloc(wm_gpu *gpu, cudaStream_t stream, size_t bytes, wm_gpu_block *block, wm_error *err)
{
    *block = (wm_gpu_block){NULL, bytes};
    if (!gpu->has_pool)
        return alloc_without_pool(gpu, bytes, block, err);
    WM_CUDA_TRY(cudaMallocAsync(&block->address, bytes, stream), err);
    return WM_OK;
}

void wm_gpu_free(wm_gpu *gpu, cudaStream_t stream, wm_gpu_block block)
{
    if (gpu->has_pool) {
        cudaFreeAsync(block.address, stream);
        return;
    }
    pthread_mutex_lock(&spares_lock);
    wm_buffer_append(&gpu->spares, &block, sizeof block);
    const bool kept = !gpu->spares.failed;
    gpu->spares.failed = false;
    gpu->taken_bytes -= kept ? 0 : block.bytes;
    pthread_mutex_unlock(&spares_lock);
    if (!kept)
        cudaFree(block.address);
}

wm_status wm_gpu_alloc_shared(wm_gpu *gpu, cudaStream_t stream, size_t bytes, wm_gpu_block *block, wm_error *err)
{
    WM_CUDA_TRY(cudaSetDevice(gpu->ordinal), err);
    if (!gpu->has_pool)
        return wm_gpu_alloc(gpu, stream, bytes, block, err);
    *block = (wm_gpu_block){NULL, bytes};
    WM_CUDA_TRY(cudaMallocFromPoolAsync(&block->address, bytes, gpu->pool, stream), err);
    return WM_OK;
}

/* For a pool's memory, cudaFree waits for no stream. */
void wm_gpu_free_shared(wm_gpu *gpu, wm_gpu_block block)
{
    cudaSetDevice(gpu->ordinal);
    if (gpu->has_pool)
        cudaFree(block.address);
    else
        wm_gpu_free(gpu, NULL, block);
}

/* A failure here is sticky, so the next job will report it. */
void wm_gpu_trim(wm_gpu *gpu, size_t keep_bytes)
{
    if (cudaSetDevice(gpu->ordinal) != cudaSuccess)
        return;
    if (gpu->has_pool)
        cudaMemPoolTrimTo(gpu->pool, keep_bytes);
    else
        free_spares(gpu, keep_bytes);
}

wm_status wm_gpu_measure_room(wm_gpu *gpu, size_t *room_bytes, wm_error *err)
{
    *room_bytes = gpu->usable_bytes;
    if (gpu->integrated) /* what the driver calls free leaves out the page cache, which would make way for a job */
        return WM_OK;
    size_t free_bytes = 0, total_bytes = 0;
    uint64_t own_bytes = 0;
    WM_CUDA_TRY(cudaSetDevice(gpu->ordinal), err);
    WM_CUDA_TRY(cudaMemGetInfo(&free_bytes, &total_bytes), err);
    if (gpu->has_pool) {
        WM_CUDA_TRY(cudaMemPoolGetAttribute(gpu->pool, cudaMemPoolAttrReservedMemCurrent, &own_bytes), err);
    } else {
        pthread_mutex_lock(&spares_lock);
        own_bytes = gpu->taken_bytes;
        pthread_mutex_unlock(&spares_lock);
    }
    /* The margin is half that of `usable_bytes`, so that the context may grow and the largest job still fit. */
    *room_bytes = WM_MIN(gpu->usable_bytes, (free_bytes + own_bytes) / 20 * 19);
    return WM_OK;
}
