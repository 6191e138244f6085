#include "compute/formula/model/model.h"

#include "compute/core/listing.h"
#include "compute/formula/lookup_enter.h"
#include "compute/formula/model/builtins.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

static void close_model(void *context)
{
    wm_model *model = context;
    for (int part = 0; part < WM_MODEL_PARTS; part++)
        wm_buffer_free(&model->parts[part]);
    wm_buffer_free(&model->lookup.cells);
}

wm_status wm_model_open(wm_model **model, const char *field, wm_arena *arena, wm_error *err)
{
    WM_TRY_ALLOC(arena, *model, 1, err);
    **model = (wm_model){.lookup.cells.meter = arena->meter, .field = field};
    for (int part = 0; part < WM_MODEL_PARTS; part++)
        (*model)->parts[part].meter = arena->meter;
    return wm_arena_defer(arena, close_model, *model, err);
}

wm_status wm_model_check(const wm_model *model, wm_error *err)
{
    bool failed = model->lookup.cells.failed;
    for (int part = 0; part < WM_MODEL_PARTS; part++)
        failed |= model->parts[part].failed;
    return failed ? wm_fail_memory(err) : WM_OK;
}

const char *wm_symbol_name(const wm_model *model, uint32_t symbol)
{
    return model->parts[WM_NAMES].data + WM_MODEL_SYMBOL(model, symbol)->name;
}

bool wm_symbol_is_computed(const wm_symbol *symbol)
{
    return symbol->rule.count > 0 && symbol->amount == WM_NONE;
}

static wm_span key_of(const void *model, uint32_t symbol)
{
    return wm_span_of(wm_symbol_name(model, symbol));
}

uint32_t wm_model_find(const wm_model *model, wm_span name)
{
    wm_lookup unchanged = model->lookup;
    return wm_lookup_enter(&unchanged, name, WM_NONE, key_of, model);
}

uint32_t wm_model_find_quantity(const wm_model *model, wm_span name)
{
    const uint32_t index = wm_model_find(model, name);
    const wm_symbol *symbol = index == WM_NONE ? NULL : WM_MODEL_SYMBOL(model, index);
    const bool is_only_function = symbol && symbol->body.count && !symbol->start.count && !symbol->rule.count;
    return symbol && !symbol->is_hidden && !is_only_function ? index : WM_NONE;
}

wm_status wm_model_name(wm_model *model, wm_span name, wm_source_place place, uint32_t *symbol, wm_error *err)
{
    WM_TRY(wm_model_check(model, err));
    const uint32_t fresh = WM_SYMBOL_COUNT(model);
    *symbol = wm_lookup_enter(&model->lookup, name, fresh, key_of, model);
    if (*symbol == fresh) {
        const wm_symbol added = {(uint32_t)model->parts[WM_NAMES].size, place, .compartment = WM_NONE,
                                 .conversion = WM_NONE, .amount = WM_NONE};
        wm_buffer_append(&model->parts[WM_SYMBOLS], &added, sizeof added);
        wm_buffer_append(&model->parts[WM_NAMES], name.data, name.size);
        wm_buffer_append(&model->parts[WM_NAMES], "", 1);
    }
    return wm_model_check(model, err);
}

wm_formula wm_formula_begin(const wm_model *model)
{
    return (wm_formula){WM_ITEM_COUNT(wm_term, model->parts[WM_TERMS])};
}

wm_formula wm_formula_end(const wm_model *model, wm_formula begun)
{
    return (wm_formula){begun.first, wm_formula_begin(model).first - begun.first};
}

void wm_model_add_term(wm_model *model, wm_term term)
{
    wm_buffer_append(&model->parts[WM_TERMS], &term, sizeof term);
}

void wm_model_add_number(wm_model *model, double number)
{
    wm_model_add_term(model, (wm_term){WM_PUSH_NUMBER, .number = number});
}

void wm_model_add_symbol(wm_model *model, uint32_t symbol, wm_source_place place)
{
    wm_model_add_term(model, (wm_term){WM_PUSH_SYMBOL, .index = symbol, .place = place});
}

void wm_model_add_builtin(wm_model *model, const char *name, uint32_t arguments, wm_source_place place)
{
    const uint32_t builtin = wm_builtin_find(wm_span_of(name));
    assert(builtin != WM_NONE);
    wm_model_add_term(model, (wm_term){WM_USE_BUILTIN, .arguments = arguments, .index = builtin, .place = place});
}

void wm_model_add_copy(wm_model *model, wm_formula formula)
{
    for (uint32_t i = 0; i < formula.count; i++)
        wm_model_add_term(model, *WM_MODEL_TERM(model, formula.first + i));
}

void wm_model_pack(const wm_model *model, wm_buffer *bytes)
{
    wm_buffer_append(bytes, model->time_unit, sizeof model->time_unit);
    for (const wm_buffer *part = model->parts; part < model->parts + WM_MODEL_PARTS; part++) {
        wm_buffer_append(bytes, &part->size, sizeof part->size);
        wm_buffer_append(bytes, part->data, part->size);
    }
}

wm_status wm_model_unpack(wm_model *model, wm_span bytes, wm_error *err)
{
    if (bytes.size < sizeof model->time_unit)
        return wm_fail(err, WM_INTERNAL, NULL, "a model came back from its reader cut short");
    memcpy(model->time_unit, bytes.data, sizeof model->time_unit - 1);
    bytes = wm_span_from(bytes, sizeof model->time_unit);
    for (wm_buffer *part = model->parts; part < model->parts + WM_MODEL_PARTS; part++) {
        size_t size = 0;
        if (bytes.size >= sizeof size)
            memcpy(&size, bytes.data, sizeof size);
        if (bytes.size < sizeof size || size > bytes.size - sizeof size)
            return wm_fail(err, WM_INTERNAL, NULL, "a model came back from its reader cut short");
        wm_buffer_append(part, bytes.data + sizeof size, size);
        bytes = wm_span_from(bytes, sizeof size + size);
    }
    WM_TRY(wm_model_check(model, err));
    for (uint32_t symbol = 0; symbol < WM_SYMBOL_COUNT(model); symbol++)
        wm_lookup_enter(&model->lookup, key_of(model, symbol), symbol, key_of, model);
    return wm_model_check(model, err);
}

void wm_model_error(const wm_model *model, wm_source_place place, wm_error *err, const char *format, ...)
{
    char cause[sizeof err->detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    wm_error_set(err, WM_INVALID_INPUT, model->field, "line %u, column %u: %s", WM_MAX(place.line, 1),
                 WM_MAX(place.column, 1), cause);
}

void wm_model_suggest(const wm_model *model, const char *name, wm_error *err)
{
    enum { MOST_COMPARED = 50000 };
    const char *nearest = strcmp(name, "t") == 0 ? "time" : NULL;
    size_t least = nearest ? 0 : 2 + strlen(name) / 4;
    for (uint32_t i = 0; i < WM_MIN(WM_SYMBOL_COUNT(model), MOST_COMPARED); i++) {
        const wm_symbol *symbol = WM_MODEL_SYMBOL(model, i);
        const char *other = wm_symbol_name(model, i);
        if (symbol->is_hidden || !(symbol->start.count || symbol->rule.count) || strcmp(name, other) == 0)
            continue;
        const size_t distance = wm_text_distance(name, other);
        nearest = distance < least ? other : nearest;
        least = WM_MIN(least, distance);
    }
    if (nearest)
        wm_error_append(err, "; the nearest name is %.60s", nearest);
}
