/* What a launch needs of a stream. It is apart from stream.h, which must compile without the CUDA toolkit. */
#pragma once

#include "compute/cuda/runtime.h"

struct wm_stream;

cudaStream_t wm_stream_handle(const struct wm_stream *stream);

/* The blocks that this stream may keep resident just now: its share of a GPU that holds `per_multiprocessor` on each
 * multiprocessor, so that the other busy streams keep moving. At least 1. */
int wm_stream_share(const struct wm_stream *stream, int per_multiprocessor);
