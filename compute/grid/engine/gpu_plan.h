/* How a GPU takes a program: the depth and the tile of its generated kernel, or the threads that interpret it. */
#pragma once

#include "compute/grid/engine/cell_program.h"

typedef struct {
    int depth;         /* with 1 the kernel is direct.cuh's, and else wavefront.cuh's */
    int height, width; /* a wavefront's threads along WM_Y and WM_X */
    int resident;      /* how many of its blocks a multiprocessor is to hold */
} wm_gpu_plan;

/* Of the domain, only whether it is flat counts, so one kernel serves grids of every size and mode. */
wm_gpu_plan wm_gpu_plan_of(const wm_cell_program *program, const wm_domain *domain, int most_depth);

/* Whether a kernel may be generated for it at all. */
bool wm_gpu_can_generate(const wm_cell_program *program);

/* How many numbers lie between one step's pool and the next among a wavefront's arguments; 0 if they share one. */
int wm_gpu_pool_stride(const wm_cell_program *program);

/* The shared plane that a tap reads, or -1. There is one for each field and offset along WM_Z that has taps outside the
 * thread's own column. With `tap` at the count of taps, this gives how many planes there are. */
int wm_gpu_plane_of(const wm_cell_program *program, int tap);

/* How many threads interpret, each with a frame in global memory. */
size_t wm_gpu_interpreting_threads(const wm_cell_program *program, const wm_domain *domain);

double wm_gpu_plan_device_bytes(const wm_cell_program *program, const wm_domain *domain);
