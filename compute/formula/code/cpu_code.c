#include "compute/formula/code/cpu_code.h"

#include "compute/formula/code/x86.h"

#include <assert.h>

static void call(const void *context, uint32_t number, double *frame, int lanes)
{
    const wm_cpu_code *cpu = context;
    if (number < WM_MOST_PROGRAMS)
        wm_cpu_code_run(cpu, number, frame, lanes);
    else
        cpu->routines(cpu->context, number, frame, lanes);
}

void wm_cpu_code_run(const wm_cpu_code *cpu, uint32_t number, double *frame, int lanes)
{
    const wm_interpreter *level = WM_SIMD_PICK(cpu->simd, wm_interpreter_ops);
    if (!cpu->compiled[number]) {
        assert(cpu->code->starts[number] != WM_NONE);
        level->interpret(wm_code_program(cpu->code, (int)number), cpu->pool, frame, lanes, call, cpu);
        return;
    }
    for (int lane = 0; lane < lanes; lane += level->lanes)
        cpu->compiled[number](frame + lane);
}

size_t wm_cpu_code_bytes(const wm_code *code, size_t calls)
{
    const size_t numbers = WM_ITEM_COUNT(double, code->pool) + WM_X86_OWN_NUMBERS;
    const size_t instructions = WM_ITEM_COUNT(wm_instruction, code->instructions);
    return instructions * (WM_X86_INSTRUCTION_BYTES + WM_X86_SCRATCH_BYTES) +
           calls * (numbers * (WM_X86_NUMBER_BYTES + 5) + 5 * (size_t)code->slots + 8192);
}

wm_status wm_cpu_code_compile(wm_cpu_code *cpu, unsigned programs, wm_arena *arena, wm_error *err)
{
#ifdef __x86_64__
    const wm_interpreter *level = WM_SIMD_PICK(cpu->simd, wm_interpreter_ops);
    if (level->lanes >= 4)
        return wm_x86_compile(cpu, programs, level, call, arena, err);
#endif
    return WM_OK;
}
