#include "compute/cpu/parallel.h"

#include "compute/core/common.h"

#include <omp.h>
#include <pmmintrin.h>

/* Waking a team costs some microseconds; less work than this for each thread does not repay it. */
static const double LEAST_SHARE_S = 15e-6;

int wm_parallel_threads(const wm_run *run, double work_s)
{
    if (work_s < 2 * LEAST_SHARE_S)
        return 1;
    const int allowed = run->hooks.threads ? run->hooks.threads(run->owner) : run->max_threads;
    return (int)WM_MIN((double)allowed, work_s / LEAST_SHARE_S);
}

void wm_parallel_for(int threads, size_t count, wm_task *task, void *context)
{
    if (threads <= 1 || count <= 1) {
        for (size_t index = 0; index < count; index++)
            task(context, index, 0);
        return;
    }
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (size_t index = 0; index < count; index++)
        task(context, index, omp_get_thread_num());
}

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
