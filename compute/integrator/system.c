#include "compute/integrator/system.h"

#include "compute/core/listing.h"
#include "compute/core/words.h"

#define SYMBOL(index) WM_MODEL_SYMBOL(s->model, index)

typedef struct {
    wm_ode_system *system;
    const wm_model *model;
    const wm_ode_request *request;
    wm_resolver *resolver;
    wm_arena *arena;
    wm_expr *slopes, *sizes; /* for each symbol */
} builder;

static wm_status take_columns(builder *s, bool *is_given, wm_error *err)
{
    const wm_texts columns = s->request->columns;
    const char *field = s->request->columns_field;
    s->system->column_count = (uint32_t)columns.count;
    WM_TRY_ALLOC(s->arena, s->system->column_inputs, columns.count, err);
    for (size_t i = 0; i < columns.count; i++) {
        const char *name = columns.items[i];
        const uint32_t index = wm_model_find_quantity(s->model, wm_span_of(name));
        if (index == WM_NONE) {
            wm_error_set(err, WM_INVALID_INPUT, field, "the column \"%.60s\" names no constant or state of the model",
                         name);
            wm_model_suggest(s->model, name, err);
            wm_error_append(err, "; the option rename=HEADER:NAME renames a column, and rename=HEADER: sets it aside");
            return WM_INVALID_INPUT;
        }
        if (wm_symbol_is_computed(SYMBOL(index)) || SYMBOL(index)->is_reaction)
            return wm_fail(err, WM_INVALID_INPUT, field,
                           "the column %.60s cannot replace a formula that holds at all times", name);
        is_given[index] = true;
        s->system->column_inputs[i] = WM_FIRST_SYMBOL_INPUT + index;
    }
    return WM_OK;
}

/* The name within `form(name)`, or nothing. */
static wm_span within(wm_span text, const char *form)
{
    const size_t length = strlen(form);
    if (!wm_span_starts(text, form) || text.data[text.size - 1] != ')')
        return (wm_span){0};
    return wm_span_trim((wm_span){text.data + length, text.size - length - 1});
}

static wm_status resolve_output(builder *s, const char *name, wm_expr *value, wm_error *err)
{
    wm_dag *g = s->system->dag;
    const wm_span text = wm_span_of(name), amount = within(text, "amount("),
                  concentration = within(text, "concentration(");
    const wm_span inner = amount.data ? amount : concentration;
    const uint32_t index = wm_model_find_quantity(s->model, inner.data ? inner : text);
    if (index == WM_NONE && strcmp(name, "time") == 0) {
        *value = wm_lane_input(g, WM_TIME_INPUT);
        return WM_OK;
    }
    if (index == WM_NONE || (inner.data && !SYMBOL(index)->is_species)) {
        wm_error_set(err, WM_INVALID_INPUT, s->request->outputs_field, "\"%.60s\" names %s the model", name,
                     inner.data ? "no species of" : "nothing in");
        wm_model_suggest(s->model, name, err);
        return WM_INVALID_INPUT;
    }
    const wm_symbol *symbol = SYMBOL(index);
    WM_TRY(wm_resolve_symbol(s->resolver, index, WM_AT_ANY_TIME, value, err));
    if (!inner.data || symbol->compartment == WM_NONE || symbol->is_amount == (amount.data != NULL))
        return WM_OK;
    if (amount.data && symbol->amount != WM_NONE)
        return wm_resolve_symbol(s->resolver, symbol->amount, WM_AT_ANY_TIME, value, err);
    wm_expr size = WM_ONE;
    WM_TRY(wm_resolve_symbol(s->resolver, symbol->compartment, WM_AT_ANY_TIME, &size, err));
    *value = amount.data ? wm_mul(g, *value, size) : wm_div(g, *value, size);
    return WM_OK;
}

static wm_status take_outputs(builder *s, wm_error *err)
{
    wm_texts names = s->request->outputs;
    if (names.count == 0) {
        const char **states;
        WM_TRY_ALLOC(s->arena, states, WM_MOST_STATES, err);
        for (uint32_t i = 0; i < WM_SYMBOL_COUNT(s->model); i++)
            if (SYMBOL(i)->is_state)
                states[names.count++] = wm_symbol_name(s->model, i);
        names.items = states;
    }
    if (names.count == 0)
        return wm_fail(err, WM_INVALID_INPUT, s->request->outputs_field,
                       "is required, since the model has no state: nothing in it is changed by a reaction or a "
                       "differential equation");
    s->system->output_names = names;
    s->system->output_count = (uint32_t)names.count;
    WM_TRY_ALLOC(s->arena, s->system->outputs, names.count, err);
    for (size_t i = 0; i < names.count; i++)
        WM_TRY(resolve_output(s, names.items[i], &s->system->outputs[i], err));
    return WM_OK;
}

static wm_status take_slopes(builder *s, wm_error *err)
{
    for (uint32_t i = 0; i < WM_SYMBOL_COUNT(s->model); i++) {
        const wm_symbol *symbol = SYMBOL(i);
        wm_expr value = WM_ZERO;
        s->slopes[i] = WM_ZERO;
        s->sizes[i] = WM_ONE;
        if (symbol->slope.count || (symbol->is_assigned && symbol->amount == WM_NONE))
            WM_TRY(wm_resolve_symbol(s->resolver, i, WM_AT_ANY_TIME, &value, err));
        if (!symbol->slope.count)
            continue;
        WM_TRY(wm_resolve_formula(s->resolver, symbol->slope, &s->slopes[i], err));
        const wm_symbol *size = symbol->is_species && !symbol->is_amount && symbol->compartment != WM_NONE
                                    ? SYMBOL(symbol->compartment)
                                    : NULL;
        if (size && WM_EVENT_COUNT(s->model) > 0 && (size->is_assigned || size->rule.count))
            WM_TRY(wm_resolve_symbol(s->resolver, symbol->compartment, WM_AT_ANY_TIME, &s->sizes[i], err));
    }
    return WM_OK;
}

static wm_status take_events(builder *s, wm_error *err)
{
    wm_ode_system *system = s->system;
    system->event_count = WM_EVENT_COUNT(s->model);
    system->change_count = WM_ITEM_COUNT(wm_assignment, s->model->parts[WM_ASSIGNMENTS]);
    WM_TRY_ALLOC(s->arena, system->triggers, system->event_count, err);
    WM_TRY_ALLOC(s->arena, system->changes, system->change_count, err);
    for (uint32_t i = 0; i < system->event_count; i++) {
        WM_TRY(wm_resolve_formula(s->resolver, WM_MODEL_EVENT(s->model, i)->trigger, &system->triggers[i], err));
        system->triggers[i] = wm_truth(system->dag, system->triggers[i]);
    }
    for (uint32_t i = 0; i < system->change_count; i++)
        WM_TRY(
            wm_resolve_formula(s->resolver, WM_MODEL_ASSIGNMENT(s->model, i)->value, &system->changes[i].value, err));
    return WM_OK;
}

enum { UNSCALED, SCALED, HELD, NO_VARIABLE };

/* A variable is a symbol that has come to stand for itself. */
static int kind_of(const builder *s, uint32_t index)
{
    const wm_expr value = s->resolver->values[WM_AT_ANY_TIME][index], start = s->resolver->values[WM_AT_START][index];
    const wm_dag_node node = value == WM_NONE ? (wm_dag_node){0} : wm_dag_at(s->system->dag, value);
    if (node.op != WM_OP_INPUT || node.operands[0] != WM_FIRST_SYMBOL_INPUT + index)
        return NO_VARIABLE;
    return s->slopes[index] == WM_ZERO                                       ? HELD
           : start != WM_ZERO && wm_is_constant(s->system->dag, start, NULL) ? SCALED
                                                                             : UNSCALED;
}

static wm_status take_variables(builder *s, wm_error *err)
{
    wm_ode_system *system = s->system;
    const uint32_t symbols = WM_SYMBOL_COUNT(s->model);
    uint32_t *numbers, *const counts[] = {&system->unscaled, &system->states, &system->variable_count}, count = 0;
    WM_TRY_ALLOC(s->arena, numbers, symbols, err);
    WM_TRY_ALLOC(s->arena, system->variables, symbols, err);
    for (int kind = UNSCALED; kind < NO_VARIABLE; *counts[kind++] = count) {
        for (uint32_t i = 0; i < symbols; i++) {
            if (kind_of(s, i) != kind)
                continue;
            numbers[i] = count;
            system->variables[count++] =
                (wm_ode_variable){WM_FIRST_SYMBOL_INPUT + i, s->resolver->values[WM_AT_START][i], s->slopes[i],
                                  s->sizes[i], wm_symbol_name(s->model, i)};
        }
    }
    system->model_states = system->states;
    for (uint32_t i = 0; i < symbols; i++)
        if (SYMBOL(i)->amount != WM_NONE && kind_of(s, SYMBOL(i)->amount) != NO_VARIABLE)
            system->variables[numbers[SYMBOL(i)->amount]].name = wm_symbol_name(s->model, i);
    for (uint32_t i = 0; i < system->change_count; i++)
        system->changes[i].variable = numbers[WM_MODEL_ASSIGNMENT(s->model, i)->target];
    return WM_OK;
}

/* In order of first appearance. */
static wm_status take_draws(builder *s, wm_error *err)
{
    wm_ode_system *system = s->system;
    system->draws = WM_ITEMS(wm_draw, s->resolver->draws);
    system->draw_count = WM_ITEM_COUNT(wm_draw, s->resolver->draws);
    system->input_count = wm_first_random_input(s->model) + 2 * system->draw_count;
    const char **names;
    bool *draws = wm_arena_zeros(s->arena, WM_SYMBOL_COUNT(s->model), sizeof *draws, err);
    WM_TRY_ALLOC(s->arena, names, system->draw_count, err);
    WM_TRY_ALLOC(s->arena, system->drawn, system->draw_count, err);
    for (uint32_t i = 0; draws && i < system->draw_count; i++)
        draws[system->draws[i].symbol] = true;
    for (uint32_t i = 0; draws && i < WM_SYMBOL_COUNT(s->model); i++) {
        if (draws[i]) {
            system->drawn[system->drawn_names.count] = s->resolver->values[WM_AT_START][i];
            names[system->drawn_names.count++] = wm_symbol_name(s->model, i);
        }
    }
    system->drawn_names.items = names;
    return draws ? WM_OK : WM_UNAVAILABLE;
}

wm_status wm_ode_system_of(wm_ode_system *system, const wm_model *model, const wm_ode_request *request,
                           wm_poller *poller, wm_arena *arena, wm_error *err)
{
    *system = (wm_ode_system){model};
    builder s = {system, model, request, .arena = arena};
    bool *is_given = wm_arena_zeros(arena, WM_SYMBOL_COUNT(model), sizeof *is_given, err);
    if (!is_given)
        return WM_UNAVAILABLE;
    WM_TRY(wm_dag_open(&system->dag, arena, err));
    WM_TRY_ALLOC(arena, s.slopes, WM_SYMBOL_COUNT(model), err);
    WM_TRY_ALLOC(arena, s.sizes, WM_SYMBOL_COUNT(model), err);
    WM_TRY_ALLOC(arena, s.resolver, 1, err);
    *s.resolver = (wm_resolver){model, system->dag, is_given, poller};
    WM_TRY(wm_resolver_open(s.resolver, arena, err));
    WM_TRY(take_columns(&s, is_given, err));
    WM_TRY(take_slopes(&s, err));
    WM_TRY(take_events(&s, err));
    const wm_status outputs = take_outputs(&s, err);
    if (outputs != WM_OK && strcmp(err->field, request->outputs_field) != 0)
        return outputs;
    WM_TRY(take_variables(&s, err));

    /* Published SBML often has parameters with no value that nothing uses. In text, a mistake anywhere is refused, and
     * before any in the list of outputs. */
    if (!model->is_sbml)
        WM_TRY(wm_resolve_all(s.resolver, err));
    WM_TRY(outputs);
    WM_TRY(take_draws(&s, err));
    return wm_dag_check(system->dag, err);
}
