#include "server/http/event_loop.h"

#include "compute/core/common.h"
#include "server/threads.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* A long pass hands its jobs on in batches of this size, so that they are solved and stored while it reads more. */
enum { LARGEST_BATCH = 12 };

static void end_batch(wm_event_loop *loop)
{
    if (loop->batched_jobs > 0)
        wm_queue_end_batch(loop->queue);
    loop->batched_jobs = 0;
}

void wm_event_loop_note_job(wm_event_loop *loop)
{
    if (++loop->batched_jobs == LARGEST_BATCH)
        end_batch(loop);
}

void wm_event_loop_wake(wm_event_loop *loop)
{
    if (!atomic_exchange(&loop->woken, true))
        eventfd_write(loop->wakeup, 1);
}

static void await_events(wm_event_loop *loop)
{
    MHD_UNSIGNED_LONG_LONG timeout_ms = 0;
    const bool has_timeout = MHD_get_timeout(loop->daemon, &timeout_ms) == MHD_YES;
    if (has_timeout && timeout_ms == 0) /* a connection is still ready */
        return;
    struct pollfd sources[] = {{loop->wakeup, POLLIN, 0}, {loop->epoll, POLLIN, 0}};
    poll(sources, WM_COUNT(sources), has_timeout ? (int)WM_MIN(timeout_ms, INT_MAX) : -1);
    if (sources[0].revents) {
        eventfd_read(loop->wakeup, &(eventfd_t){0});
        loop->woken = false;
    }
}

static void *run(void *argument)
{
    wm_event_loop *loop = argument;
    while (!loop->stopping) {
        MHD_run(loop->daemon);
        end_batch(loop);
        await_events(loop);
    }
    return NULL;
}

static void release(const wm_event_loop *loop)
{
    MHD_stop_daemon(loop->daemon);
    if (loop->wakeup >= 0)
        close(loop->wakeup);
}

wm_status wm_event_loop_start(wm_event_loop *loop, wm_error *err)
{
    loop->epoll = MHD_get_daemon_info(loop->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    loop->wakeup = eventfd(0, EFD_CLOEXEC);
    const wm_status status = loop->wakeup < 0
                                 ? wm_fail(err, WM_UNAVAILABLE, NULL, "cannot make an eventfd: %s", strerror(errno))
                                 : wm_thread_start(&loop->thread, "wm-http", run, loop, err);
    if (status != WM_OK)
        release(loop);
    return status;
}

void wm_event_loop_stop(wm_event_loop *loop)
{
    loop->stopping = true;
    wm_event_loop_wake(loop);
    pthread_join(loop->thread, NULL);
    release(loop);
}
