#include "compute/cpu/simd.h"
#include "compute/cpu/subnormals.h"
#include "compute/problems/fit/reduce.h"

#include <string.h>

/* The time for each point: a part of its own, and one for each entry of the triangle. */
static const double POINT_S = 3e-9, ENTRY_S = 0.4e-9;

enum { BLOCK_ROWS = 32 };
enum { UNCHECKED_POINTS = 4096 }; /* between looks at whether to stop */

typedef struct {
    const wm_run *run;
    const wm_fit_reduction *reduction;
} task;

__attribute__((flatten)) static void reduce_trial(void *context, size_t index, int thread)
{
    const task *t = context;
    const wm_fit_reduction *r = t->reduction;
    const wm_fit_trial trial = r->trials[index];
    const int width = r->unknowns + 1;
    double block[(WM_FIT_MOST_UNKNOWNS + 1) * BLOCK_ROWS];
    double *triangle = r->triangles + index * wm_triangle_size(width);
    memset(triangle, 0, wm_triangle_size(width) * sizeof *triangle);
    const unsigned mode = wm_subnormals_flush();
    for (uint32_t first = 0; first < trial.points; first += BLOCK_ROWS) {
        if (first % UNCHECKED_POINTS == UNCHECKED_POINTS - BLOCK_ROWS && wm_run_stopping(t->run))
            break;
        const uint32_t rows = WM_MIN(trial.points - first, BLOCK_ROWS);
        for (uint32_t row = 0; row < rows; row++)
            wm_fit_write_row(r, (uint32_t)index, trial, first + row, block + row, BLOCK_ROWS);
        if (rows == BLOCK_ROWS) /* a constant count lets the compiler unroll it */
            wm_triangle_absorb(triangle, width, block, BLOCK_ROWS, BLOCK_ROWS);
        else
            wm_triangle_absorb(triangle, width, block, BLOCK_ROWS, (int)rows);
    }
    wm_float_mode_set(mode);
}

static wm_status reduce(wm_run *run, const wm_fit_reduction *reduction, double points, wm_error *err)
{
    const double work_s = points * (POINT_S + ENTRY_S * (double)wm_triangle_size(reduction->unknowns + 1));
    return wm_run_loop(run, run->max_threads,
                       (wm_loop){reduce_trial, &(task){run, reduction}, reduction->trial_count, work_s}, err);
}

const wm_fit_ops WM_SIMD_NAME(wm_fit_cpu) = {reduce};
