#include "server/threads.h"

#include <string.h>

wm_status wm_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument, wm_error *err)
{
    const int code = pthread_create(thread, NULL, run, argument);
    if (code != 0)
        return wm_fail(err, WM_UNAVAILABLE, NULL, "cannot start a thread: %s", strerror(code));
    pthread_setname_np(*thread, name);
    return WM_OK;
}

void wm_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline_s)
{
    const time_t seconds = (time_t)deadline_s;
    const struct timespec deadline = {seconds, (long)((deadline_s - (double)seconds) * 1e9)};
    pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &deadline);
}
