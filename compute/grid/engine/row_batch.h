/* What one call of a cell program computes on the CPU.
 *
 * A tile is held in slabs, one for each place along WM_Z. A slab has a plane for each source or result, and a plane has
 * rows with a margin at both ends. So every tap is at a fixed distance from some slab's start. */
#pragma once

#include <stddef.h>

enum {
    WM_LINE_BYTES = 64,                  /* a row's margin, and the room that each number of a pool is spread over */
    WM_LONGEST_TRIP = 4 * WM_LINE_BYTES, /* the most that one trip through the program computes */
    WM_INTERPRETED_BYTES = 16 * WM_LINE_BYTES, /* of a row, for each time that an instruction is decoded */
    WM_MOST_BATCH = 16,                        /* slabs in one call */
    WM_BATCH_WINDOW = WM_MOST_BATCH + 16,      /* those, and the farthest that taps reach on both sides */
};

/* One step of some slabs, which are computed in order. Slab i reads `fields` and `held` from [i] to [i + 2 reach]. */
typedef struct {
    const char *fields[WM_BATCH_WINDOW];
    const char *held[WM_BATCH_WINDOW]; /* the other sources */
    char *results[WM_MOST_BATCH];
    size_t slabs, rows;
    size_t first_byte, row_bytes; /* in a plane; a row is whole trips */
    const char *pool;
    char *frame; /* wm_row_frame_bytes of this thread's own */

    /* Memory to fetch meanwhile. Each trip takes the next of these places, while there is one, and fetches
     * `fetched_lines`. */
    const char *const *ahead, *const *end_ahead;
} wm_row_batch;
