/* The GPUs. A build without CUDA has none. */
#pragma once

#include "compute/core/error.h"

typedef struct {
    int ordinal;
    char name[256];
    size_t memory_bytes; /* all that it has */
    size_t usable_bytes; /* what jobs may take together */
    int multiprocessors;
    int busy_streams; /* kept by wm_stream_begin and wm_stream_end, atomically */
} wm_gpu;

/* How many there are. If none, `why` says why. Call it before starting threads: it sets the environment. */
int wm_gpu_count(wm_error *why);

wm_status wm_gpu_open(wm_gpu *gpu, int ordinal, wm_error *err);
