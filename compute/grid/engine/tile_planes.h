/* The planes of a tile's slabs: filling them from the grid, renewing the cells beyond its edges, and emptying them. */
#pragma once

#include "compute/grid/engine/engine.h"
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

/* A tile along one axis. Indexes are the grid's, and go on past its ends where it wraps. */
typedef struct {
    int begin, end; /* the cells that it owns */
    int first;      /* the first that its first step computes, which is where a plane's rows and cells count from */
    int last_end;   /* and the end of those */

    /* The cells beyond the grid's edges that the tile reads, counted from `first`, with the cell that each copies. */
    int ghosts;
    struct {
        int to, from;
        bool is_cval;
    } ghost[16];
} wm_tile_side;

typedef struct {
    const wm_tile_pass *pass;
    const wm_cell_program *program;
    const wm_cell_pass *cells;
    wm_tile_side sides[WM_AXES];
    size_t cell_bytes, trip_bytes, row_bytes;
    size_t origin_bytes; /* from a plane's start to the cell that is `first` along both its axes */
} wm_tile;

void wm_tile_place(wm_tile *tile, const wm_tile_pass *pass, size_t index);

/* The cells along an axis that must be right when so many steps are still to come. */
void wm_tile_range(const wm_tile *tile, int axis, int steps_left, int *from, int *to);

/* The whole trips of a row that have those cells: where they begin in a plane, and how long they are. */
void wm_tile_span(const wm_tile *tile, int steps_left, int y, size_t *first_byte, size_t *bytes);

/* Fills a slab with `count` sources from `first_source` on, as far as the first step reads them. */
void wm_tile_load(const wm_tile *tile, char *slab, int z, int first_source, int count);

/* Fills a slab of fields with `cval`. */
void wm_tile_fill_outside(const wm_tile *tile, char *slab);

/* After a step that computed these rows of some slabs of fields. */
void wm_tile_renew_ghosts(const wm_tile *tile, char *const *slabs, size_t count, int first_row, int end_row);

/* The first result that has a NaN or an infinity among the tile's own cells, or -1. */
int wm_tile_find_failure(const wm_tile *tile, const char *slab);

/* Lists where slab `z` of the stored sources, or else of the results, is in the grids: a place for each trip's worth of
 * fetching. It stops at `end`, and returns the end of what it listed. */
const char **wm_tile_list_memory(const wm_tile *tile, int z, bool of_results, const char **list, const char **end);

/* Writes the tile's own cells of the results, and totals its segments. */
void wm_tile_store(const wm_tile *tile, const char *slab, int z);
