/* Linked into the tests' build of the server, where it stands before our allocations, cJSON's, SQLite's and CUDA's. */
#include "allocations.h"

#include <cjson/cJSON.h>
#include <cuda_runtime_api.h>
#include <errno.h>
#include <sqlite3.h>
#include <stdlib.h>

static countdowns unused, *counts = &unused;
static sqlite3_mem_methods sqlite_own;

static void *refusal(void)
{
    errno = ENOMEM;
    return NULL;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap looks for these names
extern __typeof__(malloc) __real_malloc, __wrap_malloc;
extern __typeof__(calloc) __real_calloc, __wrap_calloc;
extern __typeof__(realloc) __real_realloc, __wrap_realloc;
extern __typeof__(posix_memalign) __real_posix_memalign, __wrap_posix_memalign;
extern __typeof__(cudaMallocAsync) __real_cudaMallocAsync, __wrap_cudaMallocAsync;

void *__wrap_malloc(size_t size)
{
    return --counts->host == 0 ? refusal() : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return --counts->host == 0 ? refusal() : __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size)
{
    return --counts->host == 0 ? refusal() : __real_realloc(memory, size);
}

int __wrap_posix_memalign(void **memory, size_t alignment, size_t size)
{
    return --counts->host == 0 ? ENOMEM : __real_posix_memalign(memory, alignment, size);
}

cudaError_t __wrap_cudaMallocAsync(void **memory, size_t size, cudaStream_t stream)
{
    return --counts->device == 0 ? cudaErrorMemoryAllocation : __real_cudaMallocAsync(memory, size, stream);
}
// NOLINTEND(bugprone-reserved-identifier)

static void *sqlite_malloc(int size)
{
    return --counts->host == 0 ? NULL : sqlite_own.xMalloc(size);
}

static void *sqlite_realloc(void *memory, int size)
{
    return --counts->host == 0 ? NULL : sqlite_own.xRealloc(memory, size);
}

__attribute__((constructor)) static void take_over(void)
{
    const char *path = getenv(COUNTDOWNS_VARIABLE);
    if (!path)
        return;
    counts = map_countdowns(path);
    if (!counts)
        abort();
    cJSON_InitHooks(&(cJSON_Hooks){malloc, free});
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &sqlite_own);
    sqlite3_mem_methods methods = sqlite_own;
    methods.xMalloc = sqlite_malloc;
    methods.xRealloc = sqlite_realloc;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &methods);
}
