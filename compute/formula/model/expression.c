/* Recursive descent, with Antimony's precedence. From the loosest: && and ||; comparisons; sums; products; signs;
 * powers. Only brackets, signs and powers recurse, so a long sum uses no stack. */
#include "compute/formula/model/expression.h"

#include "compute/core/field.h"
#include "compute/core/words.h"
#include "compute/formula/model/builtins.h"

#include <math.h>

typedef struct {
    wm_scanner *s;
    const wm_parameters *parameters;
    int brackets, prefixes; /* how deep each is nested */
} parser;

enum { LOGIC, COMPARISON, SUM, PRODUCT, LEVELS };

static const char *const *const operators[LEVELS] = {WM_CHOICES("&&", "||"),
                                                     WM_CHOICES("<", "<=", ">", ">=", "==", "!="), WM_CHOICES("+", "-"),
                                                     WM_CHOICES("*", "/", "%")};

static const struct {
    const char *name;
    double value;
} constants[] = {{"pi", M_PI}, {"true", 1}, {"false", 0}, {"exponentiale", M_E}, {"avogadro", 6.02214179e23}};

static const char *const keywords[] = {"time", "model", "module", "function",      "end",     "at",         "after",
                                       "in",   "const", "var",    "substanceOnly", "species", "compartment"};

static const double *constant_named(wm_span word)
{
    for (size_t i = 0; i < WM_COUNT(constants); i++)
        if (wm_span_equals(word, wm_span_of(constants[i].name)))
            return &constants[i].value;
    return NULL;
}

bool wm_word_is_reserved(wm_span word)
{
    for (size_t i = 0; i < WM_COUNT(keywords); i++)
        if (wm_span_equals(word, wm_span_of(keywords[i])))
            return true;
    return constant_named(word) != NULL;
}

uint32_t wm_grid_function_find(const wm_model *model, wm_span word)
{
    static const char *const names[] = {"sum", "mean", "min", "max", "ddx", "ddy", "ddz", "laplacian"};
    for (uint32_t i = 0; model->grid_rank > 0 && i < WM_COUNT(names); i++)
        if (wm_span_equals(word, wm_span_of(names[i])))
            return i;
    return WM_NONE;
}

static wm_status descend(parser *p, int *depth, wm_error *err)
{
    if (++*depth > WM_MOST_NESTING)
        return wm_model_refuse(p->s->model, p->s->next.place, err, "formulas may be nested at most %d deep",
                               WM_MOST_NESTING);
    return wm_scanner_continue(p->s, err);
}

static wm_status read_name(parser *p, wm_lexeme word, wm_error *err)
{
    wm_model *model = p->s->model;
    wm_term term = {WM_PUSH_ARGUMENT, .place = word.place};
    while (p->parameters && term.index < p->parameters->count &&
           !wm_span_equals(word.text, p->parameters->names[term.index]))
        term.index++;
    if (p->parameters && term.index < p->parameters->count)
        term.kind = WM_PUSH_ARGUMENT;
    else if (wm_span_equals(word.text, wm_span_of("time")))
        term.kind = WM_PUSH_TIME;
    else if (constant_named(word.text))
        term = (wm_term){WM_PUSH_NUMBER, .number = *constant_named(word.text)};
    else if (wm_word_is_reserved(word.text))
        return wm_model_refuse(model, word.place, err, "expected a value, not the keyword %.*s", WM_QUOTE(word.text));
    else if (p->parameters)
        return wm_model_refuse(model, word.place, err,
                               "%.*s is not an argument of this function, which can use no other names",
                               WM_QUOTE(word.text));
    else
        term.kind = WM_PUSH_SYMBOL;
    if (term.kind == WM_PUSH_SYMBOL)
        WM_TRY(wm_model_name(model, word.text, word.place, &term.index, err));
    wm_model_add_term(model, term);
    return WM_OK;
}

static wm_status read_offset(wm_scanner *s, int8_t *offset, wm_error *err)
{
    const wm_source_place place = s->next.place;
    const char *sign = wm_scanner_among(s, WM_CHOICES("-", "+"));
    if (sign)
        WM_TRY(wm_scanner_advance(s, err));
    if (s->next.kind != WM_NUMERAL)
        return wm_scanner_refuse(s, "a whole number, since a neighbour is written by its offsets, as in u[-1, 0]", err);
    const double number = sign && *sign == '-' ? -s->next.number : s->next.number;
    if (number != floor(number) || fabs(number) > WM_FARTHEST_NEIGHBOUR)
        return wm_model_refuse(s->model, place, err, "an offset must be a whole number from -%d to %d, not %g",
                               WM_FARTHEST_NEIGHBOUR, WM_FARTHEST_NEIGHBOUR, number);
    *offset = (int8_t)number;
    return wm_scanner_advance(s, err);
}

/* The offsets in square brackets after a value. */
static wm_status read_neighbour(wm_scanner *s, wm_error *err)
{
    const int rank = s->model->grid_rank;
    wm_term term = {WM_USE_GRID, .arguments = 1, .index = WM_GRID_NEIGHBOUR, .place = s->next.place};
    int count = 0;
    do {
        WM_TRY(wm_scanner_advance(s, err));
        WM_TRY(read_offset(s, &term.offsets[WM_MIN(count, 2)], err));
        count++;
    } while (wm_scanner_at(s, ","));
    WM_TRY(wm_scanner_expect(s, "]", err));
    if (count != rank)
        return wm_model_refuse(s->model, term.place, err,
                               "the grid has %d %s, so a neighbour takes %d offset%s, not %d", rank,
                               rank == 1 ? "axis" : "axes", rank, rank == 1 ? "" : "s", count);
    wm_model_add_term(s->model, term);
    return WM_OK;
}

// NOLINTBEGIN(misc-no-recursion): at most WM_MOST_NESTING deep
static wm_status read_level(parser *p, int level, wm_error *err);

static wm_status read_call(parser *p, wm_lexeme word, wm_error *err)
{
    wm_scanner *s = p->s;
    wm_term term = {WM_USE_BUILTIN, .index = wm_builtin_find(word.text), .place = word.place};
    WM_TRY(descend(p, &p->brackets, err));
    for (; !wm_scanner_at(s, ")"); term.arguments++) {
        if (term.arguments > 0 && !wm_scanner_at(s, ","))
            return wm_scanner_refuse(s, "\",\" or \")\"", err);
        if (term.arguments > 0)
            WM_TRY(wm_scanner_advance(s, err));
        WM_TRY(read_level(p, LOGIC, err));
    }
    p->brackets--;
    const uint32_t on_grid = wm_grid_function_find(s->model, word.text);
    if (on_grid != WM_NONE && term.arguments == 1) {
        term.kind = WM_USE_GRID;
        term.index = on_grid;
    } else if (on_grid != WM_NONE && term.index == WM_NONE) { /* min and max of several are the ordinary ones */
        return wm_model_refuse(s->model, word.place, err, "%.*s takes 1 argument, not %u", WM_QUOTE(word.text),
                               term.arguments);
    } else if (term.index == WM_NONE) {
        term.kind = WM_USE_FUNCTION;
        WM_TRY(wm_model_name(s->model, word.text, word.place, &term.index, err));
    }
    wm_model_add_term(s->model, term);
    return wm_scanner_advance(s, err);
}

static wm_status read_primary(parser *p, wm_error *err)
{
    wm_scanner *s = p->s;
    const wm_lexeme first = s->next;
    if (wm_scanner_at(s, "(")) {
        WM_TRY(descend(p, &p->brackets, err));
        WM_TRY(read_level(p, LOGIC, err));
        p->brackets--;
        return wm_scanner_expect(s, ")", err);
    }
    if (first.kind != WM_NUMERAL && first.kind != WM_WORD)
        return wm_scanner_refuse(s, "a number, a name or \"(\"", err);
    WM_TRY(wm_scanner_advance(s, err));
    if (first.kind == WM_WORD)
        return wm_scanner_at(s, "(") ? read_call(p, first, err) : read_name(p, first, err);
    wm_model_add_term(s->model, (wm_term){WM_PUSH_NUMBER, .number = first.number, .place = first.place});
    return WM_OK;
}

/* A sign binds more loosely than a power, but may begin its exponent. */
static wm_status read_factor(parser *p, wm_error *err)
{
    wm_scanner *s = p->s;
    const char *sign = wm_scanner_among(s, WM_CHOICES("-", "+", "!"));
    if (!sign) {
        WM_TRY(read_primary(p, err));
        if (s->model->grid_rank > 0 && wm_scanner_at(s, "["))
            WM_TRY(read_neighbour(s, err));
        if (!wm_scanner_at(s, "^"))
            return WM_OK;
    }
    const wm_source_place place = s->next.place;
    WM_TRY(descend(p, &p->prefixes, err));
    WM_TRY(read_factor(p, err));
    p->prefixes--;
    wm_model_add_builtin(s->model, sign ? sign : "^", sign ? 1 : 2, place);
    return WM_OK;
}

static wm_status read_level(parser *p, int level, wm_error *err)
{
    if (level == LEVELS)
        return read_factor(p, err);
    wm_scanner *s = p->s;
    WM_TRY(read_level(p, level + 1, err));
    uint32_t comparisons = 0;
    for (const char *sign; (sign = wm_scanner_among(s, operators[level]));) {
        wm_term term = {WM_USE_BUILTIN, .arguments = 2, .index = wm_builtin_find(wm_span_of(sign)),
                        .place = s->next.place};
        WM_TRY(wm_scanner_continue(s, err));
        WM_TRY(read_level(p, level + 1, err));
        term.keeps_last = level == COMPARISON && wm_scanner_among(s, operators[level]);
        comparisons += level == COMPARISON;
        wm_model_add_term(s->model, term);
    }
    if (comparisons > 1)
        wm_model_add_builtin(s->model, "&&", comparisons, s->next.place);
    return WM_OK;
}
// NOLINTEND(misc-no-recursion)

wm_status wm_expression_read(wm_scanner *s, const wm_parameters *parameters, wm_formula *formula, wm_error *err)
{
    parser p = {s, parameters};
    const wm_formula begun = wm_formula_begin(s->model);
    WM_TRY(read_level(&p, LOGIC, err));
    *formula = wm_formula_end(s->model, begun);
    return wm_model_check(s->model, err);
}
