/* What is done to a model after either reader: calls are checked, and reactions become slopes. */
#include "compute/core/field.h"
#include "compute/core/listing.h"
#include "compute/core/words.h"
#include "compute/formula/model/builtins.h"
#include "compute/formula/model/model.h"

#include <stdio.h>

#define SYMBOL(index) WM_MODEL_SYMBOL(model, index)

/* For what other languages call a function that this one has. */
static const char *hint_for_function(const wm_model *model, const char *name)
{
    if (wm_word_is_among(wm_span_of(name), WM_CHOICES("if", "ifelse", "where")))
        return "; write piecewise(value, condition, otherwise)";
    const bool is_laplacian = wm_word_is_among(wm_span_of(name), WM_CHOICES("lap", "laplace", "del2", "laplacian"));
    return model->grid_rank > 0 && is_laplacian ? "; write laplacian" : "";
}

static wm_status check_call(const wm_model *model, const wm_term *term, wm_error *err)
{
    const bool is_builtin = term->kind == WM_USE_BUILTIN;
    const char *name = is_builtin ? wm_builtins[term->index].name : wm_symbol_name(model, term->index);
    if (!is_builtin && !SYMBOL(term->index)->body.count) {
        const bool is_lacking = strcmp(name, "delay") == 0 || strcmp(name, "rateOf") == 0;
        return wm_model_refuse(model, term->place, err,
                               is_lacking ? "the function %.60s is not supported%s"
                                          : "there is no function called %.60s%s",
                               name, hint_for_function(model, name));
    }
    const uint32_t least = is_builtin ? wm_builtins[term->index].least : SYMBOL(term->index)->arity;
    const uint32_t most = is_builtin ? wm_builtins[term->index].most : least,
                   bound = term->arguments < least ? least : most;
    if (term->arguments >= least && term->arguments <= most)
        return WM_OK;
    return wm_model_refuse(model, term->place, err, "%.60s takes %s%u argument%s, not %u", name,
                           least == most    ? ""
                           : bound == least ? "at least "
                                            : "at most ",
                           bound, bound == 1 ? "" : "s", term->arguments);
}

typedef struct {
    uint32_t path[WM_MOST_NESTING + 1]; /* the functions being followed */
    uint8_t *heights;                   /* for each, how deep its calls go, from 1; or 0 if that is not known yet */
} call_search;

// NOLINTNEXTLINE(misc-no-recursion): at most WM_MOST_NESTING deep
static wm_status follow_calls(const wm_model *model, call_search *search, int depth, wm_error *err)
{
    const uint32_t function = search->path[depth];
    const wm_formula body = SYMBOL(function)->body;
    int height = 1;
    for (const wm_term *term = WM_MODEL_TERM(model, body.first); term < WM_MODEL_TERM(model, body.first + body.count);
         term++) {
        if (term->kind != WM_USE_FUNCTION)
            continue;
        wm_listing cycle = {0};
        for (int i = 0; !search->heights[term->index] && i <= depth; i++)
            if (cycle.count > 0 || search->path[i] == term->index)
                wm_listing_add(&cycle, "%.40s", wm_symbol_name(model, search->path[i]));
        if (cycle.count > 0)
            return wm_model_refuse(model, term->place, err, "a function may not call itself, as happens through %s",
                                   cycle.text);
        search->path[depth + 1] = term->index;
        if (!search->heights[term->index] && depth + 1 < WM_MOST_NESTING)
            WM_TRY(follow_calls(model, search, depth + 1, err));
        height = WM_MAX(height, search->heights[term->index] + 1);
        if (!search->heights[term->index] || height > WM_MOST_NESTING)
            return wm_model_refuse(model, term->place, err, "calls of functions may be nested at most %d deep",
                                   WM_MOST_NESTING);
    }
    search->heights[function] = (uint8_t)height;
    return WM_OK;
}

static wm_status check_calls(const wm_model *model, wm_arena *scratch, wm_error *err)
{
    for (uint32_t i = 0; i < wm_formula_begin(model).first; i++)
        if (WM_MODEL_TERM(model, i)->kind >= WM_USE_BUILTIN)
            WM_TRY(check_call(model, WM_MODEL_TERM(model, i), err));
    call_search search = {.heights = wm_arena_zeros(scratch, WM_SYMBOL_COUNT(model), 1, err)};
    for (uint32_t i = 0; search.heights && i < WM_SYMBOL_COUNT(model); i++) {
        search.path[0] = i;
        if (SYMBOL(i)->body.count && !search.heights[i])
            WM_TRY(follow_calls(model, &search, 0, err));
    }
    return search.heights ? WM_OK : WM_UNAVAILABLE;
}

static wm_status mark_assigned(wm_model *model, wm_error *err)
{
    for (uint32_t i = 0; i < WM_ITEM_COUNT(wm_assignment, model->parts[WM_ASSIGNMENTS]); i++) {
        const wm_assignment *assignment = WM_MODEL_ASSIGNMENT(model, i);
        if (SYMBOL(assignment->target)->rule.count)
            return wm_model_refuse(model, assignment->place, err,
                                   "an event cannot assign %.60s, whose formula holds at all times",
                                   wm_symbol_name(model, assignment->target));
        SYMBOL(assignment->target)->is_assigned = true;
    }
    return WM_OK;
}

/* The sum over a species' reactions of its net stoichiometry times the rate: an amount per time. `next` links each of
 * its participants to the one after. */
static void add_net_flux(wm_model *model, uint32_t first, const uint32_t *next)
{
    const wm_participant *all = WM_ITEMS(wm_participant, model->parts[WM_PARTICIPANTS]);
    const wm_symbol species = *SYMBOL(all[first].species);
    wm_model_add_number(model, 0);
    for (uint32_t at = first; at != WM_NONE;) {
        const uint32_t reaction = all[at].reaction;
        wm_model_add_number(model, 0);
        for (; at != WM_NONE && all[at].reaction == reaction; at = next[at]) {
            wm_model_add_copy(model, all[at].stoichiometry);
            wm_model_add_builtin(model, all[at].is_product ? "+" : "-", 2, species.place);
        }
        wm_model_add_symbol(model, reaction, SYMBOL(reaction)->place);
        wm_model_add_builtin(model, "* flux", 2, species.place);
        wm_model_add_builtin(model, "+", 2, species.place);
    }
    if (species.conversion != WM_NONE) {
        wm_model_add_symbol(model, species.conversion, species.place);
        wm_model_add_builtin(model, "*", 2, species.place);
    }
}

/* `a` times or over the size of the species' compartment. */
static wm_formula with_size(wm_model *model, uint32_t a, const char *sign, const wm_symbol *species)
{
    const wm_formula formula = wm_formula_begin(model);
    wm_model_add_symbol(model, a, species->place);
    wm_model_add_symbol(model, species->compartment, species->place);
    wm_model_add_builtin(model, sign, 2, species->place);
    return wm_formula_end(model, formula);
}

/* Where a compartment changes size, it is the amount that stays, or that reactions change. The concentration follows.
 */
static wm_status integrate_amount(wm_model *model, uint32_t index, uint32_t *amount, wm_error *err)
{
    const wm_symbol species = *SYMBOL(index);
    char name[96];
    snprintf(name, sizeof name, "the amount of %.50s (%u)", wm_symbol_name(model, index), index);
    WM_TRY(wm_model_name(model, wm_span_of(name), species.place, amount, err));
    SYMBOL(*amount)->start = with_size(model, index, "*", &species);
    SYMBOL(*amount)->is_hidden = true;
    SYMBOL(*amount)->is_assigned = species.is_assigned;
    SYMBOL(index)->rule = with_size(model, *amount, "/", &species);
    SYMBOL(index)->amount = *amount;
    return WM_OK;
}

static wm_status give_slope(wm_model *model, uint32_t index, uint32_t first, const uint32_t *next, wm_error *err)
{
    const wm_symbol species = *SYMBOL(index);
    const bool reacts = first != WM_NONE && !species.is_boundary,
               has_equation = species.rule.count || species.slope.count;
    SYMBOL(index)->is_state = reacts || species.slope.count;
    if (reacts && has_equation)
        return wm_model_refuse(
            model, species.place, err,
            "%.60s is changed by a reaction, and also has a formula or an equation of its own; to keep "
            "reactions from changing it, make it a boundary species, as $ does",
            wm_symbol_name(model, index));
    if (has_equation || !species.is_species)
        return WM_OK;
    const wm_symbol *size = species.compartment == WM_NONE || species.is_amount ? NULL : SYMBOL(species.compartment);
    uint32_t integrated = index;
    if (size && (size->rule.count || size->slope.count || size->is_assigned))
        WM_TRY(integrate_amount(model, index, &integrated, err));
    if (!reacts)
        return WM_OK;
    const wm_formula slope = wm_formula_begin(model);
    add_net_flux(model, first, next);
    if (size && integrated == index) { /* one division then serves all the compartment's species, at every stage */
        wm_model_add_number(model, 1);
        wm_model_add_symbol(model, species.compartment, species.place);
        wm_model_add_builtin(model, "/", 2, species.place);
        wm_model_add_builtin(model, "*", 2, species.place);
    }
    SYMBOL(integrated)->slope = wm_formula_end(model, slope);
    return WM_OK;
}

static wm_status give_slopes(wm_model *model, wm_arena *scratch, wm_error *err)
{
    const wm_participant *all = WM_ITEMS(wm_participant, model->parts[WM_PARTICIPANTS]);
    const uint32_t participants = WM_ITEM_COUNT(wm_participant, model->parts[WM_PARTICIPANTS]),
                   symbols = WM_SYMBOL_COUNT(model);
    uint32_t *firsts, *next;
    WM_TRY_ALLOC(scratch, firsts, symbols, err);
    WM_TRY_ALLOC(scratch, next, participants, err);
    memset(firsts, 0xFF, symbols * sizeof *firsts);
    for (uint32_t i = participants; i-- > 0;) {
        next[i] = firsts[all[i].species];
        firsts[all[i].species] = i;
    }
    for (uint32_t i = 0, states = 0; i < symbols; i++) {
        WM_TRY(give_slope(model, i, firsts[i], next, err));
        states += SYMBOL(i)->is_state;
        if (states > WM_MOST_STATES)
            return wm_model_refuse(model, SYMBOL(i)->place, err,
                                   "a model may have at most %d states, and %.60s is one more", WM_MOST_STATES,
                                   wm_symbol_name(model, i));
    }
    return wm_model_check(model, err);
}

/* An event that sets a concentration sets the amount that gives it in the compartment as it was before the event. */
static void assign_amounts(wm_model *model)
{
    for (uint32_t i = 0; i < WM_ITEM_COUNT(wm_assignment, model->parts[WM_ASSIGNMENTS]); i++) {
        wm_assignment *assignment = WM_MODEL_ASSIGNMENT(model, i);
        const wm_symbol *species = SYMBOL(assignment->target);
        if (species->amount == WM_NONE)
            continue;
        const wm_formula value = wm_formula_begin(model);
        wm_model_add_copy(model, assignment->value);
        wm_model_add_symbol(model, species->compartment, assignment->place);
        wm_model_add_builtin(model, "*", 2, assignment->place);
        *assignment = (wm_assignment){species->amount, wm_formula_end(model, value), assignment->place};
    }
}

wm_status wm_model_finish(wm_model *model, wm_error *err)
{
    wm_arena scratch = {.meter = model->lookup.cells.meter};
    wm_status status = check_calls(model, &scratch, err);
    if (status == WM_OK)
        status = mark_assigned(model, err);
    if (status == WM_OK)
        status = give_slopes(model, &scratch, err);
    wm_arena_free(&scratch);
    WM_TRY(status);
    assign_amounts(model);
    return wm_model_check(model, err);
}
