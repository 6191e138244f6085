/* Finding fields, and their defaults. */
#include "compute/core/field.h"

#include "compute/core/common.h"
#include "compute/core/listing.h"

#include <string.h>

wm_value *wm_field_value(const wm_field *field, void *values)
{
    return (wm_value *)((char *)values + field->offset);
}

const wm_field *wm_fields_find(const wm_field *fields, const char *name)
{
    for (; fields->name; fields++)
        if (*fields->name == *name && strcmp(fields->name, name) == 0)
            return fields;
    return NULL;
}

const wm_field *wm_fields_with(const wm_field *fields, unsigned flags)
{
    for (; fields && fields->name; fields++)
        if ((fields->flags & flags) == flags)
            return fields;
    return NULL;
}

const wm_field *wm_fields_main(const wm_field *fields)
{
    return wm_fields_with(fields, WM_MAIN);
}

static const char *nearest_name(const wm_field *fields, const char *name, const char *nearest)
{
    for (; fields && fields->name; fields++)
        if (!(fields->flags & WM_HIDDEN) &&
            (!nearest || wm_text_distance(name, fields->name) < wm_text_distance(name, nearest)))
            nearest = fields->name;
    return nearest;
}

static void list_names(const wm_field *fields, wm_listing *names)
{
    for (; fields && fields->name; fields++)
        if (!(fields->flags & WM_HIDDEN))
            wm_listing_add(names, "%s", fields->name);
}

wm_status wm_fields_refuse(const wm_field *fields, const wm_field *others, const char *name, wm_error *err)
{
    const char *nearest = nearest_name(others, name, nearest_name(fields, name, NULL));
    if (!nearest)
        return wm_fail(err, WM_INVALID_INPUT, name, "is not a known field; none is taken here");
    if (wm_text_distance(name, nearest) <= (WM_MIN(strlen(name), strlen(nearest)) + 1) / 3)
        return wm_fail(err, WM_INVALID_INPUT, name, "is not a known field; did you mean \"%s\"?", nearest);
    wm_listing known = {0};
    list_names(others, &known);
    list_names(fields, &known);
    return wm_fail(err, WM_INVALID_INPUT, name, "is not a known field; these are: %s", known.text);
}

wm_value wm_field_preset(const wm_field *field)
{
    if (!field->preset.set)
        return (wm_value){0};
    const double number = field->preset.value;
    switch (field->kind) {
    case WM_INTEGER:
        return wm_integer((int64_t)number);
    case WM_BOOLEAN:
        return wm_boolean(number != 0);
    case WM_TEXT:
        return (wm_value){.kind = WM_TEXT, .text = field->choices[(int)number], .choice = (int)number};
    default:
        return wm_real(number);
    }
}

wm_status wm_field_split_words(const char *field, const wm_value *value, size_t most, wm_texts *words, wm_arena *arena,
                               wm_error *err)
{
    wm_span rest = wm_span_trim(wm_span_of(value->kind == WM_TEXT ? value->text : ""));
    const char **items;
    WM_TRY_ALLOC(arena, items, WM_MIN(rest.size, most), err);
    for (*words = (wm_texts){items}; rest.size > 0; words->count++) {
        if (words->count == most)
            return wm_fail(err, WM_EXCEEDS_LIMIT, field, "may have at most %zu names", most);
        if (!(items[words->count] = wm_arena_text(arena, wm_span_trim(wm_span_split(&rest, ',')), err)))
            return WM_UNAVAILABLE;
    }
    return WM_OK;
}
