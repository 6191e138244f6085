/* One kernel pads the rows and zeroes the gaps as it copies. A thread moves a word, and memory bounds it. */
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
    wm_layout layout;
};

template <typename Word>
__global__ void copy_rows(const __grid_constant__ copying c)
{
    const size_t columns = c.layout.row_bytes / sizeof(Word), pitch = c.layout.pitch_bytes / sizeof(Word);
    const Word *from = static_cast<const Word *>(c.from);
    for (size_t at = wm_thread_index(); at < c.layout.rows * pitch; at += wm_thread_count())
        static_cast<Word *>(c.to)[at] = at % pitch < columns ? from[at / pitch * columns + at % pitch] : 0;
}

} // namespace

wm_status wm_stream_copy(wm_stream *stream, void *to, const void *from, wm_layout layout, wm_error *err)
{
    const uintptr_t places = reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from);
    const bool aligned = (places | layout.row_bytes | layout.pitch_bytes) % sizeof(uint64_t) == 0;
    const size_t words = layout.rows * layout.pitch_bytes / (aligned ? sizeof(uint64_t) : 1);
    return wm_launch(stream, aligned ? copy_rows<uint64_t> : copy_rows<uint8_t>, {words / THREADS + 1, THREADS},
                     copying{to, from, layout}, err);
}
