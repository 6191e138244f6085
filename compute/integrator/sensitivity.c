#include "compute/integrator/sensitivity.h"

#include "compute/formula/derive.h"
#include "compute/formula/enclose.h"

/* The first is what a mask has bits for. The others bound the code, as operations and states times unknowns. */
enum { MOST_UNKNOWNS = 64, MOST_OPERATIONS = 150000, MOST_SENSITIVITIES = 2000 };

typedef uint64_t unknown_mask;

typedef struct {
    const wm_ode_system *plain;
    wm_ode_system *system;
    uint32_t unknowns;

    /* The roots of `starts` are each variable's. Those of `course` are the slopes, the triggers, the changes and the
     * outputs, in that order. */
    wm_subgraph starts, course;
    const uint32_t *changes, *outputs;

    unknown_mask *of_input; /* for the input of each variable: the unknowns that it depends on */
    wm_arena *arena;
} builder;

static wm_status cut_parts(builder *b, wm_error *err)
{
    const wm_ode_system *s = b->plain;
    wm_expr *roots;
    size_t count = 0;
    WM_TRY_ALLOC(b->arena, roots, s->variable_count + s->event_count + s->change_count + s->output_count, err);
    for (uint32_t i = 0; i < s->variable_count; i++)
        roots[i] = s->variables[i].start;
    WM_TRY(wm_subgraph_cut(&b->starts, s->dag, roots, s->variable_count, b->arena, err));
    for (uint32_t i = 0; i < s->states; i++)
        roots[count++] = s->variables[i].slope;
    for (uint32_t i = 0; i < s->event_count; i++)
        roots[count++] = s->triggers[i];
    for (uint32_t i = 0; i < s->change_count; i++)
        roots[count++] = s->changes[i].value;
    for (uint32_t i = 0; i < s->output_count; i++)
        roots[count++] = s->outputs[i];
    WM_TRY(wm_subgraph_cut(&b->course, s->dag, roots, count, b->arena, err));
    b->changes = b->course.roots + s->states + s->event_count;
    b->outputs = b->changes + s->change_count;
    return WM_OK;
}

/* Gives each node the union of its inputs' masks. */
static void spread(const wm_subgraph *part, const unknown_mask *of_input, unknown_mask *of_node)
{
    for (uint32_t i = 0; i < part->count; i++) {
        const wm_dag_node node = part->nodes[i];
        of_node[i] = node.op == WM_OP_INPUT ? of_input[node.operands[0]] : 0;
        for (int k = 0; k < wm_op_operands((int)node.op); k++)
            of_node[i] |= of_node[node.operands[k]];
    }
}

/* Returns whether the variable gained any. */
static bool depend(const builder *b, uint32_t variable, unknown_mask more)
{
    unknown_mask *mask = &b->of_input[b->plain->variables[variable].input];
    const bool gains = more & ~*mask;
    *mask |= more;
    return gains;
}

/* A variable depends on what its starting value, its slope and the events' assignments to it do. Every other
 * sensitivity is 0 for good, and is left out. */
static wm_status trace_dependence(builder *b, wm_poller *poller, wm_error *err)
{
    const wm_ode_system *s = b->plain;
    unknown_mask *of_column = wm_arena_zeros(b->arena, 2 * (size_t)s->input_count, sizeof *of_column, err), *of_node;
    if (!of_column)
        return WM_UNAVAILABLE;
    WM_TRY_ALLOC(b->arena, of_node, WM_MAX(b->starts.count, b->course.count), err);
    b->of_input = of_column + s->input_count;
    for (uint32_t j = 0; j < b->unknowns; j++)
        of_column[s->column_inputs[j]] = 1ULL << j;
    spread(&b->starts, of_column, of_node);
    for (uint32_t i = 0; i < s->variable_count; i++)
        depend(b, i, of_node[b->starts.roots[i]]);
    for (bool grows = true; grows;) {
        grows = false;
        spread(&b->course, b->of_input, of_node);
        for (uint32_t i = 0; i < s->states; i++)
            grows |= depend(b, i, of_node[b->course.roots[i]]);
        for (uint32_t i = 0; i < s->change_count; i++)
            grows |= depend(b, s->changes[i].variable, of_node[b->changes[i]]);
        WM_TRY(wm_poll_status(poller, b->course.count, err));
    }
    return WM_OK;
}

/* A jump in an output or in an assigned value does no harm, since nothing integrates it. */
static wm_status find_moved_jump(const builder *b, bool *is_moved, wm_error *err)
{
    enum { VARIES = 1, ON_UNKNOWNS = 2 };
    const wm_ode_system *s = b->plain;
    uint8_t *bits = wm_arena_zeros(b->arena, s->input_count, 1, err);
    wm_expr *roots;
    wm_subgraph part;
    if (!bits)
        return WM_UNAVAILABLE;
    WM_TRY_ALLOC(b->arena, roots, s->states + s->event_count, err);
    for (uint32_t i = 0; i < s->states + s->event_count; i++)
        roots[i] = b->course.origins[b->course.roots[i]];
    WM_TRY(wm_subgraph_cut(&part, s->dag, roots, s->states + s->event_count, b->arena, err));
    bits[WM_TIME_INPUT] = VARIES;
    for (uint32_t i = 0; i < s->variable_count; i++) {
        const uint32_t input = s->variables[i].input;
        bits[input] = (i < s->states ? VARIES : 0) | (b->of_input[input] ? ON_UNKNOWNS : 0);
    }
    const uint8_t *depends = wm_subgraph_dependence(&part, bits, b->arena, err);
    *is_moved = false;
    for (uint32_t i = 0; depends && i < part.count; i++)
        *is_moved |= wm_op_jumps(part.nodes[i].op) && depends[i] == (VARIES | ON_UNKNOWNS);
    return depends ? WM_OK : WM_UNAVAILABLE;
}

static bool is_diluted(const wm_ode_system *s)
{
    for (uint32_t i = 0; i < s->variable_count; i++)
        if (s->variables[i].size != WM_ONE)
            return true;
    return false;
}

/* Appends the sensitivities of the variables from `first` to `end`, one unknown's after another's. */
static void add_variables(const builder *b, uint32_t first, uint32_t end)
{
    wm_ode_system *s = b->system;
    for (uint32_t j = 0; j < b->unknowns; j++) {
        for (uint32_t i = first; i < end; i++) {
            const wm_ode_variable *parent = &b->plain->variables[i];
            if (b->of_input[parent->input] >> j & 1)
                s->variables[s->variable_count++] =
                    (wm_ode_variable){s->input_count++, WM_ZERO, WM_ZERO, WM_ONE, parent->name, i, j};
        }
    }
}

/* The model's states stay first. Then come their sensitivities, its other variables, and those variables'. */
static wm_status lay_out(const builder *b, wm_error *err)
{
    const wm_ode_system *plain = b->plain;
    wm_ode_system *s = b->system;
    const uint32_t each = 1 + b->unknowns, held = plain->variable_count - plain->states;
    s->unknowns = b->unknowns;
    s->output_count *= each;
    s->change_count *= each;
    WM_TRY_ALLOC(b->arena, s->variables, (size_t)plain->variable_count * each, err);
    WM_TRY_ALLOC(b->arena, s->outputs, s->output_count, err);
    WM_TRY_ALLOC(b->arena, s->changes, s->change_count, err);
    WM_TRY_ALLOC(b->arena, s->column_inputs, plain->column_count + b->unknowns, err);
    memcpy(s->column_inputs, plain->column_inputs, plain->column_count * sizeof *s->column_inputs);
    for (uint32_t j = 0; j < b->unknowns; j++)
        s->column_inputs[s->column_count++] = s->input_count++;

    memcpy(s->variables, plain->variables, plain->states * sizeof *s->variables);
    s->variable_count = plain->states;
    add_variables(b, 0, plain->states);
    s->states = s->variable_count;
    memcpy(s->variables + s->states, plain->variables + plain->states, held * sizeof *s->variables);
    s->variable_count += held;
    add_variables(b, plain->states, plain->variable_count);

    for (size_t i = 0; i < plain->output_count; i++)
        s->outputs[i * each] = plain->outputs[i];
    for (size_t i = 0; i < plain->change_count; i++) {
        s->changes[i * each] = plain->changes[i];
        s->changes[i * each].variable += plain->changes[i].variable < plain->states ? 0 : s->states - plain->states;
    }
    return WM_OK;
}

/* Fills in all that is differentiated by one unknown. */
static wm_status differentiate(const builder *b, uint32_t unknown, wm_error *err)
{
    const wm_ode_system *plain = b->plain;
    const wm_ode_system *s = b->system;
    const size_t each = 1 + b->unknowns;
    wm_expr *rates = wm_arena_zeros(b->arena, plain->input_count, sizeof *rates, err), *slopes;
    uint32_t *children; /* for each of the model's variables, its sensitivity or WM_NONE */
    if (!rates)
        return WM_UNAVAILABLE;
    WM_TRY_ALLOC(b->arena, slopes, WM_MAX(b->starts.count, b->course.count), err);
    WM_TRY_ALLOC(b->arena, children, plain->variable_count, err);
    memset(children, 0xFF, plain->variable_count * sizeof *children);
    for (uint32_t i = 0; i < s->variable_count; i++)
        if (s->variables[i].input >= plain->input_count && s->variables[i].unknown == unknown)
            children[s->variables[i].parent] = i;

    rates[plain->column_inputs[unknown]] = wm_lane_input(s->dag, s->column_inputs[plain->column_count + unknown]);
    wm_derive_along(&b->starts, s->dag, rates, slopes);
    for (uint32_t i = 0; i < plain->variable_count; i++) {
        if (children[i] == WM_NONE)
            continue;
        s->variables[children[i]].start = slopes[b->starts.roots[i]];
        rates[plain->variables[i].input] = wm_lane_input(s->dag, s->variables[children[i]].input);
    }

    wm_derive_along(&b->course, s->dag, rates, slopes);
    for (uint32_t i = 0; i < plain->states; i++)
        if (children[i] != WM_NONE)
            s->variables[children[i]].slope = slopes[b->course.roots[i]];
    for (size_t i = 0; i < plain->change_count; i++)
        s->changes[i * each + 1 + unknown] =
            (wm_ode_change){children[plain->changes[i].variable], slopes[b->changes[i]]};
    for (size_t i = 0; i < plain->output_count; i++)
        s->outputs[i * each + 1 + unknown] = slopes[b->outputs[i]];
    return wm_dag_check(s->dag, err);
}

wm_status wm_ode_add_sensitivities(wm_ode_system *system, uint32_t unknowns, wm_poller *poller, wm_arena *arena,
                                   wm_error *err)
{
    const wm_ode_system plain = *system;
    builder b = {&plain, system, unknowns, .arena = arena};
    bool is_moved = false;
    if (unknowns > MOST_UNKNOWNS || plain.states * unknowns > MOST_SENSITIVITIES || is_diluted(&plain))
        return WM_OK;
    WM_TRY(cut_parts(&b, err));
    if (((size_t)b.starts.count + b.course.count + b.course.root_count) * unknowns > MOST_OPERATIONS)
        return WM_OK;
    WM_TRY(trace_dependence(&b, poller, err));
    WM_TRY(find_moved_jump(&b, &is_moved, err));
    if (is_moved)
        return WM_OK;
    WM_TRY(lay_out(&b, err));
    for (uint32_t unknown = 0; unknown < unknowns; unknown++)
        WM_TRY(differentiate(&b, unknown, err));
    return WM_OK;
}
