/* A list in device memory with stream compaction by CUB. Its items keep their order. */
#pragma once

#include "compute/cuda/launch.cuh"

struct wm_selection {
    uint32_t *items;
    uint8_t *keeps; /* for each item, whether it is to stay */
    uint32_t count;

    uint32_t *kept;
    void *scratch;
    size_t scratch_bytes;
};

/* It starts empty, with room for `most` items, and lasts as long as the stream's job. */
wm_status wm_selection_open(wm_stream *stream, wm_selection *list, size_t most, wm_error *err);

/* Drops the items that are not flagged in `keeps`, and waits for the new count. */
wm_status wm_selection_compact(wm_stream *stream, wm_selection *list, wm_error *err);
