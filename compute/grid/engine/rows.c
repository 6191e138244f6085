#include "compute/grid/engine/rows.h"

#include "compute/formula/code/x86.h"
#include "compute/grid/engine/rows_x86.h"

static bool compiles(const wm_run *run)
{
#ifdef __x86_64__
    return run->compiling != WM_COMPILE_NEVER && WM_SIMD_PICK(run->simd, wm_interpreter_ops)->lanes >= 4;
#else
    return false;
#endif
}

size_t wm_row_trip_bytes(const wm_run *run, const wm_cell_program *program)
{
    return compiles(run) ? wm_x86_trip_bytes(program) : WM_LONGEST_TRIP;
}

wm_status wm_row_code_open(wm_row_code *rows, wm_run *run, wm_error *err)
{
    rows->run = WM_SIMD_PICK(run->simd, wm_row_levels)->interpret[rows->program->is_single];
#ifdef __x86_64__
    if (compiles(run))
        return wm_x86_compile_rows(rows, run->simd, &run->arena, err);
#endif
    return WM_OK;
}

static size_t pool_count(const wm_cell_program *program)
{
    return WM_ITEM_COUNT(double, program->code->pool);
}

size_t wm_row_pool_bytes(const wm_cell_program *program)
{
    return (pool_count(program) + WM_X86_OWN_NUMBERS) * WM_LINE_BYTES;
}

void wm_row_pool_set(const wm_cell_program *program, char *pool, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++, pool += WM_LINE_BYTES) {
        for (size_t lane = 0; program->is_single && lane < WM_LINE_BYTES / sizeof(float); lane++)
            ((float *)pool)[lane] = (float)numbers[i];
        for (size_t lane = 0; !program->is_single && lane < WM_LINE_BYTES / sizeof(double); lane++)
            ((double *)pool)[lane] = numbers[i];
    }
}

void wm_row_pool_fill(const wm_cell_program *program, char *pool)
{
    double own[WM_X86_OWN_NUMBERS];
    wm_x86_own_numbers(own);
    wm_row_pool_set(program, pool, WM_ITEMS(double, program->code->pool), pool_count(program));
    wm_row_pool_set(program, pool + pool_count(program) * WM_LINE_BYTES, own, WM_X86_OWN_NUMBERS);
}

size_t wm_row_frame_bytes(const wm_cell_program *program)
{
    return (size_t)(program->code->slots - program->code->named_slots + 1) * WM_LONGEST_TRIP + WM_X86_ROW_FRAME_BYTES;
}

size_t wm_row_code_bytes(const wm_cell_program *program)
{
    const size_t pools = program->fields > 0 && program->code->uniforms > 0 ? WM_DEEPEST_PASS : 1;
    return pools * wm_row_pool_bytes(program) + wm_x86_rows_bytes(program);
}
