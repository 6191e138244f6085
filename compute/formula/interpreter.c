#include "compute/formula/interpreter.h"

#include <stddef.h>

double wm_op_value(wm_op op, double a, double b, double c)
{
    const wm_instruction program[] = {{op, 0, {WM_POOLED, WM_POOLED + 1, WM_POOLED + 2}}, {WM_OP_RETURN}};
    const double pool[] = {a, b, c};
    _Alignas(64) double frame[WM_FRAME_LANES];
    WM_SIMD_BASE(wm_interpreter_ops).interpret(program, pool, frame, 1, NULL, NULL);
    return frame[0];
}
