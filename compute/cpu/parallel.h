/* Parallel loops, on one pool of helper threads that the whole process shares. Any thread may call these. */
#pragma once

#include <stddef.h>

/* `thread` is below the loop's `threads` and its `count`, and no two of its tasks with the same one run at once. It
 * serves to index scratch memory. */
typedef void wm_task(void *context, size_t index, int thread);

/* Lets the pool grow to `threads` - 1 helpers, which start when they are first needed. It never shrinks. */
void wm_parallel_allow(int threads);

/* Runs tasks 0 to count - 1 on the calling thread and on up to `threads` - 1 helpers that are idle, and returns when
 * all are done. Every task runs in the caller's floating-point mode. Tasks may run in any order, or one after another,
 * so none may wait for another. */
void wm_parallel_for(int threads, size_t count, wm_task *task, void *context);
