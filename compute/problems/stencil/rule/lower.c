/* From expressions in the rule's graph to a program for the engine. Whatever is the same in every cell, such as
 * sin(time), becomes a uniform that the host computes. */
#include "compute/formula/interpreter.h"
#include "compute/problems/stencil/rule/compiler.h"

#include <stdlib.h>

enum { MOST_DRAWN_SOURCES = 64, MOST_SOURCES = WM_MOST_GRIDS + WM_AXES + MOST_DRAWN_SOURCES + 1 };

/* Each program has its own copy of the formulas that it shares with others. */
enum { MOST_NODES_LOWERED = 3 * WM_MOST_OPERATIONS };

void wm_scalar_formulas_run(const wm_scalar_formulas *formulas, const double *scalars, double *room, double *values)
{
    const wm_subgraph *graph = &formulas->graph;
    for (uint32_t i = 0; i < graph->count; i++) {
        const wm_dag_node node = graph->nodes[i];
        const uint32_t *of = node.operands;
        const double value = node.op == WM_OP_CONSTANT  ? wm_dag_number(node)
                             : node.op == WM_OP_UNIFORM ? scalars[of[0]]
                             : node.op == WM_OP_INPUT   ? scalars[WM_SCALAR_TIME]
                                                        : wm_op_value(node.op, room[of[0]], room[of[1]], room[of[2]]);
        room[i] = formulas->is_single ? (float)value : value;
    }
    for (uint32_t i = 0; i < graph->root_count; i++)
        values[i] = room[graph->roots[i]];
}

wm_status wm_rule_lower_scalars(wm_rule_compiler *c, const wm_expr *values, size_t count, wm_scalar_formulas *formulas,
                                wm_error *err)
{
    WM_TRY(wm_subgraph_cut(&formulas->graph, c->dag, values, count, c->arena, err));
    c->rule->most_scalar_nodes = WM_MAX(c->rule->most_scalar_nodes, formulas->graph.count);
    return WM_OK;
}

static bool varies(wm_rule_compiler *c, const wm_subgraph *part, uint32_t node)
{
    return wm_rule_dependence(c, part->origins[node]).on & WM_ON_CELL;
}

wm_status wm_rule_find_uniforms(wm_rule_compiler *c, const wm_subgraph *part, wm_expr **uniforms, size_t *count,
                                wm_error *err)
{
    bool *is_used = wm_subgraph_mark_roots(part, c->scratch, err);
    if (!is_used)
        return WM_UNAVAILABLE;
    for (uint32_t i = 0; i < part->count; i++)
        for (int k = 0; varies(c, part, i) && k < wm_op_operands((int)part->nodes[i].op); k++)
            is_used[part->nodes[i].operands[k]] = true;
    WM_TRY_ALLOC(c->scratch, *uniforms, part->count, err);
    *count = 0;
    for (uint32_t i = 0; i < part->count; i++)
        if (is_used[i] && !varies(c, part, i) && part->nodes[i].op != WM_OP_CONSTANT)
            (*uniforms)[(*count)++] = part->origins[i];
    return wm_rule_check_memory(c, err);
}

typedef struct {
    wm_rule_compiler *c;
    wm_cell_program *program;
    wm_cell_source sources[MOST_SOURCES];
    int drawn;
    wm_tap *taps;
} lowering;

static wm_status source_ahead(wm_rule *rule, int field, wm_cell_source *source, wm_error *err)
{
    int index = 0;
    while (index < rule->ahead_count && rule->ahead_fields[index] != field)
        index++;
    if (rule->first_ahead_grid + index == WM_MOST_GRIDS)
        return wm_fail(err, WM_EXCEEDS_LIMIT, "rule",
                       "needs more than %d grids for its steps to be chosen, with a second one for each field whose "
                       "neighbours may switch a term on or off; give dt",
                       WM_MOST_GRIDS);
    rule->ahead_fields[index] = field;
    rule->ahead_count += index == rule->ahead_count;
    *source = (wm_cell_source){WM_STORED, rule->first_ahead_grid + index};
    return WM_OK;
}

static wm_status source_of(lowering *l, uint32_t input, wm_cell_source *source, wm_error *err)
{
    wm_rule_compiler *c = l->c;
    const uint32_t symbol = input - WM_FIRST_SYMBOL_INPUT, random = input - wm_first_random_input(c->model);
    if (input >= WM_FIRST_AHEAD_INPUT)
        return source_ahead(c->rule, (int)(input - WM_FIRST_AHEAD_INPUT), source, err);
    if (input >= wm_first_random_input(c->model)) {
        const wm_draw draw = WM_ITEMS(wm_draw, c->resolver.draws)[random / 2];
        *source = (wm_cell_source){WM_DRAWN, (int)random % 2, draw.key};
        return ++l->drawn <= MOST_DRAWN_SOURCES
                   ? WM_OK
                   : wm_model_refuse(c->model, WM_RULE_SYMBOL(c, draw.symbol)->place, err,
                                     "a value at the start may have at most %d draws", MOST_DRAWN_SOURCES / 2);
    }
    for (int axis = 0; axis < WM_AXES; axis++) {
        *source = (wm_cell_source){WM_INDEX, axis};
        if (c->coordinates[axis] == symbol)
            return WM_OK;
    }
    WM_TRY(wm_rule_add_grid(c, symbol, false, err));
    *source = (wm_cell_source){WM_STORED, c->grid_of[symbol]};
    return WM_OK;
}

static wm_status add_tap(lowering *l, wm_dag_node input, wm_error *err)
{
    wm_cell_program *program = l->program;
    wm_tap *tap = &l->taps[program->tap_count++];
    wm_cell_source source;
    WM_TRY(source_of(l, input.operands[0], &source, err));
    l->sources[program->source_count] = source;
    for (tap->source = 0; memcmp(&l->sources[tap->source], &source, sizeof source) != 0;)
        tap->source++;
    program->source_count += tap->source == program->source_count;
    for (int axis = 0; axis < WM_AXES; axis++) {
        tap->offset[axis] = (int)wm_dag_offset(input).along[axis];
        program->reach[axis] = WM_MAX(program->reach[axis], abs(tap->offset[axis]));
    }
    return WM_OK;
}

/* Masks and automata are mostly equalities and their opposites, which the rule's graph spells out at length. */
static wm_expr apply_shortened(wm_dag *to, wm_op op, wm_expr a, wm_expr b, wm_expr c)
{
    const wm_dag_node first = wm_dag_at(to, a), second = wm_dag_at(to, b);
    if (op == WM_OP_SELECT && first.op == WM_OP_NOT)
        return wm_select(to, first.operands[0], c, b);
    if (op == WM_OP_AND && first.op == WM_OP_AT_MOST && second.op == WM_OP_AT_MOST &&
        first.operands[0] == second.operands[1] && first.operands[1] == second.operands[0])
        return wm_binary(to, EQUAL, first.operands[0], first.operands[1]);
    return wm_apply(to, op, a, b, c);
}

/* Copies the part to a graph whose inputs are the program's slots, and ends that with a write of each result. */
static wm_status copy_graph(lowering *l, const wm_subgraph *part, const wm_expr *uniforms, size_t uniform_count,
                            wm_dag *to, wm_error *err)
{
    wm_expr *images = part->images;
    for (uint32_t i = 0, uniform = 0; i < part->count; i++) {
        const wm_dag_node node = part->nodes[i];
        const uint32_t *of = node.operands;
        images[i] = WM_ZERO;
        if (uniform < uniform_count && uniforms[uniform] == part->origins[i]) {
            images[i] = wm_uniform(to, uniform++);
        } else if (node.op == WM_OP_CONSTANT) {
            images[i] = wm_constant(to, wm_dag_number(node));
        } else if (varies(l->c, part, i) && node.op == WM_OP_INPUT) {
            images[i] = wm_lane_input(to, part->root_count + (uint32_t)l->program->tap_count);
            WM_TRY(add_tap(l, node, err));
        } else if (varies(l->c, part, i)) {
            images[i] = apply_shortened(to, node.op, images[of[0]], images[of[1]], images[of[2]]);
        }
    }
    for (uint32_t i = 0; i < part->root_count; i++)
        wm_write_slot(to, i, images[part->roots[i]]);
    return wm_poll_status(l->c->poller, part->count, err);
}

static const void *keep(wm_arena *arena, const void *items, size_t count, size_t size, wm_error *err)
{
    void *copy = wm_arena_alloc(arena, count, size, err);
    return copy ? memcpy(copy, items, count * size) : NULL;
}

static wm_status keep_tables(const lowering *l, const wm_rule_results *results, wm_rule_program *program, wm_error *err)
{
    wm_arena *arena = l->c->arena;
    wm_cell_program *cells = &program->cells;
    const size_t count = (size_t)wm_program_results(cells);
    const char **names;
    WM_TRY_ALLOC(arena, names, count, err);
    for (size_t i = 0; i < count; i++)
        if (!(names[i] = wm_arena_text(arena, wm_span_of(wm_symbol_name(l->c->model, results->symbols[i])), err)))
            return WM_UNAVAILABLE;
    program->names = names;
    program->targets = keep(arena, results->targets, count, sizeof(int), err);
    cells->taps = keep(arena, l->taps, (size_t)cells->tap_count, sizeof(wm_tap), err);
    cells->sources = keep(arena, l->sources, (size_t)cells->source_count, sizeof(wm_cell_source), err);
    return program->targets && cells->taps && cells->sources ? WM_OK : WM_UNAVAILABLE;
}

static wm_status lower(wm_rule_compiler *c, const wm_rule_results *results, wm_rule_program *program, wm_error *err)
{
    wm_cell_program *cells = &program->cells;
    const int fields = results->steps ? c->rule->field_count : 0;
    *program = (wm_rule_program){{.stored = results->stored,
                                  .totals = results->totals,
                                  .are_greatest = results->are_greatest,
                                  .source_count = fields,
                                  .fields = fields,
                                  .is_single = c->rule->is_single},
                                 {.is_single = c->rule->is_single}};
    lowering l = {c, cells};
    for (int i = 0; i < fields; i++)
        l.sources[i] = (wm_cell_source){WM_STORED, i};

    wm_subgraph part;
    wm_expr *uniforms = NULL;
    size_t uniform_count = 0;
    wm_dag *graph = NULL;
    wm_code *code = NULL;
    WM_TRY(wm_subgraph_cut(&part, c->dag, results->values, (size_t)wm_program_results(cells), c->scratch, err));
    if ((c->nodes_lowered += part.count) > MOST_NODES_LOWERED)
        return wm_model_refuse(
            c->model, WM_RULE_SYMBOL(c, results->symbols[0])->place, err,
            "the rule is too long once its formulas are written out for each start and total that uses them");
    WM_TRY(wm_rule_find_uniforms(c, &part, &uniforms, &uniform_count, err));
    WM_TRY(wm_rule_lower_scalars(c, uniforms, uniform_count, &program->uniforms, err));
    WM_TRY_ALLOC(c->scratch, l.taps, part.count, err);
    WM_TRY(wm_dag_open(&graph, c->scratch, err));
    graph->is_single = cells->is_single;
    WM_TRY(copy_graph(&l, &part, uniforms, uniform_count, graph, err));
    WM_TRY(wm_code_open(&code, part.root_count + (uint32_t)cells->tap_count, (uint32_t)uniform_count, c->arena, err));
    WM_TRY(wm_code_add(code, 0, graph, false, c->scratch, err));
    cells->code = code;
    return keep_tables(&l, results, program, err);
}

/* A rule may have many programs, so each frees its own scratch memory. */
wm_status wm_rule_lower(wm_rule_compiler *c, const wm_rule_results *results, wm_rule_program *program, wm_error *err)
{
    const wm_arena before = *c->scratch;
    const wm_status status = lower(c, results, program, err);
    wm_arena_free_since(c->scratch, &before);
    return status;
}
