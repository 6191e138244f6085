/* Finding fields, and moving their values between structs and records. */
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
        if (strcmp(fields->name, name) == 0)
            return fields;
    return NULL;
}

const wm_field *wm_fields_main(const wm_field *fields)
{
    for (; fields->name; fields++)
        if (fields->flags & WM_MAIN)
            return fields;
    return NULL;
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

wm_status wm_fields_bind(const wm_field *fields, wm_readings *readings, void *values, wm_arena *arena, wm_error *err)
{
    for (const wm_field *field = fields; field->name; field++) {
        wm_value *value = wm_field_value(field, values);
        const wm_reading *reading = wm_readings_find(readings, field->name);
        if (reading && reading->value.kind != WM_ABSENT) {
            WM_TRY(wm_field_check(field, reading, value, arena, err));
            value->given = true;
            value->understood = reading->understood;
        } else if (field->flags & WM_REQUIRED) {
            return wm_fail(err, WM_INVALID_INPUT, field->name, "is required (%s)", field->help);
        } else {
            *value = wm_field_preset(field);
        }
    }
    return WM_OK;
}

void wm_fields_to_record(const wm_field *fields, void *values, wm_record *record)
{
    const wm_field *main = wm_fields_main(fields);
    for (const wm_field *field = fields; field->name; field++)
        if (wm_field_value(field, values)->main)
            main = field;
    record->count = 0;
    for (const wm_field *field = fields; field->name; field++) {
        wm_value value = *wm_field_value(field, values);
        value.main = field == main;
        value.hidden = field->flags & WM_HIDDEN;
        if (value.kind != WM_ABSENT)
            wm_record_add(record, field->name, value);
    }
}

wm_status wm_fields_from_record(const wm_field *fields, const wm_record *record, void *values, wm_error *err)
{
    for (const wm_field *field = fields; field->name; field++) {
        wm_value *value = wm_field_value(field, values);
        const wm_value *stored = wm_record_find(record, field->name);
        *value = stored ? *stored : wm_field_preset(field);
        if (value->kind == WM_TEXT)
            WM_TRY(wm_field_choose(field, value, err));
    }
    return WM_OK;
}
