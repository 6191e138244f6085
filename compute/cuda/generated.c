#include "compute/cuda/generated.h"

#include "compute/core/words.h"
#include "compute/cuda/nvrtc.h"
#include "compute/cuda/stream_handle.h"

#include <pthread.h>
#include <stdatomic.h>

/* The runtime can load a library since CUDA 12.8. */
#define CAN_LOAD (CUDART_VERSION >= 12080)

enum { MOST_CACHED = 48 };

typedef struct entry {
    wm_arena arena; /* holds the entry itself */
    int architecture;
    wm_span source;
    const void *kernel; /* NULL if it could not be compiled, which is not tried again */
    wm_error failure;
    _Atomic int holders; /* the cache, and each arena that uses it */
    struct entry *next;  /* under the lock */
} entry;

static struct {
    pthread_mutex_t lock;
    entry *first; /* the one that was used last */
} cache = {PTHREAD_MUTEX_INITIALIZER};

bool wm_generated_is_possible(void)
{
    return CAN_LOAD && wm_nvrtc_is_present();
}

static void release(void *context)
{
    entry *e = context;
    if (--e->holders > 0)
        return;
    wm_arena arena = e->arena;
    wm_arena_free(&arena);
}

static entry *hold_cached(int architecture, wm_span source)
{
    pthread_mutex_lock(&cache.lock);
    entry **link = &cache.first;
    while (*link && ((*link)->architecture != architecture || !wm_span_equals((*link)->source, source)))
        link = &(*link)->next;
    entry *found = *link;
    if (found) {
        *link = found->next;
        found->next = cache.first;
        cache.first = found;
        found->holders++;
    }
    pthread_mutex_unlock(&cache.lock);
    return found;
}

static void add_to_cache(entry *made)
{
    made->holders++;
    pthread_mutex_lock(&cache.lock);
    made->next = cache.first;
    cache.first = made;
    entry **link = &cache.first;
    for (int count = 0; *link && count < MOST_CACHED; count++)
        link = &(*link)->next;
    entry *evicted = *link;
    *link = NULL;
    pthread_mutex_unlock(&cache.lock);
    if (evicted)
        release(evicted);
}

#if CAN_LOAD
static void unload(void *library)
{
    cudaLibraryUnload(library);
}

static wm_status load(entry *e, const void *image, wm_error *err)
{
    cudaLibrary_t library = NULL;
    cudaKernel_t kernel = NULL;
    WM_CUDA_TRY(cudaLibraryLoadData(&library, image, NULL, NULL, 0, NULL, NULL, 0), err);
    WM_TRY(wm_arena_defer(&e->arena, unload, library, err));
    WM_CUDA_TRY(cudaLibraryGetKernel(&kernel, library, WM_GENERATED_KERNEL), err);
    e->kernel = kernel;
    return WM_OK;
}
#else
static wm_status load(entry *e, const void *image, wm_error *err)
{
    return wm_fail(err, WM_INTERNAL, NULL, "this build cannot load a compiled model");
}
#endif

static wm_status compile(entry *e, wm_span source, wm_poller *poller, wm_error *err)
{
    if (!(e->source.data = wm_arena_text(&e->arena, source, err)))
        return WM_UNAVAILABLE;
    e->source.size = source.size;
    wm_buffer image = {0};
    const wm_status status = wm_nvrtc_compile(source, e->architecture, poller, &image, err);
    const void *kept = status == WM_OK ? wm_arena_adopt(&e->arena, &image, err) : NULL;
    wm_buffer_free(&image);
    WM_TRY(status);
    return kept ? load(e, kept, err) : WM_UNAVAILABLE;
}

static wm_status make(entry **made, int architecture, wm_span source, wm_poller *poller, wm_error *err)
{
    wm_arena own = {0};
    WM_TRY_ALLOC(&own, *made, 1, err);
    **made = (entry){own, architecture, .holders = 1};
    const wm_status status = compile(*made, source, poller, err);
    if (status != WM_OK && status != WM_EXCEEDS_LIMIT && status != WM_INTERNAL) {
        release(*made);
        return status;
    }
    if (status != WM_OK)
        (*made)->failure = *err;
    add_to_cache(*made);
    return WM_OK;
}

wm_status wm_generated_find(const void **kernel, wm_span source, bool compiles, wm_poller *poller, wm_arena *arena,
                            wm_error *err)
{
    int device = 0, major = 0, minor = 0;
    WM_CUDA_TRY(cudaGetDevice(&device), err);
    WM_CUDA_TRY(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device), err);
    WM_CUDA_TRY(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device), err);
    entry *held = hold_cached(10 * major + minor, source);
    *kernel = NULL;
    if (!held && !compiles)
        return WM_OK;
    if (!held)
        WM_TRY(make(&held, 10 * major + minor, source, poller, err));
    WM_TRY(wm_arena_defer(arena, release, held, err));
    *kernel = held->kernel;
    if (!held->kernel)
        *err = held->failure;
    return held->failure.status;
}

wm_status wm_generated_start(wm_stream *stream, const void *kernel, unsigned blocks, unsigned threads, void *arguments,
                             wm_error *err)
{
    const dim3 grid = {blocks, 1, 1}, block = {threads, 1, 1};
    WM_CUDA_TRY(cudaLaunchKernel(kernel, grid, block, &arguments, 0, wm_stream_handle(stream)), err);
    return WM_OK;
}
