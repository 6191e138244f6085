/* How a five-point stencil is described to Jacobi relaxation. laplace.h is an example.
 *
 * Its formulas are compiled into the engines: a *_simd.c file includes wavefront_tile.h, and a *.cu file includes
 * relax_cuda.cuh, each after defining STENCIL(part) to name these macros:
 *
 *     FIELDS                               1 or 2
 *     NEXT(next, here, around, parameter)  sets each next[field]. around[field] is the four neighbours: in the row
 *                                          before, the row after, to the left and to the right
 *     WALL(inside, wall)                   with 2 fields: the second on a wall, from the first beside it and on it
 *     TAKES_LOAD                           whether a problem may have a source and held cells; only with 1 field
 *     LOADED(around, load)                 if so, the next value for such a problem
 *
 * They are macros because they serve doubles and vectors of doubles alike. Their order of operations is a promise: with
 * contraction off, every device gives the same bits. */
#pragma once

#include "compute/cpu/level.h"

#include <stdbool.h>
#include <stddef.h>

enum { WM_MAX_GRID_FIELDS = 2 };

typedef struct {
    int fields;
    bool loaded; /* it reads the problem's source and held cells */
    bool linear; /* so that each step is smaller than the one before, but for rounding */

    /* The most columns for which the CPU's window of rows, halo included, stays in a first-level cache. */
    size_t widest_strip;

    /* For estimates: one cell's step on a thread and on an H100, and the least that an iteration takes there. */
    double cpu_cell_s, gpu_cell_s, gpu_iteration_s;
    double gpu_memory_share; /* as in wm_gpu_cost */

    /* The engines as built for its formulas. The second is NULL in a build without CUDA. */
    const struct wm_wavefront_code *(*cpu_code)(wm_simd_level level);
    const struct wm_relax_ops *cuda_ops;
} wm_relax_stencil;
