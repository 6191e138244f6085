/* The source of a cell program's kernel. It holds only our own names and whole numbers. */
#pragma once

#include "compute/grid/engine/gpu_plan.h"

void wm_engine_write_kernel(wm_buffer *text, const wm_cell_program *program, wm_gpu_plan plan);
