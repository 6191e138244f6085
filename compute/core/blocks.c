/* New pages are taken only after as many kept ones are given up, so keeping adds little to the peak. */
#include "compute/core/blocks.h"

#include "compute/core/clock.h"
#include "compute/core/common.h"

#include <float.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(block, bytes) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(block, bytes) ((void)0)
#endif

enum { MOST_KEPT = 32, MOST_KEPT_BYTES = 1 << 30 };
static const double KEEP_S = 3;

typedef struct {
    void *block;
    size_t bytes;
    double since_s;
} spare;

/* Like the allocator beneath it, this belongs to the process. The oldest comes first. */
static struct {
    pthread_mutex_t lock;
    spare spares[MOST_KEPT];
    size_t count, bytes;
} kept = {PTHREAD_MUTEX_INITIALIZER};

/* With the lock held. */
static spare withdraw(size_t index)
{
    const spare taken = kept.spares[index];
    memmove(kept.spares + index, kept.spares + index + 1, (--kept.count - index) * sizeof taken);
    kept.bytes -= taken.bytes;
    return taken;
}

/* Frees the oldest, if it was kept before that time. Returns its size, or 0. */
static size_t free_oldest(double before_s)
{
    pthread_mutex_lock(&kept.lock);
    const spare oldest = kept.count > 0 && kept.spares[0].since_s < before_s ? withdraw(0) : (spare){0};
    pthread_mutex_unlock(&kept.lock);
    free(oldest.block);
    return oldest.bytes;
}

static void give_up(size_t bytes)
{
    for (size_t freed = 1; bytes > 0 && freed > 0; bytes -= WM_MIN(bytes, freed))
        freed = free_oldest(DBL_MAX);
}

static void *take_kept(size_t bytes)
{
    pthread_mutex_lock(&kept.lock);
    size_t best = MOST_KEPT, most = bytes + bytes / 4 + WM_HUGE_PAGE_BYTES;
    for (size_t i = 0; i < kept.count; i++) {
        if (kept.spares[i].bytes >= bytes && kept.spares[i].bytes <= most) {
            best = i;
            most = kept.spares[i].bytes;
        }
    }
    void *block = best < MOST_KEPT ? withdraw(best).block : NULL;
    pthread_mutex_unlock(&kept.lock);
    return block;
}

/* Huge pages cut the cost of a first touch several times over. The advice covers whole pages at both ends, because
 * splitting the mapping would stop realloc from growing it without a copy. */
static void *remap(void *block, size_t bytes)
{
    give_up(bytes - WM_MIN(bytes, malloc_usable_size(block)));
    char *grown = realloc(block, bytes);
    const size_t page_bytes = (size_t)getpagesize(),
                 before = (uintptr_t)grown % page_bytes; /* 64 kB on some Arm hosts */
    if (grown)
        madvise(grown - before, WM_ROUND_UP(before + bytes, page_bytes), MADV_HUGEPAGE);
    return grown;
}

void *wm_block_grow(void *block, size_t used, size_t bytes)
{
    if (bytes < WM_LARGE_BLOCK_BYTES)
        return realloc(block, bytes);
    char *grown = used < WM_LARGE_BLOCK_BYTES ? take_kept(bytes) : NULL;
    if (grown) {
        ASAN_UNPOISON_MEMORY_REGION(grown, bytes);
        if (block)
            memcpy(grown, block, used);
        free(block);
    } else if ((grown = remap(block, WM_ROUND_UP(bytes, WM_HUGE_PAGE_BYTES)))) {
        ASAN_POISON_MEMORY_REGION(grown + bytes, WM_ROUND_UP(bytes, WM_HUGE_PAGE_BYTES) - bytes);
    }
    return grown;
}

void wm_block_free(void *block)
{
    const size_t bytes = malloc_usable_size(block);
    if (bytes >= WM_LARGE_BLOCK_BYTES) {
        ASAN_POISON_MEMORY_REGION(block, bytes);
        pthread_mutex_lock(&kept.lock);
        if (kept.count < MOST_KEPT && kept.bytes + bytes <= MOST_KEPT_BYTES) {
            kept.spares[kept.count++] = (spare){block, bytes, wm_clock_s()};
            kept.bytes += bytes;
            block = NULL;
        }
        pthread_mutex_unlock(&kept.lock);
    }
    free(block);
}

void wm_blocks_expire(double now_s)
{
    while (free_oldest(now_s - KEEP_S) > 0)
        continue;
}
