/* Every index into a lane's frame is a constant. So for a few states the frame is a local array, which the compiler
 * turns into registers. For more, a step's own values need all the registers, and the frame is in shared memory if it
 * fits. */
#include "compute/integrator/kernel_source.h"

#include "compute/cuda/generated.h"
#include "compute/formula/code/cuda_source.h"
#include "compute/integrator/ensemble.h"

enum { MOST_STATES_IN_REGISTERS = 4, WARP = 32, SHARED_BYTES = 48 << 10 };

static bool uses_shared_memory(const wm_ode_plan *plan)
{
    return plan->layout.states > MOST_STATES_IN_REGISTERS &&
           (size_t)plan->layout.named * WARP * sizeof(double) <= SHARED_BYTES;
}

unsigned wm_ode_kernel_threads(const wm_ode_plan *plan)
{
    return uses_shared_memory(plan) ? WARP : WM_ENSEMBLE_BLOCK;
}

void wm_ode_write_kernel(wm_buffer *text, const wm_ode_plan *plan)
{
    const bool is_shared = uses_shared_memory(plan);
    const int stride = is_shared ? WARP : 1;
    int layout[sizeof plan->layout / sizeof(int)];
    memcpy(layout, &plan->layout, sizeof layout);
    wm_buffer_text(text, "#include \"compute/integrator/kernel.cuh\"\n");
    wm_buffer_format(text, "typedef wm_generated_launch<%d> wm_arguments;\n", WM_KERNEL_POOL);
    wm_buffer_format(text, "typedef wm_strided_slots<%sdouble, %d> wm_slots;\n", is_shared ? "volatile " : "", stride);
    for (int number = 0; number < WM_ODE_SLOPES; number++)
        wm_write_cuda_program(text, plan->code, number, (wm_cuda_form){.parameters = WM_KERNEL_POOL});
    wm_buffer_format(text, "extern \"C\" __global__ void __launch_bounds__(%u, 1)\n", wm_ode_kernel_threads(plan));
    wm_buffer_text(text, WM_GENERATED_KERNEL "(const __grid_constant__ wm_arguments in)\n{\n"
                                             "    const wm_ode_layout layout = {");
    for (size_t i = 0; i < WM_COUNT(layout); i++)
        wm_buffer_format(text, "%d, ", layout[i]);
    wm_buffer_format(text, "};\n    %sdouble frames[%d];\n", is_shared ? "__shared__ " : "",
                     stride * plan->layout.named);
    wm_buffer_format(text, "    const wm_ode_lane lane = {frames + threadIdx.x %% %d, %d, &layout, &in.launch.job};\n",
                     stride, stride);
    wm_buffer_text(text, "    const auto programs = [&](int number) __attribute__((always_inline)) {\n");
    for (int number = 0; number < WM_ODE_SLOPES; number++)
        wm_buffer_format(text, "        if (number == %d)\n            wm_program_%d({lane.frame}, in.pool);\n", number,
                         number);
    wm_buffer_text(text, "    };\n"
                         "    wm_advance_lane(in.launch, blockIdx.x * blockDim.x + threadIdx.x, lane, programs);\n"
                         "}\n");
}
