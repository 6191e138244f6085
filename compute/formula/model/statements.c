#include "compute/formula/model/statements.h"

#include "compute/core/field.h"
#include "compute/core/words.h"
#include "compute/formula/model/builtins.h"
#include "compute/formula/model/expression.h"

#include <stdio.h>

enum { MOST_PARAMETERS = 200 };

/* Antimony's words that this subset lacks: those that begin a statement, and those that follow a name. */
static const char *const *const lacking_first =
    WM_CHOICES("import", "unit", "delete", "constraint", "formula", "reaction", "gene", "operator", "DNA", "event",
               "maximize", "minimize");
static const char *const *const lacking_second =
    WM_CHOICES("is", "has", "identity", "hasPart", "isPartOf", "isVersionOf", "hasVersion", "isDescribedBy", "notes");

#define SYMBOL(s, index) WM_MODEL_SYMBOL((s)->model, index)
#define refuse(s, place, err, ...) wm_model_refuse((s)->model, place, err, __VA_ARGS__)

static bool at_statement_end(const wm_scanner *s)
{
    return s->next.kind == WM_LINE_END || s->next.kind == WM_TEXT_END || wm_scanner_at(s, ";") ||
           wm_scanner_at(s, "end");
}

static bool at_arrow(const wm_scanner *s)
{
    return wm_scanner_at(s, "->") || wm_scanner_at(s, "=>");
}

static wm_status skip_separators(wm_scanner *s, wm_error *err)
{
    while (s->next.kind == WM_LINE_END || wm_scanner_at(s, ";"))
        WM_TRY(wm_scanner_advance(s, err));
    return WM_OK;
}

static wm_status refuse_as_name(const wm_scanner *s, wm_lexeme word, wm_error *err)
{
    return refuse(s, word.place, err, "%.*s is a word of the language, so it cannot be a name", WM_QUOTE(word.text));
}

static wm_status take_word(wm_scanner *s, wm_lexeme *word, wm_error *err)
{
    *word = s->next;
    if (word->kind != WM_WORD)
        return wm_scanner_refuse(s, "a name", err);
    if (wm_word_is_reserved(word->text))
        return refuse_as_name(s, *word, err);
    return wm_scanner_advance(s, err);
}

/* A name, with the $ of a boundary species if it has one. */
static wm_status take_symbol(wm_scanner *s, uint32_t *symbol, wm_error *err)
{
    const bool is_boundary = wm_scanner_at(s, "$");
    wm_lexeme word;
    if (is_boundary)
        WM_TRY(wm_scanner_advance(s, err));
    WM_TRY(take_word(s, &word, err));
    WM_TRY(wm_model_name(s->model, word.text, word.place, symbol, err));
    SYMBOL(s, *symbol)->is_boundary |= is_boundary;
    SYMBOL(s, *symbol)->is_species |= is_boundary;
    return WM_OK;
}

static wm_status read_compartment(wm_scanner *s, uint32_t symbol, wm_error *err)
{
    uint32_t compartment = 0;
    if (!wm_scanner_at(s, "in"))
        return WM_OK;
    WM_TRY(wm_scanner_advance(s, err));
    WM_TRY(take_symbol(s, &compartment, err));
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
            return refuse_as_name(s, word, err);
    }
    for (;;) {
        const wm_source_place place = s->next.place;
        uint32_t index = 0;
        WM_TRY(take_symbol(s, &index, err));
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

static bool at_species(const wm_scanner *s)
{
    return wm_scanner_at(s, "$") || (s->next.kind == WM_WORD && !wm_word_is_reserved(s->next.text));
}

/* A number or a name before a species, or else 1. */
static wm_status read_stoichiometry(wm_scanner *s, wm_formula *formula, wm_error *err)
{
    const wm_lexeme first = s->next;
    wm_scanner ahead = *s;
    uint32_t symbol = WM_NONE;
    WM_TRY(wm_scanner_advance(&ahead, err));
    if (first.kind == WM_WORD && at_species(&ahead))
        WM_TRY(take_symbol(s, &symbol, err));
    else if (first.kind == WM_NUMERAL)
        *s = ahead;
    const wm_formula begun = wm_formula_begin(s->model);
    if (symbol != WM_NONE)
        wm_model_add_symbol(s->model, symbol, first.place);
    else
        wm_model_add_number(s->model, first.kind == WM_NUMERAL ? first.number : 1);
    *formula = wm_formula_end(s->model, begun);
    return WM_OK;
}

static wm_status read_side(wm_scanner *s, uint32_t reaction, bool is_product, wm_error *err)
{
    for (bool more = !at_arrow(s) && !at_statement_end(s); more;) {
        wm_participant participant = {reaction, 0, is_product};
        WM_TRY(read_stoichiometry(s, &participant.stoichiometry, err));
        WM_TRY(take_symbol(s, &participant.species, err));
        SYMBOL(s, participant.species)->is_species = true;
        wm_buffer_append(&s->model->parts[WM_PARTICIPANTS], &participant, sizeof participant);
        more = wm_scanner_at(s, "+");
        if (more)
            WM_TRY(wm_scanner_continue(s, err));
    }
    return WM_OK;
}

/* `label` may have no text. */
static wm_status read_reaction(wm_scanner *s, wm_lexeme label, wm_error *err)
{
    char unnamed[64];
    snprintf(unnamed, sizeof unnamed, "the reaction at %u:%u", s->next.place.line, s->next.place.column);
    uint32_t reaction = 0;
    WM_TRY(wm_model_name(s->model, label.text.size ? label.text : wm_span_of(unnamed), label.place, &reaction, err));
    const wm_symbol earlier = *SYMBOL(s, reaction);
    if (earlier.start.count || earlier.rule.count || earlier.slope.count)
        return refuse(s, label.place, err, "%.*s already names something else", WM_QUOTE(label.text));
    WM_TRY(read_side(s, reaction, false, err));
    if (!at_arrow(s))
        return wm_scanner_refuse(s, "\"->\" or \"+\" in a reaction", err);
    WM_TRY(wm_scanner_advance(s, err));
    WM_TRY(read_side(s, reaction, true, err));
    if (!wm_scanner_at(s, ";"))
        return wm_scanner_refuse(s, "\";\" and then the reaction's rate", err);
    WM_TRY(wm_scanner_advance(s, err));
    if (at_statement_end(s))
        return wm_scanner_refuse(s, "the reaction's rate", err);
    wm_formula rate;
    WM_TRY(wm_expression_read(s, NULL, &rate, err));
    wm_symbol *symbol = SYMBOL(s, reaction);
    symbol->rule = rate;
    symbol->is_reaction = true;
    symbol->is_hidden = label.text.size == 0;
    return WM_OK;
}

static wm_status read_event_option(wm_scanner *s, wm_model_event *event, wm_error *err)
{
    if (wm_scanner_at(s, "priority"))
        return refuse(s, s->next.place, err, "an event's priority is not supported");
    bool *is_off = wm_scanner_at(s, "t0")            ? &event->may_fire_at_start
                   : wm_scanner_at(s, "persistent")  ? &event->can_be_cancelled
                   : wm_scanner_at(s, "fromTrigger") ? &event->reads_late
                                                     : NULL;
    if (!is_off)
        return wm_scanner_refuse(s, "t0, persistent or fromTrigger", err);
    WM_TRY(wm_scanner_advance(s, err));
    WM_TRY(wm_scanner_expect(s, "=", err));
    *is_off = wm_scanner_at(s, "false");
    return *is_off || wm_scanner_at(s, "true") ? wm_scanner_advance(s, err)
                                               : wm_scanner_refuse(s, "true or false", err);
}

static wm_status read_event(wm_scanner *s, wm_error *err)
{
    wm_buffer *assignments = &s->model->parts[WM_ASSIGNMENTS];
    wm_model_event event = {.first_assignment = WM_ITEM_COUNT(wm_assignment, *assignments)};
    WM_TRY(wm_scanner_advance(s, err));
    WM_TRY(wm_expression_read(s, NULL, &event.trigger, err));
    if (wm_scanner_at(s, "after"))
        return refuse(s, s->next.place, err, "an event with a delay, by after, is not supported");
    while (wm_scanner_at(s, ",")) {
        WM_TRY(wm_scanner_advance(s, err));
        WM_TRY(read_event_option(s, &event, err));
    }
    if (!wm_scanner_at(s, ":"))
        return wm_scanner_refuse(s, "\":\" and then what the event assigns", err);
    do {
        WM_TRY(wm_scanner_continue(s, err));
        wm_assignment assignment = {.place = s->next.place};
        WM_TRY(take_symbol(s, &assignment.target, err));
        WM_TRY(wm_scanner_expect(s, "=", err));
        WM_TRY(wm_expression_read(s, NULL, &assignment.value, err));
        wm_buffer_append(assignments, &assignment, sizeof assignment);
        event.assignment_count++;
    } while (wm_scanner_at(s, ","));
    wm_buffer_append(&s->model->parts[WM_EVENTS], &event, sizeof event);
    return WM_OK;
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
        WM_TRY(wm_scanner_at(s, "time") ? wm_scanner_advance(s, err) : take_word(s, &word, err));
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
    WM_TRY(take_word(s, &word, err));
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
    WM_TRY(take_word(s, &label, err));
    WM_TRY(wm_scanner_continue(s, err));
    if (wm_scanner_at(s, "at"))
        return read_event(s, err);
    wm_scanner ahead = *s;
    WM_TRY(wm_scanner_advance(&ahead, err));
    if (s->next.kind == WM_WORD && wm_scanner_at(&ahead, "("))
        return refuse(s, s->next.place, err, "%.*s would be a submodel, and those are not supported",
                      WM_QUOTE(s->next.text));
    return read_reaction(s, label, err);
}

/* A rule on a grid has only definitions. */
static wm_status read_grid_statement(wm_scanner *s, wm_error *err)
{
    const wm_source_place place = s->next.place;
    wm_scanner ahead = *s;
    WM_TRY(wm_scanner_advance(&ahead, err));
    if (wm_scanner_at(s, "at") || wm_scanner_at(&ahead, ":") || wm_scanner_at(&ahead, "+") || at_arrow(s) ||
        at_arrow(&ahead))
        return refuse(s, place, err,
                      "a rule has no reactions or events; each statement is u = …, u := …, u' = … or "
                      "next u = …");
    const bool is_next = wm_scanner_at(s, "next") && ahead.next.kind == WM_WORD;
    uint32_t symbol = 0;
    *s = is_next ? ahead : *s;
    WM_TRY(take_symbol(s, &symbol, err));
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
        return read_event(s, err);
    if (first.kind == WM_NUMERAL || at_arrow(s))
        return read_reaction(s, (wm_lexeme){.place = first.place}, err);
    if (first.kind != WM_WORD && !wm_scanner_at(s, "$"))
        return wm_scanner_refuse(s, "a reaction, an equation, an event or a declaration", err);

    /* What follows the first name tells the rest apart. */
    wm_scanner ahead = *s;
    if (wm_scanner_at(s, "$"))
        WM_TRY(wm_scanner_advance(&ahead, err));
    WM_TRY(wm_scanner_advance(&ahead, err));
    if (wm_scanner_at(&ahead, ":"))
        return read_labelled(s, err);
    if (wm_scanner_at(&ahead, "+") || at_arrow(&ahead))
        return read_reaction(s, (wm_lexeme){.place = first.place}, err);
    if (wm_scanner_among(&ahead, WM_CHOICES("=", ":=", "'", "in"))) {
        uint32_t symbol = 0;
        WM_TRY(take_symbol(s, &symbol, err));
        return read_definition(s, symbol, first.place, false, err);
    }
    const wm_scanner *lacking = wm_scanner_among(s, lacking_first)         ? s
                                : wm_scanner_among(&ahead, lacking_second) ? &ahead
                                                                           : NULL;
    if (lacking)
        return refuse(s, lacking->next.place, err, "Antimony's %.*s is not supported", WM_QUOTE(lacking->next.text));
    if (at_species(&ahead))
        return read_reaction(s, (wm_lexeme){.place = first.place}, err);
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
    WM_TRY(take_word(s, &name, err));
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
            if (!at_statement_end(s))
                return wm_scanner_refuse(s,
                                         s->next.kind == WM_WORD && !wm_scanner_among(s, WM_CHOICES("and", "or"))
                                             ? "an operator or the statement's end (units are not supported)"
                                             : "an operator or the statement's end",
                                         err);
        }
    }
}
