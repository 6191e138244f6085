/* Each instruction is decoded once for a whole frame of lanes. SLEEF's `cinz` functions give the same bits at every
 * width, whatever is in the other lanes. */
#include "compute/formula/interpreter.h"

#include "compute/cpu/simd.h"

#include <sleef.h>

#if defined(__aarch64__)
#define SLEEF(function, accuracy) Sleef_cinz_##function##d2_##accuracy##advsimdnofma
#elif WM_LANES == 8
#define SLEEF(function, accuracy) Sleef_cinz_##function##d8_##accuracy##avx512fnofma
#elif WM_LANES == 4
#define SLEEF(function, accuracy) Sleef_cinz_##function##d4_##accuracy##avx
#else
#define SLEEF(function, accuracy) Sleef_cinz_##function##d2_##accuracy##sse2
#endif

/* A number from the pool is spread over `room`. */
WM_INLINE const double *operand(uint32_t place, const double *pool, const double *frame, double *room)
{
    if (!(place & WM_POOLED))
        return frame + (size_t)place * WM_FRAME_LANES;
    for (int lane = 0; lane < WM_FRAME_LANES; lane++)
        room[lane] = pool[place - WM_POOLED];
    return room;
}

#define ARITHMETIC_CASE(name, operands, value)                                               \
    case WM_OP_##name:                                                                       \
        _Pragma("omp simd") for (int lane = 0; lane < WM_FRAME_LANES; lane++) result[lane] = \
            wm_op_##name(a[lane], b[lane], c[lane]);                                         \
        break;

#define LIBRARY_CASE(name, operands, function, accuracy)                                                     \
    case WM_OP_##name:                                                                                       \
        for (int lane = 0; lane < lanes; lane += WM_LANES)                                                   \
            WM_VEC_AT(result + lane) =                                                                       \
                SLEEF(function, accuracy)(WM_OPERANDS_##operands(WM_VEC_AT(a + lane), WM_VEC_AT(b + lane))); \
        break;

static void interpret(const wm_instruction *program, const double *pool, double *frame, int lanes, wm_callee *callee,
                      const void *context)
{
    _Alignas(64) double rooms[3][WM_FRAME_LANES];
    for (const wm_instruction *at = program; at->op != WM_OP_RETURN; at++) {
        if (at->op == WM_OP_CALL) {
            callee(context, at->result, frame, lanes);
            continue;
        }
        const double *a = operand(at->operands[0], pool, frame, rooms[0]);
        const double *b = operand(at->operands[1], pool, frame, rooms[1]);
        const double *c = operand(at->operands[2], pool, frame, rooms[2]);
        double *result = frame + (size_t)at->result * WM_FRAME_LANES;
        switch (at->op) {
            // NOLINTNEXTLINE(bugprone-branch-clone): it cannot see into a loop that has a pragma
            WM_EACH_ARITHMETIC_OP(ARITHMETIC_CASE)
            WM_EACH_LIBRARY_OP(LIBRARY_CASE)
        default:
            break;
        }
    }
}

#define LIBRARY_ENTRY(name, operands, function, accuracy) [WM_OP_##name] = (void (*)(void))SLEEF(function, accuracy),

const wm_interpreter WM_SIMD_NAME(wm_interpreter_ops) = {interpret, WM_LANES, {WM_EACH_LIBRARY_OP(LIBRARY_ENTRY)}};
