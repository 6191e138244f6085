/* One pass over a run of tiles, on one CPU thread. */
#pragma once

#include "compute/grid/engine/tile_planes.h"

/* `scratch` has wm_tiling_scratch_bytes and then wm_row_frame_bytes, which were zeroed before their first use. */
void wm_tiles_take(const wm_tile_pass *pass, size_t first, size_t end, char *scratch);
