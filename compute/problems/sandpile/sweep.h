/* Sweeps over a patch of a pile, held as three planes of bits: red cells, then black, in place. A cell is red if its
 * row and column add up to an even number. Each cell pulls, so none is written from two places. */
#pragma once

#include "compute/problems/sandpile/pile.h"

/* A cell keeps its two low bits and adds its neighbours' top bits, which are the grains that they are shedding. That is
 * three full adders, on as many cells as the type has bits. */
#define WM_MAJORITY(a, b, c) (((a) & (b)) | (((a) ^ (b)) & (c)))
#define WM_PULL_GRAINS(type, ones, twos, top, a, b, c, d)  \
    do {                                                   \
        const type part_ = (a) ^ (b) ^ (ones);             \
        const type carry_ = WM_MAJORITY(a, b, ones);       \
        const type next_carry_ = WM_MAJORITY(c, d, part_); \
        (top) = WM_MAJORITY(carry_, next_carry_, twos);    \
        (twos) ^= carry_ ^ next_carry_;                    \
        (ones) = (c) ^ (d) ^ part_;                        \
    } while (0)

typedef struct {
    int rows, columns;
    wm_pile_edge top, left;
    bool diagonal; /* it stays the same when rows and columns are exchanged */
    size_t few;    /* sweeping ends when no more cells than about this are unstable */

    /* Heights, on the host: at first up to 3 if red and 7 if black. Afterwards the 4 of a red cell means that it has
     * toppled in the last sweep, and that its neighbours have had their grains but a mirror beside it has not. */
    uint8_t *cells;
    uint32_t *first_row; /* on the host: receives how often each cell of the first row toppled */
} wm_pile_patch;

/* What each device supplies. `work` is its own, lives in the run, and serves any patch up to the size given. */
typedef struct {
    wm_status (*open)(wm_run *run, int rows, int columns, void **work, wm_error *err);
    wm_status (*sweep)(wm_pile_job *job, void *work, const wm_pile_patch *patch); /* it offers checkpoints */

    /* Brings the host's copy of the patch that is being swept up to date, and lets the sweeps go on.
     */
    wm_status (*fetch)(wm_run *run, void *work, const wm_pile_patch *patch, wm_error *err);
    double cells_per_toppling; /* how many it sweeps while the host topples one from a list */
} wm_sweep_ops;

WM_SIMD_DECLARE(wm_sweep_ops, wm_sand_sweep);
extern const wm_sweep_ops wm_sand_sweep_cuda;
