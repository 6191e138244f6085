/* The CUDA source of the kernel for a plan that is not large. */
#pragma once

#include "compute/integrator/plan.h"

/* How many of the pool's numbers are among the kernel's arguments. */
enum { WM_KERNEL_POOL = 400 };

/* It takes a wm_generated_launch, and has a thread for each lane. */
void wm_ode_write_kernel(wm_buffer *text, const wm_ode_plan *plan);

/* The size of block that it must be launched with. */
unsigned wm_ode_kernel_threads(const wm_ode_plan *plan);
