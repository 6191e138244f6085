#include "compute/integrator/plan.h"

#include "compute/integrator/builder.h"
#include "compute/integrator/sensitivity.h"

/* A probe bounds each of these twice, at tens of operations each. */
static const size_t MOST_PROBED_NODES = 50000;

static int take_slots(wm_ode_layout *at, size_t count)
{
    at->named += (int)count;
    return at->named - (int)count;
}

static wm_ode_layout lay_out(const wm_ode_analysis *analysis, int method, bool interpolates)
{
    const wm_ode_system *s = analysis->system;
    const size_t states = s->states, interpolated = interpolates ? states : 0,
                 passed = analysis->is_large ? states + 1 : 0;
    wm_ode_layout at = {.method = method,
                        .states = (int)states,
                        .model_states = (int)s->model_states,
                        .unscaled = (int)s->unscaled,
                        .variables = (int)s->variable_count,
                        .events = (int)s->event_count,
                        .outputs = (int)s->output_count,
                        .columns = (int)s->column_count,
                        .draws = (int)s->draw_count,
                        .drawn_values = (int)s->drawn_names.count,
                        .has_time_switches = analysis->time_switches.watched > 0,
                        .has_state_triggers = analysis->state_triggers.watched > 0,
                        .named = WM_KEPT_SLOTS};
    at.value = take_slots(&at, s->variable_count);
    at.slope = take_slots(&at, states + analysis->has_state_switches);
    at.peak = take_slots(&at, states);
    at.guess = take_slots(&at, s->unscaled);
    at.excused = take_slots(&at, s->unscaled);
    at.trigger = take_slots(&at, s->event_count);
    at.scratch = take_slots(&at, WM_SCRATCH_SLOTS);
    at.origin = take_slots(&at, interpolated);
    at.change = take_slots(&at, states);
    at.bend = take_slots(&at, 3 * interpolated);
    at.pending = take_slots(&at, s->event_count);
    at.captured = take_slots(&at, s->change_count);
    at.column = take_slots(&at, s->column_count);
    at.random = take_slots(&at, 2 * (size_t)s->draw_count);
    at.output = take_slots(&at, s->output_count);
    at.drawn = take_slots(&at, s->drawn_names.count);
    at.argument = take_slots(&at, passed);
    at.result = take_slots(&at, passed);
    at.vector = take_slots(&at, passed);
    at.matrix = take_slots(&at, analysis->is_large && analysis->has_jacobian ? analysis->lu.pattern.entries : 0);
    return at;
}

typedef wm_status program_writer(wm_ode_builder *b);

static wm_status write_program(wm_ode_builder *b, int number, program_writer *write, wm_code *code)
{
    WM_TRY(wm_dag_open(&b->dag, b->arena, b->err));
    if (!(b->inputs = wm_arena_zeros(b->arena, b->analysis->input_count, sizeof *b->inputs, b->err)))
        return WM_UNAVAILABLE;
    b->inputs[WM_TIME_INPUT] = wm_ode_slot(b, WM_AT_TIME);
    for (int i = 0; i < b->at->variables; i++)
        b->inputs[b->system->variables[i].input] = wm_ode_slot(b, b->at->value + i);
    b->is_active = wm_equal(b->dag, wm_ode_slot(b, WM_AT_WANT), wm_constant(b->dag, number));
    WM_TRY(write(b));
    return wm_code_add(code, number, b->dag, number == WM_ODE_SLOPES, b->arena, b->err);
}

static wm_status write_programs(wm_ode_plan *plan, wm_ode_builder b, wm_poller *poller)
{
    const wm_ode_layout *at = &plan->layout;
    const struct {
        int number;
        program_writer *write;
        bool is_needed;
    } programs[] = {
        {WM_ODE_SLOPES, wm_ode_write_slopes, plan->is_large},
        {WM_ODE_START, wm_ode_write_start, true},
        {WM_ODE_RESTART, wm_ode_write_restart, true},
        {WM_ODE_SAMPLE, wm_ode_write_sample, true},
        {WM_ODE_EVENTS, wm_ode_write_events, at->events > 0},
        {WM_ODE_FIND_SWITCH, wm_ode_write_find_switch, at->has_time_switches},
        {WM_ODE_FIND_EVENT, wm_ode_write_find_event, at->has_state_triggers},
        {WM_ODE_MOVE, wm_ode_write_move, at->has_state_triggers},
        {WM_ODE_EXPLICIT, wm_ode_write_explicit, at->method != WM_ODE_ONLY_IMPLICIT},
        {WM_ODE_IMPLICIT, wm_ode_write_implicit, at->method != WM_ODE_ONLY_EXPLICIT},
    };
    for (size_t i = 0; i < WM_COUNT(programs); i++) {
        if (!programs[i].is_needed)
            continue;
        const wm_arena before = *b.arena;
        const wm_status status = write_program(&b, programs[i].number, programs[i].write, plan->code);
        wm_arena_free_since(b.arena, &before);
        WM_TRY(status);
        WM_TRY(wm_poll_status(poller, wm_code_length(plan->code, programs[i].number), b.err));
    }
    return WM_OK;
}

static const void *copy_of(const void *items, size_t count, size_t size, wm_arena *arena, wm_error *err)
{
    void *copy = wm_arena_alloc(arena, count, size, err);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

static wm_status copy_texts(wm_texts *to, wm_texts from, wm_arena *arena, wm_error *err)
{
    size_t bytes = 0;
    for (size_t i = 0; i < from.count; i++)
        bytes += strlen(from.items[i]) + 1;
    const char **items;
    char *end;
    WM_TRY_ALLOC(arena, items, from.count, err);
    WM_TRY_ALLOC(arena, end, bytes, err);
    for (size_t i = 0; i < from.count; i++) {
        items[i] = end;
        end = stpcpy(end, from.items[i]) + 1;
    }
    *to = (wm_texts){items, from.count};
    return WM_OK;
}

/* Copies what a job needs out of the scratch memory. */
static wm_status keep_tables(wm_ode_plan *plan, const wm_ode_analysis *analysis, wm_arena *scratch, wm_arena *arena,
                             wm_error *err)
{
    const wm_ode_system *system = analysis->system;
    const char **names;
    uint64_t *keys;
    WM_TRY_ALLOC(scratch, names, system->variable_count, err);
    WM_TRY_ALLOC(arena, keys, system->draw_count, err);
    for (uint32_t i = 0; i < system->variable_count; i++)
        names[i] = system->variables[i].name;
    for (uint32_t i = 0; i < system->draw_count; i++)
        keys[i] = system->draws[i].key;
    plan->draw_keys = keys;
    WM_TRY(copy_texts(&plan->variable_names, (wm_texts){names, system->variable_count}, arena, err));
    WM_TRY(copy_texts(&plan->output_names, system->output_names, arena, err));
    WM_TRY(copy_texts(&plan->drawn_names, system->drawn_names, arena, err));
    if (!plan->is_large || !analysis->has_jacobian)
        return WM_OK;
    const wm_lu_pattern *lu = &analysis->lu.pattern;
    plan->lu =
        (wm_lu_pattern){lu->size, lu->entries, copy_of(lu->row_starts, lu->size + 1, sizeof(uint32_t), arena, err),
                        copy_of(lu->diagonals, lu->size, sizeof(uint32_t), arena, err),
                        copy_of(lu->columns, lu->entries, sizeof(uint32_t), arena, err)};
    return plan->lu.row_starts && plan->lu.diagonals && plan->lu.columns ? WM_OK : WM_UNAVAILABLE;
}

wm_status wm_ode_plan_of(wm_ode_plan *plan, const wm_model *model, const wm_ode_request *request, wm_poller *poller,
                         wm_arena *scratch, wm_arena *arena, wm_error *err)
{
    wm_ode_system system;
    wm_ode_analysis analysis;
    WM_TRY(wm_ode_system_of(&system, model, request, poller, scratch, err));
    if (request->unknowns > 0)
        WM_TRY(wm_ode_add_sensitivities(&system, request->unknowns, poller, scratch, err));
    WM_TRY(wm_ode_analyse(&analysis, &system, request->method != WM_ODE_ONLY_EXPLICIT, poller, scratch, err));
    if (!analysis.has_jacobian && system.states > 0 && request->method == WM_ODE_ONLY_IMPLICIT)
        return wm_fail(err, WM_EXCEEDS_LIMIT, model->field,
                       "has too many states that depend on each other for the implicit method");
    if (analysis.time_switches.part.count + analysis.state_triggers.part.count > MOST_PROBED_NODES)
        return wm_fail(
            err, WM_EXCEEDS_LIMIT, model->field,
            "its triggers and its conditions on time, with their derivatives, may have at most %zu operations",
            MOST_PROBED_NODES);

    const bool interpolates = request->interpolates || analysis.state_triggers.watched > 0;
    *plan =
        (wm_ode_plan){lay_out(&analysis, analysis.has_jacobian ? request->method : WM_ODE_ONLY_EXPLICIT, interpolates),
                      .has_sensitivities = system.unknowns > 0, .is_large = analysis.is_large};
    wm_text_copy(plan->time_unit, sizeof plan->time_unit, model->time_unit);
    WM_TRY(wm_code_open(&plan->code, (uint32_t)plan->layout.named, WM_ODE_UNIFORMS, arena, err));
    WM_TRY(
        write_programs(plan, (wm_ode_builder){&system, &analysis, &plan->layout, interpolates, scratch, err}, poller));
    plan->step_operations =
        WM_MAX(wm_code_length(plan->code, WM_ODE_EXPLICIT), wm_code_length(plan->code, WM_ODE_IMPLICIT));
    if (plan->is_large)
        plan->step_operations += 9.0 * wm_code_length(plan->code, WM_ODE_SLOPES) + analysis.algebra_operations;
    return keep_tables(plan, &analysis, scratch, arena, err);
}
