/* The interpreter on a GPU. A thread runs one lane, whose frame is in global memory with the other lanes' between its
 * slots, so a warp's reads are coalesced. The latency of that memory bounds it. */
#pragma once

#include "compute/cuda/launch.cuh"

extern "C" {
#include "compute/formula/code/code.h"
#include "compute/run/run.h"
}

/* A wm_code's parts, in device memory. */
struct wm_gpu_code {
    const wm_instruction *instructions;
    const double *pool;
    uint32_t starts[WM_MOST_PROGRAMS];
};

/* Points `table` at a copy of itself on the GPU, or at nothing if it is empty. */
template <typename T>
bool wm_put_table(wm_run *run, const T **table, size_t count, wm_error *err)
{
    *table = count == 0 ? nullptr : static_cast<const T *>(wm_run_put(run, *table, count * sizeof(T), err));
    return count == 0 || *table;
}

#define WM_INTERPRET_CASE(name, ...) \
    case WM_OP_##name:               \
        return wm_op_##name(a, b, c);

__device__ __forceinline__ double wm_interpret_op(uint32_t op, double a, double b, double c)
{
    switch (op) {
        WM_EACH_ARITHMETIC_OP(WM_INTERPRET_CASE)
        WM_EACH_LIBRARY_OP(WM_INTERPRET_CASE)
    default:
        return 0;
    }
}

/* `routines(number)` does a call that is not of a program. */
template <typename Routines>
__device__ __forceinline__ void wm_interpret(const wm_gpu_code &code, uint32_t number, double *frame, size_t stride,
                                             Routines routines)
{
    const auto read = [&](uint32_t place) {
        return place & WM_POOLED ? code.pool[place - WM_POOLED] : frame[place * stride];
    };
    for (uint32_t at = code.starts[number], caller = WM_NONE; at != WM_NONE;) {
        const wm_instruction in = code.instructions[at++];
        if (in.op < WM_OP_CALL) {
            const double a = read(in.operands[0]), b = read(in.operands[1]);
            frame[in.result * stride] = wm_interpret_op(in.op, a, b, in.op == WM_OP_SELECT ? read(in.operands[2]) : 0);
        } else if (in.op == WM_OP_RETURN) {
            at = caller;
            caller = WM_NONE;
        } else if (in.result < WM_MOST_PROGRAMS) {
            caller = at;
            at = code.starts[in.result];
        } else {
            routines(in.result);
        }
    }
}
