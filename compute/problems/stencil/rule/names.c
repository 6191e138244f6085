/* A rule's names: which are fields, which were sent, and which are the grid's own x, y, z and step. */
#include "compute/formula/model/expression.h"
#include "compute/formula/model/statements.h"
#include "compute/problems/stencil/rule/compiler.h"

#include <stdio.h>
#include <stdlib.h>

static bool is_defined(const wm_symbol *symbol)
{
    return symbol->start.count || symbol->rule.count || symbol->slope.count;
}

static int compare_places(const void *a, const void *b, void *model)
{
    uint32_t firsts[2];
    for (int i = 0; i < 2; i++) {
        const wm_symbol *symbol = WM_MODEL_SYMBOL((wm_model *)model, *(const uint32_t *)(i == 0 ? a : b));
        firsts[i] = symbol->slope.count ? symbol->slope.first : symbol->rule.first;
    }
    return (firsts[0] > firsts[1]) - (firsts[0] < firsts[1]);
}

void wm_rule_sort(const wm_rule_compiler *c, uint32_t *symbols, size_t count)
{
    qsort_r(symbols, count, sizeof *symbols, compare_places, c->model);
}

static wm_status refuse_one_more(const wm_rule_compiler *c, uint32_t symbol, wm_error *err)
{
    return wm_model_refuse(c->model, WM_RULE_SYMBOL(c, symbol)->place, err,
                           "a rule may have at most %d fields, coefficients and outputs, and %.60s is one more",
                           WM_MOST_GRIDS, wm_symbol_name(c->model, symbol));
}

wm_status wm_rule_add_grid(wm_rule_compiler *c, uint32_t symbol, bool is_computed, wm_error *err)
{
    wm_rule *rule = c->rule;
    if (c->grid_of[symbol] >= 0)
        return WM_OK;
    if (rule->grid_count == WM_MOST_GRIDS)
        return refuse_one_more(c, symbol, err);
    wm_rule_grid *grid = &rule->grids[rule->grid_count];
    c->grid_symbols[rule->grid_count] = symbol;
    c->grid_of[symbol] = rule->grid_count++;
    grid->origin = is_computed                ? WM_GRID_COMPUTED
                   : symbol == c->main_symbol ? WM_GRID_SENT_AS_MAIN
                   : c->is_given[symbol]      ? WM_GRID_SENT
                                              : WM_GRID_STARTED;
    grid->name = wm_arena_text(c->arena, wm_span_of(wm_symbol_name(c->model, symbol)), err);
    return grid->name ? WM_OK : WM_UNAVAILABLE;
}

static wm_status find_fields(wm_rule_compiler *c, uint32_t *fields, wm_error *err)
{
    for (uint32_t i = 0; i < WM_SYMBOL_COUNT(c->model); i++) {
        if (WM_RULE_SYMBOL(c, i)->slope.count && c->rule->field_count == WM_MOST_GRIDS)
            return refuse_one_more(c, i, err);
        if (WM_RULE_SYMBOL(c, i)->slope.count)
            fields[c->rule->field_count++] = i;
    }
    wm_rule_sort(c, fields, (size_t)c->rule->field_count);
    return WM_OK;
}

static bool is_sent(const wm_rule_request *request, const char *name)
{
    for (size_t i = 0; i < request->sent.count; i++)
        if (strcmp(request->sent.items[i], name) == 0)
            return true;
    return false;
}

/* A grid that the rule does not name may be meant for a name that has a formula, which would then be used in its place.
 */
static wm_status check_spelling(const wm_rule_compiler *c, const char *name, const char *field, wm_error *err)
{
    enum { LEAST_FOR_A_SLIP = 4 };
    for (uint32_t i = 0; i < WM_SYMBOL_COUNT(c->model); i++) {
        const char *other = wm_symbol_name(c->model, i);
        if (WM_RULE_SYMBOL(c, i)->start.count && i != c->main_symbol && !is_sent(c->request, other) &&
            wm_text_distance(name, other) <= (strlen(name) >= LEAST_FOR_A_SLIP))
            return wm_fail(err, WM_INVALID_INPUT, field, "is not a name in the rule; the nearest is %.60s", other);
        WM_TRY(wm_poll_status(c->poller, 16, err));
    }
    return WM_OK;
}

/* `field` is the input that it came in. */
static wm_status name_sent_grid(wm_rule_compiler *c, const char *name, const char *field, uint32_t *index,
                                wm_error *err)
{
    if (wm_word_is_reserved(wm_span_of(name)))
        return wm_fail(err, WM_INVALID_INPUT, field, "%s is a word of the language, so it cannot name a grid", name);
    bool is_used = wm_model_find(c->model, wm_span_of(name)) != WM_NONE;
    for (size_t i = 0; i < c->request->outputs.count; i++)
        is_used |= strcmp(c->request->outputs.items[i], name) == 0;
    if (!is_used) {
        const char **unused = (const char **)c->rule->unused.items;
        WM_TRY(check_spelling(c, name, field, err));
        if (!(unused[c->rule->unused.count++] = wm_arena_text(c->arena, wm_span_of(field), err)))
            return WM_UNAVAILABLE;
    }
    WM_TRY(wm_model_name(c->model, wm_span_of(name), (wm_source_place){0}, index, err));
    const wm_symbol *symbol = WM_RULE_SYMBOL(c, *index);
    if (*index == c->main_symbol)
        return wm_fail(err, WM_INVALID_INPUT, field, "is sent twice, since grid is %s too", name);
    if (symbol->rule.count)
        return wm_model_refuse(c->model, symbol->place, err, "%s is sent as a grid, so it cannot have a := formula",
                               name);
    return WM_OK;
}

/* The symbols of the sent grids, with the main one last. */
static wm_status name_sent_grids(wm_rule_compiler *c, const uint32_t *fields, uint32_t *sent, wm_error *err)
{
    const wm_rule_request *request = c->request;
    uint32_t *main = &sent[request->sent.count];
    WM_TRY_ALLOC(c->arena, c->rule->unused.items, request->sent.count + 1, err);
    *main = request->has_main && c->rule->field_count > 0 ? fields[0] : WM_NONE;
    if (request->has_main && c->rule->field_count == 0)
        WM_TRY(name_sent_grid(c, "grid", "grid", main, err));
    c->main_symbol = *main;
    for (size_t i = 0; i < request->sent.count; i++) {
        char field[sizeof err->field];
        snprintf(field, sizeof field, "grids.%s", request->sent.items[i]);
        WM_TRY(name_sent_grid(c, request->sent.items[i], field, &sent[i], err));
    }
    return WM_OK;
}

/* A rule may take one of the grid's own names for something else, as a sum of x*y over two sent grids does. */
static uint32_t find_unclaimed(const wm_rule_compiler *c, const char *name)
{
    const uint32_t index = wm_model_find(c->model, wm_span_of(name));
    return index == WM_NONE || c->is_given[index] || is_defined(WM_RULE_SYMBOL(c, index)) ? WM_NONE : index;
}

static wm_status find_coordinates(wm_rule_compiler *c, wm_error *err)
{
    static const char *const names[] = {"x", "y", "z"};
    const int rank = c->request->rank;
    c->step_symbol = find_unclaimed(c, "step");
    memset(c->coordinates, 0xFF, sizeof c->coordinates);
    for (int i = 0; i < WM_AXES; i++) {
        const uint32_t index = find_unclaimed(c, names[i]);
        if (index != WM_NONE && i >= rank)
            return wm_model_refuse(c->model, WM_RULE_SYMBOL(c, index)->place, err,
                                   "%s has no value, since the grid has only %s", names[i],
                                   rank == 1 ? "one axis, x" : "two axes, y and x");
        if (index != WM_NONE)
            c->coordinates[wm_axis_for(rank, rank - 1 - i)] = index;
    }
    return WM_OK;
}

static wm_status check_numbers_fit(const wm_model *model, wm_error *err)
{
    for (uint32_t i = 0; i < wm_formula_begin(model).first; i++) {
        const wm_term *term = WM_MODEL_TERM(model, i);
        if (term->kind == WM_PUSH_NUMBER && isinf((float)term->number))
            return wm_model_refuse(model, term->place, err, "this number is too large for float32");
    }
    return WM_OK;
}

static wm_status parse(wm_rule_compiler *c, wm_error *err)
{
    const wm_rule_request *request = c->request;
    WM_TRY(wm_model_open(&c->model, "rule", c->scratch, err));
    c->model->grid_rank = request->rank;
    WM_TRY(wm_statements_read(c->model, request->text, c->poller, err));
    WM_TRY(wm_model_check(c->model, err));
    WM_TRY(wm_model_finish(c->model, err));
    c->rule->kind = c->model->has_next      ? WM_RULE_NEXT
                    : !c->model->has_slopes ? WM_RULE_STILL
                    : request->dt > 0       ? WM_RULE_EULER
                                            : WM_RULE_CHOSEN;
    c->rule->is_single = request->is_single && c->rule->kind != WM_RULE_CHOSEN;
    return c->rule->is_single ? check_numbers_fit(c->model, err) : WM_OK;
}

wm_status wm_rule_read(wm_rule_compiler *c, wm_error *err)
{
    uint32_t fields[WM_MOST_GRIDS], *sent;
    WM_TRY(parse(c, err));
    WM_TRY(find_fields(c, fields, err));
    WM_TRY_ALLOC(c->scratch, sent, c->request->sent.count + 1, err);
    c->main_symbol = WM_NONE;
    WM_TRY(name_sent_grids(c, fields, sent, err));

    const uint32_t symbols = WM_SYMBOL_COUNT(c->model);
    WM_TRY_ALLOC(c->scratch, c->grid_of, symbols, err);
    memset(c->grid_of, 0xFF, symbols * sizeof *c->grid_of);
    if (!(c->is_given = wm_arena_zeros(c->scratch, symbols, sizeof(bool), err)))
        return WM_UNAVAILABLE;
    for (size_t i = 0; i < c->request->sent.count + c->request->has_main; i++) {
        /* It gets a formula that is never used, since only names with values are offered for a misspelt one. */
        const wm_formula unused = wm_formula_begin(c->model);
        wm_model_add_number(c->model, 0);
        WM_RULE_SYMBOL(c, sent[i])->start = wm_formula_end(c->model, unused);
        c->is_given[sent[i]] = true;
    }
    WM_TRY(wm_model_check(c->model, err));
    for (int i = 0; i < c->rule->field_count; i++)
        WM_TRY(wm_rule_add_grid(c, fields[i], false, err));
    return find_coordinates(c, err);
}
