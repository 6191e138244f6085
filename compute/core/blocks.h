/* Blocks of host memory, for arenas and buffers. The first touch of a page costs more than most of what is then done
 * with it, so a large block that is freed is kept for a few seconds, for the next job. Any thread may call these. */
#pragma once

#include <stddef.h>

enum { WM_SMALLEST_PAGE_BYTES = 4096, WM_HUGE_PAGE_BYTES = 2 << 20, WM_LARGE_BLOCK_BYTES = 4 << 20 };

/* As realloc, for a block of which `used` bytes matter. The result may also be given to free. */
void *wm_block_grow(void *block, size_t used, size_t bytes);

/* As free, for anything from malloc. */
void wm_block_free(void *block);

/* Frees the blocks that have been kept for long enough. A process that lives on calls this every so often. */
void wm_blocks_expire(double now_s);
