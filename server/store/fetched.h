/* Sources in memory. Those that had to be fetched are shared by the jobs that use them, and kept for the next. */
#pragma once

#include "server/store/blob.h"

#include <pthread.h>
#include <sys/queue.h>

typedef struct wm_fetched wm_fetched;

typedef struct {
    pthread_mutex_t lock;
    TAILQ_HEAD(wm_fetched_entries, wm_fetched) entries; /* the latest used first */
} wm_fetched_list;

void wm_fetched_open(wm_fetched_list *list);

/* The blob's entry, which lasts at least as long as the arena; NULL on failure. Only with `keeps` is it shared. */
wm_fetched *wm_fetched_hold(wm_fetched_list *list, const wm_blob *blob, bool keeps, wm_arena *arena, wm_error *err);

/* One holder at a time loads and fetches. What it gets is zeroed until the first has loaded it. */
wm_loaded *wm_fetched_lock(wm_fetched *entry);
void wm_fetched_unlock(wm_fetched *entry);

/* Frees those that nobody holds, beyond so many bytes, and any that have long been unused. */
void wm_fetched_trim(wm_fetched_list *list, double most_bytes);
