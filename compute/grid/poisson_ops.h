/* The operations of multigrid-preconditioned conjugate gradients, and what they work on. */
#pragma once

#include "compute/grid/levels.h"

enum { WM_TOP = 1, WM_BOTTOM = 2, WM_LEFT = 4, WM_RIGHT = 8 };

/* The arrays are plain, and in the memory of the run's device. */
typedef struct {
    wm_hierarchy hierarchy;
    double *u;
    const double *source; /* any readable array if `source_factor` is 0 */
    double source_factor;
    const uint8_t *fixed; /* NULL for none */
    unsigned insulated;
} wm_poisson_grids;

/* The planes. Each is a field of four, but for LINK. Couplings are the matrix's entries negated. */
enum {
    WM_MG_X = 0,
    WM_MG_B = 4,
    WM_MG_INVERSE = 8,    /* of the diagonal; 0 for a cell that is held, or absent */
    WM_MG_WEIGHTS = 12,   /* of the coarse cells west and east of cell (0, 1), then north and south of cell (1, 0) */
    WM_MG_LINK = 16,      /* the next level's right side on the way down, and its answer on the way up */
    WM_MG_DIRECTION = 17, /* only on the finest level */
    WM_MG_FINE_PLANES = 21,
    WM_MG_STENCIL = 17, /* only on the others, five fields: the diagonal, E, SW, S, SE */
    WM_MG_PLANES = WM_MG_STENCIL + 5 * 4,
};

// clang-format off
#define WM_POISSON_OPS(each) \
    each(WM_MG_MASK) each(WM_MG_MASK_FIXED) each(WM_MG_MEASURE) each(WM_MG_MEASURE_BLANK) each(WM_MG_BLANK) \
    each(WM_MG_RESIDUAL) each(WM_MG_RED) each(WM_MG_BLACK) each(WM_MG_RESTRICT_FINE) \
    each(WM_MG_DOT) each(WM_MG_TURN) each(WM_MG_SLOPE) each(WM_MG_ENERGY) each(WM_MG_ADVANCE) \
    each(WM_MG_WEIGH_FINE) each(WM_MG_CORNERS_FINE) each(WM_MG_GALERKIN_FINE) \
    each(WM_MG_WEIGH) each(WM_MG_CORNERS) each(WM_MG_GALERKIN) each(WM_MG_ADOPT) \
    each(WM_MG_LOAD) each(WM_MG_COLOUR_0) each(WM_MG_COLOUR_1) each(WM_MG_COLOUR_2) each(WM_MG_COLOUR_3) \
    each(WM_MG_RESTRICT) each(WM_MG_STORE) each(WM_MG_PROLONG)
// clang-format on

enum { WM_POISSON_OPS(WM_ENUMERATE) };

WM_SIMD_DECLARE(wm_grid_engine, wm_poisson_engine);
extern const wm_grid_engine wm_poisson_engine_cuda;
