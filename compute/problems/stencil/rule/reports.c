/* What a rule reports: its output grids, and its totals. A formula may use totals, as u/max(u) does, so reports come in
 * rounds, each of which computes what the earlier ones have made known. */
#include "compute/core/group.h"
#include "compute/core/listing.h"
#include "compute/problems/stencil/rule/compiler.h"

static wm_expr value_of(const wm_rule_compiler *c, uint32_t symbol)
{
    return c->resolver.values[WM_AT_ANY_TIME][symbol];
}

static bool is_total(wm_rule_compiler *c, uint32_t symbol)
{
    const unsigned on = wm_rule_dependence(c, value_of(c, symbol)).on;
    return (on & WM_ON_TOTAL) && !(on & WM_ON_CELL);
}

static wm_status add_output(wm_rule_compiler *c, uint32_t symbol, wm_error *err)
{
    wm_rule *rule = c->rule;
    wm_expr value = WM_ZERO;
    WM_TRY(wm_group_check_name("outputs", wm_span_of(wm_symbol_name(c->model, symbol)), err));
    WM_TRY(wm_resolve_symbol(&c->resolver, symbol, WM_AT_ANY_TIME, &value, err));
    if (is_total(c, symbol))
        return WM_OK;
    WM_TRY(wm_rule_add_grid(c, symbol, value != wm_lane_input(c->dag, WM_FIRST_SYMBOL_INPUT + symbol), err));
    for (int i = 0; i < rule->output_count; i++)
        if (rule->outputs[i] == c->grid_of[symbol])
            return wm_fail(err, WM_INVALID_INPUT, "outputs", "has %s twice", wm_symbol_name(c->model, symbol));
    rule->outputs[rule->output_count++] = c->grid_of[symbol];
    return WM_OK;
}

static wm_status add_named_output(wm_rule_compiler *c, const char *name, wm_error *err)
{
    const uint32_t index = wm_model_find_quantity(c->model, wm_span_of(name));
    if (index != WM_NONE && (WM_RULE_SYMBOL(c, index)->start.count || WM_RULE_SYMBOL(c, index)->rule.count))
        return add_output(c, index, err);
    wm_error_set(err, WM_INVALID_INPUT, "outputs", "has \"%.60s\", which is no field, grid or := name of the rule",
                 name);
    wm_model_suggest(c->model, name, err);
    return WM_INVALID_INPUT;
}

/* `computed` is the symbols that have := formulas, in the text's order. */
static wm_status choose_outputs(wm_rule_compiler *c, const uint32_t *computed, size_t count, wm_error *err)
{
    const wm_texts names = c->request->outputs;
    for (size_t i = 0; i < names.count; i++)
        WM_TRY(add_named_output(c, names.items[i], err));
    for (int i = 0; names.count == 0 && i < c->rule->field_count; i++)
        WM_TRY(add_output(c, c->grid_symbols[i], err));
    for (size_t i = 0; names.count == 0 && c->rule->field_count == 0 && i < count; i++)
        WM_TRY(add_output(c, computed[i], err));
    return WM_OK;
}

static wm_status add_columns(wm_rule_compiler *c, const uint32_t *computed, size_t count, wm_error *err)
{
    const char *names[WM_MOST_GRIDS], **kept;
    wm_expr values[WM_MOST_GRIDS];
    size_t columns = 0;
    for (const uint32_t *symbol = computed; symbol < computed + count; symbol++) {
        const char *name = wm_symbol_name(c->model, *symbol);
        const wm_source_place place = WM_RULE_SYMBOL(c, *symbol)->place;
        if (!is_total(c, *symbol))
            continue;
        if (columns == WM_MOST_GRIDS)
            return wm_model_refuse(c->model, place, err, "a rule may have at most %d totals", WM_MOST_GRIDS);
        if (strcmp(name, "step") == 0 || strlen(name) > WM_LONGEST_MEMBER_NAME)
            return wm_model_refuse(c->model, place, err,
                                   "a total's name may have at most %d characters, and may not be step",
                                   WM_LONGEST_MEMBER_NAME);
        values[columns] = value_of(c, *symbol);
        if (!(names[columns++] = wm_arena_text(c->arena, wm_span_of(name), err)))
            return WM_UNAVAILABLE;
    }
    WM_TRY_ALLOC(c->arena, kept, columns, err);
    c->rule->column_names = (wm_texts){memcpy(kept, names, columns * sizeof *names), columns};
    return wm_rule_lower_scalars(c, values, columns, &c->rule->columns, err);
}

static void add_result(wm_rule_results *results, int index, wm_expr value, int target, uint32_t symbol)
{
    results->values[index] = value;
    results->targets[index] = target;
    results->symbols[index] = symbol;
}

static void gather_round(wm_rule_compiler *c, int round, wm_rule_results *results)
{
    const wm_rule *rule = c->rule;
    *results = (wm_rule_results){0};
    for (const int *grid = rule->outputs; grid < rule->outputs + rule->output_count; grid++) {
        const uint32_t symbol = c->grid_symbols[*grid];
        if (rule->grids[*grid].origin == WM_GRID_COMPUTED && wm_rule_dependence(c, value_of(c, symbol)).round == round)
            add_result(results, results->stored++, value_of(c, symbol), *grid, symbol);
    }
    for (int i = 0; i < c->total_count; i++) {
        if (wm_rule_dependence(c, c->totals[i].term).round != round)
            continue;
        results->are_greatest |= (unsigned long long)c->totals[i].is_greatest << results->totals;
        add_result(results, results->stored + results->totals++, c->totals[i].term, i, c->totals[i].symbol);
    }
}

wm_status wm_rule_add_reports(wm_rule_compiler *c, wm_error *err)
{
    uint32_t *computed;
    size_t count = 0;
    WM_TRY_ALLOC(c->scratch, computed, WM_SYMBOL_COUNT(c->model), err);
    for (uint32_t i = 0; i < WM_SYMBOL_COUNT(c->model); i++)
        if (wm_symbol_is_computed(WM_RULE_SYMBOL(c, i)))
            computed[count++] = i;
    wm_rule_sort(c, computed, count);
    WM_TRY(choose_outputs(c, computed, count, err));
    WM_TRY(add_columns(c, computed, count, err));
    if (c->rule->output_count == 0 && c->total_count == 0)
        return wm_model_refuse(c->model, (wm_source_place){0}, err,
                               "the rule computes nothing; write next u = … or u' = … for a field that evolves, or "
                               "name := … for a grid or a total");

    wm_rule_program *reports;
    WM_TRY_ALLOC(c->arena, reports, c->total_count + 1, err);
    c->rule->reports = reports;
    for (int round = 0; round <= c->total_count; round++) {
        wm_rule_results results;
        gather_round(c, round, &results);
        if (results.stored + results.totals > 0)
            WM_TRY(wm_rule_lower(c, &results, &reports[c->rule->report_count++], err));
    }
    return WM_OK;
}
