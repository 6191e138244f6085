#include "api/formats/gzip.h"

#include "compute/core/common.h"

#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WINDOW = MAX_WBITS + 16, BARE_WINDOW = -MAX_WBITS, IN_PIECE_BYTES = 32 << 10, OUT_PIECE_BYTES = 256 << 10 };

bool wm_gzip_detect(wm_span bytes)
{
    return wm_span_starts(bytes, "\x1F\x8B");
}

/* Memory grows with the actual output, never with the size that the file claims. The data may have several gzip
 * members. */
static wm_status inflate_all(z_stream *z, wm_span bytes, size_t room, wm_buffer *out, wm_poller *poller, wm_error *err)
{
    for (wm_span rest = bytes;;) {
        const size_t in_size = WM_MIN(rest.size, IN_PIECE_BYTES),
                     out_size = WM_MIN(4 * bytes.size + out->size, OUT_PIECE_BYTES);
        z->next_in = (const Bytef *)rest.data;
        z->avail_in = (uInt)in_size;
        z->next_out = (Bytef *)wm_buffer_reserve(out, out_size);
        z->avail_out = (uInt)out_size;
        const int code = z->next_out ? inflate(z, Z_NO_FLUSH) : Z_MEM_ERROR;
        if (code == Z_MEM_ERROR)
            return wm_fail_memory(err);
        rest = wm_span_from(rest, in_size - z->avail_in);
        out->size += out_size - z->avail_out;
        WM_TRY(wm_poll_status(poller, in_size - z->avail_in + out_size - z->avail_out, err));
        if (out->size > room)
            return wm_fail(err, WM_TOO_LARGE, NULL, "the body inflates past its limit");
        if (code == Z_STREAM_END && rest.size == 0)
            return WM_OK;
        if (code == Z_STREAM_END)
            inflateReset(z);
        else if (code != Z_OK)
            return wm_fail(err, WM_MALFORMED, NULL, "the gzip data is %s at byte %zu%s%s",
                           code == Z_BUF_ERROR ? "cut off" : "broken", bytes.size - rest.size, z->msg ? ": " : "",
                           z->msg ? z->msg : "");
    }
}

static wm_status inflate_with(int window, wm_span *bytes, size_t *room, wm_poller *poller, wm_arena *arena,
                              wm_error *err)
{
    z_stream z = {0};
    if (inflateInit2(&z, window) != Z_OK)
        return wm_fail_memory(err);
    wm_buffer out = {.meter = arena->meter};
    const wm_status status = inflate_all(&z, *bytes, *room, &out, poller, err);
    inflateEnd(&z);
    if (status != WM_OK) {
        wm_buffer_free(&out);
        return status;
    }
    *room -= out.size;
    bytes->size = out.size;
    bytes->data = wm_arena_adopt(arena, &out, err);
    return bytes->data ? WM_OK : WM_UNAVAILABLE;
}

wm_status wm_gzip_inflate(wm_span *bytes, size_t *room, wm_poller *poller, wm_arena *arena, wm_error *err)
{
    return inflate_with(GZIP_WINDOW, bytes, room, poller, arena, err);
}

wm_status wm_gzip_inflate_bare(wm_span *bytes, size_t *room, wm_poller *poller, wm_arena *arena, wm_error *err)
{
    return inflate_with(BARE_WINDOW, bytes, room, poller, arena, err);
}
