#include "compute/formula/model/reactions.h"

#include "compute/formula/model/expression.h"
#include "compute/formula/model/names.h"

#include <stdio.h>

bool wm_reaction_at_arrow(const wm_scanner *s)
{
    return wm_scanner_at(s, "->") || wm_scanner_at(s, "=>");
}

bool wm_reaction_at_species(const wm_scanner *s)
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
    if (first.kind == WM_WORD && wm_reaction_at_species(&ahead))
        WM_TRY(wm_symbol_read(s, &symbol, err));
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
    for (bool more = !wm_reaction_at_arrow(s) && !wm_scanner_at_statement_end(s); more;) {
        wm_participant participant = {reaction, 0, is_product};
        WM_TRY(read_stoichiometry(s, &participant.stoichiometry, err));
        WM_TRY(wm_symbol_read(s, &participant.species, err));
        WM_MODEL_SYMBOL(s->model, participant.species)->is_species = true;
        wm_buffer_append(&s->model->parts[WM_PARTICIPANTS], &participant, sizeof participant);
        more = wm_scanner_at(s, "+");
        if (more)
            WM_TRY(wm_scanner_continue(s, err));
    }
    return WM_OK;
}

wm_status wm_reaction_read(wm_scanner *s, wm_lexeme label, wm_error *err)
{
    char unnamed[64];
    snprintf(unnamed, sizeof unnamed, "the reaction at %u:%u", s->next.place.line, s->next.place.column);
    uint32_t reaction = 0;
    WM_TRY(wm_model_name(s->model, label.text.size ? label.text : wm_span_of(unnamed), label.place, &reaction, err));
    const wm_symbol earlier = *WM_MODEL_SYMBOL(s->model, reaction);
    if (earlier.start.count || earlier.rule.count || earlier.slope.count)
        return wm_model_refuse(s->model, label.place, err, "%.*s already names something else", WM_QUOTE(label.text));
    WM_TRY(read_side(s, reaction, false, err));
    if (!wm_reaction_at_arrow(s))
        return wm_scanner_refuse(s, "\"->\" or \"+\" in a reaction", err);
    WM_TRY(wm_scanner_advance(s, err));
    WM_TRY(read_side(s, reaction, true, err));
    if (!wm_scanner_at(s, ";"))
        return wm_scanner_refuse(s, "\";\" and then the reaction's rate", err);
    WM_TRY(wm_scanner_advance(s, err));
    if (wm_scanner_at_statement_end(s))
        return wm_scanner_refuse(s, "the reaction's rate", err);
    wm_formula rate;
    WM_TRY(wm_expression_read(s, NULL, &rate, err));
    wm_symbol *symbol = WM_MODEL_SYMBOL(s->model, reaction);
    symbol->rule = rate;
    symbol->is_reaction = true;
    symbol->is_hidden = label.text.size == 0;
    return WM_OK;
}
