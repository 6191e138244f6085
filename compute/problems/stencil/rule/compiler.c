/* The stages of compiling a rule, in their order, and the programs that start and step its fields. */
#include "compute/problems/stencil/rule/compiler.h"
#include "compute/core/listing.h"

/* Refuses the first name in a slope that brings in what it may not use. */
static wm_status check_slope(wm_rule_compiler *c, wm_formula slope, wm_error *err)
{
    for (uint32_t i = 0; i < slope.count; i++) {
        const wm_term *term = WM_MODEL_TERM(c->model, slope.first + i);
        if (term->kind != WM_PUSH_SYMBOL)
            continue;
        const unsigned on = wm_rule_dependence(c, c->resolver.values[WM_AT_ANY_TIME][term->index]).on;
        const char *name = wm_symbol_name(c->model, term->index);
        if (on & WM_ON_TOTAL)
            return wm_model_refuse(c->model, term->place, err,
                                   "%.60s comes from a total over the grid, which is reported, and cannot feed a field",
                                   name);
        if ((on & WM_ON_STEP) && c->rule->kind == WM_RULE_CHOSEN)
            return wm_model_refuse(c->model, term->place, err,
                                   "%.60s counts steps, whose lengths are chosen unless dt is given; use time", name);
    }
    return WM_OK;
}

static wm_status add_step(wm_rule_compiler *c, wm_error *err)
{
    wm_rule *rule = c->rule;
    wm_rule_results results = {.stored = rule->field_count, .steps = rule->kind != WM_RULE_CHOSEN};
    for (int field = 0; field < rule->field_count; field++) {
        const uint32_t symbol = results.symbols[field] = c->grid_symbols[field];
        const wm_formula slope = WM_RULE_SYMBOL(c, symbol)->slope;
        wm_expr old = WM_ZERO, *value = &results.values[field];
        WM_TRY(wm_resolve_symbol(&c->resolver, symbol, WM_AT_ANY_TIME, &old, err));
        WM_TRY(wm_resolve_formula(&c->resolver, slope, value, err));
        WM_TRY(check_slope(c, slope, err));
        if (rule->kind == WM_RULE_EULER)
            *value = wm_add(c->dag, old, wm_mul(c->dag, wm_constant(c->dag, c->request->dt), *value));
        results.targets[field] = field;
    }
    WM_TRY(wm_rule_lower(c, &results, &rule->step, err));
    return rule->kind == WM_RULE_CHOSEN ? wm_rule_study_slopes(c, &results, err) : WM_OK;
}

/* A start may need grids that nothing else does. Those come before it, so the list is walked from its end. */
static wm_status add_starts(wm_rule_compiler *c, wm_error *err)
{
    wm_rule_program *programs;
    const uint32_t count = WM_ITEM_COUNT(wm_start_source, c->starts);
    WM_TRY_ALLOC(c->arena, programs, WM_MIN(count, WM_MOST_GRIDS), err);
    programs += WM_MIN(count, WM_MOST_GRIDS);
    for (uint32_t i = count; i-- > 0;) {
        const wm_start_source start = WM_ITEMS(wm_start_source, c->starts)[i];
        const wm_rule_results results = {{start.value}, {c->grid_of[start.symbol]}, {start.symbol}, .stored = 1};
        if (results.targets[0] < 0)
            continue;
        WM_TRY(wm_rule_lower(c, &results, --programs, err));
        c->rule->start_count++;
    }
    c->rule->starts = programs;
    return WM_OK;
}

/* Among the grids that the step reads. A plain copy of a field, as in u0 = u, is surely meant to stay. */
static const char *find_frozen(wm_rule_compiler *c)
{
    for (uint32_t i = 0; i < WM_ITEM_COUNT(wm_start_source, c->starts); i++) {
        const wm_start_source start = WM_ITEMS(wm_start_source, c->starts)[i];
        const unsigned on = wm_rule_dependence(c, start.value).on;
        const bool is_copy = wm_dag_at(c->dag, start.value).op == WM_OP_INPUT;
        if (c->grid_of[start.symbol] >= c->rule->field_count &&
            ((on & (WM_ON_TIME | WM_ON_STEP)) || ((on & WM_ON_FIELD) && !is_copy)))
            return c->rule->grids[c->grid_of[start.symbol]].name;
    }
    return NULL;
}

static wm_status resolve_rest(wm_rule_compiler *c, wm_error *err)
{
    const wm_texts unused = c->rule->unused;
    const wm_status status = wm_resolve_all(&c->resolver, err);
    if (status == WM_INVALID_INPUT && unused.count > 0 && strcmp(unused.items[0], "grid") == 0)
        wm_error_append(err, "; in a rule with no field, the main grid is called grid");
    return status;
}

wm_status wm_rule_compile(wm_rule *rule, const wm_rule_request *request, wm_poller *poller, wm_arena *scratch,
                          wm_arena *arena, wm_error *err)
{
    wm_rule_compiler *c;
    WM_TRY_ALLOC(scratch, c, 1, err);
    *rule = (wm_rule){0};
    *c = (wm_rule_compiler){request, rule, poller, scratch, arena};
    WM_TRY(wm_rule_read(c, err));
    WM_TRY(wm_rule_open_resolver(c, err));
    if (rule->field_count > 0)
        WM_TRY(add_step(c, err));
    rule->frozen = find_frozen(c);
    WM_TRY(resolve_rest(c, err));
    WM_TRY(wm_rule_add_reports(c, err));
    WM_TRY(add_starts(c, err));
    return wm_rule_check_memory(c, err);
}
