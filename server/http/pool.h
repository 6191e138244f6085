/* A pool of threads for the work that must not hold up an event loop. First come, first served. */
#pragma once

#include "compute/core/error.h"

#include <sys/queue.h>

typedef struct wm_pool wm_pool;

typedef struct wm_pool_task {
    void (*run)(void *context);
    void *context;
    STAILQ_ENTRY(wm_pool_task) in_pool;
} wm_pool_task;

/* Close it even if this fails. Closing finishes the tasks that are waiting. */
wm_status wm_pool_open(wm_pool **opened, const char *name, int threads, wm_error *err);
void wm_pool_close(wm_pool *pool);

/* The task is the caller's, and must last until it begins to run. */
void wm_pool_add(wm_pool *pool, wm_pool_task *task);
