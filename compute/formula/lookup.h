/* A hash table that finds an item's number by its key. The items, and so the keys, are the caller's. Its hashes are
 * seeded anew in each process, so no model can be written to make them collide. */
#pragma once

#include "compute/core/memory.h"

#include <stdint.h>

#define WM_NONE UINT32_MAX

/* Starts zeroed, but for the buffer's meter. */
typedef struct {
    wm_buffer cells;
    size_t count;
} wm_lookup;

/* A buffer as an array. */
#define WM_ITEMS(type, buffer) ((type *)(buffer).data)
#define WM_ITEM_COUNT(type, buffer) ((uint32_t)((buffer).size / sizeof(type)))
