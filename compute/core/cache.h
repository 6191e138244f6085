/* Keeps what was costly to make, by the text that it was made from, and drops what was used longest ago. Any thread may
 * call it. Nothing is made under its lock: threads that miss at once each make an entry, and the first is kept. */
#pragma once

#include "compute/core/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

typedef struct wm_cached {
    wm_arena arena;  /* holds the entry itself, its key and its product */
    uintptr_t maker; /* tells apart the things that one key can be made into */
    wm_span key;
    const void *product;
    size_t bytes;
    _Atomic int holders; /* the cache, and each user */
    struct wm_cached *next;
} wm_cached;

typedef struct {
    size_t most_entries, most_bytes;
    pthread_mutex_t lock;
    wm_cached *first; /* the one that was used last */
} wm_cache;

/* An entry that is in no cache, held by the caller, or NULL. `meter` may be NULL. */
wm_cached *wm_cached_new(uintptr_t maker, const wm_meter *meter, wm_error *err);

/* Its last holder frees an entry. The signature suits wm_arena_defer. */
void wm_cached_release(void *entry);

/* The entry whose key is the same byte for byte, now held by the caller too, or NULL. */
wm_cached *wm_cache_hold(wm_cache *cache, uintptr_t maker, wm_span key);

/* The caller still holds `made` afterwards. */
void wm_cache_add(wm_cache *cache, wm_cached *made);
