#include "compute/integrator/analysis.h"

#include "compute/formula/derive.h"
#include "compute/integrator/corners.h"

/* Beyond these the Jacobian would take too long to derive, or one factorisation too long to do. */
static const size_t MOST_DERIVING_WORK = 30000000, MOST_JACOBIAN_NODES = 1500000;
static const double MOST_UPDATES = 3e8;

/* A step of more operations than this is mostly waiting for its own instructions to be fetched. */
static const double MOST_INLINE_OPERATIONS = 40000;

enum { ON_TIME = 1, ON_STATES = 2 };

typedef struct {
    wm_ode_analysis *analysis;
    const wm_ode_system *system;
    wm_dag *dag;
    uint8_t *input_bits;
    wm_expr *roots; /* the slopes, then room for one more or for the triggers */
    wm_poller *poller;
    wm_arena *arena;
} analyser;

wm_expr wm_ode_interpolate(wm_dag *dag, const wm_ode_interpolant *curve, wm_expr theta)
{
    wm_expr bend = curve->bend[2];
    for (int i = 1; i >= 0; i--)
        bend = wm_add(dag, curve->bend[i], wm_mul(dag, theta, bend));
    const wm_expr rate = wm_add(dag, curve->change, wm_mul(dag, wm_sub(dag, WM_ONE, theta), bend));
    return wm_add(dag, curve->origin, wm_mul(dag, theta, rate));
}

void wm_ode_bind_step(const wm_ode_system *system, wm_expr *inputs, wm_expr before, wm_expr span,
                      const wm_ode_interpolant *curves)
{
    inputs[system->input_count] = before;
    inputs[system->input_count + 1] = span;
    memcpy(inputs + system->input_count + 2, curves, system->states * sizeof *curves);
}

static void take_slopes(analyser *a, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        a->roots[i] = a->system->variables[i].slope;
}

/* A corner is no jump, but a step over a short ramp would miss it just the same. This is the condition that changes
 * there. */
static wm_expr corner_of(wm_dag *g, const wm_subgraph *part, uint32_t index)
{
    const wm_dag_node node = part->nodes[index];
    if (!wm_op_has_corner(node.op))
        return WM_NONE;
    return wm_less(g, part->origins[node.operands[0]],
                   node.op == WM_OP_ABS ? WM_ZERO : part->origins[node.operands[1]]);
}

static wm_status watch_time(analyser *a, wm_error *err)
{
    const wm_ode_system *system = a->system;
    wm_subgraph part;
    wm_expr *watched;
    take_slopes(a, system->model_states);
    for (uint32_t i = 0; i < system->event_count; i++)
        a->roots[system->model_states + i] = system->triggers[i];
    WM_TRY(wm_subgraph_cut(&part, a->dag, a->roots, system->model_states + system->event_count, a->arena, err));
    WM_TRY_ALLOC(a->arena, watched, part.count, err);
    const uint8_t *depends = wm_subgraph_dependence(&part, a->input_bits, a->arena, err);
    if (!depends)
        return WM_UNAVAILABLE;
    uint32_t count = 0;
    for (uint32_t i = 0; i < part.count; i++) {
        watched[count] = depends[i] != ON_TIME           ? WM_NONE
                         : wm_op_jumps(part.nodes[i].op) ? part.origins[i]
                                                         : corner_of(a->dag, &part, i);
        count += watched[count] != WM_NONE;
    }
    return wm_watch_open(&a->analysis->time_switches, a->dag, system->input_count, watched, count, a->arena, err);
}

/* Within a step the states are polynomials in the time, so a trigger becomes a condition on time like any other. */
static wm_status watch_triggers(analyser *a, wm_error *err)
{
    const wm_ode_system *system = a->system;
    wm_dag *g = a->dag;
    wm_subgraph part;
    wm_expr *inputs, *watched;
    WM_TRY(wm_subgraph_cut(&part, g, system->triggers, system->event_count, a->arena, err));
    WM_TRY_ALLOC(a->arena, inputs, a->analysis->input_count, err);
    WM_TRY_ALLOC(a->arena, watched, system->event_count, err);
    const uint8_t *depends = wm_subgraph_dependence(&part, a->input_bits, a->arena, err);
    if (!depends)
        return WM_UNAVAILABLE;
    uint32_t count = 0;
    if (system->event_count > 0) {
        for (uint32_t i = 0; i < a->analysis->input_count; i++)
            inputs[i] = wm_lane_input(g, i);
        const wm_expr *own = inputs + system->input_count,
                      theta = wm_div(g, wm_sub(g, inputs[WM_TIME_INPUT], own[0]), own[1]);
        for (uint32_t i = 0; i < system->states; i++) {
            const wm_expr *terms = own + 2 + WM_INTERPOLANT_TERMS * i;
            const wm_ode_interpolant curve = {terms[0], terms[1], {terms[2], terms[3], terms[4]}};
            inputs[system->variables[i].input] = wm_ode_interpolate(g, &curve, theta);
        }
        wm_subgraph_paste(&part, g, inputs, NULL);
    }
    for (uint32_t i = 0; i < system->event_count; i++)
        if (depends[part.roots[i]] & ON_STATES)
            watched[count++] = part.images[part.roots[i]];
    return wm_watch_open(&a->analysis->state_triggers, g, a->analysis->input_count, watched, count, a->arena, err);
}

/* The weights are far from any simple ratio, so that two changes at once do not cancel. */
static wm_expr sum_state_switches(wm_dag *dag, const wm_subgraph *slopes, const bool *on_states)
{
    wm_expr sum = WM_ZERO;
    for (uint32_t i = 0, count = 0; i < slopes->count; i++) {
        const wm_dag_node node = slopes->nodes[i];
        if (!wm_op_jumps(node.op) || !on_states[i])
            continue;
        const wm_expr level =
            wm_jump_level(dag, node.op, slopes->origins[node.operands[0]], slopes->origins[node.operands[1]]);
        sum = wm_add(dag, sum, wm_scaled(dag, sqrt(M_PI + count++), level));
    }
    return sum;
}

/* Finds the jumps and corners that the states make in the model's own slopes. */
static wm_status study_roughness(analyser *a, const wm_subgraph *slopes, wm_expr *switches, wm_error *err)
{
    bool *on_states;
    WM_TRY_ALLOC(a->arena, on_states, slopes->count, err);
    const uint8_t *depends = wm_subgraph_dependence(slopes, a->input_bits, a->arena, err);
    if (!depends)
        return WM_UNAVAILABLE;
    for (uint32_t i = 0; i < slopes->count; i++)
        on_states[i] = depends[i] & ON_STATES;
    *switches = sum_state_switches(a->dag, slopes, on_states);
    a->analysis->may_hide = wm_ode_may_hide(slopes, on_states);
    return a->analysis->may_hide ? wm_ode_find_hidden(&a->analysis->hidden, a->system, slopes, on_states, a->arena, err)
                                 : WM_OK;
}

/* A derivative such as that of a root at 0 is infinite. The step does better to ignore it than to fail. */
static wm_status guard_infinities(analyser *a, wm_expr *entries, size_t count, wm_error *err)
{
    wm_subgraph part;
    bool *is_risky;
    WM_TRY(wm_subgraph_cut(&part, a->dag, entries, count, a->arena, err));
    WM_TRY_ALLOC(a->arena, is_risky, part.count, err);
    for (uint32_t i = 0; i < part.count; i++) {
        const wm_dag_node node = part.nodes[i];
        is_risky[i] = node.op == WM_OP_DIVIDE || wm_op_is_library((int)node.op);
        for (int k = 0; k < wm_op_operands((int)node.op); k++)
            is_risky[i] |= is_risky[node.operands[k]];
    }
    for (size_t i = 0; i < count; i++)
        if (is_risky[part.roots[i]])
            entries[i] = wm_finite_or_zero(a->dag, entries[i]);
    return WM_OK;
}

static wm_status plan_algebra(analyser *a, wm_error *err)
{
    wm_ode_analysis *analysis = a->analysis;
    const uint32_t size = a->system->model_states;
    wm_matrix_place *square;
    size_t count = 0;
    WM_TRY_ALLOC(a->arena, square, analysis->place_count, err);
    for (uint32_t i = 0; i < analysis->place_count; i++)
        if (analysis->places[i].row < size)
            square[count++] = analysis->places[i];
    WM_TRY(wm_lu_plan_of(&analysis->lu, size, square, count, a->poller, a->arena, err));
    analysis->has_jacobian = analysis->lu.updates <= MOST_UPDATES;
    const double solved = (double)analysis->lu.pattern.entries * a->system->states / size;
    if (analysis->has_jacobian)
        analysis->algebra_operations =
            2 * analysis->lu.updates + 18 * (solved + (double)(analysis->place_count - count));
    return WM_OK;
}

static wm_status derive_jacobian(analyser *a, wm_derivatives *d, wm_buffer *entries, wm_buffer *places, wm_error *err)
{
    wm_ode_analysis *analysis = a->analysis;
    const uint32_t states = a->system->states, columns = a->system->model_states, nodes_before = wm_dag_count(a->dag);
    for (uint32_t column = 0; column <= columns; column++) {
        const size_t work_before = d->work;
        wm_derive(d, column < columns ? a->system->variables[column].input : WM_TIME_INPUT);
        for (uint32_t row = 0; row < states; row++) {
            const wm_expr entry = d->slopes[d->part->roots[row]];
            if (entry != WM_ZERO || column == columns)
                wm_buffer_append(entries, &entry, sizeof entry);
            if (entry != WM_ZERO && column < columns)
                wm_buffer_append(places, &(wm_matrix_place){row, column}, sizeof(wm_matrix_place));
        }
        WM_TRY(wm_poll_status(a->poller, d->work - work_before, err));
        if (d->work > MOST_DERIVING_WORK ||
            wm_dag_count(a->dag) - nodes_before + WM_ITEM_COUNT(wm_expr, *entries) > MOST_JACOBIAN_NODES)
            return WM_OK;
    }
    if (entries->failed || places->failed)
        return wm_fail_memory(err);
    analysis->place_count = WM_ITEM_COUNT(wm_matrix_place, *places);
    if (!(analysis->places = wm_arena_adopt(a->arena, places, err)))
        return WM_UNAVAILABLE;
    WM_TRY(plan_algebra(a, err));
    WM_TRY(guard_infinities(a, WM_ITEMS(wm_expr, *entries), analysis->place_count + states, err));
    return wm_subgraph_cut(&analysis->jacobian, a->dag, WM_ITEMS(wm_expr, *entries), analysis->place_count + states,
                           a->arena, err);
}

static wm_status analyse_slopes(analyser *a, bool wants_jacobian, wm_error *err)
{
    wm_ode_analysis *analysis = a->analysis;
    const uint32_t states = a->system->states;
    wm_subgraph slopes;
    wm_derivatives d;
    take_slopes(a, states);
    WM_TRY(wm_subgraph_cut(&slopes, a->dag, a->roots, a->system->model_states, a->arena, err));
    WM_TRY(study_roughness(a, &slopes, &a->roots[states], err));
    if (states > a->system->model_states)
        WM_TRY(wm_subgraph_cut(&slopes, a->dag, a->roots, states, a->arena, err));
    analysis->has_state_switches = a->roots[states] != WM_ZERO;
    WM_TRY(wm_subgraph_cut(&analysis->slopes, a->dag, a->roots, states + 1, a->arena, err));
    wm_uncancelled_sizes(&slopes, a->dag, a->roots);
    WM_TRY(wm_subgraph_cut(&analysis->sizes, a->dag, a->roots, states, a->arena, err));

    WM_TRY(wm_derivatives_open(&d, &slopes, a->dag, a->system->input_count, a->arena, err));
    wm_derive(&d, WM_TIME_INPUT);
    for (uint32_t i = 0; i < states; i++)
        analysis->is_driven |= d.slopes[slopes.roots[i]] != WM_ZERO;
    wm_buffer entries = {.meter = a->arena->meter}, places = entries;
    const wm_status status = wants_jacobian && states > 0 ? derive_jacobian(a, &d, &entries, &places, err) : WM_OK;
    wm_buffer_free(&entries);
    wm_buffer_free(&places);
    return status;
}

wm_status wm_ode_analyse(wm_ode_analysis *analysis, const wm_ode_system *system, bool wants_jacobian, wm_poller *poller,
                         wm_arena *arena, wm_error *err)
{
    *analysis = (wm_ode_analysis){system, system->input_count + 2 + WM_INTERPOLANT_TERMS * system->states};
    analyser a = {analysis,         system,        system->dag, wm_arena_zeros(arena, system->input_count, 1, err),
                  .poller = poller, .arena = arena};
    if (!a.input_bits)
        return WM_UNAVAILABLE;
    WM_TRY_ALLOC(arena, a.roots, system->states + system->event_count + 1, err);
    a.input_bits[WM_TIME_INPUT] = ON_TIME;
    for (uint32_t i = 0; i < system->states; i++)
        a.input_bits[system->variables[i].input] = ON_STATES;
    WM_TRY(watch_time(&a, err));
    WM_TRY(watch_triggers(&a, err));
    WM_TRY(analyse_slopes(&a, wants_jacobian, err));
    analysis->is_large =
        9.0 * analysis->slopes.count + analysis->hidden.count + analysis->algebra_operations > MOST_INLINE_OPERATIONS;
    return WM_OK;
}
