/* The back end that writes machine code for AVX2 and AVX-512. */
#pragma once

#include "compute/core/memory.h"
#include "compute/formula/interpreter.h"

struct wm_cpu_code;

/* Upper bounds on what it takes: machine code and its own notes for each instruction, and room for each number. Over a
 * program, an instruction has at most one spill, two loads and two operations, each of up to 11 bytes. */
enum { WM_X86_INSTRUCTION_BYTES = 56, WM_X86_SCRATCH_BYTES = 16, WM_X86_NUMBER_BYTES = 32 };

/* The numbers that the code itself needs, which follow the pool. */
typedef enum {
    WM_X86_ONE,
    WM_X86_SIGN,
    WM_X86_ALL_BUT_SIGN,
    WM_X86_INVERSE,
    WM_X86_LOG,
    WM_X86_OWN_NUMBERS
} wm_x86_own_number;

/* The third is a NaN, whose bits are all still set when it has been rounded to float32. */
static inline void wm_x86_own_numbers(double numbers[WM_X86_OWN_NUMBERS])
{
    const double own[] = {1, -0.0, wm_real_of_bits(~0ULL >> 1), wm_real_of_bits(WM_INVERSE_BITS),
                          wm_real_of_bits(WM_LOG_BITS)};
    memcpy(numbers, own, sizeof own);
}

/* Fills in `cpu->compiled`, unless the system lets no program make memory executable. A CALL goes to `callee`, with
 * `cpu` as its context. */
wm_status wm_x86_compile(struct wm_cpu_code *cpu, unsigned programs, const wm_interpreter *level, wm_callee *callee,
                         wm_arena *arena, wm_error *err);
