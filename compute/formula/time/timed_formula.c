#include "compute/formula/time/timed_formula.h"

#include "compute/formula/model/builtins.h"
#include "compute/formula/model/expression.h"
#include "compute/formula/model/resolve.h"

/* A model would take these for comments, and so drop half of 7 // 2, or all of a spreadsheet's #REF!. */
static wm_status check_no_comment(const wm_model *model, const char *text, wm_error *err)
{
    static const char *const marks[] = {"#", "//", "/*"};
    for (size_t i = 0; i < WM_COUNT(marks); i++) {
        const char *found = strstr(text, marks[i]);
        const wm_source_place place = {1, found ? (uint32_t)(found - text) + 1 : 0};
        if (found)
            return wm_model_refuse(model, place, err, "\"%s\" has no meaning in a formula", marks[i]);
    }
    return WM_OK;
}

static wm_status check_names(const wm_model *model, wm_formula formula, wm_error *err)
{
    for (uint32_t i = 0; i < formula.count; i++) {
        const wm_term *term = WM_MODEL_TERM(model, formula.first + i);
        if (term->kind == WM_PUSH_SYMBOL)
            return wm_model_refuse(model, term->place, err,
                                   "%.60s is not known; a formula is made of numbers, time, pi and functions",
                                   wm_symbol_name(model, term->index));
        if (term->kind == WM_USE_BUILTIN && wm_builtins[term->index].draws)
            return wm_model_refuse(model, term->place, err, "%s draws a random number, which a formula of time may not",
                                   wm_builtins[term->index].name);
    }
    return WM_OK;
}

static wm_status read_expression(const wm_timed_formula *formula, wm_dag *dag, wm_expr *value, wm_poller *poller,
                                 wm_arena *arena, wm_error *err)
{
    wm_model *model = NULL;
    wm_scanner scanner;
    wm_formula terms;
    WM_TRY(wm_model_open(&model, NULL, arena, err));
    WM_TRY(check_no_comment(model, formula->text, err));
    WM_TRY(wm_scanner_open(&scanner, model, wm_span_of(formula->text), poller, err));
    scanner.is_lone_formula = true;
    WM_TRY(wm_expression_read(&scanner, NULL, &terms, err));
    if (scanner.next.kind != WM_TEXT_END)
        return wm_scanner_refuse(&scanner, "an operator or the formula's end", err);
    WM_TRY(check_names(model, terms, err));
    WM_TRY(wm_model_finish(model, err));
    wm_resolver *resolver;
    WM_TRY_ALLOC(arena, resolver, 1, err);
    *resolver = (wm_resolver){model, dag, NULL, poller};
    WM_TRY(wm_resolver_open(resolver, arena, err));
    return wm_resolve_formula(resolver, terms, value, err);
}

wm_status wm_timed_formula_read(const wm_timed_formula *formula, wm_dag **dag, wm_expr *value, wm_poller *poller,
                                wm_arena *arena, wm_error *err)
{
    const size_t bytes = strlen(formula->text);
    if (bytes > WM_MOST_FORMULA_BYTES)
        return wm_fail(err, WM_EXCEEDS_LIMIT, formula->field, "%s has %zu bytes, and a formula may have at most %d",
                       formula->place, bytes, WM_MOST_FORMULA_BYTES);
    WM_TRY(wm_dag_open(dag, arena, err));
    const wm_status status = read_expression(formula, *dag, value, poller, arena, err);
    if (status != WM_INVALID_INPUT)
        return status;
    static const char first_line[] = "line 1, column";
    const wm_error cause = *err;
    const bool is_on_first = wm_span_starts(wm_span_of(cause.detail), first_line);
    return wm_fail(err, status, formula->field, "%s is \"%.60s%s\"; at %s%s", formula->place, formula->text,
                   bytes > 60 ? "..." : "", is_on_first ? "character" : "",
                   cause.detail + (is_on_first ? strlen(first_line) : 0));
}

wm_status wm_timed_formula_check(const wm_timed_formula *formula, bool *is_constant, double *constant,
                                 wm_poller *poller, const wm_meter *meter, wm_error *err)
{
    wm_arena scratch = {.meter = meter};
    wm_dag *dag = NULL;
    wm_expr value = WM_ZERO;
    const wm_status status = wm_timed_formula_read(formula, &dag, &value, poller, &scratch, err);
    *is_constant = status == WM_OK && wm_is_constant(dag, value, constant);
    wm_arena_free(&scratch);
    if (*is_constant && !isfinite(*constant))
        return wm_fail(err, WM_INVALID_INPUT, formula->field, "%s is \"%.60s\", which is not a finite number",
                       formula->place, formula->text);
    return status;
}
