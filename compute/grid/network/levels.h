/* The levels of a network's multigrid, as both devices hold them. All of it is float32.
 *
 * The finest level is the grid's own cells. Each coarser one is made of nodes: groups of the finer level's cells or
 * nodes, which lie in one block of a coarser lattice. A block may have several nodes, or none. Cells and blocks are red
 * or black, as on a chessboard. On every level the first 8 places are unused and hold zeros, so place 0 means "none".
 */
#pragma once

#include "compute/grid/pass.h"

#include <stdint.h>

enum { WM_RED, WM_BLACK };
enum { WM_SLICE = 8, WM_MOST_NODE_LEVELS = 32 };

/* The set-up borrows the levels' vectors for whole numbers. */
typedef uint32_t __attribute__((may_alias)) wm_word;

/* Each array has all the red cells and then all the black ones, so a vector of cells of one colour finds its
 * neighbours side by side. A place in such an array is a slot. Rows are padded with cells that have no links. */
typedef struct {
    wm_place size; /* as the caller sees it */

    /* A chessboard can only wrap round on an even count. So a periodic axis of odd size gets one more layer, of cells
     * that cut the links across the wrap in two and change nothing else. */
    wm_place extent;
    bool wraps[3];
    int pitch, half; /* the slots of one colour in a row, and in all */

    float *links[3];   /* the conductance to the next cell along each axis; NULL on the second if its extent is 1 */
    float *wrap_links; /* for each row, that from its last cell to its first, if the first axis wraps */
    float *tie;        /* the conductance to values that are held */
    float *capacity;   /* NULL in a steady network */
    float *inverse;    /* of the diagonal, or 0 */
    int *parent;       /* the node on the next level; 0 for a cell with no links */

    /* The vectors of conjugate gradients: r, z, p and x. */
    float *residual, *estimate, *direction, *correction;
} wm_cell_level;

typedef struct {
    int to;
    float conductance;
} wm_link;

WM_SHARED_INLINE int wm_colour_of(wm_place at)
{
    return (at.along[0] + at.along[1] + at.along[2]) & 1;
}

WM_SHARED_INLINE int wm_cell_row(const wm_cell_level *cells, wm_place at)
{
    return at.along[2] * cells->extent.along[1] + at.along[1];
}

WM_SHARED_INLINE int wm_cell_slot(const wm_cell_level *cells, wm_place at)
{
    return WM_SLICE + wm_colour_of(at) * cells->half + wm_cell_row(cells, at) * cells->pitch + (at.along[0] >> 1);
}

WM_SHARED size_t wm_cell_slots(const wm_cell_level *cells)
{
    return 2 * (size_t)cells->half;
}

/* From the cell at `slot` to its neighbour along an axis, up or down. Beyond an edge it leads to 0 and conducts 0. */
WM_SHARED_INLINE wm_link wm_cell_link(const wm_cell_level *cells, wm_place at, int slot, int axis, bool up)
{
    const int last = cells->extent.along[axis] - 1, sign = up ? 1 : -1;
    const int step = axis == 1 ? cells->pitch : cells->pitch * cells->extent.along[1];
    wm_link link = {slot + (wm_colour_of(at) == WM_RED ? cells->half : -cells->half), 0};
    if (at.along[axis] != (up ? last : 0)) {
        link.to += axis == 0 ? (at.along[0] & 1) - !up : sign * step;
        link.conductance = cells->links[axis][up ? slot : link.to];
    } else if (cells->wraps[axis]) {
        link.to -= sign * (axis == 0 ? last / 2 : last * step);
        link.conductance =
            axis == 0 ? cells->wrap_links[wm_cell_row(cells, at)] : cells->links[axis][up ? slot : link.to];
    } else {
        link.to = 0;
    }
    return link;
}

/* Sets the conductance from a cell to the next along an axis. For the last cell of a periodic axis that is the first.
 */
WM_SHARED_INLINE void wm_cell_set_link(const wm_cell_level *cells, wm_place at, int axis, float conductance)
{
    const bool is_last = at.along[axis] == cells->size.along[axis] - 1;
    if (is_last && !cells->wraps[axis])
        return;
    if (is_last && cells->size.along[axis] % 2 == 1) {
        conductance *= 2;
        cells->links[axis][wm_cell_slot(cells, at)] = conductance;
        at.along[axis]++;
    }
    if (is_last && axis == 0)
        cells->wrap_links[wm_cell_row(cells, at)] = conductance;
    else
        cells->links[axis][wm_cell_slot(cells, at)] = conductance;
}

/* Each node has two lists of links: to nodes of the other colour, and to those of its own. */
enum { WM_ACROSS, WM_WITHIN };

/* A smoother's diagonal has this much more of the links within a colour. */
#define WM_JACOBI_DAMPING 0.5F

/* Red nodes come first, each colour in the order of its blocks. Lists are in sliced ELLPACK form: a slice is 8 nodes,
 * whose lists are padded to one length and interleaved, so entry k of node n is at 8 k + n % 8. */
typedef struct {
    wm_place extent;  /* of the lattice, in blocks */
    int halvings[3];  /* a block spans 2^this of the finer lattice's places along each axis, and 8 at most in all */
    uint32_t *firsts; /* each block's first node, by wm_block_index; the next entry is where its nodes end */

    int reds, count; /* where the red nodes end, and the black; both are multiples of 8 */

    uint32_t *starts; /* the first entry of each slice's two lists, in turn; each ends where the next starts */
    int *to;
    float *conductance;
    uint32_t *child_starts; /* the entries of each slice; the next is where they end */
    int *children;          /* of cells, only the red, since smoothing leaves the black with no residual */

    float *tie, *capacity, *inverse;
    int *parent;

    float *residual;
    float *smoothed;   /* the cycle's answer before its last sweeps */
    float *answers[2]; /* of the level's two cycles. The first becomes the level's own */
    float *applied;    /* the matrix times the first */
    double *tile_sums; /* WM_NODE_SUMS for each tile */
    double *krylov;    /* WM_KRYLOV_NUMBERS; see node_steps.h */
    double *dense;     /* on the last level alone: the inverse of its matrix, `count` squared */
} wm_node_level;

enum { WM_NODE_SUMS = 3, WM_KRYLOV_NUMBERS = 4, WM_MOST_NODE_TILES = 1024 };

/* A sum over a level is taken in tiles of so many nodes. */
WM_SHARED int wm_node_tile(int count)
{
    return count <= 2048 ? 2048 : WM_ROUND_UP(WM_CEIL_DIV(count, WM_MOST_NODE_TILES), 512);
}

/* The entries of `firsts` for one colour, the last of which belongs to no block. */
WM_SHARED_INLINE int wm_blocks_of_colour(wm_place extent)
{
    return (extent.along[0] + 1) / 2 * extent.along[1] * extent.along[2] + 1;
}

WM_SHARED_INLINE int wm_block_index(wm_place extent, wm_place block)
{
    return wm_colour_of(block) * wm_blocks_of_colour(extent) +
           (block.along[2] * extent.along[1] + block.along[1]) * ((extent.along[0] + 1) / 2) + (block.along[0] >> 1);
}

/* Where in `starts` a node's list is. */
WM_SHARED_INLINE int wm_list_index(int node, int list)
{
    return (int)((unsigned)node / WM_SLICE * 2) + list;
}

WM_SHARED_INLINE size_t wm_entry_of(int node, uint32_t entry)
{
    return (size_t)entry * WM_SLICE + (unsigned)node % WM_SLICE;
}
