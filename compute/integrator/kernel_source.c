#include "compute/integrator/kernel_source.h"

#include "compute/cuda/generated.h"
#include "compute/formula/code/cuda_source.h"
#include "compute/integrator/ensemble.h"

/* The frame is a local array and every index into it is a constant, so the compiler keeps it in registers. */
void wm_ode_write_kernel(wm_buffer *text, const wm_ode_plan *plan)
{
    int layout[sizeof plan->layout / sizeof(int)];
    memcpy(layout, &plan->layout, sizeof layout);
    wm_write_cuda_programs(text, plan->code);
    wm_buffer_text(text, "#include \"compute/integrator/kernel.cuh\"\n");
    wm_buffer_format(text, "typedef wm_generated_launch<%d> wm_arguments;\n", WM_KERNEL_POOL);
    wm_buffer_format(text,
                     "extern \"C\" __global__ void __launch_bounds__(%d) " WM_GENERATED_KERNEL
                     "(const __grid_constant__ wm_arguments in)\n{\n",
                     WM_ENSEMBLE_BLOCK);
    wm_buffer_text(text, "    const wm_ode_layout layout = {");
    for (size_t i = 0; i < WM_COUNT(layout); i++)
        wm_buffer_format(text, "%d, ", layout[i]);
    wm_buffer_format(text, "};\n    double frame[%d];\n", plan->layout.named);
    wm_buffer_text(text, "    const auto programs = [&](int number) __attribute__((always_inline)) {\n");
    for (int number = 0; number < WM_ODE_SLOPES; number++)
        wm_buffer_format(text, "        if (number == %d)\n            wm_program_%d(frame, in.pool);\n", number,
                         number);
    wm_buffer_text(text, "    };\n"
                         "    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;\n"
                         "    if (thread < in.launch.lanes)\n"
                         "        wm_advance_lane(in.launch, thread, wm_threads_with_lanes(thread, in.launch.lanes),\n"
                         "                        wm_ode_lane{frame, 1, &layout, &in.launch.job}, programs);\n"
                         "}\n");
}
