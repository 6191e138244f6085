/* Takes the place of this folder in a build without the CUDA toolkit. There is no GPU, so no stream can open. */
#include "compute/cuda/copy.h"
#include "compute/cuda/generated.h"
#include "compute/cuda/residents.h"

static wm_status absent(wm_error *err)
{
    return wm_fail(err, WM_NO_DEVICE, NULL, "this build has no CUDA support");
}

int wm_gpu_count(wm_error *why)
{
    absent(why);
    return 0;
}

wm_status wm_gpu_open(wm_gpu *gpu, int ordinal, wm_error *err)
{
    return absent(err);
}

void wm_gpu_trim(wm_gpu *gpu, size_t keep_bytes)
{
}

wm_status wm_gpu_measure_room(wm_gpu *gpu, size_t *room_bytes, wm_error *err)
{
    return absent(err);
}

wm_status wm_stream_open(wm_stream **stream, wm_gpu *gpu, wm_error *err)
{
    *stream = NULL;
    return absent(err);
}

void wm_stream_close(wm_stream *stream)
{
}

wm_status wm_stream_begin(wm_stream *stream, wm_error *err)
{
    return absent(err);
}

wm_status wm_stream_wait(wm_stream *stream, wm_error *err)
{
    return absent(err);
}

wm_status wm_stream_end(wm_stream *stream, wm_error *err)
{
    return absent(err);
}

void wm_stream_set_paused(wm_stream *stream, bool is_paused)
{
}

size_t wm_stream_held_bytes(const wm_stream *stream)
{
    return 0;
}

wm_status wm_stream_free_down_to(wm_stream *stream, size_t held_bytes, wm_error *err)
{
    return absent(err);
}

void *wm_stream_alloc(wm_stream *stream, size_t count, size_t size, wm_error *err)
{
    absent(err);
    return NULL;
}

wm_status wm_stream_upload(wm_stream *stream, int threads, void *device, const void *host, wm_layout layout,
                           wm_error *err)
{
    return absent(err);
}

wm_status wm_stream_download(wm_stream *stream, int threads, void *host, const void *device, wm_layout layout,
                             wm_error *err)
{
    return absent(err);
}

wm_status wm_stream_clear(wm_stream *stream, void *device, size_t bytes, wm_error *err)
{
    return absent(err);
}

wm_status wm_stream_copy(wm_stream *stream, void *to, const void *from, wm_layout layout, wm_error *err)
{
    return absent(err);
}

wm_status wm_stream_pack(wm_stream *stream, void *to, const void *from, wm_layout layout, wm_error *err)
{
    return absent(err);
}

bool wm_generated_is_possible(void)
{
    return false;
}

wm_resident *wm_resident_hold(wm_gpu *gpu, wm_resident_key key)
{
    return NULL;
}

bool wm_resident_expect(wm_gpu *gpu, wm_resident_key key)
{
    return false;
}

wm_resident *wm_resident_new(wm_gpu *gpu, wm_stream *stream, size_t bytes)
{
    return NULL;
}

void *wm_resident_cells(const wm_resident *resident)
{
    return NULL;
}

void wm_resident_publish(wm_resident *resident, wm_resident_key key, bool is_wanted)
{
}

void wm_resident_release(wm_resident *resident)
{
}

size_t wm_residents_trim(wm_gpu *gpu, wm_resident_limits limits)
{
    return 0;
}
