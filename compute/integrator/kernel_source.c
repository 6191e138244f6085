/* Every index into a lane's frame is a constant. So for a few states the frame is a local array, which the compiler
 * turns into registers. For more, the frame is in global memory, and a step's own values take all the registers and
 * spill to shared memory. A block is then one warp, so that each thread can have the most of that. */
#include "compute/integrator/kernel_source.h"

#include "compute/cuda/generated.h"
#include "compute/formula/code/cuda_spills.h"
#include "compute/integrator/ensemble.h"

enum { WARP = 32, MOST_SHARED_PLACES = (48 << 10) / WARP / sizeof(double) };

unsigned wm_ode_kernel_threads(const wm_ode_plan *plan)
{
    return wm_ensemble_spills(plan) ? WARP : WM_ENSEMBLE_BLOCK;
}

/* Returns how many places they spill to. */
static uint32_t write_programs(wm_buffer *text, const wm_ode_plan *plan)
{
    const wm_cuda_form form = {.parameters = WM_KERNEL_POOL};
    uint32_t places = 0;
    if (wm_ensemble_spills(plan))
        wm_buffer_format(text, "typedef wm_spilling_frame<%d> wm_slots;\n", MOST_SHARED_PLACES);
    else
        wm_buffer_text(text, "typedef double *wm_slots;\n");
    for (int number = 0; number < WM_ODE_SLOPES; number++) {
        if (wm_ensemble_spills(plan)) {
            const uint32_t used = wm_write_spilling_program(text, plan->code, number, form);
            places = WM_MAX(places, used);
        } else {
            wm_write_cuda_program(text, plan->code, number, form);
        }
    }
    return places;
}

/* Defines `lane` and `frame`. */
static void write_frame(wm_buffer *text, const wm_ode_plan *plan, uint32_t places)
{
    if (!wm_ensemble_spills(plan)) {
        wm_buffer_format(text, "    double frame[%d];\n", plan->layout.named);
        wm_buffer_text(text, "    const wm_ode_lane lane = {frame, 1, &layout, &in.launch.job};\n");
        return;
    }
    const uint32_t shared = WM_MIN(places, MOST_SHARED_PLACES);
    wm_buffer_format(text, "    __shared__ double shared[%u];\n", WARP * WM_MAX(shared, 1));
    wm_buffer_format(text, "    double local[%u];\n", WM_MAX(places - shared, 1));
    wm_buffer_format(text, "    double *own = in.frames + blockIdx.x * %dULL + threadIdx.x;\n",
                     WARP * plan->layout.named);
    wm_buffer_text(text, "    const wm_slots frame = {own, shared + threadIdx.x, local};\n"
                         "    const wm_ode_lane lane = {own, wm_slots::STRIDE, &layout, &in.launch.job};\n");
}

void wm_ode_write_kernel(wm_buffer *text, const wm_ode_plan *plan)
{
    int layout[sizeof plan->layout / sizeof(int)];
    memcpy(layout, &plan->layout, sizeof layout);
    wm_buffer_text(text, "#include \"compute/integrator/kernel.cuh\"\n");
    wm_buffer_format(text, "typedef wm_generated_launch<%d> wm_arguments;\n", WM_KERNEL_POOL);
    const uint32_t places = write_programs(text, plan);
    wm_buffer_format(text, "extern \"C\" __global__ void __launch_bounds__(%u, 1)\n", wm_ode_kernel_threads(plan));
    wm_buffer_text(text, WM_GENERATED_KERNEL "(const __grid_constant__ wm_arguments in)\n{\n"
                                             "    const wm_ode_layout layout = {");
    for (size_t i = 0; i < WM_COUNT(layout); i++)
        wm_buffer_format(text, "%d, ", layout[i]);
    wm_buffer_text(text, "};\n");
    write_frame(text, plan, places);
    wm_buffer_text(text, "    const auto programs = [&](int number) __attribute__((always_inline)) {\n");
    for (int number = 0; number < WM_ODE_SLOPES; number++)
        wm_buffer_format(text, "        if (number == %d)\n            wm_program_%d(frame, in.pool);\n", number,
                         number);
    wm_buffer_text(text, "    };\n"
                         "    wm_advance_lane(in.launch, blockIdx.x * blockDim.x + threadIdx.x, lane, programs);\n"
                         "}\n");
}
