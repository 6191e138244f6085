/* A convolution as both devices run it: a step is one stage or two, and a stage is a list of upright runs of weights.
 */
#pragma once

#include "compute/grid/border.h"
#include "compute/run/run.h"

enum { WM_LONGEST_KERNEL = 63, WM_LONGEST_RUN = 4 };

/* out[y][x] gains weights[i] * in[y + down + i][x + across]. No weight is 0. Neighbouring outputs share a run's loads.
 */
typedef struct {
    int down, across, length;
    int group; /* in the first run of a group, how many it has. Groups are summed apart, which bounds the rounding */
    double weights[WM_LONGEST_RUN];
} wm_run_of_weights;

typedef struct {
    const wm_run_of_weights *runs; /* at least one; the longest first */
    int count, weights;
    int reach[2]; /* how far it looks either way: down, and across */
    double outside;
} wm_stage;

typedef struct {
    int sides[2]; /* rows, and columns */
    wm_border border;
    bool single;        /* the cells are floats, not doubles */
    bool may_flush;     /* subnormal numbers may become zero, which is faster on a CPU */
    wm_stage whole;     /* the kernel as it is */
    wm_stage stages[2]; /* that again, or its two factors if those are less work */
    int stage_count;
} wm_convolution;

/* Sorts runs that have no groups yet, and gives them some. */
void wm_runs_group(wm_run_of_weights *runs, int count);

/* Fills the stages from a kernel as the user gave it. */
wm_status wm_filter_plan(wm_convolution *filter, const wm_array *kernel, double outside, wm_arena *arena,
                         wm_error *err);

/* Passes from one grid to the other and back, in the memory of the run's device. Each but the last takes `depth` steps.
 */
typedef struct {
    const void *start; /* read by the first pass, in place of grids[1] */
    void *grids[2];    /* pass p writes grids[p % 2] */
    int64_t steps, passes;
    int depth;
    int64_t parts; /* of a pass, between which a slice may end */
    int64_t passes_done, parts_done;
    bool overflowed; /* some pass wrote a value that is not finite */
} wm_pass_plan;

/* What each device supplies. `work` is its own, and lives in the run. */
typedef struct {
    /* Sets the plan's depth, which must depend on the filter alone, and its parts. Cuts into equally many parts must be
     * the same cut. */
    wm_status (*open)(wm_run *run, const wm_convolution *filter, wm_pass_plan *plan, void **work, wm_error *err);

    /* Takes a slice of the passes that are left. */
    wm_status (*advance)(wm_run *run, void *work, wm_pass_plan *plan, wm_error *err);
} wm_filter_ops;

WM_SIMD_DECLARE(wm_filter_ops, wm_filter_tiles);
extern const wm_filter_ops wm_filter_cuda;

WM_SHARED int wm_pass_steps(const wm_pass_plan *plan, int64_t pass)
{
    return (int)WM_MIN(plan->steps - pass * plan->depth, plan->depth);
}

/* Counts so many more parts as done. */
WM_SHARED void wm_pass_record(wm_pass_plan *plan, int64_t parts)
{
    plan->passes_done += (plan->parts_done + parts) / plan->parts;
    plan->parts_done = (plan->parts_done + parts) % plan->parts;
}

WM_SHARED const void *wm_pass_source(const wm_pass_plan *plan, int64_t pass)
{
    return pass == 0 ? plan->start : plan->grids[(pass + 1) % 2];
}

/* A CPU thread has two buffers for a tile, whose rows are this long however narrow the grid is. */
enum { WM_TILE_PITCH_BYTES = 4800, WM_MOST_TILE_ROWS = 256 };

/* The most that all threads' buffers may take. It has room for one thread's, and lets a wide grid have a thread for
 * each of its smallest tiles. A narrow grid makes do with fewer threads. */
static inline double wm_filter_scratch_bytes(size_t rows, double grid_bytes)
{
    const double buffer_rows = (double)WM_MIN(rows, (size_t)WM_MOST_TILE_ROWS) + WM_LONGEST_KERNEL + 4;
    return 2 * buffer_rows * WM_TILE_PITCH_BYTES + WM_MIN(6 * grid_bytes, 0x1p28);
}
