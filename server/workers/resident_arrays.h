/* One attempt's use of the arrays that stay on its GPU: inputs that hrefs name go up once, and results are left there
 * for the next job of a chain. All of it is for speed, so an array for which there is no room simply does not stay. */
#pragma once

#include "server/queue/claim.h"
#include "server/references.h"

enum { WM_MOST_RESIDENT_ARRAYS = 16 };

/* The caller sets the first two members, and zeroes the rest. */
typedef struct {
    wm_slot *slot;
    wm_stream *stream;
    size_t count;
    struct {
        wm_resident *resident;
        const char *output; /* NULL for an input */
        size_t bytes;
    } held[WM_MOST_RESIDENT_ARRAYS];
} wm_resident_arrays;

/* Gives the input's arrays their copies on the GPU. */
wm_status wm_resident_arrays_bring(wm_resident_arrays *arrays, const wm_references *refs, wm_record *input, int threads,
                                   wm_error *err);

wm_result_keeper wm_resident_arrays_keeper(wm_resident_arrays *arrays);

/* Call once the run has ended. The results stay if `result`, which is how they were stored, is not NULL. */
void wm_resident_arrays_release(wm_resident_arrays *arrays, const char *job_id, const wm_blob *result);
