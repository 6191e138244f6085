#include "compute/core/cache.h"

#include "compute/core/words.h"

wm_cached *wm_cached_new(uintptr_t maker, const wm_meter *meter, wm_error *err)
{
    wm_arena own = {.meter = meter};
    wm_cached *entry = wm_arena_alloc(&own, 1, sizeof *entry, err);
    if (entry)
        *entry = (wm_cached){own, maker, .holders = 1};
    return entry;
}

void wm_cached_release(void *entry)
{
    wm_cached *e = entry;
    if (--e->holders > 0)
        return;
    wm_arena arena = e->arena;
    wm_arena_free(&arena);
}

/* Moves the entry to the front, if there is one. Call it under the lock. */
static wm_cached *find(wm_cache *cache, uintptr_t maker, wm_span key)
{
    for (wm_cached **link = &cache->first; *link; link = &(*link)->next) {
        wm_cached *e = *link;
        if (e->maker == maker && wm_span_equals(e->key, key)) {
            *link = e->next;
            e->next = cache->first;
            return cache->first = e;
        }
    }
    return NULL;
}

wm_cached *wm_cache_hold(wm_cache *cache, uintptr_t maker, wm_span key)
{
    pthread_mutex_lock(&cache->lock);
    wm_cached *found = find(cache, maker, key);
    if (found)
        found->holders++;
    pthread_mutex_unlock(&cache->lock);
    return found;
}

void wm_cache_add(wm_cache *cache, wm_cached *made)
{
    pthread_mutex_lock(&cache->lock);
    if (made->bytes <= cache->most_bytes && !find(cache, made->maker, made->key)) {
        made->holders++;
        made->next = cache->first;
        cache->first = made;
    }
    wm_cached **link = &cache->first;
    for (size_t count = 0, bytes = 0; *link; link = &(*link)->next) {
        bytes += (*link)->bytes;
        if (++count > cache->most_entries || bytes > cache->most_bytes)
            break;
    }
    wm_cached *evicted = *link;
    *link = NULL;
    pthread_mutex_unlock(&cache->lock);
    while (evicted) {
        wm_cached *next = evicted->next;
        wm_cached_release(evicted);
        evicted = next;
    }
}
