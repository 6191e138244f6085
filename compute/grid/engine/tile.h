/* One pass over a run of tiles, on one CPU thread. */
#pragma once

#include "compute/grid/engine/rows.h"
#include "compute/grid/engine/tiling.h"

/* What all the tiles of a pass share. */
typedef struct {
    const wm_engine *engine;
    wm_tiling tiling;
    wm_row_code rows;
    const wm_row_level *level;
    char *pools;        /* one for each step */
    size_t pool_stride; /* 0 if the steps share one */
} wm_tile_pass;

/* `scratch` has wm_tiling_scratch_bytes and then wm_row_frame_bytes, which were zeroed before their first use. */
void wm_tiles_take(const wm_tile_pass *pass, size_t first, size_t end, char *scratch);
