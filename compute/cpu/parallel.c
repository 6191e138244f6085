/* The pool of helper threads.
 *
 * A loop's caller reserves idle helpers and offers each of them one task. A helper that accepts runs that task, and
 * then takes more from the loop's counter, as the caller does. When the counter runs out, the caller withdraws the
 * offers that are still open and runs those tasks itself. So it waits only for helpers that are in the middle of a
 * task, and never for one that is asleep, or that has lost its core to another process.
 *
 * Task k is first offered to the kth idle helper. Over a solver's rounds, a helper thus tends to get the same part of
 * the data, which is still in its cache. */
#include "compute/cpu/parallel.h"

#include "compute/core/clock.h"
#include "compute/core/memory.h"
#include "compute/cpu/subnormals.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A solver's next round usually comes sooner than a sleeping thread could wake, so a wait spins for this long first. */
static const double SPIN_S = 200e-6;

/* After the system has refused a thread, loops make do with the helpers that there are for this long. */
static const double RETRY_S = 1;

typedef enum {
    IDLE,     /* any caller may reserve it */
    RESERVED, /* only that caller touches it */
    OFFERED,  /* the helper may accept, or the caller may withdraw */
    WORKING,
    FINISHED, /* it will not touch the loop again; the caller makes it idle */
} helper_state;

typedef struct helper {
    _Alignas(WM_ALIGNMENT) _Atomic helper_state state;
    atomic_int asleep, caller_asleep; /* futex words */

    /* The offer. The caller writes it while the helper is reserved. */
    struct loop *loop;
    size_t first_task;
    int thread;

    struct helper *next_in_loop, *next_in_pool;
} helper;

/* On its caller's stack. */
typedef struct loop {
    wm_task *task;
    void *context;
    size_t count;
    unsigned float_mode;
    int threads; /* so far, the caller included */
    helper *helpers;
    _Alignas(WM_ALIGNMENT) atomic_size_t next_task;
} loop;

/* Helpers last as long as the process, so the list is read without a lock. */
static struct {
    helper *_Atomic helpers;
    atomic_int size, most;
    _Atomic double retry_at_s;
} pool;

static bool change_state(helper *h, helper_state from, helper_state to)
{
    return h->state == from && atomic_compare_exchange_strong(&h->state, &from, to);
}

static bool spin_until(const helper *h, helper_state state)
{
    enum { SPINS_FOR_A_CLOCK_READING = 32 };
    for (double until_s = 0;;) {
        for (int spin = 0; spin < SPINS_FOR_A_CLOCK_READING; spin++) {
            if (h->state == state)
                return true;
#ifdef __aarch64__
            __asm__ volatile("yield");
#else
            __builtin_ia32_pause();
#endif
        }
        const double now_s = wm_clock_s();
        if (until_s == 0)
            until_s = now_s + SPIN_S;
        else if (now_s > until_s)
            return false;
        else if (state == OFFERED) /* an idle helper gives way to any thread that has work for its core */
            sched_yield();
    }
}

/* The waiter sets `asleep` and then reads the state; `announce` sets the state and then reads `asleep`. Both are
 * sequentially consistent, so at least one sees the other's write, and no wake-up is lost. */
static void wait_until(helper *h, helper_state state, atomic_int *asleep)
{
    while (!spin_until(h, state)) {
        *asleep = true;
        if (h->state != state)
            syscall(SYS_futex, asleep, FUTEX_WAIT_PRIVATE, true, NULL, NULL, 0);
        *asleep = false;
    }
}

static void announce(helper *h, helper_state state, atomic_int *asleep)
{
    h->state = state;
    if (*asleep && atomic_exchange(asleep, false))
        syscall(SYS_futex, asleep, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

static size_t take_task(loop *l)
{
    return atomic_fetch_add_explicit(&l->next_task, 1, memory_order_relaxed);
}

static void *help(void *self)
{
    helper *h = self;
    pthread_setname_np(pthread_self(), "compute");
    for (;;) {
        wait_until(h, OFFERED, &h->asleep);
        if (!change_state(h, OFFERED, WORKING))
            continue;
        loop *l = h->loop;
        wm_float_mode_set(l->float_mode);
        for (size_t index = h->first_task; index < l->count; index = take_task(l))
            l->task(l->context, index, h->thread);
        announce(h, FINISHED, &h->caller_asleep);
    }
    return NULL;
}

/* Returns the new helper reserved, or NULL if the pool is full or the system has no thread to give. */
static helper *start_helper(void)
{
    int size = pool.size;
    if (size >= pool.most || wm_clock_s() < pool.retry_at_s ||
        !atomic_compare_exchange_strong(&pool.size, &size, size + 1))
        return NULL;
    helper *h = aligned_alloc(_Alignof(helper), sizeof *h);
    if (h)
        *h = (helper){.state = RESERVED};
    pthread_t thread;
    if (!h || pthread_create(&thread, NULL, help, h) != 0) {
        free(h);
        pool.retry_at_s = wm_clock_s() + RETRY_S;
        pool.size--;
        return NULL;
    }
    pthread_detach(thread);
    h->next_in_pool = pool.helpers;
    while (!atomic_compare_exchange_weak(&pool.helpers, &h->next_in_pool, h))
        continue;
    return h;
}

/* Offers tasks to helpers until the loop has `threads` threads, or no task or no helper is left. */
static void recruit(loop *l, int threads)
{
    helper *candidate = pool.helpers;
    while (l->threads < threads && l->next_task < l->count) {
        while (candidate && !change_state(candidate, IDLE, RESERVED))
            candidate = candidate->next_in_pool;
        helper *h = candidate ? candidate : start_helper();
        if (!h)
            return;
        h->next_in_loop = l->helpers;
        l->helpers = h;
        h->loop = l;
        h->thread = l->threads++;
        h->first_task = take_task(l);
        if (h->first_task < l->count)
            announce(h, OFFERED, &h->asleep);
    }
}

static void finish(const loop *l)
{
    for (helper *h = l->helpers; h; h = h->next_in_loop)
        if (change_state(h, OFFERED, RESERVED))
            l->task(l->context, h->first_task, 0);
    for (helper *h = l->helpers, *next; h; h = next) {
        next = h->next_in_loop;
        if (h->state != RESERVED)
            wait_until(h, FINISHED, &h->caller_asleep);
        atomic_store_explicit(&h->state, IDLE, memory_order_release);
    }
}

void wm_parallel_allow(int threads)
{
    int most = pool.most;
    while (most < threads - 1 && !atomic_compare_exchange_weak(&pool.most, &most, threads - 1))
        continue;
}

void wm_parallel_for(int threads, size_t count, wm_task *task, void *context)
{
    if (threads <= 1 || count <= 1) {
        for (size_t index = 0; index < count; index++)
            task(context, index, 0);
        return;
    }
    loop l = {task, context, count, wm_float_mode(), .threads = 1, .next_task = 1};
    for (size_t index = 0; index < count; index = take_task(&l)) {
        if (l.threads < threads) /* helpers that were busy at the start may be free by now */
            recruit(&l, threads);
        task(context, index, 0);
    }
    finish(&l);
}
