/* What a rule's formulas have that other models' lack: neighbours, differences, totals, and starts that differ from
 * cell to cell.
 *
 * The neighbour of a formula is that formula in the neighbouring cell. So laplacian(u^3 - laplacian(u)) becomes one
 * wider stencil on u, and only grids are ever read beyond an edge. */
#include "compute/problems/stencil/rule/compiler.h"

#include <stdlib.h>

/* Each move of a formula looks through the graph, and this bounds the time that they take together. */
enum { MOST_NODES_VISITED = 40 * 1000 * 1000 };

static wm_dependence leaf_dependence(wm_rule_compiler *c, wm_dag_node node)
{
    const uint32_t index = node.operands[0];
    if (node.op == WM_OP_UNIFORM && index >= WM_FIRST_TOTAL_SCALAR) {
        const wm_expr term = c->totals[index - WM_FIRST_TOTAL_SCALAR].term;
        return (wm_dependence){WM_ON_TOTAL, WM_ITEMS(wm_dependence, c->dependences)[term].round + 1};
    }
    if (node.op != WM_OP_INPUT)
        return (wm_dependence){node.op == WM_OP_UNIFORM ? WM_ON_STEP : 0};
    if (index == WM_TIME_INPUT)
        return (wm_dependence){WM_ON_TIME};
    if (index >= WM_FIRST_AHEAD_INPUT)
        return (wm_dependence){WM_ON_CELL | WM_ON_FIELD | WM_ON_AHEAD};
    const bool is_field =
        index < wm_first_random_input(c->model) && WM_RULE_SYMBOL(c, index - WM_FIRST_SYMBOL_INPUT)->slope.count;
    return (wm_dependence){WM_ON_CELL | (is_field ? WM_ON_FIELD : 0)};
}

wm_dependence wm_rule_dependence(wm_rule_compiler *c, wm_expr expr)
{
    for (wm_expr next = WM_ITEM_COUNT(wm_dependence, c->dependences); next <= expr && !c->dependences.failed; next++) {
        const wm_dag_node node = wm_dag_at(c->dag, next);
        wm_dependence own = leaf_dependence(c, node);
        for (int k = 0; k < wm_op_operands((int)node.op); k++) {
            const wm_dependence of = WM_ITEMS(wm_dependence, c->dependences)[node.operands[k]];
            own = (wm_dependence){own.on | of.on, WM_MAX(own.round, of.round)};
        }
        wm_buffer_append(&c->dependences, &own, sizeof own);
    }
    return c->dependences.failed ? (wm_dependence){0} : WM_ITEMS(wm_dependence, c->dependences)[expr];
}

wm_status wm_rule_check_memory(const wm_rule_compiler *c, wm_error *err)
{
    return c->dependences.failed || c->starts.failed ? wm_fail_memory(err) : wm_dag_check(c->dag, err);
}

static wm_status move_input(wm_rule_compiler *c, wm_dag_node input, wm_offset by, wm_source_place place, wm_expr *moved,
                            wm_error *err)
{
    wm_offset offset = wm_dag_offset(input);
    for (int axis = 0; input.operands[0] != WM_TIME_INPUT && axis < WM_AXES; axis++) {
        offset.along[axis] = (int8_t)(offset.along[axis] + by.along[axis]);
        if (abs(offset.along[axis]) > WM_FARTHEST_NEIGHBOUR)
            return wm_model_refuse(c->model, place, err,
                                   "with the neighbours in its own formula this reaches %d cells, and the most is %d",
                                   abs(offset.along[axis]), WM_FARTHEST_NEIGHBOUR);
    }
    *moved = wm_neighbour_input(c->dag, input.operands[0], offset);
    return WM_OK;
}

static wm_status move_formula(wm_rule_compiler *c, wm_offset by, wm_source_place place, wm_expr *value,
                              wm_arena *scratch, wm_error *err)
{
    wm_subgraph part;
    WM_TRY(wm_subgraph_cut(&part, c->dag, value, 1, scratch, err));
    wm_expr *images = part.images;
    for (uint32_t i = 0; i < part.count; i++) {
        const wm_dag_node node = part.nodes[i];
        const uint32_t *of = node.operands;
        images[i] = wm_op_operands((int)node.op) > 0
                        ? wm_apply(c->dag, node.op, images[of[0]], images[of[1]], images[of[2]])
                        : part.origins[i];
        if (node.op == WM_OP_INPUT)
            WM_TRY(move_input(c, node, by, place, &images[i], err));
    }
    *value = images[part.roots[0]];
    return WM_OK;
}

static wm_status move(wm_rule_compiler *c, wm_offset by, wm_source_place place, wm_expr *value, wm_error *err)
{
    const wm_dag_node node = wm_dag_at(c->dag, *value);
    if (node.op == WM_OP_INPUT)
        return move_input(c, node, by, place, value, err);
    c->nodes_visited += *value;
    if (c->nodes_visited > MOST_NODES_VISITED || wm_dag_count(c->dag) > 2 * WM_MOST_OPERATIONS)
        return wm_model_refuse(c->model, place, err,
                               "the rule is too long once its formulas are written out for each "
                               "neighbour that uses them");
    WM_TRY(wm_poll_status(c->poller, *value / 8, err));
    wm_arena scratch = {.meter = c->scratch->meter};
    const wm_status status = move_formula(c, by, place, value, &scratch, err);
    wm_arena_free(&scratch);
    return status;
}

/* The value in the cells before and after along an axis of the array. */
static wm_status move_both_ways(wm_rule_compiler *c, int array_axis, wm_source_place place, wm_expr value,
                                wm_expr sides[2], wm_error *err)
{
    for (int side = 0; side < 2; side++) {
        wm_offset by = {0};
        by.along[wm_axis_for(c->request->rank, array_axis)] = (int8_t)(2 * side - 1);
        sides[side] = value;
        WM_TRY(move(c, by, place, &sides[side], err));
    }
    return WM_OK;
}

static wm_status take_laplacian(wm_rule_compiler *c, wm_source_place place, wm_expr *value, wm_error *err)
{
    const int rank = c->request->rank;
    wm_expr sum = WM_ZERO, sides[2];
    for (int axis = 0; axis < rank; axis++) {
        WM_TRY(move_both_ways(c, axis, place, *value, sides, err));
        sum = wm_add(c->dag, sum, wm_add(c->dag, sides[0], sides[1]));
    }
    const double spacing = c->request->spacing;
    *value = wm_scaled(c->dag, 1 / (spacing * spacing), wm_sub(c->dag, sum, wm_scaled(c->dag, 2 * rank, *value)));
    return WM_OK;
}

static wm_status take_difference(wm_rule_compiler *c, const wm_term *term, wm_expr *value, wm_error *err)
{
    const int from_last = (int)term->index - WM_GRID_DDX, rank = c->request->rank;
    wm_expr sides[2];
    if (from_last >= rank)
        return wm_model_refuse(c->model, term->place, err, "dd%c needs a grid of %d axes, and this one has %d",
                               'x' + from_last, from_last + 1, rank);
    WM_TRY(move_both_ways(c, rank - 1 - from_last, term->place, *value, sides, err));
    *value = wm_div(c->dag, wm_sub(c->dag, sides[1], sides[0]), wm_constant(c->dag, 2 * c->request->spacing));
    return WM_OK;
}

static wm_status take_total(wm_rule_compiler *c, const wm_term *term, uint32_t symbol, wm_expr *value, wm_error *err)
{
    const wm_rule_total total = {term->index == WM_GRID_MEAN, term->index == WM_GRID_MIN};
    const wm_total_source source = {total.is_negated ? wm_negate(c->dag, *value) : *value, term->index >= WM_GRID_MIN,
                                    symbol};
    int index = 0;
    while (index < c->total_count &&
           !(c->totals[index].term == source.term && c->totals[index].is_greatest == source.is_greatest &&
             memcmp(&c->rule->totals[index], &total, sizeof total) == 0))
        index++;
    if (index == WM_MOST_GRIDS)
        return wm_model_refuse(c->model, term->place, err, "a rule may have at most %d totals", WM_MOST_GRIDS);
    if (index == c->total_count) {
        c->totals[c->total_count] = source;
        c->rule->totals[c->total_count++] = total;
    }
    *value = wm_uniform(c->dag, WM_FIRST_TOTAL_SCALAR + (uint32_t)index);
    return WM_OK;
}

static wm_status apply(void *context, const wm_term *term, uint32_t symbol, wm_moment moment, wm_expr *value,
                       wm_error *err)
{
    wm_rule_compiler *c = context;
    WM_TRY(wm_rule_check_memory(c, err));
    if (term->index == WM_GRID_LAPLACIAN)
        return take_laplacian(c, term->place, value, err);
    if (term->index == WM_GRID_NEIGHBOUR) {
        wm_offset by = {0};
        for (int axis = 0; axis < c->request->rank; axis++)
            by.along[wm_axis_for(c->request->rank, axis)] = term->offsets[axis];
        return move(c, by, term->place, value, err);
    }
    if (term->index >= WM_GRID_DDX)
        return take_difference(c, term, value, err);
    if (moment == WM_AT_START || symbol == WM_NONE)
        return wm_model_refuse(
            c->model, term->place, err,
            "a total over the grid is only reported, as in m := sum(u), and cannot feed a field or a "
            "value at the start");
    return take_total(c, term, symbol, value, err);
}

/* A start that is not one number becomes a grid, so it is computed once, and has the mode beyond its edges. */
static wm_status keep_start(void *context, uint32_t symbol, wm_expr *value, wm_error *err)
{
    wm_rule_compiler *c = context;
    if (WM_RULE_SYMBOL(c, symbol)->slope.count || !wm_is_constant(c->dag, *value, NULL)) {
        wm_buffer_append(&c->starts, &(wm_start_source){symbol, *value}, sizeof(wm_start_source));
        *value = wm_lane_input(c->dag, WM_FIRST_SYMBOL_INPUT + symbol);
    }
    return wm_rule_check_memory(c, err);
}

static void free_buffers(void *context)
{
    wm_rule_compiler *c = context;
    wm_buffer_free(&c->dependences);
    wm_buffer_free(&c->starts);
}

static void give_value(wm_rule_compiler *c, uint32_t symbol, wm_expr value)
{
    if (symbol != WM_NONE)
        c->resolver.values[WM_AT_START][symbol] = c->resolver.values[WM_AT_ANY_TIME][symbol] = value;
}

wm_status wm_rule_open_resolver(wm_rule_compiler *c, wm_error *err)
{
    c->dependences.meter = c->starts.meter = c->scratch->meter;
    WM_TRY(wm_arena_defer(c->scratch, free_buffers, c, err));
    WM_TRY(wm_dag_open(&c->dag, c->scratch, err));
    c->dag->is_single = c->rule->is_single;
    c->resolver = (wm_resolver){c->model, c->dag, c->is_given, c->poller, {apply, keep_start, c}};
    WM_TRY(wm_resolver_open(&c->resolver, c->scratch, err));
    give_value(c, c->step_symbol, wm_uniform(c->dag, WM_SCALAR_STEP));
    for (int axis = 0; axis < WM_AXES; axis++) {
        const wm_expr index = wm_lane_input(c->dag, WM_FIRST_SYMBOL_INPUT + c->coordinates[axis]);
        give_value(c, c->coordinates[axis], wm_scaled(c->dag, c->request->spacing, index));
    }
    return wm_rule_check_memory(c, err);
}
