#pragma once

#include "compute/core/error.h"

#include <pthread.h>

/* `name` shows in top and in debuggers; at most 15 characters. */
wm_status wm_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument, wm_error *err);

/* Waits on the condition until `deadline_s`, by wm_clock_s, at the latest. */
void wm_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline_s);
