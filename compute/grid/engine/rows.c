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
    return compiles(run) ? wm_x86_trip_bytes(program) : WM_LINE_BYTES;
}

wm_slot_address wm_row_address(const wm_row_code *rows, uint32_t slot)
{
    const wm_cell_program *program = rows->program;
    const ptrdiff_t plane_bytes = (ptrdiff_t)rows->plane_bytes;
    if ((int)slot < wm_program_results(program))
        return (wm_slot_address){offsetof(wm_row_batch, results), slot * plane_bytes};
    const wm_tap tap = program->taps[(int)slot - wm_program_results(program)];
    const bool is_field = tap.source < program->fields;
    const size_t slabs = is_field ? offsetof(wm_row_batch, fields) : offsetof(wm_row_batch, held);
    return (wm_slot_address){slabs + (size_t)(program->reach[WM_Z] + tap.offset[WM_Z]) * sizeof(char *),
                             (tap.source - (is_field ? 0 : program->fields)) * plane_bytes +
                                 tap.offset[WM_Y] * (ptrdiff_t)rows->pitch_bytes +
                                 tap.offset[WM_X] * (ptrdiff_t)wm_program_cell_bytes(program)};
}

static wm_row_place decode_place(const wm_row_code *rows, uint32_t place)
{
    const uint32_t named = rows->program->code->named_slots;
    if (place & WM_POOLED)
        return (wm_row_place){WM_IN_POOL,
                              {offsetof(wm_row_batch, pool), (ptrdiff_t)(place - WM_POOLED) * WM_LINE_BYTES}};
    if (place >= named)
        return (wm_row_place){WM_IN_FRAME,
                              {offsetof(wm_row_batch, frame), (ptrdiff_t)(place - named) * WM_INTERPRETED_BYTES}};
    return (wm_row_place){WM_IN_SLAB, wm_row_address(rows, place)};
}

wm_status wm_row_code_open(wm_row_code *rows, wm_run *run, wm_error *err)
{
#ifdef __x86_64__
    if (compiles(run))
        WM_TRY(wm_x86_compile_rows(rows, run->simd, &run->arena, err));
#endif
    if (rows->run)
        return WM_OK;
    const wm_instruction *program = wm_code_program(rows->program->code, 0);
    const uint32_t length = wm_code_length(rows->program->code, 0);
    rows->run = WM_SIMD_PICK(run->simd, wm_row_levels)->interpret[rows->program->is_single];
    WM_TRY_ALLOC(&run->arena, rows->instructions, length, err);
    for (uint32_t i = 0; i < length; i++) {
        rows->instructions[i].op = program[i].op;
        for (int k = 0; k < 4; k++)
            rows->instructions[i].places[k] = decode_place(rows, k < 3 ? program[i].operands[k] : program[i].result);
    }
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
    return (size_t)(program->code->slots - program->code->named_slots + 1) * WM_INTERPRETED_BYTES +
           WM_X86_ROW_FRAME_BYTES;
}

size_t wm_row_code_bytes(const wm_cell_program *program)
{
    const size_t pools = program->fields > 0 && program->code->uniforms > 0 ? WM_DEEPEST_PASS : 1;
    return pools * wm_row_pool_bytes(program) + wm_x86_rows_bytes(program) +
           wm_code_length(program->code, 0) * sizeof(wm_row_instruction);
}
