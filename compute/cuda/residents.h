/* Arrays that stay in a GPU's memory between jobs. Any thread may call these. */
#pragma once

#include "compute/cuda/stream.h"

#include <stdint.h>

/* It stands for the array's bytes. */
typedef struct {
    uint64_t low, high;
} wm_resident_key;

typedef struct wm_resident wm_resident;

/* Holds it, so that it stays; NULL if there is none. */
wm_resident *wm_resident_hold(wm_gpu *gpu, wm_resident_key key);

/* Whether there is one. If so it now counts as wanted, as after holding it. */
bool wm_resident_expect(wm_gpu *gpu, wm_resident_key key);

/* A new one, held, for the stream to fill; NULL if the memory cannot be had. */
wm_resident *wm_resident_new(wm_gpu *gpu, wm_stream *stream, size_t bytes);
void *wm_resident_cells(const wm_resident *resident);

/* Lets others find a new one. The stream must have finished filling it. */
void wm_resident_publish(wm_resident *resident, wm_resident_key key, bool is_wanted);

/* The holder's stream must have finished with it. One that was never published is freed. */
void wm_resident_release(wm_resident *resident);

/* Which of those that nobody holds are to stay. */
typedef struct {
    double most_bytes; /* the ones that jobs have wanted come first, and then the latest used */
    double since_s;    /* by wm_clock_s: those that no job has wanted must have been made after this */
} wm_resident_limits;

/* Returns the size of all that are left. */
size_t wm_residents_trim(wm_gpu *gpu, wm_resident_limits limits);
