/* Using a wm_lookup. It is inline because making a graph is little else, and a key's size is then a constant. */
#pragma once

#include "compute/formula/lookup.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct {
    uint32_t hash, item;
} wm_lookup_cell;

extern uint64_t wm_lookup_seed;

bool wm_lookup_grow(wm_lookup *lookup);

typedef wm_span wm_key_of(const void *items, uint32_t item);

/* The item with this key. If there is none, `fresh` is entered as that item and returned; with WM_NONE nothing is.
 * WM_NONE also comes back, with `cells.failed` set, if there is no memory. */
static inline __attribute__((always_inline)) uint32_t wm_lookup_enter(wm_lookup *lookup, wm_span key, uint32_t fresh,
                                                                      wm_key_of *key_of, const void *items)
{
    if (fresh != WM_NONE && 2 * lookup->count >= WM_ITEM_COUNT(wm_lookup_cell, lookup->cells) && !lookup->cells.failed)
        lookup->cells.failed = !wm_lookup_grow(lookup);
    if (lookup->cells.failed || lookup->cells.size == 0)
        return WM_NONE;
    const uint32_t hash = (uint32_t)XXH3_64bits_withSeed(key.data, key.size, wm_lookup_seed);
    for (size_t at = hash, mask = WM_ITEM_COUNT(wm_lookup_cell, lookup->cells) - 1;; at++) {
        wm_lookup_cell *c = &WM_ITEMS(wm_lookup_cell, lookup->cells)[at & mask];
        if (c->item == WM_NONE) {
            if (fresh != WM_NONE) {
                *c = (wm_lookup_cell){hash, fresh};
                lookup->count++;
            }
            return fresh;
        }
        if (c->hash != hash)
            continue;
        const wm_span other = key_of(items, c->item);
        if (other.size == key.size && memcmp(key.data, other.data, key.size) == 0)
            return c->item;
    }
}
