#include "compute/cuda/generated.h"

#include "compute/core/cache.h"
#include "compute/cuda/nvrtc.h"
#include "compute/cuda/stream_handle.h"

/* The runtime can load a library since CUDA 12.8. */
#define CAN_LOAD (CUDART_VERSION >= 12080)

typedef struct {
    const void *kernel; /* NULL if it could not be compiled, which is not tried again */
    wm_error failure;
} outcome;

/* Outcomes, by their source and the GPU's architecture. */
static wm_cache cache = {.most_entries = 48, .most_bytes = SIZE_MAX, PTHREAD_MUTEX_INITIALIZER};

bool wm_generated_is_possible(void)
{
    return CAN_LOAD && wm_nvrtc_is_present();
}

#if CAN_LOAD
static void unload(void *library)
{
    cudaLibraryUnload(library);
}

static wm_status load(const void **loaded, const void *image, wm_arena *arena, wm_error *err)
{
    cudaLibrary_t library = NULL;
    cudaKernel_t kernel = NULL;
    WM_CUDA_TRY(cudaLibraryLoadData(&library, image, NULL, NULL, 0, NULL, NULL, 0), err);
    WM_TRY(wm_arena_defer(arena, unload, library, err));
    WM_CUDA_TRY(cudaLibraryGetKernel(&kernel, library, WM_GENERATED_KERNEL), err);
    *loaded = kernel;
    return WM_OK;
}
#else
static wm_status load(const void **loaded, const void *image, wm_arena *arena, wm_error *err)
{
    return wm_fail(err, WM_INTERNAL, NULL, "this build cannot load a compiled model");
}
#endif

static wm_status compile(const void **kernel, wm_span source, int architecture, wm_poller *poller, wm_arena *arena,
                         wm_error *err)
{
    wm_buffer image = {0};
    const wm_status status = wm_nvrtc_compile(source, architecture, poller, &image, err);
    const void *kept = status == WM_OK ? wm_arena_adopt(arena, &image, err) : NULL;
    wm_buffer_free(&image);
    WM_TRY(status);
    return kept ? load(kernel, kept, arena, err) : WM_UNAVAILABLE;
}

/* A failure that would come again is an outcome too. */
static wm_status make(wm_cached *entry, wm_span source, int architecture, wm_poller *poller, wm_error *err)
{
    outcome *made;
    WM_TRY_ALLOC(&entry->arena, made, 1, err);
    *made = (outcome){0};
    entry->product = made;
    entry->key = (wm_span){wm_arena_text(&entry->arena, source, err), source.size};
    if (!entry->key.data)
        return WM_UNAVAILABLE;
    const wm_status status = compile(&made->kernel, source, architecture, poller, &entry->arena, err);
    if (status != WM_OK && status != WM_EXCEEDS_LIMIT && status != WM_INTERNAL)
        return status;
    if (status != WM_OK)
        made->failure = *err;
    wm_cache_add(&cache, entry);
    return WM_OK;
}

wm_status wm_generated_find(const void **kernel, wm_span source, bool compiles, wm_poller *poller, wm_arena *arena,
                            wm_error *err)
{
    int device = 0, major = 0, minor = 0;
    WM_CUDA_TRY(cudaGetDevice(&device), err);
    WM_CUDA_TRY(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device), err);
    WM_CUDA_TRY(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device), err);
    const int architecture = 10 * major + minor;
    wm_cached *held = wm_cache_hold(&cache, (uintptr_t)architecture, source);
    const bool is_new = !held;
    *kernel = NULL;
    if (is_new && !compiles)
        return WM_OK;
    if (is_new && !(held = wm_cached_new((uintptr_t)architecture, NULL, err)))
        return WM_UNAVAILABLE;
    WM_TRY(wm_arena_defer(arena, wm_cached_release, held, err));
    if (is_new)
        WM_TRY(make(held, source, architecture, poller, err));
    const outcome *found = held->product;
    *kernel = found->kernel;
    if (!found->kernel)
        *err = found->failure;
    return found->failure.status;
}

wm_status wm_generated_start(wm_stream *stream, const void *kernel, unsigned blocks, unsigned threads, void *arguments,
                             wm_error *err)
{
    const dim3 grid = {blocks, 1, 1}, block = {threads, 1, 1};
    WM_CUDA_TRY(cudaLaunchKernel(kernel, grid, block, &arguments, 0, wm_stream_handle(stream)), err);
    return WM_OK;
}
