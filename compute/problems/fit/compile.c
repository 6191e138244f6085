/* Gives the names in the tables their meanings in the model, and compiles it for them. */
#include "compute/core/listing.h"
#include "compute/core/words.h"
#include "compute/formula/model/read.h"
#include "compute/problems/fit/fields.h"
#include "compute/problems/fit/reduce.h"

static const char DEVIATION_ENDING[] = "_sd";

typedef struct {
    const wm_fit_input *in;
    const wm_model *model;
    wm_texts unknowns, headers;
    const char *headers_field;
    const char **columns, **outputs, **deviations;
    size_t column_count, output_count;
} compiler;

static size_t place_among(const char *const *names, size_t count, wm_span name)
{
    size_t place = 0;
    while (place < count && !wm_span_equals(wm_span_of(names[place]), name))
        place++;
    return place;
}

/* NULL if the model has no such quantity. */
static const wm_symbol *symbol_of(const wm_model *model, const char *name)
{
    const uint32_t index = wm_model_find_quantity(model, wm_span_of(name));
    return index == WM_NONE ? NULL : WM_MODEL_SYMBOL(model, index);
}

static wm_status take_unknowns(compiler *c, wm_error *err)
{
    for (size_t i = 0; i < c->unknowns.count; i++) {
        const char *name = c->unknowns.items[i];
        const wm_symbol *symbol = symbol_of(c->model, name);
        if (!symbol) {
            wm_error_set(err, WM_INVALID_INPUT, "unknowns", "\"%.60s\" names no constant or state of the model", name);
            wm_model_suggest(c->model, name, err);
            return WM_INVALID_INPUT;
        }
        if (wm_symbol_is_computed(symbol) || symbol->is_reaction)
            return wm_fail(
                err, WM_INVALID_INPUT, "unknowns",
                "%.60s has a formula that holds at all times, so it cannot be fitted; fit the constants in it", name);
        if (place_among(c->columns, i, wm_span_of(name)) < i)
            return wm_fail(err, WM_INVALID_INPUT, "unknowns", "%.60s is named twice", name);
        c->columns[c->column_count++] = name;
    }
    return WM_OK;
}

static wm_status refuse_stray(const compiler *c, const char *header, wm_error *err)
{
    const bool is_plate = c->in->observe.kind == WM_TEXT;
    wm_error_set(err, WM_INVALID_INPUT, c->headers_field, "the column \"%.60s\" names %s the model", header,
                 is_plate ? "no constant or state of" : "nothing in");
    wm_model_suggest(c->model, header, err);
    wm_error_append(err, "; the option rename=HEADER:NAME renames a column, and rename=HEADER: sets it aside%s",
                    is_plate ? "" : ". If each column is a curve, say of what with observe=NAME");
    return WM_INVALID_INPUT;
}

/* wm_ode_plan_of refuses a column that names a formula. */
static wm_status take_condition(compiler *c, const char *header, wm_error *err)
{
    if (!symbol_of(c->model, header))
        return refuse_stray(c, header, err);
    if (place_among(c->columns, c->unknowns.count, wm_span_of(header)) < c->unknowns.count)
        return wm_fail(
            err, WM_INVALID_INPUT, c->headers_field,
            "the column %.60s gives the value of a constant that is also among the unknowns; remove one of the two",
            header);
    c->columns[c->column_count++] = header;
    return WM_OK;
}

static bool is_observation(const compiler *c, const char *header)
{
    const wm_symbol *symbol = symbol_of(c->model, header);
    const wm_span text = wm_span_of(header);
    return symbol ? symbol->is_state || symbol->rule.count || symbol->is_reaction
                  : wm_span_starts(text, "amount(") || wm_span_starts(text, "concentration(");
}

/* The name before `_sd`, or nothing. A name of the model's own is never a deviation. */
static wm_span deviating(const compiler *c, const char *header)
{
    const size_t length = strlen(header), ending = sizeof DEVIATION_ENDING - 1;
    const bool is_one =
        length > ending && strcmp(header + length - ending, DEVIATION_ENDING) == 0 && !symbol_of(c->model, header);
    return is_one ? (wm_span){header, length - ending} : (wm_span){0};
}

static wm_status take_long_form(compiler *c, wm_error *err)
{
    const char *const *end = c->headers.items + c->headers.count;
    for (const char *const *header = c->headers.items; header < end; header++) {
        if (deviating(c, *header).data)
            continue;
        if (is_observation(c, *header))
            c->outputs[c->output_count++] = *header;
        else
            WM_TRY(take_condition(c, *header, err));
    }
    for (const char *const *header = c->headers.items; header < end; header++) {
        const wm_span name = deviating(c, *header);
        const size_t output = name.data ? place_among(c->outputs, c->output_count, name) : 0;
        if (name.data && output == c->output_count)
            return wm_fail(err, WM_INVALID_INPUT, "data",
                           "the column %.60s is a standard deviation, but no column %.*s is observed", *header,
                           WM_QUOTE(name));
        if (name.data)
            c->deviations[output] = *header;
    }
    return c->output_count > 0 ? WM_OK
                               : wm_fail(err, WM_INVALID_INPUT, "data",
                                         "has no points, since no column names a state or a := formula of the model");
}

static wm_status take_plate(compiler *c, wm_error *err)
{
    c->outputs[c->output_count++] = c->in->observe.text;
    for (size_t i = 0; i < c->headers.count; i++)
        WM_TRY(take_condition(c, c->headers.items[i], err));
    return WM_OK;
}

/* NaN unless it is a plain number when no table replaces anything. */
static wm_status find_own_value(const wm_model *model, const char *name, double *value, wm_poller *poller,
                                wm_arena *arena, wm_error *err)
{
    wm_resolver *r;
    wm_expr start = WM_ZERO;
    WM_TRY_ALLOC(arena, r, 1, err);
    *r = (wm_resolver){model, .is_given = wm_arena_zeros(arena, WM_SYMBOL_COUNT(model), sizeof(bool), err), poller};
    if (!r->is_given)
        return WM_UNAVAILABLE;
    WM_TRY(wm_dag_open(&r->dag, arena, err));
    WM_TRY(wm_resolver_open(r, arena, err));
    const wm_status status = wm_resolve_symbol(r, wm_model_find(model, wm_span_of(name)), WM_AT_START, &start, err);
    if (status != WM_OK || !wm_is_constant(r->dag, start, value))
        *value = NAN;
    return status == WM_INVALID_INPUT ? WM_OK : status;
}

static wm_status find_own_values(const compiler *c, double *values, wm_poller *poller, wm_arena *scratch, wm_error *err)
{
    for (size_t i = 0; i < c->unknowns.count; i++) {
        const wm_arena before = *scratch;
        const wm_status status = find_own_value(c->model, c->unknowns.items[i], &values[i], poller, scratch, err);
        wm_arena_free_since(scratch, &before);
        WM_TRY(status);
    }
    return WM_OK;
}

wm_status wm_fit_compile(const void *sources, const void **made, wm_poller *poller, wm_arena *scratch, wm_arena *arena,
                         wm_error *err)
{
    const wm_fit_input *in = sources;
    const bool is_plate = in->observe.kind == WM_TEXT;
    wm_model *model = NULL;
    WM_TRY(wm_model_read(&model, "model", wm_span_of(in->model.text), poller, scratch, err));
    compiler c = {in, model, in->unknown_names.texts, in->headers.kind == WM_TEXTS ? in->headers.texts : (wm_texts){0},
                  is_plate ? "curves" : "data"};
    if (c.unknowns.count > WM_FIT_MOST_UNKNOWNS)
        return wm_fail(err, WM_EXCEEDS_LIMIT, "unknowns", "may have at most %d rows", WM_FIT_MOST_UNKNOWNS);
    wm_fit_product *product;
    double *own_values;
    WM_TRY_ALLOC(arena, product, 1, err);
    WM_TRY_ALLOC(arena, own_values, c.unknowns.count, err);
    WM_TRY_ALLOC(arena, c.columns, c.unknowns.count + c.headers.count, err);
    WM_TRY_ALLOC(scratch, c.outputs, 1 + c.headers.count, err);
    if (!(c.deviations = wm_arena_zeros(arena, 1 + c.headers.count, sizeof *c.deviations, err)))
        return WM_UNAVAILABLE;
    WM_TRY(take_unknowns(&c, err));
    WM_TRY(is_plate ? take_plate(&c, err) : take_long_form(&c, err));

    *made = product;
    *product = (wm_fit_product){
        .conditions = {c.columns + c.unknowns.count, c.column_count - c.unknowns.count}, c.deviations, own_values};
    const wm_ode_request request = {{c.columns, c.column_count},
                                    {c.outputs, c.output_count},
                                    c.headers_field,
                                    is_plate ? "observe" : "data",
                                    WM_ODE_AUTO,
                                    .interpolates = true,
                                    (uint32_t)c.unknowns.count};
    WM_TRY(wm_ode_plan_of(&product->plan, model, &request, poller, scratch, arena, err));
    if (product->plan.drawn_names.count > 0)
        return wm_fail(err, WM_INVALID_INPUT, "model",
                       "draws %.60s at random, which a fit cannot use; give it a value, or list it among the unknowns",
                       product->plan.drawn_names.items[0]);
    return find_own_values(&c, own_values, poller, scratch, err);
}
