/* The thread that checks a job once the results that it has awaited exist, and sends it on to run. */
#pragma once

#include "server/queue/queue.h"

#include <pthread.h>

typedef struct {
    const wm_settings *settings;
    wm_queue *queue;
    wm_store *store;
    _Atomic int stop;
    bool started;
    pthread_t thread;
} wm_resolver;

/* The caller sets the first three members, and zeroes the rest. Stop it once the queue is draining. */
wm_status wm_resolver_start(wm_resolver *resolver, wm_error *err);
void wm_resolver_stop(wm_resolver *resolver);
