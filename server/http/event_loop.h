/* A thread that runs one libmicrohttpd daemon, in passes over the connections that are ready. The library could start a
 * thread itself, but would not say when a pass ends, and that is the moment to wake a worker for its tiny jobs. */
#pragma once

#include "server/queue/queue.h"

#include <microhttpd.h>
#include <pthread.h>
#include <stdatomic.h>

/* The caller zeroes it, and sets the first group of members before starting it. */
typedef struct {
    struct wm_http *http;
    wm_queue *queue;
    struct MHD_Daemon *daemon; /* in epoll mode, with no thread of its own */
    int socket;                /* the daemon's copy of the listener's, which it closes */

    int epoll, wakeup; /* the daemon's descriptor, and an eventfd */
    _Atomic bool woken, stopping;
    int batched_jobs; /* submitted since a worker was last woken */
    pthread_t thread;
} wm_event_loop;

/* Both stop the daemon: the first only if it fails. No connection may be suspended when the loop is stopped. */
wm_status wm_event_loop_start(wm_event_loop *loop, wm_error *err);
void wm_event_loop_stop(wm_event_loop *loop);

/* From any thread: has the loop make another pass, as it must after a connection is resumed. */
void wm_event_loop_wake(wm_event_loop *loop);

/* On the loop's thread, after each submission that is `batched`. */
void wm_event_loop_note_job(wm_event_loop *loop);
