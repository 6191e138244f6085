/* Code made ready to run on the CPU: as machine code at the levels that have a compiler, and else for the interpreter.
 */
#pragma once

#include "compute/formula/code/code.h"
#include "compute/formula/interpreter.h"

typedef void wm_machine_program(double *frame);

/* It must not move once it is open. Any number of threads may run it, each on frames of its own. */
typedef struct wm_cpu_code {
    const wm_code *code;
    const double *pool; /* the code's, with the uniforms filled in */
    wm_simd_level simd;
    wm_callee *routines; /* for calls that are not of a program; may be NULL */
    const void *context;

    wm_machine_program *compiled[WM_MOST_PROGRAMS]; /* each for one vector of lanes; NULL if it is interpreted */
} wm_cpu_code;

/* Compiles the programs that have their bits in `programs`, where that is possible. The caller has filled in the
 * members down to `context`, and no thread is running any. The machine code lasts as long as the arena. */
wm_status wm_cpu_code_compile(wm_cpu_code *cpu, unsigned programs, wm_arena *arena, wm_error *err);

/* Runs a program in the first `lanes` lanes of a frame that is aligned to 64 bytes. The others are of no meaning. */
void wm_cpu_code_run(const wm_cpu_code *cpu, uint32_t number, double *frame, int lanes);

/* The most memory that compiling takes, in so many calls. */
size_t wm_cpu_code_bytes(const wm_code *code, size_t calls);
