/* The back end that writes machine code for AVX2 and AVX-512. */
#pragma once

#include "compute/core/memory.h"
#include "compute/formula/interpreter.h"

struct wm_cpu_code;

/* Upper bounds on what it takes: machine code and its own notes for each instruction, and room for each number. Over a
 * program, an instruction has at most one spill, two loads and two operations, each of up to 11 bytes. */
enum { WM_X86_INSTRUCTION_BYTES = 56, WM_X86_SCRATCH_BYTES = 16, WM_X86_NUMBER_BYTES = 32, WM_X86_OWN_NUMBERS = 5 };

/* Fills in `cpu->compiled`, unless the system lets no program make memory executable. A CALL goes to `callee`, with
 * `cpu` as its context. */
wm_status wm_x86_compile(struct wm_cpu_code *cpu, unsigned programs, const wm_interpreter *level, wm_callee *callee,
                         wm_arena *arena, wm_error *err);
