/* The programs that a lane runs between steps. */
#include "compute/integrator/builder.h"

/* A state at 0 is guessed to matter from this share of the smallest state that is not, or else from this size. */
static const double GUESSED_SHARE = 1e-9, GUESSED_SIZE = 1e-12;

/* The first step is at most this share of the whole time. A set begins with the implicit method if its fastest rate
 * times the whole time is over the second. */
static const double FIRST_STEP = 1e-3, STIFF_FROM_THE_START = 3000;

/* Pastes the expressions with the builder's inputs. */
static wm_status paste(const wm_ode_builder *b, const wm_expr *roots, size_t count, wm_expr **results)
{
    wm_subgraph part;
    WM_TRY(wm_subgraph_cut(&part, b->system->dag, roots, count, b->arena, b->err));
    WM_TRY_ALLOC(b->arena, *results, count, b->err);
    wm_subgraph_paste(&part, b->dag, b->inputs, *results);
    return WM_OK;
}

/* The same for one member of each variable. */
static wm_status paste_members(const wm_ode_builder *b, size_t offset, wm_expr **results)
{
    wm_expr *roots;
    WM_TRY_ALLOC(b->arena, roots, b->at->variables, b->err);
    for (int i = 0; i < b->at->variables; i++)
        memcpy(&roots[i], (const char *)&b->system->variables[i] + offset, sizeof *roots);
    return paste(b, roots, (size_t)b->at->variables, results);
}

wm_status wm_ode_write_start(wm_ode_builder *b)
{
    const wm_ode_layout *at = b->at;
    const wm_ode_system *system = b->system;
    wm_expr *starts, *drawn;
    for (int i = 0; i < at->columns; i++)
        b->inputs[system->column_inputs[i]] = wm_ode_slot(b, at->column + i);
    for (int i = 0; i < 2 * at->draws; i++)
        b->inputs[wm_first_random_input(system->model) + (uint32_t)i] = wm_ode_slot(b, at->random + i);
    WM_TRY(paste_members(b, offsetof(wm_ode_variable, start), &starts));
    WM_TRY(paste(b, system->drawn, (size_t)at->drawn_values, &drawn));
    for (int i = 0; i < at->drawn_values; i++)
        wm_ode_put(b, at->drawn + i, drawn[i]);
    for (int i = 0; i < at->variables; i++)
        wm_ode_put_if(b, b->is_active, at->value + i, starts[i]);
    for (int i = 0; i < at->states; i++)
        wm_ode_put_if(b, b->is_active, at->peak + i, WM_ZERO);
    for (int i = 0; i < at->unscaled; i++)
        wm_ode_put_if(b, b->is_active, at->excused + i, WM_ZERO);
    for (int i = 0; i < at->events; i++)
        wm_ode_put_if(b, b->is_active, at->trigger + i,
                      WM_MODEL_EVENT(system->model, i)->may_fire_at_start ? WM_ZERO : WM_ONE);
    return WM_OK;
}

static wm_status choose_first_method(const wm_ode_builder *b, wm_expr is_first, wm_expr whole_time)
{
    const wm_ode_analysis *analysis = b->analysis;
    wm_dag *g = b->dag;
    wm_expr *roots, *diagonal, fastest = WM_ZERO;
    size_t count = 0;
    WM_TRY_ALLOC(b->arena, roots, b->at->states, b->err);
    for (uint32_t i = 0; i < analysis->place_count; i++)
        if (analysis->places[i].row == analysis->places[i].column)
            roots[count++] = analysis->jacobian.origins[analysis->jacobian.roots[i]];
    WM_TRY(paste(b, roots, count, &diagonal));
    for (size_t i = 0; i < count; i++)
        fastest = wm_max(g, wm_negate(g, diagonal[i]), fastest);
    const wm_expr is_stiff = wm_less(g, wm_constant(g, STIFF_FROM_THE_START), wm_mul(g, fastest, whole_time));
    wm_ode_put_if(b, wm_and(g, is_first, is_stiff), b->at->scratch + WM_AT_METHOD, wm_constant(g, WM_ODE_IMPLICIT));
    return WM_OK;
}

wm_status wm_ode_write_restart(wm_ode_builder *b)
{
    const wm_ode_layout *at = b->at;
    wm_dag *g = b->dag;
    wm_expr *states, *slopes;
    WM_TRY_ALLOC(b->arena, states, at->states, b->err);
    WM_TRY_ALLOC(b->arena, slopes, at->states + 1, b->err);
    for (int i = 0; i < at->states; i++)
        states[i] = wm_ode_slot(b, at->value + i);
    wm_ode_evaluate(b, wm_ode_slot(b, WM_AT_TIME), states, slopes);
    for (int i = 0; i < at->states + b->analysis->has_state_switches; i++)
        wm_ode_put_if(b, b->is_active, at->slope + i, slopes[i]);

    const wm_expr none = wm_constant(g, INFINITY);
    wm_expr smallest = none, quickest = none;
    for (int i = 0; i < at->model_states; i++) {
        const wm_expr size = wm_abs(g, states[i]), is_there = wm_less(g, WM_ZERO, size);
        smallest = wm_select(g, is_there, wm_min(g, size, smallest), smallest);
        quickest =
            wm_select(g, is_there,
                      wm_min(g, wm_mul(g, size, wm_unary(g, ROUGH_INVERSE, wm_abs(g, slopes[i]))), quickest), quickest);
    }
    const wm_expr guess =
        wm_scaled(g, GUESSED_SHARE, wm_select(g, wm_less(g, smallest, none), smallest, wm_constant(g, GUESSED_SIZE)));
    const wm_expr guesses = wm_and(g, b->is_active, wm_not(g, wm_ode_flag(b, WM_AT_PASS)));
    for (int i = 0; i < at->unscaled; i++) {
        const wm_expr has_size = wm_or(g, wm_ode_flag(b, at->peak + i), wm_less(g, WM_ZERO, wm_abs(g, states[i])));
        wm_ode_put_if(b, wm_and(g, guesses, wm_not(g, has_size)), at->guess + i, guess);
    }

    const wm_expr is_first = wm_and(g, b->is_active, wm_not(g, wm_ode_flag(b, WM_AT_STEP)));
    const wm_expr whole_time = wm_sub(g, wm_uniform(g, WM_ODE_T_END), wm_uniform(g, WM_ODE_T_START));
    const wm_expr longest = wm_scaled(g, at->states > 0 ? FIRST_STEP : 1, whole_time);
    const wm_expr first_step = wm_min(g, wm_mul(g, quickest, wm_uniform(g, WM_ODE_TYPICAL_STEP)), longest);
    wm_ode_put_if(b, is_first, WM_AT_STEP, wm_max(g, first_step, wm_scaled(g, 1e-30, whole_time)));
    wm_ode_put_if(b, is_first, WM_AT_GROWTH, wm_constant(g, 3));
    return at->method == WM_ODE_AUTO ? choose_first_method(b, is_first, whole_time) : WM_OK;
}

static wm_ode_interpolant kept_curve(const wm_ode_builder *b, int i)
{
    const wm_ode_layout *at = b->at;
    return (wm_ode_interpolant){
        wm_ode_slot(b, at->origin + i),
        wm_ode_slot(b, at->change + i),
        {wm_ode_slot(b, at->bend + 3 * i), wm_ode_slot(b, at->bend + 3 * i + 1), wm_ode_slot(b, at->bend + 3 * i + 2)}};
}

/* At a time within the last step. This is the expression that the triggers are probed with, so it has the same bits. */
static wm_expr state_at(const wm_ode_builder *b, int i, wm_expr time)
{
    wm_dag *g = b->dag;
    const wm_ode_interpolant curve = kept_curve(b, i);
    return wm_ode_interpolate(
        g, &curve, wm_div(g, wm_sub(g, time, wm_ode_scratch(b, WM_AT_BEFORE)), wm_ode_scratch(b, WM_AT_SPAN)));
}

wm_status wm_ode_write_sample(wm_ode_builder *b)
{
    const wm_ode_layout *at = b->at;
    const wm_expr due = wm_ode_slot(b, WM_AT_DUE), is_earlier = wm_less(b->dag, due, wm_ode_slot(b, WM_AT_TIME));
    wm_expr *outputs;
    b->inputs[WM_TIME_INPUT] = due;
    for (int i = 0; b->interpolates && i < at->states; i++)
        b->inputs[b->system->variables[i].input] =
            wm_select(b->dag, is_earlier, state_at(b, i, due), wm_ode_slot(b, at->value + i));
    WM_TRY(paste(b, b->system->outputs, (size_t)at->outputs, &outputs));
    for (int i = 0; i < at->outputs; i++)
        wm_ode_put(b, at->output + i, outputs[i]);
    return WM_OK;
}

wm_status wm_ode_write_move(wm_ode_builder *b)
{
    for (int i = 0; i < b->at->states; i++)
        wm_ode_put_if(b, b->is_active, b->at->value + i, state_at(b, i, wm_ode_scratch(b, WM_AT_LIMIT)));
    return WM_OK;
}

/* An event leaves each species' amount alone unless it assigns it, so a compartment that it resizes dilutes them. */
static wm_status dilute(const wm_ode_builder *b, wm_expr *values)
{
    wm_dag *g = b->dag;
    wm_expr *before, *after;
    WM_TRY(paste_members(b, offsetof(wm_ode_variable, size), &before));
    for (int i = 0; i < b->at->variables; i++)
        b->inputs[b->system->variables[i].input] = values[i];
    WM_TRY(paste_members(b, offsetof(wm_ode_variable, size), &after));
    for (int i = 0; i < b->at->variables; i++)
        values[i] = wm_select(g, wm_equal(g, before[i], after[i]), values[i],
                              wm_div(g, wm_mul(g, values[i], before[i]), after[i]));
    return WM_OK;
}

/* One round. Each trigger that has turned true makes its event pending, and the first pending event is executed. The
 * lane runs this until none is, so that one event can trigger or cancel another. */
wm_status wm_ode_write_events(wm_ode_builder *b)
{
    const wm_ode_layout *at = b->at;
    const wm_ode_system *system = b->system;
    wm_dag *g = b->dag;
    wm_expr *triggers, *roots, *assigned, *values, fired = WM_ZERO;
    WM_TRY_ALLOC(b->arena, roots, system->change_count, b->err);
    WM_TRY_ALLOC(b->arena, values, at->variables, b->err);
    for (uint32_t i = 0; i < system->change_count; i++)
        roots[i] = system->changes[i].value;
    for (int i = 0; i < at->variables; i++)
        values[i] = wm_ode_slot(b, at->value + i);
    WM_TRY(paste(b, system->triggers, system->event_count, &triggers));
    WM_TRY(paste(b, roots, system->change_count, &assigned));
    const wm_expr goes_on = wm_ode_flag(b, at->scratch + WM_AT_ROUNDS);
    for (int e = 0; e < at->events; e++) {
        const wm_model_event *event = WM_MODEL_EVENT(system->model, e);
        const wm_expr rises = wm_and(g, triggers[e], wm_not(g, wm_ode_flag(b, at->trigger + e)));
        const wm_expr stands = event->can_be_cancelled ? wm_and(g, goes_on, triggers[e]) : goes_on;
        const wm_expr pending = wm_add(g, wm_select(g, stands, wm_ode_slot(b, at->pending + e), WM_ZERO), rises);
        const wm_expr fires = wm_and(g, wm_less(g, WM_ZERO, pending), wm_not(g, fired));
        fired = wm_or(g, fired, fires);
        wm_ode_put_if(b, b->is_active, at->trigger + e, triggers[e]);
        wm_ode_put_if(b, b->is_active, at->pending + e, wm_sub(g, pending, fires));
        const uint32_t each = 1 + system->unknowns, first = each * event->first_assignment;
        for (uint32_t i = first; i < first + each * event->assignment_count; i++) {
            if (system->changes[i].variable == WM_NONE)
                continue;
            const int kept = at->captured + (int)i;
            const wm_expr value =
                event->reads_late ? assigned[i] : wm_select(g, rises, assigned[i], wm_ode_slot(b, kept));
            wm_ode_put_if(b, b->is_active, kept, value);
            values[system->changes[i].variable] = wm_select(g, fires, value, values[system->changes[i].variable]);
        }
    }
    WM_TRY(dilute(b, values));
    for (int i = 0; i < at->variables; i++)
        if (values[i] != wm_ode_slot(b, at->value + i))
            wm_ode_put_if(b, b->is_active, at->value + i, values[i]);
    wm_ode_put(b, at->scratch + WM_AT_FIRED, fired);
    return WM_OK;
}

static void write_probe(const wm_ode_builder *b, const wm_watch *watch)
{
    const int scratch = b->at->scratch;
    const wm_probe probe =
        wm_watch_probe(watch, b->dag, b->inputs, wm_ode_scratch(b, WM_AT_CLEAR), wm_ode_scratch(b, WM_AT_TO));
    wm_ode_put(b, scratch + WM_AT_IS_STEADY, probe.is_steady);
    wm_ode_put(b, scratch + WM_AT_DIFFERS, probe.differs);
    wm_ode_put(b, scratch + WM_AT_AHEAD, probe.ahead);
    wm_ode_put(b, scratch + WM_AT_BEHIND, probe.behind);
}

wm_status wm_ode_write_find_switch(wm_ode_builder *b)
{
    write_probe(b, &b->analysis->time_switches);
    return WM_OK;
}

wm_status wm_ode_write_find_event(wm_ode_builder *b)
{
    wm_ode_interpolant *curves;
    WM_TRY_ALLOC(b->arena, curves, b->at->states, b->err);
    for (int i = 0; i < b->at->states; i++)
        curves[i] = kept_curve(b, i);
    wm_ode_bind_step(b->system, b->inputs, wm_ode_scratch(b, WM_AT_BEFORE), wm_ode_scratch(b, WM_AT_SPAN), curves);
    write_probe(b, &b->analysis->state_triggers);
    return WM_OK;
}
