/* The pool of threads. Each test is a process of its own, so it starts with no helpers. */
#include "compute/core/clock.h"
#include "compute/core/common.h"
#include "compute/cpu/parallel.h"
#include "compute/cpu/subnormals.h"

#include <criterion/criterion.h>
#include <float.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

TestSuite(parallel, .timeout = 120);

enum { THREADS = 4, MOST_TASKS = 40, PATIENCE_S = 30 };

static _Thread_local bool is_caller;
static atomic_int helpers_seen;

static void note_thread(void)
{
    static _Thread_local bool seen;
    helpers_seen += !is_caller && !seen;
    seen = true;
}

typedef struct {
    int threads;
    int runs[MOST_TASKS];
    atomic_bool in_use[THREADS], misnumbered;
} tally;

static void count_run(void *context, size_t index, int thread)
{
    tally *t = context;
    note_thread();
    if (thread >= t->threads || atomic_exchange(&t->in_use[thread], true)) {
        t->misnumbered = true;
        return;
    }
    if (index % 16 == 7)
        usleep(300); /* long enough for those that wait to fall asleep */
    t->runs[index]++;
    t->in_use[thread] = false;
}

static void *run_loops(void *failures)
{
    is_caller = true;
    for (int round = 0; round < 400; round++) {
        tally t = {.threads = 1 + round % THREADS};
        const int count = round % (MOST_TASKS + 1);
        wm_parallel_for(t.threads, (size_t)count, count_run, &t);
        for (int index = 0; index < MOST_TASKS; index++)
            *(atomic_int *)failures += t.misnumbered || t.runs[index] != (index < count);
    }
    return NULL;
}

Test(parallel, callers_share_the_helpers_and_each_task_runs_once)
{
    wm_parallel_allow(THREADS);
    atomic_int failures = 0;
    pthread_t callers[THREADS + 1];
    for (size_t i = 0; i < WM_COUNT(callers); i++)
        cr_assert_eq(pthread_create(&callers[i], NULL, run_loops, &failures), 0);
    for (size_t i = 0; i < WM_COUNT(callers); i++)
        pthread_join(callers[i], NULL);
    cr_assert_eq(failures, 0);
    cr_assert(helpers_seen > 0 && helpers_seen < THREADS, "%d helpers", helpers_seen);
}

Test(parallel, a_loop_is_done_though_the_system_refuses_every_thread)
{
    pthread_attr_t impossible;
    pthread_attr_init(&impossible);
    cr_assert_eq(pthread_attr_setstacksize(&impossible, (size_t)1 << 60), 0);
    cr_assert_eq(pthread_setattr_default_np(&impossible), 0);
    pthread_attr_destroy(&impossible);
    wm_parallel_allow(THREADS);
    atomic_int failures = 0;
    run_loops(&failures);
    cr_assert(failures == 0 && helpers_seen == 0);
}

/* A loop whose tasks linger until all have begun, so that each has a thread of its own. */
typedef struct {
    atomic_int begun;
    pthread_t threads[THREADS];
    double halved[THREADS]; /* the least normal number */
} meeting;

static void meet(void *context, size_t index, int thread)
{
    meeting *m = context;
    const volatile double least = DBL_MIN;
    m->halved[index] = least / 2;
    m->threads[index] = pthread_self();
    m->begun++;
    for (const double until_s = wm_clock_s() + PATIENCE_S; m->begun < THREADS; usleep(100))
        cr_assert_lt(wm_clock_s(), until_s, "only %d threads came", m->begun);
}

Test(parallel, tasks_run_in_the_callers_floating_point_mode)
{
    wm_parallel_allow(THREADS);
    meeting flushing = {0}, exact = {0};
    const unsigned mode = wm_subnormals_flush(); /* the helpers are born in this mode */
    wm_parallel_for(THREADS, THREADS, meet, &flushing);
    wm_float_mode_set(mode);
    usleep(20000); /* and must be woken */
    wm_parallel_for(THREADS, THREADS, meet, &exact);
    for (int i = 0; i < THREADS; i++)
        cr_assert(flushing.halved[i] == 0 && exact.halved[i] == DBL_MIN / 2);
}

static atomic_int held;
static atomic_bool released;

static void hold(int signal_number)
{
    for (held++; !released;)
        poll(NULL, 0, 1);
}

Test(parallel, a_caller_does_not_wait_for_helpers_that_cannot_run)
{
    wm_parallel_allow(THREADS);
    meeting m = {0};
    wm_parallel_for(THREADS, THREADS, meet, &m);
    signal(SIGUSR2, hold);
    for (int i = 0; i < THREADS; i++)
        if (!pthread_equal(m.threads[i], pthread_self()))
            pthread_kill(m.threads[i], SIGUSR2);
    while (held < THREADS - 1)
        usleep(1000);

    atomic_int failures = 0;
    run_loops(&failures);
    cr_assert(failures == 0 && helpers_seen == 0);
    released = true;
    wm_parallel_for(THREADS, THREADS, meet, &(meeting){0});
}
