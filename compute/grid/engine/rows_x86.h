/* Rows as machine code, for AVX2 and AVX-512. */
#pragma once

#include "compute/cpu/level.h"
#include "compute/grid/engine/cell_program.h"
#include "compute/grid/engine/row_batch.h"

struct wm_row_code;

/* A short program is written several times over in each trip, and these vectors share their loads. */
enum { WM_X86_SHORT_PROGRAM = 20, WM_X86_UNROLLED_PROGRAM = 64 };

/* What the code keeps in a frame, beyond the program's own slots: a vector for each tap of an unrolled program. */
enum { WM_X86_ROW_FRAME_BYTES = 3 * WM_X86_UNROLLED_PROGRAM * WM_LINE_BYTES };

static inline size_t wm_x86_trip_bytes(const wm_cell_program *program)
{
    const uint32_t length = wm_code_length(program->code, 0);
    return length <= WM_X86_SHORT_PROGRAM      ? WM_LONGEST_TRIP
           : length <= WM_X86_UNROLLED_PROGRAM ? 2 * WM_LINE_BYTES
                                               : WM_LINE_BYTES;
}

/* The most memory that compiling takes. An instruction may be written for each of the vectors in a trip. */
static inline size_t wm_x86_rows_bytes(const wm_cell_program *program)
{
    const wm_code *code = program->code;
    const size_t items = wm_code_length(code, 0) + code->slots + WM_ITEM_COUNT(double, code->pool);
    return items * (wm_x86_trip_bytes(program) / 32) * 160 + (32 << 10);
}

/* Sets `rows->run`, unless the system lets no program make memory executable. */
wm_status wm_x86_compile_rows(struct wm_row_code *rows, wm_simd_level simd, wm_arena *arena, wm_error *err);
