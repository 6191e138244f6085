/* From a graph to a program: drops what no write needs, and gives each value a slot for as long as it is needed. */
#include "compute/formula/code/code.h"

#include "compute/formula/lookup_enter.h"

#include <assert.h>

static void close_code(void *context)
{
    wm_code *code = context;
    wm_buffer_free(&code->instructions);
    wm_buffer_free(&code->pool);
    wm_buffer_free(&code->pool_lookup.cells);
}

wm_status wm_code_open(wm_code **code, uint32_t named_slots, uint32_t uniforms, wm_arena *arena, wm_error *err)
{
    const wm_buffer empty = {.meter = arena->meter};
    WM_TRY_ALLOC(arena, *code, 1, err);
    **code = (wm_code){empty, {0}, empty, {empty}, uniforms, named_slots, named_slots, named_slots};
    memset((*code)->starts, 0xFF, sizeof(*code)->starts);
    for (uint32_t i = 0; i < uniforms; i++)
        wm_buffer_append(&(*code)->pool, &(double){0}, sizeof(double));
    return wm_arena_defer(arena, close_code, *code, err);
}

uint32_t wm_code_length(const wm_code *code, int number)
{
    if (code->starts[number] == WM_NONE)
        return 0;
    uint32_t end = WM_ITEM_COUNT(wm_instruction, code->instructions);
    for (int other = 0; other < WM_MOST_PROGRAMS; other++)
        if (code->starts[other] > code->starts[number])
            end = WM_MIN(end, code->starts[other]);
    return end - code->starts[number];
}

static wm_span key_of(const void *pool, uint32_t item)
{
    return (wm_span){(const char *)((const double *)pool + item), sizeof(double)};
}

static uint32_t pooled(wm_code *code, double number)
{
    const uint32_t fresh = WM_ITEM_COUNT(double, code->pool);
    if (!wm_buffer_reserve(&code->pool, sizeof number))
        return WM_POOLED;
    const uint32_t place = wm_lookup_enter(&code->pool_lookup, key_of(&number, 0), fresh, key_of, code->pool.data);
    if (place == fresh)
        wm_buffer_append(&code->pool, &number, sizeof number);
    return WM_POOLED | place;
}

typedef struct {
    wm_code *code;
    const wm_dag *dag;
    uint32_t *last_use;   /* for each node, the last that needs it; 0 if none does */
    uint32_t *places;     /* for each node, its value as an operand */
    wm_expr *inputs;      /* for each named slot, the input that is still read from it, or 0 */
    uint32_t *free_slots; /* a stack, so that the slots in use stay few and warm */
    uint32_t free_count, next_slot;
} scheduler;

static bool is_effect(uint32_t op)
{
    return op == WM_OP_WRITE || op == WM_OP_CALL;
}

static void find_last_uses(scheduler *s)
{
    for (wm_expr expr = wm_dag_count(s->dag); expr-- > 0;) {
        const wm_dag_node node = wm_dag_at(s->dag, expr);
        if (!s->last_use[expr] && !is_effect(node.op))
            continue;
        for (int i = 0; i < wm_op_operands((int)node.op); i++)
            s->last_use[node.operands[i]] = WM_MAX(s->last_use[node.operands[i]], expr);
        if (node.op == WM_OP_INPUT) {
            assert(node.operands[0] < s->code->named_slots);
            s->inputs[node.operands[0]] = expr;
        }
        s->places[expr] = node.op == WM_OP_UNIFORM ? WM_POOLED | node.operands[0] : node.operands[0];
    }
}

static uint32_t take_slot(scheduler *s)
{
    return s->free_count > 0 ? s->free_slots[--s->free_count] : s->next_slot++;
}

static void emit(scheduler *s, wm_instruction instruction)
{
    wm_buffer_append(&s->code->instructions, &instruction, sizeof instruction);
}

/* Before a write: moves what the slot held at the start to a safe place, if that is still needed. */
static void save_input(scheduler *s, uint32_t slot, wm_expr now)
{
    const wm_expr input = s->inputs[slot];
    if (input && s->last_use[input] > now) {
        s->places[input] = take_slot(s);
        emit(s, (wm_instruction){WM_OP_COPY, s->places[input], {slot}});
    }
    s->inputs[slot] = 0;
}

static void schedule(scheduler *s, wm_expr expr, wm_dag_node node)
{
    const bool copies = node.op == WM_OP_WRITE || node.op == WM_OP_READ;
    wm_instruction instruction = {copies ? WM_OP_COPY : node.op, node.operands[0], {node.operands[0]}};
    if (node.op == WM_OP_WRITE) {
        instruction.result = node.operands[1];
        save_input(s, instruction.result, expr);
    }
    for (int i = 0; i < wm_op_operands((int)node.op); i++) {
        const wm_expr operand = node.operands[i];
        const uint32_t place = instruction.operands[i] = s->places[operand];
        if (s->last_use[operand] == expr && !(place & WM_POOLED) && place >= s->code->named_slots) {
            s->free_slots[s->free_count++] = place;
            s->last_use[operand] = 0;
        }
    }
    if (!is_effect(node.op))
        instruction.result = s->places[expr] = take_slot(s);
    emit(s, instruction);
}

static wm_status schedule_all(scheduler *s, wm_arena *scratch, wm_error *err)
{
    const uint32_t count = wm_dag_count(s->dag);
    s->last_use = wm_arena_zeros(scratch, count, sizeof *s->last_use, err);
    s->inputs = wm_arena_zeros(scratch, s->code->named_slots, sizeof *s->inputs, err);
    if (!s->last_use || !s->inputs)
        return WM_UNAVAILABLE;
    WM_TRY_ALLOC(scratch, s->places, count, err);
    WM_TRY_ALLOC(scratch, s->free_slots, count, err);
    find_last_uses(s);
    for (wm_expr expr = 0; expr < count; expr++) {
        const wm_dag_node node = wm_dag_at(s->dag, expr);
        if (!s->last_use[expr] && !is_effect(node.op))
            continue;
        if (node.op == WM_OP_CONSTANT)
            s->places[expr] = pooled(s->code, wm_dag_number(node));
        else if (node.op != WM_OP_INPUT && node.op != WM_OP_UNIFORM)
            schedule(s, expr, node);
    }
    emit(s, (wm_instruction){WM_OP_RETURN});
    const wm_code *code = s->code;
    return code->instructions.failed || code->pool.failed || code->pool_lookup.cells.failed ? wm_fail_memory(err)
                                                                                            : WM_OK;
}

wm_status wm_code_add(wm_code *code, int number, const wm_dag *dag, bool is_called, wm_arena *scratch, wm_error *err)
{
    WM_TRY(wm_dag_check(dag, err));
    code->starts[number] = WM_ITEM_COUNT(wm_instruction, code->instructions);
    scheduler s = {code, dag, .next_slot = code->first_free};
    WM_TRY(schedule_all(&s, scratch, err));
    code->slots = WM_MAX(code->slots, s.next_slot);
    code->first_free = is_called ? s.next_slot : code->first_free;
    return WM_OK;
}
