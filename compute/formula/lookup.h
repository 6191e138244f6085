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

typedef wm_span wm_key_of(const void *items, uint32_t item);

/* The item with this key. If there is none, `fresh` is entered as that item and returned; with WM_NONE nothing is.
 * WM_NONE also comes back, with `cells.failed` set, if there is no memory. */
uint32_t wm_lookup_enter(wm_lookup *lookup, wm_span key, uint32_t fresh, wm_key_of *key_of, const void *items);

/* A buffer as an array. */
#define WM_ITEMS(type, buffer) ((type *)(buffer).data)
#define WM_ITEM_COUNT(type, buffer) ((uint32_t)((buffer).size / sizeof(type)))
