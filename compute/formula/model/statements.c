#include "compute/formula/model/statements.h"

#include "compute/core/field.h"
#include "compute/core/words.h"
#include "compute/formula/model/builtins.h"
#include "compute/formula/model/events.h"
#include "compute/formula/model/expression.h"
#include "compute/formula/model/names.h"
#include "compute/formula/model/reactions.h"

enum { MOST_PARAMETERS = 200 };

/* Antimony's words that this subset lacks: those that begin a statement, and those that follow a name. */
static const char *const *const unsupported_first =
    WM_CHOICES("import", "unit", "delete", "constraint", "formula", "reaction", "gene", "operator", "DNA", "event",
               "maximize", "minimize");
static const char *const *const unsupported_second =
    WM_CHOICES("is", "has", "identity", "hasPart", "isPartOf", "isVersionOf", "hasVersion", "isDescribedBy", "notes");

#define SYMBOL(s, index) WM_MODEL_SYMBOL((s)->model, index)
#define refuse(s, place, err, ...) wm_model_refuse((s)->model, place, err, __VA_ARGS__)

static wm_status skip_separators(wm_scanner *s, wm_error *err)
{
    while (s->next.kind == WM_LINE_END || wm_scanner_at(s, ";"))
        WM_TRY(wm_scanner_advance(s, err));
    return WM_OK;
}

static wm_status read_compartment(wm_scanner *s, uint32_t symbol, wm_error *err)
{
    uint32_t compartment = 0;
    if (!wm_scanner_at(s, "in"))
        return WM_OK;
    WM_TRY(wm_scanner_advance(s, err));
    WM_TRY(wm_symbol_read(s, &compartment, err));
    SYMBOL(s, symbol)->compartment = compartment;
    return WM_OK;
}

/* What may follow a name: `in c`, and then `= …`, `:= …` or `' = …`. A later one of the same kind replaces an earlier.
 * After `next` there may only be `= …`. */
static wm_status read_definition(wm_scanner *s, uint32_t index, wm_source_place place, bool is_next, wm_error *err)
{
    WM_TRY(read_compartment(s, index, err));
    const bool has_prime = !is_next && wm_scanner_at(s, "'"), is_slope = has_prime || is_next,
               is_rule = !is_next && wm_scanner_at(s, ":=");
    if (has_prime)
        WM_TRY(wm_scanner_advance(s, err));
    if (!is_rule && !wm_scanner_at(s, "="))
        return is_slope ? wm_scanner_refuse(s, "\"=\"", err) : WM_OK;
    s->model->has_next |= is_next;
    s->model->has_slopes |= has_prime;
    if (s->model->has_next && s->model->has_slopes)
        return refuse(s, place, err, "a rule's fields evolve either by next or by ', and this rule has both");
    wm_formula formula;
    WM_TRY(wm_scanner_continue(s, err));
    WM_TRY(wm_expression_read(s, NULL, &formula, err));
    wm_symbol *symbol = SYMBOL(s, index);
    const char *name = wm_symbol_name(s->model, index);
    if (symbol->is_reaction)
        return refuse(s, place, err, "%.60s is a reaction, whose rate is given with it", name);
    if (is_rule ? symbol->start.count || symbol->slope.count : symbol->rule.count)
        return refuse(s, place, err, "%.60s has a := formula, which holds at all times, so it cannot also have = or %s",
                      name, s->model->has_next ? "next" : "' =");
    *(is_rule ? &symbol->rule : is_slope ? &symbol->slope : &symbol->start) = formula;
    return read_compartment(s, index, err);
}

static wm_status read_declarations(wm_scanner *s, wm_error *err)
{
    bool is_const = false, is_var = false, is_species = false, is_amount = false;
    while (wm_scanner_among(s, WM_CHOICES("const", "var", "species", "compartment", "substanceOnly"))) {
        is_const |= wm_scanner_at(s, "const");
        is_var |= wm_scanner_at(s, "var");
        is_amount |= wm_scanner_at(s, "substanceOnly");
        is_species |= is_amount || wm_scanner_at(s, "species");
        const wm_lexeme word = s->next;
        WM_TRY(wm_scanner_advance(s, err));
        if (wm_scanner_among(s, WM_CHOICES("=", ":=", "'")))
            return wm_name_refuse_reserved(s, word, err);
    }
    for (;;) {
        const wm_source_place place = s->next.place;
        uint32_t index = 0;
        WM_TRY(wm_symbol_read(s, &index, err));
        wm_symbol *symbol = SYMBOL(s, index);
        symbol->is_boundary = is_const || (symbol->is_boundary && !is_var);
        symbol->is_species |= is_species;
        symbol->is_amount |= is_amount;
        WM_TRY(read_definition(s, index, place, false, err));
        if (!wm_scanner_at(s, ","))
            return WM_OK;
        WM_TRY(wm_scanner_continue(s, err));
    }
}

/* A list of names in brackets, which may be left out. */
static wm_status read_parameters(wm_scanner *s, wm_span *names, uint32_t *count, wm_error *err)
{
    *count = 0;
    if (!wm_scanner_at(s, "("))
        return WM_OK;
    WM_TRY(wm_scanner_advance(s, err));
    for (wm_lexeme word; !wm_scanner_at(s, ")"); names[(*count)++] = word.text) {
        if (*count > 0)
            WM_TRY(wm_scanner_expect(s, ",", err));
        if (*count == MOST_PARAMETERS)
            return refuse(s, s->next.place, err, "there may be at most %d arguments", MOST_PARAMETERS);
        word = s->next;
        WM_TRY(wm_scanner_at(s, "time") ? wm_scanner_advance(s, err) : wm_name_read(s, &word, err));
        for (uint32_t i = 0; i < *count; i++)
            if (wm_span_equals(names[i], word.text))
                return refuse(s, word.place, err, "two arguments are called %.*s", WM_QUOTE(word.text));
    }
    return wm_scanner_advance(s, err);
}

static wm_status read_function(wm_scanner *s, wm_error *err)
{
    wm_span names[MOST_PARAMETERS];
    wm_parameters parameters = {names};
    wm_lexeme word;
    wm_formula body;
    uint32_t index = 0;
    WM_TRY(wm_scanner_advance(s, err));
    WM_TRY(wm_name_read(s, &word, err));
    WM_TRY(wm_model_name(s->model, word.text, word.place, &index, err));
    if (wm_builtin_find(word.text) != WM_NONE || wm_grid_function_find(s->model, word.text) != WM_NONE ||
        SYMBOL(s, index)->body.count)
        return refuse(s, word.place, err, "there is already a function called %.*s", WM_QUOTE(word.text));
    WM_TRY(read_parameters(s, names, &parameters.count, err));
    WM_TRY(skip_separators(s, err));
    WM_TRY(wm_expression_read(s, &parameters, &body, err));
    SYMBOL(s, index)->body = body;
    SYMBOL(s, index)->arity = parameters.count;
    WM_TRY(skip_separators(s, err));
    return wm_scanner_expect(s, "end", err);
}

/* A reaction or an event that has a name. */
static wm_status read_labelled(wm_scanner *s, wm_error *err)
{
    wm_lexeme label;
    WM_TRY(wm_name_read(s, &label, err));
    WM_TRY(wm_scanner_continue(s, err));
    if (wm_scanner_at(s, "at"))
        return wm_event_read(s, err);
    wm_scanner ahead = *s;
    WM_TRY(wm_scanner_advance(&ahead, err));
    if (s->next.kind == WM_WORD && wm_scanner_at(&ahead, "("))
        return refuse(s, s->next.place, err, "%.*s would be a submodel, and those are not supported",
                      WM_QUOTE(s->next.text));
    return wm_reaction_read(s, label, err);
}

/* A rule on a grid has only definitions. */
static wm_status read_grid_statement(wm_scanner *s, wm_error *err)
{
    const wm_source_place place = s->next.place;
    wm_scanner ahead = *s;
    WM_TRY(wm_scanner_advance(&ahead, err));
    if (wm_scanner_at(s, "at") || wm_scanner_at(&ahead, ":") || wm_scanner_at(&ahead, "+") || wm_reaction_at_arrow(s) ||
        wm_reaction_at_arrow(&ahead))
        return refuse(s, place, err,
                      "a rule has no reactions or events; each statement is u = …, u := …, u' = … or "
                      "next u = …");
    const bool is_next = wm_scanner_at(s, "next") && ahead.next.kind == WM_WORD;
    uint32_t symbol = 0;
    *s = is_next ? ahead : *s;
    WM_TRY(wm_symbol_read(s, &symbol, err));
    if (wm_scanner_at(s, "["))
        return refuse(s, s->next.place, err,
                      "a formula gives every cell its value; to set some cells apart, use piecewise with x and y");
    if (!is_next && !wm_scanner_among(s, WM_CHOICES("=", ":=", "'", "in")))
        return wm_scanner_refuse(s, "\"=\", \":=\" or \"' =\" after a name", err);
    return read_definition(s, symbol, place, is_next, err);
}

static wm_status read_statement(wm_scanner *s, wm_error *err)
{
    const wm_lexeme first = s->next;
    if (wm_scanner_among(s, WM_CHOICES("const", "var", "species", "compartment", "substanceOnly")))
        return read_declarations(s, err);
    if (s->model->grid_rank > 0)
        return read_grid_statement(s, err);
    if (wm_scanner_at(s, "at"))
        return wm_event_read(s, err);
    if (first.kind == WM_NUMERAL || wm_reaction_at_arrow(s))
        return wm_reaction_read(s, (wm_lexeme){.place = first.place}, err);
    if (first.kind != WM_WORD && !wm_scanner_at(s, "$"))
        return wm_scanner_refuse(s, "a reaction, an equation, an event or a declaration", err);

    /* What follows the first name tells the rest apart. */
    wm_scanner ahead = *s;
    if (wm_scanner_at(s, "$"))
        WM_TRY(wm_scanner_advance(&ahead, err));
    WM_TRY(wm_scanner_advance(&ahead, err));
    if (wm_scanner_at(&ahead, ":"))
        return read_labelled(s, err);
    if (wm_scanner_at(&ahead, "+") || wm_reaction_at_arrow(&ahead))
        return wm_reaction_read(s, (wm_lexeme){.place = first.place}, err);
    if (wm_scanner_among(&ahead, WM_CHOICES("=", ":=", "'", "in"))) {
        uint32_t symbol = 0;
        WM_TRY(wm_symbol_read(s, &symbol, err));
        return read_definition(s, symbol, first.place, false, err);
    }
    const wm_scanner *unsupported = wm_scanner_among(s, unsupported_first)         ? s
                                    : wm_scanner_among(&ahead, unsupported_second) ? &ahead
                                                                                   : NULL;
    if (unsupported)
        return refuse(s, unsupported->next.place, err, "Antimony's %.*s is not supported",
                      WM_QUOTE(unsupported->next.text));
    if (wm_reaction_at_species(&ahead))
        return wm_reaction_read(s, (wm_lexeme){.place = first.place}, err);
    return wm_scanner_refuse(&ahead, "\"=\", \":=\", \"' =\" or \"->\" after a name", err);
}

static wm_status read_heading(wm_scanner *s, wm_error *err)
{
    wm_span names[MOST_PARAMETERS];
    uint32_t count = 0;
    wm_lexeme name;
    WM_TRY(wm_scanner_advance(s, err));
    if (wm_scanner_at(s, "*"))
        WM_TRY(wm_scanner_advance(s, err));
    WM_TRY(wm_name_read(s, &name, err));
    return read_parameters(s, names, &count, err);
}

wm_status wm_statements_read(wm_model *model, wm_span text, wm_poller *poller, wm_error *err)
{
    enum { NOTHING_YET, BARE, WRAPPED, CLOSED } stage = NOTHING_YET;
    wm_scanner scanner, *s = &scanner;
    WM_TRY(wm_scanner_open(s, model, text, poller, err));
    for (;;) {
        WM_TRY(skip_separators(s, err));
        const bool opens = wm_scanner_at(s, "model") || wm_scanner_at(s, "module");
        if (s->next.kind == WM_TEXT_END)
            return stage == WRAPPED ? wm_scanner_refuse(s, "\"end\"", err) : WM_OK;
        if (wm_scanner_at(s, "function")) {
            WM_TRY(read_function(s, err));
        } else if (wm_scanner_at(s, "end")) {
            WM_TRY(stage == WRAPPED ? wm_scanner_advance(s, err)
                                    : refuse(s, s->next.place, err, "this end closes nothing"));
            stage = CLOSED;
        } else if (stage == CLOSED || (opens && stage != NOTHING_YET)) {
            return refuse(s, s->next.place, err,
                          "there may be one model, with nothing but functions outside it; submodels are not supported");
        } else if (opens) {
            WM_TRY(read_heading(s, err));
            stage = WRAPPED;
        } else {
            WM_TRY(read_statement(s, err));
            stage = stage == NOTHING_YET ? BARE : stage;
            if (!wm_scanner_at_statement_end(s))
                return wm_scanner_refuse(s,
                                         s->next.kind == WM_WORD && !wm_scanner_among(s, WM_CHOICES("and", "or"))
                                             ? "an operator or the statement's end (units are not supported)"
                                             : "an operator or the statement's end",
                                         err);
        }
    }
}
