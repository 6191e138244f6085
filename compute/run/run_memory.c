/* A run's memory on either device, and the copies between the two. */
#include "compute/core/common.h"
#include "compute/cuda/copy.h"
#include "compute/run/run.h"

#include <string.h>

void *wm_run_alloc(wm_run *run, size_t count, size_t size, wm_error *err)
{
    return run->stream ? wm_stream_alloc(run->stream, count, size, err) : wm_arena_alloc(&run->arena, count, size, err);
}

typedef struct {
    char *to;
    const char *from;
    size_t bytes;
} filling;

enum { PIECE_BYTES = 4 << 20, PIECES_FOR_A_THREAD = 4 };

static void fill_piece(void *context, size_t piece, int thread)
{
    const filling *f = context;
    const size_t at = piece * PIECE_BYTES, bytes = WM_MIN(f->bytes - at, PIECE_BYTES);
    if (f->from)
        memcpy(f->to + at, f->from + at, bytes);
    else
        memset(f->to + at, 0, bytes);
}

/* Copies, or with no `from` clears. First touching gigabytes takes seconds, so threads share it, a round at a time. */
static wm_status fill(wm_run *run, char *to, const char *from, size_t bytes, wm_error *err)
{
    for (size_t at = 0; to != from && at < bytes;) {
        if (at > 0)
            WM_TRY(run->is_saving ? wm_run_check_stop(run, err) : wm_run_yield(run, err));
        const int threads = bytes - at > PIECE_BYTES ? wm_run_threads_to_move(run, bytes - at) : 1;
        filling round = {to + at, from ? from + at : NULL,
                         WM_MIN(bytes - at, (size_t)threads * PIECES_FOR_A_THREAD * PIECE_BYTES)};
        wm_parallel_for(threads, WM_CEIL_DIV(round.bytes, PIECE_BYTES), fill_piece, &round);
        at += round.bytes;
    }
    return WM_OK;
}

wm_status wm_run_clear(wm_run *run, void *memory, size_t bytes, wm_error *err)
{
    if (run->stream)
        return wm_stream_clear(run->stream, memory, bytes, err);
    return fill(run, memory, NULL, bytes, err);
}

void *wm_run_zeros(wm_run *run, size_t count, size_t size, wm_error *err)
{
    void *memory = wm_run_alloc(run, count, size, err);
    return memory && wm_run_clear(run, memory, count * size, err) == WM_OK ? memory : NULL;
}

/* Where the GPU has these bytes already, as part of an input; or NULL. Inputs are never written, so it is not stale. */
static const void *find_on_gpu(const wm_run *run, const void *host, size_t bytes)
{
    for (size_t i = 0; run->input && i < run->input->count; i++) {
        const wm_value *value = &run->input->entries[i].value;
        if (value->kind != WM_ARRAY || !value->array.on_gpu)
            continue;
        const size_t offset = (uintptr_t)host - (uintptr_t)value->array.data, size = wm_array_bytes(&value->array);
        if (offset < size && bytes <= size - offset)
            return (const char *)value->array.on_gpu + offset;
    }
    return NULL;
}

wm_status wm_run_upload(wm_run *run, void *to, const void *host, wm_layout layout, wm_error *err)
{
    const void *there = find_on_gpu(run, host, layout.rows * layout.row_bytes);
    if (there)
        return wm_stream_copy(run->stream, to, there, layout, err);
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
    return fill(run, to, host, bytes, err);
}

wm_status wm_run_copy_out(wm_run *run, void *host, const void *from, size_t bytes, wm_error *err)
{
    if (run->stream)
        return wm_run_download(run, host, from, wm_flat(bytes), err);
    return fill(run, host, from, bytes, err);
}

const void *wm_run_put(wm_run *run, const void *host, size_t bytes, wm_error *err)
{
    if (!run->stream)
        return host;
    const void *there = find_on_gpu(run, host, bytes);
    if (there)
        return there;
    void *copy = wm_stream_alloc(run->stream, bytes, 1, err);
    return copy && wm_run_upload(run, copy, host, wm_flat(bytes), err) == WM_OK ? copy : NULL;
}

void *wm_run_mirror(wm_run *run, void *host, size_t bytes, wm_error *err)
{
    return run->stream ? wm_stream_alloc(run->stream, bytes, 1, err) : host;
}

void *wm_run_host_mirror(wm_run *run, wm_host_room *room, const void *memory, size_t bytes, wm_error *err)
{
    if (!run->stream)
        return (void *)memory;
    if (!room->data || room->bytes < bytes)
        *room = (wm_host_room){wm_arena_alloc(&run->arena, bytes, 1, err), bytes};
    return room->data;
}
