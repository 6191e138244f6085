#include "compute/run/run.h"

#include "compute/core/clock.h"
#include "compute/core/common.h"

#include <math.h>

/* Handing work to another thread costs some microseconds, which a smaller share than this does not repay. */
static const double LEAST_SHARE_S = 15e-6;

static const double THREAD_BYTES_PER_S = 4e9;

static bool take_host_bytes(void *owner, size_t bytes)
{
    wm_run *run = owner;
    if (run->owners_meter && !run->owners_meter->take(run->owners_meter->owner, bytes))
        return false;
    run->usage.host_bytes += bytes;
    run->usage.peak_host_bytes = WM_MAX(run->usage.peak_host_bytes, run->usage.host_bytes);
    return true;
}

static size_t device_bytes(const wm_run *run)
{
    return run->stream ? wm_stream_held_bytes(run->stream) : 0;
}

/* Call before freeing any device memory. */
static void note_device_peak(wm_run *run)
{
    run->usage.peak_device_bytes = WM_MAX(run->usage.peak_device_bytes, device_bytes(run));
}

wm_status wm_run_begin(wm_run *run, wm_error *err)
{
    run->origin_s = wm_clock_s() - run->earlier_s;
    if (run->stream)
        WM_TRY(wm_stream_begin(run->stream, err));
    wm_parallel_allow(run->max_threads);
    run->saved_is_unusable = false;
    run->progress = (wm_progress){0};
    run->warnings = (wm_warnings){0};
    run->results = NULL;
    run->usage = (wm_run_usage){0};
    run->meter = (wm_meter){take_host_bytes, run};
    run->owners_meter = run->arena.meter;
    run->arena.meter = &run->meter;
    return WM_OK;
}

wm_status wm_run_end(wm_run *run, wm_status status, wm_error *err)
{
    if (status == WM_OK && run->results && !wm_run_stopping(run))
        status = wm_run_fetch_all(run, err);
    run->arena.meter = run->owners_meter;
    note_device_peak(run);
    if (run->stream)
        WM_TRY(wm_stream_end(run->stream, err));
    if (status != WM_DEVICE_FAULT) /* a stopped solver may have made a result, or an error, out of abandoned work */
        WM_TRY(wm_run_check_stop(run, err));
    return status;
}

wm_run_mark wm_run_take_mark(const wm_run *run)
{
    return (wm_run_mark){run->arena, run->usage.host_bytes, device_bytes(run), run->results};
}

wm_status wm_run_release(wm_run *run, wm_run_mark mark, wm_status status, wm_error *err)
{
    wm_arena_free_since(&run->arena, &mark.arena);
    run->usage.host_bytes = mark.host_bytes;
    run->results = mark.results;
    note_device_peak(run);
    if (device_bytes(run) > mark.device_bytes)
        WM_TRY(wm_stream_free_down_to(run->stream, mark.device_bytes, err));
    return status;
}

void wm_run_free_buffer(wm_run *run, wm_buffer *buffer)
{
    run->usage.host_bytes -= buffer->capacity;
    wm_buffer_free(buffer);
}

bool wm_run_stopping(const wm_run *run)
{
    return run->hooks.stopping && run->hooks.stopping(run->owner) != WM_OK;
}

static bool is_stopping(void *run)
{
    return wm_run_stopping(run);
}

wm_interrupt wm_run_interrupt(wm_run *run)
{
    return (wm_interrupt){is_stopping, run};
}

wm_status wm_run_check_stop(const wm_run *run, wm_error *err)
{
    const wm_status status = run->hooks.stopping ? run->hooks.stopping(run->owner) : WM_OK;
    return status == WM_OK ? WM_OK : wm_fail(err, status, NULL, "the run was stopped");
}

double wm_run_elapsed_s(const wm_run *run)
{
    return wm_clock_s() - run->origin_s;
}

wm_status wm_run_report(wm_run *run, wm_progress progress, wm_error *err)
{
    WM_TRY(wm_run_check_stop(run, err));
    progress.fraction = fmax(progress.fraction, run->progress.fraction);
    progress = run->progress = run->holds_progress ? run->progress : progress;
    const double paused_s = run->hooks.report ? run->hooks.report(run->owner, &progress) : 0;
    run->origin_s += paused_s;
    return paused_s > 0 ? wm_run_check_stop(run, err) : WM_OK;
}

wm_status wm_run_yield(wm_run *run, wm_error *err)
{
    return wm_run_report(run, run->progress, err);
}

wm_status wm_run_reserve(wm_run *run, const wm_cost *cost, wm_error *err)
{
    return run->hooks.reserve ? run->hooks.reserve(run->owner, cost, err) : WM_OK;
}

int wm_run_concurrency(const wm_run *run, int tasks)
{
    return run->stream ? tasks : WM_MIN(tasks, run->max_threads);
}

int wm_run_threads(const wm_run *run, double work_s)
{
    if (work_s < 2 * LEAST_SHARE_S)
        return 1;
    const int wanted = (int)WM_MIN((double)run->max_threads, work_s / LEAST_SHARE_S);
    return run->hooks.threads ? run->hooks.threads(run->owner, wanted) : wanted;
}

int wm_run_scratch_threads(const wm_run *run, double work_s, size_t tasks)
{
    const size_t threads = (size_t)wm_run_threads(run, work_s), most = WM_MIN(tasks, WM_MOST_SCRATCH_THREADS);
    return (int)WM_MIN(threads, most);
}

int wm_run_threads_to_move(const wm_run *run, size_t bytes)
{
    enum { LEAST_SHARE_BYTES = 1 << 20, MOST_THREADS = 16 };
    const size_t worth = WM_MIN(bytes / LEAST_SHARE_BYTES, MOST_THREADS);
    const int allowed = worth > 1 ? wm_run_threads(run, (double)bytes / THREAD_BYTES_PER_S) : 1;
    return WM_MIN(allowed, WM_MAX((int)worth, 1));
}
