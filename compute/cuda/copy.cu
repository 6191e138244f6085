/* One kernel moves rows from one pitch to another, and zeroes any gaps. A thread moves a word, and memory bounds it. */
#include "compute/cuda/launch.cuh"

extern "C" {
#include "compute/cuda/copy.h"
}

namespace
{

constexpr int THREADS = 256;

struct copying {
    void *to;
    const void *from;
    wm_layout layout; /* of `to` */
    size_t from_pitch_bytes;
};

template <typename Word>
__global__ void copy_rows(const __grid_constant__ copying c)
{
    const size_t columns = c.layout.row_bytes / sizeof(Word), pitch = c.layout.pitch_bytes / sizeof(Word);
    const Word *from = static_cast<const Word *>(c.from);
    for (size_t at = wm_thread_index(); at < c.layout.rows * pitch; at += wm_thread_count())
        static_cast<Word *>(c.to)[at] =
            at % pitch < columns ? from[at / pitch * (c.from_pitch_bytes / sizeof(Word)) + at % pitch] : 0;
}

wm_status copy(wm_stream *stream, copying c, wm_error *err)
{
    const uintptr_t places = reinterpret_cast<uintptr_t>(c.to) | reinterpret_cast<uintptr_t>(c.from);
    const bool aligned =
        (places | c.layout.row_bytes | c.layout.pitch_bytes | c.from_pitch_bytes) % sizeof(uint64_t) == 0;
    const size_t words = c.layout.rows * c.layout.pitch_bytes / (aligned ? sizeof(uint64_t) : 1);
    return wm_launch(stream, aligned ? copy_rows<uint64_t> : copy_rows<uint8_t>, {words / THREADS + 1, THREADS}, c,
                     err);
}

} // namespace

wm_status wm_stream_copy(wm_stream *stream, void *to, const void *from, wm_layout layout, wm_error *err)
{
    return copy(stream, {to, from, layout, layout.row_bytes}, err);
}

wm_status wm_stream_pack(wm_stream *stream, void *to, const void *from, wm_layout layout, wm_error *err)
{
    return copy(stream, {to, from, {layout.rows, layout.row_bytes, layout.row_bytes}, layout.pitch_bytes}, err);
}
