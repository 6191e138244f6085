/* A grid of 1 to 3 dimensions as the engine sees it, and what one pass over it reads and writes. Both devices use this,
 * and NVRTC compiles it too. */
#pragma once

#include "compute/formula/random.h"
#include "compute/grid/border.h"

/* Every grid has three axes here, and cells are adjacent in memory along WM_X. Tiles move along WM_Z, so that is the
 * rows of a 2-D grid, whose WM_Y has one cell. A 1-D grid has only WM_X. */
enum { WM_Z, WM_Y, WM_X, WM_AXES };

enum {
    WM_MOST_GRIDS = 64,      /* that a pass reads; it may write as many, and keep as many totals */
    WM_SEGMENT_CELLS = 1024, /* each row is totalled in segments of this length */
    WM_SEGMENT_LANES = 32,   /* a segment's cells are dealt to so many running totals, which are then added by halves */
};

/* On a GPU: the threads of a block that takes pieces of rows; the length of a piece, unless it is a segment; and the
 * room for numbers among a generated kernel's arguments. */
enum { WM_DIRECT_THREADS = 256, WM_PIECE_CELLS = 128, WM_GPU_POOL_BYTES = 2560 };

typedef struct {
    int side;       /* of the whole grid */
    int begin, end; /* the cells that this process computes */
    int is_cut;     /* it has only those, and a halo before and after them that holds other processes' cells */
    wm_border border;
    long long stride; /* in cells */
} wm_axis;

typedef struct {
    wm_axis axes[WM_AXES];
    double cval; /* beyond an edge whose border is WM_CONSTANT */
    unsigned long long seed;
} wm_domain;

/* Something that has a value in every cell. */
typedef enum { WM_STORED, WM_INDEX, WM_DRAWN } wm_source_kind;

typedef struct {
    wm_source_kind kind;
    int number;             /* which of the pass's grids; which axis; or which of a draw's two random numbers */
    unsigned long long key; /* of a draw */
} wm_cell_source;

/* A source's value in a cell near the one that is being computed. */
typedef struct {
    int source;
    int offset[WM_AXES];
} wm_tap;

/* Memory is where the run computes. Each grid points at the first cell that this process computes. */
typedef struct {
    wm_domain domain;
    const void *grids[WM_MOST_GRIDS];
    void *results[WM_MOST_GRIDS];
    int depth;               /* how many steps to take */
    unsigned long long step; /* the number of the first, for failures */

    double *partials; /* for each total, that of each segment */
    unsigned long long *failure;
} wm_cell_pass;

/* A NaN or an infinity in a result is noted as a number, of which the least is kept: the first step's first result. */
#define WM_NO_FAILURE (~0ULL)
enum { WM_FAILURE_STEP = 2 * WM_MOST_GRIDS };

WM_SHARED int wm_axis_for(int rank, int array_axis)
{
    return array_axis == rank - 1 ? WM_X : array_axis;
}

WM_SHARED int wm_axis_cells(const wm_axis *axis)
{
    return axis->end - axis->begin;
}

/* Whether the cell at `index` is one that a rule computes: it is in the grid, or is so once it has wrapped round. */
WM_SHARED int wm_axis_has(const wm_axis *axis, int index)
{
    return axis->border == WM_WRAP || (index >= 0 && index < axis->side);
}

/* The part of `from` to `to` for which that holds. */
WM_SHARED void wm_axis_clip(const wm_axis *axis, int *from, int *to)
{
    *from = axis->border == WM_WRAP ? *from : WM_MAX(*from, 0);
    *to = axis->border == WM_WRAP ? *to : WM_MIN(*to, axis->side);
}

/* Whether `index` stands for a stored cell, and not for `cval`. If so, this adds its distance in memory to `place`. */
WM_SHARED int wm_axis_place(const wm_axis *axis, int index, long long *place)
{
    const int is_as_stored = axis->is_cut && axis->border == WM_WRAP;
    const int cell = is_as_stored ? index : wm_border_cell(axis->border, axis->side, index);
    *place += (cell - axis->begin) * axis->stride;
    return is_as_stored || cell != WM_OUTSIDE;
}

/* A coordinate goes on past an edge, unless the axis wraps. */
WM_SHARED int wm_axis_coordinate(const wm_axis *axis, int index)
{
    return axis->border == WM_WRAP ? wm_border_cell(WM_WRAP, axis->side, index) : index;
}

/* The value of a source that is not stored. A draw depends only on the cell's place in the whole grid. */
WM_SHARED double wm_source_made(const wm_domain *domain, wm_cell_source source, int z, int y, int x)
{
    const int at[WM_AXES] = {z, y, x};
    if (source.kind == WM_INDEX)
        return wm_axis_coordinate(&domain->axes[source.number], at[source.number]);
    unsigned long long cell = 0;
    for (int a = 0; a < WM_AXES; a++)
        cell = cell * (unsigned)domain->axes[a].side + (unsigned)wm_border_cell(WM_WRAP, domain->axes[a].side, at[a]);
    return wm_random_share(wm_split_mix(source.key, domain->seed), 2 * cell + (unsigned)source.number);
}

WM_SHARED long long wm_domain_rows(const wm_domain *domain)
{
    return (long long)wm_axis_cells(&domain->axes[WM_Z]) * wm_axis_cells(&domain->axes[WM_Y]);
}

WM_SHARED long long wm_domain_cells(const wm_domain *domain)
{
    return wm_domain_rows(domain) * wm_axis_cells(&domain->axes[WM_X]);
}

WM_SHARED long long wm_domain_segments(const wm_domain *domain)
{
    return wm_domain_rows(domain) * WM_CEIL_DIV(wm_axis_cells(&domain->axes[WM_X]), WM_SEGMENT_CELLS);
}
