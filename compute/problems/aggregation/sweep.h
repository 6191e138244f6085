/* A job's sets of constants, and the memory in which one of them is integrated. */
#pragma once

#include "compute/integrator/methods.h"
#include "compute/problems/aggregation/window.h"
#include "compute/run/run.h"

typedef struct {
    wm_kinetics kinetics;
    double monomer;
    int64_t index; /* its row in the outputs */
} wm_set;

typedef enum { WM_AUTOMATIC, WM_EXPLICIT, WM_IMPLICIT } wm_method_choice;

/* What the sets share. Its pointers are in the memory of the device that runs it. */
typedef struct {
    const wm_set *sets;
    int64_t count;
    int slots;           /* the most sets that may be in progress at once */
    int lengths;         /* that a slot and a row of distributions have room for: N, unless the sweep is unbounded */
    const double *roots; /* for joining.h; NULL if no set joins */
    wm_method_choice method;
    double tolerance;

    /* If the request gave no N, the sets' kinetics have the largest there is, and the sweep is solved in rounds; see
     * rounds.c. The device then draws from `controls` and not from `sets`, and writes each back when it stops. */
    bool unbounded;
    struct wm_control *controls;

    const double *start; /* as far as `occupied.front` */
    wm_occupied_lengths occupied;
    double start_number, start_mass, start_edge_masses[2]; /* the last is by whether the set joins */

    int samples, first_kept; /* the first sample whose whole distribution is wanted */
    const double *times;
    double *monomer, *number, *mass; /* a row of `samples` for each set */
    double *half_time, *truncation;
    double *distributions; /* for each set, `rows` of `lengths` */
    int rows;              /* one for each kept sample. A parked set's state is in its last, if there is any */
} wm_sweep;

/* How far a sweep has come. */
typedef struct {
    unsigned long long drawn, finished, steps; /* `drawn` may pass the count; `steps` is of finished sets */
    unsigned long long parked;
    unsigned long long diverged; /* the lowest such set's index, or all ones */
} wm_sweep_tally;

/* The vectors of a set, each with a cell for every length of the window. The first WM_MOST_STAGES are the k_i. */
enum {
    WM_STATE = WM_MOST_STAGES, /* this and the next trade places at each step. The other one holds the reciprocal */
    WM_OTHER_STATE,            /* pivots, until the new state is written over them */
    WM_GAINS,                  /* 1 + sigma; see solve.h */
    WM_BORDER,                 /* the rates' slope with respect to the monomer */
    WM_VECTORS
};

/* What each run knows of itself and its neighbours. Each is a row of the tile's `ends`. */
enum {
    /* For each k_i and then the state: the cells just above and below the run, and the sum of all above it. */
    WM_ABOVE = 0,
    WM_BELOW = WM_ABOVE + WM_STATE + 1,
    WM_BEYOND = WM_BELOW + WM_STATE + 1,

    /* Its part of a vector's sums, and of a step's measures. */
    WM_NUMBER = WM_BEYOND + WM_STATE + 1,
    WM_MASS,
    WM_ERROR_NUMBER,
    WM_ERROR_MASS,
    WM_EDGE_MASS,
    WM_REAR,
    WM_FRONT,

    /* See solve.h. */
    WM_MAP,
    WM_SIGMA = WM_MAP + 9,
    WM_THETA,
    WM_ALPHA_BELOW,
    WM_ALPHA_ABOVE,
    WM_THROUGH,
    WM_CARRIED,
    WM_PER_BETA,
    WM_PER_TAU = WM_PER_BETA + 4,
    WM_OF_BORDER = WM_PER_TAU + 4,
    WM_OF_STAGE = WM_OF_BORDER + 4,
    WM_ENDS = WM_OF_STAGE + 4
};

/* One slot's memory, in doubles from its start: vectors, then ends, then the work of joining. */
typedef struct {
    wm_tiling tiling;
    size_t stride; /* between vectors */
    size_t ends, joining, size;
} wm_slot_layout;

enum { WM_CPU_PITCH = 8 };

wm_slot_layout wm_slot_layout_of(wm_tiling tiling, int lengths, bool joins);

/* On a GPU a tile is a block. A set that has the whole grid has many tiles, and one that has a block has one. */
static inline wm_tiling wm_gpu_tiling(int lengths, bool whole_grid)
{
    const int pitch = lengths <= 512 ? 32 : lengths <= 2048 ? 64 : lengths <= 4096 ? 128 : 256;
    const wm_tiling tiling = {pitch, 16, whole_grid ? pitch : 1};
    return tiling;
}

/* Sets that are this many times longer than they are many take turns, each with all the CPU's threads or the GPU's
 * whole grid. Otherwise each has a thread, or a block. */
enum { WM_ALL_THREADS_FROM_LENGTHS = 1 << 16, WM_WHOLE_GRID_FROM_LENGTHS = 8192 };

/* The first length that counts as near N. */
WM_SHARED int wm_edge_length(int lengths, bool joins)
{
    return WM_MAX(joins ? lengths / 2 : 9 * lengths / 10, 1) + 1;
}
