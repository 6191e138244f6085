/* The operations that every formula becomes. Each back end gives the bits that these lists define.
 *
 * NVRTC compiles this header too, so it includes nothing from the C library there. */
#pragma once

#include "compute/core/common.h"

#ifndef __CUDACC_RTC__
#include <math.h>
#include <stdbool.h>
#include <string.h>
#endif

/* X(name, operands, its value in terms of a, b and c). A truth is exactly 0 or 1; AND, OR, NOT and the condition of
 * SELECT take nothing else. The ROUGH ones cost a cycle and are right to about 6%, which is enough to choose a step.
 * A model's graph has two AT_MOSTs for an equality, so that each has one crossing. EQUAL is for code alone. */
// clang-format off
#define WM_EACH_ARITHMETIC_OP(X)                                                              \
    X(COPY, 1, a)                                                                             \
    X(NEGATE, 1, -a)                                                                          \
    X(ABS, 1, fabs(a))                                                                        \
    X(SQRT, 1, sqrt(a))                                                                       \
    X(FLOOR, 1, floor(a))                                                                     \
    X(CEIL, 1, ceil(a))                                                                       \
    X(ADD, 2, a + b)                                                                          \
    X(SUBTRACT, 2, a - b)                                                                     \
    X(MULTIPLY, 2, a * b)                                                                     \
    X(DIVIDE, 2, a / b)                                                                       \
    X(MIN, 2, a < b ? a : b)                                                                  \
    X(MAX, 2, a > b ? a : b)                                                                  \
    X(LESS, 2, a < b ? 1.0 : 0.0)                                                             \
    X(AT_MOST, 2, a <= b ? 1.0 : 0.0)                                                         \
    X(EQUAL, 2, a == b ? 1.0 : 0.0)                                                           \
    X(AND, 2, (a != 0) & (b != 0) ? 1.0 : 0.0)                                                \
    X(OR, 2, (a != 0) | (b != 0) ? 1.0 : 0.0)                                                 \
    X(NOT, 1, a != 0 ? 0.0 : 1.0)                                                             \
    X(SELECT, 3, a != 0 ? b : c)                                                              \
    X(ROUGH_INVERSE, 1, wm_real_of_bits(WM_INVERSE_BITS - wm_bits_of_real(a)))                \
    X(ROUGH_LOG2, 1, wm_real_of_bits(wm_bits_of_real(a) >> WM_LOG_SHIFT | WM_LOG_BITS))       \
    X(ROUGH_EXP2, 1, wm_real_of_bits(wm_bits_of_real(a) << WM_LOG_SHIFT))

/* X(name, operands, the C library's name, SLEEF's mark of accuracy). The CPU calls SLEEF and a GPU calls CUDA's own, so
 * the two may differ in the last bit. */
#define WM_EACH_LIBRARY_OP(X)                                                                 \
    X(EXP, 1, exp, u10)     X(LN, 1, log, u10)      X(LOG10, 1, log10, u10)                   \
    X(SIN, 1, sin, u10)     X(COS, 1, cos, u10)     X(TAN, 1, tan, u10)                       \
    X(ASIN, 1, asin, u10)   X(ACOS, 1, acos, u10)   X(ATAN, 1, atan, u10)                     \
    X(SINH, 1, sinh, u10)   X(COSH, 1, cosh, u10)   X(TANH, 1, tanh, u10)                     \
    X(ASINH, 1, asinh, u10) X(ACOSH, 1, acosh, u10) X(ATANH, 1, atanh, u10)                   \
    X(GAMMA, 1, tgamma, u10) X(POWER, 2, pow, u10)  X(REMAINDER, 2, fmod, )

#define WM_OP_NAME(name, ...) WM_OP_##name,
typedef enum {
    WM_EACH_ARITHMETIC_OP(WM_OP_NAME)
    WM_EACH_LIBRARY_OP(WM_OP_NAME)
    WM_OP_CALL,     /* runs another program, or a routine of the caller's */
    WM_OP_RETURN,   /* ends a program */

    /* Only a graph holds these. */
    WM_OP_CONSTANT,
    WM_OP_INPUT,    /* differs from lane to lane */
    WM_OP_UNIFORM,  /* is the same in every lane, and is not known until the code runs */
    WM_OP_READ,
    WM_OP_WRITE,
} wm_op;
// clang-format on

/* ROUGH_LOG2 gives WM_LOG_OF_ONE plus the logarithm, by moving the exponent's bits down into the fraction of 4096.
 * ROUGH_EXP2 takes the same form. */
#define WM_INVERSE_BITS 0x7FDE623822FC16E6ULL
#define WM_LOG_BITS 0x40B0000000000000ULL
enum { WM_LOG_SHIFT = 12, WM_LOG_OF_ONE = 4096 + 1023 };

WM_SHARED unsigned long long wm_bits_of_real(double real)
{
    unsigned long long bits = 0;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

WM_SHARED double wm_real_of_bits(unsigned long long bits)
{
    double real = 0;
    memcpy(&real, &bits, sizeof real);
    return real;
}

/* A function for each operation, such as wm_op_ADD, which ignores the operands that it does not have. */
#define WM_DEFINE_ARITHMETIC(name, operands, value)             \
    WM_SHARED double wm_op_##name(double a, double b, double c) \
    {                                                           \
        return value;                                           \
    }
#define WM_OPERANDS_1(a, b) a
#define WM_OPERANDS_2(a, b) a, b
#define WM_DEFINE_LIBRARY(name, operands, function, accuracy) \
    WM_DEFINE_ARITHMETIC(name, operands, function(WM_OPERANDS_##operands(a, b)))
WM_EACH_ARITHMETIC_OP(WM_DEFINE_ARITHMETIC)
WM_EACH_LIBRARY_OP(WM_DEFINE_LIBRARY)

WM_SHARED bool wm_op_is_library(int op)
{
    return op >= WM_OP_EXP && op <= WM_OP_REMAINDER;
}

/* How many values it takes. */
WM_SHARED int wm_op_operands(int op)
{
#define WM_OPERAND_COUNT(name, operands, ...) operands,
    static const char counts[] = {WM_EACH_ARITHMETIC_OP(WM_OPERAND_COUNT) WM_EACH_LIBRARY_OP(WM_OPERAND_COUNT)};
    return op < WM_OP_CALL ? counts[op] : op == WM_OP_WRITE;
}
