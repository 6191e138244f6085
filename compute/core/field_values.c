/* Filling a field table's struct from readings, and moving its values to and from records. */
#include "compute/core/common.h"
#include "compute/core/group.h"

void *wm_fields_new_values(const wm_field *fields, wm_arena *arena, wm_error *err)
{
    size_t bytes = 0;
    for (; fields->name; fields++)
        bytes = WM_MAX(bytes, fields->offset + sizeof(wm_value));
    return wm_arena_zeros(arena, bytes, 1, err);
}

wm_status wm_fields_bind(const wm_field *fields, wm_readings *readings, void *values, wm_arena *arena, wm_error *err)
{
    for (const wm_field *field = fields; field->name; field++) {
        wm_value *value = wm_field_value(field, values);
        const wm_reading *reading = wm_readings_find(readings, field->name);
        if (reading && reading->value.kind != WM_ABSENT) {
            WM_TRY((field->kind == WM_GROUP ? wm_group_check : wm_field_check)(field, reading, value, arena, err));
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

wm_status wm_fields_to_record(const wm_field *fields, void *values, wm_record *record, wm_arena *arena, wm_error *err)
{
    const wm_field *main = wm_fields_main(fields);
    for (const wm_field *field = fields; field->name; field++)
        if (wm_field_value(field, values)->main)
            main = field;
    *record = (wm_record){0};
    for (const wm_field *field = fields; field->name; field++) {
        wm_value value = *wm_field_value(field, values);
        value.main = field == main;
        value.hidden = field->flags & WM_HIDDEN;
        value.is_long = field->flags & WM_LONG_TEXT;
        if (field->kind == WM_GROUP)
            WM_TRY(wm_group_to_record(field, &value.group, record, arena, err));
        else if (value.kind != WM_ABSENT && value.kind != WM_PRODUCT)
            WM_TRY(wm_record_add(record, field->name, value, arena, err));
    }
    return WM_OK;
}

wm_status wm_fields_from_record(const wm_field *fields, const wm_record *record, void *values, wm_arena *arena,
                                wm_error *err)
{
    for (const wm_field *field = fields; field->name; field++) {
        wm_value *value = wm_field_value(field, values);
        const wm_value *stored = wm_record_find(record, field->name);
        *value = stored ? *stored : wm_field_preset(field);
        if (field->kind == WM_GROUP)
            WM_TRY(wm_group_from_record(field, record, value, arena, err));
        if (value->kind == WM_TEXT)
            WM_TRY(wm_field_choose(field, value, err));
    }
    return WM_OK;
}
