/* Names may depend on each other in chains of any length, so they are followed on a stack of our own. */
#include "compute/formula/model/resolve.h"

#include "compute/core/field.h"
#include "compute/core/listing.h"
#include "compute/core/words.h"
#include "compute/formula/model/builtins.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define UNKNOWN WM_NONE
#define IN_PROGRESS (WM_NONE - 1)

/* A symbol whose formula is being searched for other symbols. */
typedef struct {
    uint32_t symbol, next_term;
    wm_formula formula;
} pending;

typedef struct {
    wm_moment moment;
    uint32_t symbol; /* whose formula this is, or WM_NONE */
    bool is_start;   /* it is that symbol's starting value */
    uint32_t draws;  /* so far */
} context;

static void close_resolver(void *resolver)
{
    wm_resolver *r = resolver;
    wm_buffer_free(&r->draws);
    wm_buffer_free(&r->pending);
    wm_buffer_free(&r->stack);
}

wm_status wm_resolver_open(wm_resolver *r, wm_arena *arena, wm_error *err)
{
    for (int moment = 0; moment < 2; moment++) {
        WM_TRY_ALLOC(arena, r->values[moment], WM_SYMBOL_COUNT(r->model), err);
        memset(r->values[moment], 0xFF, WM_SYMBOL_COUNT(r->model) * sizeof(wm_expr));
    }
    r->draws.meter = r->pending.meter = r->stack.meter = arena->meter;
    return wm_arena_defer(arena, close_resolver, r, err);
}

static wm_status push(wm_resolver *r, wm_expr value, wm_error *err)
{
    wm_buffer_append(&r->stack, &value, sizeof value);
    return r->stack.failed ? wm_fail_memory(err) : WM_OK;
}

static wm_status push_random_numbers(wm_resolver *r, const wm_term *term, context *c, wm_error *err)
{
    if (!c->is_start)
        return wm_model_refuse(r->model, term->place, err,
                               "%s is drawn once for each %s, so it may only be in a value "
                               "at the start, as in k = %s(1, 2)",
                               wm_builtins[term->index].name, r->model->grid_rank ? "cell" : "set",
                               wm_builtins[term->index].name);
    const char *name = wm_symbol_name(r->model, c->symbol);
    const wm_draw draw = {c->symbol, XXH3_64bits_withSeed(name, strlen(name), c->draws++)};
    const uint32_t first = wm_first_random_input(r->model) + 2 * WM_ITEM_COUNT(wm_draw, r->draws);
    wm_buffer_append(&r->draws, &draw, sizeof draw);
    WM_TRY(r->draws.failed ? wm_fail_memory(err) : push(r, wm_lane_input(r->dag, first), err));
    return push(r, wm_lane_input(r->dag, first + 1), err);
}

// NOLINTBEGIN(misc-no-recursion): calls of functions are at most WM_MOST_NESTING deep, and one moment leads to one
// other
static wm_status evaluate(wm_resolver *r, wm_formula formula, uint32_t first_argument, context *c, wm_expr *value,
                          wm_error *err);

/* Replaces the arguments on the stack with the function's value. */
static wm_status apply(wm_resolver *r, const wm_term *term, context *c, wm_error *err)
{
    r->operations[c->moment] += WM_MAX(term->arguments, 2) - 1;
    if (r->operations[c->moment] > WM_MOST_OPERATIONS)
        return wm_model_refuse(r->model, term->place, err,
                               "a model may have at most %d operations once its functions are expanded",
                               WM_MOST_OPERATIONS);
    const uint32_t first = WM_ITEM_COUNT(wm_expr, r->stack) - term->arguments;
    wm_expr value = WM_ZERO;
    if (term->kind == WM_USE_FUNCTION) {
        WM_TRY(evaluate(r, WM_MODEL_SYMBOL(r->model, term->index)->body, first, c, &value, err));
    } else if (term->kind == WM_USE_GRID) {
        value = WM_ITEMS(wm_expr, r->stack)[first];
        WM_TRY(r->grid.apply(r->grid.context, term, c->symbol, c->moment, &value, err));
    } else {
        const wm_builtin *builtin = &wm_builtins[term->index];
        WM_TRY(builtin->draws ? push_random_numbers(r, term, c, err) : push(r, WM_ZERO, err));
        value = builtin->build(r->dag, builtin->op, WM_ITEMS(wm_expr, r->stack) + first, term->arguments);
    }
    const wm_expr last = term->keeps_last ? WM_ITEMS(wm_expr, r->stack)[first + term->arguments - 1] : WM_ZERO;
    r->stack.size = first * sizeof value;
    WM_TRY(push(r, value, err));
    return term->keeps_last ? push(r, last, err) : WM_OK;
}

/* Every symbol in it has been resolved. */
static wm_status evaluate(wm_resolver *r, wm_formula formula, uint32_t first_argument, context *c, wm_expr *value,
                          wm_error *err)
{
    for (uint32_t i = 0; i < formula.count; i++) {
        const wm_term *term = WM_MODEL_TERM(r->model, formula.first + i);
        if (term->kind == WM_PUSH_NUMBER)
            WM_TRY(push(r, wm_constant(r->dag, term->number), err));
        else if (term->kind == WM_PUSH_SYMBOL)
            WM_TRY(push(r, r->values[c->moment][term->index], err));
        else if (term->kind == WM_PUSH_ARGUMENT)
            WM_TRY(push(r, WM_ITEMS(wm_expr, r->stack)[first_argument + term->index], err));
        else if (term->kind == WM_PUSH_TIME)
            WM_TRY(push(r, wm_lane_input(r->dag, WM_TIME_INPUT), err));
        else
            WM_TRY(apply(r, term, c, err));
    }
    r->stack.size -= sizeof *value;
    *value = WM_ITEMS(wm_expr, r->stack)[WM_ITEM_COUNT(wm_expr, r->stack)];
    return wm_poll_status(r->poller, formula.count, err);
}

static wm_status refuse_cycle(const wm_resolver *r, uint32_t symbol, wm_source_place place, wm_error *err)
{
    const pending *all = WM_ITEMS(pending, r->pending), *end = all + WM_ITEM_COUNT(pending, r->pending),
                  *member = end - 1;
    while (member->symbol != symbol)
        member--;
    wm_listing cycle = {0};
    for (; member < end; member++)
        wm_listing_add(&cycle, "%.40s", wm_symbol_name(r->model, member->symbol));
    return wm_model_refuse(r->model, place, err, "%.60s depends on itself, in a cycle of %s",
                           wm_symbol_name(r->model, symbol), cycle.text);
}

static wm_status refuse_valueless(const wm_resolver *r, uint32_t index, wm_source_place place, wm_error *err)
{
    const wm_symbol *symbol = WM_MODEL_SYMBOL(r->model, index);
    const char *name = wm_symbol_name(r->model, index);
    wm_model_error(r->model, symbol->is_state ? symbol->place : place, err, "%.60s has no %s", name,
                   symbol->is_reaction                       ? "kinetic law"
                   : symbol->is_state || symbol->is_assigned ? "value at the start"
                                                             : "value");
    if (symbol->is_state && r->model->grid_rank)
        wm_error_append(err, "; send it as grids.%.60s, or write one, as in %.60s = 0", name, name);
    else if (symbol->is_state && !r->model->is_sbml)
        wm_error_append(err, "; nothing is 0 unless the model says so, as in %.60s = 0", name);
    if (r->model->grid_rank && wm_word_is_among(wm_span_of(name), WM_CHOICES("dt", "dx", "spacing")))
        wm_error_append(err, "; a request's fields are not names in its rule, so write this as a constant too");
    else
        wm_model_suggest(r->model, name, err);
    return WM_INVALID_INPUT;
}

static wm_status resolve(wm_resolver *r, uint32_t symbol, wm_moment moment, wm_source_place place, wm_error *err);

/* Gives the symbol its value if that takes no formula, and else leaves it pending. `place` is where it is used. */
static wm_status begin(wm_resolver *r, uint32_t index, wm_moment moment, wm_source_place place, wm_error *err)
{
    const wm_symbol *symbol = WM_MODEL_SYMBOL(r->model, index);
    wm_expr *value = &r->values[moment][index];
    if (*value != UNKNOWN)
        return *value == IN_PROGRESS ? refuse_cycle(r, index, place, err) : WM_OK;
    const bool has_own_start = symbol->start.count || !wm_symbol_is_computed(symbol);
    const pending next = {index, 0, moment == WM_AT_START && has_own_start ? symbol->start : symbol->rule};
    if (moment == WM_AT_START && r->is_given[index]) {
        *value = wm_lane_input(r->dag, WM_FIRST_SYMBOL_INPUT + index);
    } else if (next.formula.count > 0) {
        *value = IN_PROGRESS;
        wm_buffer_append(&r->pending, &next, sizeof next);
        return r->pending.failed ? wm_fail_memory(err) : WM_OK;
    } else if (moment == WM_AT_START) {
        return refuse_valueless(r, index, place, err);
    } else {
        WM_TRY(resolve(r, index, WM_AT_START, place, err));
        const wm_expr start = r->values[WM_AT_START][index];
        const bool is_fixed = !symbol->slope.count && !symbol->is_assigned && wm_is_constant(r->dag, start, NULL);
        *value = is_fixed ? start : wm_lane_input(r->dag, WM_FIRST_SYMBOL_INPUT + index);
    }
    return WM_OK;
}

static wm_status resolve(wm_resolver *r, uint32_t symbol, wm_moment moment, wm_source_place place, wm_error *err)
{
    const size_t before = r->pending.size;
    WM_TRY(begin(r, symbol, moment, place, err));
    while (r->pending.size > before) {
        pending *top = WM_ITEMS(pending, r->pending) + WM_ITEM_COUNT(pending, r->pending) - 1;
        if (top->next_term < top->formula.count) {
            const wm_term *term = WM_MODEL_TERM(r->model, top->formula.first + top->next_term++);
            if (term->kind == WM_PUSH_SYMBOL)
                WM_TRY(begin(r, term->index, moment, term->place, err));
            continue;
        }
        const bool is_start = moment == WM_AT_START && WM_MODEL_SYMBOL(r->model, top->symbol)->start.count;
        wm_expr *value = &r->values[moment][top->symbol];
        WM_TRY(evaluate(r, top->formula, 0, &(context){moment, top->symbol, is_start}, value, err));
        if (is_start && r->grid.start)
            WM_TRY(r->grid.start(r->grid.context, top->symbol, value, err));
        r->pending.size -= sizeof *top;
    }
    return WM_OK;
}
// NOLINTEND(misc-no-recursion)

wm_status wm_resolve_symbol(wm_resolver *r, uint32_t symbol, wm_moment moment, wm_expr *value, wm_error *err)
{
    WM_TRY(resolve(r, symbol, moment, WM_MODEL_SYMBOL(r->model, symbol)->place, err));
    *value = r->values[moment][symbol];
    return wm_dag_check(r->dag, err);
}

wm_status wm_resolve_formula(wm_resolver *r, wm_formula formula, wm_expr *value, wm_error *err)
{
    for (uint32_t i = 0; i < formula.count; i++) {
        const wm_term *term = WM_MODEL_TERM(r->model, formula.first + i);
        if (term->kind == WM_PUSH_SYMBOL)
            WM_TRY(resolve(r, term->index, WM_AT_ANY_TIME, term->place, err));
    }
    WM_TRY(evaluate(r, formula, 0, &(context){WM_AT_ANY_TIME, WM_NONE}, value, err));
    return wm_dag_check(r->dag, err);
}

wm_status wm_resolve_all(wm_resolver *r, wm_error *err)
{
    for (uint32_t i = 0; i < WM_SYMBOL_COUNT(r->model); i++) {
        const wm_symbol *symbol = WM_MODEL_SYMBOL(r->model, i);
        if (wm_symbol_is_computed(symbol) || (symbol->start.count && !symbol->is_hidden))
            WM_TRY(resolve(r, i, symbol->start.count ? WM_AT_START : WM_AT_ANY_TIME, symbol->place, err));
    }
    return WM_OK;
}
