/* Programs: straight lines of operations on a frame of numbered slots. Every back end starts from this form.
 *
 * Each lane has a frame of its own. The first slots are the caller's, and carry the inputs and results; the rest hold
 * values on their way. Numbers that all lanes share are in a pool. */
#pragma once

#include "compute/formula/dag.h"
#include "compute/formula/instruction.h"

enum { WM_MOST_PROGRAMS = 16 };

typedef struct {
    wm_buffer instructions;
    uint32_t starts[WM_MOST_PROGRAMS]; /* WM_NONE for a program that was not added */
    wm_buffer pool;                    /* of doubles, beginning with the uniforms, which whoever runs it fills in */
    wm_lookup pool_lookup;
    uint32_t uniforms;
    uint32_t named_slots; /* the caller's */
    uint32_t slots;       /* in a whole frame */
    uint32_t first_free;  /* those below may be in use while a program runs */
} wm_code;

/* The code lasts as long as the arena. */
wm_status wm_code_open(wm_code **code, uint32_t named_slots, uint32_t uniforms, wm_arena *arena, wm_error *err);

/* Makes program `number` of the graph's writes and calls. A program that others call must be added before them, with
 * `is_called` set, and may not call any itself. A call of a number from WM_MOST_PROGRAMS up is the runner's to do. */
wm_status wm_code_add(wm_code *code, int number, const wm_dag *dag, bool is_called, wm_arena *scratch, wm_error *err);

static inline const wm_instruction *wm_code_program(const wm_code *code, int number)
{
    return WM_ITEMS(const wm_instruction, code->instructions) + code->starts[number];
}

/* How many instructions it has, its RETURN included; or 0. */
uint32_t wm_code_length(const wm_code *code, int number);
