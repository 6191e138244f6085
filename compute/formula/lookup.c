#include "compute/formula/lookup.h"

#include "compute/core/words.h"

#include <sys/auxv.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct {
    uint32_t hash, item;
} cell;

static uint64_t seed;

__attribute__((constructor)) static void choose_seed(void)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives each process 16 random bytes at this address
    seed = XXH3_64bits((const void *)getauxval(AT_RANDOM), 16);
}

static bool grow(wm_lookup *lookup)
{
    const size_t before = WM_ITEM_COUNT(cell, lookup->cells), capacity = before ? 4 * before : 256;
    wm_buffer larger = {.meter = lookup->cells.meter};
    cell *cells = (cell *)wm_buffer_reserve(&larger, capacity * sizeof *cells);
    if (!cells)
        return false;
    larger.size = capacity * sizeof *cells;
    memset(cells, 0xFF, larger.size);
    for (size_t i = 0; i < before; i++) {
        const cell old = WM_ITEMS(cell, lookup->cells)[i];
        size_t at = old.hash;
        while (old.item != WM_NONE && cells[at & (capacity - 1)].item != WM_NONE)
            at++;
        if (old.item != WM_NONE)
            cells[at & (capacity - 1)] = old;
    }
    wm_buffer_free(&lookup->cells);
    lookup->cells = larger;
    return true;
}

uint32_t wm_lookup_enter(wm_lookup *lookup, wm_span key, uint32_t fresh, wm_key_of *key_of, const void *items)
{
    if (fresh != WM_NONE && 2 * lookup->count >= WM_ITEM_COUNT(cell, lookup->cells))
        lookup->cells.failed |= !grow(lookup);
    if (lookup->cells.failed || lookup->cells.size == 0)
        return WM_NONE;
    const uint32_t hash = (uint32_t)XXH3_64bits_withSeed(key.data, key.size, seed);
    for (size_t at = hash, mask = WM_ITEM_COUNT(cell, lookup->cells) - 1;; at++) {
        cell *c = &WM_ITEMS(cell, lookup->cells)[at & mask];
        if (c->item == WM_NONE) {
            if (fresh != WM_NONE) {
                *c = (cell){hash, fresh};
                lookup->count++;
            }
            return fresh;
        }
        if (c->hash == hash && wm_span_equals(key, key_of(items, c->item)))
            return c->item;
    }
}
