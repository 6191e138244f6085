#include "compute/formula/lookup_enter.h"

#include <sys/auxv.h>

typedef wm_lookup_cell cell;

uint64_t wm_lookup_seed;

__attribute__((constructor)) static void choose_seed(void)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives each process 16 random bytes at this address
    wm_lookup_seed = XXH3_64bits((const void *)getauxval(AT_RANDOM), 16);
}

bool wm_lookup_grow(wm_lookup *lookup)
{
    const size_t before = WM_ITEM_COUNT(cell, lookup->cells), capacity = before ? 4 * before : 512;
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
