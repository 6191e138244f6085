/* How the CPU cuts a grid into tiles for a program, and how many steps deep it takes each.
 *
 * A tile moves along WM_Z as a wavefront: each step follows the one before at a distance of the program's reach, so
 * only a few slabs for each step are held, and those stay in the second cache. Tiles overlap by the reach for each
 * step. */
#pragma once

#include "compute/grid/engine/cell_program.h"

typedef struct {
    int depth;
    int sides[WM_AXES];  /* of the cells that a tile owns */
    int counts[WM_AXES]; /* of tiles */
    int batch;           /* slabs that take each step together, while they are in the first cache */
    int fetched_lines;   /* that each trip fetches for the next batch, so that no step waits for memory */

    size_t pitch_bytes, plane_bytes;
    size_t slab_bytes, held_slab_bytes; /* one of fields or results; one of the other sources */
    int slabs, held_slabs;
    double cycles; /* about what one step of the whole grid takes one thread */
} wm_tiling;

typedef struct {
    const wm_cell_program *program;
    const wm_domain *domain;
    size_t trip_bytes;
    int most_depth, threads;
} wm_tiling_need;

wm_tiling wm_tiling_choose(wm_tiling_need need);

/* One thread's slabs. */
static inline size_t wm_tiling_scratch_bytes(const wm_tiling *tiling)
{
    return (size_t)tiling->slabs * tiling->slab_bytes + (size_t)tiling->held_slabs * tiling->held_slab_bytes;
}

/* Bounds that hold on any machine. */
double wm_tiling_most_scratch_bytes(const wm_cell_program *program, const wm_domain *domain);
int wm_tiling_most_threads(const wm_domain *domain);

/* Whether one tile has all of the axis. Its far side is then at hand, so an axis that wraps needs no overlap. */
static inline bool wm_tiling_spans(const wm_tiling *tiling, const wm_domain *domain, int axis)
{
    return axis != WM_Z && tiling->counts[axis] == 1 && !domain->axes[axis].is_cut;
}
