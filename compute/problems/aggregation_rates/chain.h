/* The CPU's vector work on one tile of a concentration vector. Tiles are fixed, so threads change no bits. */
#pragma once

#include "compute/cpu/level.h"
#include "compute/problems/aggregation_rates/flux.h"

enum { WM_CHAIN_TILE = 1024 };

typedef struct {
    int begin, end;
} wm_length_range;

typedef struct {
    wm_chain_sums (*sums)(const double *c, int lengths, wm_length_range range);

    /* `beyond` is the number of filaments past the range. */
    void (*rates)(const wm_kinetics *k, const wm_flux *flux, const double *c, wm_length_range range, double beyond,
                  double *rates);
} wm_chain_code;

WM_SIMD_DECLARE(wm_chain_code, wm_chain);

static inline wm_length_range wm_chain_tile(int lengths, size_t tile)
{
    const int begin = (int)tile * WM_CHAIN_TILE;
    return (wm_length_range){begin, WM_MIN(begin + WM_CHAIN_TILE, lengths)};
}

/* Adds the tiles' sums from the top down, and leaves in each tile's `growing` the number of filaments past it. */
static inline wm_chain_sums wm_chain_scan_tiles(wm_chain_sums *tiles, size_t count, double longest)
{
    wm_chain_sums total = {0, 0};
    for (size_t tile = count; tile-- > 0;) {
        const double beyond = tile + 1 < count ? total.growing + longest : 0;
        total.growing += tiles[tile].growing;
        total.mass += tiles[tile].mass;
        tiles[tile].growing = beyond;
    }
    return total;
}
