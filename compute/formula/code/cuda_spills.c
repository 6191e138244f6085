/* Belady's rule: when the registers are full, the value that is needed furthest ahead makes way. Each slot is a
 * variable in the source, and one that is not "held" is dead there until it is loaded again. */
#include "compute/formula/code/cuda_spills.h"

/* A thread has 255 registers, and a double takes two. The rest are for addresses, and for the compiler to reorder in.
 */
enum { MOST_HELD = 100 };

/* The caller's slots are in global memory, so they are loaded this many instructions early. */
enum { LOOKAHEAD = 150 };

typedef struct {
    uint32_t next_read; /* of its present value, or WM_NONE */
    uint32_t place;     /* where that value has been spilled, or WM_NONE */
    bool is_held;
} slot_state;

/* The next instruction after this one to read each of its operands, and its result. */
typedef struct {
    uint32_t operands[3], result;
} later_reads;

typedef struct {
    wm_buffer *text;
    const wm_code *code;
    slot_state *slots;
    bool *is_taken; /* for each place */
    uint32_t held[MOST_HELD], held_count, places;
} allocator;

static bool is_slot(const wm_instruction *instruction, int operand)
{
    return operand < wm_op_operands((int)instruction->op) && !(instruction->operands[operand] & WM_POOLED);
}

static void find_reads(allocator *a, const wm_instruction *program, uint32_t length, later_reads *later)
{
    for (uint32_t slot = 0; slot < a->code->slots; slot++)
        a->slots[slot] = (slot_state){WM_NONE, WM_NONE};
    for (uint32_t at = length; at-- > 0;) {
        later[at].result = a->slots[program[at].result].next_read;
        a->slots[program[at].result].next_read = WM_NONE;
        for (int i = 0; i < 3; i++)
            later[at].operands[i] = is_slot(program + at, i) ? a->slots[program[at].operands[i]].next_read : WM_NONE;
        for (int i = 0; i < 3; i++)
            if (is_slot(program + at, i))
                a->slots[program[at].operands[i]].next_read = at;
    }
}

static void let_go(allocator *a, uint32_t slot)
{
    for (uint32_t i = 0; i < a->held_count; i++)
        if (a->held[i] == slot)
            a->held[i] = a->held[--a->held_count];
    a->slots[slot].is_held = false;
}

/* One of the caller's slots, or a value that was spilled before, still has its copy in memory. */
static void spill_furthest(allocator *a)
{
    uint32_t slot = a->held[0];
    for (uint32_t i = 1; i < a->held_count; i++)
        slot = a->slots[a->held[i]].next_read > a->slots[slot].next_read ? a->held[i] : slot;
    let_go(a, slot);
    if (slot < a->code->named_slots || a->slots[slot].place != WM_NONE)
        return;
    uint32_t place = 0;
    while (a->is_taken[place])
        place++;
    a->is_taken[place] = true;
    a->slots[slot].place = place;
    a->places = WM_MAX(a->places, place + 1);
    wm_buffer_format(a->text, "    frame.spill(%u) = t%u;\n", place, slot);
}

static void hold(allocator *a, uint32_t slot)
{
    if (a->held_count == MOST_HELD)
        spill_furthest(a);
    a->held[a->held_count++] = slot;
    a->slots[slot].is_held = true;
}

static void load(allocator *a, uint32_t slot)
{
    if (a->slots[slot].is_held)
        return;
    hold(a, slot);
    if (slot < a->code->named_slots)
        wm_buffer_format(a->text, "    t%u = frame.load(%u);\n", slot, slot);
    else
        wm_buffer_format(a->text, "    t%u = frame.spill(%u);\n", slot, a->slots[slot].place);
}

static void note_next_read(allocator *a, uint32_t slot, uint32_t next_read)
{
    slot_state *state = &a->slots[slot];
    state->next_read = next_read;
    if (next_read != WM_NONE)
        return;
    let_go(a, slot);
    if (state->place != WM_NONE)
        a->is_taken[state->place] = false;
    state->place = WM_NONE;
}

/* A slot that is written before instruction `at` reads it has no next read, or an earlier one. */
static void load_early(allocator *a, const wm_instruction *instruction, uint32_t at)
{
    for (int i = 0; i < 3; i++) {
        const uint32_t slot = instruction->operands[i];
        if (is_slot(instruction, i) && slot < a->code->named_slots && a->slots[slot].next_read <= at)
            load(a, slot);
    }
}

static void write_instruction(allocator *a, const wm_instruction *instruction, later_reads later, wm_cuda_form form)
{
    for (int i = 0; i < 3; i++)
        if (is_slot(instruction, i))
            load(a, instruction->operands[i]);
    for (int i = 0; i < 3; i++)
        if (is_slot(instruction, i))
            note_next_read(a, instruction->operands[i], later.operands[i]);
    const uint32_t result = instruction->result;
    hold(a, result);
    wm_write_cuda_instruction(a->text, a->code, instruction, 0, form);
    if (result < a->code->named_slots)
        wm_buffer_format(a->text, "    frame.store(%u, t%u);\n", result, result);
    note_next_read(a, result, later.result);
}

uint32_t wm_write_spilling_program(wm_buffer *text, const wm_code *code, int number, wm_cuda_form form)
{
    if (!wm_begin_cuda_program(text, code, number, 0, form))
        return 0;
    const wm_instruction *program = wm_code_program(code, number);
    const uint32_t length = wm_code_length(code, number) - 1;
    wm_arena scratch = {0};
    wm_error err;
    later_reads *later = wm_arena_alloc(&scratch, length, sizeof *later, &err);
    allocator a = {text, code, wm_arena_alloc(&scratch, code->slots, sizeof *a.slots, &err),
                   wm_arena_zeros(&scratch, code->slots, sizeof *a.is_taken, &err)};
    text->failed |= !later || !a.slots || !a.is_taken;
    if (!text->failed)
        find_reads(&a, program, length, later);
    for (uint32_t at = 0; at < length && !text->failed; at++) {
        if (at + LOOKAHEAD < length)
            load_early(&a, program + at + LOOKAHEAD, at + LOOKAHEAD);
        write_instruction(&a, program + at, later[at], form);
    }
    wm_buffer_text(text, "}\n");
    wm_arena_free(&scratch);
    return a.places;
}
