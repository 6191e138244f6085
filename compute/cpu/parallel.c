#include "compute/cpu/parallel.h"

#include "compute/core/clock.h"
#include "compute/core/common.h"

#include <omp.h>

#ifdef __aarch64__
#include <fpu_control.h>
#else
#include <pmmintrin.h>
#endif

/* Waking a team costs some microseconds; less work than this for each thread does not repay it. */
static const double LEAST_SHARE_S = 15e-6;

/* When other processes want the cores, a team waits milliseconds for a member that is not running, and a solver of many
 * short rounds slows tenfold. So after a team has taken longer than its work, its caller goes alone for a while. */
static const double STALL_S = 1e-3, ALONE_FOR_EACH_STALL = 20, MOST_ALONE_S = 0.2;
static _Thread_local double alone_until_s;

static const double BYTES_PER_S = 4e9;
enum { LEAST_SHARE_BYTES = 1 << 20, MOST_MOVERS = 16 };

int wm_parallel_threads(const wm_run *run, double work_s)
{
    if (work_s < 2 * LEAST_SHARE_S || (work_s < MOST_ALONE_S / ALONE_FOR_EACH_STALL && wm_clock_s() < alone_until_s))
        return 1;
    const int allowed = run->hooks.threads ? run->hooks.threads(run->owner) : run->max_threads;
    return (int)WM_MIN((double)allowed, work_s / LEAST_SHARE_S);
}

int wm_parallel_threads_to_move(const wm_run *run, size_t bytes)
{
    const size_t worth = WM_MIN(bytes / LEAST_SHARE_BYTES, MOST_MOVERS);
    const int allowed = worth > 1 ? wm_parallel_threads(run, (double)bytes / BYTES_PER_S) : 1;
    return WM_MIN(allowed, WM_MAX((int)worth, 1));
}

void wm_parallel_for(int threads, size_t count, wm_task *task, void *context)
{
    if (threads <= 1 || count <= 1) {
        for (size_t index = 0; index < count; index++)
            task(context, index, 0);
        return;
    }
    const double began_s = wm_clock_s();
    double worked_s = 0;
#pragma omp parallel num_threads(threads) reduction(+ : worked_s)
    {
        const double joined_s = wm_clock_s();
#pragma omp for schedule(dynamic) nowait
        for (size_t index = 0; index < count; index++)
            task(context, index, omp_get_thread_num());
        worked_s += wm_clock_s() - joined_s;
    }
    const double now_s = wm_clock_s(), lost_s = now_s - began_s - worked_s;
    if (lost_s > STALL_S)
        alone_until_s = now_s + WM_MIN(lost_s * ALONE_FOR_EACH_STALL, MOST_ALONE_S);
}

#ifdef __aarch64__
unsigned wm_subnormals_flush(void)
{
    enum { FLUSH_TO_ZERO = 1 << 24 }; /* in FPCR; it covers operands and results alike */
    fpu_control_t mode = 0;
    _FPU_GETCW(mode);
    _FPU_SETCW(mode | FLUSH_TO_ZERO);
    return mode;
}

void wm_subnormals_restore(unsigned mode)
{
    _FPU_SETCW(mode);
}
#else
unsigned wm_subnormals_flush(void)
{
    const unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    return mode;
}

void wm_subnormals_restore(unsigned mode)
{
    _mm_setcsr(mode);
}
#endif
