/* What the engine runs: a straight line of operations on a cell and its neighbours. */
#pragma once

#include "compute/formula/code/code.h"
#include "compute/grid/engine/cells.h"

enum { WM_DEEPEST_PASS = 48 }; /* in steps */

typedef struct {
    /* Program 0. Its named slots are the stored results, then each total's term, then the taps. */
    const wm_code *code;
    int stored, totals;
    unsigned long long are_greatest; /* a bit for each total that is the greatest of its terms, and not their sum */
    const wm_tap *taps;
    int tap_count;

    const wm_cell_source *sources;
    int source_count;

    /* The first so many sources are the first grids of the pass, and each step replaces them by the results. With 0 the
     * program does not step. One that does has no other results, and no totals. */
    int fields;

    int reach[WM_AXES]; /* of its farthest taps */
    bool is_single;     /* cells and operations are float32 */
} wm_cell_program;

static inline int wm_program_results(const wm_cell_program *program)
{
    return program->stored + program->totals;
}

static inline size_t wm_program_cell_bytes(const wm_cell_program *program)
{
    return program->is_single ? sizeof(float) : sizeof(double);
}

/* About how many simple operations a cell takes. */
double wm_program_operations(const wm_cell_program *program);
