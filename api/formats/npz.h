/* NumPy's .npz files: zip archives with an NPY file for each array, stored or deflated. */
#pragma once

#include "compute/core/interrupt.h"
#include "compute/core/memory.h"

typedef struct {
    const char *field; /* for messages */
    wm_span file;
    size_t next_entry, directory_end; /* offsets in the file */
    size_t bytes_left;                /* so that members that overlap cannot stand for more than the file holds */
} wm_npz;

typedef struct {
    wm_span name; /* without `.npy`; its data is NULL after the last member */
    wm_span npy;  /* in the file, or if it was deflated in the arena */
} wm_npz_member;

/* Whether the bytes are a zip archive that begins with an NPY file. */
bool wm_npz_detect(wm_span bytes);

wm_status wm_npz_open(wm_npz *npz, wm_span file, const char *field, wm_error *err);

/* `room` is as for wm_gzip_inflate. `poller` may be NULL. */
wm_status wm_npz_next(wm_npz *npz, wm_npz_member *member, size_t *room, wm_poller *poller, wm_arena *arena,
                      wm_error *err);
