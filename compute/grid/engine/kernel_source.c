/* The kernels are templates in direct.cuh and wavefront.cuh. This writes the `Program` that they take. Once that is
 * inlined every tap is a constant, so the frame and the windows become registers. */
#include "compute/grid/engine/kernel_source.h"

#include "compute/cuda/generated.h"
#include "compute/formula/code/cuda_source.h"

static void write_compute(wm_buffer *text, const wm_cell_program *program, bool has_planes)
{
    static const char *const kinds[] = {"WM_STORED", "WM_INDEX", "WM_DRAWN"};
    wm_buffer_text(text,
                   "    template <typename Read>\n"
                   "    static __device__ __forceinline__ void compute(Real *frame, const Real *pool, Read read)\n"
                   "    {\n");
    for (int i = 0; i < program->tap_count; i++) {
        const wm_tap tap = program->taps[i];
        const wm_cell_source source = program->sources[tap.source];
        wm_buffer_format(
            text, "        frame[%d] = read(wm_cell_source{%s, %d, %lluULL}, wm_tap{%d, {%d, %d, %d}}, %d);\n",
            wm_program_results(program) + i, kinds[source.kind], source.number, source.key, tap.source,
            tap.offset[WM_Z], tap.offset[WM_Y], tap.offset[WM_X], has_planes ? wm_gpu_plane_of(program, i) : -1);
    }
    wm_buffer_text(text, "        wm_program_0(frame, pool);\n    }\n");
}

static void write_wavefront_parts(wm_buffer *text, const wm_cell_program *program, wm_gpu_plan plan)
{
    wm_buffer_format(
        text, "    static constexpr int DEPTH = %d, HEIGHT = %d, WIDTH = %d, PLANES = %d, POOL_STRIDE = %d;\n",
        plan.depth, plan.height, plan.width, wm_gpu_plane_of(program, program->tap_count), wm_gpu_pool_stride(program));
    wm_buffer_text(text, "    template <typename Visit>\n"
                         "    static __device__ __forceinline__ void each_plane(Visit visit)\n    {\n");
    for (int i = 0, plane = 0; i < program->tap_count; i++)
        if (wm_gpu_plane_of(program, i) == plane)
            wm_buffer_format(text, "        visit(%d, %d, %d);\n", plane++, program->taps[i].source,
                             program->taps[i].offset[WM_Z]);
    wm_buffer_text(text, "    }\n");
}

void wm_engine_write_kernel(wm_buffer *text, const wm_cell_program *program, wm_gpu_plan plan)
{
    const char *real = program->is_single ? "float" : "double", *kind = plan.depth > 1 ? "wavefront" : "direct";
    wm_buffer_format(text, "#include \"compute/grid/engine/%s.cuh\"\ntypedef %s *wm_slots;\n", kind, real);
    wm_write_cuda_program(
        text, program->code, 0,
        (wm_cuda_form){program->is_single, (uint32_t)(WM_GPU_POOL_BYTES / wm_program_cell_bytes(program))});
    wm_buffer_format(text, "namespace {\nstruct Program {\n    using Real = %s;\n", real);
    wm_buffer_format(text, "    static constexpr int STORED = %d, SLOTS = %u;\n", program->stored,
                     program->code->named_slots);
    wm_buffer_format(text, "    static constexpr int REACH_Z = %d, REACH_Y = %d, REACH_X = %d;\n", program->reach[WM_Z],
                     program->reach[WM_Y], program->reach[WM_X]);
    if (plan.depth > 1)
        write_wavefront_parts(text, program, plan);
    else
        wm_buffer_format(
            text,
            "    static constexpr int TOTALS = %d;\n    static constexpr unsigned long long ARE_GREATEST = %lluULL;\n",
            program->totals, program->are_greatest);
    write_compute(text, program, plan.depth > 1);
    wm_buffer_format(text, "};\n}\ntypedef wm_with_pool<wm_%s_launch, %s> wm_arguments;\n", kind, real);
    wm_buffer_format(text, "extern \"C\" __global__ void __launch_bounds__(%d, %d)\n",
                     plan.depth > 1 ? plan.height * plan.width : WM_DIRECT_THREADS, WM_MAX(plan.resident, 1));
    wm_buffer_format(
        text, WM_GENERATED_KERNEL "(const __grid_constant__ wm_arguments in)\n{\n    wm_take_%s<Program>(in);\n}\n",
        kind);
}
