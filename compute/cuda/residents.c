#include "compute/cuda/residents.h"

#include "compute/core/clock.h"
#include "compute/cuda/memory.h"
#include "compute/cuda/stream_handle.h"

#include <pthread.h>
#include <stdlib.h>

enum { MOST_RESIDENTS = 256 };

struct wm_resident {
    wm_gpu *gpu;
    wm_gpu_block block;
    wm_resident_key key;
    int holders;
    bool is_published, is_wanted;
    double made_s;
    wm_resident *next; /* used less lately */
};

/* Guards every GPU's list. The driver is never called under it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void put_first(wm_resident *resident)
{
    resident->next = resident->gpu->residents;
    resident->gpu->residents = resident;
}

static wm_resident **link_to(wm_gpu *gpu, wm_resident_key key)
{
    wm_resident **link = &gpu->residents;
    while (*link && ((*link)->key.low != key.low || (*link)->key.high != key.high))
        link = &(*link)->next;
    return link;
}

static wm_resident *want(wm_gpu *gpu, wm_resident_key key, int holders)
{
    pthread_mutex_lock(&lock);
    wm_resident **link = link_to(gpu, key), *resident = *link;
    if (resident) {
        *link = resident->next;
        put_first(resident);
        resident->is_wanted = true;
        resident->holders += holders;
    }
    pthread_mutex_unlock(&lock);
    return resident;
}

wm_resident *wm_resident_hold(wm_gpu *gpu, wm_resident_key key)
{
    return want(gpu, key, 1);
}

bool wm_resident_expect(wm_gpu *gpu, wm_resident_key key)
{
    return want(gpu, key, 0) != NULL;
}

wm_resident *wm_resident_new(wm_gpu *gpu, wm_stream *stream, size_t bytes)
{
    wm_resident *resident = malloc(sizeof *resident);
    if (!resident)
        return NULL;
    *resident = (wm_resident){gpu, .holders = 1};
    if (wm_gpu_alloc_shared(gpu, wm_stream_handle(stream), bytes, &resident->block, &(wm_error){0}) == WM_OK)
        return resident;
    free(resident);
    return NULL;
}

void *wm_resident_cells(const wm_resident *resident)
{
    return resident->block.address;
}

/* Another job may have brought the same array at the same time. */
void wm_resident_publish(wm_resident *resident, wm_resident_key key, bool is_wanted)
{
    pthread_mutex_lock(&lock);
    if (!*link_to(resident->gpu, key)) {
        resident->key = key;
        resident->is_published = true;
        resident->is_wanted = is_wanted;
        resident->made_s = wm_clock_s();
        put_first(resident);
    }
    pthread_mutex_unlock(&lock);
}

static void free_resident(wm_resident *resident)
{
    wm_gpu_free_shared(resident->gpu, resident->block);
    free(resident);
}

void wm_resident_release(wm_resident *resident)
{
    pthread_mutex_lock(&lock);
    const bool is_lost = --resident->holders == 0 && !resident->is_published;
    pthread_mutex_unlock(&lock);
    if (is_lost)
        free_resident(resident);
}

size_t wm_residents_trim(wm_gpu *gpu, wm_resident_limits limits)
{
    wm_resident *evicted = NULL;
    size_t left_bytes = 0;
    int kept = 0;
    pthread_mutex_lock(&lock);
    for (int wanted = 1; wanted >= 0; wanted--) {
        for (wm_resident **link = &gpu->residents, *each; (each = *link);) {
            const bool fits = (double)each->block.bytes <= limits.most_bytes && kept < MOST_RESIDENTS;
            if (each->is_wanted != wanted) {
                link = &each->next;
            } else if (each->holders > 0 || (fits && (wanted || each->made_s > limits.since_s))) {
                limits.most_bytes -= each->holders > 0 ? 0 : (double)each->block.bytes;
                left_bytes += each->block.bytes;
                kept++;
                link = &each->next;
            } else {
                *link = each->next;
                each->next = evicted;
                evicted = each;
            }
        }
    }
    pthread_mutex_unlock(&lock);
    for (wm_resident *next = NULL; evicted; evicted = next) {
        next = evicted->next;
        free_resident(evicted);
    }
    return left_bytes;
}
