/* Cutting long work into slices, between which a solve may be paused, saved or stopped. */
#include "compute/core/clock.h"
#include "compute/core/common.h"
#include "compute/run/run.h"

#include <stdatomic.h>

static const double SLICE_S = 0.03;

/* A loop's slices are longer by this factor, since at the end of each the threads wait for the slowest task. */
static const double LOOP_STRETCH = 3;

/* A loop of less work is not worth a report. */
static const double LEAST_YIELDING_S = 1e-3;

double wm_run_slice_s(const wm_run *run)
{
    return run->slice_s > 0 ? run->slice_s : SLICE_S;
}

void wm_pacer_skip(wm_pacer *pacer)
{
    pacer->began_s = wm_run_elapsed_s(pacer->run);
}

wm_pacer wm_run_pacer(const wm_run *run, int64_t least)
{
    wm_pacer pacer = {.size = least, .least = least, .run = run};
    wm_pacer_skip(&pacer);
    return pacer;
}

void wm_pacer_next(wm_pacer *pacer)
{
    const double slice_s = wm_run_slice_s(pacer->run), began_s = pacer->began_s;
    wm_pacer_skip(pacer);
    const double took_s = pacer->began_s - began_s, factor = took_s * 8 < slice_s ? 8 : slice_s / took_s;
    const double size = WM_MIN((double)pacer->size * factor, 1e12);
    pacer->size = WM_MAX((int64_t)size, pacer->least);
}

typedef struct {
    const wm_loop *loop;
    double until_s;
    atomic_size_t next;
} slice;

static void take_tasks(void *context, size_t taker, int thread)
{
    slice *s = context;
    for (bool must = taker == 0; must || wm_clock_s() < s->until_s; must = false) {
        const size_t index = s->next++;
        if (index >= s->loop->count)
            return;
        s->loop->task(s->loop->context, index, thread);
    }
}

void wm_run_slice(const wm_run *run, int threads, wm_loop *loop)
{
    const double slice_s = LOOP_STRETCH * wm_run_slice_s(run);
    if (loop->done == 0 && loop->work_s < slice_s * threads) {
        wm_parallel_for(threads, loop->count, loop->task, loop->context);
        loop->done = loop->count;
        return;
    }
    slice s = {loop, wm_clock_s() + slice_s, loop->done};
    wm_parallel_for(threads, WM_MIN((size_t)threads, loop->count - loop->done), take_tasks, &s);
    const size_t next = s.next;
    loop->done = WM_MIN(next, loop->count);
}

wm_status wm_run_loop(wm_run *run, int most_threads, wm_loop loop, wm_error *err)
{
    while (loop.done < loop.count) {
        const int threads = wm_run_threads(run, loop.work_s);
        wm_run_slice(run, WM_MIN(threads, most_threads), &loop);
        WM_TRY(loop.work_s < LEAST_YIELDING_S ? wm_run_check_stop(run, err) : wm_run_yield(run, err));
    }
    return WM_OK;
}
