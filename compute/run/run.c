#include "compute/run/run.h"

#include "compute/core/clock.h"
#include "compute/core/common.h"

#include <string.h>

static const double SLICE_S = 0.03;

/* Handing work to another thread costs some microseconds, which a smaller share than this does not repay. */
static const double LEAST_SHARE_S = 15e-6;

static const double THREAD_BYTES_PER_S = 4e9;

bool wm_run_stopping(const wm_run *run)
{
    return run->hooks.stopping && run->hooks.stopping(run->owner) != WM_OK;
}

wm_status wm_run_check_stop(const wm_run *run, wm_error *err)
{
    const wm_status status = run->hooks.stopping ? run->hooks.stopping(run->owner) : WM_OK;
    return status == WM_OK ? WM_OK : wm_fail(err, status, NULL, "the run was stopped");
}

wm_status wm_run_report(wm_run *run, wm_progress progress, wm_error *err)
{
    WM_TRY(wm_run_check_stop(run, err));
    if (run->hooks.report)
        run->hooks.report(run->owner, &progress);
    return WM_OK;
}

wm_status wm_run_reserve(wm_run *run, const wm_cost *cost, wm_error *err)
{
    return run->hooks.reserve ? run->hooks.reserve(run->owner, cost, err) : WM_OK;
}

int wm_run_threads(const wm_run *run, double work_s)
{
    if (work_s < 2 * LEAST_SHARE_S)
        return 1;
    const int allowed = run->hooks.threads ? run->hooks.threads(run->owner) : run->max_threads;
    return (int)WM_MIN((double)allowed, work_s / LEAST_SHARE_S);
}

int wm_run_threads_to_move(const wm_run *run, size_t bytes)
{
    enum { LEAST_SHARE_BYTES = 1 << 20, MOST_THREADS = 16 };
    const size_t worth = WM_MIN(bytes / LEAST_SHARE_BYTES, MOST_THREADS);
    const int allowed = worth > 1 ? wm_run_threads(run, (double)bytes / THREAD_BYTES_PER_S) : 1;
    return WM_MIN(allowed, WM_MAX((int)worth, 1));
}

void *wm_run_alloc(wm_run *run, size_t count, size_t size, wm_error *err)
{
    return run->stream ? wm_stream_alloc(run->stream, count, size, err) : wm_arena_alloc(&run->arena, count, size, err);
}

/* In pieces, since first touching gigabytes takes seconds. A run that is stopping needs none of it. */
static void fill(const wm_run *run, char *to, const char *from, size_t bytes)
{
    enum { PIECE_BYTES = 64 << 20 };
    for (size_t at = 0; at < bytes && (at == 0 || !wm_run_stopping(run)); at += PIECE_BYTES) {
        if (from)
            memcpy(to + at, from + at, WM_MIN(bytes - at, PIECE_BYTES));
        else
            memset(to + at, 0, WM_MIN(bytes - at, PIECE_BYTES));
    }
}

void *wm_run_zeros(wm_run *run, size_t count, size_t size, wm_error *err)
{
    void *memory = wm_run_alloc(run, count, size, err);
    if (memory && run->stream)
        return wm_stream_clear(run->stream, memory, count * size, err) == WM_OK ? memory : NULL;
    if (memory)
        fill(run, memory, NULL, count * size);
    return memory;
}

wm_status wm_run_upload(wm_run *run, void *to, const void *host, wm_layout layout, wm_error *err)
{
    return wm_stream_upload(run->stream, wm_run_threads_to_move(run, layout.rows * layout.row_bytes), to, host, layout,
                            err);
}

wm_status wm_run_download(wm_run *run, void *host, const void *from, wm_layout layout, wm_error *err)
{
    return wm_stream_download(run->stream, wm_run_threads_to_move(run, layout.rows * layout.row_bytes), host, from,
                              layout, err);
}

wm_status wm_run_copy_in(wm_run *run, void *to, const void *host, size_t bytes, wm_error *err)
{
    if (run->stream)
        return wm_run_upload(run, to, host, wm_flat(bytes), err);
    fill(run, to, host, bytes);
    return WM_OK;
}

wm_status wm_run_copy_out(wm_run *run, void *host, const void *from, size_t bytes, wm_error *err)
{
    if (run->stream)
        return wm_run_download(run, host, from, wm_flat(bytes), err);
    fill(run, host, from, bytes);
    return WM_OK;
}

const void *wm_run_put(wm_run *run, const void *host, size_t bytes, wm_error *err)
{
    if (!run->stream)
        return host;
    void *copy = wm_stream_alloc(run->stream, bytes, 1, err);
    return copy && wm_run_upload(run, copy, host, wm_flat(bytes), err) == WM_OK ? copy : NULL;
}

void *wm_run_mirror(wm_run *run, void *host, size_t bytes, wm_error *err)
{
    return run->stream ? wm_stream_alloc(run->stream, bytes, 1, err) : host;
}

wm_status wm_run_fetch(wm_run *run, void *host, const void *mirror, size_t bytes, wm_error *err)
{
    return run->stream ? wm_run_download(run, host, mirror, wm_flat(bytes), err) : WM_OK;
}

void *wm_run_output(wm_run *run, wm_value *value, wm_array shape, wm_error *err)
{
    if (wm_array_alloc(&shape, &run->arena, err) != WM_OK)
        return NULL;
    *value = wm_array_value(shape);
    return shape.data;
}

wm_pacer wm_pacer_start(int64_t least)
{
    return (wm_pacer){.size = least, .least = least, .began_s = wm_clock_s()};
}

void wm_pacer_next(wm_pacer *pacer)
{
    const double now_s = wm_clock_s(), took_s = now_s - pacer->began_s;
    const double factor = took_s * 8 < SLICE_S ? 8 : SLICE_S / took_s;
    const double size = WM_MIN((double)pacer->size * factor, 1e12);
    pacer->size = WM_MAX((int64_t)size, pacer->least);
    pacer->began_s = now_s;
}
