/* The GPUs. A build without CUDA has none. */
#pragma once

#include "compute/core/cost.h"
#include "compute/core/memory.h"

typedef struct {
    int ordinal;
    char name[256];
    wm_gpu_speed speed;
    size_t usable_bytes; /* what jobs may take together while no other program uses it */
    bool integrated;     /* its memory is the host's, as on a Jetson */
    int busy_streams;    /* kept by wm_stream_begin and wm_stream_end, atomically */

    struct wm_resident *residents; /* residents.c's, the latest used first */

    /* These are memory.c's. */
    void *pool; /* the driver's, if `has_pool` */
    bool has_pool;
    wm_buffer spares;   /* else the blocks that jobs have freed */
    size_t taken_bytes; /* and the size of those and of the ones in use */
} wm_gpu;

/* Both fail with WM_UNAVAILABLE where the cause may pass by itself, as when the driver is still starting or another
 * program has the card. The CUDA runtime keeps its first answer, so only a new process can ask again. */

/* How many there are. If none, `why` says why. Call it before starting threads: it sets the environment. */
int wm_gpu_count(wm_error *why);
wm_status wm_gpu_open(wm_gpu *gpu, int ordinal, wm_error *err);

/* Memory that jobs free is kept for the next, since mapping it again is slow. This gives it back to the card, until the
 * process holds no more than `keep_bytes` or the rest is in use. Any thread may call it. */
void wm_gpu_trim(wm_gpu *gpu, size_t keep_bytes);

/* Asks the driver how much of `usable_bytes` other programs leave to jobs just now. Any thread may call it. */
wm_status wm_gpu_measure_room(wm_gpu *gpu, size_t *room_bytes, wm_error *err);
